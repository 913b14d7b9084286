//! `weakref.proxy`: a weak reference that passes everything on to its object.

use super::{describe, make};
use crate::compile::UnaryOp;
use crate::object::weak::{Shared, Weak, WeakData};
use crate::prelude::*;
use crate::types::{float, int};

pub fn proxy(target: &Value, callback: Option<&Value>) -> PyResult<Weak> {
    make(if target.is_callable() { &CALLABLE_PROXY } else { &PROXY }, target, callback, Some(Shared::Proxy))
}

#[inline]
pub fn is_proxy(class: &Type) -> bool {
    class.is(&PROXY) || class.is(&CALLABLE_PROXY)
}

/// The object behind a proxy, and any other value as it is.
fn real(value: &Value) -> PyResult {
    match value.cast::<WeakData>().filter(|weak| is_proxy(weak.ty())) {
        Some(weak) => weak.target().ok_or_else(|| error!(REFERENCE_ERROR, "weakly-referenced object no longer exists")),
        None => Ok(value.clone()),
    }
}

fn next(proxy: &Value) -> PyResult<Option<Value>> {
    let target = real(proxy)?;
    if !target.is_iterator() {
        raise!(TYPE_ERROR, "Weakref proxy referenced a non-iterator '{}' object", target.type_name());
    }
    target.next_item()
}

macro_rules! proxy_type {
    ($ty:ident = $name:literal, [$($op:ident)*], { $($more:tt)* }) => {
        py_type! {
            /// A stand-in for an object, which does not keep that alive.
            pub static $ty: WeakData = $name {
                flags: UNHASHABLE,
                methods: [METHODS],
                slots: {
                    repr: |proxy: &Weak| Ok(describe(proxy, "weakproxy", "")),
                    str: |proxy| real(proxy)?.str(),
                    get_attr: |proxy, name| real(proxy)?.get_attr(name).map(Some),
                    set_attr: |proxy, name, value| real(proxy)?.change_attr(name, value),
                    compare: |proxy, other, op| real(proxy)?.compare(&real(other)?, op),
                    truth: |proxy| real(proxy)?.is_true(),
                    len: |proxy| real(proxy)?.len(),
                    get_item: |proxy, key| real(proxy)?.get_item(&real(key)?),
                    set_item: |proxy, key, value| real(proxy)?.set_item(key, value),
                    del_item: |proxy, key| real(proxy)?.del_item(key),
                    contains: |proxy, item| real(proxy)?.contains(item),
                    iter: |proxy| real(proxy)?.get_iter(),
                    next: next,
                    neg: |proxy| real(proxy)?.unary(UnaryOp::Neg),
                    pos: |proxy| real(proxy)?.unary(UnaryOp::Pos),
                    invert: |proxy| real(proxy)?.unary(UnaryOp::Invert),
                    abs: |proxy| real(proxy)?.abs(),
                    index: |proxy| real(proxy)?.to_index().map(Value::from),
                    int: |proxy| int::INT.as_value().call_on(&real(proxy)?),
                    float: |proxy| float::FLOAT.as_value().call_on(&real(proxy)?),
                    pow_mod: |base, exponent, modulus| real(base)?.pow_mod(&real(exponent)?, &real(modulus)?),
                    binary[DivMod]: |left, right| real(left)?.binary(BinaryOp::DivMod, &real(right)?),
                    $(
                        binary[$op]: |left, right| real(left)?.binary(BinaryOp::$op, &real(right)?),
                        in_place[$op]: |left, right| real(left)?.in_place(BinaryOp::$op, &real(right)?),
                    )*
                    $($more)*
                },
            }
        }
    };
    ($ty:ident = $name:literal $more:tt) => {
        proxy_type! {
            $ty = $name,
            [Add Sub Mul MatMul TrueDiv FloorDiv Mod Pow LShift RShift And Xor Or],
            $more
        }
    };
}

proxy_type!(PROXY = "weakref.ProxyType" {});
proxy_type!(CALLABLE_PROXY = "weakref.CallableProxyType" { call: |proxy, args| real(proxy)?.call_with(args) });

methods! { static METHODS;
    /// The object as bytes.
    fn __bytes__(proxy: &Value) -> Value { real(proxy)?.call_method(name!("__bytes__"), &[]) }
    /// The object's items from the last.
    fn __reversed__(proxy: &Value) -> Value { real(proxy)?.call_method(name!("__reversed__"), &[]) }
}
