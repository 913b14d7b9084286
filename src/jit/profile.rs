//! What the interpreter has seen each op be given. The compiler bets on more of the same.

use std::ptr;

use super::flow::{self, LocalSet};
use super::kinds::Kinds;
use crate::compile::{Code, Op};
use crate::object::{Method, TypeData};
use crate::prelude::*;
use crate::types::function::{BoundMethodData, FunctionData};
use crate::types::native_function::{MethodDescriptorData, NativeFunctionData};
use crate::types::property::PropertyData;
use crate::types::range::RANGE;
use crate::vm::dispatch::{Instruction, ON_STACK, Sp};
use crate::vm::fast::arithmetic::on_ints;
use crate::vm::frame::Frame;
use crate::vm::routine::Routine;

/// How many runs of an op are looked at. Side exits add to that.
const SAMPLES: u32 = 40;

/// Something that was the same at every look, or not.
#[derive(Clone, Copy, PartialEq, Default)]
pub enum Steady<T> {
    #[default]
    Unseen,
    Always(T),
    Varied,
}

impl<T: PartialEq + Copy> Steady<T> {
    fn see(&mut self, seen: Option<T>) {
        *self = match (*self, seen) {
            (Steady::Unseen, Some(seen)) => Steady::Always(seen),
            (Steady::Always(known), Some(seen)) if known == seen => Steady::Always(seen),
            _ => Steady::Varied,
        };
    }

    pub fn get(self) -> Option<T> {
        if let Steady::Always(known) = self { Some(known) } else { None }
    }
}

/// What an op has called. Nothing here is kept alive: compiled code checks for it again.
#[derive(Clone, Copy, PartialEq)]
pub enum Callee {
    Function,
    /// A Python function with its first argument.
    Bound,
    Native,
    /// A method of a built-in type, whose descriptor is immortal, and the type of its receiver if that is one too.
    Descriptor {
        descriptor: u64,
        method: Native,
        receiver: Option<u64>,
    },
    Range,
    /// A plain class, by its version, and where its `__init__` is.
    Class {
        version: u32,
        init: *const Value,
    },
    /// A class whose attribute is a property with a Python getter, and where that property is.
    Getter {
        version: u32,
        property: *const Value,
    },
    /// A class that defines the op's operator, and where that method is.
    Operator {
        version: u32,
        method: *const Value,
    },
}

#[derive(Clone, Copy)]
pub struct Native(pub &'static Method);

impl PartialEq for Native {
    fn eq(&self, other: &Native) -> bool {
        ptr::eq(self.0, other.0)
    }
}

#[derive(Default)]
pub struct Site {
    pub samples: u32,
    /// The op's sources; or else the values that it looks at on the stack.
    pub operands: [Kinds; 3],
    pub has_negative: bool,
    /// Ints of the pool gave a result outside it.
    pub has_overflowed: bool,
    /// The last source, if it is an int of the pool.
    pub last_int: Steady<i64>,
    pub callee: Steady<Callee>,
    pub native: Steady<Native>,
    /// The routine of the Python function that it has called, which is kept alive, and whether there were others.
    routine: Option<Routine>,
    has_many_routines: bool,
    /// Whether a conditional jump has been taken.
    pub jumps: Steady<bool>,
    pub has_blank: Steady<bool>,
    /// Where paths meet: what each local has held.
    pub locals: Option<Box<[Kinds]>>,
    pub is_entry: bool,
    failures: u32,
    /// It has seen something new since it was last compiled.
    has_learnt: bool,
    /// Its bets have failed too often: losing one calls the general handler, and stays in compiled code.
    pub is_distrusted: bool,
}

pub struct Profile {
    sites: Box<[Site]>,
    pub live: Vec<LocalSet>,
}

impl Trace for Profile {
    fn trace(&self, visit: Visit) {
        self.sites.iter().for_each(|site| site.routine.trace(visit));
    }
}

impl Profile {
    pub fn new(code: &Code) -> Profile {
        let mut sites: Box<[Site]> = code.ops.iter().map(|_| Site::default()).collect();
        let tracked = code.locals.len().min(LocalSet::BITS as usize);
        flow::merges(code).for_each(|op| sites[op as usize].locals = Some(vec![Kinds::NOTHING; tracked].into()));
        flow::entries(code).for_each(|op| sites[op as usize].is_entry = true);
        Profile { sites, live: flow::live_locals(code) }
    }

    pub fn site(&self, op: u32) -> &Site {
        &self.sites[op as usize]
    }

    /// Code is being compiled from what has been seen so far.
    pub fn note_use(&mut self) {
        self.sites.iter_mut().filter(|site| site.failures == 0).for_each(|site| site.has_learnt = false);
    }

    pub fn note_failure(&mut self, op: u32) {
        self.sites[op as usize].failures += 1;
    }

    /// Stop trusting the ops that had a large share of these exits, unless what they have seen since explains it.
    pub fn generalise(&mut self, exits: u32) {
        for site in &mut self.sites {
            site.is_distrusted |= std::mem::take(&mut site.failures) > exits / 8 && !site.has_learnt;
        }
    }

    /// Look at what the op is about to be given, and say whether more looks are wanted.
    pub fn observe(&mut self, op: u32, instruction: &Instruction, sp: Sp, frame: &Frame) -> bool {
        let site = &mut self.sites[op as usize];
        let before = site.summary();
        for (kinds, local) in site.locals.iter_mut().flatten().zip(frame.locals()) {
            *kinds = *kinds | Kinds::of(&local.get());
        }
        // SAFETY: the stack holds what the op is about to pop.
        let top = |count: usize| unsafe { std::slice::from_raw_parts(sp.sub(count), count) };
        match *instruction.op() {
            Op::Call { count } => site.see_call(top(count as usize + 1)),
            Op::CallMethod { count } => site.see_call(top(count as usize + 2)),
            Op::CallKeywords { count, method, .. } => site.see_call(top(count as usize + 1 + usize::from(method))),
            Op::YieldFrom => site.see_operands(top(2).iter()),
            Op::ForIter { .. } | Op::JumpIfOrPop { .. } => site.see_operands(top(1).iter()),
            Op::GetAttr { name, .. } => {
                let object = sources(instruction, sp, frame)[0];
                site.see_operands([object].into_iter());
                site.see_getter(object, &frame.routine().code.tables().names[name.0 as usize]);
            }
            op => site.see_sources(op, &sources(instruction, sp, frame)),
        }
        site.has_learnt |= site.summary() != before;
        site.samples = site.samples.saturating_add(1);
        site.samples < SAMPLES
    }
}

/// The values of an op's sources, left where they are.
fn sources<'a>(instruction: &Instruction, sp: Sp, frame: &'a Frame) -> smallvec::SmallVec<[&'a Value; 3]> {
    let mut count = 0;
    instruction.op().clone().for_each_operand(|_, field| count += usize::from(field.source().is_some()));
    let operands = || instruction.operands[..count].iter().map(|operand| operand.get());
    let first = sp.wrapping_sub(operands().filter(|&operand| operand == ON_STACK).count());
    let mut on_stack = (first.addr()..).step_by(size_of::<Value>());
    let address = |operand: usize| match operand {
        ON_STACK => on_stack.next().unwrap_or_default(),
        _ if operand & 1 != 0 => ptr::from_ref(frame).addr() + operand - 1,
        _ => operand,
    };
    // SAFETY: operands point at values, and the frame is at rest.
    operands().map(address).map(|address| unsafe { &*ptr::with_exposed_provenance(address) }).collect()
}

impl Site {
    pub fn routine(&self) -> Option<&Routine> {
        self.routine.as_ref().filter(|_| !self.has_many_routines)
    }

    fn see_function(&mut self, function: Option<&Value>) {
        if let Some(routine) = function.and_then(Value::exact::<FunctionData>).map(|function| function.routine.get()) {
            self.has_many_routines |= !self.routine.get_or_insert_with(|| routine.clone()).is(&routine);
        }
    }

    fn see_getter(&mut self, object: &Value, name: &Str) {
        let Some(class) = (!object.is_missing()).then(|| object.ty()) else { return };
        let is_plain = class.is_heap()
            && class.slot(|slots| slots.get_attr.is_none())
            && class.locate(name!("__getattr__")).is_none();
        let getter =
            class.lookup(name).filter(|_| is_plain).and_then(|found| Some(found.exact::<PropertyData>()?.getter.get()));
        self.see_function(getter.as_ref());
        let getter = getter.filter(|getter| Kinds::of(getter) == Kinds::FUNCTION);
        self.callee.see(getter.and_then(|_| {
            Some(Callee::Getter { property: class.locate(name)?.as_ptr(), version: class.assigned_version()? })
        }));
    }

    fn summary(&self) -> impl PartialEq + use<> {
        (
            self.operands,
            self.has_negative,
            self.has_overflowed,
            self.last_int,
            self.callee,
            self.native,
            self.has_many_routines,
        )
    }

    fn see_operands<'a>(&mut self, values: impl Iterator<Item = &'a Value>) {
        // A global that is not bound yet says nothing about its value.
        for (kinds, value) in self.operands.iter_mut().zip(values).filter(|(_, value)| !value.is_missing()) {
            *kinds = *kinds | Kinds::of(value);
            self.has_negative |= value.as_pooled().is_some_and(i64::is_negative);
        }
    }

    fn see_sources(&mut self, op: Op, sources: &[&Value]) {
        self.see_operands(sources.iter().copied());
        self.jumps.see(match (op, sources) {
            (Op::JumpIfCompare { op, when, .. }, [left, right]) => {
                left.quick_order(right).map(|order| op.accepts(order) == when)
            }
            (Op::JumpIfIs { when, .. }, [left, right]) => Some(left.is(right) == when),
            (Op::JumpIf { when, .. }, [test]) if test.header().is_none() && !test.is_not_implemented() => {
                test.is_true().ok().map(|truth| truth == when)
            }
            _ => None,
        });
        let (Op::Binary { op: operator, .. } | Op::InPlace { op: operator, .. }, &[left, right]) = (op, sources) else {
            return;
        };
        if !right.is_missing() {
            self.last_int.see(right.as_pooled());
        }
        if left.as_pooled().is_some() && right.as_pooled().is_some() && operator != BinaryOp::TrueDiv {
            self.has_overflowed |= on_ints(operator, left.bits() as i64, right.bits() as i64).is_none();
        }
        let method = crate::vm::ops::operators::python_method(op, left, right);
        // SAFETY: it has just been located.
        self.see_function(method.map(|method| unsafe { method.as_ref() }));
        self.callee.see(method.and_then(|method| {
            Some(Callee::Operator { version: left.ty().assigned_version()?, method: method.as_ptr() })
        }));
    }

    fn see_call(&mut self, values: &[Value]) {
        self.has_blank.see(Some(values[0].is_missing()));
        let [callee, arguments @ ..] = &values[usize::from(values[0].is_missing())..] else { return };
        self.see_operands(arguments.iter());
        let bound = callee.exact::<BoundMethodData>().map(|bound| &bound.function);
        self.see_function(
            callee.cast().and_then(|class: &Type| class.lookup(name!("__init__"))).as_ref().or(bound).or(Some(callee)),
        );
        self.callee.see(if Kinds::of(callee) == Kinds::FUNCTION {
            Some(Callee::Function)
        } else if let Some(function) = bound {
            (Kinds::of(function) == Kinds::FUNCTION).then_some(Callee::Bound)
        } else if let Some(native) = callee.exact::<NativeFunctionData>() {
            self.native.see(Some(Native(native.method)));
            Some(Callee::Native)
        } else if let Some(descriptor) = callee.exact::<MethodDescriptorData>() {
            let receiver =
                arguments.first().map(Value::ty).filter(|ty| !ty.is_heap() && ty.is_subtype(&descriptor.owner));
            let receiver = receiver.filter(|_| arguments[0].header().is_some()).map(|ty| ty.as_value().bits());
            Some(Callee::Descriptor { descriptor: callee.bits(), method: Native(descriptor.method), receiver })
        } else if callee.is(RANGE.as_value()) {
            Some(Callee::Range)
        } else {
            callee.exact::<TypeData>().and_then(plain_class)
        });
    }
}

fn plain_class(class: &Type) -> Option<Callee> {
    let init =
        class.locate(name!("__init__")).filter(|_| crate::types::class::instantiate::is_plainly_allocated(class))?;
    let is_function = class.lookup(name!("__init__")).is_some_and(|init| Kinds::of(&init) == Kinds::FUNCTION);
    is_function.then_some(Callee::Class { version: class.assigned_version()?, init: init.as_ptr() })
}
