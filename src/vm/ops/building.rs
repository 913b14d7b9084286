//! Building containers and strings, and taking sequences apart.

use super::common::*;
use crate::compile::Conversion;
use crate::types::dict::DictData;
use crate::types::list::ListData;
use crate::types::set::{Set, SetData};
use crate::types::slice::SliceData;
use crate::types::template::{InterpolationData, TemplateData};
use crate::types::tuple::TupleData;

fn iterate_to_unpack(value: &Value) -> PyResult<crate::protocol::Iter> {
    if !value.is_iterable() {
        raise!(TYPE_ERROR, "cannot unpack non-iterable {} object", value.type_name());
    }
    value.iter()
}

general! {
    fn tuple(cx, BuildTuple { len }) {
        let tuple = Tuple::collect(cx.pop_many(len as usize))?;
        cx.push(tuple)
    }

    fn list(cx, BuildList { len }) {
        let list = List::collect(cx.pop_many(len as usize))?;
        cx.push(list)
    }

    fn set(cx, BuildSet { len }) {
        let set = Set::new();
        cx.pop_many(len as usize).try_for_each(|item| set.add(item))?;
        cx.push(set)
    }

    fn dict(cx, BuildDict { len }) {
        let dict = Dict::new();
        let mut items = cx.pop_many(2 * len as usize);
        dict.table.borrow_mut().reserve(len as usize)?;
        while let (Some(key), Some(value)) = (items.next(), items.next()) {
            dict.insert(key, value)?;
        }
        drop(items);
        cx.push(dict)
    }

    fn slice(cx) {
        let step = cx.pop();
        let stop = cx.pop();
        let start = cx.pop();
        cx.push(Ref::alloc(SliceData { start, stop, step }))
    }

    fn string(cx, BuildString { len }) {
        let joined = Str::concat(&cx.pop_many(len as usize))?;
        cx.push(joined)
    }

    fn format(cx, Format { conversion, spec }) {
        let spec = if spec { cx.pop().str()? } else { name!("").clone() };
        let value = match (conversion, cx.pop()) {
            (Conversion::None, value) => value,
            (Conversion::Str, value) => value.str()?.into(),
            (Conversion::Repr, value) => value.repr()?.into(),
            (Conversion::Ascii, value) => crate::types::str::ascii(&value)?.into(),
        };
        cx.push(value.format(&spec)?)
    }

    fn interpolation(cx, BuildInterpolation { conversion }) {
        let (format_spec, expression, value) = (cx.pop(), cx.pop(), cx.pop());
        cx.push(Ref::alloc(InterpolationData { value, expression, conversion, format_spec }))
    }

    fn template(cx) {
        let template = TemplateData { strings: Tuple::clone(cx.peek_as(2)), interpolations: Tuple::clone(cx.peek_as(1)) };
        cx.discard(2);
        cx.push(Ref::alloc(template))
    }

    fn list_append(cx, ListAppend { depth, .. }) {
        let [value] = cx.sources()?;
        cx.peek_as::<ListData>(depth).push(value)
    }

    fn set_add(cx, SetAdd { depth, .. }) {
        let [value] = cx.sources()?;
        cx.peek_as::<SetData>(depth).add(value)
    }

    fn dict_insert(cx, DictInsert { depth, .. }) {
        let [key, value] = cx.sources()?;
        cx.peek_as::<DictData>(depth).insert(key, value)
    }

    fn list_extend(cx) {
        let iterable = cx.pop();
        if !iterable.is_iterable() {
            raise!(TYPE_ERROR, "Value after * must be an iterable, not {}", iterable.type_name());
        }
        cx.peek_as::<ListData>(1).extend(&iterable)
    }

    fn set_update(cx) {
        let iterable = cx.pop();
        cx.peek_as::<SetData>(1).update(&iterable)
    }

    fn dict_update(cx) {
        let mapping = cx.pop();
        cx.peek_as::<DictData>(1).merge(&mapping).map_err(|error| match error.is(&exc::ATTRIBUTE_ERROR) {
            true => error!(TYPE_ERROR, "'{}' object is not a mapping", mapping.type_name()),
            false => error,
        })
    }

    fn list_to_tuple(cx) {
        let tuple = Tuple::from_iterable(&cx.pop())?;
        cx.push(tuple)
    }

    fn unpack(cx, Unpack { len, .. }) {
        let [sequence] = cx.sources()?;
        let mut items = iterate_to_unpack(&sequence)?;
        for got in 0..len {
            let item = items.try_next()?;
            cx.push(
                item.ok_or_else(|| error!(VALUE_ERROR, "not enough values to unpack (expected {len}, got {got})"))?,
            )?;
        }
        if items.try_next()?.is_some() {
            let is_sized = sequence.exact::<ListData>().is_some()
                || sequence.exact::<TupleData>().is_some()
                || sequence.exact::<DictData>().is_some();
            let got = if is_sized { format!(", got {}", sequence.len()?) } else { String::new() };
            raise!(VALUE_ERROR, "too many values to unpack (expected {len}{got})");
        }
        cx.top_mut(len as usize).reverse();
        Ok(())
    }

    fn unpack_star(cx, UnpackStar { before, after }) {
        let sequence = cx.pop();
        let before = before as usize;
        let after = after as usize;
        if !sequence.is_iterable() {
            iterate_to_unpack(&sequence)?;
        }
        let mut items = sequence.to_buffer()?;
        if items.len() < before + after {
            raise!(
                VALUE_ERROR,
                "not enough values to unpack (expected at least {}, got {})",
                before + after,
                items.len()
            );
        }
        items.drain(items.len() - after..).rev().try_for_each(|item| cx.push(item))?;
        let rest = List::new();
        cx.push(&rest)?;
        items.drain(..before).rev().try_for_each(|item| cx.push(item))?;
        *rest.borrow_mut() = items;
        Ok(())
    }
}
