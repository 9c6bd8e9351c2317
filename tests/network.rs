//! NetBIOS, NetLib and the serial port: alone, between two scripted machines, and over loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStderr, Stdio};

use crate::support::{Finished, Folder, assert_holds, message, outcomes};

/// Sends each key to the group after the player's number, and keeps and prints all that it hears.
/// It ends on hearing a full stop.
const CHAT: &str = "
        extrn   NetInit:near, SendPacket:near, NetRelease:near, TXBuffer:byte
        public  NetPost
stkseg  segment stack
        dw      256 dup (?)
stkseg  ends
cseg    segment public 'CODE'
        assume  cs:cseg, ds:cseg
me      db      0FFh
count   dw      0
shown   dw      0
heard   db      2000 dup (0)
main:   push    cs
        pop     ds
        call    NetInit
        mov     me, al
next:   mov     si, shown
        cmp     si, count
        je      poll
        inc     shown
        mov     dl, heard[si]
        mov     ah, 2
        int     21h
        cmp     dl, '.'
        jne     next
        call    NetRelease
        mov     ax, 4C00h
        int     21h
poll:   mov     ah, 1
        int     16h
        jz      next
        mov     ah, 0
        int     16h
        mov     ah, al
        mov     al, me
        add     al, '0'
        mov     word ptr TXBuffer, ax
        mov     ax, 2
        call    SendPacket
        jmp     next
NetPost proc    near
; BEGIN SOLUTION
        mov     si, bx
        mov     di, offset heard
        add     di, count
        add     count, ax
        mov     cx, ax
        push    ds
        pop     es
        rep     movsb
; END SOLUTION
        ret
NetPost endp
cseg    ends
        end     main
";
const HELPERS: &str = "
def heard(m): return ''.join([chr(byte) for byte in m.read('heard', m.read('count'))])
def logged(m): return m.read('words', m.read('count'))
";
/// `bios COMMAND` gives NetBIOS the control block `ncb`, and notes the result.
const PRELUDE: &str = "bits 16\norg 100h
    %macro bios 1\n mov byte [ncb], %1\n mov bx, ncb\n int 5Ch\n mov ah, 0\n call log\n %endmacro
    %macro port 2\n mov dx, %1\n mov al, %2\n out dx, al\n %endmacro
    %macro until 2\n mov dx, %1\n %%poll: in al, dx\n test al, %2\n jz %%poll\n %endmacro
    %macro hook 2\n mov ax, 2500h + %1\n mov dx, %2\n int 21h\n %endmacro
    jmp main
    log: push bx\n mov bx, [cs:count]\n add bx, bx\n mov [cs:words+bx], ax\n inc word [cs:count]
        pop bx\n ret
    count: dw 0\n words: times 200 dw 0\n buffer: times 8 db 0
    ncb: db 0, 0, 0\n number: db 0\n dw buffer, 800h\n length: dw 8
    remote: db 'name            '\n own: db 'name            ', 0, 0\n post: dw 0, 0\n times 16 db 0
    main:\n";

fn function(lines: &str) -> String {
    let lines: String =
        lines.split(['|', '\n']).map(|line| format!("  {}\n", line.trim())).collect();
    format!("{HELPERS}def main(m):\n{lines}")
}

fn nasm(lines: &str) -> String {
    format!("{PRELUDE}{}\n", lines.replace('|', "\n"))
}

/// The script's lines are joined by `|`. Both engines must print the same.
#[track_caller]
fn drive(program: &str, script: &str) -> Finished {
    let folder = Folder::with(&[("a.asm", program), ("a.star", &function(script))]);
    let [compiled, interpreted] = ["compiler", "interpreter"].map(|engine| {
        let limits = "--seed 1 --max-steps 100000000";
        folder.asmlab(&format!("run a.asm --script a.star {limits} --engine {engine}"))
    });
    assert_eq!((&compiled.stdout, &compiled.stderr), (&interpreted.stdout, &interpreted.stderr));
    compiled
}

#[track_caller]
fn check(program: &str, script: &str) {
    drive(program, script).expect(0, &[]);
}

#[test]
fn netlib_alone_is_player_zero_and_hears_itself() {
    let finished = Folder::with(&[("a.asm", CHAT)]).asmlab_typing("run a.asm", "hi.");
    assert_holds(&finished.expect(0, &[]).stdout, &["player 0", "0h0i0.", "sent 3, received 3"]);
}

#[test]
fn netlib_takes_the_names_of_a_program_that_has_them() {
    let names = "public grp_name, my_name\ngrp_name db 'Our group$$$$$$$'\n\
                 my_name db 'Our player: 00$$'\nme ";
    check(
        &CHAT.replacen("me      db", &format!("{names}db"), 1),
        "other = m.connect()| other.type('a')| m.run(ms = 20)
        expect([other.read('my_name+13'), other.packets()[0].to], [ord('1'), 'Our group$$$$$$$'])",
    );
}

#[test]
fn two_machines_get_their_own_numbers_and_each_others_packets() {
    check(
        CHAT,
        "other = m.connect()| m.run(ms = 20)| expect([m.read('me'), other.read('me')], [0, 1])
        m.type('a')| m.run(ms = 5)| other.type('b')| other.run(ms = 5)
        expect([heard(m), heard(other)], ['0a1b', '0a1b'])
        sent = other.packets()[0]
        expect([sent.kind, sent.data, sent.text, sent.ms], ['datagram', [49, 98], '1b', 25])
        other.type('.')| expect([other.run(), m.run()], ['exited', 'exited'])
        print(m.steps(), other.steps())",
    );
}

#[test]
fn a_machine_that_joins_later_finds_the_first_name_taken() {
    check(
        CHAT,
        "m.type('a')| m.run(ms = 500)| other = m.connect()| other.run(until = 'next')
        m.type('b')| m.run(ms = 5)| expect([other.read('me'), heard(other)], [1, '0b'])",
    );
}

#[test]
fn a_script_drops_delays_and_forges_packets() {
    check(
        CHAT,
        "other = m.connect()| m.run(ms = 20)
        m.drop(1)| m.delay(100)| m.type('ab')| m.run(ms = 95)| expect(heard(other), '')
        m.run(ms = 10)| expect([heard(m), heard(other)], ['0a0b', '0b'])
        m.drop()| m.type('cd')| m.run(ms = 200)| expect([heard(other), len(m.packets())], ['0b', 4])
        other.receive([7, 'x'])| other.receive('lost', to = 'nobody')| other.receive('y' * 1025)
        other.receive('z' * 1024)| m.wait(1)| expect(heard(other), '0b\\x07x' + 'z' * 1024)",
    );
}

#[test]
fn a_call_leaves_the_other_program_where_it_is() {
    check(
        CHAT,
        "other = m.connect()| start = other.reg('pc')
        expect([m.call('NetInit', returns = 'ax'), other.call('NetInit', returns = 'ax')], [0, 1])
        m.write('TXBuffer', [65, 66])| m.call('SendPacket', ax = 2)| m.wait(2)
        expect([heard(other), other.reg('pc')], ['AB', start])",
    );
}

#[test]
fn a_failure_says_which_machine_it_was_on() {
    let script = "other = m.connect()| m.run(ms = 20)| other.write('poll', [15, 255], size = 1)
        m.run(ms = 5)";
    drive(CHAT, script).expect(1, &["On the second machine:"]);
    drive(CHAT, "m.connect()| m.connect()").expect(2, &["two machines already"]);
    drive("li $v0, 10\nsyscall", "m.connect()").expect(2, &["this machine has no network"]);
}

#[test]
fn a_routine_that_runs_only_on_the_second_machine_is_marked() {
    let script = "other = m.connect()| m.run(ms = 20)| other.receive('hello')| m.run(ms = 2)
        expect_same(heard(other))";
    let tests = function(script) + "test('hears', routine = 'NetPost', script = main)";
    let folder = Folder::assignment(CHAT, &tests);
    folder.write("lab/asmlab.toml", "sources = ['main.asm']\nroutines = ['NetPost']");
    assert_eq!(outcomes(&folder.mark(CHAT, 0)), ["passed"]);
    let marks = folder.mark(&CHAT.replace("mov     cx, ax", "mov     cx, 2"), 1);
    assert_holds(message(&marks, 0), &["\"hello\" (second machine)"]);
}

#[test]
fn going_back_undoes_what_arrived_and_not_what_was_sent() {
    check(
        CHAT,
        "other = m.connect()| m.run(ms = 20)| before = m.steps()
        other.type('a')| m.run(ms = 5)| m.type('b')| m.run(ms = 5)
        m.back(m.steps() - before)| expect(heard(m), '')| m.type('c')| m.run(ms = 20)
        expect([heard(m), heard(other)], ['0c', '1a0b0c'])",
    );
}

#[test]
fn netbios_gives_the_usual_results() {
    check(
        &nasm(
            "bios 7Fh| bios 20h| bios 31h| bios 30h| bios 36h| mov al, [number]| call log
            mov word [length], 1025| bios 20h| mov word [length], 8| bios 20h
            mov word [length], 3| bios 21h| bios 0A1h| mov al, [ncb+31h]| call log
            bios 31h| bios 0A1h| ret",
        ),
        "m.run()| expect(logged(m), [3, 0x13, 0x15, 0, 0x0D, 2, 1, 0, 6, 0, 0xFF, 0, 0x13])",
    );
    drive(&nasm("bios 10h"), "m.run()").expect(1, &["10h, which is for sessions"]);
}

#[test]
fn a_post_routine_waits_for_interrupts_and_is_never_nested() {
    check(
        &nasm(
            "bios 30h| mov word [post], routine| mov [post+2], cs| bios 0A1h
            cli| shut: jmp shut| open: sti| jmp $
            routine: sti| mov ax, [es:bx+8]| call log| mov byte [es:bx], 0A1h
            mov word [es:bx+8], 8| int 5Ch| mov ax, 99| call log| iret",
        ),
        "m.run(until = 'shut')| m.receive('ab')| m.receive('cde')| m.run(ms = 5)
        expect(logged(m), [0, 0])| m.set(pc = 'open')| expect(m.run(), 'waiting')
        expect(logged(m), [0, 0, 2, 99, 3, 99])",
    );
}

#[test]
fn a_receive_that_waits_gets_the_other_machines_broadcast() {
    let program = nasm(
        "bios 36h| cmp byte [80h], 0| jne sender| bios 23h| ret
        sender: mov cx, 10| mov ah, 86h| int 15h| mov byte [buffer], 42| bios 22h| ret",
    );
    check(
        &program,
        "other = m.connect(args = ['send'])| expect(m.run(), 'exited')
        expect([logged(m), m.read('buffer'), other.packets()[0].to], [[0, 0], 42, '*'])",
    );
    let alone = Folder::with(&[("a.asm", &program)]).asmlab("run a.asm");
    alone.expect(1, &["only another machine could end", "--listen"]);
}

const AT_2400_BAUD: &str = "port 3FBh, 80h| port 3F8h, 48| port 3F9h, 0| port 3FBh, 3";

#[test]
fn serial_bytes_take_their_time_and_none_is_lost() {
    check(
        &nasm(&format!(
            "{AT_2400_BAUD}| mov cx, 190| send: until 3FDh, 20h| port 3F8h, cl| loop send
            mov ah, 0| take: until 3FDh, 1| mov dx, 3F8h| in al, dx| call log| jmp take"
        )),
        "other = m.connect()| m.run(ms = 500)| expect(logged(other), list(range(190, 0, -1)))
        expect([sent.ms for sent in m.packets()[80:190:48]], [0, 0, 200])
        m.receive([1, 2], serial = True)| expect(m.run(), 'waiting')| expect(m.read('count'), 192)",
    );
}

#[test]
fn the_serial_port_interrupts_at_either_address() {
    for (base, vector, mask) in [("3F8h", 12, "0EFh"), ("2F8h", 11, "0F7h")] {
        check(
            &nasm(&format!(
                "hook {vector}, handler| in al, 21h| and al, {mask}| out 21h, al
                mov si, text| port {base}+4, 0Bh| port {base}+1, 3| jmp $| text: db 'ab', 0
                handler: mov ah, 0| mov dx, {base}+2| in al, dx| mov dx, {base}
                cmp al, 4| jne send| in al, dx| call log| jmp done
                send: mov al, [si]| test al, al| jz done| inc si| out dx, al
                done: port 20h, 20h| iret"
            )),
            "other = m.connect()| m.run(ms = 20)| other.receive('cde', serial = True)| m.run(ms = 5)
            expect([logged(m), logged(other)], [[97, 98], [97, 98, 99, 100, 101]])",
        );
    }
}

#[test]
fn the_bios_sends_receives_and_times_out() {
    check(
        &nasm(
            "%macro serial 1| mov ax, %1| xor dx, dx| int 14h| call log| %endmacro
            serial 00E3h| serial 0141h| serial 0200h| serial 0200h| ret",
        ),
        "other = m.connect()| m.run(ms = 990)| expect(logged(other), [0x60B0, 0x6041, 0x41])
        m.run()| expect([logged(m)[3], m.read('40h:0', size = 2)], [0x8000, 0x3F8])",
    );
    drive(&nasm("int 20"), "m.run()").expect(1, &["did you mean `int 20h`?"]);
}

#[test]
fn an_hour_of_polling_the_serial_port_is_skipped() {
    let program = nasm("hook 1Ch, tick| until 3FDh, 1| ret| tick: iret");
    let script = function("m.run(ms = 3600000)| m.receive('x', serial = True)| m.run()");
    let folder = Folder::with(&[("a.asm", &program), ("a.star", &script)]);
    folder.asmlab("run a.asm --script a.star --report r.json").expect(0, &[]);
    assert_eq!(folder.json("r.json")["outcome"], "exited");
}

/// A run that is listening. It is killed if its test fails.
struct Listener {
    child: Child,
    messages: BufReader<ChildStderr>,
    address: String,
}

impl Listener {
    fn start(folder: &Folder, words: &str) -> Listener {
        let mut command = folder.command(&format!("run a.asm --listen 0 {words}"));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (mut messages, mut line) =
            (BufReader::new(child.stderr.take().unwrap()), String::new());
        messages.read_line(&mut line).unwrap();
        let address = line.split_whitespace().last().unwrap().to_owned();
        assert!(address.starts_with("127.0.0.1:"), "{line}");
        Listener { child, messages, address }
    }

    fn finish(mut self) -> Finished {
        let (mut stdout, mut stderr) = (String::new(), String::new());
        self.child.stdout.take().unwrap().read_to_string(&mut stdout).unwrap();
        self.messages.read_to_string(&mut stderr).unwrap();
        let status = self.child.wait().unwrap().code().unwrap();
        Finished { status, bytes: Vec::new(), stdout, stderr }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        _ = self.child.kill();
    }
}

#[test]
fn two_processes_play_over_loopback_and_one_replays_alone() {
    let folder = Folder::with(&[("a.asm", CHAT)]);
    let first = Listener::start(&folder, "--max-steps 100000000 --record a.replay");
    let second = folder.asmlab_typing(&format!("run a.asm --connect {}", first.address), "hi.");
    assert_holds(&second.expect(0, &[]).stdout, &["player 1", "1h1i1."]);
    assert_holds(&first.finish().expect(0, &[]).stdout, &["player 0", "1h1i1."]);
    let replayed = folder.asmlab_typing("debug a.replay", "goto 0\ncontinue\n");
    assert_holds(&replayed.stdout, &["1h1i1."]);
}

#[test]
fn strangers_and_bad_packets_are_dropped_and_a_partner_may_vanish() {
    let program = nasm("take: until 3FDh, 1| mov dx, 3F8h| in al, dx| int 29h| jmp take");
    let first = Listener::start(&Folder::with(&[("a.asm", &program)]), "");
    let mut stranger = TcpStream::connect(&first.address).unwrap();
    stranger.write_all(b"GET / HTTP/1.1\r\n\r\n").unwrap();
    assert_eq!(stranger.read(&mut [0; 16]).unwrap_or(0), 0);

    let mut partner = TcpStream::connect(&first.address).unwrap();
    partner.write_all(b"asmlab link 1\n").unwrap();
    partner.read_exact(&mut [0; 14]).unwrap();
    for packet in [&b"So"[..], b"", b"?what", b"Dshort", &[b'S'; 60_000], b"Sk"] {
        partner.write_all(&[&(packet.len() as u16).to_le_bytes(), packet].concat()).unwrap();
    }
    drop(partner);
    let finished = first.finish().expect(1, &["the other machine has gone"]);
    assert_eq!(finished.stdout, "ok");
}

#[test]
fn a_link_that_cannot_be_made_is_explained() {
    let folder = Folder::with(&[("a.asm", CHAT), ("a.s", "li $v0, 10\nsyscall")]);
    folder.asmlab("run a.asm --listen 70000").expect(2, &["does not end with a port"]);
    folder.asmlab("run a.s --listen 0").expect(2, &["has no network"]);
    let first = Listener::start(&folder, "");
    folder.asmlab(&format!("run a.asm --listen {}", first.address)).expect(2, &["cannot listen"]);
}
