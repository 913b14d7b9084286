//! Binding a call's arguments to a function's parameters, as `vm::arguments` does, while the graph is built.
//!
//! A call that would be an error is declined, so the interpreter's routine words it.

use super::common::*;
use super::objects::MAX_PARTS;
use super::tables::ENTRY;
use crate::compile::Parameters;
use crate::types::function::FunctionData;
use crate::types::tuple::TUPLE;
use crate::vm::routine::RoutineData;

impl Builder {
    pub(super) fn bind(
        &mut self,
        routine: &RoutineData,
        function: Id,
        arguments: &[Id],
        keywords: &[Value],
    ) -> Step<Vec<Id>> {
        let Parameters { positional, positional_only, keyword_only, star, double_star } = routine.compiled().parameters;
        let wanted = positional as usize;
        let named = (positional + keyword_only) as usize;
        let (given, by_name) = arguments.split_at(arguments.len() - keywords.len());
        let names = &routine.code.tables().local_names[..named];
        let rest = given.get(wanted..).unwrap_or_default();
        (rest.is_empty() || star && rest.len() <= MAX_PARTS).need()?;
        let mut bound = Vec::from_iter((0..named).map(|index| given.get(index).copied().filter(|_| index < wanted)));
        let mut others = Vec::new();
        for (keyword, &value) in keywords.iter().zip(by_name) {
            match (positional_only as usize..named).find(|&index| keyword.cast() == Some(&names[index])) {
                Some(index) => bound[index].replace(value).is_none().need()?,
                None => double_star.need().map(|()| others.extend([self.constant(keyword), value]))?,
            }
        }
        let mut parameters = Vec::new();
        for (index, value) in bound.into_iter().enumerate() {
            parameters.push(match value {
                Some(value) => value,
                None if index < wanted => self.default(function, wanted - index)?,
                None => self.keyword_default(function, &names[index])?,
            });
        }
        parameters.extend(star.then(|| self.new_tuple(rest)));
        parameters.extend(double_star.then(|| self.new_dict(&others)).transpose()?);
        Ok(parameters)
    }

    /// The default that lies so far from the end; the last is 1.
    fn default(&mut self, function: Id, from_end: usize) -> Step<Id> {
        let defaults = match self.object(function) {
            Some(function) => function.parts[1],
            None => {
                let held = self.load(layout::FUNCTION_DEFAULTS, function, Ty::RAW);
                let now = self.known(function).map(|function| function.exact::<FunctionData>()?.defaults.get());
                match now.filter(|_| self.is_trusted()) {
                    Some(now) => {
                        let now = self.constant(now.need()?.as_value());
                        let address = self.known(now).need()?.bits();
                        self.narrow(held, Bounds::exactly(address.into())).map(|_| now)?
                    }
                    None => {
                        self.narrow(held, Bounds::new(1, i128::MAX))?;
                        self.load(
                            Place { format: Format::Value, ..layout::FUNCTION_DEFAULTS },
                            function,
                            Ty::of_kinds(Kinds::OBJECT),
                        )
                    }
                }
            }
        };
        (self.kinds(defaults) == Kinds::OBJECT).need()?;
        let row = self.row(defaults, &TUPLE)?;
        let len = self.narrow(row.len, Bounds::new(from_end as i128, i128::MAX))?;
        let position = self.compute_with(BinaryOp::Sub, len, from_end as i128);
        self.item_at(row, position)
    }

    fn keyword_default(&mut self, function: Id, name: &Str) -> Step<Id> {
        self.object(function).is_none().need()?;
        let held = self.load(layout::FUNCTION_KEYWORD_DEFAULTS, function, Ty::RAW);
        self.narrow(held, Bounds::new(1, i128::MAX))?;
        let place = Place { format: Format::Value, ..layout::FUNCTION_KEYWORD_DEFAULTS };
        let defaults = self.load(place, function, Ty::of_kinds(Kinds::OBJECT));
        let name = self.constant(name.as_value());
        let (address, is_there) = self.find(defaults, name)?;
        self.guard(is_there).map(|()| self.load_from(ENTRY, address, defaults, Ty::VALUE))
    }

    /// The parts of a virtual dict whose keys are known.
    fn keywords_in(&self, dict: Id) -> Step<Vec<Id>> {
        let parts = self.object(dict).filter(|object| object.recipe == Recipe::Dict).need()?.parts.to_vec();
        self.constant_keys(&parts).need().map(|_| parts)
    }

    pub(super) fn call_unpacked(&mut self, has_keywords: bool) -> Flow {
        let values = self.top(2 + usize::from(has_keywords));
        let keywords = values.get(2).map(|&dict| self.keywords_in(dict)).transpose()?.unwrap_or_default();
        let mut arguments = self.few_items(values[1])?;
        arguments.extend(keywords.iter().skip(1).step_by(2));
        self.call(values[0], &arguments, &self.constant_keys(&keywords).need()?)
    }

    /// The ops that gather `*` and `**` arguments keep them virtual.
    pub(super) fn join_arguments(&mut self, op: Op) -> Flow {
        if op == Op::MergeKeywords {
            let joined = self.new_dict(&[self.keywords_in(self.peek(2))?, self.keywords_in(self.peek(1))?].concat())?;
            return self.answer_with(&[self.peek(4), self.peek(3), joined]);
        }
        let is_extension = op == Op::ListExtend;
        let mut items = self.virtual_items(self.peek(1 + usize::from(is_extension))).need()?;
        if is_extension {
            items.extend(self.few_items(self.peek(1))?);
            (items.len() <= MAX_PARTS).need()?;
        }
        let joined = if is_extension { self.new_object(Recipe::List, &items) } else { self.new_tuple(&items) };
        self.answer(joined)
    }
}
