//! Typed references to objects, and how an object is laid out in its block.
//!
//! A block holds a [`Header`], the payload of the built-in type at the root of the object's class,
//! and then, if the class has attributes, a record.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::mem::{ManuallyDrop, needs_drop};
use std::ops::Deref;
use std::ptr::{self, NonNull};

use super::free::{Destroy, destroy_as, destroy_owner};
use super::{Header, Trace, Type, Value, Visit, heap, record};

#[repr(C)]
pub(super) struct Object<T> {
    pub header: Header,
    pub payload: T,
}

/// What the objects of a built-in type hold. Implement it with `payload!`.
///
/// # Safety
/// `LAYOUT` describes this type and serves no other, and it is the layout of `builtin()`.
pub unsafe trait Payload: Trace + Sized + 'static {
    const LAYOUT: &'static Layout;

    /// The type that [`Ref::alloc`] gives to such an object.
    fn builtin() -> &'static Type;
}

/// How to handle a payload whose Rust type is not known. Its address identifies that type.
pub struct Layout {
    /// The same identity, for the compiler, which cannot compare addresses.
    pub(super) name: &'static str,
    /// The size with the header, or else how to find it.
    pub(super) size: Result<usize, unsafe fn(NonNull<Header>) -> usize>,
    pub(super) drop: Option<unsafe fn(NonNull<Header>)>,
    pub(super) destroy: Destroy,
    pub(super) trace: Option<unsafe fn(NonNull<Header>, Visit)>,
}

impl Layout {
    pub const fn of<T: Trace>(traced: bool) -> Layout {
        /// # Safety
        /// The object's payload is a `T`, and is not used again.
        unsafe fn drop<T>(object: NonNull<Header>) {
            // SAFETY: the caller's promise.
            unsafe { ptr::drop_in_place(&raw mut (*object.cast::<Object<T>>().as_ptr()).payload) }
        }
        /// # Safety
        /// The object is alive, and its payload is a `T`.
        unsafe fn trace<T: Trace>(object: NonNull<Header>, visit: Visit) {
            // SAFETY: the caller's promise.
            unsafe { object.cast::<Object<T>>().as_ref().payload.trace(visit) }
        }
        assert!(align_of::<T>() <= 8);
        Layout {
            name: "",
            size: Ok(size_of::<Object<T>>()),
            drop: if needs_drop::<T>() { Some(drop::<T>) } else { None },
            // The objects that come and go quickly are small.
            destroy: if const { size_of::<T>() <= 48 && needs_drop::<T>() } { destroy_as::<T> } else { destroy_owner },
            trace: if traced { Some(trace::<T>) } else { None },
        }
    }

    pub const fn named(self, name: &'static str) -> Layout {
        Layout { name, ..self }
    }

    pub const fn is(&self, other: &Layout) -> bool {
        self.name.eq_ignore_ascii_case(other.name)
    }

    /// The size of the header and the payload, if all such objects have the same.
    pub fn fixed_size(&self) -> Option<usize> {
        self.size.ok()
    }
}

/// An owning reference to an object whose payload is a `T`.
#[repr(transparent)]
pub struct Ref<T>(Value, PhantomData<*const T>);

impl<T> Ref<T> {
    /// # Safety
    /// `value` is an object whose payload is a `T`.
    #[inline(always)]
    pub const unsafe fn from_value_unchecked(value: Value) -> Ref<T> {
        Ref(value, PhantomData)
    }

    /// # Safety
    /// As for [`Ref::from_value_unchecked`].
    #[inline(always)]
    pub unsafe fn borrow_unchecked(value: &Value) -> &Ref<T> {
        // SAFETY: the two are laid out alike.
        unsafe { &*ptr::from_ref(value).cast() }
    }

    #[inline(always)]
    pub fn as_value(&self) -> &Value {
        &self.0
    }

    #[inline(always)]
    pub fn to_value(&self) -> Value {
        self.clone().0
    }

    #[inline(always)]
    pub fn is(&self, other: &Ref<T>) -> bool {
        self.0.is(&other.0)
    }

    #[inline(always)]
    pub fn header(&self) -> &Header {
        // SAFETY: a `Ref` always points to a live object.
        unsafe { self.0.pointer().as_ref() }
    }

    #[inline(always)]
    pub fn ty(&self) -> &Type {
        // SAFETY: as in `Value::object_type`.
        unsafe { &*self.header().ty.get() }
    }

    /// The payload to change, if nothing else refers to the object.
    #[inline]
    pub fn get_mut(&mut self) -> Option<&mut T>
    where
        T: Payload,
    {
        // SAFETY: this is the only reference, and it is borrowed mutably. No items lie beyond the payload.
        (self.header().is_unique() && T::LAYOUT.fixed_size().is_some())
            .then(|| unsafe { &mut (*self.object()).payload })
    }

    #[inline(always)]
    pub(super) fn object(&self) -> *mut Object<T> {
        self.0.pointer().as_ptr().cast()
    }

    /// # Safety
    /// `block` is new, has room for the payload, and for `ty`'s record after `size` bytes.
    #[inline(always)]
    pub(super) unsafe fn fill(block: (NonNull<Header>, u8), size: usize, ty: &Type, payload: T) -> Ref<T> {
        let (object, size_class) = block;
        // SAFETY: the caller's promise. The record counts the reference to the type where it must.
        unsafe {
            let header = Header::new(ptr::read(ty), size_class);
            object.cast::<Object<T>>().write(Object { header, payload });
            if ty.has_record() {
                record::initialise(object, size, ty);
            }
            Ref::from_value_unchecked(Value::from_header(object))
        }
    }
}

impl<T: Payload> Ref<T> {
    /// A new object of `T`'s built-in type.
    #[inline(always)]
    pub fn alloc(payload: T) -> Ref<T> {
        // SAFETY: what `Payload` promises.
        unsafe { Ref::alloc_unchecked(T::builtin(), payload) }
    }

    /// A new object of a type that has `T`'s layout, such as the subclass given to `__new__`.
    #[inline]
    pub fn alloc_as(ty: &Type, payload: T) -> Ref<T> {
        assert!(ptr::eq(ty.layout, T::LAYOUT));
        // SAFETY: that has just been checked.
        unsafe { Ref::alloc_unchecked(ty, payload) }
    }

    /// # Safety
    /// `ty` has `T`'s layout.
    #[inline(always)]
    unsafe fn alloc_unchecked(ty: &Type, payload: T) -> Ref<T> {
        let size = size_of::<Object<T>>();
        let block = heap::alloc_object(size + ty.record_size()).unwrap_or_else(|| crate::upcalls::out_of_memory());
        // SAFETY: the block was sized for it just now, and the layout is the caller's promise.
        unsafe { Ref::fill(block, size, ty, payload) }
    }

    /// Whether the type is the built-in one itself, and no subclass.
    #[inline(always)]
    pub fn is_exact(&self) -> bool {
        self.ty().is(T::builtin())
    }
}

impl<T> Deref for Ref<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the object is alive, and its payload is a `T`.
        unsafe { &(*self.object()).payload }
    }
}

impl<T> Clone for Ref<T> {
    #[inline(always)]
    fn clone(&self) -> Ref<T> {
        self.header().retain();
        // SAFETY: the reference was just counted.
        unsafe { Ref(Value::from_header(self.0.pointer()), PhantomData) }
    }
}

impl<T> From<Ref<T>> for Value {
    #[inline(always)]
    fn from(reference: Ref<T>) -> Value {
        reference.0
    }
}

impl Value {
    /// The size of the object's own block; zero for a value held in the word.
    pub fn block_size(&self) -> usize {
        match self.cast::<super::TypeData>() {
            Some(ty) if !ty.is_heap() => size_of::<Object<super::TypeData>>(),
            // SAFETY: only built-in types are objects that the heap did not allocate.
            _ => self.header().map_or(0, |_| unsafe { heap::block_size(self.pointer()) }),
        }
    }
}

/// View an object that the caller does not own a reference to.
///
/// # Safety
/// `object` stays alive while the result is used.
#[inline(always)]
pub(super) unsafe fn view(object: NonNull<Header>) -> ManuallyDrop<Value> {
    // SAFETY: it is never dropped, so no reference is given up.
    ManuallyDrop::new(unsafe { Value::from_header(object) })
}
