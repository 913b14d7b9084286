use super::ast::StmtKind;
use super::*;

fn error_of(source: &str) -> Box<SyntaxError> {
    parse(source, Mode::Module, &Arena::new()).err().unwrap_or_else(|| panic!("{source:?} was accepted"))
}

fn rewritten(source: &str) -> String {
    let arena = Arena::new();
    let StmtKind::Expr(expr) = parse(source, Mode::Eval, &arena).unwrap().body[0].kind else { unreachable!() };
    unparse(expr)
}

#[test]
fn expressions_keep_their_meaning() {
    for (source, expected) in [
        ("(1+(2*3))-(4-5)", "1 + 2 * 3 - (4 - 5)"),
        ("((a+b)*c)**(d**e)", "((a + b) * c) ** d ** e"),
        ("(-(a**b), (-a)**b, not(a==b), (not a)==b)", "(-a ** b, (-a) ** b, not a == b, (not a) == b)"),
        ("a if b else(c if d else e)", "a if b else c if d else e"),
        ("x[a:b,::c,*d]", "x[a:b, ::c, *d]"),
        ("f(x for x in y if z)", "f(x for x in y if z)"),
        ("lambda a,/,b=1,*,c,**d:0", "lambda a, /, b=1, *, c, **d: 0"),
        ("0x_fF + 0o17 + 0B11 + 1_0.0_1e0_1 + 09j + 1e-7", "255 + 15 + 3 + 100.1 + 9j + 1e-07"),
        (r#"'a' "\x41\101\N{DIGIT ONE}\ud83d\ude00" r'\n'"#, r"'aAA1\ud83d\ude00\\n'"),
        ("'''a\r\nb\\\r\nc\rd'''", r"'a\nbc\nd'"),
        (r#"f"{{{x = }{y!s:>{w}}" 'z' f"{f"{1}"}""#, r#"f"{{x = {x!r}{y!s:>{w}}z{f'{1}'}""#),
        ("ﬁ + µ", "fi + μ"),
    ] {
        assert_eq!(rewritten(source), expected);
    }
}

#[test]
fn soft_keywords_are_names_elsewhere() {
    let source = "match = case = type = 1\nmatch(x)\nmatch[x]: int\nmatch (x):\n  case case: type X = type\n";
    let keywords = scan_leniently(source).into_iter().map(|lexeme| lexeme.token).filter(|token| token.is_keyword());
    assert_eq!(keywords.collect::<Vec<_>>(), [Token::Match, Token::Case, Token::Type]);
    assert!(parse(source, Mode::Module, &Arena::new()).is_ok());
}

#[test]
fn the_way_a_file_is_saved_does_not_matter() {
    let clean = "if a:\n    b = (1,\n  2) + \\\n3\n\n  # note\nc\n";
    let tree = |source: &str| dump_ast(source, Mode::Module).unwrap();
    for saved in [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace("    ", "\t"),
        clean.replace("\nc", "\n\x0cc"),
        format!("\u{feff}{clean}"),
        clean.trim_end().to_owned(),
    ] {
        assert_eq!(tree(&saved), tree(clean), "{saved:?}");
    }
}

#[test]
fn the_tree_is_drawn_with_branches() {
    let expected = "Eval\n└─ Expr\n   └─ Binary +\n      ├─ Unary -\n      │  └─ Name a\n      └─ Literal 1\n";
    assert_eq!(dump_ast("-a + 1", Mode::Eval).unwrap(), expected);
}

#[test]
fn a_prompt_knows_when_to_read_on() {
    for source in ["if a:", "if a:\n  b", "(1,", "(1,\n", "'''a\n", "a = \\", "@d", "try:\n  a", "f'{a +"] {
        assert!(needs_more_lines(source), "{source:?}");
    }
    for source in ["", "a", "if a:\n  b\n", "if a:\n", "1 +", "'a", "(1]", "if a:\n  b\nc"] {
        assert!(!needs_more_lines(source), "{source:?}");
    }
}

#[test]
fn lenient_scanning_covers_broken_text_in_order() {
    let source = "if ) 0x $ f'a{b!r:{c}} }' # note\n 'open é\\";
    for (end, _) in source.char_indices() {
        let lexemes = scan_leniently(&source[..end]);
        assert!(lexemes.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start), "{:?}", &source[..end]);
    }
    let tokens: Vec<_> = scan_leniently("x # a\n'open").iter().map(|lexeme| lexeme.token).collect();
    assert_eq!(tokens, [Token::Name, Token::Comment, Token::String]);
}

#[test]
fn deep_nesting_is_refused() {
    for source in ["(".repeat(3000), "-".repeat(50_000) + "7", "1**".repeat(20_000) + "1", "f'{".repeat(500)] {
        assert!(error_of(&source).message.contains("nested"));
    }
}
