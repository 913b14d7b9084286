//! `re.Pattern`.

use std::cell::RefCell;
use std::rc::Rc;

use super::engine::{Program, Reach};
use super::found::Match;
use super::scan::Scan;
use super::syntax::tree::{Tree, flags};
use super::syntax::{self, cursor::Parsed};
use super::template::Template;
use crate::object::reserve;
use crate::prelude::*;
use crate::types::bytes::Bytes;
use crate::types::str::intern;
use crate::types::text::{Builder, Text};
use crate::vm::Frame;

/// A pattern up to this length cannot use much memory or stack.
const LONGEST_SMALL: usize = 1000;
/// The most that compiling takes for one character, and the stack that it takes for one level of groups.
const BYTES_PER_CHARACTER: usize = 400;
const STACK_PER_LEVEL: usize = 8 << 10;

pub struct PatternData {
    source: Value,
    pub is_bytes: bool,
    flags: u32,
    pub groups: usize,
    pub names: Vec<(Str, usize)>,
    pub program: Program,
    /// The latest replacement, if it was a plain str or bytes, which can be in no cycle.
    template: RefCell<Option<(Value, Rc<Template>)>>,
}

pub type Pattern = Ref<PatternData>;

payload!(PatternData, PATTERN, trace: source);

py_type! {
    /// A compiled regular expression.
    pub static PATTERN: PatternData = "re.Pattern" {
        flags: GENERIC,
        methods: [METHODS],
        slots: {
            repr: Pattern::repr,
            hash: |pattern: &Pattern| pattern.source.hash(),
            compare: Pattern::compare,
        },
    }
}

/// Run `work`, which compiles `codes` and cannot survive a lack of memory or of stack.
fn with_room_for<T>(codes: &[u32], work: impl FnOnce() -> T) -> PyResult<T> {
    let levels = codes.iter().filter(|&&code| code == u32::from('(')).count().min(syntax::MAX_DEPTH);
    if codes.len() <= LONGEST_SMALL && levels <= 12 {
        return Ok(work());
    }
    let stack = (levels + 16) * STACK_PER_LEVEL;
    // Its sets take more memory as they are used, which a script with few objects would have no reserve for.
    reserve::replenish();
    reserve::probe(codes.len() * BYTES_PER_CHARACTER + 2 * stack)?;
    Ok(stacker::maybe_grow(stack, stack, work))
}

/// A warning blames the code that called `re`.
fn warn(message: &str) -> PyResult<()> {
    let is_ours = |frame: &&Frame| {
        frame.routine().globals.get_name(name!("__name__")).is_some_and(|name| Str::of(&name) == Some(name!("re")))
    };
    Frame::with_current(|frame| {
        std::iter::successors(frame, |frame| frame.caller()).find(|frame| !is_ours(frame)).map_or(Ok(()), |frame| {
            crate::vm::warn_at(&exc::FUTURE_WARNING, message, &frame.routine().compiled().source, frame.line())
        })
    })
}

impl Pattern {
    pub fn compile(source: &Value, flags: u32) -> PyResult<Pattern> {
        let is_bytes = Bytes::of(source).is_some();
        if !is_bytes && Str::of(source).is_none() {
            raise!(TYPE_ERROR, "first argument must be string or compiled pattern");
        }
        let codes = super::codes_of(source)?;
        let compile = || -> Parsed<_> {
            let tree = syntax::parse(&codes, is_bytes, flags)?;
            let program = Program::new(&tree);
            let Tree { flags, groups, names, warnings, .. } = tree;
            Ok((program, flags, groups, names, warnings))
        };
        let (program, flags, groups, names, warnings) = super::or_raise(with_room_for(&codes, compile)?, source)?;
        warnings.iter().try_for_each(|message| warn(message))?;
        let names = names.iter().map(|(name, group)| (intern(name.as_bytes()), *group)).collect();
        let template = RefCell::default();
        Ok(Ref::alloc(PatternData { source: source.clone(), is_bytes, flags, groups, names, program, template }))
    }

    pub fn number_of(&self, name: &[u8]) -> Option<usize> {
        self.names.iter().find(|(known, _)| crate::types::text::equals(known.as_bytes(), name)).map(|named| named.1)
    }

    pub fn template(&self, source: &Value) -> PyResult<Rc<Template>> {
        if let Some((latest, template)) = &*self.template.borrow()
            && latest.is(source)
        {
            return Ok(template.clone());
        }
        let template = Rc::new(Template::parse(source, self)?);
        if Str::of(source).is_some_and(|text| text.is_exact())
            || Bytes::of(source).is_some_and(|bytes| bytes.is_exact())
        {
            self.template.replace(Some((source.clone(), template.clone())));
        }
        Ok(template)
    }

    fn compare(&self, other: &Value, op: Comparison) -> PyResult {
        let Some(other) = other.cast::<PatternData>() else { return Ok(Value::NOT_IMPLEMENTED) };
        op.by_equality(|| Ok(self.flags == other.flags && self.source.equals(&other.source)?))
    }

    fn repr(&self) -> PyResult<Str> {
        let mut out = Builder::new();
        out.push("re.compile(")?;
        super::push_short_repr(&mut out, &self.source, 200)?;
        let shown = self.flags & !flags::UNICODE;
        let named = flags::NAMES.iter().filter(|(_, flag)| shown & flag != 0).map(|(name, _)| format!("re.{name}"));
        let unnamed = flags::NAMES.iter().fold(shown, |rest, (_, flag)| rest & !flag);
        for (index, flag) in named.chain((unnamed != 0).then(|| format!("{unnamed:#x}"))).enumerate() {
            out.push(if index == 0 { ", " } else { "|" }.to_owned() + &flag)?;
        }
        out.push(")")?;
        out.finish()
    }
}

methods! { static METHODS;
    /// The first match between `pos` and `endpos`, or `None`.
    fn search(pattern: &Pattern, /, string: &Value, pos: isize = 0, endpos: isize = isize::MAX) -> Option<Match> {
        Scan::new(pattern, string, pos, endpos)?.next_match(Reach::Anywhere)
    }

    /// The match that starts at `pos`, or `None`.
    fn r#match(pattern: &Pattern, /, string: &Value, pos: isize = 0, endpos: isize = isize::MAX) -> Option<Match> {
        Scan::at_start(pattern, string, pos, endpos, Reach::AtStart)
    }

    /// The match that runs from `pos` to `endpos`, or `None`.
    fn fullmatch(pattern: &Pattern, /, string: &Value, pos: isize = 0, endpos: isize = isize::MAX) -> Option<Match> {
        Scan::at_start(pattern, string, pos, endpos, Reach::Whole)
    }

    /// The text of each match; or of its one group, or a tuple of its several groups.
    fn findall(pattern: &Pattern, /, string: &Value, pos: isize = 0, endpos: isize = isize::MAX) -> List {
        Scan::new(pattern, string, pos, endpos)?.find_all()
    }

    /// An iterator over the matches.
    fn finditer(pattern: &Pattern, /, string: &Value, pos: isize = 0, endpos: isize = isize::MAX) -> Ref<Scan> {
        Scan::new(pattern, string, pos, endpos).map(Ref::alloc)
    }

    /// An object whose `match` and `search` each go on from the last match.
    fn scanner(pattern: &Pattern, /, string: &Value, pos: isize = 0, endpos: isize = isize::MAX) -> Ref<Scan> {
        Scan::new(pattern, string, pos, endpos).map(Ref::alloc)
    }

    /// The parts between the matches, with the groups of each match among them.
    fn split(pattern: &Pattern, /, string: &Value, maxsplit: isize = 0) -> List {
        Scan::new(pattern, string, 0, isize::MAX)?.split(maxsplit)
    }

    /// The text with each match replaced by a template, or by what a function makes of the match.
    fn sub(pattern: &Pattern, /, repl: &Value, string: &Value, count: isize = 0) -> Value {
        Ok(Scan::new(pattern, string, 0, isize::MAX)?.substitute(repl, count)?.0)
    }

    /// As `sub`, with the number of replacements.
    fn subn(pattern: &Pattern, /, repl: &Value, string: &Value, count: isize = 0) -> (Value, usize) {
        Scan::new(pattern, string, 0, isize::MAX)?.substitute(repl, count)
    }

    /// The source of the pattern.
    @getter fn pattern(pattern: &Pattern) -> Value { Ok(pattern.source.clone()) }

    /// The flags, those inside the pattern included.
    @getter fn flags(pattern: &Pattern) -> u32 { Ok(pattern.flags) }

    /// The number of groups.
    @getter fn groups(pattern: &Pattern) -> usize { Ok(pattern.groups) }

    /// The number of each named group.
    @getter fn groupindex(pattern: &Pattern) -> Value {
        let numbers = Dict::new();
        pattern.names.iter().try_for_each(|(name, group)| numbers.insert(name.into(), (*group).into()))?;
        Ok(crate::types::dict::proxy(numbers.into()))
    }

    /// How to compile it again.
    fn __reduce__(pattern: &Pattern) -> Value {
        Ok((crate::vm::import::module("re")?.get_attr(name!("_compile"))?, (&pattern.source, pattern.flags)).into())
    }

    /// The pattern itself, since it cannot change.
    fn __copy__(pattern: &Value) -> Value { Ok(pattern.clone()) }

    /// The pattern itself, since it cannot change.
    fn __deepcopy__(pattern: &Value, _memo: &Value, /) -> Value { Ok(pattern.clone()) }
}
