//! The tree in the shape that the module `ast` gives it: nodes that are all alike, and that one table describes.
//!
//! ```text
//! ast --export--> nodes --stdlib::ast--> objects
//! ast <--import-- nodes <--stdlib::ast-- objects
//! ```
//!
//! Invariant: a node's items are what its row of the table says. Whether they make a valid tree is `import`'s to check.

mod export;
mod import;
mod table;

use std::cell::Cell;

pub use export::{ExportOptions, export};
pub use import::{Invalid, import};
pub use table::{Count, FieldType, Kind, NodeField};

use super::Span;
use super::ast::{BinaryOp, CompareOp, Literal, UnaryOp};

pub struct Node<'a> {
    pub kind: Kind,
    /// It counts only for the kinds that have a place.
    pub span: Cell<Span>,
    /// One for each field.
    pub items: &'a [Item<'a>],
}

/// The value of a field.
#[derive(Clone, Copy)]
pub enum Item<'a> {
    None,
    Node(&'a Node<'a>),
    /// A node that has neither fields nor a place, such as an operator.
    Simple(Kind),
    List(&'a [Item<'a>]),
    Name(&'a str),
    Int(i32),
    Constant(Literal<'a>),
}

const BINARY: [(BinaryOp, Kind); 13] = [
    (BinaryOp::Add, Kind::Add),
    (BinaryOp::Subtract, Kind::Sub),
    (BinaryOp::Multiply, Kind::Mult),
    (BinaryOp::MatMul, Kind::MatMult),
    (BinaryOp::Divide, Kind::Div),
    (BinaryOp::FloorDivide, Kind::FloorDiv),
    (BinaryOp::Modulo, Kind::Mod),
    (BinaryOp::Power, Kind::Pow),
    (BinaryOp::LeftShift, Kind::LShift),
    (BinaryOp::RightShift, Kind::RShift),
    (BinaryOp::And, Kind::BitAnd),
    (BinaryOp::Xor, Kind::BitXor),
    (BinaryOp::Or, Kind::BitOr),
];

const UNARY: [(UnaryOp, Kind); 4] = [
    (UnaryOp::Negate, Kind::USub),
    (UnaryOp::Plus, Kind::UAdd),
    (UnaryOp::Invert, Kind::Invert),
    (UnaryOp::Not, Kind::Not),
];

const COMPARE: [(CompareOp, Kind); 10] = [
    (CompareOp::Less, Kind::Lt),
    (CompareOp::LessEqual, Kind::LtE),
    (CompareOp::Equal, Kind::Eq),
    (CompareOp::NotEqual, Kind::NotEq),
    (CompareOp::Greater, Kind::Gt),
    (CompareOp::GreaterEqual, Kind::GtE),
    (CompareOp::In, Kind::In),
    (CompareOp::NotIn, Kind::NotIn),
    (CompareOp::Is, Kind::Is),
    (CompareOp::IsNot, Kind::IsNot),
];
