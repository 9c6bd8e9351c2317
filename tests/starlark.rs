//! The language of scripts: Python's habits, and what one mistaken line may cost.

use crate::samples::MIPS;
use crate::support::{Finished, Folder, assert_holds};

const TOO_MUCH: &str = "too much memory";

/// With at most 1 GB of address space.
fn capped(folder: &Folder, words: &str) -> Finished {
    folder.shell(&format!("ulimit -v 1048576; asmlab {words}"))
}

fn run_file(script: &str) -> Finished {
    let folder = Folder::with(&[("a.s", &MIPS.next_key()), ("a.star", script)]);
    capped(&folder, "run a.s --script a.star")
}

/// `body` is in `main`, from line 2.
fn run(body: &str) -> Finished {
    run_file(&format!("def main(m):\n  {}\n", body.replace('\n', "\n  ")))
}

/// Each expression's `repr`, as Python gives it but for the quotes.
#[track_caller]
fn assert_values(cases: &[(&str, &str)]) {
    let lines: Vec<String> = cases.iter().map(|(code, _)| format!("print(repr({code}))")).collect();
    let printed = run(&lines.join("\n")).expect(0, &[]).stderr;
    let wanted: Vec<&str> = cases.iter().map(|&(_, value)| value).collect();
    assert_eq!(printed.lines().collect::<Vec<_>>(), wanted);
}

#[test]
fn pythons_functions_work() {
    assert_values(&[
        ("sum([1, 2.5])", "3.5"),
        ("[sum([True, False, True]), sum([[1]], [2])]", "[2, [2, 1]]"),
        ("[pow(2, 64), pow(3, 200, 1000007), pow(0, 0)]", "[18446744073709551616, 959082, 1]"),
        ("[pow(2, -1), pow(9, 0.5)]", "[0.5, 3.0]"),
        ("[divmod(-7, 2), round(2.5), round(1.256, 2), round(7)]", "[(-4, 1), 2, 1.26, 7]"),
        ("[hex(-255), bin(5), bin(0), oct(8)]", r#"["-0xff", "0b101", "0b0", "0o10"]"#),
        ("hex(1 << 64)", r#""0x10000000000000000""#),
        ("filter(None, [0, 1, '', None, 2])", "[1, 2]"),
        ("filter(lambda n: n % 2, [1, 2, 3])", "[1, 3]"),
        ("map(max, [1, 5], [2, 3, 4])", "[2, 5]"),
        ("[zip([1, 2], [3]), zip()]", "[[(1, 3)], []]"),
        ("len(set([1, 1, 2]))", "2"),
        ("[getattr('a', 'b', 7), getattr(struct(join = 1), 'join')]", "[7, 1]"),
        ("(lambda a, /, *, b: a + b)(1, b = 2)", "3"),
    ]);
}

#[test]
fn formats_take_widths_and_precisions() {
    assert_values(&[
        ("'%04x|%X|%#06x|%08b' % (26, 1 << 40, 26, 5)", r#""001a|10000000000|0x001a|00000101""#),
        ("'%5d|%-5d|%+05d|%.3d|%d' % (-1, 2, 3, 4, True)", r#""   -1|2    |+0003|004|1""#),
        ("'%.2f|%7.1f|%.1e|%f' % (2.5, -1, 0.00126, 1)", r#""2.50|   -1.0|1.3e-03|1.000000""#),
        ("'%3s|%-3s|%.1s|%c%c|%%' % ('a', 1, 'xy', 65, 'b')", r#""  a|1  |x|Ab|%""#),
        ("'%(n)d and %(n)x' % {'n': 10}", r#""10 and a""#),
        ("'%s' % [1] + '%s' % ((1,),)", r#""[1](1,)""#),
        ("f'{1 + len([2][:])} {\"a\"!r}' + '{1}{0}'.format(3, 4)", r#""2 \"a\"43""#),
    ]);
}

#[test]
fn a_file_may_loop_branch_and_recurse() {
    let script = "def depth(n):\n  return 1 + depth(n - 1) if n else 0\n\
                  for n in [1, 400]:\n  if n > 1:\n    print(depth(n), n, sep = '|')\n\
                  def main(m): pass";
    run_file(script).expect(0, &["400|400"]);
}

#[test]
fn what_starlark_lacks_is_explained() {
    for (line, advice) in [
        ("while True: pass", "`for _ in range"),
        ("print(m is None)", "`==`"),
        ("assert True", "`expect("),
        ("import random", "`randint`"),
        ("from random import randint", "`randint`"),
        ("print(math.pi)", "no modules"),
        ("try: pass", "check first with `if`"),
        ("raise ValueError()", "`fail(message)`"),
        ("class Case: pass", "`struct("),
        ("del m", "`items.pop(key)`"),
        ("yield 1", "add each to a list"),
        ("open('a')", "cannot open files"),
        ("global n", "list or dictionary"),
        ("print(2 ** 3)", "`pow(a, b)`"),
        ("print(1 < 2 < 3)", "`a < b and b < c`"),
        ("print('{0:04x}'.format(1))", "`\"%04x\" % value`"),
        ("print(f'{1:04x}')", "`\"%04x\" % value`"),
        ("print('1'.zfill(2))", "`\"%04x\" % value`"),
        ("print(f'{m=}')", "write the name out"),
        ("print('5%' % ())", "`%%`"),
        ("print('%d %d' % 1)", "more `%` fields than values"),
        ("print('%d' % (1, 2))", "fewer `%` fields than values"),
        ("sum(n for n in [1])", "square brackets"),
        ("print({1, 2})", "`set([1, 2])`"),
        ("print({1})", "`set([1, 2])`"),
        ("set([1]) <= set([1])", "`a.issubset(b)`"),
        ("set([1]).isdisjoint([1])", "`not a & b`"),
        ("set([1]).difference_update([1])", "`a -= b`"),
        ("expect(set([1]), 1)", "`sorted(...)`"),
        ("expect(range(1), 1)", "`list(...)`"),
        ("a = b = 0", "a line of its own"),
        ("a, *b = [1]", "only in a call"),
        ("a = [1]; a[:1] = []", "to replace a slice"),
        ("d = {}; d[1, 2] = 3", "`grid[(x, y)]`"),
        ("print({}[1, 2])", "`grid[(x, y)]`"),
        ("n: int = 1", "leave out the type"),
        ("def f() -> int: pass", "leave out the type"),
        ("print('a' 'b')", "put `+` between"),
        ("print(65_536)", "without `_`"),
        ("print(007)", "leave out the 0"),
        ("list('abc')", "`text.elems()`"),
        ("print(True + 1)", "`int(x)`"),
        ("print('a' + 1)", "`str(number)`"),
        ("int('12\\n')", "`text.strip()`"),
        ("print(type(1) == int)", "`type(x) == \"int\"`"),
        ("isinstance(1, int)", "`type(x) == \"int\"`"),
        ("[2, 1].sort()", "`items = sorted(items)`"),
        ("max([], default = 0)", "if items else"),
        ("'a b'.split(maxsplit = 1)", "leave out the name"),
        ("range(1 << 32)", "count from 0"),
        ("a = [1]; [a.append(n) for n in a]", "loop over a copy"),
        ("def f(): f()\nf()", "500 deep"),
    ] {
        run(line).expect(2, &["a.star:2:", advice]);
    }
    run_file("ALL = []\ndef main(m): ALL.append(1)").expect(2, &["a.star:2:", "`list(x)`"]);
    let folder = Folder::assignment(&MIPS.next_key(), "_key = 'a'");
    folder.write("lab/hidden.star", "test('a', stdin = _key)");
    folder.asmlab("test lab").expect(2, &["hidden.star:1:", "only in its own file"]);
}

#[test]
fn guards_change_no_result() {
    assert_values(&[
        ("((1) + (len('ab'))) * ((2) - len('abc'))", "-3"),
        ("[n for n in[1, 2, 3][1:]if(n) - len('ab')]", "[3]"),
        ("('a' + 'b') . join((['x', 'y'])[::-1]).split('b')", r#"["ya", "x"]"#),
        ("map('-'.join, [['a', 'b']]) + [('{a}'.format)(a = 1)]", r#"["a-b", "1"]"#),
        ("'aaa'.replace(*['a', 'bb', 2])", r#""bbbba""#),
        ("struct(format = lambda n: n + n).format(2)", "4"),
    ]);
    let body = "x = [3]; x[0] *= (1 + 1) # six\n(x)[0] <<= 1; x *= 2; expect(x, [12, 12])\n\
                at = [1, 0]; x[at.pop()] -= x[1]; expect([x, at], [[0, 12], [1]])\n\
                d = {1: 2}; same = d; d |= {3: 4}; expect(same, {1: 2, 3: 4})\n\
                s = set([1, 2]); same = s; s |= set([3]); s -= set([1]); s ^= set([4]); s &= s\n\
                expect(list(same), [2, 3, 4])\n\
                same = x; x += 5, 6; expect(same, [0, 12, 5, 6])\n\
                s = '%d%02d'; s %= 1, 2; expect(s, '102')";
    run(body).expect(0, &[]);
    // Their own calls are not counted.
    run("n = 0\nfor i in range(700000): n += i - i").expect(0, &[]);
}

#[test]
fn an_item_is_read_before_what_changes_it_is_worked_out() {
    let body = "x = [1, 2, 10, 3]; x[-2] -= x.pop(); expect(x, [1, 7, 10])\n\
                if x: x[-1] *= x.pop(); expect(x, [1, 100])\n\
                ((x)[ # first\n0]) ^= x.pop(); expect(x, [101])\n\
                d = {(1, 2): 3}; d[(1, 2)] *= d.pop((1, 2)); expect(d[(1, 2)], 9)";
    run(body).expect(0, &[]);
    run("x = [1]\nx[3] *= 2").expect(2, &["a.star:3:8", "out of bound"]);
}

#[test]
fn a_shift_does_not_wrap_at_32_bits() {
    assert_values(&[
        ("[1 << 31, 255 << 24, -3 << 30]", "[2147483648, 4278190080, -3221225472]"),
        ("[f'{1 << 31}', (lambda n = 1 << 31: n)()]", r#"["2147483648", 2147483648]"#),
    ]);
    run("n = 1; x = [1, 1]; n <<= 31; x[0] <<= 31; (x[1]) <<= 31; expect(x + [n], [0x80000000] * 3)")
        .expect(0, &[]);
}

#[test]
fn no_name_of_a_script_stands_in_for_a_guard() {
    let body = "def _percent(a, b): return 100 * a // b\n_made, _shown, _multiply = 1, 2, 3\n\
                expect(f'{17 % 5 + _percent(1, 4)}', '27')";
    run(body).expect(0, &[]);
    run("_asmlab_made = 1").expect(2, &["a.star:2:3", "cannot start with `_asmlab`"]);
}

#[test]
fn a_long_loop_may_make_small_values() {
    run("for i in range(500000): n = {0: 1, 1: 2, 2: 3, 3: i}[i & 3]").expect(0, &[]);
    run("for i in range(700000): words = 'a b'.split()").expect(0, &[]);
}

#[test]
fn an_abort_with_no_script_running_is_left_alone() {
    let folder = Folder::with(&[("a.s", &MIPS.next_key())]);
    let abort = "ulimit -c 0; sleep 2 | timeout --preserve-status -s ABRT 1 asmlab run a.s";
    folder.shell(abort).expect(134, &[]);
}

#[test]
fn an_error_shows_the_line_as_it_was_written() {
    let line = "x = 'é'[:] + ','.join([]); x *= 2; x[:] + 1 + m.output()";
    run(line).expect(2, &["a.star:2:38", line]);
    run("expect('a'[:] + 'b', {1: 2})").expect(1, &["(a.star:2: expect('a'[:] + 'b', {1: 2}))"]);
    let folder = Folder::assignment(
        &MIPS.next_key(),
        "test('a', script = lambda m: 'é'[:] + reference('a'))",
    );
    folder.write("lab/starter/main.asm", MIPS.program(&[]));
    folder.asmlab("handout lab -o out").expect(0, &[]);
    assert!(
        folder.json("out/reference.json")["tests"]["a"]["values"]["tests.star:1:39"].is_array()
    );
}

#[test]
fn no_one_operation_may_take_all_the_memory() {
    let text = "s = 'a' * 1000000; many = [s] * 5000";
    for line in [
        "s.join(many)",
        "map(s.join, [many])",
        "getattr(s, 'join')(many)",
        "s.replace('a', s)",
        "str(many)",
        "repr({1: struct(a = many)})",
        "print(many)",
        "fail(*many)",
        "'%s' * 5000 % tuple(many)",
        "('%9999d' * 500000) % ((1,) * 500000)",
        "f = '%s'; f %= many",
        "('{0}' * 5000).format(s)",
        "f'{many}'",
        "[s + s for _ in many]",
        "[s[1:] for _ in many]",
        "[m.type(s) for _ in many]",
        "s * 5000",
        "many[randint(0, 0)] *= 5000",
        "map(list, [[0] * 1000000] * 5000)",
        "zip(*[[0] * 1000000] * 5000)",
        "sum([[0] * 1000000] * 5000, [])",
        "list(''.join([s] * 20).elems())",
    ] {
        run(&format!("{text}\n{line}")).expect(2, &["a.star:3:", TOO_MUCH]);
    }
    run("list(range(2000000000))").expect(2, &["a.star:2:", "range is too long"]);
    let inputs = format!("{text}\nfor n in range(5000): test(str(n), stdin = s)");
    capped(&Folder::assignment(&MIPS.next_key(), &inputs), "test lab")
        .expect(2, &[":2:", TOO_MUCH]);
}

#[test]
fn dictionaries_sets_and_long_numbers_are_counted() {
    let all = "d = {n: n for n in range(50000)}; s = set(d); a = 3";
    for (line, reason) in [
        ("dict(d)", TOO_MUCH),
        ("{}.update(d)", TOO_MUCH),
        ("s.union([1])", TOO_MUCH),
        ("s -= set([-n])", TOO_MUCH),
        ("a += a", "number is too large"),
        ("a *= a", "number is too large"),
        ("a = pow(a, 1000)", "number is too large"),
    ] {
        run(&format!("{all}\nfor n in range(1000000): {line}")).expect(2, &["a.star:3:", reason]);
    }
    let fill = (0..16).map(|at| format!("d[{at}][n] = 1; ")).collect::<String>();
    run(&format!("d = [{{}} for _ in range(16)]\nfor n in range(2000000000): {fill}"))
        .expect(2, &["a.star:3:", TOO_MUCH]);
}

#[test]
fn a_deep_value_is_refused_where_it_would_overflow_the_stack() {
    let deep = "_a = []\nfor _ in range(500000): _a = [_a]\n";
    run_file(&format!("{deep}def main(m): pass")).expect(2, &["a.star:1:", "over 1000 deep"]);
    run(&format!("{deep}print(_a)")).expect(2, &["a.star:4:", "over 1000 deep"]);
    run("a = []\nfor _ in range(50): a = [a, a]\nstr(a)").expect(2, &["a.star:4:", TOO_MUCH]);
    run_file("a = []\nfor _ in range(999): a = [a]\ndef main(m): print(len(str(a)))")
        .expect(0, &["2000"]);
    // No guard sees this, since it is Starlark that writes the list out, for an error of its own.
    run(&format!("{deep}m.type(_a)")).expect(2, &["a.star:4: asmlab had to stop"]);
}

#[test]
fn a_hand_in_whose_output_makes_a_script_greedy_fails_alone() {
    let printing = |count: u32| {
        let lines = "li $a0, 97\nli $v0, 11\nmore: syscall\naddi $t0, $t0, -1\nbgtz $t0, more";
        format!(".text\nmain: li $t0, {count}\n{lines}\nli $v0, 10\nsyscall\n")
    };
    let script = "def check(m):\n  m.run()\n  m.output().replace('a', m.output())\n\
                  test('squares', script = check)\ntest('prints', matches = 'a')";
    let folder = Folder::assignment(&printing(2), script);
    folder.write("class/ann/main.asm", printing(2));
    folder.write("class/bob/main.asm", printing(60_000));
    capped(&folder, "grade lab class -o marks").expect(0, &["The mean is 75%"]);
    assert_holds(&folder.json("marks/results.json").to_string(), &[TOO_MUCH, "tests.star:3:"]);
}
