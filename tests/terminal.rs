//! `asmlab run` with a person at a terminal.

use std::fs::File;
use std::io::{BufReader, Read, Write};
use std::os::fd::OwnedFd;
use std::process::Child;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use nix::pty::openpty;
use nix::sys::signal::{Signal, kill};
use nix::sys::termios::{LocalFlags, tcgetattr};
use nix::unistd::Pid;

use crate::samples::{LC3, MIPS, X86};
use crate::support::{Folder, interrupt};

/// So that a test that goes wrong fails rather than hangs.
const PATIENCE: Duration = Duration::from_secs(60);

struct Terminal {
    child: Child,
    keyboard: File,
    screen: Receiver<u8>,
    program: OwnedFd,
    _folder: Folder,
}

impl Terminal {
    fn running(source: &str) -> Terminal {
        let folder = Folder::with(&[("a.asm", source)]);
        let ends = openpty(None, None).unwrap();
        let stream = || ends.slave.try_clone().unwrap();
        let mut command = folder.command("run a.asm");
        command.env_remove("NO_COLOR").stdin(stream()).stdout(stream()).stderr(stream());
        let child = command.spawn().unwrap();
        let keyboard = File::from(ends.master);
        let shown = BufReader::new(keyboard.try_clone().unwrap()).bytes().map_while(Result::ok);
        let (sender, screen) = mpsc::channel();
        thread::spawn(move || shown.map(|byte| sender.send(byte)).all(|sent| sent.is_ok()));
        Terminal { child, keyboard, screen, program: ends.slave, _folder: folder }
    }

    /// Everything shown up to the end of `text`.
    fn read_until(&mut self, text: &str) -> String {
        let mut shown = Vec::new();
        while !shown.ends_with(text.as_bytes()) {
            let byte = self.screen.recv_timeout(PATIENCE);
            shown.push(byte.unwrap_or_else(|_| panic!("no {text:?} in {}", shown.escape_ascii())));
        }
        String::from_utf8(shown).unwrap()
    }

    fn type_text(&mut self, text: &str) {
        self.keyboard.write_all(text.as_bytes()).unwrap();
    }

    fn gives_lines(&self) -> bool {
        let flags = tcgetattr(&self.program).unwrap().local_flags;
        flags.contains(LocalFlags::ICANON | LocalFlags::ECHO)
    }

    fn status(&mut self) -> i32 {
        self.child.wait().unwrap().code().unwrap()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.child.kill();
    }
}

const LC3_PROMPT: &str = "LD R0, mark\nOUT\nBR start\nmark .FILL x3E\nstart";

#[test]
fn single_keys_arrive_without_echo_and_the_terminal_is_put_back() {
    for (last, status) in [("", 0), (LC3.fault, 1)] {
        let parts = [LC3_PROMPT, LC3.read, LC3.change, LC3.print, last];
        let mut terminal = Terminal::running(&LC3.program(&parts));
        terminal.read_until(">");
        assert!(!terminal.gives_lines());
        terminal.type_text("A");
        assert_eq!(terminal.read_until("\n"), "B\r\n");
        assert_eq!(terminal.status(), status);
        assert!(terminal.gives_lines());
    }
}

#[test]
fn the_terminal_is_put_back_after_ctrl_c() {
    let mut terminal = Terminal::running(&LC3.program(&[LC3_PROMPT, LC3.read]));
    terminal.read_until(">");
    interrupt(&terminal.child);
    assert_eq!(terminal.status(), 130);
    assert!(terminal.gives_lines());
}

#[test]
fn the_terminal_is_put_back_after_any_other_signal_to_stop() {
    for signal in [Signal::SIGHUP, Signal::SIGQUIT, Signal::SIGTERM] {
        let mut terminal = Terminal::running(&LC3.program(&[LC3_PROMPT, LC3.read]));
        terminal.read_until(">");
        kill(Pid::from_raw(terminal.child.id() as i32), signal).unwrap();
        assert_eq!(terminal.status(), 128 + signal as i32);
        assert!(terminal.gives_lines());
    }
}

#[test]
fn a_program_that_reads_lines_gets_them_edited() {
    let parts = ["li $a0, '>'", MIPS.print, "li $v0, 5\nsyscall", "addi $a0, $v0, 100"];
    let mut terminal = Terminal::running(&MIPS.program(&[&parts.join("\n"), "li $v0, 1\nsyscall"]));
    terminal.read_until(">");
    assert!(terminal.gives_lines());
    terminal.type_text("49\x7f2\n");
    terminal.read_until("\n");
    assert_eq!(terminal.read_until("\n"), "142\r\n");
    assert_eq!(terminal.status(), 0);
}

#[test]
fn mips_takes_one_key_for_a_character_and_then_a_line_for_a_number() {
    let steps = ["li $a0, '>'", MIPS.print, "li $v0, 12\nsyscall", "addi $a0, $v0, 1", MIPS.print];
    let number = "li $v0, 5\nsyscall\naddi $a0, $v0, 1\nli $v0, 1\nsyscall";
    let mut terminal = Terminal::running(&MIPS.program(&[&steps.join("\n"), number]));
    terminal.read_until(">");
    assert!(!terminal.gives_lines());
    terminal.type_text("a");
    assert_eq!(terminal.read_until("b"), "ab");
    assert!(terminal.gives_lines());
    terminal.type_text("\n41\n");
    terminal.read_until("42");
    assert_eq!(terminal.status(), 0);
}

#[test]
fn output_is_shown_in_the_machines_own_characters() {
    let mut terminal = Terminal::running(&X86.program(&["mov dl, 0C9h", X86.print]));
    assert_eq!(terminal.read_until("\n"), "╔\r\n");
    assert_eq!(terminal.status(), 0);
}

#[test]
fn a_message_starts_a_fresh_line_and_leaves_the_output_alone() {
    let source = LC3.program(&[LC3_PROMPT, LC3.fault]);
    assert_eq!(Terminal::running(&source).read_until("\x1b"), ">\r\n\x1b");

    let script = "def main(m):\n    m.run(until = 'start')\n    print('a')\n    print('b')\n";
    let to_stderr = ".data\ntext: .ascii \"oh\"\n.text\nli $a0, 2\nla $a1, text\nli $a2, 2
        li $v0, 15\nsyscall\nlw $t0, 1";
    let folder = Folder::with(&[("a.asm", &source), ("a.star", script), ("b.s", to_stderr)]);
    for line in ["asmlab run a.asm 2>&1", "asmlab run a.asm >both 2>&1; cat both"] {
        assert!(folder.shell(line).stdout.starts_with(">\nerror: "), "{line}");
    }
    assert_eq!(folder.shell("asmlab run a.asm --script a.star 2>&1").stdout, ">\na\nb\n");
    let apart = folder.asmlab("run a.asm");
    assert_eq!((&*apart.stdout, &apart.stderr[..7]), (">", "error: "));
    assert!(folder.asmlab("run b.s").stderr.starts_with("oh\nerror: "));
}

#[test]
fn errors_are_in_colour() {
    let mut terminal = Terminal::running(&LC3.program(&[LC3.repeat]));
    assert!(terminal.read_until("\n").contains("\x1b["));
    assert_eq!(terminal.status(), 1);
}

#[test]
fn a_program_sleeps_in_real_time_only_on_a_terminal() {
    let sleeper = |milliseconds: u32| {
        let sleep = format!("li $a0, {milliseconds}\nli $v0, 32\nsyscall");
        MIPS.program(&["li $a0, '>'", MIPS.print, &sleep, "li $a0, '!'", MIPS.print])
    };
    let an_hour = sleeper(3_600_000);
    assert_eq!(Folder::with(&[("a.asm", &an_hour)]).asmlab("run a.asm").stdout, ">!");
    let mut terminal = Terminal::running(&an_hour);
    terminal.read_until(">");
    interrupt(&terminal.child);
    assert!(!terminal.read_until("stopped").contains('!'));
    assert_eq!(terminal.status(), 130);

    assert_eq!(Terminal::running(&sleeper(20)).read_until("\n"), ">!\r\n");
}

#[test]
fn a_text_screen_takes_the_terminal_and_is_left_on_it() {
    let source = "bits 16\norg 100h\npush 0B800h\npop es\nmov word [es:162], 1E01h
        mov ah, 0\nint 16h\nmov [es:162], al\nmov ah, 0\nint 16h\nret";
    for is_interrupted in [false, true] {
        let mut terminal = Terminal::running(source);
        terminal.read_until("\x1b[?1049h");
        terminal.read_until("☺");
        terminal.read_until("\x1b[?25h");
        terminal.type_text("Z");
        let change = terminal.read_until("Z");
        assert!(change.contains("\x1b[2;2H") && !change.contains(' '), "{change:?}");
        if is_interrupted {
            interrupt(&terminal.child)
        } else {
            terminal.type_text("q")
        }
        terminal.read_until("\x1b[?25h\x1b[?1049l");
        terminal.read_until("Z");
        assert_eq!(terminal.status(), if is_interrupted { 130 } else { 0 });
        assert!(terminal.gives_lines());
    }
}

#[test]
fn rows_that_scroll_off_a_text_screen_are_not_lost() {
    let source = "bits 16\norg 100h\nmov dx, text\nmov ah, 9\nint 21h
        xor dx, dx\nmov ah, 2\nint 10h\nret\ntext: db 10, ' '
        %assign letter 'A'\n%rep 58\ndb letter, 10\n%assign letter letter + 1\n%endrep\ndb '$'";
    let mut terminal = Terminal::running(source);
    terminal.read_until("\x1b[?1049l");
    let letters: String = ('A'..='z').map(|letter| format!("{letter}\r\n")).collect();
    assert_eq!(terminal.read_until("z\r\n"), format!("\r\n {letters}"));
}

#[test]
fn a_program_that_goes_from_text_to_pixels_is_pointed_to_the_window() {
    let source = "bits 16\norg 100h\nmov ax, 1\nint 10h\nmov ah, 0\nint 16h
        mov ax, 13h\nint 10h\nmov ah, 0\nint 16h\nret";
    let mut terminal = Terminal::running(source);
    terminal.read_until("\x1b[?25h");
    terminal.type_text("a");
    terminal.read_until("\x1b[?1049l");
    terminal.read_until("open it in the window");
}
