//! Python functions, and methods: callables bound to their first argument.

use std::cell::{OnceCell, RefCell};

use super::cell::CellData;
use super::dict::DictData;
use super::tuple::TupleData;
use crate::prelude::*;
use crate::protocol::{call_with_first, generic_get_attr, identity_hash};
use crate::types::code::{CodeData, CodeObject, interned};
use crate::upcalls::{Routine, RoutineData};

/// Compiled code makes one with zero for each part that is absent.
#[repr(C)]
pub struct FunctionData {
    pub routine: Field<Routine>,
    /// A cell for each free variable of the code.
    pub closure: Tuple,
    pub defaults: Field<Option<Tuple>>,
    pub keyword_defaults: Field<Option<Dict>>,
    pub annotate: Field<Value>,
    details: OnceCell<Box<Details>>,
}

/// What has been assigned or worked out since the function was made.
#[derive(Default)]
struct Details {
    name: Field<Option<Str>>,
    qualname: Field<Option<Str>>,
    doc: Field<Option<Value>>,
    module: Field<Option<Value>>,
    annotations: Field<Option<Dict>>,
    type_params: Field<Option<Tuple>>,
    /// The routines that `__code__` has replaced. Frames may still be running them.
    retired: RefCell<Vec<Routine>>,
}

trace_fields!(Details: doc, module, annotations, type_params, retired);

pub struct BoundMethodData {
    pub function: Value,
    pub this: Value,
}

pub type Function = Ref<FunctionData>;
pub type BoundMethod = Ref<BoundMethodData>;

payload!(FunctionData, FUNCTION, trace: routine, closure, defaults, keyword_defaults, annotate, details);
payload!(BoundMethodData, METHOD, trace: function, this);

py_type! {
    /// A function that `def` or `lambda` made.
    pub static FUNCTION: FunctionData = "function" {
        flags: HAS_DICT | BINDS_SELF,
        methods: [FUNCTION_METHODS],
        slots: {
            call: |function: &Function, args| crate::upcalls::call_function(function, None, args),
            descriptor_get: bind_to_instance,
            repr: |this: &Function| {
                Ok(format!("<function {} at {:#x}>", this.qualname(), this.as_value().bits()).into())
            },
        },
    }

    /// A callable with its first argument given.
    pub static METHOD: BoundMethodData = "method" {
        methods: [BOUND_METHODS],
        slots: {
            call: BoundMethod::call,
            get_attr: BoundMethod::get_attr,
            compare: BoundMethod::compare,
            hash: BoundMethod::hash,
            repr: BoundMethod::repr,
        },
    }

    /// A special method of a built-in type, bound to an instance.
    pub static METHOD_WRAPPER: BoundMethodData = "method-wrapper" {
        methods: [BOUND_METHODS.split_at(1).1],
        slots: {
            call: BoundMethod::call,
            get_attr: BoundMethod::get_attr,
            compare: BoundMethod::compare,
            hash: BoundMethod::hash,
            repr: |bound: &BoundMethod| {
                let name = bound.function.get_attr(name!("__name__"))?.str()?;
                let class = bound.this.type_name();
                Ok(format!("<method-wrapper '{name}' of {class} object at {:#x}>", bound.this.bits()).into())
            },
        },
    }
}

/// The `__get__` of anything that becomes a method as a function does.
pub fn bind_to_instance(callable: &Value, instance: Option<&Value>, _class: &Value) -> PyResult {
    Ok(instance.map_or_else(|| callable.clone(), |instance| BoundMethod::new(callable, instance).into()))
}

/// Call an `__annotate__` function, if there is one.
pub fn evaluate_annotations(annotate: Option<Value>) -> PyResult<Dict> {
    let Some(annotate) = annotate.filter(|annotate| !annotate.is_none()) else { return Ok(Dict::new()) };
    let annotations = annotate.call(&[1.into()])?.downcast();
    annotations.map_err(|other| error!(TYPE_ERROR, "__annotate__ returned non-dict of type '{}'", other.type_name()))
}

/// The value that `__annotate__` is being set to.
pub fn new_annotate(annotate: Option<&Value>) -> PyResult {
    match annotate {
        Some(annotate) if annotate.is_none() || annotate.is_callable() => Ok(annotate.clone()),
        Some(_) => raise!(TYPE_ERROR, "__annotate__ must be callable or None"),
        None => raise!(TYPE_ERROR, "cannot delete __annotate__ attribute"),
    }
}

impl Function {
    #[inline]
    pub fn new(routine: Routine, closure: Tuple) -> Function {
        let (defaults, keyword_defaults, annotate, details) = Default::default();
        Ref::alloc(FunctionData {
            routine: Field::new(routine),
            closure,
            defaults,
            keyword_defaults,
            annotate,
            details,
        })
    }

    /// A function for `code`, with a closure that a script has given.
    pub fn with_closure(routine: Routine, closure: Tuple) -> PyResult<Function> {
        let name = &routine.compiled().name;
        let wanted = routine.compiled().free.len();
        if closure.len() != wanted {
            raise!(VALUE_ERROR, "{name} requires closure of length {wanted}, not {}", closure.len());
        }
        if let Some(other) = closure.items().iter().find(|cell| cell.cast::<CellData>().is_none()) {
            raise!(TYPE_ERROR, "arg 5 (closure) expected cell, found {}", other.type_name());
        }
        Ok(Function::new(routine, closure))
    }

    fn details(&self) -> &Details {
        self.details.get_or_init(Box::default)
    }

    pub fn name(&self) -> Str {
        self.details
            .get()
            .and_then(|details| details.name.get())
            .unwrap_or_else(|| interned(&self.routine.get().compiled().name))
    }

    pub fn qualname(&self) -> Str {
        let assigned = self.details.get().and_then(|details| details.qualname.get());
        assigned.unwrap_or_else(|| interned(&self.routine.get().compiled().qualname))
    }

    fn doc(&self) -> PyResult {
        let written = || {
            self.routine.get().compiled().doc.as_ref().map(|doc| Str::from_encoded(doc)).transpose().map(Value::from)
        };
        let doc = self.details().doc.get().map_or_else(written, Ok)?;
        self.details().doc.set(Some(doc.clone()));
        Ok(doc)
    }

    /// The routine at `address`, which this function has or once had.
    pub fn routine_at(&self, address: &RoutineData) -> Routine {
        let retired = self.details.get().map(|details| details.retired.borrow());
        let old = retired.iter().flat_map(|retired| retired.iter()).find(|routine| std::ptr::eq(&***routine, address));
        old.cloned().unwrap_or_else(|| self.routine.get())
    }

    fn set_code(&self, code: &CodeObject) -> PyResult<()> {
        let wanted = self.closure.len();
        let given = code.code.free.len();
        if wanted != given {
            raise!(VALUE_ERROR, "{}() requires a code object with {wanted} free vars, not {given}", self.name());
        }
        crate::upcalls::report_change(self.routine.get().as_value().bits());
        let details = self.details();
        details.name.set(Some(self.name()));
        details.qualname.set(Some(self.qualname()));
        details.doc.set(Some(self.doc()?));
        details.retired.borrow_mut().push(self.routine.replace(Routine::new(code, &self.routine.get().globals, false)));
        Ok(())
    }
}

/// The new value of an attribute that must be a `T`, described as `kind`.
pub fn assigned<T: Payload>(attribute: &str, kind: &str, value: Option<&Value>) -> PyResult<Ref<T>> {
    value.and_then(Value::cast).cloned().ok_or_else(|| error!(TYPE_ERROR, "{attribute} must be set to a {kind} object"))
}

/// The same, where `None` or deleting clears it.
fn assigned_or_cleared<T: Payload>(attribute: &str, kind: &str, value: Option<&Value>) -> PyResult<Option<Ref<T>>> {
    value.filter(|value| !value.is_none()).map(|value| assigned(attribute, kind, Some(value))).transpose()
}

methods! { static FUNCTION_METHODS;
    /// Make a function from a code object and the globals that it is to run in.
    fn __new__(
        _class: &Type, code: &CodeObject, globals: &Dict, name: Option<&Str> = None, argdefs: Option<&Tuple> = None,
        closure: Option<&Tuple> = None, kwdefaults: Option<&Dict> = None
    ) -> Function {
        let function =
            Function::with_closure(Routine::new(code, globals, false), closure.cloned().unwrap_or_else(Tuple::empty))?;
        function.details().name.set(name.cloned());
        function.defaults.set(argdefs.cloned());
        function.keyword_defaults.set(kwdefaults.cloned());
        Ok(function)
    }

    @getter fn __name__(this: &Function) -> Str { Ok(this.name()) }
    @setter fn __name__(this: &Function, name?: &Value) {
        assigned("__name__", "string", name).map(|name| this.details().name.set(Some(name)))
    }
    @getter fn __qualname__(this: &Function) -> Str { Ok(this.qualname()) }
    @setter fn __qualname__(this: &Function, name?: &Value) {
        assigned("__qualname__", "string", name).map(|name| this.details().qualname.set(Some(name)))
    }
    @getter fn __doc__(this: &Function) -> Value { this.doc() }
    @setter fn __doc__(this: &Function, doc: Value = Value::NONE) {
        this.details().doc.set(Some(doc));
        Ok(())
    }
    @getter fn __module__(this: &Function) -> Option<Value> {
        Ok(this.details().module.get().or_else(|| this.routine.get().globals.get_name(name!("__name__"))))
    }
    @setter fn __module__(this: &Function, module: Value = Value::NONE) {
        this.details().module.set(Some(module));
        Ok(())
    }
    @getter fn __code__(this: &Function) -> CodeObject { Ok(this.routine.get().code.clone()) }
    @setter fn __code__(this: &Function, code?: &Value) {
        this.set_code(&assigned::<CodeData>("__code__", "code", code)?)
    }
    @getter fn __defaults__(this: &Function) -> Option<Tuple> { Ok(this.defaults.get()) }
    @setter fn __defaults__(this: &Function, defaults?: &Value) {
        assigned_or_cleared::<TupleData>("__defaults__", "tuple", defaults).map(|defaults| this.defaults.set(defaults))
    }
    @getter fn __kwdefaults__(this: &Function) -> Option<Dict> { Ok(this.keyword_defaults.get()) }
    @setter fn __kwdefaults__(this: &Function, defaults?: &Value) {
        assigned_or_cleared::<DictData>("__kwdefaults__", "dict", defaults)
            .map(|defaults| this.keyword_defaults.set(defaults))
    }
    @getter fn __annotate__(this: &Function) -> Value { Ok(this.annotate.get()) }
    @setter fn __annotate__(this: &Function, annotate?: &Value) {
        let annotate = new_annotate(annotate)?;
        if !annotate.is_none() {
            this.details().annotations.set(None);
        }
        this.annotate.set(annotate);
        Ok(())
    }
    /// The annotations of the parameters and the result, evaluated when they are first read.
    @getter fn __annotations__(this: &Function) -> Dict {
        let annotations =
            this.details().annotations.get().map_or_else(|| evaluate_annotations(Some(this.annotate.get())), Ok)?;
        this.details().annotations.set(Some(annotations.clone()));
        Ok(annotations)
    }
    @setter fn __annotations__(this: &Function, annotations?: &Value) {
        this.details().annotations.set(assigned_or_cleared("__annotations__", "dict", annotations)?);
        this.annotate.set(Value::NONE);
        Ok(())
    }
    @getter fn __type_params__(this: &Function) -> Tuple {
        Ok(this.details().type_params.get().unwrap_or_else(Tuple::empty))
    }
    @setter fn __type_params__(this: &Function, parameters?: &Value) {
        assigned("__type_params__", "tuple", parameters)
            .map(|parameters| this.details().type_params.set(Some(parameters)))
    }
    @getter fn __closure__(this: &Function) -> Option<&Tuple> {
        Ok(Some(&this.closure).filter(|cells| !cells.is_empty()))
    }
    @getter fn __globals__(this: &Function) -> Dict { Ok(this.routine.get().globals.clone()) }
    @getter fn __builtins__(this: &Function) -> Value { Ok(this.routine.get().builtins.clone()) }
}

impl BoundMethod {
    pub fn new(function: &Value, this: &Value) -> BoundMethod {
        Ref::alloc(BoundMethodData { function: function.clone(), this: this.clone() })
    }

    pub fn wrapper(slot: &Value, this: &Value) -> BoundMethod {
        Ref::alloc_as(&METHOD_WRAPPER, BoundMethodData { function: slot.clone(), this: this.clone() })
    }

    fn call(&self, args: Args) -> PyResult {
        call_with_first(&self.function, &self.this, args)
    }

    fn get_attr(&self, name: &Str) -> PyResult<Option<Value>> {
        generic_get_attr(self.as_value(), name)?.map_or_else(|| self.function.find_attr(name), |own| Ok(Some(own)))
    }

    fn compare(&self, other: &Value, op: Comparison) -> PyResult {
        let Some(other) = other.cast::<BoundMethodData>() else { return Ok(Value::NOT_IMPLEMENTED) };
        op.by_equality(|| Ok(self.this.is(&other.this) && self.function.equals(&other.function)?))
    }

    fn hash(&self) -> PyResult<i64> {
        Ok((identity_hash(&self.this) ^ self.function.hash()?) & i64::MAX)
    }

    fn repr(&self) -> PyResult<Str> {
        let name =
            self.function.try_get_attr(name!("__qualname__"))?.or(self.function.try_get_attr(name!("__name__"))?);
        let name: Str = name.and_then(|name| name.downcast().ok()).unwrap_or_else(|| "?".into());
        Ok(format!("<bound method {name} of {}>", self.this.repr()?).into())
    }
}

methods! { static BOUND_METHODS;
    /// Bind a callable to its first argument.
    fn __new__(_class: &Type, function: &Value, instance: &Value, /) -> BoundMethod {
        if !function.is_callable() {
            raise!(TYPE_ERROR, "first argument must be callable");
        }
        if instance.is_none() {
            raise!(TYPE_ERROR, "instance must not be None");
        }
        Ok(BoundMethod::new(function, instance))
    }
    /// How to make a copy of the method.
    fn __reduce__(bound: &BoundMethod) -> Value {
        Ok((crate::upcalls::builtin(name!("getattr"))?, (&bound.this, bound.function.get_attr(name!("__name__"))?)).into())
    }
    @getter fn __func__(bound: &BoundMethod) -> &Value { Ok(&bound.function) }
    @getter fn __self__(bound: &BoundMethod) -> &Value { Ok(&bound.this) }
    @getter fn __doc__(bound: &BoundMethod) -> Value { bound.function.get_attr(name!("__doc__")) }
}
