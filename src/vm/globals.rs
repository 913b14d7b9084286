//! Variables that are found by name, and what makes globals as fast as locals.
//!
//! The first time an instruction uses a global or a built-in, its operand is *bound*: set to the
//! address of the value in the dict's own table. From then on there is nothing to check. In return
//! the table tells us before its values move or a built-in is shadowed, and we unbind. An unbound
//! operand points at a `MISSING`, as does one whose variable was deleted, so both come here.
//! A destination is bound only when it replaces a value, which the table reports to compiled code.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::ptr;

use super::dispatch::Instruction;
use super::frame::Frame;
use super::routine::RoutineData;
use crate::compile::{CellId, Dst, Src};
use crate::prelude::*;
use crate::types::dict::Table;
use crate::types::exception::name_error;

static UNBOUND: Global<Field<Value>> = Global::new(Field::new(Value::MISSING));
/// The routines that have bound operands.
static WATCHERS: Global<RefCell<Vec<*const RoutineData>>> = Global::new(RefCell::new(Vec::new()));

pub(super) fn unbound() -> usize {
    UNBOUND.as_ptr().expose_provenance()
}

#[derive(Default)]
pub(crate) struct Bindings {
    operands: RefCell<Vec<*const Cell<usize>>>,
    /// The routine's place among the watchers, while it has any.
    place: Cell<usize>,
}

impl Bindings {
    fn stop_watching(&self, watchers: &mut Vec<*const RoutineData>) {
        watchers.swap_remove(self.place.get());
        if let Some(&moved) = watchers.get(self.place.get()) {
            // SAFETY: a routine leaves the list before it is dropped.
            unsafe { (*moved).bindings.place.set(self.place.get()) };
        }
    }
}

impl Drop for Bindings {
    fn drop(&mut self) {
        if !self.operands.get_mut().is_empty() {
            self.stop_watching(&mut WATCHERS.borrow_mut());
        }
    }
}

fn bind(routine: &RoutineData, operand: &Cell<usize>, dict: &Dict, index: usize) {
    if routine.is_straight.get() {
        return;
    }
    routine.globals.table.borrow_mut().is_watched = true;
    let mut table = dict.table.borrow_mut();
    table.is_watched = true;
    if operand.replace(table.value_address(index).expose_provenance()) != unbound() {
        return;
    }
    let mut operands = routine.bindings.operands.borrow_mut();
    if operands.is_empty() {
        routine.bindings.place.set(WATCHERS.borrow().len());
        WATCHERS.borrow_mut().push(routine);
    }
    operands.push(operand);
}

/// Unbind every operand that may point into `table`.
#[cold]
pub fn values_moved(table: &Table) {
    super::routine::report_change(ptr::from_ref(table).addr() as u64);
    let is_of = |dict: &Dict| ptr::eq(dict.table.as_ptr(), table);
    let mut watchers = WATCHERS.borrow_mut();
    let is_builtins = is_of(super::import::builtins());
    for place in (0..watchers.len()).rev() {
        // SAFETY: a routine leaves the list before it is dropped, and the operands are its own.
        unsafe {
            let routine = &*watchers[place];
            if is_builtins || is_of(&routine.globals) {
                routine.bindings.operands.borrow_mut().drain(..).for_each(|operand| (*operand).set(unbound()));
                routine.bindings.stop_watching(&mut watchers);
            }
        }
    }
}

#[cold]
pub fn key_added(table: &Table, key: &Value) {
    let builtins = super::import::builtins().table.try_borrow();
    if key.cast().is_some_and(|name| builtins.is_ok_and(|builtins| builtins.find_name(name).is_some())) {
        values_moved(table);
    }
}

/// The variable that an instruction's operand `index` stands for.
fn variable(instruction: &Instruction, index: usize) -> Src {
    let mut found = Src::Stack;
    let mut seen = 0;
    instruction.op().clone().for_each_operand(
        #[inline(always)]
        |_, field| {
            if let Some(place) = field.source().or(field.destination().map(Src::from)) {
                found = if seen == index { place } else { found };
                seen += 1;
            }
        },
    );
    found
}

/// The name of a `Global` or `Name`, and the namespace that comes before the globals for it.
fn name_and_namespace(frame: &Frame, variable: Src) -> (&Str, Option<Value>) {
    let (id, namespace) = match variable {
        Src::Global(id) => (id, None),
        Src::Name(id) => (id, frame.namespace().filter(|_| frame.routine().has_namespace)),
        _ => unreachable!("only named variables are looked up"),
    };
    (&frame.routine().code.tables().names[id.0 as usize], namespace)
}

/// Read a source whose operand gave `MISSING`.
#[cold]
pub(super) fn load(frame: &Frame, instruction: &Instruction, index: usize) -> PyResult {
    let routine = frame.routine();
    let variable = variable(instruction, index);
    let error = if let Src::Local(local) = variable {
        no_value(frame, CellId::Own(local))
    } else {
        let (name, namespace) = name_and_namespace(frame, variable);
        let is_shadowed = matches!(variable, Src::Name(_)) && routine.has_namespace;
        if !is_shadowed && routine.globals.is_exact() {
            let mut dicts = [Some(&routine.globals), routine.standard_builtins()].into_iter().flatten();
            if let Some((dict, entry)) = dicts.find_map(|dict| Some((dict, dict.find_name(name)?))) {
                bind(routine, &instruction.operands[index], dict, entry);
                return Ok(dict.table.borrow().entries()[entry].value.clone());
            }
        }
        for mapping in namespace.iter().chain([routine.globals.as_value(), &routine.builtins]) {
            if let Some(value) = mapping.try_get_item(name.as_value())? {
                return Ok(value);
            }
        }
        not_defined(name)
    };
    Err(super::unwind::blame(error, frame, routine.compiled().operand_position(frame.op_index(), index as u32)))
}

/// Write to a destination whose operand points at `MISSING`.
#[cold]
pub(super) fn store(frame: &Frame, instruction: &Instruction, index: usize, value: Value) -> PyResult<()> {
    let routine = frame.routine();
    let variable = variable(instruction, index);
    let (name, namespace) = name_and_namespace(frame, variable);
    if let Some(namespace) = namespace {
        return namespace.set_item(name.as_value(), value);
    }
    let is_shadowed = routine.has_namespace && matches!(variable, Src::Name(_));
    // A first value binds nothing, since it may be the only one.
    if !routine.is_straight.get()
        && !is_shadowed
        && let Some(entry) = routine.globals.find_name(name)
    {
        bind(routine, &instruction.operands[index], &routine.globals, entry);
        routine.globals.table.borrow_mut().set_value(entry, value);
        return Ok(());
    }
    routine.globals.insert_hashed(name.hash(), name.into(), value)
}

pub(super) fn delete(frame: &Frame, place: Dst) -> PyResult<()> {
    if let Dst::Local(local) = place {
        let old = frame.locals()[local.0 as usize].replace(Value::MISSING);
        return old.present().map(drop).ok_or_else(|| no_value(frame, CellId::Own(local)));
    }
    match name_and_namespace(frame, place.into()) {
        (name, Some(namespace)) => namespace.del_item(name.as_value()).map_err(|_| not_defined(name)),
        (name, None) => frame.routine().globals.remove(name.as_value())?.map(drop).ok_or_else(|| not_defined(name)),
    }
}

fn about(name: &Str, error: Error) -> Error {
    if error.is(&exc::NAME_ERROR) {
        error.value().set_member(name_error::NAME, name);
    }
    error
}

pub(super) fn not_defined(name: &Str) -> Error {
    about(name, error!(NAME_ERROR, "name '{name}' is not defined"))
}

/// The error for a local or a shared variable that has no value.
#[cold]
pub(super) fn no_value(frame: &Frame, variable: CellId) -> Error {
    let name = crate::types::code::interned(frame.routine().compiled().cell_name(variable));
    let why = "where it is not associated with a value";
    match variable {
        CellId::Own(_) => error!(UNBOUND_LOCAL_ERROR, "cannot access local variable '{name}' {why}"),
        CellId::Free(_) => {
            about(&name, error!(NAME_ERROR, "cannot access free variable '{name}' {why} in enclosing scope"))
        }
    }
}
