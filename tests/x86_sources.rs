//! x86 sources that must run as well as assemble.

use crate::support::Folder;

fn output(source: &str, typed: &str) -> String {
    let folder = Folder::with(&[("a.asm", source)]);
    folder.asmlab_typing("run a.asm", typed).expect(0, &[]).stdout.replace('\r', "")
}

#[test]
fn org_100h_makes_a_com_program_whichever_label_end_names() {
    let source = ".code\norg 100h\njmp start\ntext db 'Hi$'\nstart: lea dx, text\nmov ah, 9\nint 21h\nret\nend start";
    assert_eq!(Folder::with(&[("a.asm", source)]).asmlab("run a.asm").expect(0, &[]).stdout, "Hi");
}

#[test]
fn the_example_reduces_a_fraction() {
    let source = include_str!("../programs/x86-fractions/fractions.asm");
    assert_eq!(output(source, "12\n18\n"), "Numerator: 12\nDenominator: 18\n12/18 = 2/3\n");
}

#[test]
fn our_emu8086_inc_reads_and_prints() {
    let source = "
        include 'emu8086.inc'
        org 100h
        call scan_num
        printn
        print 'was '
        mov ax, cx
        call print_num
        call pthis
        db ' or ', 0
        call print_num_uns
        printn '.'
        lea di, buffer
        mov dx, 4
        call get_string
        putc '='
        mov si, di
        call print_string
        ret
        buffer db 4 dup (?)
        define_scan_num
        define_print_num
        define_print_num_uns
        define_print_string
        define_get_string
        define_pthis
        define_clear_screen
        end";
    let expected = "-19\x08 \x0823\nwas -123 or 65413.\nabc=abc";
    assert_eq!(output(source, "-1x9\x0823\nabcde\n"), expected);
}

#[test]
fn invoke_and_if_make_a_recursive_procedure() {
    let source = "
        .model small, stdcall
        .stack
        .data
        depth db 3
        .code
        count proc uses dx, n:byte
            local below:byte
            .if n > 0
                mov dl, n
                mov below, dl
                dec below
                invoke count, below
                add dl, '0'
                mov ah, 2
                int 21h
            .endif
            ret
        count endp
        .startup
        invoke count, depth
        .exit 0
        end";
    assert_eq!(output(source, ""), "123");
}

#[test]
fn emu8086s_header_sets_the_registers() {
    let source = "
        #make_bin#
        #LOAD_SEGMENT=0500h#
        #DS=0500h#
        #AH=09#
        #DX=0007h#
        int 21h
        mov ax, 4c00h
        int 21h
        db 'preset$'";
    assert_eq!(output(source, ""), "preset");
}

#[test]
fn a_boot_sector_is_loaded_at_7c00h() {
    let source = "
        [org 7c00h]
        xor ax, ax
        mov ds, ax
        mov al, [letter]
        mov ah, 0eh
        int 10h
        hlt
        letter db 'B'
        times 510 - ($ - $$) db 0
        dw 0aa55h";
    assert_eq!(output(source, ""), "B");
}

#[test]
fn an_object_file_is_written_and_linked_and_listed() {
    let main =
        "IDEAL\nMODEL small\nCODESEG\nEXTRN show:near\nstart: call show\nEXITCODE 0\nEND start";
    let show = "global show\nsegment _TEXT class=CODE\nshow: mov dl, '!'\nmov ah, 2\nint 21h\nret";
    let folder = Folder::with(&[("main.asm", main), ("show.asm", show)]);
    let text = |name| String::from_utf8(folder.read(name)).unwrap();
    folder.asmlab("build -c show.asm -o show.obj").expect(0, &[]);
    assert_eq!(folder.asmlab("run main.asm show.obj").expect(0, &[]).stdout, "!");
    folder.asmlab("build main.asm show.obj -o a.lst").expect(0, &[]);
    assert!(text("a.lst").contains("    5  0000:0000  E8 06 00                start: call show\n"));
    folder.asmlab("build main.asm show.obj -o a.map").expect(0, &[]);
    assert!(text("a.map").contains("0000:0009  show\n"));
    folder.asmlab("build -c main.asm show.asm -o both.obj").expect(2, &["name just one"]);
}

#[test]
fn reals_are_compared_and_shown() {
    let source = "
        .model small
        .data
        side    dq 2.25
        larger  dd ?
        count   dd 70000
        .code
        .startup
        fld side
        fsqrt
        fld1
        fcomi st, st(1)
        fcmovb st, st(1)
        fstp larger
        .exit
        end";
    let shown = ["or as reals (2.25)\n", "or as reals (1.5)\n", "00011170 (70000)\n"];
    Folder::with(&[("a.asm", source)]).asmlab("run a.asm").expect(0, &shown);
}

#[test]
fn a_conditional_move_happens_only_if_its_condition_holds() {
    let source = "
        org 100h
        mov dx, 'a'
        mov bx, 'b'
        cmp dx, bx
        cmove dx, bx
        call show
        cmp dx, bx
        cmovne dx, bx
        call show
        stc
        cmovc edx, [letter]
        call show
        ret
show:   mov ah, 2
        int 21h
        ret
letter  dd 'c'";
    assert_eq!(output(source, ""), "abc");
}
