//! The buffer protocol: how an object lends its bytes.
//!
//! Nobody keeps an address. A view holds its owner and asks it for the bytes at each use, and a [`Pin`] only keeps the
//! owner from changing its size, as scripts expect. So a mistake here can give an error, but never a wild access.

use std::cell::{OnceCell, RefMut};
use std::rc::Rc;

use super::bytearray::ByteArray;
use super::bytes::Bytes;
use super::memoryview::{self, MemoryView};
use super::text::{Text, View};
use crate::prelude::*;

/// The slot `buffer` of a built-in type. Its functions run no Python code.
pub struct Exporter {
    /// `None` if the object has no bytes to give any more.
    pub bytes: fn(&Value) -> Option<View<'_>>,
    /// `None` too if they may not be changed.
    pub bytes_mut: fn(&Value) -> Option<RefMut<'_, [u8]>>,
    pub is_writable: fn(&Value) -> bool,
    /// `None` if the size can never change.
    pub pin: fn(&Value) -> Option<Pin>,
    /// The kind of item, by its letter in `struct`.
    pub format: fn(&Value) -> char,
}

impl Exporter {
    /// The defaults for the other fields: plain bytes that stay as they are.
    pub const FIXED: Exporter =
        Exporter { bytes: |_| None, bytes_mut: |_| None, is_writable: |_| false, pin: |_| None, format: |_| 'B' };

    #[inline]
    pub fn of(value: &Value) -> Option<&'static Exporter> {
        value.ty().spec.slots.buffer
    }
}

/// Counts the views of an object whose size can change.
#[derive(Default)]
pub struct Pins(OnceCell<Rc<()>>);

#[derive(Clone)]
pub struct Pin(#[expect(dead_code, reason = "it is counted, not read")] Rc<()>);

impl Pins {
    pub fn pin(&self) -> Pin {
        Pin(self.0.get_or_init(Rc::default).clone())
    }

    #[inline(always)]
    pub fn any(&self) -> bool {
        self.0.get().is_some_and(|pins| Rc::strong_count(pins) > 1)
    }

    /// Call this before the size changes.
    #[inline(always)]
    pub fn check(&self) -> PyResult<()> {
        if self.any() { raise!(BUFFER_ERROR, "Existing exports of data: object cannot be re-sized") } else { Ok(()) }
    }
}

/// The bytes of a built-in bytes-like object. This runs no Python code.
#[inline]
pub fn try_bytes_like(value: &Value) -> Option<View<'_>> {
    Bytes::of(value).map(Bytes::view).or_else(|| (Exporter::of(value)?.bytes)(value))
}

/// The same, or the error that says why not.
#[inline]
pub fn builtin_bytes_like(value: &Value) -> PyResult<View<'_>> {
    try_bytes_like(value).ok_or_else(|| {
        memoryview::refusal(value)
            .unwrap_or_else(|| error!(TYPE_ERROR, "a bytes-like object is required, not '{}'", value.type_name()))
    })
}

/// The bytes of any bytes-like object. This may call a class's `__buffer__`, so nothing may be borrowed yet.
#[inline]
pub fn bytes_like(value: &Value) -> PyResult<View<'_>> {
    match try_bytes_like(value) {
        Some(view) => Ok(view),
        None if Exporter::of(value).is_none() && is_bytes_like(value) => copy_of_any(value).map(View::Copied),
        None => builtin_bytes_like(value),
    }
}

pub fn is_bytes_like(value: &Value) -> bool {
    Exporter::of(value).is_some() || value.ty().lookup(name!("__buffer__")).is_some_and(|method| !method.is_none())
}

/// A copy of the items of any bytes-like object, side by side even if they did not lie so.
pub fn copy_of_any(value: &Value) -> PyResult<Bytes> {
    let view = MemoryView::of(value, memoryview::ANY_LAYOUT)?;
    let copy = view.to_bytes();
    view.release();
    copy
}

/// A `bytes`, or a copy of any other bytes-like object, so that Python code may run while it is held.
pub fn frozen_bytes(value: &Value) -> PyResult<Bytes> {
    Bytes::of(value).map_or_else(|| Bytes::new(&bytes_like(value)?), |bytes| Ok(bytes.clone()))
}

/// The object, or a copy if its bytes come from a class's `__buffer__`. [`bytes_like`] runs no Python code for it.
#[inline]
pub fn builtin_stand_in(value: &Value) -> PyResult {
    if Exporter::of(value).is_some() { Ok(value.clone()) } else { frozen_bytes(value).map(Value::from) }
}

/// The bytes of a built-in object, to be written to. No Python code may run while they are held.
pub fn try_bytes_mut(value: &Value) -> Option<RefMut<'_, [u8]>> {
    (Exporter::of(value)?.bytes_mut)(value)
}

/// An object that [`try_bytes_mut`] takes, and whose size stays as it is while it lives.
pub fn pinned_for_writing(value: &Value, function: &str) -> PyResult {
    let view = is_bytes_like(value).then(|| MemoryView::of(value, memoryview::WRITABLE)).and_then(Result::ok);
    view.map(Value::from).filter(|view| try_bytes_mut(view).is_some()).ok_or_else(|| not_writable(value, function))
}

pub fn not_writable(value: &Value, function: &str) -> Error {
    error!(TYPE_ERROR, "{function}() argument must be read-write bytes-like object, not {}", value.type_name())
}

/// Whether it is a `bytes` or a `bytearray`, which some functions ask for where others take any bytes-like object.
pub fn is_byte_string(value: &Value) -> bool {
    Bytes::of(value).is_some() || ByteArray::of(value).is_some()
}

methods! { pub static METHODS;
    /// A view of the object's memory.
    fn __buffer__(object: &Value, flags: isize, /) -> MemoryView { MemoryView::of_builtin(object, flags) }
}

methods! { pub static RELEASE;
    /// End a view that `__buffer__` gave.
    fn __release_buffer__(object: &Value, view: &MemoryView, /) { view.give_back_to(object) }
}
