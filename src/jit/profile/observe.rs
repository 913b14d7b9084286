//! Looking at what an op is about to be given. It runs no Python code, and changes nothing that a script can see.

use smallvec::SmallVec;

use super::{EPOCH, SAMPLES, Site};
use crate::compile::{Op, Src};
use crate::jit::ir::{Bounds, Kinds};
use crate::jit::runtime::leaf;
use crate::jit::{flow, layout};
use crate::object::{Intrinsic, TypeData};
use crate::prelude::*;
use crate::types::adapters::{EnumerateData, Lockstep};
use crate::types::descriptor::MemberData;
use crate::types::dict::DictData;
use crate::types::int::{INT, IntView};
use crate::types::iterator::IndexIteratorData;
use crate::types::list::ListData;
use crate::types::native_function::{MethodDescriptorData, NativeFunctionData};
use crate::types::reversed::ReversedData;
use crate::types::set::SetData;
use crate::types::str::StrData;
use crate::types::tuple::TupleData;
use crate::vm::dispatch::{Instruction, Sp};
use crate::vm::frame::Frame;

const MAX_OPERANDS: usize = 12;
/// The most items of tuples that are compared in line.
pub const MAX_COMPARED: usize = 4;

type Operands = SmallVec<[Value; 4]>;

/// Add to the profile of an instruction, and say whether more looks are wanted.
///
/// # Safety
/// The frame is about to run the instruction, and `sp` is the top of its stack.
pub unsafe fn observe(instruction: &Instruction, sp: Sp, frame: &Frame) -> bool {
    // SAFETY: the caller's promise.
    let stack = unsafe { std::slice::from_raw_parts(frame.stack_base(), sp.offset_from_unsigned(frame.stack_base())) };
    let routine = frame.routine();
    let mut profile = routine.jit.profile.borrow_mut();
    let (Some(profile), Some(op)) = (profile.as_mut(), routine.op_index(instruction)) else { return false };
    let site = profile.site_mut(op);
    if site.see(*instruction.op(), stack, frame) {
        site.learnt_at = EPOCH.get() + 1;
        EPOCH.set(site.learnt_at);
    }
    site.depth = stack.len();
    site.is_handling = frame.handling() > 0;
    site.samples = site.samples.saturating_add(1);
    site.samples < SAMPLES
}

/// A variable or a constant; `MISSING` if it has no value.
fn variable(source: Src, frame: &Frame) -> Value {
    let routine = frame.routine();
    let tables = routine.code.tables();
    match source {
        Src::Stack => Value::MISSING,
        Src::Local(local) => frame.locals()[local.0 as usize].get(),
        Src::Const(id) => tables.constants[id.0 as usize].clone(),
        Src::Global(name) | Src::Name(name) => {
            let name = &tables.names[name.0 as usize];
            let builtin = || routine.standard_builtins()?.get_name(name);
            routine.globals.get_name(name).or_else(builtin).unwrap_or(Value::MISSING)
        }
    }
}

fn operands(mut op: Op, stack: &[Value], frame: &Frame) -> Operands {
    let mut sources = SmallVec::<[Src; 3]>::new();
    op.for_each_operand(|_, field| sources.extend(field.source()));
    let fixed = flow::fixed_operands(op);
    let count = fixed + sources.iter().filter(|&&source| source == Src::Stack).count();
    let mut taken = stack[stack.len() - count..].iter().cloned();
    let mut values = Operands::from_iter(taken.by_ref().take(fixed.min(MAX_OPERANDS)));
    values.extend(
        sources.into_iter().filter_map(|it| if it == Src::Stack { taken.next() } else { Some(variable(it, frame)) }),
    );
    if let (Op::ForIter { .. }, [.., iterator]) = (op, stack) {
        add_drawn_on(iterator, &mut values);
    } else if let (Op::Compare { .. } | Op::JumpIfCompare { .. }, [left, right]) = (op, &values[..])
        && let [Some(left), Some(right)] = [left, right].map(|tuple| tuple.exact::<TupleData>().cloned())
    {
        let pairs = left.items().iter().zip(right.items()).take(MAX_COMPARED);
        values.extend(pairs.flat_map(|(one, other)| [one.clone(), other.clone()]));
    }
    values
}

/// Add what an iterator draws on, in the order in which the builder comes to those.
fn add_drawn_on(iterator: &Value, values: &mut Operands) {
    let enumerated = iterator.exact::<EnumerateData>().map(|it| std::slice::from_ref(&it.iterator));
    for source in enumerated.or_else(|| Some(iterator.exact::<Lockstep>()?.iterators.items())).unwrap_or_default() {
        if values.len() < MAX_OPERANDS {
            values.push(source.clone());
            add_drawn_on(source, values);
        }
    }
    values.extend(iterator.cast::<IndexIteratorData>().map(|it| it.sequence.get()));
    values.extend(iterator.cast::<ReversedData>().map(|it| it.sequence.get()));
}

fn result_of(op: BinaryOp, left: IntView, right: IntView) -> Option<Bounds> {
    let left = left.to_i128()?;
    let right = right.to_i128()?;
    match op {
        BinaryOp::Pow => Some(Bounds::exactly(left.checked_pow(right.try_into().ok()?)?)),
        BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::LShift => {
            Bounds::exactly(left).apply(op, Bounds::exactly(right))
        }
        BinaryOp::Or | BinaryOp::Xor | BinaryOp::FloorDiv | BinaryOp::RShift => Some(Bounds::exactly(left)),
        _ => Some(Bounds::EMPTY),
    }
}

impl Site {
    fn summary(&self) -> impl PartialEq + use<> {
        (self.result, self.replaced, self.has_missed, self.is_awkward, self.has_sink)
    }

    /// Say whether there was any news.
    fn see(&mut self, mut op: Op, stack: &[Value], frame: &Frame) -> bool {
        let before = self.summary();
        let values = operands(op, stack, frame);
        let mut is_news = false;
        for (kinds, local) in self.head.iter_mut().flat_map(|head| &mut head.locals).zip(frame.locals()) {
            is_news |= std::mem::replace(kinds, *kinds | local.lend(Kinds::of)) != *kinds;
        }
        let has_blank = matches!(op, Op::CallMethod { .. } | Op::CallKeywords { .. });
        self.operands.reserve_exact(values.len().saturating_sub(self.operands.len()));
        self.operands.resize_with(self.operands.len().max(values.len()), Default::default);
        for (seen, value) in self.operands.iter_mut().zip(&values) {
            is_news |= (has_blank || !value.is_missing()) && seen.see(value);
        }
        op.for_each_operand(|_, field| {
            if let Some(global @ (Src::Global(_) | Src::Name(_))) = field.destination().map(Src::from) {
                self.see_replaced(variable(global, frame).present());
            }
        });
        let present = Operands::from_iter(values.iter().filter(|value| !value.is_missing()).cloned());
        self.see_particulars(op, &present, stack, frame);
        is_news || self.summary() != before
    }

    fn see_particulars(&mut self, op: Op, values: &[Value], stack: &[Value], frame: &Frame) {
        use Op::*;
        let name = |id: crate::compile::NameId| &frame.routine().code.tables().names[id.0 as usize];
        match (op, values) {
            (Binary { op, .. } | InPlace { op, .. }, [left, right]) => {
                if let (Some(left), Some(right)) = (IntView::of(left), IntView::of(right)) {
                    self.result = self.result.union(result_of(op, left, right).unwrap_or(Bounds::ANY)).widened();
                }
            }
            (Compare { op, .. } | JumpIfCompare { op, .. }, [left, right, ..]) => {
                let is_long = |value: &Value| value.cast::<ListData>().is_some_and(|list| list.len() > 1000);
                self.is_awkward |= is_long(left) || leaf::quick_comparison(left, right, op).is_none();
            }
            (In { .. } | JumpIfIn { .. }, [item, sequence]) if leaf::is_searched(sequence.ty()) => {
                self.is_awkward |= leaf::is_in_sequence(sequence, item).is_none();
            }
            (GetItem { .. }, [table, key]) | (In { .. } | JumpIfIn { .. }, [key, table]) => {
                _ = self.see_lookup(table, key)
            }
            (SetItem { .. }, [_, container, key]) => {
                let item = || container.cast::<ListData>()?.get(key.as_pooled()?.try_into().unwrap_or(0));
                let old = self.see_lookup(container, key).or_else(item);
                self.see_replaced(old);
            }
            (SetAdd { .. } | DictInsert { .. }, [key, ..]) => {
                self.see_lookup(&stack[stack.len() - op.stack_effect(false).0 as usize], key);
            }
            (GetAttr { name: id, .. } | LoadMethod { name: id, .. } | SetAttr { name: id, .. }, [.., object]) => {
                let old = self.see_attribute(object, name(id));
                self.see_replaced(old);
            }
            (LoadCell { cell } | StoreCell { cell }, _) => self.see_replaced(Some(frame.cell(cell).value.get())),
            (Call { .. } | CallMethod { .. }, [callee, arguments @ ..]) => self.see_call(callee, arguments),
            (Yield { .. }, _) => self.has_sink |= frame.generator().is_some_and(|it| it.sink.get().is_some()),
            _ => {}
        }
    }

    fn see_replaced(&mut self, old: Option<Value>) {
        self.replaced = self.replaced | old.as_ref().map_or(Kinds::NOTHING, Kinds::of);
    }

    /// What a dict has for a key.
    fn see_lookup(&mut self, table: &Value, key: &Value) -> Option<Value> {
        self.is_awkward |= table.cast::<SetData>().is_some_and(|set| leaf::place_in_set(set, key).is_none());
        let is_sequence = layout::SEQUENCE_ITERATORS.iter().any(|(builtin, _)| table.ty().is(builtin));
        let len = is_sequence.then(|| table.len().unwrap_or(0) as i64);
        self.has_missed |= len.zip(key.as_pooled()).is_some_and(|(len, index)| !(-len..len).contains(&index));
        let dict = table.cast::<DictData>()?;
        let entry = leaf::entry_in_dict(dict, key);
        self.is_awkward |= entry.is_none();
        self.has_missed |= entry == Some(None);
        let number = entry??;
        let table = dict.table.borrow();
        let found = &table.entries()[number];
        self.entry.see(if found.key.is(key) { number as u32 } else { u32::MAX });
        if found.key.is(key) && table.is_found_at_once(number) {
            self.found_at_once = self.found_at_once.saturating_add(1);
        }
        Some(found.value.clone())
    }

    /// What an object holds under a name.
    fn see_attribute(&mut self, object: &Value, name: &Str) -> Option<Value> {
        if let Some(class) = object.cast::<TypeData>() {
            return class.lookup(name);
        }
        let class = object.object_type()?;
        let member = class.lookup(name).and_then(|found| Some(found.exact::<MemberData>()?.word));
        let storage = object.record().first()?.get();
        let word = match (member, storage.as_pooled()) {
            (Some(word), _) => word,
            (None, Some(shape)) if class.is_heap() => class.word_of(shape as u32, name)?,
            _ => return self.see_lookup(&storage, name.as_value()),
        };
        object.record().get(word).map(Field::get)
    }

    fn see_call(&mut self, callee: &Value, arguments: &[Value]) {
        if let ([text], true) = (arguments, callee.is(INT.as_value())) {
            let number = text.exact::<StrData>().map(leaf::parsed_int);
            self.is_awkward |= matches!(number, Some(None));
            self.has_missed |= number.flatten().is_some_and(|number| number.is_missing());
        }
        let (method, this, arguments) =
            match (callee.exact::<NativeFunctionData>(), callee.exact::<MethodDescriptorData>(), arguments) {
                (Some(native), ..) => (native.method, &native.this, arguments),
                (_, Some(descriptor), [this, arguments @ ..]) => (descriptor.method, this, arguments),
                _ => return,
            };
        match (method.intrinsic, arguments) {
            (Some(Intrinsic::DictGet | Intrinsic::SetAdd), [key, ..]) => _ = self.see_lookup(this, key),
            (Some(Intrinsic::GetAttr | Intrinsic::HasAttr), [object, name, ..]) => {
                _ = name.exact::<StrData>().map(|name| self.see_attribute(object, name))
            }
            (Some(Intrinsic::Chr), [code]) => self.is_awkward |= code.as_pooled() > Some(127),
            _ => {}
        }
    }
}
