//! `_functools`: the parts of `functools` that are written in Rust.

mod cache;
mod partial;

use crate::prelude::*;
use crate::types::function::BoundMethod;
use crate::types::module::NativeModule;

pub static MODULE: NativeModule = NativeModule {
    name: "_functools",
    doc: "The native tools of `functools`.",
    functions: &[FUNCTIONS],
    types: &[&cache::CACHE, &partial::PARTIAL, &partial::PLACEHOLDER],
    attributes: Some(|module| module.define("Placeholder", partial::placeholder())),
};

/// The `descriptor_get` of a callable that binds as a function does.
fn bind(callable: &Value, instance: Option<&Value>, _class: &Value) -> PyResult {
    Ok(instance.map_or_else(|| callable.clone(), |instance| BoundMethod::new(callable, instance).into()))
}

struct KeyData {
    comparison: Value,
    object: Option<Value>,
}

type Key = Ref<KeyData>;

payload!(KeyData, KEY, trace: comparison, object);

py_type! {
    /// A sort key that orders its object by a comparison function.
    static KEY: KeyData = "functools.KeyWrapper" {
        flags: UNHASHABLE,
        methods: [KEY_METHODS],
        slots: { call: wrap, compare: compare },
    }
}

fn wrap(key: &Key, args: Args) -> PyResult {
    match args.values {
        [object] if args.names.is_empty() || args.keyword("obj").is_some() => {
            Ok(Ref::alloc(KeyData { comparison: key.comparison.clone(), object: Some(object.clone()) }).into())
        }
        [] | [_] => raise!(TYPE_ERROR, "K() missing required argument 'obj' (pos 1)"),
        more => raise!(TYPE_ERROR, "K() takes at most 1 argument ({} given)", more.len()),
    }
}

fn compare(key: &Key, other: &Value, op: Comparison) -> PyResult {
    let Some(other) = other.cast::<KeyData>() else { raise!(TYPE_ERROR, "other argument must be K instance") };
    let (Some(left), Some(right)) = (&key.object, &other.object) else { raise!(ATTRIBUTE_ERROR, "object") };
    let sign = key.comparison.call(&[left.clone(), right.clone()])?;
    sign.as_pooled().map_or_else(|| sign.compare(&0.into(), op), |sign| Ok(op.holds(&sign, &0).into()))
}

methods! { static KEY_METHODS;
    /// The object that is compared.
    @getter fn obj(key: &Key) -> Option<&Value> { Ok(key.object.as_ref()) }
}

functions! { static FUNCTIONS;
    /// Fold an iterable from the left with a function of two arguments, starting from `initial` if that is given.
    fn reduce(function: &Value, iterable: &Value, /, initial?: Value) -> Value {
        if !iterable.is_iterable() {
            raise!(TYPE_ERROR, "reduce() arg 2 must support iteration");
        }
        let mut items = iterable.iter()?;
        let Some(first) = initial.map(Ok).or_else(|| items.next()) else {
            raise!(TYPE_ERROR, "reduce() of empty iterable with no initial value")
        };
        items.try_fold(first?, |total, item| function.call(&[total, item?]))
    }

    /// Turn a function that returns a negative, zero or positive number for two objects into a sort key.
    fn cmp_to_key(mycmp: Value) -> Key { Ok(Ref::alloc(KeyData { comparison: mycmp, object: None })) }
}
