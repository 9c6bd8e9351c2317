//! The time that `asmlab build` takes for generated sources, from start to exit. If
//! `ASMLAB_SOURCES` names a folder, also the time to build every source under it in one process.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs, io};

use asmlab_session::{Files, Goal, build};
use walkdir::WalkDir;

use crate::support::{Folder, milliseconds, print_table};

/// As in the binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const SIZES: [usize; 3] = [100, 10_000, 100_000];
const RUNS: usize = 10;

/// A source is a head and then units, in which `#N` is the unit's number.
struct Language {
    name: &'static str,
    head: &'static str,
    unit: &'static str,
    /// Comes before every so many units, to keep within a segment. `#N` is its number.
    section: (&'static str, usize),
    /// Units past this many would not fit in memory, and give way to lines of filler.
    most_units: usize,
    filler: &'static str,
    tail: &'static str,
}

const LANGUAGES: [Language; 4] = [
    Language {
        name: "x86, MASM",
        head: ".model large\n.stack 100h\n.data\ntotal dw 0\ntable dw 64 dup (0)\n",
        unit: "sum#N proc near
        mov cx, 64          ; how many
        xor ax, ax
next#N: add ax, table[bx]
        cmp ax, 1000
        jae done#N
        loop next#N
done#N: mov total, ax
        ret
sum#N endp\n",
        section: (".code part#N\n", 2000),
        most_units: usize::MAX,
        filler: "",
        tail: "end sum0\n",
    },
    Language {
        name: "x86, NASM",
        head: "bits 16\nsegment data\ntotal dw 0\ntable times 64 dw 0\nsegment code0\n..start:\n",
        unit: "sum#N:  push bx
        mov cx, 64          ; how many
        xor ax, ax
.next:  add ax, [table + bx]
        cmp ax, 1000
        jae .done
        loop .next
.done:  mov [total], ax
        pop bx
        ret\n",
        section: ("segment code#N\n", 2000),
        most_units: usize::MAX,
        filler: "",
        tail: "",
    },
    Language {
        name: "MIPS",
        head: ".data\ntotal: .word 0\ntable: .space 256\n.text\nmain:\n",
        unit: "sum#N:  li $t0, 64          # how many
        la $t1, table
        move $v0, $zero
next#N: lw $t2, 0($t1)
        add $v0, $v0, $t2
        bge $v0, 1000, done#N
        addi $t0, $t0, -1
        bnez $t0, next#N
done#N: sw $v0, total
        jr $ra\n",
        section: ("", usize::MAX),
        most_units: usize::MAX,
        filler: "",
        tail: "",
    },
    Language {
        name: "LC-3",
        head: ".ORIG x3000\n",
        unit: "SUM#N   LD R1, SIZE#N       ; how many
        AND R0, R0, #0
NEXT#N  LDR R3, R2, #0
        ADD R0, R0, R3
        BRn DONE#N
        ADD R1, R1, #-1
        BRp NEXT#N
DONE#N  STR R0, R6, #1
        RET
SIZE#N  .FILL #64\n",
        section: ("", usize::MAX),
        most_units: 5000,
        filler: "; Memory is full, so this line is a comment.\n",
        tail: ".END\n",
    },
];

const UNIT_LINES: usize = 10;

pub fn measure() {
    let folder = Folder::new();
    let row = |language: &Language| {
        let time = |lines| {
            folder.write("program.asm", source(language, lines));
            milliseconds(folder.best_of(RUNS, "build program.asm").cpu)
        };
        [language.name.to_owned()].into_iter().chain(SIZES.map(time)).collect()
    };
    let rows: Vec<Vec<String>> = LANGUAGES.iter().map(row).collect();
    print_table(&["Language", "100 lines", "10,000 lines", "100,000 lines"], &rows);
    let start = milliseconds(folder.best_of(RUNS, "--version").cpu);
    println!("\nCPU time to assemble and link, including the {start} that it takes to start.");
    println!("The LC-3's memory holds 50,000 of these lines, so any more are comments.");
    if let Some(folder) = env::var_os("ASMLAB_SOURCES") {
        measure_folder(folder.as_ref());
    }
}

fn measure_folder(folder: &Path) {
    let is_source = |path: &PathBuf| {
        let extension = path.extension().unwrap_or_default();
        path.is_file() && ["asm", "s"].iter().any(|own| extension.eq_ignore_ascii_case(own))
    };
    let paths = WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    let sources: Vec<PathBuf> = paths.filter(is_source).collect();
    assert!(!sources.is_empty(), "{} holds no .asm or .s file", folder.display());
    let row = |(name, goal): (&str, Goal)| {
        let results: Vec<_> = sources.iter().map(|path| best_build(path, goal)).collect();
        let built = results.iter().filter(|(_, is_built)| *is_built).count();
        let total: Duration = results.iter().map(|(time, _)| *time).sum();
        let each = total / sources.len() as u32;
        let counts = format!("{built} of {}", sources.len());
        vec![name.to_owned(), counts, milliseconds(total), milliseconds(each)]
    };
    let rows = [("Assemble", Goal::Assemble), ("Assemble and link", Goal::Link)].map(row);
    println!();
    print_table(&["Goal", "Built", "In all", "Each"], &rows);
    println!("\nElapsed time in one process, to read and build each source alone.");
}

/// The least time of several builds, and whether they succeed.
fn best_build(path: &Path, goal: Goal) -> (Duration, bool) {
    let once = |_| {
        let started = Instant::now();
        let is_built = !build(&[path.to_owned()], &Disk, None, goal).has_errors();
        (started.elapsed(), is_built)
    };
    (0..RUNS).map(once).min().expect("it runs at least once")
}

struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        fs::read(path)
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }
}

fn source(language: &Language, lines: usize) -> String {
    let numbered = |text: &str, number: usize| text.replace("#N", &number.to_string());
    let (section, units_in_section) = language.section;
    let mut text = language.head.to_owned();
    for unit in 0..lines / UNIT_LINES {
        if unit % units_in_section == 0 {
            text += &numbered(section, unit / units_in_section);
        }
        text += &match unit < language.most_units {
            true => numbered(language.unit, unit),
            false => language.filler.repeat(UNIT_LINES),
        };
    }
    text + language.tail
}
