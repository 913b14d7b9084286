//! Lists bytecode for people to read.

use std::fmt::{self, Display, Formatter};

use super::Code;

/// Displays a code object and all those inside it, one instruction to a line.
///
/// The columns are the source line, where it changes; `>` if anything jumps here; the address; and the instruction.
/// Operands that come from the stack or go to it are left out.
pub struct Disassembly<'c>(pub &'c Code);

impl Display for Disassembly<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let mut pending = vec![self.0];
        while let Some(code) = pending.pop() {
            if !std::ptr::eq(code, self.0) {
                writeln!(out, "\nDisassembly of {} (line {}):", code.qualname, code.first_line)?;
            }
            list(code, out)?;
            pending.extend(code.children.iter().rev().map(|child| &**child));
        }
        Ok(())
    }
}

fn list(code: &Code, out: &mut Formatter) -> fmt::Result {
    let mut is_target = vec![false; code.ops.len()];
    let jumps = code.ops.iter().copied().filter_map(|mut op| op.target().copied());
    for target in jumps.chain(code.handlers.iter().map(|handler| handler.target)) {
        is_target[target.0 as usize] = true;
    }
    let mut last_line = 0;
    for (address, (op, position)) in code.ops.iter().zip(code.positions.iter()).enumerate() {
        let is_new_line = std::mem::replace(&mut last_line, position.line) != position.line;
        let line = if is_new_line { position.line.to_string() } else { String::new() };
        let mark = if is_target[address] { '>' } else { ' ' };
        let row = format!(
            "{line:>4} {mark}{address:>4}  {:<17}{}",
            op.name(),
            fmt::from_fn(|out| op.show_operands(code, out))
        );
        writeln!(out, "{}", row.trim_end())?;
    }
    code.handlers.iter().try_for_each(|handler| {
        let (start, last, target) = (handler.start, handler.end - 1, handler.target.0);
        writeln!(out, "     exceptions in {start} to {last} go to {target}, with stack depth {}", handler.depth)
    })
}
