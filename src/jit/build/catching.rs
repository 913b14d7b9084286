//! An `IndexError` or a `KeyError` that the same function catches is never made.
//!
//! The path goes straight to the `except` block. Until that ends, each exit is to the op that would have raised, which
//! the interpreter then does again. So once the block has changed something it must have no exit, and it makes no call.

use std::rc::Rc;

use super::common::*;
use crate::compile::CodeKind;
use crate::jit::ir::Snapshot;
use crate::jit::profile::Site;
use crate::object::TypeData;
use crate::types::tuple::TupleData;

/// An exception that a path is handling.
#[derive(Clone)]
pub struct Caught {
    class: &'static Type,
    /// The state before the op that would have raised it, and that op's site.
    pub before: Rc<Snapshot>,
    pub site: &'static Site,
    pub has_acted: bool,
}

impl Builder {
    /// Go on if the condition holds. If it does not, the op raises an exception of this class.
    pub(super) fn guard_or_raise(&mut self, condition: Id, class: &'static Type) -> Flow {
        let site = self.site();
        let is_visited = |handler: &&crate::compile::Handler| self.profile().site(handler.target.0).samples > 0;
        // Only a region's own frame can be handling something already, and only a generator's goes on past its loop.
        let is_fit =
            site.has_missed && !site.is_not_caught.get() && self.state.caught.is_none() && !self.state.has_acted;
        let is_fit = is_fit && self.code().kind != CodeKind::Generator && self.state.resume == Resume::Before;
        let Some(handler) = self.code().handler_for(self.position()).filter(is_visited).filter(|_| is_fit) else {
            return self.guard(condition);
        };
        self.divert(condition, |this| {
            let before = Rc::new(this.describe_state());
            let height = this.state.frame().first_local() + this.code().locals.len() + handler.depth as usize;
            let Some(excess) = this.state.values.len().checked_sub(height) else { return this.exit(Cause::Guard) };
            this.discard(excess);
            this.state.caught = Some(Caught { class, before, site, has_acted: false });
            this.go_to(handler.target.0)
        })
    }

    /// Whether the path is in the very frame that has caught an exception.
    pub(super) fn is_handling(&self) -> bool {
        self.state.caught.as_ref().is_some_and(|caught| caught.before.frames.len() == self.state.frames.len())
    }

    pub(super) fn jump_unless_caught(&mut self, target: u32) -> Flow {
        let class = self.state.caught.as_ref().filter(|_| self.is_handling()).need()?.class;
        let given = self.peek(1);
        let choices =
            self.virtual_items(given).filter(|_| self.recipe(given) != Some(Recipe::List)).unwrap_or(vec![given]);
        let mut is_caught = false;
        for choice in choices {
            let choice = self.known(choice).need()?;
            for choice in choice.exact::<TupleData>().map_or(std::slice::from_ref(&choice), |tuple| tuple.items()) {
                let choice =
                    choice.cast::<TypeData>().filter(|choice| choice.is_subtype(&exc::BASE_EXCEPTION)).need()?;
                is_caught |= class.is_subtype(choice);
            }
        }
        self.discard(1);
        if is_caught { self.next() } else { self.go_to(target) }
    }

    pub(super) fn leave_handler(&mut self) -> Flow {
        self.is_handling().need()?;
        self.state.caught = None;
        self.next()
    }
}
