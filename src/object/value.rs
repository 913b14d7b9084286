//! The value word.
//!
//! | Low bits | The word is                                            |
//! |----------|--------------------------------------------------------|
//! | `..1`    | an int of the small-int pool, in the upper 63 bits     |
//! | `.10`    | a float that tags itself, see [`Value::tagged_float`]  |
//! | `100`    | `None`, a bool or another singleton                    |
//! | `000`    | a pointer to a [`Header`], owning one reference        |
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::mem::ManuallyDrop;
use std::ops::RangeInclusive;
use std::ptr::{self, NonNull};

use super::{Global, Header, Payload, Ref, Type, destroy, per_interpreter};
use crate::types::{boolean, float, int, singletons};

per_interpreter! {
    /// The classes that `__class__` assignments have replaced, by address.
    static FORMER_CLASSES: RefCell<BTreeMap<u64, Type>> = RefCell::new(BTreeMap::new());
}

/// Moves the exponents of everyday floats, and of zero and infinity, to where they end in `10`.
pub const FLOAT_BIAS: u64 = (1 << 59) + (2 << 60);

/// The pool's lowest int, and how far above that its highest lies.
static POOL: Global<Cell<(i64, u64)>> = Global::new(Cell::new((Value::SMALL_MIN, i64::MAX as u64)));

#[repr(transparent)]
pub struct Value(NonNull<Header>);

impl Value {
    pub const NONE: Value = Value::singleton(0);
    pub const FALSE: Value = Value::singleton(1);
    pub const TRUE: Value = Value::singleton(2);
    pub const NOT_IMPLEMENTED: Value = Value::singleton(3);
    pub const ELLIPSIS: Value = Value::singleton(4);
    /// What a variable, attribute or table entry holds while it has no value. Scripts never see it.
    pub const MISSING: Value = Value::singleton(5);
    pub const NONE_REF: &'static Value = &Value::NONE;

    /// The ints that fit the word.
    pub const SMALL_MIN: i64 = -(1 << 62);
    pub const SMALL_MAX: i64 = (1 << 62) - 1;

    const fn singleton(number: u64) -> Value {
        Value::immediate(number << 3 | 0b100)
    }

    #[inline(always)]
    const fn immediate(bits: u64) -> Value {
        // SAFETY: each caller sets a tag bit, so this is neither null nor taken for a pointer.
        Value(unsafe { NonNull::new_unchecked(ptr::without_provenance_mut(bits as usize)) })
    }

    /// # Safety
    /// `header` starts a live object, and the caller gives up one reference to it.
    #[inline(always)]
    pub const unsafe fn from_header(header: NonNull<Header>) -> Value {
        Value(header)
    }

    /// # Safety
    /// `bits` are those of a value, and the caller gives up its reference if it is an object.
    #[inline(always)]
    pub unsafe fn from_bits(bits: u64) -> Value {
        // SAFETY: no value is zero.
        Value(unsafe { NonNull::new_unchecked(ptr::with_exposed_provenance_mut(bits as usize)) })
    }

    /// The word itself, which is also the value's identity.
    #[inline(always)]
    pub fn bits(&self) -> u64 {
        self.0.as_ptr().expose_provenance() as u64
    }

    #[inline(always)]
    pub fn into_bits(self) -> u64 {
        ManuallyDrop::new(self).bits()
    }

    #[inline(always)]
    pub(super) fn pointer(&self) -> NonNull<Header> {
        self.0
    }

    #[inline(always)]
    pub fn is(&self, other: &Value) -> bool {
        self.0 == other.0
    }

    #[inline(always)]
    pub fn is_none(&self) -> bool {
        self.bits() == Value::NONE.into_bits()
    }

    #[inline(always)]
    pub fn is_missing(&self) -> bool {
        self.bits() == Value::MISSING.into_bits()
    }

    #[inline(always)]
    pub fn is_not_implemented(&self) -> bool {
        self.bits() == Value::NOT_IMPLEMENTED.into_bits()
    }

    /// `None` for [`Value::MISSING`].
    #[inline(always)]
    pub fn present(self) -> Option<Value> {
        (!self.is_missing()).then_some(self)
    }

    #[inline(always)]
    pub fn as_bool(&self) -> Option<bool> {
        let is_true = self.bits() == Value::TRUE.into_bits();
        (is_true || self.bits() == Value::FALSE.into_bits()).then_some(is_true)
    }

    /// The int from the pool, if the pool has it. `Value::from` takes any `i64`.
    #[inline(always)]
    pub fn pooled(number: i64) -> Option<Value> {
        let (lowest, span) = POOL.get();
        (number.wrapping_sub(lowest) as u64 <= span).then(|| Value::counter(number))
    }

    /// A word-sized number for our own bookkeeping, whatever the pool's bounds. Not for scripts.
    #[inline(always)]
    pub const fn counter(number: i64) -> Value {
        Value::immediate((number as u64) << 1 | 1)
    }

    /// The number, if this is an int of the pool. Bools are not, and nor is every small int.
    #[inline(always)]
    pub fn as_pooled(&self) -> Option<i64> {
        (self.bits() & 1 != 0).then(|| self.bits() as i64 >> 1)
    }

    pub fn pool() -> RangeInclusive<i64> {
        let (lowest, span) = POOL.get();
        lowest..=lowest.wrapping_add(span as i64)
    }

    /// Set the pool's bounds, which must hold zero and fit the word, before any int is made.
    pub fn set_pool(bounds: RangeInclusive<i64>) {
        assert!(bounds.contains(&0) && Value::SMALL_MIN <= *bounds.start() && *bounds.end() <= Value::SMALL_MAX);
        POOL.set((*bounds.start(), bounds.end().abs_diff(*bounds.start())));
    }

    /// The float as a word, after Melançon, Feeley and Serrano's "Float Self-Tagging". That takes
    /// zero, infinity and magnitudes from about 6e-39 to 6e38; `Value::from` boxes the rest. A NaN
    /// would fit, but containers compare by identity first, so two NaNs must stay two objects.
    #[inline(always)]
    pub fn tagged_float(number: f64) -> Option<Value> {
        let bits = number.to_bits().wrapping_add(FLOAT_BIAS).rotate_left(4);
        (bits & 0b11 == 0b10 && !number.is_nan()).then(|| Value::immediate(bits))
    }

    #[inline(always)]
    pub fn as_tagged_float(&self) -> Option<f64> {
        (self.bits() & 0b11 == 0b10).then(|| f64::from_bits(self.bits().rotate_right(4).wrapping_sub(FLOAT_BIAS)))
    }

    /// The header, if the value is an object on the heap.
    #[inline(always)]
    pub fn header(&self) -> Option<&Header> {
        // SAFETY: an untagged word points to an object that this value keeps alive.
        if self.bits() & 0b111 == 0 { Some(unsafe { self.0.as_ref() }) } else { None }
    }

    /// The type, if the value is an object on the heap.
    #[inline(always)]
    pub fn object_type(&self) -> Option<&Type> {
        // SAFETY: the field is written only by `set_class`, which keeps the old type alive while it may be borrowed.
        self.header().map(|header| unsafe { &**header.ty.get() })
    }

    #[inline]
    pub fn ty(&self) -> &Type {
        self.object_type().unwrap_or_else(|| self.immediate_type())
    }

    fn immediate_type(&self) -> &'static Type {
        match self.bits() {
            bits if bits & 1 != 0 => &int::INT,
            bits if bits & 2 != 0 => &float::FLOAT,
            _ if self.as_bool().is_some() => &boolean::BOOL,
            _ if self.is_not_implemented() => &singletons::NOT_IMPLEMENTED_TYPE,
            _ if self.is(&Value::ELLIPSIS) => &singletons::ELLIPSIS_TYPE,
            _ => &singletons::NONE_TYPE,
        }
    }

    /// The object, if it is laid out as a `T`: an instance of `T`'s type or of a subclass.
    #[inline(always)]
    pub fn cast<T: Payload>(&self) -> Option<&Ref<T>> {
        // SAFETY: the type says that the payload is a `T`.
        self.object_type().filter(|ty| ptr::eq(ty.layout, T::LAYOUT)).map(|_| unsafe { Ref::borrow_unchecked(self) })
    }

    /// The object, if its type is exactly `T`'s.
    #[inline(always)]
    pub fn exact<T: Payload>(&self) -> Option<&Ref<T>> {
        // SAFETY: `payload!` ties `T` to a type that is declared with its layout.
        self.object_type().filter(|ty| ty.is(T::builtin())).map(|_| unsafe { Ref::borrow_unchecked(self) })
    }

    #[inline(always)]
    pub fn exact_mut<T: Payload>(&mut self) -> Option<&mut Ref<T>> {
        // SAFETY: the two are laid out alike, and any `Ref<T>` is a value.
        self.exact::<T>().is_some().then(|| unsafe { &mut *ptr::from_mut(self).cast() })
    }

    /// [`Value::cast`] by value, giving the value back if it is something else.
    #[inline(always)]
    pub fn downcast<T: Payload>(self) -> Result<Ref<T>, Value> {
        // SAFETY: as in `cast`.
        if self.cast::<T>().is_some() { Ok(unsafe { Ref::from_value_unchecked(self) }) } else { Err(self) }
    }

    /// Whether the type is `class` or derives from it; `__instancecheck__` is not asked.
    #[inline]
    pub fn is_a(&self, class: &Type) -> bool {
        self.ty().is_subtype(class)
    }

    /// Change an object's class to a heap type that lays its instances out alike.
    pub fn set_class(&self, class: &Type) {
        let header = self.header().expect("an object");
        let old = self.ty();
        assert!(ptr::eq(old.layout, class.layout) && old.has_record() && class.has_record());
        assert!(old.member_count() == class.member_count());
        // SAFETY: the layouts agree. The old class is kept, since callers up the native stack may have borrowed it.
        let old = ManuallyDrop::into_inner(unsafe { header.ty.get().replace(ManuallyDrop::new(class.clone())) });
        FORMER_CLASSES.borrow_mut().insert(old.as_value().bits(), old);
    }
}

impl Clone for Value {
    #[inline(always)]
    fn clone(&self) -> Value {
        if let Some(header) = self.header() {
            header.retain();
        }
        Value(self.0)
    }
}

impl Drop for Value {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: the value owns a reference, and the object goes with its last.
        unsafe {
            if self.header().is_some_and(|header| header.release()) {
                destroy(self.0);
            }
        }
    }
}

impl Default for Value {
    fn default() -> Value {
        Value::NONE
    }
}

impl From<bool> for Value {
    #[inline(always)]
    fn from(truth: bool) -> Value {
        Value::singleton(1 + u64::from(truth))
    }
}
