//! `str`: UTF-8 in which a lone surrogate is its own three bytes.
//!
//! Byte order is then code point order, and `memchr` and `re` can search the text as it lies.
//!
//! Not here: the methods that `bytes` has too (`types::text`), and indexing (`positions`).

mod builtins;
mod hash;
mod intern;
mod methods;
mod positions;
mod sharing;

use std::cell::Cell;
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

pub use builtins::{BUILTINS, ascii};
pub use hash::{hash_bytes, is_hash_randomised, seed_hashes};
pub(crate) use intern::name;
pub use intern::{LazyName, free_unused_names, intern, try_intern};

use super::codec::Codec;
use super::format::percent;
use super::iterator::{self, IndexIterator, IndexIteratorData};
use super::text::{self, Builder, Codes, Text, View, edit, search, split, text_methods};
use crate::object::Inline;
use crate::prelude::*;

pub struct StrHead {
    /// Zero until it is asked for.
    pub(crate) hash: Cell<i64>,
    /// The number of code points, as a `Value::counter`. It equals the number of bytes exactly when
    /// the text is ASCII. Other text may swap it for an object that also indexes the code points.
    pub(crate) positions: Field<Value>,
}

impl StrHead {
    #[inline(always)]
    fn new(code_points: usize) -> StrHead {
        StrHead { hash: Cell::new(0), positions: Field::new(Value::counter(code_points as i64)) }
    }
}

pub type StrData = Inline<StrHead, u8>;
pub type Str = Ref<StrData>;

payload!(inline StrData, STR);
text_methods!(Str);

py_type! {
    /// Text: an immutable sequence of Unicode code points.
    pub static STR: StrData = "str" {
        flags: SUBCLASSABLE | MATCHES_SELF,
        methods: [shared::METHODS, methods::METHODS],
        slots: {
            hash: |text: &Str| Ok(text.hash()),
            compare: text::compare::<Str>,
            len: |text: &Str| Ok(text.len()),
            get_item: Str::get_item,
            contains: Str::contains,
            iter: |text: &Value| Ok(IndexIterator::new(&STR_ITERATOR, text).into()),
            repr: Str::quoted,
            str: Str::unchanged,
            concat: concat,
            repeat: |text: &Str, count| text.repeat(count).map(Value::from),
            binary[Mod]: percent::<Str>,
        },
    }

    /// An iterator over the characters of a string.
    pub static STR_ITERATOR: IndexIteratorData = "str_ascii_iterator" {
        flags: PLAIN_ITERATOR,
        methods: [iterator::METHODS],
        slots: {
            iter: Value::itself,
            next: |this: &IndexIterator| {
                step_in_text(this).map_or_else(|| this.step(|_, _| Ok(None)), |character| Ok(Some(character.into())))
            },
        },
    }
}

/// Advance a string's iterator, whose index counts bytes, unless it is at the end.
#[inline(always)]
pub fn step_in_text(this: &IndexIterator) -> Option<Str> {
    let offset = this.index.get();
    let (character, size) = this.sequence.lend(
        #[inline(always)]
        |text| Str::of(text)?.character_at(offset),
    )?;
    this.index.set(offset + size);
    Some(character)
}

fn concat(text: &Str, other: &Value) -> PyResult {
    match other.cast() {
        Some(other) => text.plus(other).map(Value::from),
        None => raise!(TYPE_ERROR, "can only concatenate str (not \"{}\") to str", other.type_name()),
    }
}

impl Str {
    /// A string of `parts`, which together are our UTF-8 and hold `code_points` of them.
    #[inline]
    pub fn from_parts(parts: &[&[u8]], code_points: usize) -> PyResult<Str> {
        Str::alloc_joined(&STR, StrHead::new(code_points), parts)
    }

    /// A string of bytes that are our UTF-8.
    #[inline]
    pub fn from_encoded(bytes: &[u8]) -> PyResult<Str> {
        Str::from_counted(bytes, Codes::of_str(bytes).count())
    }

    /// A string of bytes that are our UTF-8 and hold `code_points` of them.
    #[inline(always)]
    pub fn from_counted(bytes: &[u8], code_points: usize) -> PyResult<Str> {
        fn copied(bytes: &[u8], code_points: usize) -> PyResult<Str> {
            Str::alloc_joined(&STR, StrHead::new(code_points), &[bytes])
        }
        if bytes.len() <= 2 { Ok(Str::tiny(bytes)) } else { copied(bytes, code_points) }
    }

    /// A string of bytes that are known to be ASCII.
    #[inline]
    pub fn from_ascii(bytes: &[u8]) -> PyResult<Str> {
        debug_assert!(bytes.is_ascii());
        Str::from_counted(bytes, bytes.len())
    }

    pub fn empty() -> Str {
        name!("").clone()
    }

    /// The strings in `parts`, one after another.
    pub fn concat(parts: &[Value]) -> PyResult<Str> {
        split::join_values(&[], parts)
    }

    #[inline(always)]
    pub fn as_bytes(&self) -> &[u8] {
        self.items()
    }

    /// The text for Rust, or `UnicodeEncodeError` if it has a lone surrogate.
    pub fn to_str(&self) -> PyResult<&str> {
        std::str::from_utf8(self.as_bytes()).map_err(|error| {
            Codec::Utf8.cannot_encode(self, Codes::of_str(&self.as_bytes()[..error.valid_up_to()]).count())
        })
    }

    /// Text from the system. Bytes that are not UTF-8 become lone surrogates, which `to_os` turns back.
    pub fn from_os(text: &OsStr) -> PyResult<Str> {
        Codec::Utf8.decode(text.as_bytes(), Some(name!("surrogateescape")))
    }

    pub fn to_os(&self) -> PyResult<OsString> {
        Ok(OsString::from_vec(Codec::Utf8.encode(self, Some(name!("surrogateescape")))?.items().to_vec()))
    }

    pub fn is_identifier(&self) -> bool {
        super::unicode::is_identifier(self.codes())
    }

    #[inline(always)]
    pub fn codes(&self) -> Codes<'_> {
        Codes::of_str(self.as_bytes())
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.as_bytes().is_empty()
    }

    #[inline(always)]
    pub fn is_ascii(&self) -> bool {
        self.positions.as_pooled() == Some(self.as_bytes().len() as i64)
    }

    #[inline(always)]
    pub fn hash(&self) -> i64 {
        #[inline(never)]
        fn work_out(text: &Str) -> i64 {
            text.hash.set(hash_bytes(text.as_bytes()));
            text.hash.get()
        }
        self.known_hash().unwrap_or_else(|| work_out(self))
    }

    /// The hash, if it has been worked out.
    #[inline(always)]
    pub fn known_hash(&self) -> Option<i64> {
        Some(self.hash.get()).filter(|&hash| hash != 0)
    }

    #[inline]
    pub fn contains(&self, part: &Value) -> PyResult<bool> {
        search::contains(self, part)
    }

    #[inline]
    pub fn plus(&self, other: &Str) -> PyResult<Str> {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other.unchanged(),
            (_, true) => self.unchanged(),
            _ => Str::from_parts(&[self.as_bytes(), other.as_bytes()], self.len() + other.len()),
        }
    }

    /// `self += other`, in place if nothing else refers to the string. On an error it stays as it was.
    #[inline]
    pub fn append(&mut self, other: &Str) -> PyResult<()> {
        if !self.is_resizable() || !self.is_exact() || self.is_interned() {
            return self.plus(other).map(|joined| *self = joined);
        }
        let len = self.len() + other.len();
        self.extend_in_place(other.as_bytes())?;
        self.hash.set(0);
        self.grown_to(len);
        Ok(())
    }

    fn repeat(&self, count: isize) -> PyResult<Str> {
        let size = edit::repeated_size(self.as_bytes().len(), count, "string is")?;
        if count == 1 || size == 0 {
            return if size == 0 { Ok(Str::empty()) } else { self.unchanged() };
        }
        let mut copies = Str::alloc_with(&STR, StrHead::new(self.len() * count as usize), size, |_| 0)?;
        edit::fill_with_copies(copies.unique_mut().expect("it is new").1, self.as_bytes());
        Ok(copies)
    }

    /// The string as a literal.
    pub fn quoted(&self) -> PyResult<Str> {
        let mut out = Builder::new();
        edit::push_quoted(&mut out, self.as_bytes(), true, false)?;
        out.finish()
    }

    /// The string with an escape in place of each character outside ASCII.
    pub fn ascii_escaped(&self) -> PyResult<Str> {
        if self.is_ascii() {
            return Ok(self.clone());
        }
        let mut out = Builder::new();
        self.codes().try_for_each(|code| if code < 0x80 { out.push_code(code) } else { out.push_escaped(code) })?;
        out.finish()
    }
}

impl Text for Str {
    const IS_STR: bool = true;

    #[inline(always)]
    fn of(value: &Value) -> Option<&Str> {
        value.cast()
    }

    #[inline(always)]
    fn view(&self) -> View<'_> {
        View::Fixed(self.as_bytes())
    }

    #[inline]
    fn make(bytes: &[u8]) -> PyResult<Str> {
        Str::from_encoded(bytes)
    }

    #[inline(always)]
    fn try_view_of(value: &Value) -> Option<View<'_>> {
        Str::of(value).map(Str::view)
    }

    #[inline(always)]
    fn view_of(value: &Value) -> PyResult<View<'_>> {
        Str::try_view_of(value).ok_or_else(|| error!(TYPE_ERROR, "must be str, not {}", value.type_name()))
    }

    #[inline]
    fn unchanged(&self) -> PyResult<Str> {
        if self.is_exact() { Ok(self.clone()) } else { self.part(self.as_bytes()) }
    }

    #[inline(always)]
    fn part(&self, bytes: &[u8]) -> PyResult<Str> {
        if self.is_ascii() { Str::from_ascii(bytes) } else { Str::from_encoded(bytes) }
    }

    #[inline(always)]
    fn field(&self, bytes: &[u8]) -> PyResult<Str> {
        sharing::field(self, bytes)
    }

    #[inline(always)]
    fn is_wide(&self) -> bool {
        !self.is_ascii()
    }

    #[inline(always)]
    fn count(&self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn offset_of(&self, index: usize) -> usize {
        self.offset(index)
    }
}

impl AsRef<[u8]> for Str {
    #[inline(always)]
    fn as_ref(&self) -> &[u8] {
        self.as_bytes()
    }
}

impl From<&str> for Str {
    fn from(text: &str) -> Str {
        Str::from_encoded(text.as_bytes()).unwrap_or_else(|_| crate::upcalls::out_of_memory())
    }
}

impl From<String> for Str {
    fn from(text: String) -> Str {
        Str::from(&*text)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Value {
        Str::from(text).into()
    }
}

impl From<String> for Value {
    fn from(text: String) -> Value {
        Str::from(text).into()
    }
}

impl PartialEq<str> for Str {
    fn eq(&self, other: &str) -> bool {
        self.as_bytes() == other.as_bytes()
    }
}

impl PartialEq for Str {
    fn eq(&self, other: &Str) -> bool {
        self.is(other) || text::equals(self.as_bytes(), other.as_bytes())
    }
}

/// For messages: a lone surrogate does not survive it.
impl fmt::Display for Str {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&String::from_utf8_lossy(self.as_bytes()))
    }
}
