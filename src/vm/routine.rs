//! A routine is code joined to the globals that it runs in, and linked for dispatch.
//!
//! All the functions that one `def` makes share a routine, and so share its caches.

use std::cell::{Cell, OnceCell, RefCell};
use std::ptr;

use super::attribute_cache::AttributeCache;
use super::dispatch::Instruction;
use super::globals::Bindings;
use crate::compile::{Code, CodeKind};
use crate::prelude::*;
use crate::types::code::CodeObject;
use crate::types::dict::DictData;
use crate::types::module::ModuleData;

#[repr(C)]
pub struct RoutineData {
    /// How many positional arguments make a call that needs no binding. None does, until it is linked.
    pub(crate) direct_arity: Cell<u32>,
    pub(crate) local_count: u32,
    pub(crate) frame_size: usize,
    pub(crate) entry: Cell<*const Instruction>,
    #[cfg(feature = "jit")]
    pub(crate) jit: crate::jit::State,
    pub code: CodeObject,
    pub globals: Dict,
    pub builtins: Value,
    /// Its `Name` operands look in a namespace before the globals.
    pub(crate) has_namespace: bool,
    /// A generator that is dropped halfway may have `finally` blocks to run.
    pub(crate) needs_closing: Cell<bool>,
    /// It is an expression, or the body of a module or a class, with no loop. Each op runs once, so none is worth binding or compiling.
    pub(crate) is_straight: Cell<bool>,
    /// One for each op, after one that starts a generator.
    pub(crate) instructions: OnceCell<Box<[Instruction]>>,
    #[expect(clippy::vec_box, reason = "instructions point to the caches")]
    pub(crate) caches: RefCell<Vec<Box<AttributeCache>>>,
    pub(crate) bindings: Bindings,
    pub(super) registration: super::registry::Entry,
    pub(super) displaced: super::tracing::Displaced,
    children: OnceCell<Box<[OnceCell<Routine>]>>,
}

pub type Routine = Ref<RoutineData>;

#[cfg(feature = "jit")]
payload!(RoutineData, ROUTINE, trace: globals, builtins, children, jit);
#[cfg(not(feature = "jit"))]
payload!(RoutineData, ROUTINE, trace: globals, builtins, children);

py_type! {
    /// Code that is linked to its globals.
    static ROUTINE: RoutineData = "routine" {}
}

per_interpreter! {
    /// For `eval` of the same code in one dict after another.
    static SPARES: [Field<Option<Routine>>; 31] = Default::default();
}

fn spare_for(code: &CodeObject) -> &'static Field<Option<Routine>> {
    &SPARES[code.as_value().bits() as usize % SPARES.len()]
}

fn builtins_for(globals: &Dict) -> Value {
    match globals.get_name(name!("__builtins__")) {
        Some(given) => given.cast::<ModuleData>().map(|module| module.dict().into()).unwrap_or(given),
        None => super::import::builtins().to_value(),
    }
}

impl Routine {
    pub fn new(code: &CodeObject, globals: &Dict, has_namespace: bool) -> Routine {
        Routine::with_builtins(code, globals, builtins_for(globals), has_namespace)
    }

    /// [`Routine::new`], or one that has been [kept](Routine::keep) and need not be linked again.
    pub(super) fn reused(code: &CodeObject, globals: &Dict, has_namespace: bool) -> Routine {
        if let Some(mut spare) = spare_for(code).take().filter(|spare| spare.code.is(code))
            && let Some(routine) = spare.get_mut()
        {
            routine.globals = globals.clone();
            routine.builtins = builtins_for(globals);
            routine.has_namespace = has_namespace;
            return spare;
        }
        Routine::new(code, globals, has_namespace)
    }

    /// Keep a routine that has run, if its instructions have nothing to do with its globals.
    pub(super) fn keep(mut self) {
        if let Some(routine) = self.get_mut().filter(|routine| routine.is_straight.get()) {
            routine.globals = super::import::builtins().clone();
            routine.builtins = Value::NONE;
            routine.children.take();
            spare_for(&self.code).set(Some(self));
        }
    }

    fn with_builtins(code: &CodeObject, globals: &Dict, builtins: Value, has_namespace: bool) -> Routine {
        let Code { local_count, max_stack, kind, .. } = &*code.code;
        Ref::alloc(RoutineData {
            direct_arity: Cell::new(u32::MAX),
            local_count: *local_count,
            frame_size: super::frame::size_for((local_count + max_stack) as usize),
            entry: Cell::new(ptr::null()),
            #[cfg(feature = "jit")]
            jit: Default::default(),
            code: code.clone(),
            globals: globals.clone(),
            builtins,
            has_namespace: has_namespace || *kind == CodeKind::Class,
            needs_closing: Cell::new(false),
            is_straight: Cell::new(false),
            instructions: OnceCell::new(),
            caches: RefCell::default(),
            bindings: Bindings::default(),
            registration: Default::default(),
            displaced: Default::default(),
            children: OnceCell::new(),
        })
    }
}

impl RoutineData {
    #[inline(always)]
    pub fn compiled(&self) -> &Code {
        &self.code.code
    }

    #[inline]
    pub(crate) fn child(&self, index: usize) -> &Routine {
        let children = self.children.get_or_init(|| self.compiled().children.iter().map(|_| OnceCell::new()).collect());
        children[index]
            .get_or_init(|| Routine::with_builtins(self.code.child(index), &self.globals, self.builtins.clone(), false))
    }

    /// The built-ins, if they are the interpreter's own.
    pub(crate) fn standard_builtins(&self) -> Option<&Dict> {
        self.builtins.exact::<DictData>().filter(|builtins| builtins.is(super::import::builtins()))
    }

    /// Which op `instruction` is, if it is one of this routine's.
    pub(crate) fn op_index(&self, instruction: *const Instruction) -> Option<u32> {
        let all = self.instructions.get()?.as_ptr_range();
        let index = || (instruction.addr() - all.start.addr()) / size_of::<Instruction>();
        all.contains(&instruction).then(|| index().saturating_sub(1) as u32)
    }

    /// The instructions of a routine that is linked: the one that starts a generator, and one for each op.
    pub(crate) fn linked(&self) -> &[Instruction] {
        self.instructions.get().map_or(&[], |all| all)
    }

    #[cfg(feature = "jit")]
    pub(crate) fn instruction(&self, op: u32) -> &Instruction {
        &self.linked()[1 + op as usize]
    }

    /// Why the interpreter runs an op, in words that follow "not compiled:".
    pub(super) fn why_interpreted(&self, _op: u32) -> &'static str {
        #[cfg(feature = "jit")]
        return crate::jit::samples::why_interpreted(self, _op);
        #[cfg(not(feature = "jit"))]
        "this build has no compiler"
    }

    /// Its compiled code is about to be retired through no fault of its own, so the next need not wait longer.
    pub(super) fn pardon(&self) {
        #[cfg(feature = "jit")]
        crate::jit::samples::pardon(self);
    }

    pub(crate) fn instruction_at(&self, op: u32) -> *const Instruction {
        self.entry.get().wrapping_add(op as usize)
    }
}

/// What lies at this address, a class, a table of globals or a routine, is about to change under compiled code.
pub fn report_change(address: u64) {
    #[cfg(feature = "jit")]
    crate::jit::report_change(address);
    #[cfg(not(feature = "jit"))]
    let _ = address;
}
