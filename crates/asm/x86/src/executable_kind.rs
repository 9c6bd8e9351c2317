//! Programs that start as a DOS .exe does, but whose DOS part only loads something else.

/// What the file is, if it cannot run in real mode. `stub_length` is the size of its DOS part.
pub fn refusal(file: &[u8], stub_length: usize) -> Option<String> {
    let second = second_header(file).unwrap_or_default();
    if is_for_windows(second) {
        return Some("is a Windows program, and only DOS programs can be run".into());
    }
    let (stub, appended) = file.split_at_checked(stub_length)?;
    // A program may append any data, so two bytes of it are not proof enough.
    let names = |name: &[u8]| stub.windows(name.len()).any(|own| own == name);
    let kind = match (second, appended) {
        // With 1 as its system. Others are drivers that ride along with a real-mode program.
        ([b'L', b'E' | b'X', 0, 0, _, _, _, _, _, _, 1, 0, ..], _) => "for DOS/4GW or the like",
        (_, [0x4c, 0x01, ..]) if names(b"go32") => "made with DJGPP",
        (_, [b'B', b'W', ..]) if names(b"DOS/16M") || names(b"DOS/4G") => "for DOS/4GW or the like",
        (_, [b'P', b'2' | b'3', ..]) if names(b"Phar Lap") => "for Phar Lap's DOS extender",
        _ => return None,
    };
    Some(format!(
        "is a protected-mode program, {kind}, and only real-mode DOS programs can be run; \
         DOSBox can run it"
    ))
}

/// Its place is given at 3Ch.
fn second_header(file: &[u8]) -> Option<&[u8]> {
    file.get(u32::from_le_bytes(*file.get(0x3c..)?.first_chunk()?) as usize..)
}

/// An NE file for OS/2, such as MASM 5.1, may be a whole DOS program too.
fn is_for_windows(header: &[u8]) -> bool {
    const SYSTEM: usize = 0x36;
    const WINDOWS: u8 = 2;
    header.starts_with(b"PE\0\0")
        || header.starts_with(b"NE") && header.get(SYSTEM) == Some(&WINDOWS)
}
