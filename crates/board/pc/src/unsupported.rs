//! What to say of a call that this machine does not answer.

use asmlab_machine::Stop;

const NO_DISKS: &str = "files are reached through INT 21h, from function 3Ch on";
const NO_PRINTER: &str = "to show a character, use INT 21h with AH = 02h";
const CHECK_AH: &str = "AH chooses the function: check that it is set just before the INT";
const CHECK_AX: &str =
    "all of AX chooses the function, and not only AH: check that it is set just before the INT";
const SET_VECTOR: &str = "to answer it yourself, first set its vector with INT 21h function 25h";
pub const ONLY_REAL_MODE: &str = "this machine runs only real-mode DOS programs";

pub fn interrupt(vector: u8, ax: u32) -> Stop {
    let (purpose, advice) = match vector {
        0x00 => (
            ", which reports a division that overflows",
            "DOS would end the program here. To handle it yourself, first set vector 0".into(),
        ),
        // Decimal 10.
        0x0a => {
            ("", format!("did you mean `int {vector}h`? Without the `h` the number is decimal"))
        }
        0x13 | 0x25 | 0x26 => (", which reads and writes disk sectors", NO_DISKS.into()),
        0x17 => (", which is the printer's", NO_PRINTER.into()),
        0x31 => {
            (", which is DPMI's, for protected mode", format!("{ONLY_REAL_MODE}\n{SET_VECTOR}"))
        }
        0x80 => (", which is a Linux system call", instead_of_linux(ax)),
        _ => ("", SET_VECTOR.into()),
    };
    Stop::Fault(format!("nothing on this machine answers INT {vector:02X}h{purpose}\n{advice}"))
}

fn instead_of_linux(number: u32) -> String {
    const DOS: &str = "this machine runs DOS, whose calls are `int 21h` with the function in AH";
    let (name, function, rest) = match number {
        1 | 252 => ("exit", 0x4c, "the status in AL"),
        3 => (
            "read",
            0x3f,
            "the handle in BX (0 is the keyboard), the buffer at DS:DX and its size in CX",
        ),
        4 => (
            "write",
            0x40,
            "the handle in BX (1 is the screen), the text at DS:DX and its length in CX",
        ),
        5 => ("open", 0x3d, "the name at DS:DX, and AL = 0 to read or 1 to write"),
        6 => ("close", 0x3e, "the handle in BX"),
        8 => ("creat", 0x3c, "the name at DS:DX and CX = 0"),
        10 => ("unlink", 0x41, "the name at DS:DX"),
        13 | 78 => ("time", 0x2c, "the time comes back in CH, CL and DH"),
        19 => {
            ("lseek", 0x42, "the handle in BX, the offset in CX:DX and where it counts from in AL")
        }
        45 => ("brk", 0x48, "the number of 16-byte paragraphs in BX, once 4Ah has freed some"),
        _ => return format!("{DOS}\nif INT 80h is your own: {SET_VECTOR}"),
    };
    format!("{DOS}\nLinux's `{name}` (EAX = {number}) is AH = {function:02X}h there: {rest}")
}

pub fn function(vector: u8, function: u8) -> Stop {
    refuse(vector, function, format!("function {function:02X}h"))
}

/// For a function that AL divides further.
pub fn subfunction(vector: u8, function: u8, al: u8) -> Stop {
    refuse(vector, function, format!("function {function:02X}{al:02X}h"))
}

pub fn serial_call(function: u8, port: u32) -> Stop {
    Stop::Fault(format!(
        "the serial port's INT 14h takes AH and DX from 0 to 3, not {function:02X}h and {port:04X}h\n\
         did you mean `int 20h`? Without the `h` the number is decimal"
    ))
}

pub fn mouse_function(function: u32) -> Stop {
    Stop::Fault(format!("the mouse's INT 33h has no function {function:04X}h\n{CHECK_AX}"))
}

/// For a call that does nothing on a real PC either.
pub fn ignored(vector: u8, ax: u32) -> String {
    let (function, advice) = match vector {
        0x33 => (format!("{ax:04X}h"), CHECK_AX),
        _ => (format!("{:02X}h", ax >> 8), CHECK_AH),
    };
    format!("INT {vector:02X}h has no function {function}, so this call did nothing\n{advice}")
}

pub fn handle(handle: u32, device: &str) -> Stop {
    Stop::Fault(format!(
        "handle {handle} is the {device}, which this machine does not have\n\
         BX must hold the handle that opening the file returned in AX, if the carry was clear"
    ))
}

fn refuse(vector: u8, function: u8, name: String) -> Stop {
    let (purpose, advice) = match (vector, function) {
        (0x10, 0x10 | 0x11) => (None, "AL chooses among these: check that it is set as well as AH"),
        (0x15, 0x01 | 0x02 | 0x09 | 0x4c) => {
            (None, "did you mean `int 21h`? Without the `h` the number is decimal")
        }
        (0x21, 0x03 | 0x04) => (Some("uses the serial port"), "to end the program, AH must be 4Ch"),
        (0x21, 0x05) => (Some("uses the printer"), NO_PRINTER),
        (0x21, 0x0f..=0x17 | 0x21..=0x24 | 0x27..=0x29) => {
            (Some("is for file control blocks"), "use the handle functions, from 3Ch on")
        }
        (0x21, 0x4b) => (Some("runs another program"), "only one program runs at a time here"),
        _ => (None, CHECK_AH),
    };
    let purpose = purpose.map(|purpose| format!(", which {purpose}")).unwrap_or_default();
    Stop::Fault(format!("this machine's INT {vector:02X}h has no {name}{purpose}\n{advice}"))
}
