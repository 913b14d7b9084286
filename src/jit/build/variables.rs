//! Locals, cells and globals.

use super::common::*;
use crate::compile::{CellId, Local};
use crate::jit::profile::Target;
use crate::types::cell::CELL;
use crate::types::dict::Entry;
use crate::types::str::StrData;

/// A global or a built-in.
pub struct Named {
    place: Place,
    /// Its name and its value, if the interpreter will report that it gets another.
    only_entry: Option<Entry>,
}

/// The largest number or string that is kept as a constant, in bytes.
const MAX_KEPT: usize = 256;

/// Whether a region may keep a value, and so put off its end.
fn may_be_kept(value: &Value) -> bool {
    let is_atom = Kinds::of(value) != Kinds::OBJECT || value.exact::<StrData>().is_some();
    is_atom && value.block_size() <= MAX_KEPT || Target::is_lasting(value)
}

impl Builder {
    fn local_index(&self, local: Local) -> usize {
        self.state.frame().first_local() + local.0 as usize
    }

    fn local(&self, local: Local) -> Id {
        self.state.values[self.local_index(local)]
    }

    /// Where a dict that names are looked up in holds one. The region is valid until the dict's values move.
    pub(super) fn global_in(&mut self, dict: &Dict, name: &Str) -> Option<Named> {
        let mut table = dict.is_exact().then(|| dict.table.borrow_mut())?;
        table.is_watched = true;
        Kept::of(dict.as_value());
        self.assume_unchanged(dict.table.as_ptr().addr() as u64);
        let index = table.find_name(name)?;
        let place = Place::value(table.value_address(index).expose_provenance(), Realm::Global);
        Some(Named { place, only_entry: table.is_constant(index).then(|| table.entries()[index].clone()) })
    }

    fn global(&mut self, name: crate::compile::NameId) -> Option<Named> {
        self.global_in(&self.routine().globals, self.name(name))
    }

    /// Only the interpreter gives a global its second value.
    pub(super) fn assignable_global(&mut self, name: crate::compile::NameId) -> Option<Place> {
        self.global(name).filter(|global| global.only_entry.is_none()).map(|global| global.place)
    }

    /// A global that has had only one value is a constant.
    pub(super) fn read_global(&mut self, global: Named) -> Step<Id> {
        match global.only_entry {
            Some(entry) if may_be_kept(&entry.value) => {
                self.assume_unchanged(entry.key.bits());
                return Ok(self.constant(&entry.value));
            }
            Some(entry) => self.examples.add_root(global.place, entry.value),
            None => {}
        }
        self.load_global(global.place)
    }

    /// What is at the address of a global. A function, a class or a module is bet to stay what it is now.
    pub(super) fn load_global(&mut self, place: Place) -> Step<Id> {
        let nowhere = self.number(0);
        let known = self.graph.nodes.len();
        let value = self.load(place, nowhere, Ty::ANYTHING);
        // SAFETY: such a place is that of a value for as long as the region is valid.
        let now = Kept::from_bits(unsafe { layout::read(place, 0) } as u64).value();
        if value.0 as usize >= known && self.is_trusted() && Target::is_lasting(&now) {
            self.guard_is(value, &now)?;
        }
        Ok(self.resolve(value))
    }

    /// A variable, guarded to have a value. That is free if the next check would be for its kind.
    pub(super) fn present(&mut self, value: Id, seen: Kinds) -> Step<Id> {
        let wanted = [Kinds::INT, Kinds::FLOAT, Kinds::ON_HEAP].into_iter().find(|&kinds| seen.within(kinds));
        match (self.kinds(value), wanted.filter(|_| self.is_trusted())) {
            (kinds, _) if !kinds.may_be(Kinds::MISSING) => Ok(self.resolve(value)),
            (kinds, Some(wanted)) if kinds.may_be(wanted) => self.expect(value, wanted),
            _ => self.expect(value, Kinds::VALUE),
        }
    }

    /// The values of the op's sources. Those on the stack stay there.
    pub(super) fn all_sources(&mut self) -> Step<Vec<Id>> {
        let mut sources = Vec::new();
        self.op().for_each_operand(|_, field| sources.extend(field.source()));
        let mut on_stack = self.top(sources.iter().filter(|&&source| source == Src::Stack).count()).into_iter();
        let mut values = Vec::new();
        for (index, source) in sources.into_iter().enumerate() {
            let value = match source {
                Src::Stack => on_stack.next().ok_or(Stop::Abandon)?,
                Src::Local(local) => self.local(local),
                Src::Const(id) => self.constant(&self.routine().code.tables().constants[id.0 as usize]),
                Src::Global(name) | Src::Name(name) => {
                    let builtins = self.routine().standard_builtins().filter(|_| self.routine().globals.is_exact());
                    let global = self.global(name).or_else(|| self.global_in(builtins?, self.name(name)));
                    let Some(global) = global else { return self.exit(Cause::Guard) };
                    self.read_global(global)?
                }
            };
            let seen = self.site().operands.get(index).map_or(Kinds::NOTHING, |seen| seen.kinds);
            values.push(self.present(value, seen)?);
        }
        values.iter_mut().for_each(|value| *value = self.resolve(*value));
        self.operands = values[..].into();
        Ok(values)
    }

    pub(super) fn sources<const N: usize>(&mut self) -> Step<[Id; N]> {
        self.all_sources()?.try_into().map_err(|_| Stop::Abandon)
    }

    pub(super) fn load_variables(&mut self) -> Flow {
        let values = self.all_sources()?;
        self.answer_with(&values)
    }

    fn set_local(&mut self, local: Local, value: Id) {
        let index = self.local_index(local);
        let value = self.resolve(value);
        let old = std::mem::replace(&mut self.state.values[index], value);
        self.let_go(old);
    }

    /// Two variables could come to hold a NaN apart, and it would then be two objects, which containers can tell.
    fn prepare_to_share(&mut self, value: Id, copies: usize) -> Flow {
        let may_be_nan = self.rep(value) == Rep::Float && self.kinds(value) != Kinds::FLOAT;
        if may_be_nan && self.state.values.iter().filter(|&&held| held == value).count() > copies {
            self.bet_on_no_box(value)?;
            if self.kinds(value) != Kinds::FLOAT {
                self.word(value)?;
            }
        }
        Ok(())
    }

    /// Make the guards for an assignment, and then do it.
    fn assign(&mut self, to: Dst, value: Id, is_on_stack: bool) -> Flow {
        match to {
            Dst::Stack => self.push(value),
            Dst::Local(local) => {
                self.prepare_to_share(value, usize::from(is_on_stack))?;
                self.set_local(local, value);
            }
            Dst::Global(name) | Dst::Name(name) => {
                let Some(place) = self.assignable_global(name) else { return self.exit(Cause::Guard) };
                let nowhere = self.number(0);
                let old = self.load(place, nowhere, Ty::ANYTHING);
                self.present(old, self.site().replaced)?;
                self.overwrite(place, nowhere, nowhere, value, Kinds::ANYTHING)?;
            }
        }
        Ok(())
    }

    pub(super) fn assign_top(&mut self, to: Dst) -> Flow {
        if to != Dst::Stack {
            self.assign(to, self.peek(1), true)?;
            self.pop();
        }
        Ok(())
    }

    pub(super) fn store_variable(&mut self, to: Dst) -> Flow {
        let [value] = self.sources()?;
        let is_on_stack = matches!(self.op(), Op::Store { from: Src::Stack, .. });
        if is_on_stack {
            self.assign_top(to)?
        } else {
            self.assign(to, value, false)?
        }
        self.next()
    }

    pub(super) fn store_two(&mut self, first: Local, second: Local) -> Flow {
        self.prepare_to_share(self.peek(1), 1)?;
        self.prepare_to_share(self.peek(2), 1)?;
        for local in [first, second] {
            let value = self.pop();
            self.set_local(local, value);
        }
        self.next()
    }

    pub(super) fn clear(&mut self, local: Local) -> Flow {
        let missing = self.missing();
        self.set_local(local, missing);
        self.next()
    }

    pub(super) fn delete(&mut self, local: Local) -> Flow {
        self.expect(self.local(local), Kinds::VALUE)?;
        self.clear(local)
    }

    pub(super) fn make_cell(&mut self, local: Local) -> Flow {
        let index = self.local_index(local);
        self.state.values[index] = self.new_object(Recipe::Cell, &[self.local(local)]);
        self.next()
    }

    pub(super) fn cell(&mut self, cell: CellId) -> Step<Id> {
        match cell {
            CellId::Own(local) => self.expect_class(self.local(local), &CELL),
            CellId::Free(index) => {
                let function = self.state.values[self.state.frame().function()];
                let index = index as usize;
                let closure =
                    self.part(function, 0, layout::FUNCTION_CLOSURE, Ty::instance(&crate::types::tuple::TUPLE));
                Ok(self.part(closure, index, layout::tuple_item(index), Ty::instance(&CELL)))
            }
        }
    }

    pub(super) fn load_cell(&mut self, cell: CellId) -> Flow {
        let cell = self.cell(cell)?;
        let value = self.part(cell, 0, layout::CELL_VALUE, Ty::ANYTHING);
        let value = self.present(value, self.site().replaced)?;
        self.answer(value)
    }

    pub(super) fn store_cell(&mut self, cell: CellId) -> Flow {
        let cell = self.cell(cell)?;
        let value = self.peek(1);
        if !self.set_virtual_part(cell, 0, value)? {
            self.overwrite(layout::CELL_VALUE, cell, cell, value, Kinds::ANYTHING)?;
        }
        self.pop();
        self.next()
    }
}
