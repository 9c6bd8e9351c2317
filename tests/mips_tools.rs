//! MARS's memory-mapped tools, and interrupts.

use crate::mips::{folder, run};

/// Waits for a key, and leaves it in `$a0`.
const READ_KEY: &str = "wait: lw $t0, 0xffff0000\nbne $t0, 1, wait\nlw $a0, 0xffff0004";

/// Runs `a.s` under a script whose `main` has these lines.
fn play(program: &str, options: &str, lines: &str) -> String {
    let folder = folder(program);
    folder.write("play.star", format!("def main(m):\n  {}\n", lines.replace('\n', "\n  ")));
    folder.asmlab(&format!("run a.s --script play.star {options}")).expect(0, &[]).stdout
}

#[test]
fn polled_keys_are_echoed_to_the_display_with_none_lost() {
    let program = format!(
        "{READ_KEY}\nlw $a0, 0xffff0004
        busy: lbu $t0, 0xffff0008\nbeqz $t0, busy\nsb $a0, 0xffff000c\nj wait"
    );
    assert_eq!(run(&program, "aab\n").expect(1, &["waiting for input"]).stdout, "aab\n");
}

#[test]
fn a_character_sent_before_the_display_is_ready_is_lost() {
    let program = "lui $t0, 0xffff\nli $t1, 'a'\nli $t2, 'b'\nsw $t1, 12($t0)\nsw $t2, 12($t0)";
    assert_eq!(run(program, "").expect(0, &[]).stdout, "a");
}

#[test]
fn a_game_that_never_polls_reads_the_latest_key() {
    let program =
        "li $t0, 4\nx: lw $a0, 0xffff0004\ncall 11\ncall 32\nsubi $t0, $t0, 1\nbnez $t0, x";
    assert_eq!(run(program, "wd").expect(0, &[]).stdout, "wddd");
}

#[test]
fn keys_and_the_display_interrupt_on_each_simulators_own_lines() {
    let program = "
        main: li $t0, 2\n sw $t0, 0xffff0008\n sw $t0, 0xffff0000\n idle: b idle
        .ktext 0x80000180
        mfc0 $a0, $13\n srl $a0, $a0, 8\n call 1\n lw $k0, 0xffff0004\n sw $0, 0xffff0004
        beqz $k0, done\n sw $k0, 0xffff000c\n done: eret";
    for (machine, printed) in [("mars", "1x21y2"), ("spim", "8x48y4")] {
        let finished = folder(program).asmlab_typing(&format!("run a.s --machine {machine}"), "xy");
        assert_eq!(finished.expect(1, &["waiting for input"]).stdout, printed);
    }
}

#[test]
fn a_masked_interrupt_waits() {
    let program = "mtc0 $0, $12\n li $t0, 2\n sw $t0, 0xffff0000\n li $a0, 100\n call 32\n call 1
        li $t0, 1\n mtc0 $t0, $12\n call 1\n call 10
        .ktext 0x80000180\n lw $a0, 0xffff0004\n eret";
    assert_eq!(run(program, "A").expect(0, &[]).stdout, "10065");
}

#[test]
fn timers_interrupt_at_the_same_steps_on_both_back_ends() {
    let counting = "spin: addi $a0, $a0, 1\n blt $s0, 2000, spin\n call 1\n call 10
                    .ktext 0x80000180\n addi $s0, $s0, 1\n mtc0 $0, $9\n eret";
    let starts = [("li $t0, 1\nsb $t0, 0xffff0013", 28), ("li $t0, 1000\nmtc0 $t0, $11", 998)];
    for (start, steps_between) in starts {
        for options in ["", "--set delayed_branches"] {
            let folder = folder(&format!("{start}\n{counting}"));
            let [compiled, interpreted] = ["compiler", "interpreter"].map(|engine| {
                folder.asmlab(&format!("run a.s --engine {engine} {options}")).expect(0, &[]).stdout
            });
            assert_eq!(compiled, interpreted);
            let turns: u32 = compiled.parse().unwrap();
            assert!((steps_between / 5..=steps_between / 2).contains(&(turns / 2000)), "{turns}");
        }
    }
}

#[test]
fn a_typed_digit_presses_a_key_of_the_labs_keypad() {
    let scan = "li $t0, 1\n row: sb $t0, 0xffff0012\n lbu $a0, 0xffff0014\n sll $t0, $t0, 1\n beqz $a0, row";
    assert_eq!(run(&format!("{scan}\ncall 34"), "e").expect(0, &[]).stdout, "0x00000048");
    let interrupted = "li $t0, 0x82\n sb $t0, 0xffff0012\n idle: b idle
                       .ktext 0x80000180\n mfc0 $a0, $13\n call 34\n lbu $a0, 0xffff0014\n call 34\n call 10";
    assert_eq!(run(interrupted, "z5").expect(0, &[]).stdout, "0x000008000x00000022");
}

#[test]
fn the_labs_digits_are_on_the_screen() {
    let lit = "m.run()\nexpect([m.pixel(x, 45) > 0x800000 for x in [40, 140]], [True, False])";
    assert_eq!(play("li $t0, 1\nsb $t0, 0xffff0011", "", lit), "");
}

#[test]
fn the_bitmap_follows_the_header_unless_it_is_set() {
    let program =
        "# Unit width in pixels: 8\n# Unit height in pixels: 8\n# Display width in pixels: 256
                   # Display height in pixels: 128\n# Base address for display: 0x10008000 ($gp)
                   li $t0, 0xff8000\nsw $t0, 132($gp)\nsw $t0, -512";
    play(program, "", "m.run()\nexpect(m.pixel(1, 1), 0xff8000)\nexpect(m.pixel(31, 15), 0)");
    play(program, "--set bitmap=16x16@gp", "m.run()\nexpect(m.pixel(1, 2), 0xff8000)");
    folder(program).asmlab("run a.s --set bitmap=8@0x100").expect(1, &["no memory at 0x00000100"]);
}

#[test]
fn a_bitmap_of_no_stated_size_takes_the_shape_of_what_is_drawn() {
    let stripes = "# Connect the Bitmap Display.
        li $t0, 0x10040000\n li $t1, 0
        unit: andi $t2, $t1, 63\n srl $t3, $t1, 8\n add $t2, $t2, $t3\n sw $t2, ($t0)
        addi $t0, $t0, 4\n addi $t1, $t1, 1\n blt $t1, 4096, unit";
    play(stripes, "", "m.run()\nexpect(m.pixel(63, 63), 78)");
}
