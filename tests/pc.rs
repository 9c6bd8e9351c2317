//! The PC: DOS, the BIOS, the coprocessor, the libraries, and the ways in which a program ends.

use crate::support::{Finished, Folder, assert_holds};

/// `dos N` calls DOS with N in AX. `show` prints words in hex, and `carry` prints the flag.
const PRELUDE: &str = "bits 16\norg 100h
    %macro dos 1\n mov ax, %1\n int 21h\n %endmacro
    %macro show 1-*\n %rep %0\n push word %1\n call hex\n %rotate 1\n %endrep\n %endmacro
    %macro carry 0\n push ax\n mov al, 'n'\n jnc $+4\n mov al, 'c'\n int 29h\n pop ax\n %endmacro
    jmp main
    hex: pushf\n pusha\n mov bp, sp\n mov cx, 4
    .digit: rol word [bp+20], 4\n mov al, [bp+20]\n and al, 15\n add al, 90h\n daa\n adc al, 40h
        daa\n int 29h\n loop .digit
        mov al, ' '\n int 29h\n popa\n popf\n ret 2
    buffer: times 128 db 0
    main:\n";

/// Runs lines of NASM that are joined by `|`.
fn run_in(folder: &Folder, lines: &str, input: &str) -> Finished {
    folder.write("main.asm", format!("{PRELUDE}{}\n", lines.replace('|', "\n")));
    folder.asmlab_typing("run main.asm --seed 1 --max-steps 100000", input)
}

#[track_caller]
fn prints(lines: &str, expected: &str) {
    assert_eq!(run_in(&Folder::with(&[]), lines, "").expect(0, &[]).stdout.trim_end(), expected);
}

fn run_whole(lines: &str, input: &str) -> Finished {
    let folder = Folder::with(&[("a.asm", &lines.replace('|', "\n"))]);
    folder.asmlab_typing("run a.asm --max-steps 1000000 -- one two", input)
}

#[test]
fn the_prefix_holds_the_arguments_and_leads_to_the_environment() {
    let source = "bits 16| mov dx, 81h| mov cl, [80h]| mov bx, 1| mov ah, 40h| int 21h
        mov ds, [2Ch]| xor dx, dx| mov cx, 7| mov ah, 40h| int 21h| ret";
    assert_eq!(run_whole(source, "").expect(0, &[]).stdout, " one twoCOMSPEC");
}

#[test]
fn memory_can_be_had_once_the_program_has_given_some_up() {
    prints(
        "mov bx, 100h| dos 4800h| carry| show ax, bx| mov bx, 1000h| dos 4A00h| carry
        mov bx, 100h| dos 4800h| show ax| mov es, ax| dos 4800h| show ax
        mov bx, 200h| dos 4A00h| carry| show bx| dos 4900h| carry| dos 4900h| carry| show ax
        mov bx, 10h| dos 4800h| show ax| ret",
        "c0008 0000 n1801 1902 c0100 nc0009 1801",
    );
}

#[test]
fn the_strategy_chooses_among_gaps_and_there_is_no_upper_memory() {
    prints(
        "dos 5800h| show ax| mov bx, 1000h| dos 4A00h| mov bx, 82h| dos 5801h| dos 5800h| show ax
        mov bx, 100h| dos 4800h| show ax| mov es, ax| dos 4800h| show ax| dos 4900h
        mov bx, 1| dos 5801h| mov bx, 80h| dos 4800h| show ax
        xor bx, bx| dos 5801h| mov bx, 10h| dos 4800h| show ax
        mov bx, 3| dos 5801h| carry| dos 5802h| carry| show ax| mov bx, 1| dos 5803h| carry| show ax
        ret",
        "0000 0082 9F00 9DFF 9F00 1801 cn5800 c0001",
    );
}

#[test]
fn switches_start_with_a_slash_and_no_character_takes_two_bytes() {
    prints(
        "xor dx, dx| dos 3700h| show dx| dos 6300h| mov bx, [si]| push cs| pop ds| show bx| ret",
        "002F 0000",
    );
}

#[test]
fn the_next_key_comes_at_once_when_a_store_has_emptied_the_buffer() {
    for poll in ["in al, 60h| cmp al, 30h| jne again", "mov ah, 1| int 16h| jz again"] {
        let source = format!(
            "bits 16| in al, 60h| first: mov ah, 1| int 16h| jz first
            mov ecx, 500000| delay: a32 loop delay
            push 40h| pop es| mov ax, [es:1Ch]| mov [es:1Ah], ax
            xor si, si| again: inc si| {poll}| cmp si, 3| mov ax, 4C00h| seta al| int 21h"
        );
        run_whole(&source, "ab").expect(0, &[]);
    }
}

#[test]
fn a_call_for_linux_or_protected_mode_is_named() {
    for (lines, phrases) in [
        ("mov eax, 4| int 0x80", ["Linux system call", "`write` (EAX = 4) is AH = 40h"]),
        ("mov eax, 1| int 0x80", ["Linux system call", "AH = 4Ch"]),
        ("mov ax, 999| int 80h", ["`int 21h`", "set its vector"]),
        ("int 31h", ["DPMI", "only real-mode"]),
        ("db 0Fh, 20h, 0C0h| ret", ["for protected mode", "only real-mode"]),
    ] {
        run_in(&Folder::with(&[]), lines, "").expect(1, &phrases);
    }
}

#[test]
fn a_program_for_another_system_is_named() {
    let folder = Folder::with(&[]);
    // A DOS program of 128 bytes that only exits, with a text in it, and more after it.
    let exe = |text: &str, appended: &[u8]| {
        let mut file = vec![0; 128];
        file[..10].copy_from_slice(b"MZ\x80\0\x01\0\0\0\x04\0");
        file[0x3c] = 128;
        file[64..69].copy_from_slice(b"\xb8\0\x4c\xcd\x21");
        file[80..][..text.len()].copy_from_slice(text.as_bytes());
        [&file, appended].concat()
    };
    let new_executable = |system| [&b"NE"[..], &[0; 0x34], &[system]].concat();
    let mut elf = vec![0; 64];
    elf[..7].copy_from_slice(b"\x7fELF\x02\x01\x01");
    elf[18] = 62;
    for (name, bytes, phrase) in [
        ("a.exe", exe("go32stub", b"\x4c\x01"), "protected-mode program, made with DJGPP"),
        ("a.exe", exe("", b"LE\0\0\0\0\0\0\x02\0\x01\0"), "DOS/4GW"),
        ("a.exe", exe("DOS/16M", b"BW"), "DOS/4GW"),
        ("a.exe", exe("Phar Lap", b"P3"), "Phar Lap"),
        ("a.exe", exe("", b"PE\0\0"), "Windows program"),
        ("a.exe", exe("", &new_executable(2)), "Windows program"),
        ("a.obj", b"\x4c\x01\x02\0".into(), "not in OMF"),
        ("a.out", elf, "ELF file for 64-bit x86"),
    ] {
        folder.write(name, bytes);
        let finished = folder.asmlab(&format!("run {name}"));
        assert_holds(&finished.stderr, &[phrase]);
    }
    for appended in [&b"P3 a picture"[..], b"\x4c\x01", b"LEVEL 1", &new_executable(1)] {
        folder.write("a.exe", exe("", appended));
        folder.asmlab("run a.exe").expect(0, &[]);
    }
}

#[test]
fn a_file_is_written_sought_cut_and_read() {
    prints(
        "mov dx, name| xor cx, cx| dos 3C00h| show ax| mov bx, ax| mov cx, 8| dos 4000h
        mov cx, -1| mov dx, -3| dos 4202h| show dx, ax| xor cx, cx| dos 4000h
        dos 4500h| push ax| dos 3E00h| pop bx| xor dx, dx| dos 4200h
        mov dx, buffer| mov cx, 99| dos 3F00h| show ax, [buffer]| dos 3F00h| carry| show ax
        dos 3E00h| dos 3E00h| carry| show ax
        mov dx, name| xor cx, cx| dos 5B00h| show ax| dos 3D00h| mov bx, ax| inc cx| dos 4000h| show ax
        dos 4301h| dos 4100h| show ax| ret| name: db 'data.txt', 0",
        "0005 0000 0005 0005 6164 n0000 c0006 0050 0005 0005",
    );
}

#[test]
fn a_search_gives_short_names_and_survives_deleting_what_it_finds() {
    let folder =
        Folder::with(&[("sub/b.txt", "1"), ("sub/a long name.txt", "12"), ("sub/c.dat", "")]);
    let source = "mov dx, sub_| dos 3B00h| mov si, buffer| xor dx, dx| dos 4700h| show [buffer]
        mov dx, buffer| dos 1A00h| mov dx, pattern| xor cx, cx| dos 4E00h
        next: show [buffer+1Ah]| mov dx, buffer+1Eh| mov bx, 1| mov cx, 12| dos 4000h| dos 4100h
        dos 4F00h| jnc next| show ax| ret| sub_: db 'SUB', 0| pattern: db '*.t?t', 0";
    let printed = run_in(&folder, source, "").expect(0, &[]).stdout.replace('\0', "");
    assert_eq!(printed, "5553 0002 ALONGN~1.TXT0001 B.TXT0012 ");
    assert!(!folder.path("sub/a long name.txt").exists() && folder.path("sub/c.dat").exists());
}

#[test]
fn a_name_is_cut_as_dos_cuts_it_unless_a_file_has_all_of_it() {
    let files = [("title.raw", "a"), ("pictures/backgrou.bmp", "b"), ("title.rawer", "c")];
    let source =
        "%macro first 1| jmp %%on| %%name: db %1, 0| %%on: mov dx, %%name| dos 3D00h| carry
        xchg ax, bx| mov dx, buffer| mov cx, 1| dos 3F00h| mov al, [buffer]| int 29h| %endmacro
        first 'title.raw$'| first 'pictures1\\background.bmp$Oops.'| first 'title.rawer'| ret";
    assert_eq!(run_in(&Folder::with(&files), source, "").expect(0, &[]).stdout, "nanbnc");
}

#[test]
fn standard_input_ends_once_and_then_starves_the_program() {
    let source = "again: xor bx, bx| mov dx, buffer| mov cx, 9| dos 3F00h| show ax| jmp again";
    let finished = run_in(&Folder::with(&[]), source, "ab\nc").expect(1, &["waiting for input"]);
    assert_eq!(finished.stdout, "ab\r\n0004 c0001 0000 ");
}

#[test]
fn the_date_and_time_can_be_read_and_set() {
    prints(
        "dos 2A00h| show cx, dx| mov cx, 2024| mov dx, 021Eh| dos 2B00h| show ax
        dec dx| dos 2B00h| mov cx, 1705h| xor dx, dx| dos 2D00h
        mov ah, 4| int 1Ah| show cx, dx| mov ah, 2| int 1Ah| show cx
        xor cx, cx| mov dx, 77h| mov ah, 1| int 1Ah| mov ah, 0| int 1Ah| show cx, dx| ret",
        "07D0 0101 2BFF 2024 0229 2305 0000 0077",
    );
}

#[test]
fn painted_text_reaches_the_console_once_with_its_spaces() {
    prints(
        "mov si, text| mov cx, 1| xor dx, dx
        next: lodsb| mov ah, 9| int 10h| inc dx| mov ah, 2| int 10h| cmp dx, 3| jb next
        mov ax, 0963h| int 10h| mov ah, 0Eh| int 10h| mov ax, 0920h| int 10h| mov ax, 0E64h| int 10h
        mov ah, 3| int 10h| show dx| ret| text: db 'a b'",
        "a bcd0005",
    );
}

#[test]
fn a_call_that_is_not_supported_is_named() {
    for (lines, phrase) in [
        ("int 0", "INT 00h, which reports a division that overflows"),
        ("dos 4B00h", "function 4Bh, which runs another program"),
        ("dos 440Dh", "function 440Dh"),
        ("mov ah, 9| int 21", "did you mean `int 21h`"),
        ("mov ax, 18h| int 33h", "INT 33h has no function 0018h"),
        ("mov bx, 4| dos 4000h", "handle 4 is the printer"),
    ] {
        run_in(&Folder::with(&[]), lines, "").expect(1, &[phrase, "main.asm:"]);
    }
}

#[test]
fn a_call_that_a_real_pc_ignores_is_named_once_and_the_program_goes_on() {
    for (vector, function, ax) in [
        ("10h", "B8h", "B807"),
        ("16h", "B8h", "B807"),
        ("1Ah", "B8h", "B807"),
        ("21h", "B8h", "B800"),
        ("33h", "B807h", "B807"),
    ] {
        let lines = format!(
            "mov ax, 0E21h| int 10h| mov ah, 2| int 16h| mov cx, 3
            again: mov ax, 0B807h| int {vector}| loop again| show ax| ret"
        );
        let warning = format!("warning: INT {vector} has no function {function}, so this call");
        let run = run_in(&Folder::with(&[]), &lines, "");
        let run = run.expect(0, &[&warning, &format!("|  int {vector}")]);
        assert_eq!(run.stdout.trim_end(), format!("!{ax}"));
        assert_eq!(run.stderr.matches("warning").count(), 1);
    }
}

const SMALL: &str = ".model small|.stack|.data|sum dw ?|list db 1, 2, 255|word_ db 'hello$'|.code
    main proc| mov ax, @data| mov ds, ax| mov sum, -2|";

#[test]
fn a_program_with_no_exit_stops_cleanly_and_shows_its_values() {
    for (ending, manner) in [
        ("", "a.asm:11: the program ran past its last instruction"),
        ("mov ah, 2| int 21h", "a.asm:13: the program ran past"),
        ("jmp done| nop| done:", "ran past"),
        ("nop| extra dw 1234h", "ran past"),
        (
            "call inner| ret| inner: ret",
            "a.asm:13: the program returned, but nothing had called it",
        ),
        ("retf", "nothing had called it"),
        ("push es| push 0| ret", "declare this procedure `proc far`"),
        ("hlt", "halted"),
        ("int 3", "stopped at INT 3"),
        ("mov ax, 3100h| int 21h", "stayed resident"),
        ("mov ax, 4C00h| int 21h", "printed nothing"),
    ] {
        let values = ["sum FFFE (65534 or -2)", "01 02 FF (1 2 255)", "\"hello$\"", "bp 0000 (0)"];
        let finished = run_whole(&format!("{SMALL}{ending}|main endp|end main"), "");
        assert_holds(&finished.expect(0, &[manner]).stderr, &values);
    }
}

#[test]
fn code_that_falls_into_its_data_segment_stops_there() {
    let source = "code segment| assume cs:code| start: mov ax, 7| rept 13| nop| endm| code ends
        data segment| db 'text'| data ends| end start";
    run_whole(source, "").expect(0, &["ran past", "ax 0007"]);
}

#[test]
fn a_program_that_prints_and_exits_has_nothing_added() {
    for ending in ["ret", "db 0CDh, 20h"] {
        let source = format!("org 100h| mov ah, 2| mov dl, 'a'| int 21h| {ending}");
        assert_eq!(run_whole(&source, "").expect(0, &[]).stderr, "");
    }
}

#[test]
fn only_the_rarer_registers_that_were_used_are_shown() {
    let finished = run_whole("bits 16| mov ax, 1| mov ebx, 10000h| fldpi| ret", "");
    assert_holds(&finished.stderr, &["ebx 00010000", "st0 3.1415927"]);
    assert!(!finished.stderr.contains("eax") && !finished.stderr.contains("st1"));
}

#[test]
fn a_program_that_loses_its_way_is_at_fault() {
    for (lines, phrase) in [
        ("org 100h| mov bx, 5000h| jmp bx", "went to 0800:5000, where there is no code"),
        ("org 100h| push 5000h| ret", "every PUSH has its POP"),
        ("org 100h| nop| total dw 0| mov ax, 1", "ran on from here into its variables"),
        ("bits 16| total dw 0| mov ax, 1", "starts with data"),
        ("org 100h| mov word ptr next, -1| next: mov ax, 1| ret", "written over its own code"),
    ] {
        run_whole(lines, "").expect(1, &[phrase]);
    }
}

#[test]
fn the_coprocessor_computes_with_eighty_bits() {
    let top = "fstp tword [buffer]| show [buffer+8], [buffer+6], [buffer+4], [buffer+2], [buffer]
        ret| three: dw 3| mode: dw 0C7Fh";
    for (lines, expected) in [
        ("fld1| fidiv word [three]", "3FFD AAAA AAAA AAAA AAAB"),
        ("fldcw [mode]| fld1| fidiv word [three]", "3FFD AAAA AA00 0000 0000"),
        ("fld1| fadd st0, st0| fsqrt", "3FFF B504 F333 F9DE 6484"),
        ("fldpi", "4000 C90F DAA2 2168 C235"),
        ("fld1| fild word [three]| fsubp st1, st0", "C000 8000 0000 0000 0000"),
        ("fild word [three]| fld1| fscale| fyl2x", "4002 9000 0000 0000 0000"),
        ("fild word [three]| fbstp [buffer]| fbld [buffer]", "4000 C000 0000 0000 0000"),
        ("fld1| fsave [buffer]| fldz| frstor [buffer]", "3FFF 8000 0000 0000 0000"),
        ("fldz| fdiv st0, st0", "FFFF C000 0000 0000 0000"),
        ("times 9 fld1", "FFFF C000 0000 0000 0000"),
    ] {
        prints(&format!("{lines}| {top}"), expected);
    }
}

#[test]
fn the_coprocessor_compares_rounds_and_does_trigonometry() {
    prints(
        "fldpi| fld1| fcompp| fstsw ax| sahf| carry
        fld dword [half]| fistp word [buffer]| show [buffer]
        fild word [big]| fmul st0, st0| fistp word [buffer]| show [buffer]
        fld1| fsincos| fpatan| fimul word [big]| fistp word [buffer]| show [buffer]
        ret| half: dd 2.5| big: dw 1000h",
        "c0002 8000 1000",
    );
}

#[test]
fn the_coprocessor_takes_tangents_and_logarithms() {
    let scaled = "fimul word [big]| fistp word [buffer]| show [buffer]";
    prints(
        &format!(
            "fld1| fptan| fmulp| {scaled}
            fldz| fsincos| fsubrp| {scaled}
            fldln2| fild word [ten]| fyl2x| {scaled}
            fld1| fild word [big]| fyl2x| {scaled}| fld1| fld dword [quarter]| fyl2xp1| {scaled}
            fldpi| fchs| fstp tword [wide]| show [wide + 8]| fld tword [wide]| {scaled}
            fldpi| fld1| clc| fcomip st0, st1| carry
            ret| ten: dw 10| quarter: dd 0.25| big: dw 800h| wide: dt 0.0"
        ),
        "0C76 0800 126C 5800 0293 C000 E6DE c",
    );
}

#[test]
fn emu8086s_macros_read_print_and_move_the_cursor() {
    let source = "include emu8086.inc| org 100h| call clear_screen| cursoroff| cursoron| gotoxy 5, 2
        call scan_num| mov ax, cx| call print_num| gotoxy 7, 3| printn 'ab'
        mov ah, 3| int 10h| mov ax, dx| call print_num_uns
        lea di, line| mov dx, 3| call get_string| mov si, di| call print_string
        call pthis| db '!', 0| ret| line db 3 dup (?)| define_scan_num| define_print_num
        define_print_num_uns| define_clear_screen| define_get_string| define_print_string| define_pthis";
    let finished = run_whole(source, "-1x2\nxyz\n").expect(0, &[]);
    assert_eq!(finished.stdout, "-12\r-12ab\r\n1024xyxy!");
}

#[test]
fn lib291_is_linked_into_the_segment_that_calls_it() {
    for (text, expected) in [
        (" -32768x", "-32768 0"),
        ("+17", "17 0"),
        ("x", "0 1"),
        ("123456", "12345 2"),
        ("32768", "-32768 3"),
        ("-99999", "-1 4"),
    ] {
        let source = format!(
            "extern ascbin, binasc, dspmsg, dspout, kbdin, kbdine, rsave, rrest, dosxit
            segment mine| text: db '{text}', 0| buffer: resb 7| ..start: push cs| pop ds
            mov bx, text| call ascbin| call rsave| call kbdin| call kbdine| xor dx, dx| call rrest
            push dx| mov bx, buffer| call binasc| mov dx, bx| call dspmsg| mov dl, ' '| call dspout
            pop dx| add dl, '0'| call dspout| mov al, 0| call dosxit"
        );
        assert_eq!(run_whole(&source, "ab").expect(0, &[]).stdout, format!("b{expected}"));
    }
}

#[test]
fn a_courses_own_routine_wins() {
    let folder = Folder::with(&[
        ("a.asm", "bits 16\nextern dspout, dosxit\ncall dspout\ncall dosxit"),
        ("b.asm", "bits 16\nglobal dspout\ndspout: mov al, '!'\nint 29h\nret"),
    ]);
    assert_eq!(folder.asmlab("run a.asm b.asm").expect(0, &[]).stdout, "!");
}

#[test]
fn a_library_routine_earns_no_marks_but_serves_the_stand_ins() {
    let source = |body: &str| {
        format!(
            "extrn dspout:near, dosxit:near\ncseg segment public 'CODE'\nassume cs:cseg
            start: call greet\ncall dosxit\n{body}\ncseg ends\nend start"
        )
    };
    let greet = "greet proc\ncall kbdin\nret\ngreet endp";
    let solution = format!("{greet}\nkbdin proc\nmov dl, '!'\ncall dspout\nret\nkbdin endp");
    let folder = Folder::with(&[
        ("asmlab.toml", "sources = ['a.asm']\nroutines = ['greet', 'kbdin']"),
        ("a.asm", &source(&solution)),
        ("tests.star", "for name in ['greet', 'kbdin']: test(name, routine = name, stdout = '!')"),
        ("student/a.asm", &source(&format!("extrn kbdin:near\n{greet}"))),
    ]);
    let marks = folder.marks(". student/a.asm", 1);
    assert_eq!([0, 1].map(|test| &marks["tests"][test]["outcome"]), ["passed", "missing"]);
}

#[test]
fn irvine16_reads_and_writes_numbers_and_strings() {
    let source = "include Irvine16.inc|.data| text byte 130 dup (?)| copy byte 9 dup (?)|.code
        main proc| mov ax, @data| mov ds, ax| mov dx, offset text| call GetCommandTail
        invoke Str_trim, addr text, 'o'| invoke Str_copy, addr text, addr copy
        invoke Str_ucase, addr copy| mov dx, offset copy| call WriteString| call Crlf
        call ReadInt| call WriteInt| mov bx, 1| call WriteBinB| call ReadHex| call WriteDec
        call ReadFloat| fsqrt| call WriteFloat| mov eax, 1| call RandomRange| call WriteHex
        stc| call DumpRegs| exit| main endp| end main";
    let finished = run_whole(source, "-6\nfF\n6.25e4\n").expect(0, &[]);
    let printed = "ONE TW\r\n-6\r-61111 1010fF\r2556.25e4\r+2.5000000E+00200000000\r\n";
    assert_holds(&finished.stdout, &[printed, "EBX=00000001", "ESP=00000200", "CF=1"]);
}

#[test]
fn the_instructions_of_the_486_and_the_time_stamp_run() {
    prints("mov eax, 12345678h| bswap eax| show ax| shr eax, 16| show ax", "3412 7856");
    prints("mov ax, -1| mov bx, 3| xadd ax, bx| carry| show ax, bx", "c0002 FFFF");
    let exchange = "cmpxchg [buffer], bx| setz cl| show ax, [buffer], cx";
    prints(
        &format!("xor cx, cx| mov ax, 1| mov bx, 7| {exchange}| {exchange}"),
        "0000 0000 0000 0000 0007 0001",
    );
    prints("rdtsc| mov bx, ax| nop| rdtsc| sub ax, bx| show ax, dx", "0003 0000");
    prints("xor eax, eax| cpuid| show ax, bx", "0001 6547");
    prints("again: xor eax, eax| rdtsc| shr eax, 16| jz again| show ax", "0001");
}
