//! The operations that a type can take over.
//!
//! A slot is the one definition of an operation. A built-in type's `__dunder__` methods are made
//! from its slots, and a class's slots are made from its methods (`types::class::dunder`).

use super::{Method, Native};
use crate::prelude::*;
use crate::types::buffer::Exporter;

pub type Unary = fn(&Value) -> PyResult;
pub type Binary = fn(&Value, &Value) -> PyResult;

const OPERATORS: usize = BinaryOp::ALL.len();

macro_rules! slots {
    ($($(#[$doc:meta])* $name:ident: $signature:ty,)*) => {
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct Slots {
            $($(#[$doc])* pub $name: Option<$signature>,)*
            /// By [`BinaryOp`]. Either operand may be the one of this type; the answer to an
            /// operand that it does not know is `NotImplemented`.
            pub binary: [Option<Binary>; OPERATORS],
            pub in_place: [Option<Binary>; OPERATORS],
        }

        impl Slots {
            pub const EMPTY: Slots = Slots { $($name: None,)* binary: [None; OPERATORS], in_place: [None; OPERATORS] };

            /// The names of the slots that are filled, or that a type's `python_operators` stand in for.
            pub fn filled(&self, python_operators: u32) -> Vec<String> {
                let mut names = Vec::new();
                $(names.extend(self.$name.map(|_| stringify!($name).to_owned()));)*
                for (slots, shift, suffix) in [(&self.binary, 0, ""), (&self.in_place, 16, "=")] {
                    let is_filled = |op: usize| slots[op].is_some() || python_operators >> shift >> op & 1 != 0;
                    let filled = BinaryOp::ALL.iter().filter(|&&op| is_filled(op as usize));
                    names.extend(filled.map(|op| format!("{}{suffix}", op.symbol())));
                }
                names
            }

            /// Fill the gaps from `base`.
            pub const fn inherit(mut self, base: &Slots) -> Slots {
                $(if self.$name.is_none() { self.$name = base.$name })*
                let mut op = 0;
                while op < OPERATORS {
                    if self.binary[op].is_none() { self.binary[op] = base.binary[op] }
                    if self.in_place[op].is_none() { self.in_place[op] = base.in_place[op] }
                    op += 1;
                }
                self
            }
        }
    };
}

slots! {
    /// `Ok(None)` when there are no more items.
    next: fn(&Value) -> PyResult<Option<Value>>,
    call: Native,
    finalize: fn(&Value) -> PyResult<()>,
    /// Never -1.
    hash: fn(&Value) -> PyResult<i64>,
    /// May answer `NotImplemented`.
    compare: fn(&Value, &Value, Comparison) -> PyResult,
    truth: fn(&Value) -> PyResult<bool>,
    len: fn(&Value) -> PyResult<usize>,
    get_item: Binary,
    set_item: fn(&Value, &Value, Value) -> PyResult<()>,
    del_item: fn(&Value, &Value) -> PyResult<()>,
    contains: fn(&Value, &Value) -> PyResult<bool>,
    iter: Unary,
    repr: fn(&Value) -> PyResult<Str>,
    str: fn(&Value) -> PyResult<Str>,
    /// Takes over all attribute lookup; `protocol::generic_get_attr` is the default. `None` if there is none such.
    get_attr: fn(&Value, &Str) -> PyResult<Option<Value>>,
    /// With no value, it deletes.
    set_attr: fn(&Value, &Str, Option<Value>) -> PyResult<()>,
    /// `__get__`, given the instance if there is one, and the class.
    descriptor_get: fn(&Value, Option<&Value>, &Value) -> PyResult,
    descriptor_set: fn(&Value, &Value, Option<Value>) -> PyResult<()>,
    /// Filled from the methods `__new__`, whose receiver is the class, and `__init__`.
    new: Native,
    init: Native,
    neg: Unary,
    pos: Unary,
    abs: Unary,
    invert: Unary,
    index: Unary,
    int: Unary,
    float: Unary,
    /// `pow` with a modulus, where any of the three may be of this type.
    pow_mod: fn(&Value, &Value, &Value) -> PyResult,
    /// A sequence's `+`, `*`, `+=` and `*=`, tried only after both operands' numeric slots.
    concat: Binary,
    repeat: fn(&Value, isize) -> PyResult,
    concat_in_place: Binary,
    repeat_in_place: fn(&Value, isize) -> PyResult,
    /// Only a built-in type's declaration has it; see [`Exporter::of`].
    buffer: &'static Exporter,
}

impl Slots {
    /// Take `new` and `init` from the methods of those names.
    pub const fn with_constructors(mut self, mut tables: &[&[Method]]) -> Slots {
        while let [table, later_tables @ ..] = tables {
            let mut methods = *table;
            while let [method, later_methods @ ..] = methods {
                match method.name.as_bytes() {
                    b"__new__" => self.new = Some(method.call),
                    b"__init__" => self.init = Some(method.call),
                    _ => {}
                }
                methods = later_methods;
            }
            tables = later_tables;
        }
        self
    }
}
