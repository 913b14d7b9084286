//! Runs a program on a text.
//!
//! One stack holds the choices that are still open, and between them the old values of registers. To fail is to pop it
//! down to a choice.

use std::sync::atomic::{AtomicBool, Ordering};

use super::{Label, Marks, Op, Part, Program, Register, Text, UNSET};

/// A stack that has grown beyond this is not kept for the next search.
const MOST_KEPT: usize = 1 << 12;
/// How often a search goes back before it is worth remembering where it has failed.
const PATIENCE: usize = 1 << 10;

/// Where a match must lie.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Anywhere,
    AtStart,
    Whole,
}

#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub text: Text<'a>,
    pub start: usize,
    pub reach: Reach,
    /// Whether an empty match at `start` is refused.
    pub must_advance: bool,
    /// A flag that someone else may raise, to end the search.
    pub stop: &'a AtomicBool,
}

/// Why a search has no answer.
#[derive(Debug)]
pub enum Halt {
    Stopped,
    OutOfMemory,
}

#[derive(Clone, Copy)]
enum Entry {
    Restore {
        register: Register,
        value: usize,
    },
    Resume {
        label: Label,
        at: usize,
    },
    /// The run before `label` has ended at `at`, and may end earlier.
    Shorten {
        label: Label,
        at: usize,
        shortest: usize,
    },
    /// The lazy run before `label` has ended at `at`, and may take `left` more characters.
    Lengthen {
        label: Label,
        at: usize,
        left: usize,
    },
}

/// The memory of a search, which the next can use again.
pub struct Machine {
    registers: Vec<usize>,
    stack: Vec<Entry>,
    /// A bit for each loop's `memo` at each position, set once it has been there. It is empty until a search has gone
    /// back so often that the bits are cheap in comparison. They keep `(a+)+b` from taking exponential time.
    visited: Vec<u64>,
    /// How often the search may still go back before then.
    patience: usize,
    /// Where the program's leading run has ended.
    run_end: usize,
}

impl Machine {
    pub const fn new() -> Machine {
        Machine { registers: Vec::new(), stack: Vec::new(), visited: Vec::new(), patience: 0, run_end: 0 }
    }

    /// Whether there is a match. If so, [`Machine::marks`] has the first, until the next search.
    #[inline]
    pub fn find(&mut self, program: &Program, search: &Search) -> Result<bool, Halt> {
        self.registers.clear();
        self.registers.resize(program.registers, UNSET);
        self.patience = PATIENCE + program.memos.saturating_mul(search.text.bytes.len()) / 64;
        self.run_end = 0;
        let found = self.try_each_start(program, search);
        self.stack.clear();
        if self.stack.capacity() > MOST_KEPT || !self.visited.is_empty() {
            self.stack = Vec::new();
            self.visited = Vec::new();
        }
        found
    }

    #[inline]
    pub fn marks(&self, program: &Program) -> Marks<'_> {
        Marks(&self.registers[..=program.last_closed as usize])
    }

    #[inline(never)]
    fn try_each_start(&mut self, program: &Program, search: &Search) -> Result<bool, Halt> {
        let mut start = search.start;
        let mut ahead = 0;
        while start <= search.text.bytes.len() {
            if search.reach == Reach::Anywhere {
                let Some(next) = program.starts.next(search.text, start, &mut ahead) else { break };
                start = next;
            }
            if let Some(end) = self.attempt(program, search, start)? {
                self.registers[..2].copy_from_slice(&[start, end]);
                return Ok(true);
            } else if search.reach != Reach::Anywhere {
                break;
            }
            start = search.text.after(start).max(self.run_end);
        }
        Ok(false)
    }

    /// Where the match that starts at `at` ends.
    #[inline(always)]
    fn attempt(&mut self, program: &Program, search: &Search, mut at: usize) -> Result<Option<usize>, Halt> {
        let Search { text, stop, .. } = *search;
        let ops = &program.ops[..];
        let guard = |label: Label| &program.guards[label as usize];
        let mut label: Label = 0;
        loop {
            // The ops run until one fails, and breaks out.
            loop {
                if stop.load(Ordering::Relaxed) {
                    return Err(Halt::Stopped);
                }
                let op = &ops[label as usize];
                label += 1;
                match *op {
                    Op::Byte(byte) if text.bytes.get(at) == Some(&byte) => at += 1,
                    Op::Byte(_) => break,
                    Op::Bytes(ref bytes) => match text.bytes.get(at..at + bytes.len()) {
                        Some(found) if found.iter().zip(bytes).all(|(left, right)| left == right) => at += bytes.len(),
                        _ => break,
                    },
                    Op::One(ref class) => {
                        let Some(next) = class.step(text, at) else { break };
                        at = next;
                    }
                    Op::Run(ref run) => {
                        let stretch = run.stretch(text, at);
                        at = stretch.longest;
                        if run.leads {
                            self.run_end = at;
                        }
                        let Some(shortest) = stretch.shortest else { break };
                        if (run.overlaps || stretch.is_wide) && at > shortest && !run.is_possessive {
                            self.push(Entry::Shorten { label, at, shortest })?;
                        }
                    }
                    Op::LazyRun(ref run) => {
                        let Some(shortest) = (0..run.min).try_fold(at, |at, _| run.class.step(text, at)) else { break };
                        let Some((end, left)) = run.creep(text, shortest, run.max - run.min, guard(label)) else {
                            break;
                        };
                        at = end;
                        self.push(Entry::Lengthen { label, at, left })?;
                    }
                    Op::Anchor(anchor) if text.is_at(anchor, at) => {}
                    Op::Anchor(_) => break,
                    Op::Open { mark, undo } => self.set(mark, at, undo)?,
                    Op::Close { mark, undo } => {
                        self.set(mark, at, undo)?;
                        self.set(program.last_closed, mark as usize / 2, undo)?;
                    }
                    Op::Backreference { mark, folding } => {
                        let group = Marks(&self.registers).span(mark as usize / 2);
                        let Some(end) = group.and_then(|group| text.repetition(group, folding, at)) else { break };
                        at = end;
                    }
                    Op::IfGroup { mark, .. } if Marks(&self.registers).span(mark as usize / 2).is_some() => {}
                    Op::IfGroup { otherwise: target, .. } | Op::Jump(target) => label = target,
                    Op::Fork { first, second, retry, memo } => {
                        if !self.visited.is_empty()
                            && memo.is_some_and(|memo| self.visit(at * program.memos + usize::from(memo)))
                        {
                            break;
                        }
                        let next = text.next(at);
                        label = if guard(first).has(next) { first } else { second };
                        if label == first && guard(retry).has(next) {
                            self.push(Entry::Resume { label: retry, at })?;
                        }
                    }
                    Op::Dispatch(ref targets) => label = targets[text.next(at)],
                    Op::LoopStart(count) => {
                        self.set(count, 0, true)?;
                        self.set(count + 1, UNSET, true)?;
                    }
                    Op::Loop { count, min, max, lazy, exit } => {
                        let done = self.get(count);
                        let is_full = done >= max as usize && max != u32::MAX;
                        if done < min as usize {
                            self.set(count, done + 1, true)?;
                            label += 1;
                        } else if is_full || self.get(count + 1) == at || !guard(label).has(text.next(at)) {
                            label = exit;
                        } else if guard(exit).has(text.next(at)) {
                            let other = if lazy { std::mem::replace(&mut label, exit) } else { exit };
                            self.push(Entry::Resume { label: other, at })?;
                        }
                    }
                    Op::OptionalRound(count) => {
                        self.set(count, self.get(count) + 1, true)?;
                        self.set(count + 1, at, true)?;
                    }
                    Op::Enter { frame, part, exit } => {
                        // No choice inside a part outlives it, so nothing comes back for the old values.
                        self.set(frame, self.stack.len(), false)?;
                        self.set(frame + 1, at, false)?;
                        if part == Part::NegatedLook {
                            self.push(Entry::Resume { label: exit, at })?;
                        }
                    }
                    Op::Back(count) => {
                        let Some(earlier) = text.back(at, count as usize) else { break };
                        at = earlier;
                    }
                    Op::Leave { frame, part } => {
                        self.close_choices(self.get(frame));
                        match part {
                            Part::Atomic => {}
                            Part::Look => at = self.get(frame + 1),
                            Part::NegatedLook => break,
                        }
                    }
                    Op::Accept if search.reach == Reach::Whole && at != text.bytes.len() => break,
                    Op::Accept if search.must_advance && at == search.start => break,
                    Op::Accept => return Ok(Some(at)),
                }
            }
            let Some(choice) = self.go_back(program, text) else { return Ok(None) };
            (label, at) = choice;
            self.patience = self.patience.wrapping_sub(1);
            if self.patience == 0 {
                self.start_remembering(program.memos * (text.bytes.len() + 1))?;
            }
        }
    }

    /// Undo all since the latest open choice, and take it.
    #[inline(always)]
    fn go_back(&mut self, program: &Program, text: Text) -> Option<(Label, usize)> {
        loop {
            match self.stack.last_mut()? {
                &mut Entry::Restore { register, value } => self.registers[register as usize] = value,
                &mut Entry::Resume { label, at } => return self.stack.pop().map(|_| (label, at)),
                Entry::Shorten { label, at, shortest } => {
                    let guard = &program.guards[*label as usize];
                    if let Some(kept) = text.bytes[*shortest..*at].iter().rposition(|&byte| guard.has(byte)) {
                        *at = *shortest + kept;
                        return Some((*label, *at));
                    }
                }
                Entry::Lengthen { label, at, left } => {
                    if let Op::LazyRun(run) = &program.ops[*label as usize - 1]
                        && *left > 0
                        && let Some(next) = run.class.step(text, *at)
                        && let Some(longer) = run.creep(text, next, *left - 1, &program.guards[*label as usize])
                    {
                        (*at, *left) = longer;
                        return Some((*label, *at));
                    }
                }
            }
            self.stack.pop();
        }
    }

    /// Drop the choices above `height`. The old values stay, for the choices beneath.
    #[inline]
    fn close_choices(&mut self, height: usize) {
        let mut kept = height;
        for index in height..self.stack.len() {
            if let Entry::Restore { .. } = self.stack[index] {
                self.stack[kept] = self.stack[index];
                kept += 1;
            }
        }
        self.stack.truncate(kept);
    }

    #[inline(always)]
    fn get(&self, register: Register) -> usize {
        self.registers[register as usize]
    }

    #[inline(always)]
    fn set(&mut self, register: Register, value: usize, undo: bool) -> Result<(), Halt> {
        let value = std::mem::replace(&mut self.registers[register as usize], value);
        if undo { self.push(Entry::Restore { register, value }) } else { Ok(()) }
    }

    #[inline(always)]
    fn push(&mut self, entry: Entry) -> Result<(), Halt> {
        self.stack.try_reserve(1).map_err(|_| Halt::OutOfMemory)?;
        self.stack.push(entry);
        Ok(())
    }

    #[cold]
    fn start_remembering(&mut self, bits: usize) -> Result<(), Halt> {
        self.visited.try_reserve_exact(bits.div_ceil(64)).map_err(|_| Halt::OutOfMemory)?;
        self.visited.resize(bits.div_ceil(64), 0);
        Ok(())
    }

    /// Whether the search has been here before. It must then have failed, since each round of the loop takes text.
    fn visit(&mut self, bit: usize) -> bool {
        let word = &mut self.visited[bit / 64];
        let mask = 1 << (bit % 64);
        std::mem::replace(word, *word | mask) & mask != 0
    }
}
