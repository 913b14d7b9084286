//! `_contextvars`: variables that have a value for each context, of which each thread is in one.

use std::cell::Cell;

use crate::prelude::*;
use crate::protocol::repr_once;
use crate::types::module::NativeModule;
use crate::types::str::StrData;
use crate::vm::threads;

pub static MODULE: NativeModule = NativeModule {
    name: "_contextvars",
    doc: "Variables that have a value for each context.",
    functions: &[FUNCTIONS],
    types: &[&CONTEXT, &VARIABLE, &TOKEN],
    attributes: None,
};

pub struct ContextData {
    /// Copies and views share it, so it is copied before it is changed unless it has no other owner.
    values: Field<Dict>,
    is_entered: Cell<bool>,
}

pub struct VariableData {
    name: Str,
    default: Option<Value>,
}

pub struct TokenData {
    context: Context,
    variable: Variable,
    old: Option<Value>,
    is_used: Cell<bool>,
}

struct MissingData;

type Context = Ref<ContextData>;
pub type Variable = Ref<VariableData>;
type Token = Ref<TokenData>;

payload!(ContextData, CONTEXT, trace: values);
payload!(VariableData, VARIABLE, trace: name, default);
payload!(TokenData, TOKEN, trace: context, variable, old);
payload!(MissingData, MISSING);

py_type! {
    /// A mapping from context variables to their values.
    static CONTEXT: ContextData = "_contextvars.Context" {
        flags: UNHASHABLE,
        methods: [CONTEXT_METHODS],
        slots: {
            len: |context: &Context| Ok(context.values.get().len()),
            iter: |context: &Context| context.values.get().as_value().get_iter(),
            contains: |context: &Context, key| Ok(context.get(key)?.is_some()),
            get_item: |context: &Context, key| context.get(key)?.ok_or_else(|| Error::key(key)),
            compare: |context: &Context, other: &Value, op: Comparison| match other.cast::<ContextData>() {
                Some(other) => op.by_equality(|| context.values.get().as_value().equals(other.values.get().as_value())),
                None => Ok(Value::NOT_IMPLEMENTED),
            },
        },
    }

    /// A variable that has a value for each context.
    static VARIABLE: VariableData = "_contextvars.ContextVar" {
        flags: GENERIC,
        methods: [VARIABLE_METHODS],
        slots: { repr: Variable::repr },
    }

    /// What undoes one `ContextVar.set`.
    static TOKEN: TokenData = "_contextvars.Token" {
        flags: GENERIC | UNHASHABLE,
        methods: [TOKEN_METHODS],
        attributes: |class| class.define("MISSING", Ref::alloc(MissingData)),
        slots: {
            repr: |token: &Token| {
                let used = if token.is_used.get() { " used" } else { "" };
                Ok(format!("<Token{used} var={} at {:#x}>", token.variable.repr()?, token.as_value().bits()).into())
            },
        },
    }

    /// The old value of a variable that had none.
    static MISSING: MissingData = "Token.MISSING" {
        slots: { repr: |_: &Value| Ok("<Token.MISSING>".into()) },
    }
}

impl Context {
    fn with(values: Dict) -> Context {
        Ref::alloc(ContextData { values: Field::new(values), is_entered: Cell::new(false) })
    }

    fn current() -> Context {
        let context = threads::running().context.get_or_init(|| Context::with(Dict::new()).into());
        context.downcast().ok().expect("only contexts are entered")
    }

    fn get(&self, key: &Value) -> PyResult<Option<Value>> {
        if key.cast::<VariableData>().is_none() {
            raise!(TYPE_ERROR, "a ContextVar key was expected, got {}", key.repr()?);
        }
        self.values.get().get(key)
    }

    fn change(&self, variable: &Variable, value: Option<Value>) -> PyResult<()> {
        let mut values = self.values.get();
        // Two references are the field's and this one.
        if values.header().references() > 2 {
            values = values.copy()?;
            self.values.set(values.clone());
        }
        match value {
            Some(value) => values.insert(variable.to_value(), value),
            None => values.remove(variable.as_value()).map(drop),
        }
    }

    fn view(&self, part: &Str) -> PyResult {
        self.values.get().as_value().call_method(part, &[])
    }
}

impl Variable {
    pub fn new(name: Str, default: Option<Value>) -> Variable {
        Ref::alloc(VariableData { name, default })
    }

    /// Its value in the current context, if it has been set there.
    pub fn get(&self) -> PyResult<Option<Value>> {
        Context::current().values.get().get(self.as_value())
    }

    pub fn set(&self, value: Value) -> PyResult<Token> {
        let (context, old) = (Context::current(), self.get()?);
        context.change(self, Some(value))?;
        Ok(Ref::alloc(TokenData { context, variable: self.clone(), old, is_used: Cell::new(false) }))
    }

    fn reset(&self, token: &Token) -> PyResult<()> {
        match () {
            () if token.is_used.get() => {
                raise!(RUNTIME_ERROR, "{} has already been used once", token.as_value().repr()?)
            }
            () if !token.variable.is(self) => {
                raise!(VALUE_ERROR, "{} was created by a different ContextVar", token.as_value().repr()?)
            }
            () if !token.context.is(&Context::current()) => {
                raise!(VALUE_ERROR, "{} was created in a different Context", token.as_value().repr()?)
            }
            () => token.is_used.set(true),
        }
        token.context.change(self, token.old.clone())
    }

    fn repr(&self) -> PyResult<Str> {
        let show = |default| repr_once(self.as_value(), || Value::repr(default));
        let default = self.default.as_ref().map(show).transpose()?;
        let default = default.map(|shown| format!(" default={}", shown.unwrap_or_else(|| "...".into())));
        let (name, address) = (self.name.as_value().repr()?, self.as_value().bits());
        Ok(format!("<ContextVar name={name}{} at {address:#x}>", default.unwrap_or_default()).into())
    }
}

methods! { static CONTEXT_METHODS;
    /// Make a context in which no variable has a value.
    fn __new__(_class: &Type, ..args) -> Context {
        if !args.values.is_empty() {
            raise!(TYPE_ERROR, "Context() does not accept any arguments");
        }
        Ok(Context::with(Dict::new()))
    }
    /// Call a function in this context.
    fn run(context: &Context, ..args) -> Value {
        let Some((function, args)) = args.split_first() else {
            raise!(TYPE_ERROR, "run() missing 1 required positional argument")
        };
        if context.is_entered.replace(true) {
            raise!(RUNTIME_ERROR, "cannot enter context: {} is already entered", context.as_value().repr()?);
        }
        let thread = threads::running();
        let outer = thread.context.replace(Some(context.to_value()));
        let outcome = function.call_with(args);
        thread.context.set(outer);
        context.is_entered.set(false);
        outcome
    }
    /// A context that starts with the same values.
    fn copy(context: &Context) -> Context { Ok(Context::with(context.values.get())) }
    /// A variable's value in this context, or else the default.
    fn get(context: &Context, key: &Value, default: Value = Value::NONE, /) -> Value {
        Ok(context.get(key)?.unwrap_or(default))
    }
    /// The variables that have values.
    fn keys(context: &Context) -> Value { context.view(name!("keys")) }
    /// Their values.
    fn values(context: &Context) -> Value { context.view(name!("values")) }
    /// Each variable with its value.
    fn items(context: &Context) -> Value { context.view(name!("items")) }
}

methods! { static VARIABLE_METHODS;
    /// Make a variable, with the value that it has where it has not been set.
    fn __new__(_class: &Type, name: &Value, /, *, default?: Value) -> Variable {
        let text = name.cast::<StrData>().ok_or_else(|| error!(TYPE_ERROR, "context variable name must be a str"))?;
        name.hash().map(|_| Variable::new(text.clone(), default))
    }
    /// The value in the current context, or else this default, or else the variable's own.
    fn get(variable: &Variable, default?: Value, /) -> Value {
        let value = variable.get()?.or(default).or_else(|| variable.default.clone());
        value.ok_or_else(|| Error::new(&exc::LOOKUP_ERROR, variable))
    }
    /// Give it a value in the current context, and return the token that undoes that.
    fn set(variable: &Variable, value: Value, /) -> Token { variable.set(value) }
    /// Undo the `set` that gave the token.
    fn reset(variable: &Variable, token: &Token, /) { variable.reset(token) }
    @getter fn name(variable: &Variable) -> &Str { Ok(&variable.name) }
}

methods! { static TOKEN_METHODS;
    /// Refuse: only `ContextVar.set` makes these.
    fn __new__(_class: &Type, .._args) { raise!(RUNTIME_ERROR, "Tokens can only be created by ContextVars") }
    /// The token itself.
    fn __enter__(token: &Value) -> Value { token.itself() }
    /// Undo the `set`.
    fn __exit__(token: &Token, *_failure) { token.variable.reset(token) }
    @getter fn var(token: &Token) -> &Variable { Ok(&token.variable) }
    @getter fn old_value(token: &Token) -> Value {
        token.old.clone().map_or_else(|| TOKEN.as_value().get_attr(name!("MISSING")), Ok)
    }
}

functions! { static FUNCTIONS;
    /// A copy of the current context.
    fn copy_context() -> Context { Ok(Context::with(Context::current().values.get())) }
}
