//! The tests of a `match` statement, as `vm::ops::patterns` makes them.

use super::common::*;
use crate::compile::ConstId;
use crate::types::str::StrData;
use crate::types::tuple::TupleData;

impl Builder {
    pub(super) fn match_flag(&mut self, flag: u32) -> Flow {
        let subject = self.peek(1);
        let class = self.class(subject)?;
        // Registering a class with an abstract one can give it a flag.
        (!class.is_heap() || class.has(flag) && class.is_subtype(&crate::types::tuple::TUPLE)).need()?;
        let matches = self.truth_constant(class.has(flag));
        self.answer_with(&[subject, matches])
    }

    pub(super) fn match_len(&mut self) -> Flow {
        let subject = self.peek(1);
        let len = self.class(subject).and_then(|class| self.plain_len(subject, &class))?;
        self.answer_with(&[subject, len])
    }

    pub(super) fn match_class(&mut self, positional: usize, keywords: ConstId) -> Flow {
        let [subject, given] = [2, 1].map(|depth| self.peek(depth));
        let class: Type = self.identify(given)?.downcast().ok().need()?;
        if !self.is_instance(subject, given)? {
            return self.answer_none();
        }
        self.assume_class(&class);
        let mut names = Vec::new();
        let mut values = Vec::new();
        match class.lookup(name!("__match_args__")) {
            _ if positional == 0 => {}
            None => (positional == 1 && class.has(flag::MATCHES_SELF) && class.is_exact())
                .need()
                .map(|()| values.push(subject))?,
            Some(declared) => {
                let held = self.look_up(given, name!("__match_args__")).and_then(|found| self.value_of(found))?;
                self.guard_is(held, &declared)?;
                names.extend_from_slice(
                    declared.exact::<TupleData>().and_then(|it| it.items().get(..positional)).need()?,
                );
            }
        }
        names.extend_from_slice(
            self.routine().code.tables().constants[keywords.0 as usize].exact::<TupleData>().need()?.items(),
        );
        for (index, name) in names.iter().enumerate() {
            names[..index].iter().all(|earlier| earlier.quick_equals(name) == Some(false)).need()?;
            let found = self.look_up(subject, name.exact::<StrData>().need()?)?;
            values.push(self.value_of(found)?);
        }
        let found = self.new_tuple(&values);
        self.answer(found)
    }
}
