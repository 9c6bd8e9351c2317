//! Running, stepping and typing, on each kind of machine.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use asmlab_session::{Goal, MemoryFiles, build};
use egui::{Key, Modifiers, Role};
use egui_kittest::kittest::Queryable;

use crate::programs::{COUNTDOWN, DOUBLE, ECHO, FILL, PIXEL};
use crate::student::Student;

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
    student.sees("LEFT = 2, changed");
    student.clicks("Memory");
    student.sees("3006 0002 2 LEFT, changed");
    student.sees("r1 = 0002 hex, 2");
    student.does_not_see("r1 = 0002 hex, 2, changed");
}

#[test]
fn a_step_can_go_into_an_lc3_trap_and_come_out() {
    let mut student = Student::opens(".ORIG x3000\nOUT\nHALT\n.END\n");
    student.chords(Modifiers::ALT, Key::F11);
    student.sees("current: ST R1, OUT_R1");
    student.chords(Modifiers::ALT, Key::F11);
    student.sees("current: LDI R1, DSR");
    student.presses(Key::F11);
    student.sees("Line 3, current: HALT");
}

#[test]
fn stepping_mips_runs_a_whole_pseudo_instruction() {
    let mut student = Student::opens("main: li $t0, -100000\n li $v0, 10\n syscall\n");
    student.clicks("Step");
    student.sees("t0 = FFFE7960 hex, -100000, changed");
    student.sees("Line 2, current");
    student.sees("Step 2");
    student.clicks("Disassembly");
    student.sees("3C01FFFE lui");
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
    student.clicks("Memory");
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
fn an_endless_loop_that_prints_can_be_paused_and_stopped() {
    let mut student = Student::opens(
        ".ORIG x3000\nAGAIN LEA R0, TEXT\nPUTS\nBR AGAIN\nTEXT .STRINGZ \"Again\\n\"\n.END",
    );
    student.window.get_by_label("Run").click();
    student.window.run_steps(5);
    student.sees("Running");
    student.clicks("Pause");
    student.sees("Paused at main.asm:");
    assert!(student.window.query_all_by_label("Again").count() > 1);
    student.clicks("Stop");
    student.sees("Ready at main.asm:2");
    student.window.get_by_label("Step 0");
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
    student.clicks("Memory");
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
    student.clicks("Memory");
    student.sees("09 03 61 62 63 0D");
    student.sees("Finished");
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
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
    let dropped = Dropped(student.path("main.obj"));
    student.window.input_mut().dropped_files.push(Arc::new(dropped));
    student.waits();
    student.clicks("Step");
    student.sees("x3001 127F ADD R1, R1, #-1, current");
    student.sees("r1 = 0003 hex, 3, changed");
}

#[test]
fn the_display_appears_with_the_first_pixel_and_takes_keys() {
    let mut student = Student::opens(PIXEL);
    student.clicks("Step");
    assert!(student.window.query_by_label("Screen").is_none());
    student.clicks("Step");
    student.window.get_by_label("Screen");
    student.clicks("Speed");
    student.clicks("Flat out");
    student.clicks("Run");
    student.chords(Modifiers::ALT, Key::Enter);
    student.does_not_see("Line 2");
    student.types("q");
    student.chords(Modifiers::ALT, Key::Enter);
    student.sees("Finished");
    student.sees("r2 = 0071 hex");
}

#[test]
fn a_stack_in_video_memory_brings_no_display() {
    let mut student = Student::opens(
        ".ORIG x3000\nLD R6, TOP\nADD R6, R6, #-1\nSTR R6, R6, #0\nHALT\nTOP .FILL xF000\n.END",
    );
    student.clicks("Run");
    student.sees("Finished");
    assert!(student.window.query_by_label("Screen").is_none());
}

#[test]
fn a_game_gets_the_keyboard_in_every_run() {
    // It draws only once it has been running for a while.
    let mut student = Student::opens(
        "bits 16\nmov ecx, 200000\nload: dec ecx\njnz load\nmov ax, 13h\nint 10h\npush 0A000h\npop es
        again: inc byte [es:di]\ninc di\njmp again\n",
    );
    for _ in 0..2 {
        student.begins("Run");
        student.until(|student| {
            student.window.query_by_label("Screen").is_some_and(|screen| screen.is_focused())
        });
        student.clicks("Stop");
    }
}
