//! From objects to nodes, with each field checked against the table.
//!
//! Compiled code knows its places as offsets in a source, and a tree has none. So it is given a blank one, whose lines
//! are just long enough.

use std::cell::Cell;

use super::{NodeClass, classes, place_names};
use crate::object::stack;
use crate::prelude::*;
use crate::syntax::ast::Literal;
use crate::syntax::nodes::{Count, FieldType, Item, Kind, Node, NodeField};
use crate::syntax::{Arena, Lines, Span};
use crate::types::bytes::BytesData;
use crate::types::list::ListData;
use crate::types::str::StrData;
use crate::types::{complex, float, int, set, tuple};
use crate::vm::source::check_room;

/// The largest blank source, in bytes.
const MAX_SOURCE: usize = 1 << 28;
const MAX_CONSTANT_DEPTH: usize = 200;

/// The nodes for a tree whose root should be of `kind`, and the source that their spans lie in.
pub fn read<'a>(root: &Value, kind: Kind, arena: &'a Arena) -> PyResult<(&'a Node<'a>, String)> {
    let mut reader = Reader { classes: classes()?, arena, places: Vec::new(), count: 0 };
    if !root.is_a(&reader.classes[kind as usize].class) {
        raise!(TYPE_ERROR, "expected {} node, got {}", kind.name(), root.ty().name());
    }
    Ok((reader.node(root, kind)?, reader.blank_source()?))
}

struct Reader<'a> {
    classes: &'static [NodeClass],
    arena: &'a Arena,
    /// The line and column at which each node starts and ends.
    places: Vec<(&'a Node<'a>, [[u32; 2]; 2])>,
    count: usize,
}

fn integer(value: &Value) -> PyResult<i32> {
    let Some(number) = Int::of(value) else { raise!(VALUE_ERROR, "invalid integer value: {}", value.repr()?) };
    let number = number.to_i64().and_then(|number| number.try_into().ok());
    number.ok_or_else(|| error!(OVERFLOW_ERROR, "Python int too large to convert to C int"))
}

fn place_of(object: &Value, kind: Kind) -> PyResult<[[u32; 2]; 2]> {
    let mut place = [0; 4];
    for (index, name) in place_names().into_iter().enumerate() {
        place[index] = match object.try_get_attr(name)? {
            Some(number) if index < 2 || !number.is_none() => integer(&number)?,
            _ if index >= 2 => place[index - 2],
            _ => raise!(TYPE_ERROR, "required field \"{name}\" missing from {}", kind.base().unwrap_or(kind).name()),
        };
    }
    let [line, column, end_line, end_column] = place;
    if line > end_line {
        raise!(VALUE_ERROR, "AST node line range ({line}, {end_line}) is not valid");
    } else if line < 0 && end_line != line || column < 0 && column != end_column {
        let lines = format!("for line range ({line}, {end_line})");
        raise!(VALUE_ERROR, "AST node column range ({column}, {end_column}) {lines} is not valid");
    } else if line == end_line && column > end_column {
        raise!(VALUE_ERROR, "line {line}, column {column}-{end_column} is not a valid range");
    }
    Ok([[line, column], [end_line, end_column]].map(|[line, column]| [line.max(1) as u32, column.max(0) as u32]))
}

impl<'a> Reader<'a> {
    fn blank_source(&self) -> PyResult<String> {
        let too_far = || error!(VALUE_ERROR, "the lines and columns of the tree span more than {MAX_SOURCE} bytes");
        let corners = || self.places.iter().flat_map(|(_, corners)| corners);
        let line_count = corners().map(|&[line, _]| line as usize).max().unwrap_or(1);
        let mut widths = Vec::new();
        widths.try_reserve(Some(line_count).filter(|&count| count <= MAX_SOURCE).ok_or_else(too_far)?)?;
        widths.resize(line_count, 0);
        // How much work the compiler allows itself goes by the size of the source.
        widths[line_count - 1] = (self.count / 4).min(MAX_SOURCE) as u32;
        corners().for_each(|&[line, column]| widths[line as usize - 1] = column.max(widths[line as usize - 1]));
        let size = widths.iter().map(|&width| width as usize + 1).sum();
        let mut source = String::new();
        source.try_reserve(Some(size).filter(|&size| size <= MAX_SOURCE).ok_or_else(too_far)?)?;
        widths.iter().for_each(|&width| source.extend(std::iter::repeat_n(' ', width as usize).chain(['\n'])));
        let lines = Lines::new(&source);
        for (node, corners) in &self.places {
            let [start, end] = corners.map(|corner| lines.offset_of(corner).unwrap_or(0));
            node.span.set(Span::new(start, end.max(start)));
        }
        Ok(source)
    }

    /// A tree may share its parts, so its size says nothing of how often this is reached.
    fn count_one(&mut self) -> PyResult<()> {
        self.count += 1;
        check_interrupt()?;
        if self.count.is_power_of_two() { check_room(4 * self.count) } else { Ok(()) }
    }

    fn node(&mut self, object: &Value, kind: Kind) -> PyResult<&'a Node<'a>> {
        self.count_one()?;
        let place = kind.has_place().then(|| place_of(object, kind)).transpose()?;
        let fields = kind.fields().iter().zip(&self.classes[kind as usize].field_names);
        let items = stack::nested(" while traversing a syntax tree", || {
            fields
                .map(|(field, name)| self.field(object.try_get_attr(name)?, field, kind))
                .collect::<PyResult<Vec<_>>>()
        })?;
        let node = &*self.arena.alloc(Node { kind, span: Cell::default(), items: self.arena.alloc_slice_copy(&items) });
        self.places.extend(place.map(|place| (node, place)));
        Ok(node)
    }

    fn field(&mut self, value: Option<Value>, field: &NodeField, owner: Kind) -> PyResult<Item<'a>> {
        let (name, owner) = (field.name, owner.name());
        match (field.count, value) {
            (Count::One, None) => raise!(TYPE_ERROR, "required field \"{name}\" missing from {owner}"),
            (Count::One, Some(value)) => match self.item(&value, field.ty)? {
                Item::None => raise!(VALUE_ERROR, "field '{name}' is required for {owner}"),
                item => Ok(item),
            },
            (Count::Optional, Some(value)) if !value.is_none() => self.item(&value, field.ty),
            (Count::Optional, _) => Ok(Item::None),
            (Count::Many, None) => Ok(Item::List(&[])),
            (Count::Many, Some(list)) if list.cast::<ListData>().is_some() => {
                let items =
                    list.to_buffer()?.iter().map(|item| self.item(item, field.ty)).collect::<PyResult<Vec<_>>>()?;
                Ok(Item::List(self.arena.alloc_slice_copy(&items)))
            }
            (Count::Many, Some(other)) => {
                raise!(TYPE_ERROR, "{owner} field \"{name}\" must be a list, not a {}", other.type_name())
            }
        }
    }

    fn item(&mut self, value: &Value, ty: FieldType) -> PyResult<Item<'a>> {
        Ok(match ty {
            FieldType::Constant => Item::Constant(self.constant(value, 0)?),
            FieldType::Int => Item::Int(integer(value)?),
            FieldType::Node(sort) if !value.is_none() || sort.subclasses().first().is_some_and(|it| it.is_simple()) => {
                let choices = if sort.subclasses().is_empty() { &[sort] } else { sort.subclasses() };
                let class_of = |kind: Kind| &self.classes[kind as usize].class;
                let exact = choices.iter().find(|&&kind| value.ty().is(class_of(kind)));
                match exact.or_else(|| choices.iter().find(|&&kind| kind == sort || value.is_a(class_of(kind)))) {
                    Some(&kind) if kind.is_simple() => Item::Simple(kind),
                    Some(&kind) => Item::Node(self.node(value, kind)?),
                    None => raise!(TYPE_ERROR, "expected some sort of {}, but got {}", sort.name(), value.repr()?),
                }
            }
            _ if value.is_none() => Item::None,
            FieldType::Identifier => match value.exact::<StrData>() {
                Some(name) => Item::Name(self.arena.alloc_str(name.to_str()?)),
                None => raise!(TYPE_ERROR, "AST identifier must be of type str"),
            },
            _ if value.exact::<StrData>().is_some() || value.exact::<BytesData>().is_some() => {
                Item::Constant(self.constant(value, 0)?)
            }
            _ => raise!(TYPE_ERROR, "AST string must be of type str"),
        })
    }

    fn constant(&mut self, value: &Value, depth: usize) -> PyResult<Literal<'a>> {
        self.count_one()?;
        let class = value.ty();
        Ok(if value.is_none() {
            Literal::None
        } else if value.is(&Value::ELLIPSIS) {
            Literal::Ellipsis
        } else if let Some(truth) = value.as_bool() {
            Literal::Bool(truth)
        } else if let Some(text) = value.exact::<StrData>() {
            Literal::Str(self.arena.alloc_slice_copy(text.as_bytes()))
        } else if let Some(bytes) = value.exact::<BytesData>() {
            Literal::Bytes(self.arena.alloc_slice_copy(bytes.items()))
        } else if let Some(number) = Int::of(value).filter(|_| class.is(&int::INT)) {
            match number.to_i64() {
                Some(small) => Literal::Int(small),
                None => {
                    Literal::BigInt { digits: self.arena.alloc_str(value.format(name!("x"))?.to_str()?), radix: 16 }
                }
            }
        } else if class.is(&float::FLOAT) {
            Literal::Float(value.to_f64()?)
        } else if class.is(&complex::COMPLEX) {
            Literal::Complex(value.get_attr(name!("real"))?.to_f64()?, value.get_attr(name!("imag"))?.to_f64()?)
        } else if class.is(&tuple::TUPLE) || class.is(&set::FROZENSET) {
            if depth == MAX_CONSTANT_DEPTH {
                raise!(RECURSION_ERROR, "maximum recursion depth exceeded during compilation");
            }
            let items =
                value.to_buffer()?.iter().map(|item| self.constant(item, depth + 1)).collect::<PyResult<Vec<_>>>()?;
            let items = self.arena.alloc_slice_copy(&items);
            if class.is(&tuple::TUPLE) { Literal::Tuple(items) } else { Literal::FrozenSet(items) }
        } else {
            raise!(TYPE_ERROR, "got an invalid type in Constant: {}", class.name())
        })
    }
}
