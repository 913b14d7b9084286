//! The built-ins that the VM or the JIT does in line.

/// A native function says which of these it is with `#[intrinsic(Len)]` in its declaration, and its `Method` keeps the
/// answer. The function's body stays the whole meaning: whatever is done in line must agree with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Intrinsic {
    /// Given only numbers, `None`, and exact strings and bytes, it runs no Python code and changes nothing.
    Pure,

    Abs,
    All,
    Any,
    Chr,
    DivMod,
    GetAttr,
    HasAttr,
    IsInstance,
    Iter,
    Len,
    Max,
    Min,
    /// `tuple.__new__`.
    NewTuple,
    Next,
    Ord,
    Sorted,
    Sum,

    // Of `math`.
    Atan,
    Ceil,
    Cos,
    Exp,
    Fabs,
    Floor,
    Log,
    Log2,
    Sin,
    Sqrt,
    Tan,
    Tanh,

    // Methods.
    BitLength,
    DequeAppend,
    DequePopLeft,
    DictGet,
    DictItems,
    DictKeys,
    DictValues,
    /// `BaseException.__init__`.
    InitException,
    /// Of text or of bytes.
    Join,
    ListAppend,
    ListPop,
    RandInt,
    RandRange,
    Random,
    SetAdd,
    /// `object.__setattr__`.
    SetAttribute,
    /// `isdigit` and its kin, of text or of bytes: the answer is a bool that depends on the receiver alone.
    TextTest,
}
