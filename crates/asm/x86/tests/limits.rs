//! Sources that would hang, overflow the stack or eat memory get one quick error.

use crate::build_one;

const RUNAWAY: &str = "this never stops expanding";
const TOO_DEEP: &str = "this is too long or too deeply nested";
const TOO_LARGE: &str = "this makes the segment larger than 64 KB";

#[test]
fn each_gets_one_error() {
    let cases: [(String, &str); _] = [
        ("again macro\nagain\nendm\nagain".into(), RUNAWAY),
        ("grow macro x\ngrow <x x x x>\nendm\ngrow 1".into(), RUNAWAY),
        ("grow macro x\ngrow x&x\nendm\ngrow a".into(), RUNAWAY),
        ("f macro\nexitm <f()>\nendm\ndb f()".into(), RUNAWAY),
        ("f macro\ndb f()\nexitm <1>\nendm\ndb f()".into(), RUNAWAY),
        (".model tiny\nwhile 1\nendm".into(), RUNAWAY),
        (".model tiny\nx textequ <x>\ndb x".into(), RUNAWAY),
        ("%macro again 0\nagain\n%endmacro\nagain".into(), RUNAWAY),
        (".model tiny\nwhile 1\nmvo ax, 1\nendm".into(), "`mvo` is not an instruction"),
        ("again macro\n:top\ngoto top\nendm\nagain".into(), RUNAWAY),
        (
            format!(".model tiny\n.code\ndb {}1{}", "@CatStr(".repeat(9000), ")".repeat(9000)),
            RUNAWAY,
        ),
        ("%rep 99999999\n%push\n%endrep".into(), RUNAWAY),
        ("%define s 'ab'\n%rep 99\n%strcat s s s\n%endrep".into(), RUNAWAY),
        (format!("bits 16\ndb {}1", "1 ? 1 : ".repeat(100_000)), TOO_DEEP),
        ("%rep 99999999999\n%endrep".into(), RUNAWAY),
        ("include main.asm".into(), "`main.asm` includes itself"),
        ("include nowhere.inc\nmov ax, missing".into(), "cannot find the file `nowhere.inc`"),
        ("open macro\nmov ax, 1".into(), "this `macro` has no `endm`"),
        (".model tiny\ncomment *\nmov ax, 1".into(), "this comment never ends"),
        ("db 60000 dup (60000 dup (60000 dup (0)))".into(), TOO_LARGE),
        (
            ".model tiny\n.code\nrept 99999\ndb 0 dup (60000 dup (0))\nendm".into(),
            "the program is too large",
        ),
        ("times 99999999999 db 0".into(), TOO_LARGE),
        ("db 40000 dup (0)\n".repeat(50), TOO_LARGE),
        (format!("db {}1", "(".repeat(100_000)), TOO_DEEP),
        (format!("db 1{}", "+1".repeat(100_000)), TOO_DEEP),
        (format!("db {}1", "1 dup (".repeat(100_000)), TOO_DEEP),
        (format!(".model tiny\n.code\n.if {}1\n.endif", "!(".repeat(100_000)), TOO_DEEP),
        ("a: db (b - a + 1) dup (0)\nb:".into(), "this has no settled value"),
        (".model flat\n.code\nmov eax, missing".into(), "this is a 32-bit or 64-bit program"),
    ];
    for (source, expected) in cases {
        let (build, start): (_, String) = (build_one(&source), source.chars().take(60).collect());
        let errors = build.errors();
        assert!(
            matches!(errors[..], [only] if only.starts_with(expected)),
            "{start:?}: {errors:?}"
        );
    }
}

/// Each jump is pushed out of reach by the next one's growing, which would take a pass apiece.
#[test]
fn a_long_chain_of_growing_jumps_settles() {
    let link = |n: u32| format!("jmp j{n}\nj{}: db 125 dup (0)\n", n - 1);
    let chain: String = (1..=100).map(link).collect();
    let bytes = build_one(format!("{chain}db 9 dup (0)\nj100:")).com();
    assert_eq!((&bytes[..3], bytes.len()), (&[0xe9, 0x80, 0x00][..], 100 * 128 + 9));
}
