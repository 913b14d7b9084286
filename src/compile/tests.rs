use std::fmt;

use super::*;

fn compiled(text: &str, mode: Mode) -> SyntaxResult<Rc<Code>> {
    let source = Rc::new(Source { file_name: "<test>".into(), text: text.into() });
    compile(source, mode, Options::default(), Stop::never()).map(|(code, _)| code)
}

/// Follows every path, and checks what the VM takes on trust: that each instruction is always reached with the same
/// depth of stack and the same number of exceptions being handled, and that both are used up on return.
fn verify(code: &Code) {
    let mut seen = vec![None; code.ops.len()];
    let mut pending = vec![(0, 0, 0)];
    while let Some((address, depth, handling)) = pending.pop() {
        let context = fmt::from_fn(|out| write!(out, "at {address} in {}:\n{}", code.qualname, Disassembly(code)));
        if let Some(earlier) = seen[address].replace((depth, handling)) {
            assert_eq!(earlier, (depth, handling), "{context}");
            continue;
        }
        let mut op = code.ops[address];
        let floor = depth - i64::from(op.stack_effect(false).0);
        assert!(floor >= 0 && depth <= code.max_stack.into(), "{context}");
        if let Some(handler) = code.handler_for(address as u32) {
            assert!(i64::from(handler.depth) <= floor && i64::from(handler.handling) <= handling, "{context}");
            pending.push((handler.target.0 as usize, handler.depth.into(), i64::from(handler.handling) + 1));
        }
        match op {
            Op::Return { .. } => assert_eq!((floor, handling), (0, 0), "{context}"),
            Op::LeaveHandler | Op::LoadHandled | Op::Propagate | Op::JumpUnlessCaught { .. } => {
                assert!(handling > 0, "{context}");
            }
            _ => {}
        }
        if let Some(&mut target) = op.target() {
            pending.push((target.0 as usize, depth + op.depth_change(true), handling));
        }
        if op.falls_through() {
            pending.push((address + 1, depth + op.depth_change(false), handling - i64::from(op == Op::LeaveHandler)));
        }
    }
    code.children.iter().for_each(|child| verify(child));
}

/// The instructions of the first function in `text`.
fn listing(text: &str) -> Vec<String> {
    let code = compiled(text, Mode::Module).unwrap().children[0].clone();
    let row = |op: &Op| format!("{} {}", op.name(), fmt::from_fn(|out| op.show_operands(&code, out)));
    code.ops.iter().map(|op| row(op).trim_end().to_owned()).collect()
}

/// Each `S` stands for a block, and each `E` for an expression.
const COMPOUND_STATEMENTS: &[&str] = &[
    "if E:S\nelif E:S\nelse:S",
    "if E:S",
    "while E:S\nelse:S",
    "for a, *b in E:S\nelse:S",
    "for a in E:S",
    "try:S\nexcept E as e:S\nexcept:S\nelse:S",
    "try:S\nfinally:S",
    "try:S\nexcept E:S\nfinally:S",
    "with E as a, E:S",
    "match E:\n case [a, 1, *b] | (b, a) if E:S\n case {'k': K(a, z=2), **b}:S\n case [*_, (1 | None) as a]:S",
    "match E:\n case K() | [_, _] | {}:S\n case a:S",
];
const SIMPLE_STATEMENTS: &[&str] = &[
    "break",
    "continue",
    "return E",
    "return",
    "raise E from E",
    "assert E, E",
    "a = b.c = E",
    "a, b = E, E",
    "a[E], b.c, g = E, E, E",
    "a[E] += E",
    "g.c *= E",
    "del b, a[E]",
    "import x.y as g",
    "def h[T: int](p: T = E, *, q=E): return a",
    "class C[T](a, *g, k=b):\n x: T = a\n def m(self): super().m(b)",
    "type A[*T] = a",
];
const EXPRESSIONS: &[&str] = &[
    "a",
    "g",
    "0",
    "True",
    "(E + E * 2)",
    "(E and E or not E)",
    "(E if E else E)",
    "(E < a <= E not in [1, 2])",
    "(b := E)",
    "(yield E)",
    "g(E, *a, k=E, **b)",
    "a.m(E, k=E)",
    "{E: E, **g}",
    "[E, *a][E:]",
    "f'{E!r:{a}} '",
    "[lambda: i for i in a if i for j in g]",
    "{i: a for i in g}",
    "(i for i in a)",
];

fn expand(template: &str, indent: usize, fuel: u32, random: &mut fastrand::Rng) -> String {
    let mut text = String::new();
    for (index, line) in template.lines().enumerate() {
        text += &format!("{}{}", if index > 0 { "\n" } else { "" }, " ".repeat(indent));
        for c in line.chars() {
            let choices = match c {
                'E' if fuel == 0 => &EXPRESSIONS[..4],
                'E' => EXPRESSIONS,
                'S' if fuel == 0 || random.bool() => SIMPLE_STATEMENTS,
                'S' => COMPOUND_STATEMENTS,
                _ => {
                    text.push(c);
                    continue;
                }
            };
            let (choice, fuel) = (choices[random.usize(..choices.len())], fuel.saturating_sub(1));
            text += &match c {
                'E' => expand(choice, 0, fuel.min(1), random).replace("{{", "{ {"),
                _ => format!("\n{}", expand(choice, indent + 2, fuel, random)),
            };
        }
    }
    text
}

#[test]
fn stack_depths_agree_on_every_path() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1500 {
        let text = expand("def f(a):\n b = 0\n for _ in g:S", 0, 4, &mut random);
        verify(&compiled(&text, Mode::Module).unwrap_or_else(|error| panic!("{error} in\n{text}")));
    }
}

#[test]
fn a_loop_on_locals_is_fully_fused() {
    let expected = [
        "Store from: 0, to: total",
        "GetIter iterable: items",
        "Jump target: 5",
        "JumpIfCompare op: <, when: true, left: item, right: 1000000007, target: 5",
        "InPlace op: +, left: total, right: item, to: total",
        "ForIter to: item, body: 3",
        "Return value: total",
    ];
    let text = "def f(items):\n total = 0\n for item in items:\n  \
        if item < 10**9 + 7: continue\n  total += item\n return total";
    assert_eq!(listing(text), expected);
}

#[test]
fn a_variable_is_read_late_only_if_nothing_can_tell() {
    let is_read_late = |text| listing(text).iter().any(|row| row.starts_with("Binary op: +, left: "));
    assert!(is_read_late("def f(a): return a + g()"));
    assert!(!is_read_late("def f(): return a + g()"));
    assert!(!is_read_late("def f(a): return a + g(a := 1)"));
    assert!(!is_read_late("def f(c):\n if c: a = 1\n return a + g()"));
    assert!(!is_read_late("def f(a):\n while c:\n  b = a + g()\n  del a"));
}

#[test]
fn only_cheap_and_safe_constants_are_folded() {
    for (text, constants) in [
        ("(1 << 64) - 1", "18446744073709551615"),
        ("-7 // 2, -7 % 3, 1 / 4, ~5, not 0, 'ab' * 2", "(-4, 2, 0.25, -6, True, 'abab')"),
        ("x in {1, 2}", "frozenset({1, 2})"),
        ("x[::-1]", "slice(None, None, -1)"),
        ("[0, 0.0, -0.0, False]", "0; 0.0; -0.0; False"),
        ("1 / 0", "1; 0"),
        ("10**10**8", "10; 100000000"),
        ("'a' * 10**9", "'a'; 1000000000"),
    ] {
        let found: Vec<_> = compiled(text, Mode::Eval).unwrap().constants.iter().map(Constant::to_string).collect();
        assert_eq!(found.join("; "), constants);
    }
}

#[test]
fn library_code_has_no_trace_of_its_annotations() {
    let text = |source| Disassembly(&compiled(source, Mode::Library).unwrap()).to_string();
    assert_eq!(text("a: A = 1\nclass C:\n b: B\n def f(c: C) -> D: d: D"), text("a = 1\nclass C:\n\n def f(c): pass"));
}

#[test]
fn long_flat_source_compiles_on_a_small_stack() {
    for text in [
        format!("7{}", "+x".repeat(60_000)),
        format!("7{}", "+1".repeat(60_000)),
        format!("[{}]", "x,".repeat(200_000)),
        format!("x{}", " or x".repeat(60_000)),
        format!("if x: pass\n{}", "elif x: y\n".repeat(5000)),
        format!("with x{}: pass", ", x".repeat(5000)),
        format!("x{}", ".y()".repeat(1400)),
        format!("{}x", "-".repeat(2900)),
    ] {
        verify(&compiled(&text, Mode::Module).unwrap());
    }
}

#[test]
fn nested_finally_blocks_cannot_multiply_without_end() {
    let levels = (0..60).map(|depth| format!("{0}try: x\n{0}finally:\n", " ".repeat(depth)));
    let text = levels.collect::<String>() + &" ".repeat(60) + "x";
    assert_eq!(compiled(&text, Mode::Module).unwrap_err().message, "too many statically nested blocks");
}

/// Each case in `rejected.txt` is a source, with `⏎` for its line breaks, and then what CPython 3.14 says of it.
#[test]
fn errors_are_those_of_cpython() {
    let lines: Vec<_> = include_str!("rejected.txt").lines().collect();
    for case in lines.chunks(2) {
        let text = case[0].replace('⏎', "\n");
        let found = compiled(&text, Mode::Module).err().map(|error| (error.span.locate(&text).line, error));
        assert_eq!(found.map(|(line, error)| format!("    line {line}: {error}")).as_deref(), Some(case[1]), "{text}");
    }
}

#[test]
fn docstrings_lose_the_margin_of_their_text_lines() {
    for (written, kept) in [(" a\n\n\t  b\n\tc\n  ", "a\n\n  b\nc\n"), ("a\n    ", "a\n    ")] {
        let module = compiled(&format!("def f(): '''{written}'''"), Mode::Module).unwrap();
        assert_eq!(module.children[0].doc.as_ref().map(|doc| &doc[..]), Some(kept.as_bytes()));
    }
}
