//! Binding keywords and defaults to the parameters of a function that the profile has seen.

use smallvec::SmallVec;

use super::common::*;
use crate::prelude::Tuple;

/// For each parameter, the argument that gives it; `None` where its default does.
pub type Plan = SmallVec<[Option<usize>; 8]>;

impl Translator<'_> {
    /// How `given` arguments, the last of them keywords if the op has any, fill the callee's
    /// parameters. `None` if that is not known, or would be an error.
    pub(super) fn plan(&self, given: usize) -> Option<Plan> {
        let names = match *self.instruction().op() {
            Op::CallKeywords { names, .. } => {
                self.routine.code.tables().constants[names.0 as usize].cast().map(|names: &Tuple| names.items())?
            }
            _ => &[],
        };
        let Some(routine) = self.site().routine() else {
            return names.is_empty().then(|| (0..given).map(Some).collect());
        };
        let parameters = routine.compiled().parameters;
        let (arity, positional) = (parameters.positional as usize, given - names.len());
        (parameters.count() == arity && !routine.entry.get().is_null()).then_some(())?;
        let parameters = routine.code.prepare().ok()?.local_names.get(..arity).filter(|_| given <= arity)?;
        let mut plan: Plan = (0..arity).map(|index| (index < positional).then_some(index)).collect();
        let first_nameable = positional.max(routine.compiled().parameters.positional_only as usize);
        for (name, argument) in names.iter().zip(positional..) {
            let index = parameters
                .iter()
                .position(|parameter| Some(parameter) == name.cast())
                .filter(|&index| index >= first_nameable)?;
            plan[index] = Some(argument);
        }
        Some(plan)
    }

    /// `values` are a function and its arguments; the result is that function and its parameters' values.
    pub(super) fn bind(&mut self, values: &[Item], plan: &Plan) -> Vec<Item> {
        let mut function = values[0];
        // Keywords that are in the order of one callee's parameters may not be in another's.
        let has_keywords = matches!(self.instruction().op(), Op::CallKeywords { .. });
        if (has_keywords || !plan.iter().copied().eq((0..values.len() - 1).map(Some)))
            && let Some(routine) = self.site().routine()
        {
            self.guard_routine(&mut function, routine);
        }
        // The defaults belong to the last parameters, so this is where the first one's would lie.
        let defaults = plan.iter().position(Option::is_none).map(|first| {
            let function = self.word(&mut function);
            let defaults = self.field(function, layout::FUNCTION_DEFAULTS);
            let spare = plan.len() - first - 1;
            let end = self.recall_word(Key::fixed(defaults, Part::Exceeds(spare)), |this| {
                this.guard(defaults);
                let len = this.e.load(defaults, layout::LEN);
                let are_enough = this.e.compare(IntCC::UnsignedGreaterThan, len, spare as i64);
                this.guard(are_enough);
                this.e.element(defaults, len)
            });
            self.e.plus(end, layout::TUPLE_ITEMS as i64 - (plan.len() * layout::WORD) as i64)
        });
        let parameters = plan.iter().enumerate().map(|(index, argument)| match (argument, defaults) {
            (None, Some(defaults)) => Item::fragile(self.e.load(defaults, index * layout::WORD)),
            (argument, _) => values[1 + argument.unwrap_or(index)],
        });
        std::iter::once(function).chain(parameters).collect()
    }
}
