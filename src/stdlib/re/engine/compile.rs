//! Turns a tree into ops, in one pass.

use super::{Class, Label, Op, Part, Program, Register, Run, Starts, guards};
use crate::stdlib::re::syntax::tree::{Greed, Node, Tree};

/// What is known of the place where a node stands.
#[derive(Clone, Copy)]
struct Place {
    /// Every match passes here, once.
    is_certain: bool,
    /// Whether a match goes on from here depends on the position alone: no count or lookaround is under way.
    is_memoryless: bool,
}

impl Place {
    const UNKNOWN: Place = Place { is_certain: false, is_memoryless: false };

    fn optional(self) -> Place {
        Place { is_certain: false, ..self }
    }
}

struct Compiler<'a> {
    tree: &'a Tree,
    ops: Vec<Op>,
    registers: Register,
    memos: u16,
    /// The ops that take text in every match, once.
    certain: Vec<usize>,
}

impl Program {
    pub fn new(tree: &Tree) -> Program {
        let last_closed = 2 * (tree.groups as Register + 1);
        let mut compiler =
            Compiler { tree, ops: Vec::new(), registers: last_closed + 1, memos: 0, certain: Vec::new() };
        compiler.node(&tree.root, Place { is_certain: true, is_memoryless: !tree.has_references });
        let Compiler { mut ops, registers, memos, certain, .. } = compiler;
        ops.push(Op::Accept);
        let guards = guards::work_out(&ops, tree.is_bytes);
        guards::apply(&mut ops, &guards);
        let starts = Starts::new(&mut ops, guards[0], &certain, tree);
        Program { ops, guards, starts, last_closed, registers: registers as usize, memos: memos.into() }
    }
}

fn fork(more: Label, fewer: Label, greed: Greed, memo: Option<u16>) -> Op {
    let [first, second] = if greed == Greed::Lazy { [fewer, more] } else { [more, fewer] };
    Op::Fork { first, second, retry: second, memo }
}

impl Compiler<'_> {
    fn here(&self) -> Label {
        self.ops.len() as Label
    }

    /// Leave room for an op that points ahead.
    fn gap(&mut self) -> Label {
        self.ops.push(Op::Accept);
        self.here() - 1
    }

    fn fill(&mut self, gap: Label, op: Op) {
        self.ops[gap as usize] = op;
    }

    fn two_registers(&mut self) -> Register {
        self.registers += 2;
        self.registers - 2
    }

    fn take_text(&mut self, op: Op, place: Place) {
        self.certain.extend(place.is_certain.then_some(self.ops.len()));
        self.ops.push(op);
    }

    fn node(&mut self, node: &Node, place: Place) {
        match node {
            Node::Literal(_) => self.literals(std::slice::from_ref(node), place),
            Node::Set(set) => self.ops.push(Op::One(Box::new(Class::new(set.clone(), self.tree.is_bytes)))),
            Node::Anchor(anchor) => self.ops.push(Op::Anchor(*anchor)),
            Node::Sequence(parts) => {
                for chunk in parts.chunk_by(|left, right| matches!((left, right), (Node::Literal(_), Node::Literal(_))))
                {
                    match chunk {
                        [single] => self.node(single, place),
                        literals => self.literals(literals, place),
                    }
                }
            }
            Node::Choice(options) => self.choice(options, place.optional()),
            Node::Group { number, body } => {
                let mark = 2 * *number as Register;
                let undo = !place.is_certain || self.tree.has_conditionals;
                self.ops.push(Op::Open { mark, undo });
                self.node(body, place);
                self.ops.push(Op::Close { mark: mark + 1, undo });
            }
            Node::Repeat { body, min, max, greed } => self.repeat(body, *min, *max, *greed, place),
            Node::Atomic(body) => self.part(Part::Atomic, |this| this.node(body, Place::UNKNOWN)),
            Node::Look { body, behind, negated } => {
                self.part(if *negated { Part::NegatedLook } else { Part::Look }, |this| {
                    this.ops.extend(behind.then(|| Op::Back(body.width().min as u32)));
                    this.node(body, Place::UNKNOWN);
                });
            }
            Node::Backreference { group, folding, .. } => {
                self.ops.push(Op::Backreference { mark: 2 * *group as Register, folding: *folding });
            }
            Node::Conditional { group, yes, no } => {
                let test = self.gap();
                self.node(yes, place.optional());
                let skip = self.gap();
                self.fill(test, Op::IfGroup { mark: 2 * *group as Register, otherwise: self.here() });
                self.node(no, place.optional());
                self.fill(skip, Op::Jump(self.here()));
            }
        }
    }

    fn literals(&mut self, literals: &[Node], place: Place) {
        let mut bytes = Vec::with_capacity(literals.len());
        for literal in literals {
            let Node::Literal(code) = *literal else { continue };
            match char::from_u32(code) {
                _ if self.tree.is_bytes => bytes.push(code as u8),
                Some(character) => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
                None => bytes.extend([0xED, 0x80 | (code >> 6) as u8 & 0x3F, 0x80 | code as u8 & 0x3F]),
            }
        }
        self.take_text(if let [only] = bytes[..] { Op::Byte(only) } else { Op::Bytes(bytes.into()) }, place);
    }

    fn choice(&mut self, options: &[Node], place: Place) {
        let Some((last, others)) = options.split_last() else { return };
        if options.len() > 3 {
            self.ops.push(Op::Dispatch(Box::new([0; _])));
        }
        let mut exits = Vec::with_capacity(others.len());
        for option in others {
            let start = self.gap();
            self.node(option, place);
            exits.push(self.gap());
            self.fill(start, fork(start + 1, self.here(), Greed::Greedy, None));
        }
        self.node(last, place);
        for exit in exits {
            self.fill(exit, Op::Jump(self.here()));
        }
    }

    fn part(&mut self, part: Part, inside: impl FnOnce(&mut Self)) {
        let frame = self.two_registers();
        let start = self.gap();
        inside(self);
        self.ops.push(Op::Leave { frame, part });
        self.fill(start, Op::Enter { frame, part, exit: self.here() });
    }

    fn repeat(&mut self, body: &Node, min: u32, max: Option<u32>, greed: Greed, place: Place) {
        if let Some(set) = body.to_set() {
            let run = Box::new(Run::new(Class::new(set, self.tree.is_bytes), min, max, greed == Greed::Possessive));
            return self.take_text(if greed == Greed::Lazy { Op::LazyRun(run) } else { Op::Run(run) }, place);
        }
        if greed == Greed::Possessive {
            self.part(Part::Atomic, |this| this.rounds(body, min, max, greed, Place::UNKNOWN));
        } else {
            self.rounds(body, min, max, greed, place.optional());
        }
    }

    fn rounds(&mut self, body: &Node, min: u32, max: Option<u32>, greed: Greed, place: Place) {
        // A possessive repeat never goes back into a round, even to reach its minimum.
        let round = |this: &mut Self, place| match greed {
            Greed::Possessive => this.part(Part::Atomic, |this| this.node(body, place)),
            _ => this.node(body, place),
        };
        let is_endless = min <= 1 && max.is_none() && body.width().min > 0;
        if is_endless || (min, max) == (0, Some(1)) {
            let entry = (min == 0).then(|| self.gap());
            let start = self.here();
            round(self, place);
            if is_endless {
                let memo = (place.is_memoryless && self.memos < u16::MAX).then_some(self.memos);
                self.memos += u16::from(memo.is_some());
                self.ops.push(fork(start, self.here() + 1, greed, memo));
            }
            if let Some(entry) = entry {
                self.fill(entry, fork(start, self.here(), greed, None));
            }
            return;
        }
        let count = self.two_registers();
        self.ops.push(Op::LoopStart(count));
        let test = self.gap();
        self.ops.push(Op::OptionalRound(count));
        round(self, Place::UNKNOWN);
        self.ops.push(Op::Jump(test));
        let max = max.unwrap_or(u32::MAX);
        self.fill(test, Op::Loop { count, min, max, lazy: greed == Greed::Lazy, exit: self.here() });
    }
}
