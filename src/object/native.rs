//! Functions written in Rust, and how their arguments are bound.
//!
//! Not here: the `methods!` macro that declares them (`declare`), and conversions (`convert`).

use super::Intrinsic;
use crate::prelude::*;
use crate::types::module::Module;

/// A native function: its receiver (`None` if it has none), and the other arguments.
pub type Native = fn(&Value, Args) -> PyResult;

/// The arguments of a call. The last `names.len()` values are the keyword arguments.
#[derive(Clone, Copy)]
pub struct Args<'a> {
    pub values: &'a [Value],
    /// Each is a `str`.
    pub names: &'a [Value],
}

impl<'a> Args<'a> {
    pub const EMPTY: Args<'static> = Args { values: &[], names: &[] };

    #[inline(always)]
    pub fn new(values: &'a [Value]) -> Args<'a> {
        Args { values, names: &[] }
    }

    /// The same arguments, to pass on. A copy of the whole goes through memory, and stalls if that was just written.
    #[inline(always)]
    pub fn anew(&self) -> Args<'a> {
        Args { values: self.values, names: self.names }
    }

    #[inline(always)]
    pub fn positional(&self) -> &'a [Value] {
        &self.values[..self.values.len() - self.names.len()]
    }

    #[inline(always)]
    pub fn keywords(&self) -> impl Iterator<Item = (&'a Str, &'a Value)> + use<'a> {
        let values = &self.values[self.values.len() - self.names.len()..];
        self.names.iter().zip(values).filter_map(|(name, value)| Some((name.cast()?, value)))
    }

    pub fn keyword(&self, wanted: &str) -> Option<&'a Value> {
        self.keywords().find(|(name, _)| *name == wanted).map(|(_, value)| value)
    }

    /// The first positional argument, and all the others.
    #[inline(always)]
    pub fn split_first(&self) -> Option<(&'a Value, Args<'a>)> {
        Some((self.positional().first()?, Args { values: &self.values[1..], names: self.names }))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MethodKind {
    /// It has no receiver: a module's function, or a static method.
    Function,
    Method,
    ClassMethod,
    Getter,
    Setter,
}

pub struct Method {
    pub name: &'static str,
    pub doc: &'static str,
    /// As in [`Signature::parameters`].
    pub parameters: &'static str,
    pub kind: MethodKind,
    pub intrinsic: Option<Intrinsic>,
    pub call: Native,
}

/// A Rust identifier as Python spells it.
pub const fn unraw(identifier: &'static str) -> &'static str {
    match identifier.as_bytes() {
        [b'r', b'#', ..] => identifier.split_at(2).1,
        _ => identifier,
    }
}

pub struct Signature {
    name: &'static str,
    /// A line each: `name`, `name=default`, `/`, `*`, `*name` or `**name`.
    parameters: &'static str,
    /// Where in that text the names of the parameters that take one argument each start and end.
    spans: [(u16, u16); 10],
    named: usize,
    required: usize,
    pub positional_only: usize,
    pub positional: usize,
    has_rest: bool,
    has_keywords: bool,
}

impl Signature {
    pub const fn new(name: &'static str, parameters: &'static str) -> Signature {
        let mut new = Signature {
            name,
            parameters,
            spans: [(0, 0); 10],
            named: 0,
            required: 0,
            positional_only: 0,
            positional: 0,
            has_rest: false,
            has_keywords: false,
        };
        let mut text = parameters.as_bytes();
        let mut past_star = false;
        while !text.is_empty() {
            let line = text;
            let mut has_default = false;
            while let [byte, rest @ ..] = text {
                text = rest;
                has_default |= *byte == b'=';
                if *byte == b'\n' {
                    break;
                }
            }
            if !matches!(line, [b'/' | b'*', ..]) {
                let start = parameters.len() - line.len();
                let mut len = 0;
                while !matches!(line[len], b'=' | b'\n') {
                    len += 1;
                }
                let raw = if matches!(line, [b'r', b'#', ..]) { 2 } else { 0 };
                new.spans[new.named] = ((start + raw) as u16, (start + len) as u16);
                new.named += 1;
            }
            match line {
                [b'/', ..] => new.positional_only = new.positional,
                [b'*', b'*', ..] => new.has_keywords = true,
                [b'*', b'\n', ..] => past_star = true,
                [b'*', ..] => (past_star, new.has_rest) = (true, true),
                _ if past_star => {}
                _ => (new.positional, new.required) = (new.positional + 1, new.required + !has_default as usize),
            }
        }
        new
    }

    /// The names of the parameters that take one argument each.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.spans[..self.named].iter().map(|&(start, end)| &self.parameters[start.into()..end.into()])
    }

    /// The function as errors name it, given its receiver: a constructor goes by its type's name.
    pub fn name(&self, this: &Value) -> &'static str {
        let class = match self.name {
            "__new__" => this.cast().unwrap_or(this.ty()),
            "__init__" => this.ty(),
            name => return name,
        };
        class.spec.name.rsplit('.').next().unwrap_or_default()
    }

    /// The same, after the module or the type that it belongs to.
    fn qualified_name(&self, this: &Value) -> String {
        let owner = match this.cast() {
            Some::<&Module>(module) => module.text(name!("__name__")).filter(|module| module != "builtins"),
            None if self.name(this) != self.name => None,
            None => Some(this.cast().unwrap_or(this.ty()).qualname()),
        };
        owner.map_or(self.name(this).to_owned(), |owner| format!("{owner}.{}", self.name))
    }

    #[cold]
    fn wrong_count(&self, this: &Value, given: usize) -> Error {
        let name = self.name(this);
        let qualified = self.qualified_name(this);
        let too_many = given > self.positional;
        let count = if too_many { self.positional } else { self.required };
        let plural = if count == 1 { "" } else { "s" };
        let is_exact = self.required == self.positional && !self.has_rest;
        let bound = if too_many { "at most " } else { "at least " };
        let takes_keywords = self.named > self.positional_only;
        match count {
            0 if takes_keywords => error!(TYPE_ERROR, "{name}() takes no positional arguments"),
            0 => error!(TYPE_ERROR, "{qualified}() takes no arguments ({given} given)"),
            _ if takes_keywords && too_many && self.named == count => {
                error!(TYPE_ERROR, "{name}() takes at most {count} argument{plural} ({given} given)")
            }
            _ if takes_keywords => {
                let bound = if is_exact { "exactly " } else { bound };
                error!(TYPE_ERROR, "{name}() takes {bound}{count} positional argument{plural} ({given} given)")
            }
            1 if is_exact => error!(TYPE_ERROR, "{qualified}() takes exactly one argument ({given} given)"),
            _ => error!(
                TYPE_ERROR,
                "{name} expected {}{count} argument{plural}, got {given}",
                if is_exact { "" } else { bound }
            ),
        }
    }
}

/// Hands out a call's arguments, one parameter after another.
pub struct Binder<'a> {
    this: &'a Value,
    signature: &'static Signature,
    args: Args<'a>,
    positional: &'a [Value],
    next: usize,
}

impl<'a> Binder<'a> {
    #[inline(always)]
    pub fn new(signature: &'static Signature, this: &'a Value, args: Args<'a>) -> PyResult<Binder<'a>> {
        let count = args.values.len();
        let fits = signature.required <= count && (signature.has_rest || count <= signature.positional);
        let takes_any_keywords = signature.has_keywords && signature.named == signature.positional_only;
        let positional = match args.names {
            [] if fits => args.values,
            _ if takes_any_keywords
                && (signature.required..=signature.positional).contains(&args.positional().len()) =>
            {
                args.positional()
            }
            _ => check(signature, this, &args)?,
        };
        Ok(Binder { this, signature, args, positional, next: 0 })
    }

    #[inline(always)]
    pub fn optional(&mut self, name: &str) -> (usize, Option<&'a Value>) {
        let index = self.next;
        self.next += 1;
        let by_position = self.positional.get(index).filter(|_| index < self.signature.positional);
        let may_be_named = index >= self.signature.positional_only && !self.args.names.is_empty();
        (index, if by_position.is_none() && may_be_named { self.args.keyword(name) } else { by_position })
    }

    #[inline(always)]
    pub fn required(&mut self, name: &str) -> PyResult<(usize, &'a Value)> {
        match self.optional(name) {
            (index, Some(value)) => Ok((index, value)),
            (index, None) => Err(missing(self.signature, self.this, index)),
        }
    }

    #[inline(always)]
    pub fn convert<T: FromArg<'a>>(&self, (index, value): (usize, &'a Value)) -> PyResult<T> {
        T::from_arg(value)?.ok_or_else(|| wrong_type(self.signature, self.this, index, T::expected, value))
    }

    #[inline(always)]
    pub fn rest(&self) -> &'a [Value] {
        self.positional.get(self.signature.positional..).unwrap_or_default()
    }

    /// The keyword arguments that name no parameter.
    pub fn keywords(&self) -> Keywords<'a> {
        Keywords { signature: self.signature, args: self.args }
    }
}

/// Refuse a call that has too many or too few arguments, or a keyword that does not fit.
#[inline(never)]
fn check<'a>(signature: &Signature, this: &Value, args: &Args<'a>) -> PyResult<&'a [Value]> {
    let name = std::fmt::from_fn(|out| out.write_str(signature.name(this)));
    let positional = args.positional();
    if !args.names.is_empty() && !signature.has_keywords && signature.named == signature.positional_only {
        raise!(TYPE_ERROR, "{}() takes no keyword arguments", signature.qualified_name(this));
    }
    let is_too_few = positional.len() < signature.required.min(signature.positional_only);
    if is_too_few || (positional.len() > signature.positional && !signature.has_rest) {
        return Err(signature.wrong_count(this, positional.len()));
    }
    for (keyword, _) in args.keywords() {
        match signature.names().position(|name| keyword == name).filter(|&index| index >= signature.positional_only) {
            Some(index) if index < positional.len().min(signature.positional) => {
                raise!(TYPE_ERROR, "argument for {name}() given by name ('{keyword}') and position ({})", index + 1)
            }
            None if !signature.has_keywords => {
                let names = signature.names().skip(signature.positional_only).map(str::to_owned);
                let meant = super::spelling::closest(&keyword.to_string(), names);
                let hint = meant.map(|meant| format!(". Did you mean '{meant}'?")).unwrap_or_default();
                raise!(TYPE_ERROR, "{name}() got an unexpected keyword argument '{keyword}'{hint}")
            }
            _ => {}
        }
    }
    Ok(positional)
}

#[cold]
fn missing(signature: &Signature, this: &Value, index: usize) -> Error {
    let parameter = signature.names().nth(index).unwrap_or_default();
    error!(TYPE_ERROR, "{}() missing required argument '{parameter}' (pos {})", signature.name(this), index + 1)
}

#[cold]
fn wrong_type(signature: &Signature, this: &Value, index: usize, expected: fn() -> String, value: &Value) -> Error {
    let which = match signature.names().nth(index) {
        Some(name) if index >= signature.positional_only => format!(" '{name}'"),
        _ if signature.named == 1 => String::new(),
        _ => format!(" {}", index + 1),
    };
    let given = if value.is_none() { "None".into() } else { value.type_name() };
    error!(TYPE_ERROR, "{}() argument{which} must be {}, not {given}", signature.name(this), expected())
}

/// What a `**keywords` parameter receives.
#[derive(Clone, Copy)]
pub struct Keywords<'a> {
    signature: &'static Signature,
    args: Args<'a>,
}

impl<'a> Keywords<'a> {
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (&'a Str, &'a Value)> + use<'a> {
        let signature = self.signature;
        let is_parameter =
            move |keyword: &Str| signature.names().skip(signature.positional_only).any(|name| keyword == name);
        self.args
            .keywords()
            .filter(move |(keyword, _)| signature.named == signature.positional_only || !is_parameter(keyword))
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.args.names.is_empty() || self.iter().next().is_none()
    }

    pub fn to_dict(self) -> PyResult<Dict> {
        let dict = Dict::new();
        self.iter().try_for_each(|(name, value)| dict.insert(name.to_value(), value.clone()))?;
        Ok(dict)
    }
}

/// Run a method's body, so that `?` and `return` in it have its declared type.
#[inline(always)]
pub fn run_body<T: IntoValue>(body: impl FnOnce() -> PyResult<T>) -> PyResult {
    body()?.into_value()
}
