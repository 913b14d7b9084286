//! `weakref.ref`, and which objects can have one. The references themselves are kept in `object::weak`.

mod proxy;

pub use proxy::{CALLABLE_PROXY, PROXY, is_proxy, proxy};

use crate::object::weak::{Shared, Weak, WeakData};
use crate::prelude::*;

py_type! {
    /// A reference that does not keep its object alive. Calling it gives the object, or `None` once that is gone.
    pub static REFERENCE: WeakData = "weakref.ReferenceType" {
        flags: SUBCLASSABLE | GENERIC,
        methods: [METHODS],
        slots: { call: call, hash: hash, compare: compare, repr: repr },
    }
}

/// The built-in types whose instances CPython has no room in for weak references. Programs count on being refused.
const REFUSED: &str = "NoneType bool bytearray bytes cell classmethod collections.defaultdict complex dict float int list \
    mappingproxy object property range slice staticmethod str traceback tuple types.SimpleNamespace \
    weakref.CallableProxyType weakref.ProxyType weakref.ReferenceType";

fn may_refer_to(class: &Type) -> bool {
    if class.is_heap() && class.lookup(name!("__weakref__")).is_some() {
        return true;
    }
    let is_value = || class.is_subtype(&exc::BASE_EXCEPTION) || class.is_subtype(&super::tuple::TUPLE);
    let is_common = class.is_subtype(&super::class::TYPE) || class.is(&super::function::FUNCTION);
    is_common || !is_value() && !REFUSED.split(' ').any(|name| name == class.spec.name)
}

fn make(class: &Type, target: &Value, callback: Option<&Value>, kind: Option<Shared>) -> PyResult<Weak> {
    let shared = kind.filter(|_| callback.is_none());
    let made = may_refer_to(target.ty()).then(|| Weak::new(class, target, callback.cloned(), shared));
    made.flatten().ok_or_else(|| error!(TYPE_ERROR, "cannot create weak reference to '{}' object", target.type_name()))
}

/// What `weakref.ref(target, callback)` gives.
pub fn reference(target: &Value, callback: Option<&Value>) -> PyResult<Weak> {
    make(&REFERENCE, target, callback, Some(Shared::Reference))
}

fn call(weak: &Weak, args: Args) -> PyResult {
    match args.values.len() {
        0 => Ok(weak.target().into()),
        _ if !args.names.is_empty() => raise!(TYPE_ERROR, "weakref() takes no keyword arguments"),
        count => raise!(TYPE_ERROR, "weakref expected 0 arguments, got {count}"),
    }
}

fn hash(weak: &Weak) -> PyResult<i64> {
    if let Some(hash) = weak.hash.get() {
        return Ok(hash);
    }
    let target = weak.target().ok_or_else(|| error!(TYPE_ERROR, "weak object has gone away"))?;
    target.hash().inspect(|&hash| weak.hash.set(Some(hash)))
}

fn compare(weak: &Weak, other: &Value, op: Comparison) -> PyResult {
    let Some(other) = other.cast::<WeakData>().filter(|_| op.is_equality() && other.is_a(&REFERENCE)) else {
        return Ok(Value::NOT_IMPLEMENTED);
    };
    match weak.target().zip(other.target()) {
        Some((left, right)) => left.compare(&right, op),
        None => op.by_equality(|| Ok(weak.is(other))),
    }
}

fn describe(weak: &Weak, kind: &str, name: &str) -> Str {
    let about = |target: Value| format!("to '{}' at {:#x}{name}", target.ty().dotted_name(), target.bits());
    format!("<{kind} at {:#x}; {}>", weak.as_value().bits(), weak.target().map_or("dead".to_owned(), about)).into()
}

fn repr(weak: &Weak) -> PyResult<Str> {
    let name = weak.target().map(|target| target.special(name!("__name__"))).transpose()?.flatten();
    let name = name.as_ref().and_then(Value::cast).map(|name: &Str| format!(" ({name})"));
    Ok(describe(weak, "weakref", &name.unwrap_or_default()))
}

methods! { static METHODS;
    /// Refer to an object. When that goes, `callback` is called with the reference, if the reference is still there.
    fn __new__(class: &Type, object: &Value, callback: Option<&Value> = None, /, **_keywords) -> Weak {
        make(class, object, callback, (!class.is_heap()).then_some(Shared::Reference))
    }
    /// There is nothing more to do.
    fn __init__(_weak: &Weak, _object: &Value, _callback?: &Value, /) { Ok(()) }
    @getter fn __callback__(weak: &Weak) -> Option<Value> { Ok(weak.callback.get()) }
}
