//! `str`: UTF-8 in which a lone surrogate is its own three bytes.

mod intern;

use std::cell::Cell;
use std::fmt;
use std::hash::{BuildHasher, Hasher};

pub(crate) use intern::name;
pub use intern::{LazyName, intern};

use crate::object::Inline;
use crate::prelude::*;

pub struct StrHead {
    /// Zero until it is asked for.
    hash: Cell<i64>,
    /// The number of code points, as a `Value::counter`. It equals the number of bytes exactly when
    /// the text is ASCII. Other text may swap it for an object that also indexes the code points.
    positions: Field<Value>,
}

pub type StrData = Inline<StrHead, u8>;
pub type Str = Ref<StrData>;

payload!(inline StrData, STR);

py_type! {
    /// Text: an immutable sequence of Unicode code points.
    pub static STR: StrData = "str" {
        flags: SUBCLASSABLE | MATCHES_SELF,
        slots: { hash: |text: &Str| Ok(text.hash()) },
    }
}

pub fn hash_bytes(bytes: &[u8]) -> i64 {
    let mut hasher = foldhash::fast::FixedState::with_seed(0).build_hasher();
    hasher.write(bytes);
    if bytes.is_empty() { 0 } else { (hasher.finish() as i64).max(i64::MIN + 1) & !2 }
}

impl Str {
    /// A string of `parts`, which together are our UTF-8 and hold `code_points` of them.
    #[inline]
    pub fn from_parts(parts: &[&[u8]], code_points: usize) -> PyResult<Str> {
        let head = StrHead { hash: Cell::new(0), positions: Field::new(Value::counter(code_points as i64)) };
        Str::alloc_joined(&STR, head, parts)
    }

    /// A string of bytes that are our UTF-8.
    pub fn from_encoded(bytes: &[u8]) -> PyResult<Str> {
        Str::from_parts(&[bytes], bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count())
    }

    #[inline(always)]
    pub fn as_bytes(&self) -> &[u8] {
        self.items()
    }

    #[inline(always)]
    pub fn is_ascii(&self) -> bool {
        self.positions.get().as_pooled() == Some(self.as_bytes().len() as i64)
    }

    #[inline]
    pub fn hash(&self) -> i64 {
        if self.hash.get() == 0 {
            self.hash.set(hash_bytes(self.as_bytes()));
        }
        self.hash.get()
    }
}

impl From<&str> for Str {
    fn from(text: &str) -> Str {
        Str::from_encoded(text.as_bytes()).unwrap_or_else(|_| crate::vm::out_of_memory())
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
        self.is(other) || self.as_bytes() == other.as_bytes()
    }
}

/// For messages: a lone surrogate does not survive it.
impl fmt::Display for Str {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&String::from_utf8_lossy(self.as_bytes()))
    }
}
