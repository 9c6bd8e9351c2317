//! The pixel screen from the command line, and the bundled programs.

use crate::support::Folder;

/// Draws a red pixel at (5, 1), and then does `ending`.
fn drawing(ending: &str) -> Folder {
    let source = format!(
        ".ORIG x3000\nLD R0, RED\nSTI R0, PLACE\n{ending}\nRED .FILL x7C00\nPLACE .FILL xC085\n.END"
    );
    Folder::with(&[("a.asm", &source), ("a.png", &source)])
}

#[test]
fn a_screenshot_is_written_however_the_run_ends() {
    for (ending, status) in [("HALT", 0), ("RET", 1), ("GETC\nHALT", 1), ("HERE BR HERE", 1)] {
        let folder = drawing(ending);
        folder.asmlab("run a.asm --machine lc3-2e --screenshot shot.png").expect(status, &[]);
        let file = std::io::Cursor::new(folder.read("shot.png"));
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        let mut pixels = vec![0; 128 * 124 * 3];
        reader.next_frame(&mut pixels).unwrap();
        let lit: Vec<_> = pixels.into_iter().enumerate().filter(|&(_, byte)| byte != 0).collect();
        assert_eq!(lit, [(3 * (128 + 5), 248)], "after {ending}");
    }
}

#[test]
fn a_screenshot_needs_a_png_name_that_is_not_an_input_and_a_screen() {
    let folder = drawing("HALT");
    folder.asmlab("run a.png --screenshot a.png").expect(2, &["would overwrite a.png"]);
    folder.asmlab("run a.asm --screenshot b.jpg").expect(2, &["--screenshot b.png"]);
    folder.write("b.s", "li $v0, 10\nsyscall");
    folder.asmlab("run b.s --screenshot b.png").expect(0, &["no pixel screen"]);
    assert!(!folder.path("b.png").exists());
}

#[test]
fn a_bundled_name_is_a_path_unless_something_on_disk_has_it() {
    let folder = Folder::with(&[]);
    assert!(folder.asmlab_typing("run lc3-primes", "6\n").stdout.contains("6 = 2 x 3"));
    folder.asmlab("build lc3-primes/primes.asm").expect(0, &[]);
    folder.asmlab("test lc3-primes").expect(0, &[]);
    folder.write("lc3-primes", "li $a0, 7\nli $v0, 1\nsyscall");
    assert_eq!(folder.asmlab("run lc3-primes").stdout, "7");
}

#[test]
fn a_script_reads_pixels_and_parts_of_the_screen() {
    let folder = drawing("HALT");
    let run = |line: &str| {
        let script = format!("def main(m):\n  before = m.screen()\n  m.run()\n  {line}\n");
        folder.write("s.star", script);
        folder.asmlab("run a.asm --machine lc3-2e --script s.star")
    };
    run("expect([m.pixel(5, 1), m.pixel(127, 123), before.width], [0xF80000, 0, 128])")
        .expect(0, &[]);
    run("expect(m.screen(0, 0, 5, 9), m.screen(6, 0, 5, 9))").expect(0, &[]);
    run("expect(m.screen(), before)").expect(1, &["(5, 1) should be black, not 0xF80000"]);
    run("expect(m.screen(3, 0, 8, 4), m.screen(4, 0, 8, 4))").expect(1, &["drawn 1 right"]);
    run("expect(m.screen(0, 0, 2, 3), before)").expect(1, &["128 by 124 pixels, not 2 by 3"]);
    run("m.pixel(128, 0)").expect(2, &["x goes from 0 to 127"]);
    run("m.screen(-1, 0, 2, 2)").expect(2, &["is not all on the screen"]);
    run("m.screen(1, 2)").expect(2, &["give all of"]);
}
