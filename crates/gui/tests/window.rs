//! The window as a student uses it, with no display: by the names that a screen reader speaks.
//! The harness fails on any unnamed widget, and `run` fails if the window never comes to rest.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use asmlab_gui::Window;
use asmlab_session::{Files, Goal, Home, Host, MemoryFiles, Program, build};
use egui::accesskit::Toggled;
use egui::{Event, Key, Modifiers, Role};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};

const COUNTDOWN: &str = "\
        .ORIG x3000
        LD R1, START
; count down to zero

AGAIN   ADD R1, R1, #-1
        ST R1, LEFT
        BRp AGAIN
        HALT
START   .FILL #3
LEFT    .FILL #9
        .END
";

const ECHO: &str = "\
        .ORIG x3000
        LEA R0, PROMPT
        PUTS
        GETC
        OUT
        HALT
PROMPT  .STRINGZ \"Key? \"
        .END
";

const DOUBLE: &str = "\
main:   li $v0, 5
        syscall
        add $a0, $v0, $v0
        li $v0, 1
        syscall
        li $v0, 10
        syscall
";

const FILL: &str = "\
        org 100h
        mov cx, 5
        mov di, buffer
        rep stosb
        mov ah, 2
        mov dl, 'A'
        int 21h
        mov ax, 4C07h
        int 21h
buffer: times 8 db 1
";

/// Draws a red pixel, and then counts while it waits for a key.
const PIXEL: &str = "\
        .ORIG x3000
        LD R0, RED
        STI R0, CENTRE
WAIT    ADD R1, R1, #1
        AND R1, R1, #15
        LDI R0, KBSR
        BRzp WAIT
        LDI R2, KBDR
        HALT
RED     .FILL x7C00
CENTRE  .FILL xDF40
KBSR    .FILL xFE00
KBDR    .FILL xFE02
        .END
";

/// Files that a test can edit while the window is open.
#[derive(Default)]
struct Disk(Mutex<MemoryFiles>);

impl Disk {
    fn save(&self, path: &str, bytes: impl Into<Vec<u8>>) {
        self.0.lock().unwrap().insert(path, bytes);
    }
}

impl Host for Disk {
    fn home(&self, _paths: &[PathBuf], _program: &Program) -> Option<Arc<dyn Home>> {
        None
    }
}

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.lock().unwrap().read(path)
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        self.0.lock().unwrap().list(folder)
    }
}

struct Student {
    window: Harness<'static, Option<Window>>,
    disk: Arc<Disk>,
}

impl Student {
    fn opens(source: &str) -> Student {
        Student::starts(&["main.asm"], &[("main.asm", source.as_bytes())])
    }

    fn starts(paths: &[&str], files: &[(&str, &[u8])]) -> Student {
        let disk = Arc::new(Disk(Mutex::new(files.iter().copied().collect())));
        let (paths, files) = (Vec::from_iter(paths.iter().map(PathBuf::from)), disk.clone());
        let show = move |ui: &mut egui::Ui, window: &mut Option<Window>| {
            let create = || Window::new(ui.ctx(), paths.clone(), files.clone());
            window.get_or_insert_with(create).show(ui);
        };
        let builder = Harness::builder().with_size([1280.0, 720.0]).with_max_steps(2000);
        Student { window: builder.build_ui_state(show, None), disk }
    }

    fn clicks(&mut self, name: &str) {
        self.window.get_by_label(name).click();
        self.window.run();
    }

    fn presses(&mut self, key: Key) {
        self.window.key_press(key);
        self.window.run();
    }

    fn types(&mut self, text: &str) {
        self.window.event(Event::Text(text.into()));
        self.window.run();
    }

    /// Replaces what is in a field, and presses Enter.
    fn enters(&mut self, field: &str, text: &str) {
        self.clicks(field);
        self.window.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.types(text);
        self.presses(Key::Enter);
    }

    fn texts(&self) -> Vec<String> {
        let labels = self.window.query_all_by_role(Role::Label).map(|node| node.accesskit_node());
        labels.filter_map(|node| node.value()).collect()
    }

    #[track_caller]
    fn sees(&self, part: &str) {
        let texts = self.texts();
        assert!(texts.iter().any(|text| text.contains(part)), "no {part:?} in {texts:#?}");
    }

    #[track_caller]
    fn does_not_see(&self, part: &str) {
        assert_eq!(self.texts().iter().find(|text| text.contains(part)), None);
    }

    fn breakpoints(&self) -> Vec<String> {
        let gutter =
            self.window.query_all_by_role(Role::CheckBox).map(|node| node.accesskit_node());
        let set = gutter.filter(|node| node.toggled() == Some(Toggled::True));
        set.filter_map(|node| node.label()).collect()
    }
}

#[test]
fn stepping_lc3_marks_registers_flags_and_memory() {
    let mut student = Student::opens(COUNTDOWN);
    student.sees("Line 2, current");
    student.does_not_see("changed");
    student.clicks("Step");
    student.sees("r1 = 0003 hex, 3, changed");
    student.sees("P = 1, changed");
    student.sees("Line 5, current");
    student.presses(Key::F10);
    student.presses(Key::F11);
    student.sees("3006 0002 2 LEFT, changed");
    student.sees("r1 = 0002 hex, 2");
    student.does_not_see("r1 = 0002 hex, 2, changed");
}

#[test]
fn f11_goes_into_an_lc3_trap_and_f10_comes_out() {
    let mut student = Student::opens(".ORIG x3000\nOUT\nHALT\n.END\n");
    student.presses(Key::F11);
    student.sees("current: ST R1, OUT_R1");
    student.presses(Key::F11);
    student.sees("current: LDI R1, DSR");
    student.presses(Key::F10);
    student.sees("Line 3, current: HALT");
}

#[test]
fn stepping_mips_runs_a_whole_pseudo_instruction() {
    let mut student = Student::opens("main: li $t0, -100000\n li $v0, 10\n syscall\n");
    student.clicks("Step");
    student.sees("t0 = FFFE7960 hex, -100000, changed");
    student.sees("Line 2, current");
    student.sees("2 steps");
}

#[test]
fn stepping_x86_runs_through_repeats_and_services() {
    let mut student = Student::opens(FILL);
    student.clicks("Step");
    student.sees("0005 hex, 5, changed");
    for line in 4..=8 {
        student.clicks("Step");
        student.sees(&format!("Line {line}, current"));
    }
    student.sees("00 00 00 00 00 01 01 01");
    student.window.get_by_label("A");
    student.clicks("Run");
    student.sees("Finished with exit code 7");
}

#[test]
fn a_breakpoint_on_a_repeated_instruction_stops_once() {
    let mut student = Student::opens(FILL);
    student.clicks("Breakpoint on line 4");
    student.clicks("Run");
    student.sees("Breakpoint at main.asm:4");
    student.clicks("Run");
    student.sees("Finished");
}

#[test]
fn a_breakpoint_moves_to_code_and_stops_each_time_round() {
    let mut student = Student::opens(COUNTDOWN);
    student.clicks("Breakpoint on line 3");
    student.clicks("Breakpoint on line 10");
    assert_eq!(student.breakpoints(), ["Breakpoint on line 5"]);
    for left in [3, 2] {
        student.presses(Key::F5);
        student.sees("Breakpoint at main.asm:5");
        student.sees(&format!("r1 = 000{left} hex"));
    }
    student.presses(Key::F9);
    assert!(student.breakpoints().is_empty());
    student.presses(Key::F5);
    student.sees("Finished");
}

#[test]
fn an_endless_loop_that_prints_can_be_paused_and_reset() {
    let mut student = Student::opens(
        ".ORIG x3000\nAGAIN LEA R0, TEXT\nPUTS\nBR AGAIN\nTEXT .STRINGZ \"Again\\n\"\n.END",
    );
    student.window.get_by_label("Run").click();
    student.window.run_steps(5);
    student.sees("Running");
    student.clicks("Pause");
    student.sees("Paused at main.asm:");
    assert!(student.window.query_all_by_label("Again").count() > 1);
    student.clicks("Reset");
    student.sees("Ready at main.asm:2");
    student.window.get_by_label("0 steps");
    assert!(student.window.query_by_label("Again").is_none());
}

#[test]
fn a_sleep_holds_the_program_but_not_the_window() {
    let mut student =
        Student::opens("main: li $a0, 36000000\nli $v0, 32\nsyscall\nli $v0, 10\nsyscall");
    student.clicks("Run");
    student.sees("Running");
    student.clicks("Pause");
    student.sees("Paused at main.asm:4");
    student.clicks("Run");
    student.sees("Finished");
}

#[test]
fn a_loop_that_cannot_end_is_named() {
    let mut student = Student::opens(".ORIG x3000\nHERE BRnzp HERE\nHALT\n.END");
    student.clicks("Step");
    student.sees("Stuck at main.asm:2");
}

#[test]
fn a_step_waits_for_a_key_and_then_finishes() {
    let mut student = Student::opens(ECHO);
    (0..3).for_each(|_| student.presses(Key::F10));
    student.sees("Waiting for input at main.asm:4");
    student.sees("press a key");
    student.types("q");
    student.sees("Paused at main.asm:5");
    student.sees("r0 = 0071 hex, 113, changed");
    student.window.get_by_label("Key?");
    student.presses(Key::F10);
    student.window.get_by_label("Key? q");
}

#[test]
fn a_wait_can_be_paused_and_taken_up_again() {
    let mut student = Student::opens(ECHO);
    student.clicks("Run");
    student.clicks("Pause");
    student.sees("Paused at main.asm:4");
    student.clicks("Run");
    student.types("z");
    student.sees("Key? z");
    student.sees("Finished");
}

#[test]
fn a_line_is_edited_and_then_sent() {
    let mut student = Student::opens(DOUBLE);
    student.clicks("Run");
    student.sees("type, then press Enter");
    student.types("219");
    student.presses(Key::Backspace);
    student.sees("Waiting for input at main.asm:2");
    student.presses(Key::Enter);
    student.window.get_by_label("21");
    student.window.get_by_label("42");
    student.sees("Finished");
}

#[test]
fn breakpoints_follow_their_lines_through_an_error_and_its_fix() {
    let mut student = Student::opens(COUNTDOWN);
    student.clicks("Breakpoint on line 6");
    student
        .disk
        .save("main.asm", format!("; one\n{}", COUNTDOWN.replace("BRp AGAIN", "BRp AGAIM")));
    student.clicks("Reload");
    student.sees("Could not build: 1 error");
    student.sees("did you mean AGAIN?");
    student.clicks("main.asm:8");
    assert!(student.window.get_by_label("Run").accesskit_node().is_disabled());

    student.disk.save("main.asm", format!("; one\n; two\n{COUNTDOWN}"));
    student.window.event(Event::WindowFocused(true));
    student.window.run();
    student.clicks("Run");
    student.sees("Breakpoint at main.asm:8");

    student.window.event(Event::WindowFocused(true));
    student.window.run();
    student.sees("Breakpoint at main.asm:8");
}

#[test]
fn a_fault_is_shown_at_its_line_in_a_long_file() {
    let filler = "addi $t0, $t0, 1\n".repeat(10_000);
    let mut student = Student::opens(&format!("main:\n{filler}lw $t1, 1($sp)\n"));
    student.clicks("Run");
    student.sees("Fault at main.asm:10002");
    student.sees("Line 10002, current");
    student.window.get_by_label("main.asm:10002");
    assert!(student.window.query_all_by_role(Role::CheckBox).count() < 50);
}

#[test]
fn memory_goes_to_labels_and_addresses() {
    let source = ".data\nfirst: .asciiz \"Hi\"\n.space 4000\nfar: .word -2\n.text\nmain: li $v0, 10\nsyscall";
    let mut student = Student::opens(source);
    student.sees("10010000 48 69 00 00 00 00 00 00 Hi...... first");
    student.enters("Go to", "far");
    student.sees("10010FA4 FE FF FF FF");
    student.clicks("32-bit");
    student.sees("10010FA4 FFFFFFFE -2 far");
    student.enters("Go to", "first + 2*4");
    student.sees("10010008 00000000");
    student.enters("Go to", "$sp");
    student.sees("7FFFEFFC ");
    student.enters("Go to", "0xfffffffe");
    student.sees("FFFFFFFE ");
    student.enters("Go to", "0");
    student.sees("00000000 --------");
    student.enters("Go to", "frist");
    student.sees("Did you mean first?");
    student.enters("Go to", "100000000");
    student.sees("The last address is FFFFFFFF");
}

#[test]
fn a_typed_folder_opens_with_a_tab_for_each_file() {
    let files: [(&str, &[u8]); 3] = [
        ("lab/asmlab.toml", b"sources = ['main.s', 'stop.s']"),
        ("lab/main.s", b".globl main\nmain: jal stop\n"),
        ("lab/stop.s", b".globl stop\nstop: li $v0, 10\nsyscall\n"),
    ];
    let mut student = Student::starts(&[], &files);
    student.enters("Path", "lab/mian.s");
    student.sees("there is no file called");
    student.enters("Path", "\"lab\"");
    student.clicks("Step");
    student.sees("Line 2, current: stop:");
    student.clicks("main.s");
    student.sees("Line 2: main:");
}

#[test]
fn a_dos_line_is_echoed_and_corrected_by_the_program() {
    let mut student = Student::opens(
        "org 100h\nmov ah, 0Ah\nmov dx, line\nint 21h\nint 20h\nline: db 9\ntimes 10 db 0",
    );
    student.clicks("Run");
    student.types("abx");
    student.presses(Key::Backspace);
    student.types("c");
    student.window.get_by_label("abc");
    student.sees("Waiting for input at main.asm:4");
    student.presses(Key::Enter);
    student.sees("09 03 61 62 63 0D");
    student.sees("Finished");
}

#[test]
fn source_shows_the_same_however_it_was_saved() {
    let windows = COUNTDOWN.replace('\n', "\r\n").replace("        ", "\t");
    let utf16 = format!("\u{feff}{windows}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let dos = [windows.trim_end().as_bytes(), b" ; caf\xe9\x1a"].concat();
    for bytes in [utf16, dos] {
        let mut student = Student::starts(&["main.asm"], &[("main.asm", &bytes)]);
        student.clicks("Step");
        student.sees("Line 5, current: AGAIN   ADD R1, R1, #-1");
    }
}

#[derive(Debug)]
struct Dropped(&'static str);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        Path::new(self.0)
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        Err("the window reads files by their paths".into())
    }
}

#[test]
fn a_dropped_program_with_no_source_steps_by_instruction() {
    let source = MemoryFiles::from_iter([("main.asm", COUNTDOWN)]);
    let program = build(&["main.asm".into()], &source, None, Goal::Link).program.unwrap();
    let mut student = Student::starts(&[], &[("main.obj", &program.export("obj").unwrap())]);
    student.window.input_mut().dropped_files.push(Arc::new(Dropped("main.obj")));
    student.window.run();
    student.clicks("Step");
    student.sees("x3001  ADD R1, R1, #-1");
    student.sees("r1 = 0003 hex, 3, changed");
}

#[test]
fn the_display_appears_with_the_first_pixel_and_takes_keys() {
    let mut student = Student::opens(PIXEL);
    student.clicks("Step");
    student.does_not_see("128 × 124");
    student.clicks("Step");
    student.sees("128 × 124");
    student.clicks("Speed");
    student.clicks("Full");
    student.clicks("Run");
    student.sees("Press a key");
    student.clicks("Enlarge");
    student.does_not_see("Line 2");
    student.types("q");
    student.sees("Finished");
    student.clicks("Enlarge");
    student.sees("r2 = 0071 hex");
}

#[test]
fn a_stack_in_video_memory_brings_no_display() {
    let mut student = Student::opens(
        ".ORIG x3000\nLD R6, TOP\nADD R6, R6, #-1\nSTR R6, R6, #0\nHALT\nTOP .FILL xF000\n.END",
    );
    student.clicks("Run");
    student.sees("Finished");
    student.does_not_see("Display");
}

#[test]
fn a_machine_can_be_chosen_and_is_kept_through_a_reload() {
    let mut student = Student::opens("nop\n");
    student.clicks("Machine");
    student.clicks("spim");
    student.disk.save("main.asm", "main: nop\njr $ra\n");
    student.clicks("Reload");
    student.clicks("Run");
    student.sees("Finished");
    assert_eq!(student.window.get_by_label("Machine").value().unwrap(), "MIPS (spim)");
}
