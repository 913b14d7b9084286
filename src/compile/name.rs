//! The names in compiled code.

use std::fmt::{self, Formatter};
use std::ops::{Deref, Range};
use std::rc::Rc;

/// A stretch of a shared text. All the names of a stored module lie in one, so reading them allocates nothing.
#[derive(Clone)]
pub struct Name {
    text: Rc<str>,
    start: u32,
    end: u32,
}

impl Name {
    pub(super) fn within(text: &Rc<str>, Range { start, end }: Range<u32>) -> Name {
        Name { text: text.clone(), start, end }
    }
}

impl<T: Into<Rc<str>>> From<T> for Name {
    fn from(text: T) -> Name {
        let text = text.into();
        Name { start: 0, end: text.len() as u32, text }
    }
}

impl Deref for Name {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.text.get(self.start as usize..self.end as usize).unwrap_or_default()
    }
}

impl Default for Name {
    fn default() -> Name {
        "".into()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        fmt::Display::fmt(&**self, out)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        fmt::Debug::fmt(&**self, out)
    }
}
