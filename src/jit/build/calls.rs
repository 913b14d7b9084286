//! Calls of Python functions and of classes.

use super::common::*;
use crate::compile::{CodeKind, code_flag};
use crate::jit::ir::{Call, Callee};
use crate::jit::profile::{Seen, Target};
use crate::object::heap;
use crate::types::class::{TYPE, instantiate};
use crate::types::function::{FUNCTION, FunctionData, METHOD};
use crate::types::native_function::{METHOD_DESCRIPTOR, NATIVE_FUNCTION};
use crate::types::object::{OBJECT, overrides};
use crate::types::property::STATIC_METHOD;
use crate::types::tuple::TupleData;
use crate::vm::routine::RoutineData;

impl Builder {
    /// What the op calls, its arguments, and the names of the last of those.
    pub(super) fn call_operands(&mut self) -> Step<(Id, Vec<Id>, Vec<Value>)> {
        let op = self.op();
        let mut values = self.top(self.op().stack_effect(false).0 as usize);
        match op {
            Op::ExitWith { failed: true } => values.extend(self.details_of_failure()?),
            Op::ExitWith { .. } => values.resize(4, self.none()),
            Op::CallMethod { .. } | Op::CallKeywords { method: true, .. } => {
                let seen = self.seen(values[0]).kinds;
                let is_blank = self.has_kind(values[0], Kinds::MISSING);
                match self.bounds(is_blank).only() {
                    None if self.is_trusted() && (seen == Kinds::MISSING || seen.within(Kinds::VALUE)) => {
                        self.guard_that(is_blank, seen == Kinds::MISSING)?;
                    }
                    None => self.fork(is_blank, true)?,
                    Some(_) => {}
                }
                values.drain(..usize::from(self.kinds(values[0]) == Kinds::MISSING));
            }
            _ => {}
        }
        let names = match op {
            Op::CallKeywords { names, .. } => {
                self.routine().code.tables().constants[names.0 as usize].exact::<TupleData>()
            }
            _ => None,
        };
        Ok((values.remove(0), values, names.map_or(Vec::new(), |names| names.items().to_vec())))
    }

    pub(super) fn call_slowly(&mut self, callee: Id, arguments: &[Id], names: &[Value]) -> Flow {
        let names = self.constant(Tuple::from_slice(names).map_err(|_| Stop::Abandon)?.as_value());
        self.call_runtime(slow::CALL, &[&[names, callee], arguments].concat(), false, Ty::VALUE)
    }

    pub(super) fn call(&mut self, callee: Id, arguments: &[Id], names: &[Value]) -> Flow {
        let class = self.class(callee)?;
        let seen = self.seen(callee);
        if class.is(&FUNCTION) {
            self.call_function(callee, arguments, names, &[], Sequel::Answer)
        } else if class.is(&METHOD) {
            let function = self.part(callee, 0, layout::BOUND_FUNCTION, Ty::VALUE);
            let arguments = [&[self.part(callee, 1, layout::BOUND_THIS, Ty::VALUE)], arguments].concat();
            (self.ty(function).is(&FUNCTION)
                || self.is_trusted() && !seen.has_more_targets && !seen.targets.is_empty())
            .need()?;
            let function = self.expect_class(function, &FUNCTION)?;
            let routine = self.routine_of(function, seen)?;
            self.invoke(routine, function, &arguments, names, &[], Sequel::Answer)
        } else if class.is(&NATIVE_FUNCTION) || class.is(&METHOD_DESCRIPTOR) {
            self.call_native(callee, class.is(&METHOD_DESCRIPTOR), arguments, names)
        } else if class.is_subtype(&TYPE) {
            let class = self.identify(callee)?.downcast().ok().filter(instantiate::is_called_as_usual).need()?;
            self.assume_class(&class);
            if class.is_heap() || class.is_subtype(&exc::BASE_EXCEPTION) {
                self.instantiate(&class, arguments, names)
            } else {
                self.call_type(&class, arguments, names)
            }
        } else {
            let method = self.special(&class, name!("__call__")).need()?;
            self.call_function(method, &[&[callee], arguments].concat(), names, &[], Sequel::Answer)
        }
    }

    /// A special method that is a Python function.
    pub(super) fn special(&mut self, class: &Type, name: &Str) -> Option<Id> {
        let method = class.is_heap().then(|| class.lookup(name))??;
        method.exact::<FunctionData>().map(|_| self.constant(&method))
    }

    /// Answer the op by a special method. `kept` stays on the stack meanwhile, for the sequel.
    pub(super) fn call_special(
        &mut self,
        class: &Type,
        name: &Str,
        arguments: &[Id],
        kept: &[Id],
        sequel: Sequel,
    ) -> Flow {
        let method = self.special(class, name).need()?;
        self.call_function(method, arguments, &[], kept, sequel)
    }

    pub(super) fn call_function(
        &mut self,
        function: Id,
        arguments: &[Id],
        names: &[Value],
        kept: &[Id],
        sequel: Sequel,
    ) -> Flow {
        let routine = self.routine_of(function, self.seen(function))?;
        self.invoke(routine, function, arguments, names, kept, sequel)
    }

    pub(super) fn routine_of(&mut self, function: Id, seen: &Seen) -> Step<&'static RoutineData> {
        let routine = match self.recipe(function) {
            Some(Recipe::Function(routine)) => routine,
            _ => {
                let held = self.load(layout::FUNCTION_ROUTINE, function, Ty::of_kinds(Kinds::OBJECT));
                let routines = seen.targets.iter().filter_map(|target| match target {
                    Target::Routine(routine) => Some(routine.as_value()),
                    _ => None,
                });
                if self.known(held).is_none() {
                    let routines = Vec::from_iter(routines);
                    self.one_of(&routines, seen.has_more_targets, |this, routine| this.is_constant(held, routine))?;
                }
                Kept::of(&self.known(held).need()?)
            }
        };
        self.assume_unchanged(routine.bits());
        Ok(routine.routine())
    }

    fn invoke(
        &mut self,
        routine: &RoutineData,
        function: Id,
        arguments: &[Id],
        names: &[Value],
        kept: &[Id],
        sequel: Sequel,
    ) -> Flow {
        let kind = routine.compiled().kind;
        let is_fit =
            kind == CodeKind::Function || kind == CodeKind::Generator && sequel == Sequel::Answer && kept.is_empty();
        (is_fit && !routine.compiled().has(code_flag::ASYNC) && !routine.linked().is_empty()).need()?;
        let parameters = self.bind(routine, function, arguments, names)?;
        if kind == CodeKind::Generator {
            let generator = self.new_generator(routine, function, &parameters)?;
            return self.answer(generator);
        }
        let gains = parameters.iter().chain([&function]).any(|&value| self.object(value).is_some());
        let is_inlined = self.will_inline(routine, gains, parameters.first().copied());
        if !is_inlined {
            self.leave_if_handling()?;
        }
        let inputs = if is_inlined { Vec::new() } else { self.words(&[&[function], &parameters[..]].concat())? };
        self.pop_operands();
        kept.iter().for_each(|&value| self.push(value));
        if is_inlined {
            return self.inline(routine, function, &parameters, sequel);
        }
        let callee = Callee::Routine(routine.jit.call.as_ptr().expose_provenance());
        self.emit_call(Call { callee, answers: None, is_pure: false, consumes: false }, &inputs, sequel, Ty::VALUE);
        self.take_result(sequel)
    }

    fn instantiate(&mut self, class: &Type, arguments: &[Id], names: &[Value]) -> Flow {
        let class_value = self.constant(class.as_value());
        let has_init = overrides(class, name!("__init__"));
        if class.is_subtype(&exc::BASE_EXCEPTION) {
            names.is_empty().need()?;
            let Some(init) = self.special(class, name!("__init__")) else {
                return self.plain_error(class, arguments).and_then(|error| self.answer(error));
            };
            let held = self.new_tuple(arguments);
            let error = self.new_error(class, held)?;
            return self.call_function(init, &[&[error], arguments].concat(), &[], &[error], Sequel::Init);
        } else if !instantiate::has_default_allocation(class) {
            let new = class.lookup(name!("__new__")).filter(|_| !has_init && names.is_empty()).need()?;
            let new =
                if new.ty().is(&STATIC_METHOD) { self.wrapped(&new, layout::WRAPPED)? } else { self.constant(&new) };
            self.ty(new).is(&FUNCTION).need()?;
            let kept = [class_value, self.new_tuple(arguments)];
            return self.call_function(new, &[&[class_value], arguments].concat(), &[], &kept, Sequel::New);
        }
        let size = layout::PAYLOAD + class.record_size();
        (class.is_laid_out_as(&OBJECT) && size <= heap::MAX_LISTED && class.slot(|slots| slots.finalize.is_none()))
            .need()?;
        let mut record = vec![self.missing(); class.record_size() / layout::WORD];
        record[0] = self.number(class.first_shape.get().into());
        let instance = self.new_object(Recipe::Instance(Kept::of(class.as_value())), &record);
        if !has_init {
            return arguments.is_empty().need().and_then(|()| self.answer(instance));
        }
        let init = self.special(class, name!("__init__")).need()?;
        self.call_function(init, &[&[instance], arguments].concat(), names, &[instance], Sequel::Init)
    }
}
