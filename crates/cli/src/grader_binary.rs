//! The copy of asmlab that goes in a service's bundle, which must run on that service's image.

use std::env;
use std::hint::black_box;
use std::path::Path;

use asmlab_session::Mistake;
use object::{Architecture, Object, ObjectSection};

use crate::host::read_at_most;

const MOST_BYTES: u64 = 512 << 20;
/// Ubuntu 22.04 has glibc 2.35, and these libraries.
const NEWEST_GLIBC: u32 = 35;
const LIBRARIES: [&str; 7] = [
    "ld-linux-x86-64.so.2",
    "libc.so.6",
    "libdl.so.2",
    "libgcc_s.so.1",
    "libm.so.6",
    "libpthread.so.0",
    "librt.so.1",
];
const LOADER: &[u8] = b"/lib64/ld-linux-x86-64.so.2\0";
/// Any asmlab that can be bundled holds these words, since it has this file in it.
const SIGNATURE: &str = "asmlab marks hand-ins for grading services";

pub struct GraderBinary {
    pub bytes: Vec<u8>,
    pub is_static: bool,
}

impl GraderBinary {
    /// The one that is running, unless another is named.
    pub fn read(named: Option<&Path>) -> Result<GraderBinary, Mistake> {
        let path = named.map_or_else(env::current_exe, |path| Ok(path.to_owned()));
        let path =
            path.map_err(|error| refused("this asmlab", &format!("cannot be found ({error})")))?;
        let bytes =
            read_at_most(&path, MOST_BYTES).map_err(|error| Mistake::unreadable(&path, &error))?;
        let is_static =
            check(&bytes).map_err(|trouble| refused(&path.to_string_lossy(), &trouble))?;
        Ok(GraderBinary { bytes, is_static })
    }
}

/// Whether it is linked statically, or else why it would not run.
fn check(bytes: &[u8]) -> Result<bool, String> {
    let file =
        object::File::parse(bytes).ok().filter(|file| file.architecture() == Architecture::X86_64);
    let file = file.ok_or("is not a program for x86-64 Linux")?;
    let section = |name| file.section_by_name(name).and_then(|section| section.data().ok());
    let loader = section(".interp");
    if loader.is_some_and(|loader| loader != LOADER) {
        return Err("needs a loader that the service lacks".to_owned());
    }
    let names = section(".dynstr").unwrap_or_default().split(|&byte| byte == 0);
    for name in names.filter_map(|name| str::from_utf8(name).ok()) {
        let minor = name.strip_prefix("GLIBC_2.").and_then(|minor| minor.parse::<u32>().ok());
        // Such as GLIBC_ABI_DT_RELR, which came with 2.36.
        let is_new_feature = name.starts_with("GLIBC_ABI_");
        if is_new_feature || minor.is_some_and(|minor| minor > NEWEST_GLIBC) {
            return Err(format!("needs {name}, and the service may have only 2.{NEWEST_GLIBC}"));
        }
        if name.contains(".so") && !LIBRARIES.contains(&name) {
            return Err(format!("needs {name}, which the service lacks"));
        }
    }
    if !String::from_utf8_lossy(section(".rodata").unwrap_or_default())
        .contains(black_box(SIGNATURE))
    {
        return Err("is not asmlab".to_owned());
    }
    Ok(loader.is_none())
}

fn refused(name: &str, trouble: &str) -> Mistake {
    Mistake::new(format!("the grader would not run, because {name} {trouble}"))
        .help(
            "on x86-64 Linux, build one that needs nothing:\n\
             RUSTFLAGS='-C target-feature=+crt-static' cargo build --release -p asmlab \
             --no-default-features --target x86_64-unknown-linux-gnu",
        )
        .help("then add `--binary target/x86_64-unknown-linux-gnu/release/asmlab`")
}
