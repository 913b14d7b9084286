//! From bytecode and its profile to a graph.
//!
//! The builder runs the bytecode on an abstract [`State`], and emits a node only for what that cannot answer. So calls
//! are inlined, constants folded, loads and checks made once, and objects left unmade, all in the one walk, where each
//! feeds the others. Nothing is ever moved: a loop's first turn is built apart, and makes the checks for the rest.
//!
//! An op first *guards* its bets, since a lost bet does the op again in the interpreter. Then it acts, and ends by
//! handing its path to the next op. One that has been given several kinds of value *forks*: each path learns one kind
//! and does the op again, so every op is written for one kind at a time.

mod arguments;
mod attributes;
mod calls;
mod cases;
mod catching;
mod comparisons;
mod examples;
mod floats;
mod folds;
mod frames;
mod generators;
mod ints;
mod items;
mod iterators;
mod loops;
mod memory;
mod merge;
mod natives;
mod nodes;
mod objects;
mod operators;
mod ops;
mod paths;
mod patterns;
mod slow;
mod state;
mod tables;
mod text;
mod variables;

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use self::common::*;
use self::state::State;
use super::ir::{Block, Graph, Inputs};
use super::profile::{Profile, Site};
use crate::compile::Code;
use crate::vm::routine::RoutineData;

/// What every file of the builder needs.
mod common {
    pub(super) use super::{Builder, Flow, Need, Step, Stop};
    pub use crate::compile::{Dst, Op, Src};
    pub use crate::jit::ir::{
        BlockId, Bounds, Cause, Format, Id, Kind, Kinds, Math, Place, Realm, Recipe, Rep, Resume, Ty,
    };
    pub(super) use crate::jit::layout::{self, Kept};
    pub use crate::jit::runtime::{leaf, slow};
    pub use crate::prelude::*;
    pub use crate::vm::ops::sequels::Sequel;
}

/// A region stops growing at this many nodes. The rest is left to the interpreter, and to other regions.
const MAX_NODES: usize = 8000;
/// How many ops may be built for one region, those of the turns that are built again included.
const FUEL: u32 = 60_000;

/// Why an op has not gone on as usual.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Stop {
    /// It has no fast form for what it is given, and has not acted.
    Decline,
    /// The path has ended.
    Ended,
    /// The whole graph must be given up.
    Abandon,
}

type Step<T> = Result<T, Stop>;
/// `Ok` once the path has been handed on.
type Flow = Step<()>;

trait Need<T> {
    /// Decline the op unless this is there, or true.
    fn need(self) -> Step<T>;
}

impl<T> Need<T> for Option<T> {
    fn need(self) -> Step<T> {
        self.ok_or(Stop::Decline)
    }
}

impl Need<()> for bool {
    fn need(self) -> Step<()> {
        self.then_some(()).need()
    }
}

/// Where a region starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Entry {
    /// A call, whose parameters have been bound. It has no frame.
    Call,
    /// An op of a frame that is running, with so many values on its stack.
    Frame { op: u32, depth: usize },
}

pub struct Built {
    pub graph: Graph,
    /// The addresses of the classes, the tables of globals and the routines that must not change.
    pub assumptions: Vec<u64>,
    /// Why calls were not inlined.
    pub remarks: Vec<String>,
    /// The ops that have bet on an example.
    pub followed: Vec<(Kept, u32)>,
}

struct Builder {
    graph: Graph,
    block: BlockId,
    state: State,
    /// The pure nodes, by what they compute. One that has been rolled back may still be listed.
    numbered: FxHashMap<(Kind, Rep, Inputs), Id>,
    scope: paths::Scope,
    plans: FxHashMap<loops::LoopKey, loops::Plan>,
    /// The values that the op is given, in the order of its profile.
    operands: Inputs,
    /// The ops of the outermost frame that the region covers.
    extent: RangeInclusive<u32>,
    /// The innermost built-in whose loop is being built.
    fold: Option<folds::Fold>,
    examples: examples::Examples,
    loop_depth: u32,
    loops_built: u32,
    may_inline: bool,
    fuel: u32,
    assumptions: Vec<u64>,
    remarks: Vec<String>,
}

pub fn build(routine: &RoutineData, entry: Entry) -> Option<Built> {
    // Each try that is given up has marked what it could not do.
    [true, true, true, true, true, false].into_iter().find_map(|may_inline| {
        let first = Block {
            parameters: Vec::new(),
            nodes: Vec::new(),
            dominator: BlockId(0),
            depth: 0,
            is_loop_head: false,
            is_cold: false,
        };
        let mut builder = Builder {
            graph: Graph { blocks: vec![first], ..Graph::default() },
            block: BlockId(0),
            state: State::default(),
            numbered: FxHashMap::default(),
            scope: paths::Scope::default(),
            plans: FxHashMap::default(),
            operands: Inputs::new(),
            extent: 0..=u32::MAX,
            fold: None,
            examples: examples::Examples::of(routine),
            loop_depth: 0,
            loops_built: 0,
            may_inline,
            fuel: FUEL,
            assumptions: Vec::new(),
            remarks: Vec::new(),
        };
        let outcome = builder.build_region(routine, entry);
        // One corner of a large structure would leave no room for the rest.
        if builder.is_led() && builder.graph.nodes.len() > MAX_NODES / 3 {
            routine.jit.defies_examples.set(true);
            return None;
        }
        outcome.ok().filter(|()| builder.fuel > 0)?;
        let Builder { graph, assumptions, remarks, examples, .. } = builder;
        Some(Built { graph, assumptions, remarks, followed: examples.followed })
    })
}

impl Builder {
    fn routine(&self) -> &'static RoutineData {
        self.state.frame().routine.routine()
    }

    fn code(&self) -> &'static Code {
        self.routine().compiled()
    }

    fn profile(&self) -> &'static Profile {
        self.routine().jit.lend_profile().expect("only a routine with a profile is built")
    }

    fn position(&self) -> u32 {
        self.state.frame().op
    }

    fn op(&self) -> Op {
        self.code().ops[self.position() as usize]
    }

    fn site(&self) -> &'static Site {
        self.profile().site(self.position())
    }

    /// Whether the op may make the bets that it could do without.
    fn is_trusted(&self) -> bool {
        self.site().distrust == 0
    }

    fn name(&self, id: crate::compile::NameId) -> &'static Str {
        &self.routine().code.tables().names[id.0 as usize]
    }

    /// The region is valid only until what lies at this address reports a change.
    fn assume_unchanged(&mut self, address: u64) {
        if !self.assumptions.contains(&address) {
            self.assumptions.push(address);
        }
    }

    fn assume_class(&mut self, class: &Type) {
        if class.is_heap() {
            // One whose MRO holds a stranger hears nothing of that one's changes, so the region is given up.
            self.fuel *= u32::from(class.assigned_version().is_some());
            self.assume_unchanged(Kept::of(class.as_value()).bits());
        }
    }
}
