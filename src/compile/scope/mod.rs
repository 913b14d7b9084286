//! Decides where each variable lives.
//!
//! `collect` walks the tree and notes what each scope does with each name. `resolve` then finds the scope that binds
//! each name, and lays out the frames. A list, set or dict comprehension is a scope without a frame (PEP 709): its
//! variables get slots of their own in the frame around it, so nothing has to be saved and restored.

mod collect;
mod definitions;
mod resolve;

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;

use super::context::{Context, Privacy};
use super::{CellId, Local};
use crate::syntax::Span;
use crate::syntax::ast::{Block, ComprehensionKind, ExprRef, Name};

/// The cell through which methods see their class.
pub const CLASS: &str = "__class__";
/// The cell through which annotations and type parameters see the variables of their class.
pub const CLASS_DICT: &str = "__classdict__";
/// The cell that holds the numbers of the annotated assignments that have run.
pub const EXECUTED_ANNOTATIONS: &str = "__conditional_annotations__";
/// The parameter of a hidden function that evaluates types. The dot keeps it from hiding the built-in `format`.
pub const FORMAT: &str = ".format";
/// The variable through which a generic class gets its type parameters.
pub const TYPE_PARAMS: &str = ".type_params";
/// The variable that holds the `Generic[...]` base of a generic class.
pub const GENERIC_BASE: &str = ".generic_base";

pub fn analyse<'a>(body: Block<'a>, context: &mut Context<'a>) -> Scopes<'a> {
    let mut scopes = collect::collect(body, context);
    scopes.resolve(context);
    scopes
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ScopeId(u32);

impl ScopeId {
    pub const MODULE: ScopeId = ScopeId(0);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScopeKind {
    Module,
    Class,
    Function,
    Comprehension(ComprehensionKind),
    /// A hidden function that evaluates annotations, type parameters or an alias. It holds its name in errors.
    Typing(&'static str),
}

impl ScopeKind {
    /// Whether its variables live in a mapping, where functions inside it cannot see them.
    pub fn has_namespace(self) -> bool {
        matches!(self, ScopeKind::Module | ScopeKind::Class)
    }

    fn is_inlined(self) -> bool {
        matches!(self, ScopeKind::Comprehension(kind) if kind != ComprehensionKind::Generator)
    }
}

/// Which of the scopes that one node of the tree can open.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Body,
    Annotations,
    TypeParams,
    /// A bound, a default or the value of an alias, evaluated when first read.
    Lazy,
}

/// Where a variable is found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Local(Local),
    Cell(CellId),
    Global,
    Namespace,
}

#[derive(Clone, Copy)]
pub struct Variable {
    pub place: Place,
    /// A read tries the variables of the nearest class before `place`.
    pub class_first: bool,
    /// Neither `del` nor `:=` touches it, so once it has a value no expression can change that.
    pub is_steady: bool,
}

/// What a scope does with a name, as a set of bits.
mod usage {
    pub const READ: u16 = 1;
    pub const BOUND: u16 = 1 << 1;
    pub const PARAMETER: u16 = 1 << 2;
    pub const TYPE_PARAMETER: u16 = 1 << 3;
    pub const ANNOTATED: u16 = 1 << 4;
    pub const GLOBAL: u16 = 1 << 5;
    pub const NONLOCAL: u16 = 1 << 6;
    /// Unbound, or assigned in the middle of an expression.
    pub const UNSTEADY: u16 = 1 << 7;
    /// Shared with a function inside.
    pub const CAPTURED: u16 = 1 << 8;
}

struct Symbol<'a> {
    name: Name<'a>,
    usage: u16,
    /// Its `global` or `nonlocal` statement, or else its first mention.
    span: Span,
    variable: Variable,
}

impl Symbol<'_> {
    fn has(&self, usage: u16) -> bool {
        self.usage & usage != 0
    }

    fn is_own(&self) -> bool {
        self.has(usage::BOUND) && !self.has(usage::GLOBAL | usage::NONLOCAL)
    }
}

#[derive(Clone, Copy)]
pub struct Slot<'a> {
    pub name: Name<'a>,
    pub is_cell: bool,
    pub is_hidden: bool,
}

/// An annotated variable of a module or a class.
#[derive(Clone, Copy)]
pub struct Annotation<'a> {
    pub name: Name<'a>,
    pub value: ExprRef<'a>,
    /// Its statement may not have run by the time that annotations are read.
    pub is_conditional: bool,
}

pub struct Scope<'a> {
    pub kind: ScopeKind,
    parent: Option<ScopeId>,
    /// The scope whose frame this one runs in: itself, unless it is inlined.
    pub frame: ScopeId,
    pub privacy: Option<Privacy<'a>>,
    /// The class whose variables a typing scope can read.
    visible_class: Option<ScopeId>,
    /// False for annotations that are only checked.
    is_evaluated: bool,
    pub is_generator: bool,
    /// It is an `async def`, or else a comprehension or a module that awaits.
    pub is_async: bool,
    /// In order of first mention.
    symbols: Vec<Symbol<'a>>,
    positions: FxHashMap<Name<'a>, u32>,
    /// The layout of the frame, with the variables of inlined scopes.
    pub slots: Vec<Slot<'a>>,
    /// The variables of outer frames that this frame or one inside it uses, sorted, each with the scope that binds it.
    pub free: Vec<(Name<'a>, ScopeId)>,
    pub annotations: Vec<Annotation<'a>>,
    /// The scope that evaluates `annotations`.
    pub annotation_scope: Option<ScopeId>,
    /// The attributes that the methods of a class assign through `self`.
    pub static_attributes: Vec<Name<'a>>,
}

impl<'a> Scope<'a> {
    fn symbol(&self, name: Name<'a>) -> Option<&Symbol<'a>> {
        self.positions.get(&name).map(|&position| &self.symbols[position as usize])
    }

    fn has(&self, name: Name<'a>, usage: u16) -> bool {
        self.symbol(name).is_some_and(|symbol| symbol.has(usage))
    }

    fn note(&mut self, name: Name<'a>, usage: u16, span: Span) -> &mut Symbol<'a> {
        let position = *self.positions.entry(name).or_insert_with(|| {
            let variable = Variable { place: Place::Global, class_first: false, is_steady: false };
            self.symbols.push(Symbol { name, usage: 0, span, variable });
            self.symbols.len() as u32 - 1
        });
        let symbol = &mut self.symbols[position as usize];
        symbol.usage |= usage;
        symbol
    }

    /// Where a name is found. One that the source never mentions here, such as `__module__`, is in the namespace.
    pub fn variable(&self, name: Name<'a>) -> Variable {
        let unmentioned = Variable { place: Place::Namespace, class_first: false, is_steady: false };
        self.symbol(name).map_or(unmentioned, |symbol| symbol.variable)
    }

    pub fn declares_global(&self, name: Name<'a>) -> bool {
        self.has(name, usage::GLOBAL)
    }

    /// The slots of the variables that this scope binds.
    pub fn own_slots(&self) -> impl Iterator<Item = Local> {
        self.symbols.iter().filter(|symbol| symbol.is_own()).filter_map(|symbol| match symbol.variable.place {
            Place::Local(slot) | Place::Cell(CellId::Own(slot)) => Some(slot),
            _ => None,
        })
    }

    /// The slot of one of the cells that a class or a module provides, if anything uses it.
    pub fn implicit_cell(&self, name: &str) -> Option<CellId> {
        let position = self.slots.iter().position(|slot| !slot.is_hidden && slot.name.as_str() == name)?;
        Some(CellId::Own(Local(position as u32)))
    }
}

#[derive(Default)]
pub struct Scopes<'a> {
    /// A parent comes before its children.
    all: Vec<Scope<'a>>,
    by_node: FxHashMap<(usize, Role), ScopeId>,
    /// Where each annotation that is kept comes among those of its scope.
    annotation_numbers: FxHashMap<usize, usize>,
}

impl<'a> Scopes<'a> {
    /// The scope that a node of the tree opens.
    pub fn opened_by<Node>(&self, node: &Node, role: Role) -> ScopeId {
        self.by_node[&(std::ptr::from_ref(node).addr(), role)]
    }

    pub fn annotation_number(&self, annotation: ExprRef) -> Option<usize> {
        self.annotation_numbers.get(&std::ptr::from_ref(annotation).addr()).copied()
    }

    /// Whether a scope lies inside a function.
    pub fn is_nested(&self, id: ScopeId) -> bool {
        self.outwards(id).skip(1).any(|outer| !self[outer].kind.has_namespace())
    }

    /// How code in the frame of `user` reaches the cell of a variable that `binder` binds.
    pub fn cell(&self, user: ScopeId, name: Name<'a>, binder: ScopeId) -> CellId {
        let frame = self[user].frame;
        let cell = if self[binder].frame != frame {
            let found = self[frame].free.binary_search_by_key(&name.as_str(), |(free, _)| free.as_str());
            found.ok().map(|index| CellId::Free(index as u32))
        } else if self[binder].kind.has_namespace() {
            self[binder].implicit_cell(name.as_str())
        } else if let Place::Cell(cell) = self[binder].variable(name).place {
            Some(cell)
        } else {
            None
        };
        cell.expect("every frame between a use and its binding has the cell")
    }

    /// A scope and those around it, innermost first.
    fn outwards(&self, from: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(from), |&id| self[id].parent)
    }
}

impl<'a> Index<ScopeId> for Scopes<'a> {
    type Output = Scope<'a>;

    fn index(&self, id: ScopeId) -> &Scope<'a> {
        &self.all[id.0 as usize]
    }
}

impl IndexMut<ScopeId> for Scopes<'_> {
    fn index_mut(&mut self, id: ScopeId) -> &mut Self::Output {
        &mut self.all[id.0 as usize]
    }
}
