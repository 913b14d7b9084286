//! What an instruction remembers about the attribute that it names.
//!
//! A *way* says: for an object whose type has this version, and which has this word at this offset
//! (its shape), the attribute is at that place. `refill` works one out by the same rules that
//! `protocol::attribute` follows, and gives up on anything that would run code.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ptr;

use super::context::Context;
use crate::compile::Op;
use crate::object::{TypeData, borrow_unguarded_mut};
use crate::prelude::*;
use crate::types::class::TYPE;
use crate::types::class::shape::{self, Storage};
use crate::types::descriptor::MemberData;
use crate::types::function::FunctionData;
use crate::types::module::MODULE;
use crate::types::tuple::TupleData;
use crate::types::tuple::getter::TupleGetter;

const WAYS: usize = 4;
/// How many misses to let by after one that could not be cached.
const BACK_OFF: u32 = 100;
const WORD: usize = size_of::<Value>();

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Way {
    pub version: u32,
    pub guard_offset: u32,
    pub guard: u64,
    /// All ones if `place` is an offset in the object, and zero if it is an address.
    pub base_mask: usize,
    pub place: usize,
    /// For an assignment: what the guard word becomes.
    pub next_guard: u64,
    /// The type is built in, and so never changes.
    pub is_builtin: bool,
}

#[repr(C)]
pub(crate) struct AttributeCache {
    pub ways: [Cell<Way>; WAYS],
    /// For objects that have a real `__dict__`, such as modules: the type's version, where in the
    /// object the dict is, and the entry that last held the name.
    pub in_dict: Cell<(u32, u32, usize)>,
    pub name: u64,
    next_way: Cell<usize>,
    patience: Cell<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Get,
    Call,
    Set,
}

/// No type ever has this version.
const NO_WAY: Way =
    Way { version: u32::MAX, guard_offset: 0, guard: 0, base_mask: 0, place: 0, next_guard: 0, is_builtin: false };

pub(crate) enum Filled {
    Way,
    InDict,
}

/// The cache of an instruction that names an attribute, once it has run.
#[inline(always)]
pub(crate) fn of(instruction: &super::dispatch::Instruction) -> Option<&AttributeCache> {
    matches!(instruction.op(), Op::GetAttr { .. } | Op::SetAttr { .. } | Op::LoadMethod { .. }).then_some(())?;
    // SAFETY: the last operand of these ops is zero, or a cache that their routine owns.
    unsafe { ptr::with_exposed_provenance::<AttributeCache>(instruction.operands[2].get()).as_ref() }
}

/// Teach the running instruction's cache about `object`, if it can be taught.
#[inline(always)]
pub(super) fn refill(context: &Context, object: &Value, name: &Str, purpose: Purpose) -> Option<Filled> {
    match of(context.instruction) {
        Some(cache) if cache.patience.get() > 0 => cache.patience.update(|left| left - 1),
        Some(cache) => return cache.learn(object, name, purpose),
        None => add_cache(context.frame, context.instruction, name),
    }
    None
}

#[cold]
fn add_cache(frame: &super::Frame, instruction: &super::dispatch::Instruction, name: &Str) {
    let cache = Box::new(AttributeCache {
        ways: [const { Cell::new(NO_WAY) }; WAYS],
        in_dict: Cell::new((u32::MAX, 0, 0)),
        name: name.as_value().bits(),
        next_way: Cell::new(0),
        patience: Cell::new(0),
    });
    let mut caches = frame.routine().caches.borrow_mut();
    caches.push(cache);
    instruction.operands[2]
        .set(caches.last().map_or(0, |cache| ptr::from_ref::<AttributeCache>(cache).expose_provenance()));
}

impl AttributeCache {
    /// Where `object` holds the attribute, and the way that says so.
    #[inline(always)]
    pub fn find(&self, object: &Value) -> Option<(*mut Value, &Way)> {
        let version = object.object_type()?.version.get();
        let address = object.bits() as usize;
        // SAFETY: a type with the version that a way names lays its objects out as it says, and ways
        // change only in a general handler.
        let way = self.ways.iter().map(|way| unsafe { &*way.as_ptr() }).find(|way| unsafe {
            way.version == version
                && *ptr::with_exposed_provenance::<u64>(address + way.guard_offset as usize) == way.guard
        })?;
        Some((ptr::with_exposed_provenance_mut((address & way.base_mask) + way.place), way))
    }

    /// Where `object` holds the attribute, if that is in the entry of its `__dict__` that last did.
    #[inline(always)]
    pub fn entry_in_dict(&self, object: &Value, is_assigned: bool) -> Option<*mut Value> {
        let (version, offset, index) = self.in_dict.get();
        object.object_type().filter(|ty| ty.version.get() == version)?;
        // SAFETY: a type with that version has its record there, and no dict is borrowed while bytecode runs.
        unsafe {
            let word = &*ptr::with_exposed_provenance::<Value>(object.bits() as usize + offset as usize);
            let table = borrow_unguarded_mut(&word.cast::<crate::types::dict::DictData>()?.table);
            let is_there = table.entries().get(index)?.key.bits() == self.name;
            (is_there && !(is_assigned && table.is_constant(index))).then(|| table.value_address(index))
        }
    }

    #[inline(never)]
    fn learn(&self, object: &Value, name: &Str, purpose: Purpose) -> Option<Filled> {
        let filled = self.try_learn(object, name, purpose);
        // An instruction that sees more kinds of object than it has ways must not relearn each time.
        if filled.is_none() || self.next_way.get() > 4 * WAYS {
            self.patience.set(BACK_OFF);
        }
        filled
    }

    fn try_learn(&self, object: &Value, name: &Str, purpose: Purpose) -> Option<Filled> {
        let ty = object.object_type()?;
        if let Some(class) = object.cast::<TypeData>() {
            return self.learn_of_class(class, name).filter(|_| purpose == Purpose::Get).map(|way| self.add(way));
        }
        let is_intercepted =
            ty.slot(|slots| if purpose == Purpose::Set { slots.set_attr.is_some() } else { slots.get_attr.is_some() });
        if is_intercepted && !ty.is(&MODULE) {
            return None;
        }
        if shape::regain(object).is_some() && self.find(object).is_some() {
            return Some(Filled::Way);
        }
        let address = ty.locate(name);
        let version = ty.assigned_version()?;
        let inherited = ty.lookup(name);
        let is_descriptor =
            |found: &Value| found.ty().slot(|slots| slots.descriptor_get.is_some() || slots.descriptor_set.is_some());
        let record = ty.layout.fixed_size();
        let in_record = |word: usize| record.map(|record| (usize::MAX, record + word * WORD));
        // With no shape to check, the guard is the object's type, which is there in any case.
        let mut guard_offset = WORD;
        let mut guard = ty.as_value().bits();
        let mut next_shape = None;

        let (base_mask, place) = if let Some(member) = inherited.as_ref().and_then(Value::cast::<MemberData>) {
            in_record(member.word).filter(|_| purpose != Purpose::Call && ty.is_subtype(&member.owner))?
        } else if let Some(field) = inherited.as_ref().and_then(Value::cast::<TupleGetter>) {
            let items = object.cast::<TupleData>()?.items();
            // A named tuple's guard is its length, which lies just before its items.
            let first = items.as_ptr().addr() - object.bits() as usize;
            guard_offset = first - WORD;
            guard = items.len() as u64;
            (purpose == Purpose::Get && field.index < items.len()).then(|| (usize::MAX, first + field.index * WORD))?
        } else if purpose == Purpose::Get && name.is(name!("__class__")) && ty.has(flag::TELLS_ITS_CLASS) {
            (usize::MAX, WORD)
        } else if inherited.as_ref().is_some_and(|found| found.ty().slot(|slots| slots.descriptor_set.is_some())) {
            return None;
        } else {
            let own = match shape::storage(object) {
                Some(Storage::Dict(dict)) => {
                    self.next_way.update(|count| count + 1);
                    self.in_dict.set((version, record? as u32, dict.find_name(name)?));
                    return Some(Filled::InDict);
                }
                Some(Storage::Shaped(shape)) => {
                    guard_offset = record?;
                    guard = Value::counter(shape.into()).into_bits();
                    ty.word_of(shape, name).or_else(|| {
                        let (child, word) = (purpose == Purpose::Set).then(|| ty.shape_with(shape, name))??;
                        next_shape = Some(Value::counter(child.into()).into_bits());
                        Some(word)
                    })
                }
                None => None,
            };
            match (purpose, own, &inherited) {
                (Purpose::Get | Purpose::Set, Some(word), _) => in_record(word)?,
                (Purpose::Get, None, Some(found)) if !is_descriptor(found) => {
                    (0, address?.as_ptr().expose_provenance())
                }
                (Purpose::Call, None, Some(found)) if found.ty().has(flag::BINDS_SELF) => {
                    (0, address?.as_ptr().expose_provenance())
                }
                _ => return None,
            }
        };
        let way = Way {
            version,
            guard_offset: guard_offset as u32,
            guard,
            base_mask,
            place,
            next_guard: next_shape.unwrap_or(guard),
            is_builtin: !ty.is_heap(),
        };
        Some(self.add(way))
    }

    fn add(&self, way: Way) -> Filled {
        self.ways[self.next_way.replace(self.next_way.get() + 1) % WAYS].set(way);
        Filled::Way
    }

    /// An attribute of a class itself. The guard is the word that holds the class's own version.
    fn learn_of_class(&self, class: &Type, name: &Str) -> Option<Way> {
        let get_attr = |metaclass: &Type| metaclass.slot(|slots| slots.get_attr).map(|get| get as usize);
        let is_unbound = class.lookup(name).is_some_and(|found| {
            found.exact::<FunctionData>().is_some() || found.ty().slot(|slots| slots.descriptor_get.is_none())
        });
        (is_unbound && get_attr(class.ty()) == get_attr(&TYPE) && class.ty().locate(name).is_none()).then_some(())?;
        let place = class.locate(name)?.as_ptr().expose_provenance();
        let _ = class.assigned_version()?;
        let guard_offset = class.version.as_ptr().addr() - class.as_value().bits() as usize;
        // SAFETY: the version and the flags fill that word.
        let guard = unsafe { class.version.as_ptr().cast::<u64>().read() };
        let version = class.ty().assigned_version()?;
        Some(Way {
            version,
            guard_offset: guard_offset as u32,
            guard,
            base_mask: 0,
            place,
            next_guard: guard,
            is_builtin: false,
        })
    }
}
