//! What nearly every part of the runtime needs.

pub use crate::compile::{BinaryOp, Comparison};
pub use crate::object::poll::check_interrupt;
pub use crate::object::{
    Args, Buffer, Field, FromArg, Global, Heap, IntoValue, Payload, PerThread, Ref, Trace, Type, Value, Visit, flag,
};
pub(crate) use crate::object::{functions, methods, payload, per_interpreter, py_type, trace_fields};
pub use crate::types::dict::Dict;
pub use crate::types::exception::{Error, PyResult, hierarchy as exc};
pub(crate) use crate::types::exception::{error, raise};
pub use crate::types::int::Int;
pub use crate::types::list::List;
pub use crate::types::str::Str;
pub(crate) use crate::types::str::name;
pub use crate::types::tuple::Tuple;
