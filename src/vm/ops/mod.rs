//! The general handlers: what each instruction means, in safe code.

pub(crate) mod attributes;
mod awaiting;
pub(super) mod building;
pub(crate) mod calls;
pub(crate) mod control;
#[cfg(feature = "jit")]
pub(crate) mod detached;
pub(crate) mod exceptions;
pub(crate) mod operators;
mod patterns;
#[cfg(feature = "jit")]
pub(crate) mod sequels;
mod statements;
pub(super) mod traced;
pub(super) mod variables;

use super::dispatch::Handler;
use crate::compile::Op;

/// What every file of handlers needs.
mod common {
    pub use crate::compile::Op::*;
    pub use crate::prelude::*;
    pub(super) use crate::vm::context::{Context, general};
    pub(super) use crate::vm::dispatch::{Exit, Ip, Next, Sp};
    pub(super) use crate::vm::frame::Frame;
}

/// Pair each op with its general handler. There is no catch-all, so a new op needs a row here.
///
/// A row is a promise, which the fast handlers and compiled code trust: the handler uses the operands that the op has,
/// and has the effect on the stack that the opcode table gives it.
macro_rules! handlers {
    ($($op:pat => $module:ident::$handler:ident,)*) => {
        pub(crate) fn handler_for(op: &Op) -> Handler {
            use Op::*;
            match op { $($op => $module::$handler,)* }
        }
    };
}

handlers! {
    Load { .. } => variables::load,
    LoadTwo { .. } => variables::load_two,
    LoadThree { .. } => variables::load_three,
    Store { .. } => variables::store,
    StoreTwo { .. } => variables::store_two,
    Delete { .. } => variables::delete,
    Clear { .. } => variables::clear,
    MakeCell { .. } => variables::make_cell,
    LoadCell { .. } => variables::load_cell,
    StoreCell { .. } => variables::store_cell,
    DeleteCell { .. } => variables::delete_cell,
    LoadClosure { .. } => variables::load_closure,
    LoadNamespace => variables::load_namespace,
    LookUp { .. } => variables::look_up,
    Pop => variables::pop,
    Copy { .. } => variables::copy,
    Swap { .. } => variables::swap,

    Unary { .. } => operators::unary,
    Binary { .. } => operators::binary,
    InPlace { .. } => operators::in_place,
    Compare { .. } => operators::compare,
    Is { .. } => operators::is,
    In { .. } => operators::contains,
    GetItem { .. } => operators::get_item,
    SetItem { .. } => operators::set_item,
    DeleteItem { .. } => operators::delete_item,

    Jump { .. } => control::jump,
    JumpIf { .. } => control::jump_if,
    JumpIfOrPop { .. } => control::jump_if_or_pop,
    JumpIfCompare { .. } => control::jump_if_compare,
    JumpIfIs { .. } => control::jump_if_is,
    JumpIfIn { .. } => control::jump_if_in,
    GetIter { .. } => control::get_iter,
    ForIter { .. } => control::for_iter,
    Return { .. } => control::return_value,
    Yield { .. } => control::yield_value,
    YieldFrom => control::yield_from,

    GetAwaitable { .. } => awaiting::get_awaitable,
    GetAsyncIter => awaiting::get_async_iter,
    GetAsyncNext => awaiting::get_async_next,
    EndAsyncFor => awaiting::end_async_for,

    GetAttr { .. } => attributes::get_attr,
    SetAttr { .. } => attributes::set_attr,
    DeleteAttr { .. } => attributes::delete_attr,
    LoadMethod { .. } => attributes::load_method,
    LoadSuperMethod { .. } => attributes::load_super_method,

    Call { .. } => calls::call,
    CallMethod { .. } => calls::call_method,
    CallKeywords { .. } => calls::call_keywords,
    CallUnpacked { .. } => calls::call_unpacked,
    MergeKeywords => calls::merge_keywords,
    MakeFunction { .. } => calls::make_function,

    BuildTuple { .. } => building::tuple,
    BuildList { .. } => building::list,
    BuildSet { .. } => building::set,
    BuildDict { .. } => building::dict,
    BuildSlice => building::slice,
    BuildString { .. } => building::string,
    Format { .. } => building::format,
    BuildInterpolation { .. } => building::interpolation,
    BuildTemplate => building::template,
    ListAppend { .. } => building::list_append,
    SetAdd { .. } => building::set_add,
    DictInsert { .. } => building::dict_insert,
    ListExtend => building::list_extend,
    SetUpdate => building::set_update,
    DictUpdate => building::dict_update,
    ListToTuple => building::list_to_tuple,
    Unpack { .. } => building::unpack,
    UnpackStar { .. } => building::unpack_star,

    Raise { .. } => exceptions::raise,
    RaiseHandled | Propagate => exceptions::raise_handled,
    FailAssertion { .. } => exceptions::fail_assertion,
    JumpUnlessCaught { .. } => exceptions::jump_unless_caught,
    LoadHandled => exceptions::load_handled,
    LeaveHandler => exceptions::leave_handler,
    SplitGroup { .. } => exceptions::split_group,
    RaiseLeftovers => exceptions::raise_leftovers,
    EnterWith => exceptions::enter_with,
    EnterAsyncWith => exceptions::enter_async_with,
    ExitWith { .. } => exceptions::exit_with,

    MatchSequence => patterns::sequence,
    MatchMapping => patterns::mapping,
    GetLen => patterns::len,
    MatchKeys => patterns::keys,
    MatchRest => patterns::rest,
    MatchClass { .. } => patterns::class,

    Import { .. } => statements::import_module,
    ImportFrom { .. } => statements::import_from,
    ImportStar => statements::import_star,
    LoadBuildClass => statements::load_build_class,
    LoadTypingHelper { .. } => statements::load_typing_helper,
    Echo => statements::echo,
}
