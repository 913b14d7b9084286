//! Collects the instructions of one code object, and follows what is true between them.
//!
//! As instructions arrive it tracks the depth of the stack, which locals surely have a value, and whether the place
//! can be reached at all, dropping those that cannot. It also fuses an instruction with the one before it, where
//! that needs no knowledge of the tree.
//!
//! Invariant: a backward jump goes to a label made by [`Assembler::label_reached_later`].

use super::{Dst, Handler, Label, Local, Op, OperandPosition, Position, SilentLine, Src, Way};

/// How many jumps in a row are followed to find where a jump really leads.
const MAX_HOPS: usize = 8;

/// What holds at a place in the code, by whichever path it is reached.
#[derive(Clone, Copy)]
pub struct Flow {
    /// Signed, because it is only a guess in code that cannot be reached.
    pub depth: i64,
    is_reachable: bool,
    /// A bit for each of the first locals that has been given a value.
    assigned: u128,
}

impl Flow {
    fn merge(self, other: Flow) -> Flow {
        match (self.is_reachable, other.is_reachable) {
            (true, true) => Flow { assigned: self.assigned & other.assigned, ..self },
            (true, false) => self,
            (false, _) => other,
        }
    }
}

fn bit(local: Local) -> u128 {
    1_u128.checked_shl(local.0).unwrap_or(0)
}

#[derive(Clone, Copy, Default)]
struct Target {
    address: u32,
    /// How many marks come before it.
    marks: usize,
    arrivals: Option<Flow>,
}

/// Where exceptions go, and how many the frame is handling meanwhile.
#[derive(Clone, Copy, Default)]
pub struct Protection {
    pub catcher: Option<Catcher>,
    pub handling: u32,
}

#[derive(Clone, Copy)]
pub struct Catcher {
    pub target: Label,
    depth: u32,
    handling: u32,
}

pub struct Assembler {
    pub ops: Vec<Op>,
    pub positions: Vec<Position>,
    pub operand_positions: Vec<OperandPosition>,
    pub handlers: Vec<Handler>,
    pub silent_lines: Vec<SilentLine>,
    /// The silent lines as they come, each after the address of the op that follows it.
    marks: Vec<(u32, u32)>,
    pub max_stack: u32,
    pub flow: Flow,
    /// Until `finish`, a label is an index into this.
    targets: Vec<Target>,
    /// The instructions before this address may not be fused with later ones, for a label or a handler parts them.
    barrier: usize,
    protection: Protection,
    protected_since: usize,
    /// The variables that the next instruction reads and that may have no value.
    doubtful: Vec<(Src, Position)>,
}

impl Assembler {
    pub fn new() -> Self {
        Assembler {
            ops: Vec::with_capacity(16),
            positions: Vec::with_capacity(16),
            operand_positions: Vec::new(),
            handlers: Vec::new(),
            silent_lines: Vec::new(),
            marks: Vec::new(),
            max_stack: 0,
            flow: Flow { depth: 0, is_reachable: true, assigned: 0 },
            targets: Vec::new(),
            barrier: 0,
            protection: Protection::default(),
            protected_since: 0,
            doubtful: Vec::new(),
        }
    }

    pub fn is_assigned(&self, local: Local) -> bool {
        self.flow.assigned & bit(local) != 0
    }

    pub fn set_assigned(&mut self, local: Local, is_assigned: bool) {
        self.flow.assigned = self.flow.assigned & !bit(local) | if is_assigned { bit(local) } else { 0 };
    }

    /// Notes where to point if the next instruction finds that `source` has no value.
    pub fn doubt(&mut self, source: Src, position: Position) {
        self.doubtful.push((source, position));
    }

    pub fn emit(&mut self, mut op: Op, position: Position) {
        if let Some(&mut label) = op.target() {
            self.arrive(label, op.depth_change(true));
        }
        self.flow.depth += op.depth_change(false);
        if self.flow.is_reachable {
            self.max_stack = self.max_stack.max(self.flow.depth as u32);
            match self.ops[self.barrier..].last_mut().and_then(|last| Some((fuse(*last, op)?, last))) {
                Some((fused, last)) => *last = fused,
                None => {
                    self.ops.push(op);
                    self.positions.push(position);
                }
            }
            self.place_doubtful_operands();
        }
        self.doubtful.clear();
        self.flow.is_reachable &= op.falls_through();
    }

    fn place_doubtful_operands(&mut self) {
        if self.doubtful.is_empty() {
            return;
        }
        let (op, mut ordinal) = (self.ops.len() - 1, 0);
        self.ops[op].for_each_operand(|_, operand| {
            let Some(source) = operand.source() else { return };
            if let Some(&(_, position)) = self.doubtful.iter().find(|(doubtful, _)| *doubtful == source) {
                self.operand_positions.push(OperandPosition { op: op as u32, ordinal, position });
            }
            ordinal += 1;
        });
    }

    /// Notes that a line is reached here, though it may get no instruction.
    pub fn mark(&mut self, line: u32) {
        let is_on_it = self.ops[self.barrier..].last().is_some_and(|last| last.starts_line())
            && self.positions.last().is_some_and(|last| last.line == line);
        if self.flow.is_reachable && (!is_on_it || self.has_marks_here()) {
            self.marks.push((self.ops.len() as u32, line));
        }
    }

    fn has_marks_here(&self) -> bool {
        self.marks.last().is_some_and(|&(address, _)| address as usize == self.ops.len())
    }

    pub fn label(&mut self) -> Label {
        self.targets.push(Target::default());
        Label(self.targets.len() as u32 - 1)
    }

    /// A label for the top of a loop or a handler, which is reached from code that is yet to come. What holds here
    /// holds there too, with `extra` more values on the stack.
    pub fn label_reached_later(&mut self, extra: i64) -> Label {
        let label = self.label();
        self.arrive(label, extra);
        label
    }

    fn arrive(&mut self, label: Label, depth_change: i64) {
        let flow = Flow { depth: self.flow.depth + depth_change, ..self.flow };
        let arrivals = &mut self.targets[label.0 as usize].arrivals;
        *arrivals = Some(arrivals.map_or(flow, |earlier| earlier.merge(flow)));
        if flow.is_reachable {
            self.max_stack = self.max_stack.max(flow.depth as u32);
        }
    }

    pub fn bind(&mut self, label: Label) {
        // `if done: break` comes as a jump over a jump, and one jump with the opposite test does the same.
        if let [.., test, Op::Jump { target: far }] = &mut self.ops[self.barrier..]
            && let Op::JumpIf { when, target, .. }
            | Op::JumpIfCompare { when, target, .. }
            | Op::JumpIfIs { when, target, .. }
            | Op::JumpIfIn { when, target, .. } = test
            && *target == label
        {
            (*when, *target) = (!*when, *far);
            self.drop_last();
            let op = self.ops.len() as u32 - 1;
            let passed = self.marks.drain(self.marks.partition_point(|&(address, _)| address <= op)..);
            self.silent_lines.extend(passed.map(|(_, line)| SilentLine { op, way: Way::Jumping, line }));
        } else if self.ops[self.barrier..].last() == Some(&Op::Jump { target: label }) {
            self.drop_last();
        }
        self.keep_ways_apart(label);
        let target = &mut self.targets[label.0 as usize];
        (target.address, target.marks) = (self.ops.len() as u32, self.marks.len());
        if let Some(arrivals) = target.arrivals {
            self.flow = self.flow.merge(arrivals);
            self.barrier = self.ops.len();
        }
    }

    /// After `if x: pass`, both ways would lead to the next op, and a tracer could not tell which was taken.
    fn keep_ways_apart(&mut self, label: Label) {
        let has_lines =
            self.has_marks_here() || self.silent_lines.last().is_some_and(|it| it.op as usize + 1 == self.ops.len());
        if has_lines
            && let Some((mut last, position)) = self.ops.last().copied().zip(self.positions.last().copied())
            && last.falls_through()
            && last.target().is_some_and(|target| *target == label)
        {
            self.emit(Op::Jump { target: label }, position);
        }
    }

    /// Puts each mark on the ways that pass it, the short cuts of `finish` included.
    fn place_marks(&mut self) {
        let Assembler { ops, marks, targets, handlers, silent_lines, .. } = self;
        for &(address, line) in marks.iter() {
            match address.checked_sub(1) {
                None => silent_lines.push(SilentLine { op: 0, way: Way::Entering, line }),
                Some(op) if !ops[op as usize].falls_through() => {}
                Some(op) => silent_lines.push(SilentLine { op, way: Way::Falling, line }),
            }
        }
        let mut pass = |op: u32, way: Way, target: Target| {
            let passed = marks.iter().skip(target.marks).take_while(|&&(address, _)| address == target.address);
            silent_lines.extend(passed.map(|&(_, line)| SilentLine { op, way, line }));
        };
        for (op, mut jump) in (0..).zip(ops.iter().copied()) {
            let onward = |at: &Target| match ops[at.address as usize] {
                Op::Jump { target } if at.address != op => Some(targets[target.0 as usize]),
                _ => None,
            };
            let stops = std::iter::successors(jump.target().map(|label| targets[label.0 as usize]), onward);
            stops.take(1 + MAX_HOPS).for_each(|target| pass(op, Way::Jumping, target));
        }
        let caught = std::collections::BTreeSet::from_iter(handlers.iter().map(|handler| handler.target.0 as usize));
        caught.into_iter().for_each(|label| pass(targets[label].address, Way::Entering, targets[label]));
        silent_lines.sort_by_key(|silent| (silent.op, silent.way));
    }

    fn drop_last(&mut self) {
        self.ops.pop();
        self.positions.pop();
    }

    pub fn protection(&self) -> Protection {
        self.protection
    }

    pub fn set_protection(&mut self, protection: Protection) {
        let (start, end) = (self.protected_since as u32, self.ops.len() as u32);
        if let Some(Catcher { target, depth, handling }) = self.protection.catcher.filter(|_| start < end) {
            self.handlers.push(Handler { start, end, target, depth, handling });
        }
        (self.protection, self.protected_since, self.barrier) = (protection, self.ops.len(), self.ops.len());
    }

    /// Sends the exceptions of what follows to a new label, which finds the stack without its top `dropped` values.
    pub fn catch(&mut self, dropped: i64) -> Label {
        let (target, handling) = (self.label_reached_later(-dropped), self.protection.handling);
        let catcher = Some(Catcher { target, depth: (self.flow.depth - dropped) as u32, handling });
        self.set_protection(Protection { catcher, handling });
        target
    }

    /// Turns labels into addresses, and takes short cuts past jumps that lead only to a jump or a return.
    pub fn finish(&mut self) {
        if !self.marks.is_empty() {
            self.place_marks();
        }
        let address = |label: Label| Label(self.targets[label.0 as usize].address);
        self.ops.iter_mut().filter_map(Op::target).for_each(|label| *label = address(*label));
        self.handlers.iter_mut().for_each(|handler| handler.target = address(handler.target));
        for index in 0..self.ops.len() {
            let mut op = self.ops[index];
            let Some(label) = op.target() else { continue };
            for _ in 0..MAX_HOPS {
                let Op::Jump { target } = self.ops[label.0 as usize] else { break };
                *label = target;
            }
            self.ops[index] = match (self.ops[label.0 as usize], op) {
                (end @ Op::Return { value: Src::Stack | Src::Const(_) }, Op::Jump { .. }) => end,
                _ => op,
            };
        }
    }
}

/// One instruction that does the work of two neighbours.
fn fuse(first: Op, second: Op) -> Option<Op> {
    match (first, second) {
        (Op::Load { from: first }, Op::Load { from: second }) => Some(Op::LoadTwo { first, second }),
        (Op::LoadTwo { first, second }, Op::Load { from: third }) => Some(Op::LoadThree { first, second, third }),
        (
            Op::Store { from: Src::Stack, to: Dst::Local(first) },
            Op::Store { from: Src::Stack, to: Dst::Local(second) },
        ) => Some(Op::StoreTwo { first, second }),
        (mut producer, Op::Store { from: Src::Stack, to: variable }) => match &mut producer {
            Op::Binary { to, .. } | Op::InPlace { to, .. } | Op::GetItem { to, .. } if *to == Dst::Stack => {
                *to = variable;
                Some(producer)
            }
            _ => None,
        },
        _ => None,
    }
}
