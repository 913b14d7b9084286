//! Where in the source each instruction comes from.
//!
//! Scripts take an instruction for two bytes, so its offset is twice its index. After the instructions come the
//! variables that they read for themselves, since an error may be blamed on one of those.

use super::CodeObject;
use crate::compile::{Code, Position};
use crate::prelude::*;
use crate::syntax::Lines;

impl Code {
    fn places(&self) -> impl Iterator<Item = Position> {
        self.positions.iter().copied().chain(self.operand_positions.iter().map(|operand| operand.position))
    }

    /// The offset of an op, or of its operand that stands at `position`.
    pub fn offset_of(&self, op: u32, position: Position) -> usize {
        let first = self.operand_positions.partition_point(|operand| operand.op < op);
        let mut operands = self.operand_positions[first..].iter().take_while(|operand| operand.op == op);
        2 * operands
            .position(|operand| operand.position == position)
            .map_or(op as usize, |it| self.ops.len() + first + it)
    }
}

methods! { pub static METHODS;
    /// For each instruction, the lines and the byte columns at which its source starts and ends.
    fn co_positions(this: &CodeObject) -> Value {
        let lines = Lines::new(&this.code.source.text);
        let place = |position: Position| {
            let [[line, column], [end_line, end_column]] = [position.start, position.end].map(|it| lines.line_and_byte(it));
            let end_line = position.line.saturating_add(end_line.saturating_sub(line));
            Tuple::from([position.line, end_line, column, end_column].map(Value::from)).into()
        };
        List::collect(this.code.places().map(place))?.as_value().get_iter()
    }
    /// For each run of instructions on one line, the offsets at which it starts and ends, and the line.
    fn co_lines(this: &CodeObject) -> Value {
        let mut end = 0;
        let run = |run: &[Position]| {
            end += 2 * run.len();
            (end - 2 * run.len(), end, run[0].line).into()
        };
        List::collect(this.code.positions.chunk_by(|one, next| one.line == next.line).map(run))?.as_value().get_iter()
    }
}
