//! The options that say how a table is spelled.

use crate::prelude::*;
use crate::types::text::Text;

#[derive(Clone, Copy, PartialEq)]
pub enum Quoting {
    Minimal,
    All,
    NonNumeric,
    Never,
    Strings,
    NotNull,
}

pub const QUOTINGS: [(&str, Quoting); 6] = [
    ("QUOTE_MINIMAL", Quoting::Minimal),
    ("QUOTE_ALL", Quoting::All),
    ("QUOTE_NONNUMERIC", Quoting::NonNumeric),
    ("QUOTE_NONE", Quoting::Never),
    ("QUOTE_STRINGS", Quoting::Strings),
    ("QUOTE_NOTNULL", Quoting::NotNull),
];

pub struct Options {
    pub delimiter: u32,
    pub quote: Option<u32>,
    pub escape: Option<u32>,
    pub line_end: Str,
    pub quoting: Quoting,
    pub doubles_quotes: bool,
    pub skips_spaces: bool,
    pub is_strict: bool,
}

pub type Dialect = Ref<Options>;

payload!(Options, DIALECT);

py_type! {
    /// How a table is spelled.
    pub static DIALECT: Options = "_csv.Dialect" { methods: [METHODS], }
}

pub fn is_line_break(code: u32) -> bool {
    code == u32::from('\n') || code == u32::from('\r')
}

fn character(name: &str, value: &Value, or_none: &str) -> PyResult<u32> {
    let found = match Str::of(value) {
        Some(text) if text.len() == 1 => return Ok(text.codes().next().unwrap_or_default()),
        Some(text) => format!("a string of length {}", text.len()),
        None => value.type_name(),
    };
    raise!(TYPE_ERROR, "\"{name}\" must be a unicode character{or_none}, not {found}")
}

impl Options {
    /// `option` gives the value that was chosen for a name, if any was.
    fn new(option: impl Fn(&str) -> PyResult<Option<Value>>) -> PyResult<Options> {
        let flag = |name, default| option(name)?.map_or(Ok(default), |value| value.is_true());
        let optional = |name, default| match option(name)? {
            Some(value) if value.is_none() => Ok(None),
            Some(value) => character(name, &value, " or None").map(Some),
            None => Ok(default),
        };
        let delimiter = option("delimiter")?.map_or(Ok(','.into()), |value| character("delimiter", &value, ""))?;
        let quote = optional("quotechar", Some('"'.into()))?;
        let line_end = option("lineterminator")?.unwrap_or_else(|| "\r\n".into());
        let Some(line_end) = Str::of(&line_end).cloned() else {
            raise!(TYPE_ERROR, "\"lineterminator\" must be a string, not {}", line_end.type_name())
        };
        let quoting = match option("quoting")? {
            None if quote.is_none() => Quoting::Never,
            None => Quoting::Minimal,
            Some(number) if !number.has_index() => raise!(TYPE_ERROR, "\"quoting\" must be an integer"),
            Some(number) => {
                QUOTINGS.get(number.to_isize()? as usize).ok_or_else(|| error!(TYPE_ERROR, "bad \"quoting\" value"))?.1
            }
        };
        let options = Options {
            delimiter,
            quote,
            escape: optional("escapechar", None)?,
            line_end,
            quoting,
            doubles_quotes: flag("doublequote", true)?,
            skips_spaces: flag("skipinitialspace", false)?,
            is_strict: flag("strict", false)?,
        };
        options.check().map(|()| options)
    }

    fn check(&self) -> PyResult<()> {
        if self.quote.is_none() && self.quoting != Quoting::Never {
            raise!(TYPE_ERROR, "quotechar must be set if quoting enabled");
        }
        let marks = [("delimiter", Some(self.delimiter)), ("escapechar", self.escape), ("quotechar", self.quote)];
        for (index, &(name, mark)) in marks.iter().enumerate() {
            let Some(code) = mark else { continue };
            if is_line_break(code) || (index > 0 && self.skips_spaces && code == u32::from(' ')) {
                raise!(VALUE_ERROR, "bad {name} value");
            } else if self.line_end.codes().any(|other| other == code) {
                raise!(VALUE_ERROR, "bad {name} or lineterminator value");
            } else if let Some((earlier, _)) = marks[..index].iter().find(|(_, other)| *other == mark) {
                raise!(VALUE_ERROR, "bad {earlier} or {name} value");
            }
        }
        Ok(())
    }
}

const OPTIONS: [&str; 9] = [
    "dialect",
    "delimiter",
    "doublequote",
    "escapechar",
    "lineterminator",
    "quotechar",
    "quoting",
    "skipinitialspace",
    "strict",
];

/// The options of `base`, which is a dialect's name or any object, with those in `changes` in their place.
pub fn dialect(base: Option<&Value>, changes: &Dict) -> PyResult<Dialect> {
    if let Some((name, _)) =
        changes.iter().find(|(name, _)| !Str::of(name).is_some_and(|name| OPTIONS.iter().any(|known| name == *known)))
    {
        raise!(TYPE_ERROR, "this function got an unexpected keyword argument {}", name.repr()?);
    }
    let base = match base.cloned().or_else(|| changes.get_name(name!("dialect"))) {
        Some(name) if Str::of(&name).is_some() => super::registered(&name)?,
        base => base.unwrap_or(Value::NONE),
    };
    let option =
        |name: &str| changes.get_name(&name.into()).map_or_else(|| base.try_get_attr(&name.into()), |it| Ok(Some(it)));
    Options::new(option).map(Ref::alloc)
}

methods! { static METHODS;
    /// Check a dialect, with some of its options changed.
    fn __new__(_class: &Type, base?: &Value, /, **changes) -> Dialect { dialect(base, &changes.to_dict()?) }
    /// What separates fields.
    @getter fn delimiter(this: &Dialect) -> Str { Ok(Str::from_code(this.delimiter)) }
    /// What encloses a field.
    @getter fn quotechar(this: &Dialect) -> Option<Str> { Ok(this.quote.map(Str::from_code)) }
    /// What takes the meaning from the next character.
    @getter fn escapechar(this: &Dialect) -> Option<Str> { Ok(this.escape.map(Str::from_code)) }
    /// What a writer ends a row with.
    @getter fn lineterminator(this: &Dialect) -> Str { Ok(this.line_end.clone()) }
    /// Which fields are quoted.
    @getter fn quoting(this: &Dialect) -> usize { Ok(this.quoting as usize) }
    /// Whether a quote within a field is written twice.
    @getter fn doublequote(this: &Dialect) -> bool { Ok(this.doubles_quotes) }
    /// Whether spaces after a delimiter are ignored.
    @getter fn skipinitialspace(this: &Dialect) -> bool { Ok(this.skips_spaces) }
    /// Whether stray quotes are an error.
    @getter fn strict(this: &Dialect) -> bool { Ok(this.is_strict) }
}
