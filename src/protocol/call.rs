//! Calling from Rust. Python calls Python inside the VM, without coming here.

use smallvec::SmallVec;

use crate::object::{Native, TypeData, stack};
use crate::prelude::*;
use crate::types::class::instantiate;
use crate::types::function::FunctionData;
use crate::types::native_function::NativeFunctionData;

const WHILE_CALLING: &str = " while calling a Python object";

impl Value {
    /// `Args` lies in memory, and a copy of one that was just written stalls. So it is made last.
    pub fn call(&self, positional: &[Value]) -> PyResult {
        self.call_inline(positional)
    }

    /// [`Value::call`], for a loop that does little else.
    #[inline(always)]
    pub fn call_inline(&self, positional: &[Value]) -> PyResult {
        stack::nested(
            WHILE_CALLING,
            #[inline(always)]
            move || {
                if let Some(function) = self.exact::<FunctionData>() {
                    crate::upcalls::call_function(function, None, Args::new(positional))
                } else if let Some(native) = self.exact::<NativeFunctionData>() {
                    native.call(Args::new(positional))
                } else if let Some(class) = self.exact::<TypeData>() {
                    instantiate::call(class, Args::new(positional))
                } else {
                    self.call_slot()?(self, Args::new(positional))
                }
            },
        )
    }

    #[inline(always)]
    fn call_slot(&self) -> PyResult<Native> {
        let call = self.ty().slot(|slots| slots.call);
        call.ok_or_else(|| error!(TYPE_ERROR, "'{}' object is not callable", self.type_name()))
    }

    /// Call with one borrowed argument.
    #[inline]
    pub fn call_on(&self, argument: &Value) -> PyResult {
        self.call(std::slice::from_ref(argument))
    }

    #[inline]
    pub fn call_with(&self, args: Args) -> PyResult {
        if args.names.is_empty() { self.call(args.values) } else { self.call_with_keywords(args) }
    }

    fn call_with_keywords(&self, args: Args) -> PyResult {
        stack::nested(WHILE_CALLING, || self.call_slot()?(self, args))
    }

    pub fn is_callable(&self) -> bool {
        self.ty().slot(|slots| slots.call).is_some()
    }

    pub fn call_method(&self, name: &Str, positional: &[Value]) -> PyResult {
        self.get_attr(name)?.call(positional)
    }

    /// Call an attribute of this value's type as a method of the value.
    #[inline(always)]
    pub fn call_bound(&self, attribute: &Value, args: Args) -> PyResult {
        #[inline(never)]
        fn call_other(this: &Value, attribute: &Value, args: Args) -> PyResult {
            if attribute.ty().has(flag::BINDS_SELF) {
                call_with_first(attribute, this, args)
            } else {
                attribute.clone().bind(Some(this), this.ty())?.call_with(args)
            }
        }
        match attribute.exact::<FunctionData>() {
            Some(function) => crate::upcalls::call_function(function, Some(self), args.anew()),
            None => call_other(self, attribute, args.anew()),
        }
    }

    /// Call a special method, if the type has it.
    pub fn call_special(&self, name: &Str, positional: &[Value]) -> PyResult<Option<Value>> {
        self.ty().lookup(name).map(|method| self.call_bound(&method, Args::new(positional))).transpose()
    }
}

/// Call with `first` put before the other arguments.
pub fn call_with_first(callable: &Value, first: &Value, args: Args) -> PyResult {
    if let Some(function) = callable.exact::<FunctionData>() {
        return crate::upcalls::call_function(function, Some(first), args);
    }
    let values: SmallVec<[Value; 6]> = std::iter::once(first).chain(args.values).cloned().collect();
    callable.call_with(Args { values: &values, names: args.names })
}

/// Arguments that are gathered at run time: first the positional ones, then the keywords.
pub struct Arguments {
    values: Buffer<Value>,
    names: Buffer<Value>,
}

impl Arguments {
    pub fn new(positional: &[Value], keywords: Option<&Dict>) -> PyResult<Arguments> {
        let mut gathered = Arguments::from(crate::types::list::copy_of(positional)?);
        keywords.map(|keywords| gathered.add_keywords(keywords)).transpose()?;
        Ok(gathered)
    }

    pub fn add_keywords(&mut self, keywords: &Dict) -> PyResult<()> {
        self.names.try_reserve(keywords.len())?;
        self.values.try_reserve(keywords.len())?;
        for (name, value) in keywords.iter() {
            let name = name.downcast().map_err(|_| error!(TYPE_ERROR, "keywords must be strings"))?;
            self.add_keyword(name, value);
        }
        Ok(())
    }

    pub fn add_keyword(&mut self, name: Str, value: Value) {
        self.names.push(name.into());
        self.values.push(value);
    }

    pub fn args(&self) -> Args<'_> {
        Args { values: &self.values, names: &self.names }
    }
}

impl From<Buffer<Value>> for Arguments {
    fn from(positional: Buffer<Value>) -> Arguments {
        Arguments { values: positional, names: Buffer::new_in(Heap) }
    }
}
