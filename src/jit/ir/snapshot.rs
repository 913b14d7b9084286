//! All that the interpreter needs in order to go on from a place in compiled code.

use std::rc::Rc;

use smallvec::SmallVec;

use super::Id;
use crate::jit::layout::Kept;
use crate::types::dict::iterator::Part;
use crate::vm::ops::sequels::Sequel;

/// One frame of the chain. Among a state's values, from `base`, lie its function, its generator or `None`, the
/// virtual exception that it is handling or `None`, its locals and its stack.
#[derive(Clone)]
pub struct FrameState {
    pub routine: Kept,
    pub base: usize,
    pub op: u32,
    /// What the caller does with the result.
    pub sequel: Sequel,
    /// If the interpreter has this frame already: for each local, whether compiled code has taken its reference over.
    /// It has taken those of the stack, and only borrows the others.
    pub taken: Option<Rc<[bool]>>,
}

impl FrameState {
    pub fn function(&self) -> usize {
        self.base
    }

    pub fn generator(&self) -> usize {
        self.base + 1
    }

    pub fn handled(&self) -> usize {
        self.base + 2
    }

    pub fn first_local(&self) -> usize {
        self.base + 3
    }
}

/// How the innermost frame goes on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Resume {
    /// It does its op from the start.
    Before,
    /// Its op has had an answer, which is on top of the stack.
    After(Sequel),
}

/// How to make an object from values: its *parts*.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Recipe {
    /// Of this class, from its items.
    Tuple(Kept),
    List,
    /// From keys that are strings, each before its value.
    Dict,
    /// Of this class, from the words of its record.
    Instance(Kept),
    /// An exception of this class that has not been raised, from the words of its record and then its arguments.
    Error(Kept),
    /// The exception that is its first part, once that has reached this op of this routine. If it has ended that frame,
    /// the function and the locals follow. Only an exit can make it, since its traceback needs the frame that handles it.
    Raised(Kept, u32),
    /// The arguments of the exception that a function raises for an argument that never changes, from those two.
    Complaint,
    /// From a raised exception.
    Traceback,
    Cell,
    /// Of this routine, from its closure, its defaults, its keyword defaults and its `__annotate__`, each perhaps `None`.
    Function(Kept),
    /// From a function and its first argument.
    Method,
    Slice,
    Complex,
    /// From a start, a stop and a step. So is the next.
    Range,
    RangeIterator,
    /// Of this class, from a sequence and an index. So is the next, from how many items are left.
    SequenceIterator(Kept),
    Reversed(Kept),
    /// From a dict.
    DictView(Part),
    /// From a dict or `None`, the number of the next entry, the size that the dict must keep, and how many are left.
    DictIterator(Part),
    /// From an iterator and a count.
    Enumerate,
    /// From a tuple of iterators.
    Zip,
    /// Of this routine, from its function, its locals and its stack. It rests at a `yield`, or has not started.
    Generator(Kept, Option<u32>),
    /// From its function. Its frame is in the chain.
    RunningGenerator(Kept),
    /// A generator that has ended, from its function.
    FinishedGenerator(Kept),
    /// A sum, a difference or a product that two words may not hold, from its operands.
    Arithmetic(crate::compile::BinaryOp),
}

/// An object that compiled code has not made, because nothing else can see it yet. None is among its own parts.
#[derive(Clone)]
pub struct Virtual {
    pub recipe: Recipe,
    pub parts: SmallVec<[Id; 6]>,
}

#[derive(Clone)]
pub struct Snapshot {
    /// The outermost first.
    pub frames: SmallVec<[FrameState; 2]>,
    pub values: Vec<Id>,
    /// The virtual objects among them, each after its parts.
    pub objects: Vec<(Id, Virtual)>,
    pub resume: Resume,
    /// The values in all that, each once, but for constants and virtual objects.
    pub uses: Vec<Id>,
}

impl Snapshot {
    pub fn innermost(&self) -> &FrameState {
        self.frames.last().expect("a snapshot has a frame")
    }

    pub fn object(&self, value: Id) -> Option<&Virtual> {
        self.objects.iter().find(|(id, _)| *id == value).map(|(_, object)| object)
    }

    pub fn is_handling(&self) -> bool {
        self.frames.iter().any(|frame| self.object(self.values[frame.handled()]).is_some())
    }
}
