//! The PC's timer, keyboard, mouse and speaker.

use crate::support::{Finished, Folder, assert_holds};

/// `hook N, LABEL` takes a vector over, and keeps the old one in `old`. `log` notes AX.
const PRELUDE: &str = "bits 16\norg 100h
    %macro hook 2\n mov ax, 3500h + %1\n int 21h\n mov [old], bx\n mov [old+2], es
        mov ax, 2500h + %1\n mov dx, %2\n int 21h\n %endmacro
    %macro eoi 0\n mov al, 20h\n out 20h, al\n %endmacro
    jmp main
    log: push bx\n mov bx, [cs:count]\n add bx, bx\n mov [cs:words+bx], ax\n inc word [cs:count]
        pop bx\n ret
    old: dd 0\n count: dw 0\n words: times 200 dw 0
    main:\n";
const LOGGED: &str = "def logged(m): return m.read('words', m.read('count'))";

fn folder(program: &str) -> Folder {
    Folder::with(&[("a.asm", &format!("{PRELUDE}{}\n", program.replace('|', "\n")))])
}

/// The lines of both are joined by `|`.
#[track_caller]
fn check(program: &str, script: &str) {
    check_with("--max-steps 100000000", program, script);
}

#[track_caller]
fn check_with(options: &str, program: &str, script: &str) {
    let folder = folder(program);
    let lines: String =
        script.split(['|', '\n']).map(|line| format!("  {}\n", line.trim())).collect();
    folder.write("a.star", format!("{LOGGED}\ndef main(m):\n{lines}"));
    let words = format!("run a.asm --script a.star --seed 1 {options}");
    folder.asmlab(&words).expect(0, &[]);
}

fn run(program: &str, input: &str) -> Finished {
    folder(program).asmlab_typing("run a.asm --seed 1 --max-steps 100000000", input)
}

#[test]
fn a_fast_timer_that_chains_keeps_the_clock_right() {
    check(
        "hook 8, tick| mov al, 36h| out 43h, al| mov al, 0| out 40h, al| mov al, 40h| out 40h, al
        jmp $
        tick: inc word [cs:count]| test byte [cs:count], 3| jnz .own| jmp far [cs:old]
        .own: push ax| eoi| pop ax| iret",
        "before, start = m.vector(8), m.read('40h:6Ch')| expect(m.timer_rate(), 18.2, tolerance = 0.01)
        m.run(ms = 10000)| expect(m.timer_rate(), 72.83, tolerance = 0.01)
        expect([m.read('count'), m.read('40h:6Ch') - start, m.in_service()], [728, 182, []])
        expect([m.vector(8) % 65536, m.read('old')], [m.symbol('tick'), before])
        m.wait(1000)| expect(m.read('count'), 801)",
    );
}

#[test]
fn with_no_end_of_interrupt_the_timer_and_the_keyboard_stop() {
    check(
        "hook 8, tick| mov ah, 0| int 16h| ret| tick: inc word [cs:count]| iret",
        "m.run(ms = 500)| expect([m.read('count'), m.in_service()], [1, [0]])",
    );
    run("hook 8, tick| .on: cmp word [count], 2| jb .on| ret| tick: inc word [cs:count]| iret", "")
        .expect(1, &["loop"]);
}

#[test]
fn ticks_held_back_by_cli_become_one_taken_an_instruction_after_sti() {
    check(
        "hook 1Ch, tick| cli| mov dx, 9| .on: loop .on| dec dx| jnz .on
        xor ax, ax| sti| inc ax| inc ax| ret| tick: call log| iret",
        "m.run()| expect(logged(m), [1])",
    );
}

#[test]
fn a_handler_that_destroys_a_register_is_felt() {
    let program = "hook 8, tick| mov al, 0| .on: cmp al, 0| je .on| int 29h| ret| tick: eoi| iret";
    assert_eq!(run(program, "").expect(0, &[]).stdout, " ");
}

#[test]
fn handlers_run_while_a_call_or_hlt_waits() {
    for (wait, ticks) in [
        ("mov ah, 86h| mov cx, 0Fh| mov dx, 4240h| int 15h", 18),
        ("mov cx, 5| .on: hlt| loop .on", 5),
        ("mov ah, 1| int 21h", 36),
    ] {
        check(
            &format!("hook 1Ch, tick| {wait}| ret| tick: inc word [cs:count]| iret"),
            &format!("m.run(ms = 2000)| expect(m.read('count'), {ticks})"),
        );
    }
}

#[test]
fn a_wait_for_the_bios_ticks_is_not_endless_but_a_bare_loop_is() {
    let wait = "push 40h| pop es| .on: test byte [es:6Dh], 2| jz .on| mov al, '!'| int 29h| ret";
    let finished = folder(wait).asmlab("run a.asm --seed 1 --max-steps 200000000");
    assert_eq!(finished.expect(0, &[]).stdout, "!");
    run("jmp $", "").expect(1, &["loop"]);
}

const KEY_LOGGER: &str = "key: push ax| mov ah, 0| in al, 60h| call log| eoi| pop ax| iret";

#[test]
fn a_keyboard_handler_gets_press_and_release_codes() {
    check(
        &format!("hook 9, key| jmp $| {KEY_LOGGER}"),
        "expect(m.run(), 'waiting')| m.down('w')| m.down('keypad8')| m.wait(10)
        expect(logged(m), [0x11, 0x48])| m.up('w')| m.press('up')| m.type('A')| m.run(ms = 400)
        expect(logged(m)[2:], [0x91, 0xE0, 0x48, 0xE0, 0xC8, 0x2A, 0x1E, 0x9E, 0xAA])",
    );
}

#[test]
fn piped_text_goes_through_a_handler_that_chains_and_none_is_lost() {
    let program = "hook 9, key| .next: mov dx, 20| .slow: loop .slow| dec dx| jnz .slow
        mov ah, 1| int 21h| cmp al, 13| jne .next| ret
        key: push ax| in al, 60h| pop ax| jmp far [cs:old]";
    let text = "More than the 15 keys, OK?";
    assert_eq!(run(program, &format!("{text}\n")).expect(0, &[]).stdout, format!("{text}\r"));
    run(program, "no end").expect(1, &["input"]);
}

#[test]
fn a_program_can_poll_port_60h() {
    check(
        ".down: in al, 60h| cmp al, 1| jne .down| .up: in al, 60h| cmp al, 81h| jne .up| ret",
        "expect(m.run(), 'waiting')| m.press('escape')| expect(m.run(), 'exited')",
    );
}

#[test]
fn the_bios_and_dos_tell_of_keys_that_type_nothing() {
    check(
        "mov ah, 0| int 16h| call log| mov ah, 10h| int 16h| call log| mov ah, 0| int 16h| call log
        mov ah, 8| int 21h| call log| int 21h| call log| mov ah, 0| int 16h| call log
        mov ah, 2| int 16h| call log| ret",
        "m.press('left')| m.press('left')| m.press('keypad4')| m.press('f1')| m.down('shift')
        m.press('a')| m.run()
        expect(logged(m), [0x4B00, 0x4BE0, 0x4B34, 0x800, 0x83B, 0x1E41, 0x202])",
    );
}

#[test]
fn the_mouse_is_polled_with_x_doubled_in_mode_13h() {
    check(
        "mov ax, 13h| int 10h| xor ax, ax| int 33h| call log| mov ax, 1| int 33h
        .on: mov ax, 3| int 33h| test bx, 2| jz .on| xchg ax, cx| call log| xchg ax, dx| call log
        mov ax, 5| xor bx, bx| int 33h| xchg ax, bx| call log| xchg ax, cx| call log| ret",
        "expect(m.run(), 'waiting')| expect([m.pixel(161, 103), m.pixel(150, 103)], [0xFFFFFF, 0])
        m.mouse(10, 20, left = True)| m.mouse(10, 20)| m.mouse(319, 199, right = True)| m.run()
        expect(logged(m), [0xFFFF, 638, 199, 1, 20])",
    );
}

#[test]
fn a_mouse_handler_is_called_far_with_the_registers_saved() {
    check(
        "xor ax, ax| int 33h| mov ax, 0Ch| mov cx, 6| mov dx, event| int 33h| mov si, 1234h| jmp $
        event: call log| xchg ax, cx| call log| xchg ax, dx| call log| xor si, si| retf",
        "m.run(ms = 1)| m.mouse(95, 40)| m.mouse(95, 40, left = True)| m.mouse(0, 0)| m.run(ms = 99)
        expect(logged(m), [2, 80, 16, 4, 0, 0])| expect(m.reg('si'), 0x1234)",
    );
}

#[test]
fn a_mouse_handler_finds_ds_as_the_program_had_it() {
    check(
        "mov ax, 0Ch| mov cx, 2| mov dx, event| int 33h| mov ah, 0| int 16h
        event: mov ax, [mine]| call log| retf| mine: dw 1234",
        "m.run(ms = 1)| m.mouse(9, 9, left = True)| m.run(ms = 99)| expect(logged(m), [1234])",
    );
}

#[test]
fn the_handlers_of_a_resident_program_run_while_there_is_input() {
    for stay in ["mov ax, 3100h| int 21h", "int 27h"] {
        check(
            &format!("hook 1Ch, tick| {stay}| tick: inc word [cs:count]| iret"),
            "m.run(ms = 1000)| expect(m.read('count'), 18)| expect(m.output(), '')",
        );
        let program = format!(
            "hook 9, key| {stay}
            key: push ax| in al, 60h| cmp al, 80h| jae .up| mov al, '*'| int 29h
            .up: pop ax| jmp far [cs:old]"
        );
        assert_eq!(run(&program, "abc").expect(0, &["stayed resident"]).stdout.trim_end(), "***");
    }
}

#[test]
fn asking_dos_for_a_key_in_vain_takes_about_a_tenth_of_a_millisecond() {
    for poll in ["mov ah, 0Bh", "mov ah, 6| mov dl, 0FFh"] {
        check(
            &format!("again: {poll}| int 21h| inc word [count]| jmp again"),
            "m.run(ms = 100)| expect(m.read('count'), 920, tolerance = 20)",
        );
        let waits = format!("again: {poll}| int 21h| test al, al| jz again| ret");
        run(&waits, "").expect(1, &["waiting for input", "a.asm:"]);
    }
}

#[test]
fn a_wait_that_counts_is_seen_after_a_long_delay_that_polls() {
    let program = "mov bx, 10| outer: mov cx, 60000| delay: mov ah, 1| int 16h| loop delay
        dec bx| jnz outer| seed: inc si| mov ah, 1| int 16h| jz seed| ret";
    run(program, "").expect(1, &["waiting for input"]);
}

#[test]
fn the_speaker_sounds_the_pitch_of_its_divisor() {
    let program = "mov al, 0B6h| out 43h, al| mov ax, 2712| out 42h, al| mov al, ah| out 42h, al
        in al, 61h| or al, 3| out 61h, al| mov ah, 86h| mov cx, 0Fh| mov dx, 4240h| int 15h
        in al, 61h| and al, 0FCh| out 61h, al| ret";
    check(
        program,
        "m.run()| tone, quiet = m.sounds()| expect([tone.hertz, quiet.kind, quiet.start], [440, 'quiet', 1000])",
    );
    let folder = folder(program);
    folder.asmlab("run a.asm --audio a.wav").expect(0, &[]);
    let second = &folder.read("a.wav")[44..][..2 * 44_100];
    let signs: Vec<bool> = second.chunks(2).map(|sample| sample[1] < 0x80).collect();
    assert!(signs.windows(2).filter(|pair| pair[0] != pair[1]).count().abs_diff(880) < 4);
}

#[test]
fn the_timer_hook_is_an_iret_and_unassigned_vectors_are_zero() {
    check(
        "mov ax, 351Ch| int 21h| mov al, [es:bx]| int 1Ch| jmp $",
        "m.run(ms = 200)| expect([m.reg('al'), m.vector(0x64), m.vector(0x7F)], [0xCF, 0, 0])",
    );
    run("int 7Ah", "").expect(1, &["a.asm", "int 7Ah"]);
}

#[test]
fn the_timer_and_the_retrace_keep_time_at_any_rate() {
    for rate in ["1000", "300000", "50_000_000", "1000000000"] {
        let frames =
            if rate == "1000" { "" } else { "|expect(m.read('words'), 140, tolerance = 1)" };
        check_with(
            &format!("--set steps_per_second={rate}"),
            "hook 1Ch, tick| mov dx, 3DAh
            wait_on: in al, dx| test al, 8| jz wait_on| wait_off: in al, dx| test al, 8| jnz wait_off
            inc word [words]| jmp wait_on
            tick: inc word [cs:count]| iret",
            &format!(
                "m.run(ms = 2000)| expect(m.read('count'), 36)
                expect(m.steps() / {}, 2, tolerance = 0.02){frames}",
                rate.replace('_', "")
            )
            .replace("m.read('words')", "m.read('words', 1)[0]"),
        );
    }
    let refused = folder("ret").asmlab("run a.asm --set delayed_branches");
    refused.expect(1, &["other than `steps_per_second`"]);
}

#[test]
fn a_resident_handler_may_run_for_as_long_as_it_likes() {
    check(
        "hook 9, key| mov dx, 100h| mov ax, 3100h| int 21h
        key: in al, 60h| mov [cs:old], al| eoi| cmp byte [cs:old], 44h| jne .done| sti
        .saver: mov byte [cs:count], 1| inc word [cs:words]| cmp byte [cs:old], 39h| jne .saver
        mov byte [cs:count], 2
        .done: iret",
        "expect(m.run(ms = 100), 'waiting')| m.press('f10')
        expect([m.run(ms = 5000), m.read('count')], ['paused', 1])| m.press('space')
        expect([m.run(ms = 500), m.read('count')], ['waiting', 2])",
    );
}

#[test]
fn a_timer_handler_may_outlast_a_timed_run_or_call_the_service_that_it_interrupted() {
    let resident = "hook 1Ch, tick| mov dx, 100h| mov ax, 3100h| int 21h| tick:";
    check(
        &format!("{resident} mov byte [cs:count], 1| .saver: inc dword [cs:words]| jmp .saver"),
        "expect([m.run(ms = 5000), m.read('count')], ['paused', 1])",
    );
    check(
        &format!("{resident} pusha| mov ah, 2Ch| int 21h| inc word [cs:count]| popa| iret"),
        "expect([m.run(ms = 1000), m.read('count')], ['waiting', 18])
        m.wait(1000)| expect(m.read('count'), 36)",
    );
}

#[test]
fn keys_move_the_joystick_and_press_its_buttons() {
    let program = "mov dx, 201h| out dx, al| xor si, si| xor di, di
        poll: in al, dx| shr al, 1| adc si, 0| shr al, 1| adc di, 0| in al, dx| test al, 3| jnz poll
        mov [port], al| mov [counts], si| mov [counts+2], di
        mov ah, 84h| mov dx, 1| int 15h| mov [bios], ax| mov [bios+2], bx| mov [bios+4], cx
        mov ah, 84h| mov dx, 0| int 15h| mov [buttons], al| jmp main
        port: db 0| buttons: db 0| counts: dw 0, 0| bios: dw 0, 0, 0";
    for rate in [3_000_000, 50_000_000] {
        check_with(
            &format!("--set steps_per_second={rate}"),
            program,
            "m.run(ms = 30)| x, y = m.read('counts', 2)| expect(x, y, tolerance = 1)
            expect([m.read('port'), m.read('buttons'), m.read('bios', 3)], [0xfc, 0xf0, [128, 128, 0]])
            m.down('right')| m.down('up')| m.down('space')| m.run(ms = 30)
            expect([m.read('port'), m.read('buttons'), m.read('bios', 3)], [0xec, 0xe0, [255, 1, 0]])
            expect(m.read('counts', 2), [420, 10], tolerance = 5)
            m.up('right')| m.up('space')| m.down('enter')| m.run(ms = 60)
            expect([m.read('port'), m.read('bios', 2)], [0xdc, [128, 1]])",
        );
    }
}

#[test]
fn a_replay_and_a_hand_in_keep_the_rate_that_was_set() {
    // Prints how many ticks pass in 600,000 steps.
    let source = "bits 16\nmov ah, 0\nint 1Ah\nmov bx, dx\nmov ecx, 300000\nspin: dec ecx\njnz spin
        mov ah, 0\nint 1Ah\nsub dl, bl\nadd dl, 'a'\nmov ah, 2\nint 21h\nret\n";
    let folder = Folder::assignment(source, "test('ticks', stdout = 'k')");
    folder
        .write("lab/asmlab.toml", "sources = ['main.asm']\n[settings]\nsteps_per_second = 1000000");
    assert_eq!(folder.mark(source, 0)["score"], 1);
    assert_eq!(folder.asmlab("run main.asm").stdout, "d");
    folder.asmlab("run main.asm --set steps_per_second=1000000 --record a.replay").expect(0, &[]);
    let replayed = folder.asmlab_typing("debug a.replay", "continue\nprint dl\n");
    assert_holds(&replayed.stdout, &["dl = 107"]);
}
