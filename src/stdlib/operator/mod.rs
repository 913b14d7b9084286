//! `operator`: the operators as functions.

pub mod digests;
mod getters;

pub use self::getters::item_getter;
use crate::compile::UnaryOp;
use crate::prelude::*;
use crate::types::module::NativeModule;

pub static MODULE: NativeModule = NativeModule {
    name: "operator",
    doc: "The operators as functions.",
    functions: &[ARITHMETIC, COMPARISONS, FUNCTIONS],
    types: &[&getters::ATTR_GETTER, &getters::ITEM_GETTER, &getters::METHOD_CALLER],
    attributes: Some(add_aliases),
};

pub static PRIVATE_MODULE: NativeModule = NativeModule {
    name: "_operator",
    doc: "What `hmac` takes from beneath `operator`.",
    functions: &[digests::FUNCTIONS],
    types: &[],
    attributes: None,
};

/// List the public names, and give each function that stands for a special method that method's name too.
fn add_aliases(module: &Dict) -> PyResult<()> {
    const NOT_SPECIAL: [&str; 8] =
        ["countOf", "indexOf", "is_", "is_none", "is_not", "is_not_none", "length_hint", "truth"];
    let is_public = |name: &Value| name.cast().is_some_and(|name: &Str| !name.as_bytes().starts_with(b"_"));
    module.define("__all__", List::collect(module.iter().map(|(name, _)| name).filter(is_public))?)?;
    for function in MODULE.functions.iter().copied().flatten().filter(|function| !NOT_SPECIAL.contains(&function.name))
    {
        module
            .define(&format!("__{}__", function.name.trim_end_matches('_')), module.get_name(&function.name.into()))?;
    }
    Ok(())
}

macro_rules! arithmetic {
    ($($op:ident $plain:ident $plain_doc:literal $in_place:ident $in_place_doc:literal)*) => {
        functions! { static ARITHMETIC; $(
            #[doc = $plain_doc] fn $plain(a: &Value, b: &Value, /) -> Value { binary(BinaryOp::$op, a, b) }
            #[doc = $in_place_doc] fn $in_place(a: &Value, b: &Value, /) -> Value { a.in_place(BinaryOp::$op, b) }
        )*}
    };
}

arithmetic! {
    Add add " `a + b`" iadd " `a += b`"
    Sub sub " `a - b`" isub " `a -= b`"
    Mul mul " `a * b`" imul " `a *= b`"
    TrueDiv truediv " `a / b`" itruediv " `a /= b`"
    FloorDiv floordiv " `a // b`" ifloordiv " `a //= b`"
    Mod r#mod " `a % b`" imod " `a %= b`"
    Pow pow " `a ** b`" ipow " `a **= b`"
    MatMul matmul " `a @ b`" imatmul " `a @= b`"
    And and_ " `a & b`" iand " `a &= b`"
    Or or_ " `a | b`" ior " `a |= b`"
    Xor xor " `a ^ b`" ixor " `a ^= b`"
    LShift lshift " `a << b`" ilshift " `a <<= b`"
    RShift rshift " `a >> b`" irshift " `a >>= b`"
}

#[inline(always)]
fn binary(op: BinaryOp, left: &Value, right: &Value) -> PyResult {
    crate::types::int::binary(op, left, right).unwrap_or_else(|| left.binary(op, right))
}

fn compare(left: &Value, right: &Value, op: Comparison) -> PyResult {
    left.quick_order(right).map_or_else(|| left.compare(right, op), |ordering| Ok(op.accepts(ordering).into()))
}

functions! { static COMPARISONS;
    /// `a < b`
    fn lt(a: &Value, b: &Value, /) -> Value { compare(a, b, Comparison::Lt) }
    /// `a <= b`
    fn le(a: &Value, b: &Value, /) -> Value { compare(a, b, Comparison::Le) }
    /// `a == b`
    fn eq(a: &Value, b: &Value, /) -> Value { compare(a, b, Comparison::Eq) }
    /// `a != b`
    fn ne(a: &Value, b: &Value, /) -> Value { compare(a, b, Comparison::Ne) }
    /// `a > b`
    fn gt(a: &Value, b: &Value, /) -> Value { compare(a, b, Comparison::Gt) }
    /// `a >= b`
    fn ge(a: &Value, b: &Value, /) -> Value { compare(a, b, Comparison::Ge) }
    /// `a is b`
    fn is_(a: &Value, b: &Value, /) -> bool { Ok(a.is(b)) }
    /// `a is not b`
    fn is_not(a: &Value, b: &Value, /) -> bool { Ok(!a.is(b)) }
    /// `a is None`
    fn is_none(a: &Value, /) -> bool { Ok(a.is_none()) }
    /// `a is not None`
    fn is_not_none(a: &Value, /) -> bool { Ok(!a.is_none()) }
}

fn as_sequence(value: &Value) -> PyResult<&Value> {
    if value.ty().slot(|slots| slots.get_item).is_none() || value.is_a(&crate::types::dict::DICT) {
        raise!(TYPE_ERROR, "'{}' object can't be concatenated", value.type_name());
    }
    Ok(value)
}

functions! { static FUNCTIONS;
    /// `-a`
    fn neg(a: &Value, /) -> Value { a.unary(UnaryOp::Neg) }
    /// `+a`
    fn pos(a: &Value, /) -> Value { a.unary(UnaryOp::Pos) }
    /// `~a`
    fn inv(a: &Value, /) -> Value { a.unary(UnaryOp::Invert) }
    /// `~a`
    fn invert(a: &Value, /) -> Value { a.unary(UnaryOp::Invert) }
    /// `not a`
    fn not_(a: bool, /) -> bool { Ok(!a) }
    /// `bool(a)`
    fn truth(a: bool, /) -> bool { Ok(a) }
    /// `abs(a)`
    fn abs(a: &Value, /) -> Value { a.abs() }
    /// The int that `a` stands for.
    fn index(a: &Value, /) -> Int { a.to_index()?.exact() }
    /// `a + b`, for sequences.
    fn concat(a: &Value, b: &Value, /) -> Value { as_sequence(a)?.binary(BinaryOp::Add, b) }
    /// `a += b`, for sequences.
    fn iconcat(a: &Value, b: &Value, /) -> Value { as_sequence(a)?.in_place(BinaryOp::Add, b) }
    /// `b in a`
    fn contains(a: &Value, b: &Value, /) -> bool { a.contains(b) }
    /// `a[b]`
    fn getitem(a: &Value, b: &Value, /) -> Value { a.get_item(b) }
    /// `a[b] = c`
    fn setitem(a: &Value, b: &Value, c: Value, /) { a.set_item(b, c) }
    /// `del a[b]`
    fn delitem(a: &Value, b: &Value, /) { a.del_item(b) }

    /// How many items of `a` equal `b`.
    fn countOf(a: &Value, b: &Value, /) -> usize {
        a.iter()?.try_fold(0, |count, item| Ok(count + usize::from(item?.equals(b)?)))
    }

    /// The position of the first item of `a` that equals `b`.
    fn indexOf(a: &Value, b: &Value, /) -> usize {
        for (index, item) in a.iter()?.enumerate() {
            if item?.equals(b)? {
                return Ok(index);
            }
        }
        raise!(VALUE_ERROR, "sequence.index(x): x not in sequence")
    }

    /// The length of an object, or its own estimate of that, or else `default`.
    fn length_hint(obj: &Value, default: isize = 0, /) -> Value {
        Ok(obj.length_hint()?.map_or(default.into(), Value::from))
    }

    /// Call the first argument with the others.
    fn call(..args) -> Value {
        let Some((callable, rest)) = args.split_first() else {
            raise!(TYPE_ERROR, "call expected at least 1 argument, got 0")
        };
        callable.call_with(rest)
    }
}
