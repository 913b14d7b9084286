//! Finds the scope that binds each name, and gives every variable its place.

use super::usage::*;
use super::*;

impl<'a> Scopes<'a> {
    pub(super) fn resolve(&mut self, context: &mut Context<'a>) {
        // The uses of a variable that another scope binds, as the user, the symbol's position and the binder.
        let mut outer_uses = Vec::new();
        for id in (0..self.all.len() as u32).map(ScopeId) {
            for position in 0..self[id].symbols.len() {
                if context.stop.is_wanted() {
                    return;
                }
                if self[id].is_evaluated
                    && let Some(binder) = self.resolve_symbol(id, position, context)
                {
                    self.capture(id, self[id].symbols[position].name, binder);
                    outer_uses.push((id, position, binder));
                }
            }
        }
        for id in (0..self.all.len() as u32).map(ScopeId) {
            self.lay_out(id);
        }
        for (id, position, binder) in outer_uses {
            let name = self[id].symbols[position].name;
            let own = self[binder].variable(name);
            match own.place {
                Place::Local(_) => self[id].symbols[position].variable = own,
                _ => self[id].symbols[position].variable.place = Place::Cell(self.cell(id, name, binder)),
            }
        }
    }

    /// Settles a name that needs no slot, and gives the outer scope that binds it, if one does.
    fn resolve_symbol(&mut self, id: ScopeId, position: usize, context: &mut Context<'a>) -> Option<ScopeId> {
        let scope = &self[id];
        let symbol @ &Symbol { name, span, .. } = &scope.symbols[position];
        if symbol.has(GLOBAL) {
            // A name that any function declares global is so for the module's code too.
            self[ScopeId::MODULE].note(name, GLOBAL, span).variable.place = Place::Global;
            return None;
        }
        let in_class = scope.visible_class.and_then(|class| self[class].symbol(name));
        let is_outer = !symbol.is_own() && !in_class.is_some_and(|symbol| symbol.is_own() || symbol.has(GLOBAL));
        let binder = if is_outer { self.binder_of(id, name) } else { None };
        if symbol.has(NONLOCAL) {
            match binder {
                None => context.fail(span, format!("no binding for nonlocal '{name}' found")),
                Some(binder) if self[binder].has(name, TYPE_PARAMETER) => {
                    context.fail(span, format!("nonlocal binding not allowed for type parameter '{name}'"));
                }
                Some(_) => {}
            }
        }
        let is_ours = [CLASS_DICT, EXECUTED_ANNOTATIONS, TYPE_PARAMS].contains(&name.as_str());
        let class_first = match scope.visible_class {
            _ if is_ours || symbol.is_own() => false,
            Some(_) => !in_class.is_some_and(|symbol| symbol.has(GLOBAL)),
            None => scope.kind == ScopeKind::Class && binder.is_some(),
        };
        let has_namespace = scope.kind == ScopeKind::Class || scope.frame == ScopeId::MODULE;
        let place = if has_namespace { Place::Namespace } else { Place::Global };
        self[id].symbols[position].variable = Variable { place, class_first, is_steady: false };
        binder
    }

    fn binder_of(&self, user: ScopeId, name: Name<'a>) -> Option<ScopeId> {
        for id in self.outwards(user).skip(1) {
            let scope = &self[id];
            let provides = match scope.kind {
                ScopeKind::Class => [CLASS, CLASS_DICT, EXECUTED_ANNOTATIONS].contains(&name.as_str()),
                ScopeKind::Module => name.as_str() == EXECUTED_ANNOTATIONS,
                _ if scope.has(name, GLOBAL) => return None,
                _ => scope.symbol(name).is_some_and(Symbol::is_own),
            };
            if provides && !(scope.kind.has_namespace() && self[user].frame == id) {
                return Some(id);
            }
        }
        None
    }

    /// Makes a cell of a variable that another frame uses, and threads it through the frames between.
    fn capture(&mut self, user: ScopeId, name: Name<'a>, binder: ScopeId) {
        let (mut frame, home) = (self[user].frame, self[binder].frame);
        if frame == home {
            return;
        }
        while frame != home {
            self[frame].free.push((name, binder));
            frame = self[frame].parent.map_or(home, |parent| self[parent].frame);
        }
        let binder = &mut self[binder];
        if !binder.kind.has_namespace() {
            binder.note(name, CAPTURED, Span::default());
        } else if binder.implicit_cell(name.as_str()).is_none() {
            binder.slots.push(Slot { name, is_cell: true, is_hidden: false });
        }
    }

    fn lay_out(&mut self, id: ScopeId) {
        let scope = &mut self[id];
        scope.free.sort_unstable_by_key(|(name, _)| name.as_str());
        scope.free.dedup();
        if scope.kind.has_namespace() {
            return;
        }
        let (frame, mut symbols) = (scope.frame, std::mem::take(&mut scope.symbols));
        let slots = &mut self[frame].slots;
        // Shared variables come last and by name, as in CPython. Finalizers and `locals()` show the order.
        let mut own = Vec::from_iter(symbols.iter_mut().filter(|symbol| symbol.is_own()));
        own.sort_by_key(|symbol| (symbol.has(CAPTURED) && !symbol.has(PARAMETER)).then(|| symbol.name.as_str()));
        for symbol in own {
            let (slot, is_cell) = (Local(slots.len() as u32), symbol.has(CAPTURED));
            slots.push(Slot { name: symbol.name, is_cell, is_hidden: frame != id });
            symbol.variable.place = if is_cell { Place::Cell(CellId::Own(slot)) } else { Place::Local(slot) };
            symbol.variable.is_steady = !symbol.has(UNSTEADY);
        }
        self[id].symbols = symbols;
    }
}
