//! The PC's screen: the VGA's modes and ports, and INT 10h.

use crate::support::Folder;

/// `video N` calls the BIOS with N in AX. `port P, N` writes the word N, an index and a value.
const PRELUDE: &str = "bits 16\norg 100h
    %macro video 1\n mov ax, %1\n int 10h\n %endmacro
    %macro port 2\n mov dx, %1\n mov ax, %2\n out dx, ax\n %endmacro
    %macro send 2-*\n mov dx, %1\n %rep %0-1\n mov al, %2\n out dx, al\n %rotate 1\n %endrep
    %endmacro
    %macro at_segment 1\n push %1\n pop es\n %endmacro
    %macro print 1+\n jmp %%on\n %%text: db %1, '$'\n %%on: mov dx, %%text\n mov ah, 9\n int 21h
    %endmacro\n";

/// `checks` are lines of a script, run once the program reaches its end. Both are joined by `|`.
#[track_caller]
fn check(lines: &str, checks: &str) {
    let checks: String =
        checks.split(['|', '\n']).map(|line| format!("  {}\n", line.trim())).collect();
    let script = format!(
        "def main(m):\n  m.run(until = 'done')\n\
         \x20 row = lambda x, y, count: [m.pixel(x + n, y) for n in range(count)]\n\
         \x20 size = (m.screen().width, m.screen().height)\n\
         \x20 text = lambda: [line.rstrip() for line in m.text()]\n\
         \x20 BLUE, GREEN, CYAN, RED, BROWN, GREY = 0xAA, 0xAA00, 0xAAAA, 0xAA0000, 0xAA5500, 0xAAAAAA\n\
         \x20 YELLOW, WHITE = 0xFFFF55, 0xFFFFFF\n{checks}"
    );
    let folder = Folder::with(&[("a.asm", &source(lines)), ("a.star", &script)]);
    for engine in ["", "--engine interpreter"] {
        folder.asmlab(&format!("run a.asm --script a.star {engine}")).expect(0, &[]);
    }
}

fn source(lines: &str) -> String {
    format!("{PRELUDE}{}\ndone: mov ax, 4C00h\nint 21h\n", lines.replace('|', "\n"))
}

#[test]
fn printed_text_wraps_scrolls_and_reaches_the_console_unchanged() {
    check(
        "print 'gone', 10, 'a', 9, 'bx', 8, 'c', 7, 1, 0C9h, 13, 10
        mov cx, 81| more: video 0E2Ah| loop more| mov cx, 22| down: video 0E0Ah| loop down| video 0E21h",
        "expect(text()[:3], ['a       bc☺╔', '*' * 80, '*'])| expect(text()[24], ' !')
        expect([len(line) for line in m.text()], [80] * 25)| expect(size, (720, 400))
        expect(m.output()[:9], 'gone\\na\\tbx')| expect(m.read('40h:50h', size = 2), 0x1802)",
    );
}

#[test]
fn a_string_of_writes_to_the_planes_is_the_same_as_single_ones() {
    // For each write mode and function, one row is drawn with REP and the next with a loop.
    check(
        "video 12h| at_segment 0A000h| xor bx, bx
        paint: mov ax, bx| mov cl, 80| div cl| mov [es:bx], ah| inc bx| cmp bx, 4000| jne paint
        port 3C4h, 0B02h| port 3CEh, 0600h| port 3CEh, 0301h| port 3CEh, 0E708h| xor bx, bx
        case: mov ah, bl| and ah, 3| mov al, 5| out dx, ax
        mov ah, bl| shl ah, 1| or ah, 1| mov al, 3| out dx, ax| imul di, bx, 160
        mov al, [es:77]| mov si, 100h| mov cx, 20| rep movsb| mov ax, 5AC3h| mov cl, 10| rep stosw
        mov si, 3000| mov cl, 40| es rep movsb
        mov al, [es:77]| mov si, 100h| mov cl, 20| a: movsb| loop a| mov ax, 5AC3h| mov cl, 10
        b: stosw| loop b| mov si, 3000| mov cl, 40| c: es movsb| loop c
        inc bx| cmp bx, 16| jne case",
        "[expect(row(0, y, 640), row(0, y + 1, 640), str(y)) for y in range(2, 32, 2)]
        expect(len(set([str(row(0, y, 640)) for y in range(2, 32, 2)])) > 8, True)",
    );
}

#[test]
fn a_pixel_read_again_shows_what_has_happened_since() {
    check(
        "video 13h",
        "expect(m.pixel(0, 0), 0)| m.write('0A000h:0', [1], size = 1)| expect(m.pixel(0, 0), BLUE)
        m.set(ax = 0xC02, cx = 0, dx = 0)| expect(m.pixel(0, 0), BLUE)
        m.write('done', [0xCD, 0x10], size = 1)| m.run(steps = 3)| expect(m.pixel(0, 0), GREEN)",
    );
}

#[test]
fn dos_prints_in_white_among_pixels() {
    check("video 13h| print 0DBh", "expect(row(7, 7, 2), [WHITE, 0])");
}

#[test]
fn dos_obeys_ansi_sequences() {
    check(
        "print 'old', 27, '[2J', 27, '[2;3Habc', 27, '[1;31'| print ';44md', 27, '[0m', 27, '[?7he'
        print 27, '[A', 27, '[2Dxyz', 8, 27, '[K'",
        "expect(text()[:2], ['     xy', '  abcde'])| expect(m.attributes()[1][4:7], [7, 0x1C, 7])",
    );
}

#[test]
fn every_mode_has_its_size_and_takes_pixels_and_text_from_the_bios() {
    for (mode, size, rows, colour) in [
        ("04h", "320, 200", 25, "0x55FFFF"),
        ("05h", "320, 200", 25, "0x55FFFF"),
        ("06h", "640, 200", 25, "WHITE"),
        ("0Dh", "320, 200", 25, "BLUE"),
        ("0Eh", "640, 200", 25, "BLUE"),
        ("10h", "640, 350", 25, "BLUE"),
        ("11h", "640, 480", 30, "WHITE"),
        ("12h", "640, 480", 30, "BLUE"),
        ("13h", "320, 200", 25, "BLUE"),
        ("6Ah", "800, 600", 37, "BLUE"),
    ] {
        check(
            &format!(
                "video {mode}| mov bx, 1| mov cx, 317| mov dx, 199| video 0C01h| video 0D00h| mov si, ax
                mov dx, 0203h| video 0200h| mov cx, 1| video 0951h
                xor cx, cx| mov dx, 0404h| video 0601h| mov dx, 0103h| video 0200h| video 0800h"
            ),
            &format!(
                "expect(size, ({size}))| expect(row(316, 199, 3), [0, {colour}, 0])
                expect(m.reg('si'), 0x0D01)| expect(m.reg('al'), ord('Q'))
                expect(m.read('40h:84h', size = 1) + 1, {rows})| expect(m.video_mode(), 0x{})",
                &mode[..2]
            ),
        );
    }
}

#[test]
fn text_has_as_many_rows_as_its_lines_and_font_allow() {
    for (lines, shape) in [
        ("mov bl, 30h| video 1202h| video 3| mov bl, 0| video 1112h", "80, 50, 720, 400"),
        ("mov bl, 30h| video 1201h| video 3| mov bl, 0| video 1112h", "80, 43, 720, 344"),
        ("mov bl, 30h| video 1200h| video 3", "80, 25, 720, 400"),
        ("video 1111h", "80, 28, 720, 392"),
        ("video 1112h| video 3", "80, 25, 720, 400"),
        ("video 1", "40, 25, 720, 400"),
        ("video 54h", "132, 43, 1056, 344"),
        ("video 55h", "132, 25, 1056, 400"),
        ("video 7", "80, 25, 720, 400"),
    ] {
        check(
            &format!("{lines}| mov cx, 60| down: print 10| loop down| print 'last'"),
            &format!(
                "expect((len(m.text()[0]), len(m.text())) + size, ({shape}))
                expect(text()[-2:], ['', 'last'])"
            ),
        );
    }
}

#[test]
fn attributes_colour_text_and_the_top_bit_blinks_until_told_not_to() {
    let draw = "at_segment 0B800h| mov word [es:0], 9EDBh| mov word [es:2], 9E20h";
    check(
        draw,
        "expect(row(8, 5, 2), [YELLOW, BLUE])| expect(m.attributes()[0][:3], [0x9E, 0x9E, 7])",
    );
    check(&format!("{draw}| video 1003h"), "expect(row(8, 5, 2), [YELLOW, 0x5555FF])");
}

#[test]
fn a_picture_does_not_depend_on_the_time_or_the_cursor() {
    let script = "def main(m):\n  m.run(until = 'shown')\n  first = m.screen()
  for _ in range(9):\n    m.run(ms = 100)\n    expect(m.screen(), first)\n";
    let lines =
        "mov bx, 8Fh| mov cx, 9| video 0941h| shown: inc dl| and dx, 15| video 0200h| jmp shown";
    Folder::with(&[("a.asm", &source(lines)), ("a.star", script)])
        .asmlab("run a.asm --script a.star")
        .expect(0, &[]);
}

#[test]
fn pages_have_their_own_text_and_cursor() {
    check(
        "print 'zero'| mov bx, 011Fh| mov dx, 0102h| mov bp, one| mov cx, 3| video 1301h| video 0501h
        print '!'| mov bh, 0| video 0300h| video 0F00h| jmp done| one: db 'one'",
        "expect(text()[:2], ['', '  one!'])| expect(m.attributes()[1][4:6], [0x1F, 7])
        expect([m.reg(name) for name in ['dx', 'ax', 'bh']], [4, 0x5003, 1])
        expect(m.read('0B800h:0', size = 2), 0x077A)",
    );
}

#[test]
fn a_window_scrolls_either_way_and_is_cleared() {
    let rows = "print 'abcd', 10, 'efgh', 10, 'ijkl', 10, 'mnop'| mov cx, 0101h| mov dx, 0302h| mov bh, 70h";
    for (call, text) in [
        ("video 0601h", "'abcd', 'ejkh', 'inol', 'm  p'"),
        ("video 0702h", "'abcd', 'e  h', 'i  l', 'mfgp'"),
        ("mov dx, -1| video 0600h", "'abcd', 'e', 'i', 'm'"),
    ] {
        check(&format!("{rows}| {call}"), &format!("expect(text()[:4], [{text}])"));
    }
}

#[test]
fn a_window_of_pixels_is_cleared_to_a_colour() {
    for mode in ["0Dh", "13h"] {
        check(
            &format!("video {mode}| mov bh, 4| mov cx, 0101h| mov dx, -1| video 0600h"),
            "expect(row(7, 7, 2) + row(7, 8, 2) + row(319, 199, 1), [0, 0, 0, RED, RED])",
        );
    }
}

#[test]
fn a_long_string_among_pixels_ends_as_it_would_a_character_at_a_time() {
    for mode in ["video 4", "video 6", "video 0Dh", "video 13h", "mov bx, 101h| video 4F02h"] {
        check(
            &format!(
                "mov di, 4000h| mov cx, 1500| mov al, 0| fill: stosb| add al, 7| and al, 3Fh| loop fill
                {mode}| mov si, 4000h| mov cx, 1500| mov bx, 3
                next: lodsb| mov ah, 0Eh| int 10h| loop next| jmp done
                at_once: {mode}| mov bp, 4000h| mov cx, 1500| mov bx, 3| xor dx, dx| video 1301h"
            ),
            "first = m.screen()| expect(any([any(row(0, y, 99)) for y in range(8)]), True)
            m.set(ax = 0, pc = m.reg('pc') - m.symbol('done') + m.symbol('at_once'))
            m.run(until = 'done')| expect(m.screen(), first)",
        );
    }
}

#[test]
fn a_large_count_of_a_character_fills_the_screen_and_comes_round() {
    let paint = "mov dx, 0102h| mov bx, 4| video 0200h| mov cx, -1";
    for mode in ["0Dh", "13h"] {
        check(
            &format!("video {mode}| {paint}| mov cx, 958| video 09DBh"),
            "expect(row(16, 7, 1) + row(15, 8, 2) + row(319, 199, 1), [0, 0, RED, RED])",
        );
    }
    check(&format!("video 13h| {paint}| video 09DBh"), "expect(row(0, 0, 1), [RED])");
    check(
        &format!("video 0Dh| {paint}| mov cx, 958| video 09DBh| mov bl, 85h| video 09DBh"),
        "expect(row(15, 8, 2) + row(319, 199, 1), [0, BLUE, BLUE])",
    );
    check(
        &format!("{paint}| video 0A78h| mov cx, 2| video 0979h"),
        "expect([text()[0], text()[1][:5]], ['x' * 80, 'xxyyx'])
        expect(m.attributes()[1][:5], [7, 7, 4, 4, 7])",
    );
}

#[test]
fn in_mode_x_the_bios_writes_to_the_planes_that_are_open() {
    check(
        "video 13h| port 3C4h, 0604h| port 3D4h, 0014h| port 3D4h, 0E317h
        mov bh, 1| xor cx, cx| mov dx, -1| video 0600h
        port 3C4h, 0502h| mov bh, 4| mov dx, -1| video 0600h",
        "expect(row(0, 0, 4) + row(318, 199, 2), [RED, BLUE] * 3)",
    );
}

#[test]
fn the_mouse_pointer_is_drawn_in_colour_15() {
    check(
        "video 13h| send 3C8h, 15| send 3C9h, 42, 0, 0| xor ax, ax| int 33h| mov ax, 1| int 33h",
        "expect(m.pixel(162, 105), RED)",
    );
}

#[test]
fn a_cursor_beyond_the_screen_neither_wraps_nor_scrolls() {
    check(
        "video 13h| mov dx, 1829h| mov bx, 4| video 0200h| video 0EDBh| video 0EDBh
        mov cx, 2| mov bl, 1| video 09DBh",
        "expect(row(7, 193, 2) + row(23, 193, 2) + row(39, 193, 2), [0, RED, RED, BLUE, BLUE, 0])
        expect(row(8, 192, 1), [0])| expect(m.read('40h:50h', size = 2), 0x182B)",
    );
    check("mov dx, 005Ah| video 0200h| print 'abc'", "expect(text()[1], ' ' * 10 + 'abc')");
    check("print 'top'| mov dx, 1A00h| video 0200h| print 'x', 10", "expect(text()[0], 'top')");
    check("mov dx, 1900h| video 0200h| print 'abc'", "expect(text()[24], ' bc')");
}

#[test]
fn a_font_is_loaded_by_the_bios_or_straight_into_its_plane() {
    let shown = "expect(row(0, 0, 3), [GREY, 0, GREY])| expect(text()[0], 'A')";
    check(
        "print 'A'| mov bp, glyph| mov bx, 0100h| mov cx, 1| mov dx, 'A'| video 1100h| jmp done| glyph: db 0A0h",
        shown,
    );
    check(
        "print 'A'| port 3C4h, 0402h| port 3C4h, 0704h| port 3CEh, 0005h| port 3CEh, 0406h
        at_segment 0A000h| mov byte [es:'A' * 32], 0A0h
        port 3C4h, 0302h| port 3C4h, 0304h| port 3CEh, 1005h| port 3CEh, 0E06h",
        shown,
    );
}

#[test]
fn programs_can_read_the_fonts() {
    check(
        "mov bh, 3| video 1130h| mov eax, [es:bp + 'A' * 8]",
        "expect(m.reg('eax'), 0xCCCC7830)| expect(m.read('0F000h:0FA6Eh+520', size = 4), 0xCCCC7830)
        expect([m.reg('cx'), m.reg('dl')], [16, 24])",
    );
}

#[test]
fn drawing_past_the_screen_changes_neither_rom() {
    // The loop runs for long enough to be compiled. The word after it straddles the ROM's start.
    let scribble = "mov bx, 4000| again: mov cx, 0A000h| on: mov es, cx| mov word [es:0Fh], 4141h
        add cx, 100h| cmp cx, 0C800h| jne on| mov es, cx| mov word [es:0], 4141h| dec bx| jnz again
        at_segment 0BFFFh| mov word [es:0Fh], 4242h
        at_segment 0C000h| xor di, di| mov cx, 4000h| mov ax, -1| rep stosw
        at_segment 0F000h| xor di, di| xor si, si| mov cx, 400h| rep movsb
        push ds| push es| pop ds| mov dl, 0| mov si, 84h| mov ah, 47h| int 21h| pop ds";
    check(
        &format!("{scribble}| print 'ok'| mov bh, 3| video 1130h| mov eax, [es:bp + 'A' * 8]"),
        "expect(m.output(), 'ok')| expect(m.reg('eax'), 0xCCCC7830)
        expect(m.read('0BFFFh:0Fh', size = 2), 0x42)| expect(m.read('0C000h:0Fh', size = 2), 0)
        expect(m.read('0C800h:0', size = 2), 0x4141)",
    );
}

#[test]
fn the_dac_keeps_six_bits_and_starts_with_the_usual_colours() {
    check(
        "video 13h| at_segment 0A000h| mov dword [es:0], 201F0100h| mov dword [es:4], 0F7442A06h
        send 3C8h, 0| send 3C9h, 63, 0, 1, 0FFh, 40h, 20h| send 3C7h, 1| mov dx, 3C9h| in al, dx
        mov si, ax| mov bx, 1| video 1015h",
        "expect(row(0, 0, 4), [0xFF0004, 0xFF0082, WHITE, 0xFF])
        expect(row(4, 0, 4), [BROWN, 0xFF7D00, 0xFFFF7D, 0x2C3041])
        expect([m.reg('si') & 255, m.reg('dh'), m.reg('cx')], [63, 63, 0x20])",
    );
}

#[test]
fn sixteen_colours_pass_through_the_attribute_palette() {
    check(
        "video 12h| xor cx, cx| xor dx, dx| video 0C06h| inc cx| video 0C01h| inc cx| video 0C02h
        mov bx, 0401h| video 1000h| send 3C0h, 22h, 3Fh",
        "expect(row(0, 0, 3), [BROWN, RED, WHITE])",
    );
    check(
        "video 4| mov bx, 0100h| video 0B00h| mov bx, 1| video 0B00h
        at_segment 0B800h| mov byte [es:2000h], 00011011b",
        "expect(row(0, 1, 4), [BLUE, GREEN, RED, BROWN])",
    );
}

#[test]
fn planes_are_written_in_four_ways_and_read_in_two() {
    check(
        "video 12h| at_segment 0A000h| port 3C4h, 0302h| mov byte [es:0], 0F0h| port 3C4h, 0F02h
        port 3CEh, 0105h| mov al, [es:0]| mov [es:80], al| mov [es:160], al| mov [es:240], al
        port 3CEh, 0205h| port 3CEh, 1808h| mov byte [es:80], 4
        port 3CEh, 0305h| port 3CEh, 0E00h| mov byte [es:160], 08h
        port 3CEh, 0005h| port 3CEh, 0F01h| port 3CEh, 0100h| port 3CEh, 1803h| mov [es:240], al
        port 3CEh, 0204h| mov bl, [es:80]| port 3CEh, 0805h| port 3CEh, 0302h| mov bh, [es:80]",
        "expect(row(2, 0, 4), [CYAN, CYAN, 0, 0])| expect(row(2, 1, 4), [CYAN, RED, RED, 0])
        expect(row(2, 2, 4), [CYAN, CYAN, YELLOW, 0])| expect(row(2, 3, 4), [CYAN, GREEN, BLUE, 0])
        expect(m.reg('bx'), 0xE018)",
    );
}

const MODE_X: &str =
    "video 13h| at_segment 0A000h| port 3C4h, 0604h| port 3D4h, 0014h| port 3D4h, 0E317h";

#[test]
fn mode_x_takes_its_shape_from_the_registers() {
    let taller = "port 3D4h, 0D06h| port 3D4h, 3E07h| port 3D4h, 0EA10h| port 3D4h, 0DF12h";
    check(
        &format!(
            "{MODE_X}| port 3D4h, 0E11h| {taller}| xor di, di| mov cx, 20000| mov al, 1| fill: stosb| loop fill
            port 3C4h, 0402h| mov byte [es:239 * 80 + 79], 4"
        ),
        "expect(size, (320, 240))| expect(row(316, 239, 4), [BLUE, BLUE, RED, BLUE])",
    );
    check(&format!("{MODE_X}| port 3D4h, 3E07h"), "expect(size, (320, 200))");
}

#[test]
fn the_picture_starts_pans_and_splits_where_the_registers_say() {
    check(
        &format!(
            "{MODE_X}| mov byte [es:0], 2| mov byte [es:4001h], 4| port 3D4h, 400Ch| send 3C0h, 33h, 2, 30h, 61h
            port 3D4h, 0109h| port 3D4h, 0F07h| port 3D4h, 6318h"
        ),
        "expect(row(2, 0, 6), [0, RED, RED, RED, RED, 0])| expect(row(3, 50, 2), [GREEN, 0])",
    );
}

#[test]
fn memory_survives_unchaining_and_a_mode_set_that_keeps_it() {
    check(
        "video 13h| at_segment 0A000h| mov byte [es:5], 4| port 3C4h, 0604h| port 3CEh, 0104h| mov bl, [es:4]
        port 3C4h, 0402h| mov byte [es:4], 2| video 93h",
        "expect(m.reg('bl'), 4)| expect(row(4, 0, 3), [0, RED, GREEN])",
    );
}

#[test]
fn retrace_comes_seventy_times_a_second_or_sixty_with_480_lines() {
    for (mode, frames) in [("13h", 70), ("12h", 60)] {
        check(
            &format!(
                "video {mode}| mov dx, 3DAh| mov cx, {frames}
                shown: in al, dx| test al, 8| jnz shown| hidden: in al, dx| test al, 8| jz hidden| loop shown"
            ),
            "expect((m.steps() + 15000) // 30000, 100)",
        );
    }
}

#[test]
fn a_program_that_looks_for_blanking_sees_every_scan_line() {
    check(
        "mov dx, 3DAh| start: in al, dx| test al, 8| jz start| xor cx, cx
        blank: in al, dx| test al, 1| jnz blank| inc cx
        shown: in al, dx| test al, 1| jz shown| in al, dx| cmp cx, 400| jb blank",
        "expect(m.steps() // 1000, 80)",
    );
}

#[test]
fn a_wait_that_is_patched_to_look_for_blanking_sees_it_within_a_frame() {
    check(
        "mov dx, 3DAh| call await| mov byte [mask + 1], 1| mov bx, 100
        again: mov cx, 300| rest: loop rest| call await| dec bx| jnz again| jmp done
        await: in al, dx| mask: and al, 8| jz await| ret",
        "expect(m.steps() < 3 * 3000000 // 70, True)",
    );
}

/// One of these delays has the first search for an idle loop start on the second IN.
#[test]
fn a_first_look_for_blanking_is_not_skipped_to_the_retrace() {
    for delay in 16370..16385 {
        check(
            &format!(
                "mov dx, 3DAh| in al, dx| test al, 8| mov cx, {delay}| rest: loop rest
                xor al, al| test al, 1| shown: in al, dx| test al, 1| jz shown"
            ),
            &format!("expect(m.steps(), {delay} + 60, tolerance = 60)"),
        );
    }
}

#[test]
fn vesa_modes_are_described_and_reached_through_banks() {
    check(
        "mov di, 1000h| mov cx, 101h| video 4F01h| mov bx, 101h| video 4F02h| mov si, ax| at_segment 0A000h
        mov byte [es:1], 1| xor bx, bx| mov dx, 4| video 4F05h| mov byte [es:45055], 4
        mov cx, 2| xor dx, dx| video 0C02h| mov bx, 1FFh| video 4F02h",
        "expect(size, (640, 480))| expect(row(1, 0, 2) + row(639, 479, 1), [BLUE, GREEN, RED])
        expect([m.reg('si'), m.reg('ax')], [0x4F, 0x14F])
        expect(m.read('ds:1010h', 3, size = 2), [640, 640, 480])",
    );
    check(
        "mov bx, 111h| video 4F02h| at_segment 0A000h| mov word [es:0], 0F81Fh",
        "expect(m.pixel(0, 0), 0xFF00FF)",
    );
}

#[test]
fn the_cards_state_is_saved_and_restored() {
    check(
        "video 12h| mov cx, 7| mov bx, 1000h| video 1C01h| video 3| video 1C02h| video 1A00h",
        "expect(size, (640, 480))| expect([m.video_mode(), m.reg('al'), m.reg('bl')], [0x12, 0x1A, 8])",
    );
}

#[test]
fn no_values_in_the_registers_or_the_calls_stop_the_machine() {
    let random = "imul esi, 1664525| add esi, 1013904223| mov eax, esi| shr eax, 16";
    let lines = format!(
        "again: mov bp, 12| ports: {random}| mov dx, ax| and dx, 1Eh| add dx, 3C0h
        {random}| and al, 3Fh| out dx, ax| dec bp| jnz ports
        {random}| mov bx, ax| {random}| mov cx, ax| and cx, 3FFh| {random}| mov dx, ax
        {random}| and ax, 0F1Fh| int 10h| shown: jmp again"
    );
    let script =
        "def main(m):\n  for _ in range(60):\n    m.run(steps = 3000)\n    m.pixel(0, 0)\n";
    Folder::with(&[("a.asm", &source(&lines)), ("a.star", script)])
        .asmlab("run a.asm --script a.star")
        .expect(0, &[]);
}

#[test]
fn only_a_program_that_uses_the_screen_as_a_screen_has_drawn() {
    // One that has neither drawn nor printed is told so.
    for (lines, has_drawn) in [
        (
            "video 3| mov bh, 7| xor cx, cx| mov dx, 184Fh| video 0600h| xor dx, dx| video 0200h",
            false,
        ),
        ("mov ch, 20h| video 0100h| video 0F00h", false),
        ("video 13h| video 3", true),
        ("at_segment 0B800h| mov byte [es:3999], 4", true),
        ("mov bh, 17h| xor cx, cx| mov dx, 184Fh| video 0600h", true),
        ("mov dx, 0101h| video 0200h", true),
    ] {
        let finished =
            Folder::with(&[("a.asm", &source(lines))]).asmlab("run a.asm").expect(0, &[]);
        assert_eq!(!finished.stderr.contains("printed nothing"), has_drawn, "{lines}");
    }
}

#[test]
fn asking_for_text_in_a_graphics_mode_names_the_mode() {
    let script = "def main(m):\n  m.run()\n  m.text()\n";
    Folder::with(&[("a.asm", &source("video 13h")), ("a.star", script)])
        .asmlab("run a.asm --script a.star")
        .expect(1, &["should show text, but is in graphics mode 13h"]);
}
