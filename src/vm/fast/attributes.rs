//! Attributes that an instruction's cache knows the place of.

use std::ptr;

use super::common::*;
use crate::vm::attribute_cache::{AttributeCache, Filled, Purpose, Way};

/// Where the attribute lies, and the way that says so.
///
/// # Safety
/// The instruction has a cache, which does not change while the result is used.
#[inline(always)]
unsafe fn find<'a, const IN_DICT: bool>(
    m: &Machine,
    object: &Value,
    is_assigned: bool,
) -> Option<(*mut Value, Option<&'a Way>)> {
    // SAFETY: these handlers are given only to instructions that have a cache.
    let cache = unsafe { &*ptr::with_exposed_provenance::<AttributeCache>(m.operand(2)) };
    if IN_DICT {
        Some((cache.entry_in_dict(object, is_assigned)?, None))
    } else {
        cache.find(object).map(|(place, way)| (place, Some(way)))
    }
}

fast! {
    fn get<A: Kind, IN_DICT: bool>(m) {
        // SAFETY: the value gets a reference of its own before its object is let go of.
        unsafe {
            let object = m.source::<A>(0);
            let Some((place, _)) = find::<IN_DICT>(&m, object, false).filter(|(place, _)| !(**place).is_missing()) else {
                return m.miss(ops::attributes::get_attr);
            };
            let value = m.own::<FIXED>(&*place);
            m.consume::<A>(object.bits());
            m.push(value);
            m.next()
        }
    }

    fn method<A: Kind, IN_DICT: bool>(m) {
        // SAFETY: the method gets a reference of its own, and the object moves or is let go of.
        unsafe {
            let object = m.source::<A>(0);
            let Some((place, _)) = find::<IN_DICT>(&m, object, false) else { return m.miss(ops::attributes::load_method) };
            let found = m.own::<FIXED>(&*place);
            let pair = if IN_DICT {
                m.consume::<A>(object.bits());
                [Value::MISSING.into_bits(), found]
            } else {
                [found, m.own::<A>(object)]
            };
            pair.into_iter().for_each(|word| m.push(word));
            m.next()
        }
    }

    fn set<A: Kind, B: Kind, IN_DICT: bool>(m) {
        // SAFETY: the way says where this object's shape and attribute lie.
        unsafe {
            let object = m.source::<B>(1);
            let value = m.source::<A>(0);
            let Some((place, way)) = find::<IN_DICT>(&m, object, true).filter(|_| A == STACK || !value.is_missing()) else {
                return m.miss(ops::attributes::set_attr);
            };
            let object = object.bits();
            if let Some(way) = way {
                ptr::with_exposed_provenance_mut::<u64>(object as usize + way.guard_offset as usize)
                    .write(way.next_guard);
            }
            m.replace(place, m.own::<A>(value));
            m.consume::<B>(object);
            m.next()
        }
    }
}

pub(in crate::vm) fn handler_for(instruction: &Instruction, purpose: Purpose, filled: Filled) -> Handler {
    match (purpose, filled) {
        (Purpose::Get, Filled::Way) => specialised!(instruction, [A] get::<A, false>),
        (Purpose::Get, Filled::InDict) => specialised!(instruction, [A] get::<A, true>),
        (Purpose::Call, Filled::Way) => specialised!(instruction, [A] method::<A, false>),
        (Purpose::Call, Filled::InDict) => specialised!(instruction, [A] method::<A, true>),
        (Purpose::Set, Filled::Way) => specialised!(instruction, [A B] set::<A, B, false>),
        (Purpose::Set, Filled::InDict) => specialised!(instruction, [A B] set::<A, B, true>),
    }
}
