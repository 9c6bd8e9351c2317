//! The run-time checks and the profile. In a source here, `|` ends a line, and `!` marks a line at
//! which there must be a finding.

use serde_json::Value;

use crate::support::{Folder, assert_holds, message, outcomes};

fn lines(source: &str) -> String {
    source.replace('!', "").replace('|', "\n") + "\n"
}

fn mips(text: &str) -> String {
    text.replace("EXIT", "li $v0, 10|syscall")
}

fn lc3(text: &str) -> String {
    format!(".ORIG x3000|{text}|.END")
}

fn exe(data: &str, code: &str) -> String {
    let code = code.replace("SET_DS", "mov ax, @data|mov ds, ax");
    let code = code.replace("EXIT", "mov ax, 4c00h|int 21h");
    format!(".model small|.stack 100h|.data|{data}|.code|go:|{code}|end go")
}

fn x86(code: &str) -> String {
    exe("one dw 1|blank dw ?|copy dw 0", &format!("SET_DS|{code}"))
}

/// Installs `tick` as the timer's handler, waits for a tick, and puts the old one back.
fn with_tick(handler: &str) -> String {
    x86(&format!(
        "mov ax, 3508h|int 21h|push ds|push cs|pop ds|mov dx, offset tick|mov ax, 2508h|int 21h|\
         pop ds|idle: cmp copy, 0|je idle|push es|pop ds|mov dx, bx|mov ax, 2508h|int 21h|EXIT|\
         tick: inc copy|{handler}"
    ))
}

/// The checks' findings and standard error. The run must be just as it is without them.
#[track_caller]
fn run(source: &str, options: &str) -> (Vec<(String, u64)>, String) {
    let folder = Folder::with(&[("a.asm", &lines(source))]);
    let words = format!("run a.asm --seed 1 --max-steps 3000000 {options} --report");
    let [checked, plain] = ["c.json --check", "p.json"]
        .map(|rest| folder.asmlab_typing(&format!("{words} {rest}"), "k"));
    let [mut report, mut usual] = ["c.json", "p.json"].map(|name| folder.json(name));
    assert_ne!(report["outcome"], "build-error", "{}", checked.stderr);
    let [found, anyway] = [&mut report, &mut usual].map(|own| own["findings"].take());
    assert_eq!((&report, checked.bytes, checked.status), (&usual, plain.bytes, plain.status));
    let is_new = |finding: &&Value| !anyway.as_array().unwrap().contains(finding);
    let placed =
        |own: &Value| (own["check"].as_str().unwrap().into(), own["line"].as_u64().unwrap());
    (found.as_array().unwrap().iter().filter(is_new).map(placed).collect(), checked.stderr)
}

#[track_caller]
fn finds_with(options: &str, check: &str, source: &str, phrases: &[&str]) {
    let marked = (1..).zip(source.split('|')).filter(|(_, line)| line.contains('!'));
    let expected: Vec<(String, u64)> = marked.map(|(line, _)| (check.into(), line)).collect();
    let (found, stderr) = run(source, options);
    assert_eq!(found, expected, "{stderr}");
    assert_holds(&stderr, phrases);
}

#[track_caller]
fn finds(check: &str, source: &str, phrases: &[&str]) {
    finds_with("", check, source, phrases);
}

#[track_caller]
fn is_clean(source: &str) {
    finds("", source, &[]);
}

#[test]
fn an_unset_register_is_traced_through_copies_and_reported_once() {
    let check = "uninitialised";
    let source = "move $t1, $t0|sw $t1, -4($sp)|again: lw $t2, -4($sp)|addi $t2, $t2, 1|\
                  !beq $t2, 7, out|beq $t2, 8, out|out: EXIT";
    finds(check, &mips(source), &["which way this goes depends on $t0, which was never"]);
    finds(check, &mips("add.s $f12, $f2, $f2|li $v0, 2|!syscall|EXIT"), &["$f2"]);
    finds(check, &lc3("ST R3, KEEP|LD R1, KEEP|!BRz DONE|DONE HALT|KEEP .FILL 1"), &["R3"]);
    finds(check, &lc3("ADD R0, R2, #5|!OUT|HALT"), &["R2"]);
    finds(check, &x86("push si|pop bx|!mov al, [bx]|EXIT"), &["address", "SI"]);
    finds(check, &x86("mov cl, 3|again: nop|!loop again|EXIT"), &["CH, which"]);
    finds(check, &x86("mov ah, 2|!int 21h|EXIT"), &["DX"]);
}

#[test]
fn unset_memory_is_named_with_the_line_that_read_it() {
    let check = "uninitialised";
    let source = mips("addi $sp, $sp, -8|lw $a0, 0($sp)|li $v0, 1|!syscall|EXIT");
    finds(check, &source, &["0x7fffeff4", "it was read at line 2"]);
    let source = lc3("LD R1, COUNT|ADD R1, R1, #1|!BRp DONE|DONE HALT|COUNT .BLKW 1");
    finds(check, &source, &["`COUNT`", "read at line 2", "line 6 only sets memory aside"]);
    let copied = "push ds|pop es|lea si, blank|lea di, copy|mov cx, 2|rep movsb|cmp copy, 0";
    finds(check, &x86(&format!("{copied}|!je done|done: EXIT")), &["`blank`", "read at line 16"]);
    let source = "org 100h|mov dx, text|mov ah, 9|!int 21h|ret|text resb 2|db '$'";
    finds(check, source, &["`text`"]);
}

#[test]
fn clearing_saving_and_being_given_a_value_are_not_uses() {
    is_clean(&mips(
        ".data|zeros: .space 8|.text|xor $t0, $t0, $t0|sub $t1, $t1, $t1|and $t2, $t2, $0|\
         sw $s0, -4($sp)|lw $s0, -4($sp)|add $t5, $t6, $t7|lw $t3, zeros|bne $t0, $t1, out|\
         bne $t2, $t3, out|li $v0, 30|syscall|beqz $a1, out|out: EXIT",
    ));
    is_clean(&lc3(
        "AND R1, R1, #0|BRp DONE|ST R2, KEEP|LD R2, KEEP|GETC|OUT|DONE HALT|KEEP .BLKW 1",
    ));
    is_clean(&x86(
        "sub bx, bx|jnz done|pushf|push si|pop si|popf|mov dl, 'a'|cmp dl, 'b'|je done|mov ah, 1|\
         int 21h|mov byte ptr blank, al|cmp byte ptr blank, 0|je done|and di, 1|cmp di, 2|done: EXIT",
    ));
}

#[test]
fn finit_gives_the_control_word_a_value() {
    is_clean(&exe(
        "old dw ?|new dw ?",
        "SET_DS|fldcw old|finit|fnstcw new|cmp new, 37Fh|jne done|nop|done: EXIT",
    ));
}

#[test]
fn fcomi_gives_the_flags_a_value() {
    is_clean(&exe("old dw ?", "SET_DS|cmp old, 1|fld1|fldz|db 0DBh, 0F1h|jne done|nop|done: EXIT"));
}

#[test]
fn a_number_loaded_over_one_that_was_never_set_has_a_value() {
    is_clean(&exe(
        "never dt ?|copy dt 0|whole dw 3",
        "SET_DS|fld never|finit|fild whole|fstp copy|cmp word ptr copy, 0|jne done|nop|done: EXIT",
    ));
}

#[test]
fn a_register_that_is_not_restored() {
    let check = "register-not-restored";
    let outer = "outer: move $t9, $ra|jal inner|move $ra, $t9|jr $ra";
    let source = format!("li $s0, 1|jal outer|EXIT|{outer}|inner: li $s0, 2|!jr $ra");
    finds(check, &mips(&source), &["`inner` returns with $s0 changed"]);
    let source =
        "LD R1, ONE|JSR WORK|HALT|WORK ST R1, KEEP|ADD R1, R1, R1|!RET|ONE .FILL 1|KEEP .BLKW 1";
    finds(check, &lc3(source), &["`WORK` saves R1"]);
    let source = "mov bx, 1|mov cx, 2|call work|EXIT|work: push bx|push cx|pop bx|pop cx|!ret";
    finds(check, &x86(source), &["`work` saves CX and BX", "exchanged"]);
    finds(check, &with_tick("mov al, 20h|out 20h, al|!iret"), &["`tick`", "AX changed"]);

    // A global variable, and results.
    is_clean(&lc3(
        "AND R2, R2, #0|LD R1, ONE|JSR WORK|HALT|WORK ST R1, KEEP|ADD R1, R2, #2|RET|ONE .FILL 1|KEEP .BLKW 1",
    ));
    is_clean(&mips(
        "jal start|jal step|EXIT|start: li $s0, 1|jr $ra|step: addi $s0, $s0, 1|jr $ra",
    ));
    is_clean(&x86("mov ax, 1|mov bx, 2|call swap|EXIT|swap: xchg ax, bx|ret"));
}

#[test]
fn a_stack_that_is_not_restored() {
    let check = "stack-not-restored";
    let source = "jal work|EXIT|work: addi $sp, $sp, -8|sw $ra, 0($sp)|addi $sp, $sp, 4|!jr $ra";
    finds(check, &mips(source), &["`work` returns with 4 bytes still on the stack"]);
    finds(check, &mips(&source.replace("$sp, 4", "$sp, 12")), &["4 bytes too many"]);
    let source = "LD R6, TOP|JSR WORK|HALT|WORK ADD R6, R6, #-1|STR R7, R6, #0|LDR R7, R6, #0|!RET|\
                  TOP .FILL x4000";
    finds(check, &lc3(source), &["1 word still on the stack"]);
    finds(check, &x86("call work|EXIT|work: mov ax, 500h|push ax|!ret"), &["2 bytes still"]);

    // The routine pops its argument.
    is_clean(&mips("addi $sp, $sp, -4|sw $0, 0($sp)|jal work|EXIT|work: addi $sp, $sp, 4|jr $ra"));
    is_clean(&x86("push one|call work|EXIT|work: ret 2"));
}

#[test]
fn a_return_to_the_wrong_place() {
    let check = "wrong-return";
    let source = mips("jal outer|EXIT|outer: jal inner|!jr $ra|inner: jr $ra");
    finds(check, &source, &["`outer` returns to just after line 4", "must save $ra"]);
    finds(check, &lc3("JSR SHOW|HALT|SHOW LD R0, STAR|OUT|!RET|STAR .FILL x2A"), &["R7"]);
    let source = x86("call work|EXIT|work: mov bp, sp|mov word ptr [bp], 700h|!ret");
    finds(check, &source, &["`work` returns to", "called from line 11"]);

    // A jump by way of the stack, a return past an error's exit, and leaving two routines at once.
    is_clean(&x86("call work|EXIT|work: mov ax, offset on|push ax|ret|on: ret"));
    is_clean(&lc3("JSR WORK|HALT|HALT|WORK ADD R7, R7, #1|RET"));
    is_clean(&x86("call outer|EXIT|outer: call inner|ret|inner: pop ax|ret"));
}

#[test]
fn calls_are_followed_through_delay_slots() {
    let source = "li $s0, 1|jal work|nop|EXIT|work: addiu $sp, $sp, -8|jr $ra|addiu $sp, $sp, 8";
    finds_with("--set delayed_branches", "", &mips(source), &[]);
    let source = source.replace("jr $ra|addiu $sp, $sp, 8", "!jr $ra|nop");
    finds_with("--set delayed_branches", "stack-not-restored", &mips(&source), &[]);
}

#[test]
fn running_into_data() {
    let check = "ran-data";
    finds(check, &mips(".data|count: .word 1|.text|la $t0, count|!jr $t0"), &["`count`"]);
    let source = lc3("!AND R0, R0, #0|FIRST .FILL 5|SECOND .FILL 6|HALT");
    finds(check, &source, &["runs the variable `FIRST`"]);
    finds(check, &x86("!nop|count db 90h|EXIT"), &["`count`"]);
    is_clean(&x86("nop|db 90h|EXIT"));
}

#[test]
fn overwriting_code() {
    let check = "overwrote-code";
    let source = mips("la $t0, last|!sw $0, 0($t0)|last: nop|EXIT");
    finds(check, &source, &["own code, at line 3"]);
    finds_with("--set self_modifying", check, &source, &[]);
    finds(check, &lc3("AND R0, R0, #0|FIRST LEA R1, FIRST|!STR R0, R1, #0|HALT"), &["line 3"]);
    finds(check, &x86("push cs|pop es|mov di, offset go|mov cx, 2|!rep stosb|EXIT"), &["line 9"]);
}

#[test]
fn stack_overflow() {
    let check = "stack-overflow";
    let source = "deeper: addi $sp, $sp, -64|!sw $ra, 0($sp)|jal deeper";
    finds(check, source, &["the last of `deeper`"]);
    let source = "LEA R6, TOP|AND R0, R0, #0|MORE ADD R6, R6, #-1|!STR R0, R6, #0|LD R1, SUM|\
                  BRp MORE|HALT|SUM .FILL 1|STACK .BLKW 8|TOP .FILL 0";
    finds(check, &lc3(source), &["into `SUM`"]);
    finds(check, &x86("deeper:|!call deeper"), &["the last of `deeper`"]);
    let own_segment = "pile segment stack|dw 16 dup (?)|pile ends|code segment|assume cs:code|\
                       go: mov cx, 17|!more: push cx|loop more|mov ax, 4c00h|int 21h|code ends|end go";
    finds(check, own_segment, &["pushes more than it pops"]);
    is_clean(&own_segment.replace("17|!", "12|"));
}

#[test]
fn ds_never_set() {
    finds("ds-not-set", &exe("one dw 1", "!mov ax, one|mov bx, one|EXIT"), &["@data"]);
    finds("ds-not-set", &exe("hi db 'Hi$'", "lea dx, hi|mov ah, 9|!int 21h|EXIT"), &[]);
    finds("uninitialised", &x86("lea di, copy|!stosw|EXIT"), &["this uses ES"]);
    is_clean("#make_bin#|jmp go|one db 1|go: mov al, one|hlt");
    // The arguments, and the old way out.
    is_clean(&exe("one dw 1", "push ds|xor ax, ax|push ax|mov cl, ds:[80h]|SET_DS|inc one|retf"));
}

#[test]
fn what_a_handler_and_its_program_must_put_back() {
    finds("no-end-of-interrupt", &with_tick("!iret"), &["`tick`", "port 20h"]);
    is_clean(&with_tick("push ax|mov al, 20h|out 20h, al|pop ax|iret"));
    let source = "push cs|pop ds|mov dx, offset hook|mov ax, 251Ch|int 21h|mov ax, 4c00h|!int 21h|hook: iret";
    finds("vector-not-restored", &x86(source), &["1Ch (`hook`)"]);
    let source = "mov al, 36h|out 43h, al|mov al, 0|out 40h, al|mov al, 40h|out 40h, al|mov ax, 4c00h|!int 21h";
    finds("timer-not-restored", &x86(source), &["72.8 times a second"]);
}

#[test]
fn a_comment_silences_a_line_or_a_routine() {
    is_clean(&mips("beqz $t0, out # nocheck|out: EXIT"));
    is_clean(&lc3("LD R0, COUNT|BRz DONE|DONE HALT|COUNT .BLKW 1 ; NOCHECK"));
    let routines = "li $s0, 1|jal first|jal second|EXIT|# nocheck: register-not-restored|first: li $s0, 2|\
                    !beqz $t0, on|on: jr $ra|second: # nocheck, as it is only a test|beqz $t1, off|off: jr $ra";
    finds("uninitialised", &mips(routines), &["$t0"]);
}

const SUM: &str = "li $a0, 3|jal sum|move $a0, $v0|li $v0, 1|syscall|li $v0, 10|syscall|\
                   sum: li $v0, 0|more: add $v0, $v0, $a0|addi $a0, $a0, -1|bgtz $a0, more|jr $ra|\
                   unused: nop|jr $ra";

#[test]
fn a_test_can_ask_for_checks() {
    let tests = "test('plain')\ntest('all', check = True)\ntest('some', check = ['wrong-return'])\n\
                 def look(m):\n  m.run()\n  expect([(f.check, f.line) for f in m.findings()], [])\n\
                 test('script', script = look)\n\
                 def call(m):\n  m.call('sum', a0 = 2, returns = ['v0'])\n\
                 test('call', script = call, check = True)";
    let folder = Folder::assignment(&lines(SUM), tests);
    folder.mark(&lines(SUM), 0);
    let marks = folder.mark(&lines(&SUM.replace("li $v0, 0", "nop")), 1);
    assert_eq!(outcomes(&marks), ["passed", "wrong", "passed", "wrong", "passed"]);
    assert_holds(message(&marks, 1), &["depends on $v0", "main.asm:5"]);
    assert_holds(message(&marks, 3), &["uninitialised"]);

    folder.write("lab/tests.star", "test('a', check = 'uninitialized')");
    folder.asmlab("test lab").expect(2, &["no check called", "uninitialised"]);
}

#[test]
fn the_profile_gives_steps_by_routine_and_line() {
    let folder = Folder::with(&[("a.asm", &lines(SUM))]);
    let phrases =
        ["Profile of 18 steps", "11  61.1%  sum", "a.asm:9  more: add", "2 of 14", "a.asm: 13-14"];
    assert_eq!(
        folder.asmlab("run a.asm --profile --report r.json").expect(0, &phrases).stdout,
        "6"
    );
    let profile = &folder.json("r.json")["profile"];
    assert_eq!(
        (&profile["lines"][8]["line"], &profile["lines"][8]["steps"]),
        (&9.into(), &3.into())
    );
    assert_eq!(profile["routines"][0]["name"], "sum");
}

#[test]
fn the_bundled_games_are_played_with_no_findings() {
    let script = "def main(m):\n\
                  \x20 for key in ['3', 'enter', '1', '5', 'space', 's', 'a', 'w', 'd'] * 2:\n\
                  \x20   m.press(key)\n\
                  \x20   m.run(ms = 100)\n\
                  \x20 expect([finding.message for finding in m.findings()], [])";
    let folder = Folder::with(&[("play.star", script)]);
    for game in ["litecycles", "maze", "pacman", "tictactoe", "shoplifter"] {
        folder.asmlab(&format!("run {game} --check --seed 1 --script play.star")).expect(0, &[]);
    }
}

#[test]
fn a_profile_lists_very_many_routines() {
    let calls: String = (0..20_000).map(|number| format!("jal f{number}\n")).collect();
    let routines: String = (0..20_000).map(|number| format!("f{number}: jr $ra\n")).collect();
    let folder = Folder::with(&[("a.s", &format!("main: {calls}li $v0, 10\nsyscall\n{routines}"))]);
    folder.asmlab("run a.s --profile --report r.json").expect(0, &[]);
    assert_eq!(folder.json("r.json")["profile"]["routines"].as_array().unwrap().len(), 20_001);
}
