//! Writes a random program from a seed. Most are a counted loop around random statements.
//!
//! A language is a table of templates. In one, `<name>` stands for a random template of that rule.

use fastrand::Rng;

use crate::{mixed, stale, tight};

/// A rule's name, how many of its first templates are leaves that end a deep expression, and the templates.
pub type Rule = (&'static str, usize, &'static [&'static str]);

pub struct Language {
    /// The first rule of a name counts.
    pub rules: &'static [&'static [Rule]],
    pub prelude: &'static str,
    /// The loop's variables, what they start as, and what is printed after it.
    pub variables: &'static str,
    pub start: &'static str,
    pub results: &'static str,
}

/// The globals that a program may assign to.
const REBOUND: &str = "G, H, MASK, helper, abs, min, max, range";

struct Writer(Rng, &'static [&'static [Rule]]);

impl Writer {
    /// The template with every `<name>` filled in, nesting at most `depth` further.
    fn fill(&mut self, template: &str, depth: u32) -> String {
        let mut pieces = template.split('<');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (name, rest) = piece.split_once('>').unwrap_or_default();
            match self.choose(name, depth) {
                Some(filled) => text += &(filled + rest),
                None => text += &format!("<{piece}"),
            }
        }
        text
    }

    fn choose(&mut self, name: &str, depth: u32) -> Option<String> {
        if name == "block" {
            let statements = (0..self.0.u32(1..=depth + 1)).map(|_| self.fill("\n<statement>", depth));
            return Some(statements.collect::<String>().replace('\n', "\n    "));
        }
        let &(_, leaves, templates) = self.1.iter().copied().flatten().find(|rule| rule.0 == name)?;
        let template = templates[self.0.usize(..if depth == 0 { leaves } else { templates.len() })];
        let is_simple_statement = name == "statement" && !template.contains("<block>");
        Some(self.fill(template, if is_simple_statement { 2 } else { depth.saturating_sub(1) }))
    }
}

pub fn program(seed: u64) -> String {
    if seed % 7 < 3 {
        Writer(Rng::with_seed(seed), &[stale::RULES]).fill(stale::PROGRAM, 9)
    } else {
        counted_loop(seed)
    }
}

/// The variables are globals, locals, cells or a generator's locals, by turns.
fn counted_loop(seed: u64) -> String {
    let language = if seed % 5 < 3 { &mixed::LANGUAGE } else { &tight::LANGUAGE };
    let (mut writer, Language { variables, results, .. }) = (Writer(Rng::with_seed(seed), language.rules), language);
    let turn = match seed % 3 {
        0 => "i = 0\nwhile (i := i + 1) < <turns>:",
        1 => "for i in range(<turns>):",
        _ => "for i in [*range(<turns>)]:",
    };
    let body = writer.fill("try:<block><block>\nexcept Exception as e: note(repr(e))", 2).replace('\n', "\n    ");
    let pause = if seed % 4 == 3 { "    yield a\n" } else { "" };
    let (start, turn) = (writer.fill(language.start, 0), writer.fill(turn, 0));
    let main = format!("{variables} = {start}\n{turn}\n    {body}\n{pause}print({results})");
    let capture = if seed % 4 == 2 { "\n    lambda: (a, x, o)" } else { "" };
    let main = match seed % 4 {
        0 => main,
        _ => format!(
            "def main():\n    global {REBOUND}\n    {}{capture}\nprint(sum(main() or ()))",
            main.replace('\n', "\n    ")
        ),
    };
    writer.fill(language.prelude, 0) + &main + "\n"
}
