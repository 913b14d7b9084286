//! Where in the source each instruction comes from.
//!
//! Scripts take an instruction for two bytes, so its offset is twice its index. After the instructions come the
//! variables that they read for themselves, since an error may be blamed on one of those.

use super::CodeObject;
use crate::compile::{Code, CodeKind, Op, Position, Way, stored};
use crate::prelude::*;
use crate::syntax::Lines;
use crate::types::bytes::Bytes;

/// The kinds of instruction that `co_code` tells apart, under the names that tools know them by. It has none of the last two.
pub const OPCODE_NAMES: &str = "OTHER RETURN_VALUE YIELD_VALUE JUMP_FORWARD JUMP_BACKWARD RAISE_VARARGS RERAISE \
    YIELD_FROM EXTENDED_ARG";

fn opcode(index: u32, op: Op) -> u8 {
    match op {
        Op::Return { .. } => 1,
        Op::Yield { .. } | Op::YieldFrom => 2,
        Op::Jump { target } if target.0 > index => 3,
        Op::Jump { .. } => 4,
        Op::Raise { .. } | Op::RaiseHandled => 5,
        Op::Propagate => 6,
        _ => 0,
    }
}

impl Code {
    fn places(&self) -> impl Iterator<Item = Position> {
        self.positions.iter().copied().chain(self.operand_positions.iter().map(|operand| operand.position))
    }

    /// For each run of ops on one line, its first op, the one after its last, and the line. The line that defines a
    /// function, and a silent one, have empty runs.
    pub fn line_runs(&self) -> Vec<(u32, u32, u32)> {
        let mut runs = Vec::from_iter((self.kind != CodeKind::Module).then_some((0, 0, self.first_line)));
        for (op, position) in (0_u32..).zip(self.positions.iter()) {
            let ways = [(op, Way::Entering), (op.wrapping_sub(1), Way::Falling), (op.wrapping_sub(1), Way::Jumping)];
            let silent = ways.into_iter().flat_map(|(op, way)| self.lines_passed(op, way)).map(|line| (op, op, line));
            silent.chain([(op, op + 1, position.line)]).for_each(|run| match runs.last_mut() {
                Some(last) if last.2 == run.2 => last.1 = run.1,
                _ => runs.push(run),
            });
        }
        let end = self.ops.len() as u32;
        runs.extend(self.lines_passed(end - 1, Way::Jumping).map(|line| (end, end, line)));
        runs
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
            let [column, end_column] = [column, end_column].map(|it| Some(it).filter(|_| !this.code.source.text.is_empty()));
            Tuple::from([position.line.into(), end_line.into(), column.into(), end_column.into()]).into()
        };
        List::collect(this.code.places().map(place))?.as_value().get_iter()
    }
    /// For each run of instructions on one line, the offsets at which it starts and ends, and the line.
    fn co_lines(this: &CodeObject) -> Value {
        let runs = this.code.line_runs().into_iter().map(|(start, end, line)| (2 * start, 2 * end, line).into());
        List::collect(runs)?.as_value().get_iter()
    }
    /// Two bytes for each instruction: its kind, as `dis.opmap` numbers them, and zero. Then come our own
    /// instructions, which tell one piece of code from another.
    @getter fn co_code(this: &CodeObject) -> Bytes {
        let kinds = (0..).zip(&this.code.ops).flat_map(|(index, &op)| [opcode(index, op), 0]);
        Bytes::new(&Vec::from_iter(kinds.chain(stored::instructions(&this.code))))
    }
}
