//! The hardware, through its ports, and DIGPAK.

use super::{between, listen, peak, pitch, program};

/// Channel 1 goes round 256 bytes at 50000h, and the card plays 10,000 a second.
const SET_UP: &str = "
    send 0Bh, 59h
    send 02h, 0, 0
    send 03h, 0FFh, 0
    send 83h, 5
    send 0Ah, 1
    send 22Ch, 40h, 156
";

/// Blocks of 10 ms, which a handler counts while the program does `idle`.
fn counting_blocks(line: u8, handler: &str, idle: &str) -> String {
    format!(
        "
    mov ax, 3508h + {line}
    int 21h
    mov [old], bx
    mov [old + 2], es
    mov ah, 25h
    mov dx, handler
    int 21h
    send 21h, 0FDh - (1 << {line})
    {SET_UP}
    send 22Ch, 48h, 99, 0, 1Ch
idle:
    {idle}
    jmp idle
handler:
    inc word [cs:blocks]
    {handler}
old: dd 0
blocks: dw 0"
    )
}

#[test]
fn blocks_interrupt_on_time_on_either_line_but_only_once_if_not_acknowledged() {
    let (acknowledge, end) = ("mov dx, 22Eh\nin al, dx\n", "send 20h, 20h\niret");
    for (line, handler, idle, blocks) in [
        (5, format!("{acknowledge}{end}"), "", 20),
        (7, format!("{acknowledge}{end}"), "hlt", 20),
        (5, format!("{acknowledge}jmp far [cs:old]"), "mov ah, 0\nint 16h", 20),
        (5, end.into(), "", 1),
    ] {
        let script = format!("\n    m.run(ms = 205)\n    expect(m.read('blocks'), {blocks})");
        listen(&program(&counting_blocks(line, &handler, idle)), &script);
    }
}

#[test]
fn the_card_answers_a_reset_and_tells_its_version_and_settings() {
    let code = "
    mov di, replies
    send 226h, 1, 0
    call reply
    send 22Ch, 0E1h, 0E0h, 0Fh
    times 3 call reply
    send 224h, 80h
    inc dx
    in al, dx
    stosb
    in al, 7
    stosb
    ret
reply:
    mov dx, 22Eh
    in al, dx
    test al, al
    jns reply
    mov dx, 22Ah
    in al, dx
    stosb
    ret
replies: times 6 db 0";
    let script = "
    m.run()
    expect(m.read('replies', 6, size = 1), [0xAA, 4, 5, 0xF0, 2, 0xFF])";
    listen(&program(code), script);
}

#[test]
fn dma_wraps_within_its_page_counts_down_and_holds_the_card_up_while_masked() {
    let code = "
    send 0Bh, 49h
    send 02h, 0FEh, 0FFh
    send 03h, 99, 0
    send 83h, 5
    send 22Ch, 40h, 156, 14h, 99, 0
    mov cx, 60000
    loop $
    send 0Ah, 1
poll:
    in al, 3
    mov ah, al
    in al, 3
    cmp ax, -1
    jne poll
    ret";
    listen(
        &program(code),
        "
    m.write('5000h:0FFFEh', [1, 2], size = 1)
    m.write('5000h:0', [3, 4], size = 1)
    m.write('6000h:0', [9, 9], size = 1)
    expect(m.run(), 'exited')
    [wave] = m.sounds()
    expect([m.samples(wave)[:4], wave.length, wave.ms], [[1, 2, 3, 4], 100, 30])",
    );
}

#[test]
fn sixteen_bit_stereo_plays_on_after_the_program_at_the_volume_that_the_mixer_sets() {
    let code = "
    send 0D6h, 49h
    send 0C4h, 0, 80h
    send 0C6h, 0FFh, 0Fh
    send 8Bh, 4
    send 0D4h, 1
    mov dx, 224h
    mov ax, 0D022h
    out dx, ax
    send 22Ch, 41h, 20480 >> 8, 0, 0B0h, 30h, 0FFh, 0Fh
    ret";
    let recording = listen(
        &program(code),
        "
    m.write('5000h:0', [-30000, 10000] * 2048, size = 2)
    m.run()
    [wave] = m.sounds()
    expect([wave.rate, wave.bits, m.samples(wave)], [20480, 16, [-10000] * 2048])",
    );
    // Eight decibels below half.
    assert!(between(&recording, 1, 99).iter().all(|level| level.abs_diff(-1950) < 50));
}

#[test]
fn samples_written_one_at_a_time_have_the_pitch_of_their_delay_loop() {
    let code = "
    mov bl, 40h
next:
    send 22Ch, 10h, bl
    xor bl, 80h
    mov cx, 3000000 / 880 - 8
    loop $
    jmp next";
    let script = "\n    m.run(ms = 200)\n    expect([it.kind for it in m.sounds()], ['wave'])";
    assert_eq!(pitch(between(&listen(&program(code), script), 50, 150)), 69);
}

#[test]
fn the_fm_chip_is_found_by_its_timer_and_plays_a_note() {
    let code = "
%macro fm 2-*
  %rep %0 / 2
    send 388h, %1
    send 389h, %2
    %rotate 2
  %endrep
%endmacro
    fm 4, 60h, 4, 80h
    dec dx
    in al, dx
    mov [status], al
    fm 2, 0FFh, 4, 21h
    dec dx
    times 80 in al, dx
    mov [status + 1], al
    fm 23h, 21h, 40h, 3Fh, 43h, 0, 63h, 0F0h, 83h, 0Fh, 0A0h, 44h, 0B0h, 32h
    mov ah, 86h
    mov cx, 3
    mov dx, 3392
    int 15h
    fm 0B0h, 12h
played:
    jmp $
status: db 0, 0";
    let recording = listen(
        &program(code),
        "
    m.run(until = 'played')
    m.wait(100)
    expect([status & 0xE0 for status in m.read('status', 2)], [0, 0xC0])
    expect([(it.kind, it.channel, it.hertz, it.ms) for it in m.sounds()], [('fm', 0, 440, 200)])",
    );
    assert_eq!(pitch(between(&recording, 50, 150)), 69);
    assert!(peak(between(&recording, 50, 150)) > 3000 && peak(between(&recording, 250, 290)) < 30);
}

#[test]
fn the_midi_port_acknowledges_and_follows_running_status_and_bends() {
    let code = "
    send 331h, 3Fh
wait_for_reply:
    in al, dx
    test al, al
    js wait_for_reply
    dec dx
    in al, dx
    mov [reply], al
    send 330h, 0F0h, 7Eh, 7Fh, 9, 1, 0F7h, 0C2h, 73, 92h, 60, 0F8h, 100
    call linger
    send 330h, 60, 0, 72, 90, 0E2h, 7Fh, 7Fh
    call linger
    ret
linger:
    mov ah, 86h
    mov cx, 3
    mov dx, 3392
    int 15h
    ret
reply: db 0";
    let recording = listen(
        &program(code),
        "
    m.run()
    expect(m.read('reply'), 0xFE)
    notes = [(it.channel, it.instrument, it.pitch, it.volume, it.ms) for it in m.sounds()]
    expect(notes, [(3, 73, 60, 100, 200), (3, 73, 72, 90, None)])",
    );
    assert_eq!([100, 300].map(|at| pitch(between(&recording, at, at + 90))), [60, 74]);
    assert!(recording.len() < super::RATE / 2, "the held note ends with the program");
}

#[test]
fn digpak_queues_a_sound_clears_its_flag_and_calls_back() {
    let code = "
    mov [first + 2], cs
    mov [first + 8], cs
    mov [second + 2], cs
    mov dx, cs
    mov bx, callback
    driver 68Eh
    mov di, answers
    mov si, first
    driver 695h
    stosw
    mov si, second
    driver 695h
    stosw
    driver 695h
    stosw
    driver 696h
    stosw
flagged:
    cmp word [is_playing], 0
    jne flagged
busy:
    driver 689h
    test ax, ax
    jnz busy
    ret
callback:
    inc word [calls]
    retf
first: dw loud, 0, 800, is_playing, 0, 8000
second: dw soft, 0, 400, 0, 0, 8000
is_playing: dw 0
calls: dw 0
answers: times 4 dw 9
loud: times 800 db 250
soft: times 400 db 130";
    listen(
        &program(code),
        "
    expect(m.run(), 'exited')
    expect([m.read('answers', 4), m.read('calls')], [[0, 1, 2, 2], 2])
    [wave] = m.sounds()
    expect([wave.rate, wave.ms, m.samples(wave)], [8000, 150, [250] * 800 + [130] * 400])",
    );
}
