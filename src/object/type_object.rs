//! Type objects: what the heap and the VM need of them, and how built-in ones are laid out.
//!
//! A built-in type is a static that the Rust compiler fills in, slots and inheritance included, so
//! start-up does nothing for it. Its `__dict__` is made when someone first looks there.
//!
//! Not here: names, bases and attribute lookup. See `types::class`.
#![allow(unsafe_code)]

use std::cell::{Cell, OnceCell, UnsafeCell};
use std::ops::Deref;
use std::ptr::NonNull;

use super::free::{self, Destroy};
use super::reference::Object;
use super::{Global, Header, Layout, Method, Ref, Slots, Value, payload};
use crate::types::class::{Class, TYPE};

pub type Type = Ref<TypeData>;

/// Traits of a type, to be joined with `|`.
pub mod flag {
    pub const SUBCLASSABLE: u32 = 1;
    /// Instances take any attribute, and have a `__dict__`.
    pub const HAS_DICT: u32 = 1 << 1;
    /// Instances match sequence patterns.
    pub const SEQUENCE: u32 = 1 << 2;
    pub const MAPPING: u32 = 1 << 3;
    /// The pattern `cls(x)` binds the whole subject.
    pub const MATCHES_SELF: u32 = 1 << 4;
    /// `cls[x]` is a generic alias.
    pub const GENERIC: u32 = 1 << 5;
    /// Instances bind like functions, so `obj.f(x)` may be run as `f(obj, x)`.
    pub const BINDS_SELF: u32 = 1 << 6;
    /// It was made by a `class` statement or by `type()`.
    pub const HEAP: u32 = 1 << 7;
    pub const ABSTRACT: u32 = 1 << 8;
    /// `__hash__` is `None`.
    pub const UNHASHABLE: u32 = 1 << 9;
    /// It is an iterator whose steps run no Python code.
    pub const PLAIN_ITERATOR: u32 = 1 << 10;
    /// Error messages leave out its module, as they do for a class.
    pub const NAMED_ALONE: u32 = 1 << 15;
    /// It is a class that has `object`'s `__eq__`, whatever other comparisons it defines.
    pub const EQUAL_BY_IDENTITY: u32 = 1 << 24;
    /// It is a class whose instances' `__class__` is sure to be itself.
    pub const TELLS_ITS_CLASS: u32 = 1 << 25;
    pub const INHERITED: u32 = UNHASHABLE | HAS_DICT | SEQUENCE | MAPPING | MATCHES_SELF;
}

/// A built-in type as `py_type!` declares it.
pub struct Spec {
    /// With the module before it, unless that is `builtins`.
    pub name: &'static str,
    pub doc: &'static str,
    pub base: Option<&'static StaticType>,
    pub layout: &'static Layout,
    pub flags: u32,
    pub methods: &'static [&'static [Method]],
    /// Attributes that hold any value and start as `None`; see `Value::member`.
    pub members: &'static [&'static str],
    /// Adds the class attributes that are no methods.
    pub attributes: Option<fn(&crate::types::dict::Dict) -> crate::prelude::PyResult<()>>,
    pub slots: &'static Slots,
}

#[repr(C)]
pub struct TypeData {
    /// Changes whenever a lookup on the type could give another answer. Zero until it is needed.
    pub version: Cell<u32>,
    flags: Cell<u32>,
    /// The bytes that a new instance's record takes; zero if instances have none.
    record_size: Cell<u32>,
    member_count: u32,
    /// The shape of a new instance.
    pub first_shape: Cell<u32>,
    /// A bit for each `BinaryOp` that Python methods define, and from bit 16 each in-place one.
    pub python_operators: Cell<u32>,
    destroy: Cell<Destroy>,
    pub layout: &'static Layout,
    slots: UnsafeCell<Slots>,
    /// The declaration of this type, or of the built-in type that gives a class its layout.
    pub spec: &'static Spec,
    pub class: OnceCell<Box<Class>>,
}

payload!(TypeData, TYPE, trace: class);

impl TypeData {
    /// Where the slots lie.
    #[cfg(feature = "jit")]
    pub const SLOTS: usize = std::mem::offset_of!(TypeData, slots);
    #[cfg(feature = "jit")]
    pub const DESTROY: usize = std::mem::offset_of!(TypeData, destroy);

    /// A class laid out like `base` with `new_members` more members. Its slots are still to be set.
    pub fn derived(base: &TypeData, flags: u32, new_members: u32) -> TypeData {
        let member_count = base.member_count + new_members;
        TypeData {
            version: Cell::new(0),
            flags: Cell::new(flags | flag::HEAP | flag::SUBCLASSABLE),
            record_size: Cell::new(8 * (1 + member_count)),
            member_count,
            first_shape: Cell::new(0),
            python_operators: Cell::new(0),
            destroy: Cell::new(free::destroy_owner),
            layout: base.layout,
            slots: UnsafeCell::new(base.slot(|slots| *slots)),
            spec: base.spec,
            class: OnceCell::new(),
        }
    }

    #[inline(always)]
    pub fn slot<T: 'static>(&self, pick: impl FnOnce(&Slots) -> T) -> T {
        // SAFETY: `pick` only copies out of the table, so no borrow is alive when it is set.
        pick(unsafe { &*self.slots.get() })
    }

    pub fn set_slots(&self, slots: Slots) {
        // SAFETY: as in `slot`.
        unsafe { *self.slots.get() = slots };
        self.choose_how_to_destroy();
    }

    fn choose_how_to_destroy(&self) {
        let has_finalizer = self.slot(|slots| slots.finalize.is_some());
        self.destroy.set(free::routine_for("", self.layout, self.record_size(), has_finalizer));
    }

    #[inline(always)]
    pub fn has(&self, flag: u32) -> bool {
        self.flags.get() & flag != 0
    }

    pub fn flags(&self) -> u32 {
        self.flags.get()
    }

    pub fn set_flag(&self, flag: u32, on: bool) {
        self.flags.set(if on { self.flags.get() | flag } else { self.flags.get() & !flag });
    }

    #[inline(always)]
    pub fn is_heap(&self) -> bool {
        self.has(flag::HEAP)
    }

    #[inline(always)]
    pub fn has_record(&self) -> bool {
        self.record_size.get() != 0
    }

    #[inline(always)]
    pub fn record_size(&self) -> usize {
        self.record_size.get() as usize
    }

    #[inline(always)]
    pub fn member_count(&self) -> usize {
        self.member_count as usize
    }

    /// Give a class's later instances room for `capacity` attributes, and the shape that says so.
    pub fn set_first_shape(&self, shape: u32, capacity: u32) {
        assert!(self.is_heap());
        self.first_shape.set(shape);
        self.record_size.set(8 * (1 + self.member_count + capacity));
        self.choose_how_to_destroy();
    }

    #[inline(always)]
    pub(super) fn destroy(&self) -> Destroy {
        self.destroy.get()
    }

    /// Whether freeing an instance only gives its block back.
    pub(super) fn owns_nothing(&self) -> bool {
        !self.has_record() && self.layout.drop.is_none() && self.slot(|slots| slots.finalize.is_none())
    }
}

/// A built-in type. It derefs to its [`Type`].
#[repr(C)]
pub struct StaticType {
    object: Global<Object<TypeData>>,
    /// The type's own address, for a `&Type` to point to.
    handle: Global<Type>,
    pub spec: &'static Spec,
}

// SAFETY: a spec is immutable; only the static types that it points to make it seem otherwise.
unsafe impl Sync for Spec {}

impl StaticType {
    /// `this` is the static being defined.
    pub const fn new(this: &'static StaticType, spec: &'static Spec) -> StaticType {
        let mut slots = *spec.slots;
        let mut flags = spec.flags;
        let mut member_count = spec.members.len() as u32;
        let mut derived = spec;
        while let Some(base) = derived.base {
            let constructors = (slots.new, slots.init);
            slots = slots.inherit(base.spec.slots);
            // `object.__new__` cannot make an object that has a payload, and its `__init__` does nothing.
            if base.spec.base.is_none() {
                (slots.new, slots.init) = constructors;
            }
            flags |= base.spec.flags & flag::INHERITED;
            member_count += base.spec.members.len() as u32;
            derived = base.spec;
        }
        if flags & flag::UNHASHABLE != 0 {
            slots.hash = None;
        }
        let has_record = member_count > 0 || flags & flag::HAS_DICT != 0;
        let record_size = if has_record { 8 * (1 + member_count) } else { 0 };
        let payload = TypeData {
            version: Cell::new(0),
            flags: Cell::new(flags),
            record_size: Cell::new(record_size),
            member_count,
            first_shape: Cell::new(0),
            python_operators: Cell::new(0),
            destroy: Cell::new(free::routine_for(
                spec.name,
                spec.layout,
                record_size as usize,
                slots.finalize.is_some(),
            )),
            layout: spec.layout,
            slots: UnsafeCell::new(slots),
            spec,
            class: OnceCell::new(),
        };
        let object = Object { header: Header::immortal(StaticType::address(&TYPE)), payload };
        StaticType { object: Global::new(object), handle: Global::new(StaticType::address(this)), spec }
    }

    /// A reference that is not counted, as an immortal object can afford. Counting it would have the
    /// kernel copy the type's page, and start-up names a hundred types that most scripts never use.
    pub fn uncounted(&'static self) -> Value {
        StaticType::address(self).into()
    }

    const fn address(ty: &'static StaticType) -> Type {
        // SAFETY: a static type starts with its object, which is immortal.
        unsafe { Ref::from_value_unchecked(Value::from_header(NonNull::from_ref(ty).cast())) }
    }
}

impl Deref for StaticType {
    type Target = Type;

    #[inline(always)]
    fn deref(&self) -> &Type {
        // SAFETY: `new` made the handle from this address. Knowing that, the compiler can compare
        // a type with a constant.
        unsafe { std::hint::assert_unchecked(self.handle.as_value().pointer() == NonNull::from_ref(self).cast()) };
        &self.handle
    }
}
