//! Line breaks: the `newline` argument, their translation in text that comes piece by piece, and its class.

use std::cell::Cell;

use crate::prelude::*;
use crate::types::bytes::Bytes;
use crate::types::text::Builder;

/// The `newline` argument of a text stream.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Newline {
    /// Any line break is read as `\n`.
    #[default]
    Translated,
    /// Any line break ends a line, and is kept.
    Any,
    /// Only this one ends a line, and `\n` is written as it.
    Only(&'static str),
}

const BREAKS: [&str; 3] = ["\r", "\n", "\r\n"];

impl Newline {
    pub fn named(newline: Option<&Str>) -> PyResult<Newline> {
        let Some(newline) = newline else { return Ok(Newline::Translated) };
        let only = BREAKS.into_iter().find(|&only| newline == only).map(Newline::Only);
        only.or(newline.is_empty().then_some(Newline::Any))
            .ok_or_else(|| error!(VALUE_ERROR, "illegal newline value: {newline}"))
    }

    pub fn argument(self) -> Option<&'static str> {
        match self {
            Newline::Translated => None,
            Newline::Any => Some(""),
            Newline::Only(only) => Some(only),
        }
    }

    /// Text as it is to be written.
    pub fn outgoing(self, text: &Str) -> PyResult<Str> {
        let Newline::Only(only @ ("\r" | "\r\n")) = self else { return Ok(text.clone()) };
        let mut out = Builder::new();
        for line in text.as_bytes().split_inclusive(|&byte| byte == b'\n') {
            line.strip_suffix(b"\n")
                .map_or([line, b""], |line| [line, only.as_bytes()])
                .iter()
                .try_for_each(|part| out.push(part))?;
        }
        out.finish()
    }

    /// The length of the first line of text that has been read, with its line break, if it has one.
    #[inline(always)]
    pub fn line_len(self, text: &[u8]) -> Option<usize> {
        match self {
            Newline::Translated => memchr::memchr(b'\n', text).map(|at| at + 1),
            Newline::Any => memchr::memchr2(b'\n', b'\r', text).map(|at| at + break_len(&text[at..])),
            Newline::Only(only) => {
                let last = only.as_bytes()[only.len() - 1];
                memchr::memchr_iter(last, text).map(|at| at + 1).find(|&len| text[..len].ends_with(only.as_bytes()))
            }
        }
    }
}

fn break_len(text: &[u8]) -> usize {
    1 + usize::from(text.starts_with(b"\r\n"))
}

/// What is known of the line breaks in the pieces so far.
#[derive(Clone, Copy, Default)]
pub struct Breaks {
    /// The last piece ended with `\r`, which is held back until we know whether `\n` follows.
    pub holds_return: bool,
    /// For each of `BREAKS`.
    seen: [bool; 3],
}

impl Breaks {
    /// Note the line breaks in the next piece, and make each `\n` if it `translates`.
    pub fn pass(state: &Cell<Breaks>, text: Str, translates: bool, is_final: bool) -> PyResult<Str> {
        let Breaks { holds_return, mut seen } = state.get();
        if !holds_return && memchr::memchr(b'\r', text.as_bytes()).is_none() {
            seen[1] = seen[1] || memchr::memchr(b'\n', text.as_bytes()).is_some();
            state.set(Breaks { holds_return, seen });
            return Ok(text);
        }
        let text = if holds_return { name!("\r").plus(&text)? } else { text };
        let held_back = text.as_bytes().strip_suffix(b"\r").filter(|_| !is_final);
        let mut rest = held_back.unwrap_or(text.as_bytes());
        let mut out = Builder::new();
        while let Some(at) = memchr::memchr2(b'\n', b'\r', rest) {
            let (line, after) = rest.split_at(at + break_len(&rest[at..]));
            seen[if line.len() > at + 1 { 2 } else { usize::from(line[at] == b'\n') }] = true;
            out.push(&line[..at])?;
            out.push(if translates { b"\n" } else { &line[at..] })?;
            rest = after;
        }
        out.push(rest)?;
        state.set(Breaks { holds_return: held_back.is_some(), seen });
        out.finish()
    }

    /// The `newlines` attribute: `None`, the one kind that there was, or a tuple of the kinds.
    pub fn seen(self) -> PyResult {
        let mut kinds: Vec<Value> =
            BREAKS.into_iter().zip(self.seen).filter(|kind| kind.1).map(|kind| kind.0.into()).collect();
        if kinds.len() > 1 { Tuple::collect(kinds).map(Value::from) } else { Ok(kinds.pop().into()) }
    }

    /// A decoder's flags, with ours below them.
    pub fn add_flag(self, flags: u64) -> u64 {
        flags << 1 | u64::from(self.holds_return)
    }

    /// The other way round.
    pub fn take_flag(state: &Cell<Breaks>, flags: u64) -> u64 {
        state.set(Breaks { holds_return: flags & 1 == 1, ..state.get() });
        flags >> 1
    }
}

/// What a script's decoder gave for some bytes.
pub fn decoded_text(answer: Value) -> PyResult<Str> {
    let wrong = |other: Value| error!(TYPE_ERROR, "decoder should return a string result, not '{}'", other.type_name());
    answer.downcast().map_err(wrong)
}

/// The state of a script's decoder: the bytes that it holds, and its flags.
pub fn decoder_state(state: &Value) -> PyResult<(Bytes, u64)> {
    match state.cast().map(|state: &Tuple| state.items()) {
        Some([held, flags]) if let Some(held) = held.cast() => Ok((Bytes::clone(held), flags.to_isize()? as u64)),
        _ => raise!(TYPE_ERROR, "illegal decoder state"),
    }
}

#[derive(Default)]
pub struct NewlineDecoderData {
    /// The decoder beneath, or Python's `None` if the input is text already. It is absent before `__init__`.
    inner: Field<Option<Value>>,
    translates: Cell<bool>,
    breaks: Cell<Breaks>,
}

type NewlineDecoder = Ref<NewlineDecoderData>;

payload!(NewlineDecoderData, NEWLINE_DECODER, trace: inner);

py_type! {
    /// Wraps an incremental decoder, so that `\r\n` comes in one piece and may be translated.
    pub static NEWLINE_DECODER: NewlineDecoderData = "_io.IncrementalNewlineDecoder" {
        flags: SUBCLASSABLE,
        methods: [METHODS],
    }
}

impl NewlineDecoder {
    /// Call a method of the decoder beneath, if there is one.
    fn ask(&self, method: &Str, args: &[Value]) -> PyResult<Option<Value>> {
        let Some(inner) = self.inner.get() else {
            raise!(VALUE_ERROR, "IncrementalNewlineDecoder.__init__() not called")
        };
        (!inner.is_none()).then(|| inner.call_method(method, args)).transpose()
    }
}

methods! { static METHODS;
    /// Make a decoder that is not set up yet.
    fn __new__(class: &Type, .._args) -> NewlineDecoder { Ok(Ref::alloc_as(class, NewlineDecoderData::default())) }
    /// Wrap `decoder`, or take text if that is `None`.
    fn __init__(this: &NewlineDecoder, decoder: Value, translate: bool, errors?: &Value) {
        let _ = errors;
        this.inner.set(Some(decoder));
        this.translates.set(translate);
        this.breaks.take();
        Ok(())
    }
    /// Decode the next piece.
    fn decode(this: &NewlineDecoder, input: Value, r#final: bool = false) -> Str {
        let text = decoded_text(this.ask(name!("decode"), &[input.clone(), r#final.into()])?.unwrap_or(input))?;
        Breaks::pass(&this.breaks, text, this.translates.get(), r#final)
    }
    /// The bytes that are held back, and a number for the rest of the state.
    fn getstate(this: &NewlineDecoder) -> (Bytes, u64) {
        let state = this.ask(name!("getstate"), &[])?;
        let (held, flags) = state.map_or_else(|| Ok((Bytes::new(b"")?, 0)), |state| decoder_state(&state))?;
        Ok((held, this.breaks.get().add_flag(flags)))
    }
    /// Go back to what `getstate` gave.
    fn setstate(this: &NewlineDecoder, state: &Value, /) {
        let (held, flags) = decoder_state(state)?;
        this.ask(name!("setstate"), &[(held, Breaks::take_flag(&this.breaks, flags)).into()]).map(drop)
    }
    /// Start afresh.
    fn reset(this: &NewlineDecoder) {
        this.breaks.take();
        this.ask(name!("reset"), &[]).map(drop)
    }
    @getter fn newlines(this: &NewlineDecoder) -> Value { this.breaks.get().seen() }
}
