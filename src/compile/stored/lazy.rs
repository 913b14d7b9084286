//! The parts of code that are passed over until they are used, as most never are.

use std::cell::OnceCell;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use super::wire::{Image, Reader, Stored, Writer};

/// A part, or where it lies until it is first used.
#[derive(Clone)]
pub struct Lazy<T> {
    part: OnceCell<Box<T>>,
    place: Option<(Rc<Image>, usize)>,
}

impl<T> From<T> for Lazy<T> {
    fn from(part: T) -> Lazy<T> {
        Lazy { part: Box::new(part).into(), place: None }
    }
}

impl<T: Stored> Deref for Lazy<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.part.get_or_init(|| {
            let (image, offset) = self.place.as_ref().expect("a part that is not here has a place");
            Box::new(T::read(&mut Reader::new(image, *offset)))
        })
    }
}

impl<T: Stored> DerefMut for Lazy<T> {
    fn deref_mut(&mut self) -> &mut T {
        let _: &T = self;
        self.part.get_mut().expect("it has just been read")
    }
}

impl<T: Stored + std::fmt::Debug> std::fmt::Debug for Lazy<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        T::fmt(self, out)
    }
}

impl<T: Stored> Stored for Lazy<T> {
    fn write(&self, out: &mut Writer) {
        let before = std::mem::take(&mut out.bytes);
        stacker::maybe_grow(128 << 10, 1 << 20, || T::write(self, out));
        let part = std::mem::replace(&mut out.bytes, before);
        out.run(&part);
    }

    #[inline]
    fn read(from: &mut Reader) -> Lazy<T> {
        let len = from.run().len();
        Lazy { part: OnceCell::new(), place: Some((from.image.clone(), from.offset() - len)) }
    }
}
