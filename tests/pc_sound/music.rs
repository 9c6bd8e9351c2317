//! MIDPAK, and XMI files.

use super::{between, listen, peak, pitch, program};
use crate::support::Folder;

/// `m.call('midpak', ax = ...)` calls the driver. Left to itself, it plays its file twice.
const PLAYER: &str = "
    mov cx, cs
    mov bx, file
    mov si, file_end - file
    xor di, di
    driver 704h
registered:
    call play
    call play
    ret
play:
    xor bx, bx
    driver 702h
playing:
    driver 70Ch
    cmp ax, 1
    je playing
    ret
midpak:
    int 66h
    ret
name: db 'TUNE.XMI', 0
file: incbin 'tune.xmi'
file_end:";

const PRELUDE: &str = "
    def midpak(function, **registers):
        m.call('midpak', ax = function, returns = ['ax', 'bx', 'cx', 'dx'], **registers)
        return m.reg('ax')
    m.run(until = 'registered')";

const END: [u8; 3] = [0xff, 0x2f, 0];
/// A flute plays C, E and G for a quarter of a second each, half a second apart. The tempo event
/// means nothing in an XMI file.
#[rustfmt::skip]
const ARPEGGIO: &[u8] = &[
    0xff, 0x51, 3, 0x03, 0xd0, 0x90, 0xc1, 73,
    0x91, 60, 100, 30, 60,
    0x91, 64, 100, 30, 40, 20,
    0x91, 67, 100, 30, 60,
];

fn chunk(tag: &str, contents: &[&[u8]]) -> Vec<u8> {
    let contents = contents.concat();
    let padding = vec![0; contents.len() % 2];
    [tag.as_bytes(), &(contents.len() as u32).to_be_bytes(), &contents, &padding].concat()
}

fn player(sequences: &[&[u8]]) -> Folder {
    let form = |events: &&[u8]| {
        chunk("FORM", &[b"XMID", &chunk("TIMB", &[&[0, 0]]), &chunk("EVNT", &[events, &END])])
    };
    let forms: Vec<u8> = sequences.iter().flat_map(form).collect();
    let directory = chunk("FORM", &[b"XDIR", &chunk("INFO", &[&[sequences.len() as u8, 0]])]);
    let folder = program(PLAYER);
    folder.write("tune.xmi", [directory, chunk("CAT ", &[b"XMID", &forms])].concat());
    folder
}

#[test]
fn a_tune_is_recorded_with_its_pitches_and_tempo_and_restarts() {
    let recording = listen(
        &player(&[ARPEGGIO]),
        "
    expect(m.run(), 'exited')
    expect([(it.start, it.ms, it.stopped) for it in m.sounds('music')], [(0, 1500, False), (1500, 1500, False)])
    notes = [(it.start, it.pitch, it.ms, it.instrument, it.channel) for it in m.sounds('note')]
    expect(notes, [(500 * at, [60, 64, 67][at % 3], 250, 73, 2) for at in range(6)])",
    );
    for (beat, expected) in [60, 64, 67, 60, 64, 67].into_iter().enumerate() {
        let part = |from, to| between(&recording, 500 * beat + from, 500 * beat + to);
        assert_eq!(pitch(part(100, 200)), expected);
        assert!(peak(part(2, 8)) > 100 && peak(part(240, 250)) > 1500 && peak(part(310, 499)) == 0);
    }
}

#[test]
fn a_run_that_goes_back_sounds_like_one_that_does_not() {
    let folder = player(&[ARPEGGIO]);
    let script = "
    m.run(ms = 2200)
    m.back(4500000)
    expect([it.pitch for it in m.sounds('note')], [60, 64])
    m.run()";
    assert!(listen(&folder, script) == listen(&folder, "\n    m.run()"));
}

#[test]
fn music_stops_resumes_and_fades() {
    let script = "
    expect([m.reg('ax'), midpak(0x70C), midpak(0x702, bx = 1), midpak(0x702, bx = 0)], [2, 0, 0, 1])
    m.wait(600)
    midpak(0x705)
    m.wait(1000)
    expect(midpak(0x70C), 0)
    midpak(0x70F, bx = 25, cx = 0)
    midpak(0x70B)
    m.wait(1000)
    expect([midpak(0x70C), midpak(0x70E), midpak(0x712)], [2, 25, 312])
    expect([(it.start, it.ms) for it in m.sounds('note')], [(0, 250), (500, 100), (2000, 250)])
    expect([(it.resumed, it.stopped) for it in m.sounds('music')], [(False, True), (True, False)])";
    let recording = listen(&player(&[ARPEGGIO]), &[PRELUDE, script].concat());
    let [full, quarter] = [100, 2100].map(|at| peak(between(&recording, at, at + 100)));
    assert!((quarter * 4).abs_diff(full) < 200, "{full} {quarter}");
    assert_eq!(peak(between(&recording, 700, 1999)), 0);
}

#[test]
fn loops_repeat_and_a_trigger_changes_the_sequence() {
    #[rustfmt::skip]
    let looping: &[u8] = &[
        0xb0, 116, 0,
        0xb0, 116, 2, 0x90, 50, 100, 0, 12, 0xb0, 117, 127,
        0x99, 38, 100, 0, 12, 0xb0, 119, 7,
        0xb0, 117, 127,
    ];
    let script = "
    expect(midpak(0x70D, cx = m.reg('cs'), bx = 'name'), 0)
    midpak(0x702, bx = 0)
    m.wait(650)
    expect([midpak(0x707), m.reg('dx')], [2, 7])
    midpak(0x703, bx = 1, cx = 7)
    m.wait(300)
    expect([it.pitch for it in m.sounds('note')], [50, 50, 38] * 3 + [60])
    expect([(it.start, it.sequence) for it in m.sounds('music')], [(0, 0), (900, 1)])
    expect([midpak(0x716), midpak(0x70D, cx = m.reg('cs'), bx = 'file')], [1, 2])";
    listen(&player(&[looping, ARPEGGIO]), &[PRELUDE, script].concat());
}

#[test]
fn a_wait_of_zero_takes_a_tick() {
    let events = [&[0; 12][..], &[0x90, 60, 100, 1]].concat();
    listen(&player(&[&events]), "\n    m.run()\n    expect(m.sounds('note')[0].start, 100)");
}

#[test]
fn the_drivers_are_found_by_their_signature() {
    let script = "
    handler = m.read('0:198h', 2, size = 2)
    expect(m.read('%d:%d' % (handler[1], handler[0] - 6), 4, size = 1), [ord(it) for it in 'MIDI'.elems()])
    expect(midpak(0x701), 1)";
    listen(&player(&[ARPEGGIO]), &[PRELUDE, script].concat());
}

#[test]
fn a_loop_with_no_delay_ends() {
    for body in [&[][..], &[0x90, 60, 100, 1], &[0xb0, 119, 1]] {
        let endless = [&[0xb0, 116, 0], body, &[0xb0, 117, 127]].concat();
        listen(&player(&[&endless]), "\n    expect(m.run(), 'exited')");
    }
}

#[test]
fn a_file_that_is_cut_short_is_refused_and_no_damage_stops_the_machine() {
    let script = "
    size = m.symbol('file_end') - m.symbol('file')
    whole = m.read('file', size, size = 1)
    def register(bytes, length):
        m.write('file', bytes, size = 1)
        return midpak(0x704, cx = m.reg('cs'), bx = 'file', di = 0, si = length)
    expect([register(whole, size), register(whole, 0)], [2, 2])
    for length in range(size - 3):
        expect(register(whole[:length] + [0] * (size - length), length), 0)
    for at in range(size):
        for byte in [0, 116, 0x80, 0x9F, 0xF0, 0xFF]:
            register(whole[:at] + [byte] + whole[at + 1:], size)
            midpak(0x702, bx = at % 2)
            m.wait(3)";
    let looping = [&[0xb0, 116, 0], ARPEGGIO, &[0xb0, 117, 127]].concat();
    listen(&player(&[&looping, ARPEGGIO]), &[PRELUDE, script].concat());
}
