//! The operators, and how each is written.

/// Declares an enum of operators from rows of a variant and its symbol.
macro_rules! operators {
    ($($name:ident { $($variant:ident = $symbol:literal),* })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($variant),*
        }

        impl $name {
            #[allow(dead_code, reason = "only the binary operators are looked up by their symbols")]
            pub const ALL: &[$name] = &[$($name::$variant),*];

            pub fn symbol(self) -> &'static str {
                match self {
                    $($name::$variant => $symbol),*
                }
            }
        }
    )*};
}

operators! {
    UnaryOp { Negate = "-", Plus = "+", Invert = "~", Not = "not" }
    BinaryOp {
        Add = "+", Subtract = "-", Multiply = "*", MatMul = "@", Divide = "/", FloorDivide = "//", Modulo = "%",
        Power = "**", LeftShift = "<<", RightShift = ">>", And = "&", Xor = "^", Or = "|"
    }
    LogicalOp { And = "and", Or = "or" }
    CompareOp {
        Less = "<", LessEqual = "<=", Equal = "==", NotEqual = "!=", Greater = ">", GreaterEqual = ">=",
        In = "in", NotIn = "not in", Is = "is", IsNot = "is not"
    }
}
