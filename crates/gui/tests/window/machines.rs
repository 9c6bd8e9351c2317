//! Choosing a machine, its speed and a program's arguments.

use asmlab_gui::Launch;
use asmlab_session::Choices;
use egui::{Key, Modifiers};
use egui_kittest::kittest::{NodeT, Queryable};

use crate::student::Student;

/// Waits for a key, and exits with 1 if a million steps then take less than a tick.
const TIMED: &str = "bits 16\nmov ah, 0\nint 16h\nmov ah, 0\nint 1Ah\nmov bx, dx\nmov ecx, 500000
    spin: dec ecx\njnz spin\nmov ah, 0\nint 1Ah\nsub dx, bx\ncmp dx, 2\nsetb al\nmov ah, 4Ch
    int 21h\n";

fn chosen(student: &Student, list: &str) -> String {
    student.window.get_by_label(list).value().unwrap()
}

fn saves(student: &mut Student, command: &str, name: &str) {
    student.asks(command);
    student.chords(Modifiers::COMMAND, Key::A);
    student.types(student.path(name).to_str().unwrap());
    student.presses(Key::Enter);
}

#[test]
fn a_machine_can_be_chosen_and_is_kept_through_a_rebuild() {
    let mut student = Student::opens("nop\n");
    student.clicks("Machine");
    student.clicks("spim");
    student.edits_elsewhere("main.asm", "main: nop\njr $ra\n");
    student.clicks("Run");
    student.sees("Finished");
    assert_eq!(chosen(&student, "Machine"), "MIPS (spim)");
}

#[test]
fn the_machine_settings_and_arguments_of_the_command_line_last_through_save_as() {
    // The count of arguments, and 10 more if the delay slot runs.
    let source = b"main: j done\naddi $a0, $a0, 10\ndone: li $v0, 17\nsyscall\n";
    let settings = ["delayed_branches", "steps_per_second=7000000"].map(String::from);
    let choices = Choices::new(Some("mars".into()), &settings).unwrap();
    let launch = Launch { choices, arguments: vec!["one".into(), "two".into()] };
    let mut student = Student::launches(&["a.s"], &[("a.s", source)], launch);
    for name in ["b.s", "c.s"] {
        student.clicks("Run");
        student.sees("Finished with exit code 12");
        assert_eq!(chosen(&student, "Machine's speed"), "7M steps/s");
        saves(&mut student, "save as", name);
    }
}

#[test]
fn a_run_starts_again_at_a_new_speed_and_its_replay_keeps_that() {
    let mut student = Student::opens(TIMED);
    student.clicks("Run");
    student.clicks("Machine's speed");
    student.clicks("50 million steps a second (50,000 cycles)");
    student.sees("Waiting for input");
    student.types("a");
    student.until(|student| student.window.query_by_label("Finished with exit code 1").is_some());
    saves(&mut student, "as a replay", "a.replay");

    let friend = student.starts_again(&["a.replay"]);
    friend.sees("Finished with exit code 1");
    assert_eq!(chosen(&friend, "Machine's speed"), "50M steps/s");
    assert!(friend.window.get_by_label("Machine's speed").accesskit_node().is_disabled());
}

#[test]
fn the_speed_is_found_by_the_words_that_people_know() {
    let mut student = Student::opens(TIMED);
    for (word, speed) in [("cycles", "10M"), ("speed", "20M"), ("slower", "10M")] {
        student.asks(word);
        assert_eq!(chosen(&student, "Machine's speed"), format!("{speed} steps/s"));
    }
    student.clicks("Speed");
    student.window.get_by_label_contains("Faster machine").click();
    student.waits();
    assert_eq!(chosen(&student, "Machine's speed"), "20M steps/s");
}

#[test]
fn a_game_with_no_time_to_spare_is_offered_a_faster_machine() {
    let source = b"bits 16\nmov ax, 13h\nint 10h\npush 0A000h\npop es
        again: inc byte [es:di]\ninc di\njmp again\n";
    let choices = Choices::new(None, &["steps_per_second=100000".into()]).unwrap();
    let launch = Launch { choices, ..Launch::default() };
    let mut student = Student::launches(&["a.asm"], &[("a.asm", source)], launch);
    student.begins("Run");
    student.does_not_see("crawls");
    student.until(|student| student.window.query_by_label_contains("game crawls").is_some());
}
