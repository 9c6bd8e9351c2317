//! Going back, changing values, and finding out why a test fails.

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;

use crate::programs::{COUNTDOWN, DOUBLE, PIXEL};
use crate::student::Student;

const CALLS: &str = "\
main:   li $a0, 4
        jal twice
        li $v0, 10
        syscall
twice:  add $v1, $a0, $a0
        jr $ra
";

#[test]
fn a_run_goes_back_and_an_edited_register_changes_its_future() {
    let mut student = Student::opens(COUNTDOWN);
    student.clicks("Breakpoint on line 7");
    student.clicks("Run");
    student.sees("LEFT = 2, changed");
    student.sees("ST R1");
    student.clicks("Step back");
    student.sees("LEFT = 9, changed");
    student.sees("Step 2 of 3");
    student.clicks("Edit r1");
    student.types("x10 + 4");
    student.presses(Key::Enter);
    student.clicks("Step");
    student.sees("LEFT = 20, changed");
    student.clicks("Edit r1");
    student.types("70000");
    student.presses(Key::Enter);
    student.sees("does not fit in 16 bits");
}

#[test]
fn the_console_follows_the_timeline_and_input_is_not_asked_for_twice() {
    let mut student = Student::opens(DOUBLE);
    student.clicks("Run");
    student.types("21");
    student.presses(Key::Enter);
    student.window.get_by_label("Step of the run").focus();
    student.waits();
    student.presses(Key::Home);
    student.sees("Step 0 of");
    assert!(student.window.query_by_label("21").is_none());
    student.clicks("Run");
    student.window.get_by_label("21");
    student.window.get_by_label("42");
    student.clicks("Step of the run");
    student.sees("Paused at");
    assert!(student.window.query_by_label("42").is_none());
}

#[test]
fn calls_are_listed_and_stepped_over_and_out_of() {
    let mut student = Student::opens(CALLS);
    student.clicks("Stack");
    (0..2).for_each(|_| student.presses(Key::F11));
    student.window.get_by_label("main.asm:2");
    student.chords(Modifiers::SHIFT, Key::F11);
    student.sees("Line 3, current");
    student.presses(Key::F7);
    student.sees("Line 2, current");
    student.presses(Key::F10);
    student.sees("v1 = 00000008 hex");
}

#[test]
fn conditions_watches_and_running_to_a_line() {
    let mut student = Student::opens(COUNTDOWN);
    student.asks("show watches");
    student.types("LEFT");
    student.presses(Key::Enter);
    student.clicks("Breakpoint on line 7");
    student.clicks("Breakpoints");
    student.enters("Condition of main.asm:7", "r1 == 1");
    student.presses(Key::F5);
    student.sees("LEFT is 1, changed");
    student.goes_to(8);
    student.chords(Modifiers::COMMAND, Key::F10);
    student.sees("Line 8, current");
    student.clicks("Stop");
    student.clicks("Breakpoints");
    student.enters("Place to pause on", "LEFT");
    student.presses(Key::F5);
    student.sees("LEFT is 2, changed");
}

#[test]
fn clicking_a_pixel_goes_back_to_the_line_that_drew_it() {
    let mut student = Student::opens(PIXEL);
    (0..5).for_each(|_| student.presses(Key::F11));
    let centre = student.window.get_by_label("Screen").rect().center() + egui::vec2(1.0, 1.0);
    student.window.hover_at(centre);
    student.window.drag_at(centre);
    student.window.drop_at(centre);
    student.waits();
    student.sees("main.asm:3 wrote the screen at x 64, y 62");
    student.sees("Line 3, current");
}

#[test]
fn a_failed_test_is_debugged_and_then_fixed() {
    let files: [(&str, &[u8]); 3] = [
        ("asmlab.toml", b"sources = ['main.s']"),
        ("main.s", DOUBLE.as_bytes()),
        ("tests.star", b"test('doubles', stdin = '4\\n', stdout = '8')\n"),
    ];
    let mut student = Student::starts(&["main.s"], &files);
    student.goes_to(3);
    student.types("addi $v0, $v0, 1\n");
    student.clicks("Run the tests");
    student.sees("0 of 1 test passed");
    student.clicks("Debug doubles");
    student.sees("Replay.");
    student.chords(Modifiers::SHIFT, Key::F7);
    (0..3).for_each(|_| student.presses(Key::F11));
    student.sees("v0 = 00000005 hex");
    student.chords(Modifiers::COMMAND, Key::Z);
    student.chords(Modifiers::COMMAND, Key::T);
    student.sees("Score 1/1");
}

#[test]
fn a_wrong_result_is_debugged_from_the_return_of_the_call_that_gave_it() {
    let source = b"main: li $v0, 10\nsyscall\ndouble: addu $v0, $a0, $a0\njr $ra\n";
    let script = b"def check(m):\n    for n in [0, 5]:
        expect(m.call('double', a0 = n, returns = 'v0'), 2 * n)\ntest('doubles', script = check)\n";
    let files: [(&str, &[u8]); 3] =
        [("asmlab.toml", b"sources = ['main.s']"), ("main.s", source), ("tests.star", script)];
    let mut student = Student::starts(&["main.s"], &files);
    student.goes_to(4);
    student.types("mul $v0, $a0, $a0\n");
    student.clicks("Run the tests");
    student.clicks("Debug doubles");
    student.sees("Line 5, current");
    student.sees("v0 = 00000019 hex");
    student.chords(Modifiers::COMMAND, Key::F11);
    student.sees("jr $ra read ra");
    student.does_not_see("wrote");
}

#[test]
fn a_test_that_ends_in_an_error_is_debugged_with_its_input_shown_as_it_is_read() {
    let source = "main: li $v0, 5\nsyscall\nli $a0, 7\nli $v0, 1\nsyscall\nli $v0, 5\nsyscall\nlw $t0, 0($v0)\n";
    let files: [(&str, &[u8]); 3] = [
        ("asmlab.toml", b"sources = ['main.s']"),
        ("main.s", source.as_bytes()),
        ("tests.star", b"test('reads', stdin = '41\\n3\\n', stdout = '7')\n"),
    ];
    let mut student = Student::starts(&["main.s"], &files);
    student.clicks("Run the tests");
    student.sees("1 could not be marked");
    student.clicks("Debug reads");
    student.sees("Line 8, current");
    student.clicks("Console");
    student.window.get_by_label("41");
    student.window.get_by_label("73");
    student.presses(Key::F8);
    student.window.get_by_label("7");
}

#[test]
fn a_run_is_kept_as_a_test_and_as_a_replay() {
    let files: [(&str, &[u8]); 2] =
        [("asmlab.toml", b"sources = ['main.s']"), ("main.s", DOUBLE.as_bytes())];
    let mut student = Student::starts(&["main.s"], &files);
    student.clicks("Run");
    student.types("21");
    student.presses(Key::Enter);
    student.asks("as a replay");
    student.enters("Path", student.path("run.REPLAY").to_str().unwrap());
    student.asks("into a test");
    student.chords(Modifiers::COMMAND, Key::S);
    student.chords(Modifiers::COMMAND, Key::T);
    student.sees("Score 1/1");

    let mut teacher = student.starts_again(&["run.REPLAY"]);
    teacher.sees("Finished");
    teacher.window.get_by_label("21");
    teacher.window.get_by_label("42");
    teacher.types("nonsense");
    teacher.does_not_see("nonsense");
    teacher.presses(Key::F8);
    teacher.sees("Paused at main.s:7");
}

#[test]
fn the_slowest_speed_takes_a_line_at_a_time() {
    let mut student = Student::opens(COUNTDOWN);
    student.clicks("Speed");
    student.clicks("1 line a second");
    student.clicks("Run");
    student.sees("Running");
    student.sees(", current");
    student.does_not_see("Finished");
    student.clicks("Speed");
    student.clicks("Normal speed");
    student.sees("Finished");
}
