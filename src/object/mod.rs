//! The value word, objects, their memory, and the types that give them behaviour.
//!
//! Two rules hold for the whole runtime, and the code above this module leans on both.
//!
//! - One thread at a time runs it, under the lock that `Interpreter` takes, so its state lies in
//!   statics (see `state`) and no context is passed around.
//! - Dropping a value never runs Python code: a finalizer is queued, and runs between
//!   instructions. So a value may be dropped while a container is borrowed. What *can* run Python
//!   code (comparing, hashing, iterating, calling) must never happen under such a borrow.

pub mod buffer;
mod byte_buffer;
mod cache;
mod collector;
mod convert;
mod declare;
mod finalizers;
mod free;
mod global;
mod header;
pub mod heap;
mod inline;
mod intrinsic;
mod native;
pub mod poll;
mod record;
mod reference;
pub mod reserve;
mod slots;
pub mod spelling;
pub mod stack;
mod state;
mod trace;
mod type_object;
mod value;
pub mod weak;

pub use byte_buffer::ByteBuffer;
#[cfg(feature = "jit")]
pub use cache::{Cache, trace_cache};
pub use collector::{census, collect_cycles, finalize_everything, objects_of_scripts};
pub use convert::{FromArg, IntoValue, convert_receiver};
pub(crate) use declare::*;
pub use finalizers::{FINALIZERS_MAY_EXIST, run_finalizers};
pub use free::destroy;
pub use global::{Field, Global, borrow_unguarded, borrow_unguarded_mut};
pub use header::{Header, Mark};
pub use heap::{Buffer, Heap};
pub use inline::Inline;
pub use intrinsic::Intrinsic;
pub use native::*;
pub use reference::{Layout, Payload, Ref};
pub use slots::*;
pub(crate) use state::per_interpreter;
pub use state::{PerInterpreter, PerThread, reset_interpreter_state};
pub use trace::{Trace, Visit};
pub use type_object::*;
pub use value::Value;
#[cfg(feature = "jit")]
pub use {header::ONE as ONE_REFERENCE, value::FLOAT_BIAS};
