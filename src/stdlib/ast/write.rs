//! From nodes to objects.

use super::base::blank;
use super::{NodeClass, classes, place_names};
use crate::compile::Constant;
use crate::object::stack;
use crate::prelude::*;
use crate::syntax::Lines;
use crate::syntax::nodes::{Item, Kind};
use crate::types::class::shape;
use crate::types::code::value_of;
use crate::types::str::try_intern;

/// The objects for nodes whose spans lie in `source`.
pub fn write(root: Item, source: &str) -> PyResult {
    let classes = classes()?;
    let simple = Kind::ALL.iter().zip(classes).map(|(kind, node)| kind.is_simple().then(|| blank(&node.class)).into());
    Writer { classes, simple: simple.collect(), lines: Lines::new(source) }.item(root)
}

struct Writer<'s> {
    classes: &'static [NodeClass],
    /// By kind, the one object that stands for all the nodes of it.
    simple: Vec<Value>,
    lines: Lines<'s>,
}

impl Writer<'_> {
    fn item(&self, item: Item) -> PyResult {
        Ok(match item {
            Item::None => Value::NONE,
            Item::Simple(kind) => self.simple[kind as usize].clone(),
            Item::Name(name) => try_intern(name.as_bytes())?.into(),
            Item::Int(number) => number.into(),
            Item::Constant(literal) => value_of(&Constant::from(literal))?,
            Item::List(items) => {
                items.iter().map(|&item| self.item(item)).collect::<PyResult<Vec<_>>>()?.into_value()?
            }
            Item::Node(node) => stack::nested(" during ast construction", || {
                check_interrupt()?;
                let NodeClass { class, field_names } = &self.classes[node.kind as usize];
                let object = blank(class);
                field_names
                    .iter()
                    .zip(node.items)
                    .try_for_each(|(name, &item)| shape::set(&object, name, self.item(item)?))?;
                if node.kind.has_place() {
                    let span = node.span.get();
                    let place = [span.start, span.end].map(|offset| self.lines.line_and_byte(offset));
                    let mut place = place_names().into_iter().zip(place.as_flattened());
                    place.try_for_each(|(name, &number)| shape::set(&object, name, number.into()))?;
                }
                Ok(object)
            })?,
        })
    }
}
