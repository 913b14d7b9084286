//! Lookup along the MRO, the cache in front of it, and what keeps the cache true.
//!
//! A cache remembers *where* an attribute is, under the type's version. Changing a class takes the
//! version from it and its subclasses, and a new one is never one that was used before. Replacing
//! one value by another, if neither is a descriptor, moves nothing: `Counter.total += 1` spoils no cache.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};
use std::rc::Rc;

use crate::object::TypeData;
use crate::prelude::*;

const LINES: usize = 4096;

#[derive(Clone, Copy)]
struct Line {
    version: u32,
    name: u64,
    /// Null if no class has the attribute.
    address: *mut Value,
}

const EMPTY: Line = Line { version: 0, name: 0, address: ptr::null_mut() };

static CACHE: Global<[Cell<Line>; LINES]> = Global::new([const { Cell::new(EMPTY) }; LINES]);
static LAST_VERSION: Global<Cell<u32>> = Global::new(Cell::new(0));
static LAST_REGISTRATION: Global<Cell<u64>> = Global::new(Cell::new(0));

/// A class's direct subclasses in the order of their making. It does not keep them alive.
pub type Subclasses = RefCell<BTreeMap<u64, ManuallyDrop<Type>>>;

/// Takes its class off a base's list when the class goes.
pub struct Registration(Rc<Subclasses>, u64);

impl Drop for Registration {
    fn drop(&mut self) {
        self.0.borrow_mut().remove(&self.1);
    }
}

impl Type {
    /// The attribute that the first class of the MRO to have one defines.
    #[inline]
    pub fn lookup(&self, name: &Str) -> Option<Value> {
        // SAFETY: the address is good until the type's version changes.
        self.locate(name).map(|address| unsafe { address.as_ref() }.clone())
    }

    /// Where that attribute lies, for as long as the type keeps its version.
    #[inline]
    pub fn locate(&self, name: &Str) -> Option<NonNull<Value>> {
        let line = line_for(self.version.get(), name).get();
        let is_hit = line.version == self.version.get() && line.name == name.as_value().bits();
        NonNull::new(if is_hit { line.address } else { self.search(name) })
    }

    #[inline(never)]
    fn search(&self, name: &Str) -> *mut Value {
        let found = self.mro().items().iter().filter_map(Value::cast::<TypeData>).find_map(|class| {
            let dict = &class.class().dict;
            dict.find_name(name).map(|index| dict.table.borrow_mut().value_address(index))
        });
        let address = found.unwrap_or(ptr::null_mut());
        if let Some(version) = self.assigned_version().filter(|_| name.is_interned()) {
            line_for(version, name).set(Line { version, name: name.as_value().bits(), address });
        }
        address
    }

    /// The type's version; `None` if lookups on it cannot be cached, or if four billion have been used up.
    pub fn assigned_version(&self) -> Option<u32> {
        if self.version.get() == 0 {
            self.class.get().is_none_or(|class| class.hears_of_changes.get()).then_some(())?;
            LAST_VERSION.set(LAST_VERSION.get().checked_add(1).filter(|&version| version != u32::MAX)?);
            self.version.set(LAST_VERSION.get());
        }
        Some(self.version.get())
    }

    /// A lookup on the type may give another answer from now on, or its instances are made in another way.
    pub fn note_change(&self) {
        self.version.set(0);
        crate::upcalls::report_change(self.as_value().bits());
    }

    /// Set or delete an attribute in the class's own namespace, and return the old one.
    pub fn define(&self, name: &Str, value: Option<Value>) -> PyResult<Option<Value>> {
        let dict = &self.class().dict;
        let is_no_descriptor =
            |value: &Value| value.ty().slot(|slots| slots.descriptor_get.is_none() && slots.descriptor_set.is_none());
        let index = dict.find_name(name);
        let old = dict.get_name(name);
        let is_special = name.as_bytes().starts_with(b"__") && name.as_bytes().ends_with(b"__");
        if is_special || !(old.as_ref().is_some_and(is_no_descriptor) && value.as_ref().is_some_and(is_no_descriptor)) {
            self.for_each_descendant(Type::note_change);
        }
        let mut table = dict.table.borrow_mut();
        match (index, value) {
            (Some(index), Some(value)) => table.set_value(index, value),
            (Some(index), None) => drop(table.remove(index)),
            (None, Some(value)) => {
                table.append(crate::types::dict::Entry { hash: name.hash(), key: name.interned()?.into(), value })?
            }
            (None, None) => {}
        }
        drop(table);
        if is_special && super::dunder::stands_for_slot(name) {
            let was_descriptor = self.descriptor_slots();
            self.for_each_descendant(super::dunder::update_slots);
            if was_descriptor != self.descriptor_slots() {
                forget_everything();
            }
        }
        Ok(old)
    }

    pub fn descriptor_slots(&self) -> [bool; 2] {
        self.slot(|slots| [slots.descriptor_get.is_some(), slots.descriptor_set.is_some()])
    }

    /// Visit this class and all that derive from it, each once.
    pub fn for_each_descendant(&self, mut visit: impl FnMut(&Type)) {
        visit(self);
        let mut pending = self.subclasses();
        let mut seen = std::collections::BTreeSet::new();
        while let Some(class) = pending.pop() {
            if seen.insert(class.as_value().bits()) {
                visit(&class);
                pending.extend(class.subclasses());
            }
        }
    }

    pub fn subclasses(&self) -> Vec<Type> {
        self.class().subclasses.borrow().values().map(|class| Type::clone(class)).collect()
    }

    /// Enter the class in its bases' lists of subclasses, and take it off any others.
    pub(super) fn register_with_bases(&self) {
        LAST_REGISTRATION.set(LAST_REGISTRATION.get() + 1);
        let register = |base: &Type| {
            let list = base.class().subclasses.clone();
            // SAFETY: the copy is never dropped, and the registration removes it before the class goes.
            list.borrow_mut().insert(LAST_REGISTRATION.get(), ManuallyDrop::new(unsafe { ptr::read(self) }));
            Registration(list, LAST_REGISTRATION.get())
        };
        let registrations = self.bases().items().iter().filter_map(Value::cast).map(register).collect();
        self.class().registrations.replace(registrations);
    }
}

#[inline(always)]
fn line_for(version: u32, name: &Str) -> &'static Cell<Line> {
    &CACHE[(version as usize ^ (name.as_value().bits() >> 4) as usize) % LINES]
}

/// Empty the lookup cache: names have been freed, and other strings may come to lie at their addresses.
pub fn forget_names() {
    CACHE.iter().for_each(|line| line.set(EMPTY));
}

/// Spoil every cache: objects have become descriptors, or stopped being so, and any class may hold one.
#[cold]
pub fn forget_everything() {
    crate::types::object::OBJECT.for_each_descendant(Type::note_change);
}
