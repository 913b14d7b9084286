//! The lines that run no instruction, such as `pass`, `try:` or `break`. A debugger must stop at them all the same.
//!
//! Each is noted on every way between two ops that passes it, so code that is not traced pays nothing.

use super::{Body, Op, Src};

/// How an op's silent lines are passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Way {
    /// Before it, as the code starts or as an exception comes to its handler.
    Entering,
    /// After it, on to the next op.
    Falling,
    /// After it has jumped. For a `Return` that stands in for a jump to one, that is before it returns.
    Jumping,
}

#[derive(Clone, Copy, Debug)]
pub struct SilentLine {
    pub op: u32,
    pub way: Way,
    pub line: u32,
}

impl Op {
    /// Whether running it means being on its line. The others only tidy up, and have the line of something nearby.
    pub fn starts_line(self) -> bool {
        use Op::*;
        !matches!(
            self,
            Jump { .. }
                | Return { .. }
                | Pop
                | Swap { .. }
                | Clear { .. }
                | MakeCell { .. }
                | LeaveHandler
                | Propagate
                | RaiseLeftovers
                | ListAppend { value: Src::Stack, .. }
        )
    }
}

impl Body {
    /// In the order that they are passed.
    pub fn lines_passed(&self, op: u32, way: Way) -> impl Iterator<Item = u32> {
        let first = self.silent_lines.partition_point(|silent| (silent.op, silent.way) < (op, way));
        let on_way = move |silent: &&SilentLine| (silent.op, silent.way) == (op, way);
        self.silent_lines[first..].iter().take_while(on_way).map(|silent| silent.line)
    }
}
