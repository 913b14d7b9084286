//! The opcode table: every instruction, its operands and its stack effect, written once.
//!
//! A row gives `[pops => pushes]`, and after `jump` what it pushes instead when it jumps. On top
//! of that, each `Src::Stack` operand pops one value and each `Dst::Stack` pushes one.
//!
//! Invariant: the VM trusts the stack depths, labels and indices in compiled code.

use std::fmt::{self, Formatter};

use super::code::Code;
use super::operand::*;

macro_rules! opcodes {
    ($(
        $(#[$doc:meta])*
        $name:ident $({ $($field:ident: $kind:ty),* })? [$pops:expr => $pushes:expr $(, jump $jumped:expr)?],
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Op {
            $($(#[$doc])* $name $({ $($field: $kind),* })?,)*
        }

        super::stored::stored_enums! { Op { $($name $({ $($field),* })?),* } }

        impl Op {
            pub fn name(&self) -> &'static str {
                match self { $(Op::$name { .. } => stringify!($name),)* }
            }

            /// Visit the operands in order, each with its field's name.
            #[inline(always)]
            pub fn for_each_operand(&mut self, mut visit: impl FnMut(&'static str, &mut dyn Operand)) {
                match self {
                    $(Op::$name $({ $($field),* })? => { $($(visit(stringify!($field), $field);)*)? })*
                }
            }

            /// Where the instruction may jump.
            pub fn target(&mut self) -> Option<&mut Label> {
                match self { $(Op::$name $({ $($field),* })? => None $($(.or($field.label()))*)?,)* }
            }

            /// How many values the instruction pops, and how many it then pushes.
            #[allow(unused_variables)]
            pub fn stack_effect(self, jumps: bool) -> (u32, u32) {
                match self {
                    $(Op::$name $({ $($field),* })? => {
                        let pushes = $(if jumps { $jumped } else)? { $pushes };
                        (
                            $pops $($(+ u32::from($field.source() == Some(Src::Stack)))*)?,
                            pushes $($(+ u32::from($field.destination() == Some(Dst::Stack)))*)?,
                        )
                    })*
                }
            }
        }
    };
}

opcodes! {
    /// Push a variable or a constant; never `Src::Stack`, here or in the next two rows.
    Load { from: Src } [0 => 1],
    LoadTwo { first: Src, second: Src } [0 => 2],
    LoadThree { first: Src, second: Src, third: Src } [0 => 3],
    /// Assign to a variable; never `Dst::Stack`.
    Store { from: Src, to: Dst } [0 => 0],
    /// Pop into `first`, then into `second`.
    StoreTwo { first: Local, second: Local } [2 => 0],
    /// `del` a variable, or raise its `NameError` if it has no value; never `Dst::Stack`.
    Delete { place: Dst } [0 => 0],
    /// Unbind a local, whether or not it has a value.
    Clear { slot: Local } [0 => 0],
    /// Replace a local with a new cell that holds its value, if it has one.
    MakeCell { slot: Local } [0 => 0],
    LoadCell { cell: CellId } [0 => 1],
    StoreCell { cell: CellId } [1 => 0],
    DeleteCell { cell: CellId } [0 => 0],
    /// Push the cell itself, as a class body does for `__classcell__`.
    LoadClosure { cell: CellId } [0 => 1],
    /// Push the mapping that `Src::Name` looks in first.
    LoadNamespace [0 => 1],
    /// Pop a mapping; if it has `name`, push the value and jump.
    LookUp { name: NameId, found: Label } [1 => 0, jump 1],

    Pop [1 => 0],
    /// Push the value that lies `depth` down; the top is 1.
    Copy { depth: u32 } [depth => depth + 1],
    /// Exchange the top with the value that lies `depth` down.
    Swap { depth: u32 } [depth => depth],

    Unary { op: UnaryOp, operand: Src } [0 => 1],
    Binary { op: BinaryOp, left: Src, right: Src, to: Dst } [0 => 0],
    /// An augmented assignment's operator, which tries `__iadd__` and its kin first.
    InPlace { op: BinaryOp, left: Src, right: Src, to: Dst } [0 => 0],
    Compare { op: Comparison, left: Src, right: Src } [0 => 1],
    /// Push whether `left is right` equals `when`.
    Is { when: bool, left: Src, right: Src } [0 => 1],
    /// Push whether `item in container` equals `when`.
    In { when: bool, item: Src, container: Src } [0 => 1],

    /// Any jump may go backward, and any that is taken notices Ctrl-C, so loops test at the bottom.
    Jump { target: Label } [0 => 0],
    /// Jump if the truth of `test` equals `when`.
    JumpIf { when: bool, test: Src, target: Label } [0 => 0],
    /// Jump and keep the top if its truth equals `when`; otherwise pop it.
    JumpIfOrPop { when: bool, target: Label } [1 => 0, jump 1],
    JumpIfCompare { op: Comparison, when: bool, left: Src, right: Src, target: Label } [0 => 0],
    JumpIfIs { when: bool, left: Src, right: Src, target: Label } [0 => 0],
    JumpIfIn { when: bool, item: Src, container: Src, target: Label } [0 => 0],
    GetIter { iterable: Src } [0 => 1],
    /// The bottom of a loop: put the iterator's next item in `to` and jump to `body`. When there
    /// is none, pop the iterator and fall through, with nothing put in `to`.
    ForIter { to: Dst, body: Label } [1 => 0, jump 1],

    GetItem { container: Src, index: Src, to: Dst } [0 => 0],
    SetItem { value: Src, container: Src, index: Src } [0 => 0],
    DeleteItem { container: Src, index: Src } [0 => 0],
    GetAttr { object: Src, name: NameId } [0 => 1],
    SetAttr { value: Src, object: Src, name: NameId } [0 => 0],
    DeleteAttr { object: Src, name: NameId } [0 => 0],
    /// Push what `CallMethod` needs: a function and its `self`, or a blank and any other attribute.
    LoadMethod { object: Src, name: NameId } [0 => 2],
    /// `LoadMethod` on `super()`, given the values of `super`, `__class__` and the first parameter.
    /// Every other use of `super()` is a plain call, which finds those two in the frame.
    LoadSuperMethod { name: NameId } [3 => 2],

    /// Call what lies under the top `count` values with them.
    Call { count: u32 } [count + 1 => 1],
    CallMethod { count: u32 } [count + 2 => 1],
    /// A call whose last arguments are named by the tuple of strings `names`; `count` includes them.
    CallKeywords { count: u32, names: ConstId, method: bool } [count + 1 + u32::from(method) => 1],
    /// Call with any iterable of arguments and, if `keywords`, a new dict above it.
    CallUnpacked { keywords: bool } [2 + u32::from(keywords) => 1],
    /// Make a function from a tuple of defaults, a dict of keyword-only defaults and an
    /// `__annotate__` function, each pushed in that order if flagged. The closure is gathered as
    /// the child's [`Code::free`] says. A class body is a function too, given to `__build_class__`.
    MakeFunction { child: ChildId, defaults: bool, keyword_defaults: bool, annotate: bool }
        [u32::from(defaults) + u32::from(keyword_defaults) + u32::from(annotate) => 1],
    /// Leave the frame, whose stack must hold nothing else and which must be handling nothing.
    Return { value: Src } [0 => 0],
    /// Suspend the generator; on resuming, push what was sent.
    Yield { value: Src } [0 => 1],
    /// Replace an iterator or a coroutine, and `None`, with the result of a whole `yield from` or `await`.
    YieldFrom [2 => 1],
    /// Replace what is awaited with what `YieldFrom` drives for it.
    GetAwaitable { origin: Awaited } [1 => 1],
    GetAsyncIter [1 => 1],
    /// Above an asynchronous iterator, push what `YieldFrom` drives to get its next item.
    GetAsyncNext [1 => 2],
    /// Pop the iterator and leave the handler if that has caught `StopAsyncIteration`; propagate anything else.
    EndAsyncFor [1 => 0],

    BuildTuple { len: u32 } [len => 1],
    BuildList { len: u32 } [len => 1],
    BuildSet { len: u32 } [len => 1],
    /// Gather `len` pairs of a key and then a value.
    BuildDict { len: u32 } [2 * len => 1],
    /// Gather a start, a stop and a step, with `None` for those left out.
    BuildSlice [3 => 1],
    /// Join `len` strings.
    BuildString { len: u32 } [len => 1],
    /// Replace a value, and the format spec above it if there is one, with its text.
    Format { conversion: Conversion, spec: bool } [1 + u32::from(spec) => 1],
    /// Gather a value, its source text and a format spec into a field of a template string.
    BuildInterpolation { conversion: Conversion } [3 => 1],
    /// Gather a tuple of strings and a tuple of the fields between them.
    BuildTemplate [2 => 1],
    /// Add to the container that lies `depth` down once the operand is popped; the top is 1.
    ListAppend { value: Src, depth: u32 } [depth => depth],
    SetAdd { value: Src, depth: u32 } [depth => depth],
    DictInsert { key: Src, value: Src, depth: u32 } [depth => depth],
    /// Pop an iterable into the list under it.
    ListExtend [2 => 1],
    SetUpdate [2 => 1],
    /// Pop a mapping into the dict under it.
    DictUpdate [2 => 1],
    /// `DictUpdate` for `**` in a call, which refuses repeats. The callable, named in errors, and
    /// the positional arguments lie under the dict.
    MergeKeywords [4 => 3],
    ListToTuple [1 => 1],
    /// Push exactly `len` items, the first on top.
    Unpack { from: Src, len: u32 } [0 => len],
    /// Replace an iterable with `before` items, a list and `after` items, the first on top.
    UnpackStar { before: u32, after: u32 } [1 => before + 1 + after],

    /// Raise an exception or its class, with the cause above it if there is one.
    Raise { cause: bool } [1 + u32::from(cause) => 0],
    /// A bare `raise`: raise again what this frame or a caller is handling.
    RaiseHandled [0 => 0],
    /// Let the exception that this handler caught go on, with no new line in its traceback.
    Propagate [0 => 0],
    /// Raise `AssertionError`, however that name is bound.
    FailAssertion { message: bool } [u32::from(message) => 0],
    /// Pop a class or a tuple of them, and jump unless the exception being handled is of it.
    JumpUnlessCaught { target: Label } [1 => 0],
    /// Push the exception being handled.
    LoadHandled [0 => 1],
    /// Stop handling the innermost exception.
    LeaveHandler [0 => 0],
    /// Pop a class or a tuple of them, and take what is of it out of the exception or `None` under it. Start handling
    /// that, or jump if there is nothing.
    SplitGroup { unmatched: Label } [2 => 1],
    /// Pop a list of what the `except*` clauses raised and left over, and raise all that as one, if there is any.
    RaiseLeftovers [1 => 0],
    /// Replace a context manager with its bound `__exit__` and the result of its `__enter__`.
    EnterWith [1 => 2],
    /// The same with `__aexit__` and `__aenter__`.
    EnterAsyncWith [1 => 2],
    /// Replace a bound `__exit__` with its result: for the exception being handled if `failed`.
    ExitWith { failed: bool } [1 => 1],

    /// Push whether the top, which stays, can match a sequence pattern.
    MatchSequence [1 => 2],
    MatchMapping [1 => 2],
    /// Push the length of the top, which stays.
    GetLen [1 => 2],
    /// Above a mapping and a tuple of keys, push a tuple of their values, or `None` if one is missing.
    MatchKeys [2 => 3],
    /// Replace a mapping and a tuple of keys with a dict of the other items.
    MatchRest [2 => 1],
    /// Replace a subject and a class with a tuple of `positional` attributes and then those in the
    /// tuple `names`, or with `None` if it does not match.
    MatchClass { positional: u32, names: ConstId } [2 => 1],

    /// Replace a tuple of names to import, or `None`, with what `__import__` returns.
    Import { name: NameId, level: u32 } [1 => 1],
    /// Push an attribute or submodule of the module on top, which stays.
    ImportFrom { name: NameId } [1 => 2],
    /// Pop a module and bind its public names.
    ImportStar [1 => 0],
    /// Push the built-in `__build_class__`.
    LoadBuildClass [0 => 1],
    /// Push a function of the module `_typing`: `make_type_var(name, bound, constraints, default)`,
    /// `make_param_spec(name, default)`, `make_type_var_tuple(name, default)`,
    /// `make_alias(name, type_params, value)` or `generic_base(type_params)`. A bound, constraints,
    /// a default and a value are each `None` or a function that evaluates it.
    LoadTypingHelper { name: NameId } [0 => 1],
    /// Pop the value of an expression statement at the prompt, and show it.
    Echo [1 => 0],
}

impl Op {
    /// Whether the next instruction can run after this one.
    pub fn falls_through(self) -> bool {
        use Op::*;
        !matches!(self, Jump { .. } | Return { .. } | Raise { .. } | RaiseHandled | Propagate | FailAssertion { .. })
    }

    /// The change in the stack's depth.
    pub fn depth_change(self, jumps: bool) -> i64 {
        let (pops, pushes) = self.stack_effect(jumps);
        let exhausted = !jumps && matches!(self, Op::ForIter { to: Dst::Stack, .. });
        i64::from(pushes) - i64::from(pops) - i64::from(exhausted)
    }

    /// Write the operands, with the names and constants that they stand for in `code`.
    pub fn show_operands(mut self, code: &Code, out: &mut Formatter) -> fmt::Result {
        let (mut result, mut separator) = (Ok(()), "");
        self.for_each_operand(|field, operand| {
            if operand.source() != Some(Src::Stack) && operand.destination() != Some(Dst::Stack) {
                result =
                    result.and_then(|()| write!(out, "{separator}{field}: ")).and_then(|()| operand.show(code, out));
                separator = ", ";
            }
        });
        result
    }
}
