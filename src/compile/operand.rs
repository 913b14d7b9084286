//! What instructions take as operands.
//!
//! Fusion is an operand's business. A plain instruction has `Src::Stack` and `Dst::Stack`
//! throughout; a fused one names the variable or constant that a neighbouring `Load` or `Store`
//! would have moved, so each operation stands once in the opcode table however it is fused.

use std::fmt::{self, Formatter};

use super::code::Code;
use super::stored::stored_enums;

/// An index into [`Body::locals`](super::Body).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Local(pub u32);

/// An index into [`Body::constants`](super::Body).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConstId(pub u32);

/// An index into [`Body::names`](super::Body).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NameId(pub u32);

/// An index into [`Body::children`](super::Body).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChildId(pub u32);

/// An index into [`Body::ops`](super::Body).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(pub u32);

/// Where an instruction reads a value.
///
/// Operands are read in the order of their fields. Those on the stack lie above the row's fixed
/// inputs, the first deepest. A variable with no value raises its `NameError` then.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Src {
    Stack,
    Local(Local),
    Const(ConstId),
    /// The module's variable, or else the built-in.
    Global(NameId),
    /// The frame's namespace (a class body's, or the locals given to `exec`), or else as `Global`.
    /// Module code uses this too, and is as fast as with `Global` when it has no namespace apart.
    Name(NameId),
}

/// Where an instruction puts its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dst {
    Stack,
    Local(Local),
    Global(NameId),
    Name(NameId),
}

/// A variable that an inner scope shares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellId {
    /// The cell that `MakeCell` put in this local.
    Own(Local),
    /// An index into [`Code::free`], and so into the running function's closure.
    Free(u32),
}

macro_rules! operators {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $symbol:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum $name { $($variant),* }

        impl $name {
            /// Every variant, at the index of its discriminant.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub const fn symbol(self) -> &'static str {
                match self { $(Self::$variant => $symbol),* }
            }
        }

        stored_enums! { $name { $($variant),* } }

        impl Operand for $name {
            fn show(&self, _: &Code, out: &mut Formatter) -> fmt::Result {
                out.write_str(self.symbol())
            }
        }
    };
}

operators! {
    /// `DivMod` has no syntax: it is here because it is dispatched as the others are.
    BinaryOp {
        Add = "+", Sub = "-", Mul = "*", TrueDiv = "/", FloorDiv = "//", Mod = "%", Pow = "**", MatMul = "@",
        And = "&", Or = "|", Xor = "^", LShift = "<<", RShift = ">>", DivMod = "divmod()",
    }
}
operators! { UnaryOp { Neg = "-", Pos = "+", Invert = "~", Not = "not" } }
operators! { Comparison { Lt = "<", Le = "<=", Eq = "==", Ne = "!=", Gt = ">", Ge = ">=" } }
operators! { Conversion { None = "", Str = "!s", Repr = "!r", Ascii = "!a" } }
operators! {
    /// Where what is awaited comes from, for errors to say.
    Awaited { Expression = "await", Enter = "__aenter__", Exit = "__aexit__" }
}

/// What the opcode table derives from an operand's type.
pub trait Operand {
    fn show(&self, code: &Code, out: &mut Formatter) -> fmt::Result;

    fn source(&self) -> Option<Src> {
        None
    }

    fn destination(&self) -> Option<Dst> {
        None
    }

    fn label(&mut self) -> Option<&mut Label> {
        None
    }
}

macro_rules! shown_as {
    ($($name:ty: |$this:ident, $code:pat_param| $text:expr;)*) => {$(
        impl Operand for $name {
            fn show(&self, $code: &Code, out: &mut Formatter) -> fmt::Result {
                let $this = *self;
                write!(out, "{}", $text)
            }
        }
    )*};
}

shown_as! {
    u32: |number, _| number;
    bool: |flag, _| flag;
    Local: |local, code| code.locals[local.0 as usize].name;
    ConstId: |id, code| code.constants[id.0 as usize];
    NameId: |id, code| code.names[id.0 as usize];
    ChildId: |id, code| code.children[id.0 as usize].qualname;
    CellId: |cell, code| code.cell_name(cell);
}

impl Operand for Label {
    fn show(&self, _: &Code, out: &mut Formatter) -> fmt::Result {
        write!(out, "{}", self.0)
    }

    fn label(&mut self) -> Option<&mut Label> {
        Some(self)
    }
}

impl Operand for Src {
    fn show(&self, code: &Code, out: &mut Formatter) -> fmt::Result {
        match self {
            Src::Stack => out.write_str("(stack)"),
            Src::Local(local) => local.show(code, out),
            Src::Const(id) => id.show(code, out),
            Src::Global(name) => out.write_str("global ").and_then(|()| name.show(code, out)),
            Src::Name(name) => name.show(code, out),
        }
    }

    fn source(&self) -> Option<Src> {
        Some(*self)
    }
}

impl Operand for Dst {
    fn show(&self, code: &Code, out: &mut Formatter) -> fmt::Result {
        Src::from(*self).show(code, out)
    }

    fn destination(&self) -> Option<Dst> {
        Some(*self)
    }
}

impl From<Dst> for Src {
    fn from(place: Dst) -> Src {
        match place {
            Dst::Stack => Src::Stack,
            Dst::Local(local) => Src::Local(local),
            Dst::Global(name) => Src::Global(name),
            Dst::Name(name) => Src::Name(name),
        }
    }
}
