//! From the syntax tree to bytecode.

mod code;
mod opcode;
mod operand;

pub use code::*;
pub use opcode::Op;
pub use operand::*;
