//! `list.sort`.
//!
//! Keys that are all ints, floats, strings or tuples of them have a total order that runs no Python
//! code, and go to `uniform`. Any others go to `merge`, which trusts nothing about the comparison.
//! Both work out an order of positions, so an error leaves the list as it was.

mod gallop;
mod merge;
mod uniform;

use crate::object::buffer::{LOOKAHEAD, append_with, filled_with, make_room, prefetch};
use crate::prelude::*;

impl List {
    pub fn sort(&self, key: Option<&Value>, reverse: bool) -> PyResult<()> {
        // Callbacks see an empty list, and whatever they put in it is thrown away.
        let mut items = self.items.replace(Buffer::new_in(Heap));
        let sorted = sort(&mut items, key, reverse);
        if key.is_some() {
            // What the keys' finalizers do to the list counts as well.
            crate::object::run_finalizers();
        }
        let was_modified = self.items.replace(items).capacity() != 0;
        sorted?;
        if was_modified {
            raise!(VALUE_ERROR, "list modified during sort");
        }
        Ok(())
    }
}

fn sort(items: &mut Buffer<Value>, key: Option<&Value>, reverse: bool) -> PyResult<()> {
    let mut keys = key.map(|key| keys_of(items, key)).transpose()?;
    if items.len() < 2 {
        return Ok(());
    }
    // Reversing before and after keeps equal items in their order.
    if reverse {
        items.reverse();
        keys.iter_mut().for_each(|keys| keys.reverse());
    }
    let sorted = sort_ascending(items, keys.as_deref());
    if reverse {
        items.reverse();
    }
    sorted
}

fn keys_of(items: &[Value], key: &Value) -> PyResult<Buffer<Value>> {
    let mut keys = Buffer::new_in(Heap);
    make_room(&mut keys, items.len())?;
    for (index, item) in items.iter().enumerate() {
        check_interrupt()?;
        prefetch(items.get(index + LOOKAHEAD));
        keys.push(key.call_on(item)?);
    }
    Ok(keys)
}

fn sort_ascending(items: &mut Buffer<Value>, keys: Option<&[Value]>) -> PyResult<()> {
    if keys.is_none() && items.iter().all(|item| item.as_pooled().is_some()) {
        return uniform::sort_ints(items);
    }
    let keys = keys.unwrap_or(items);
    let rows = rows_as_tuples(keys)?;
    if let Some(ranked) = uniform::rank(rows.as_deref().unwrap_or(keys))? {
        return permute(items, |index| ranked[index].position);
    }
    let mut order = filled_in_stretches(keys.len(), |position| position)?;
    merge::sort(&mut order, |left, right| {
        check_interrupt()?;
        keys[left].satisfies(Comparison::Lt, &keys[right])
    })?;
    permute(items, |index| order[index])
}

/// Short lists sort as the tuples of their items do.
fn rows_as_tuples(keys: &[Value]) -> PyResult<Option<Buffer<Value>>> {
    if !keys.iter().all(|key| key.exact::<super::ListData>().is_some_and(|row| row.len() <= 4)) {
        return Ok(None);
    }
    let mut rows = Buffer::new_in(Heap);
    make_room(&mut rows, keys.len())?;
    keys.iter().try_for_each(|key| Tuple::from_iterable(key).map(|row| rows.push(row.into())))?;
    Ok(Some(rows))
}

/// Like [`filled_with`], with a look for Ctrl-C now and then.
#[inline(always)]
fn filled_in_stretches<T>(len: usize, mut item: impl FnMut(usize) -> T) -> PyResult<Buffer<T>> {
    const STRETCH: usize = 1 << 16;
    let mut buffer = Buffer::new_in(Heap);
    make_room(&mut buffer, len)?;
    for start in (0..len).step_by(STRETCH) {
        check_interrupt()?;
        append_with(&mut buffer, STRETCH.min(len - start), |index| item(start + index))?;
    }
    Ok(buffer)
}

fn permute(items: &mut Buffer<Value>, source: impl Fn(usize) -> usize) -> PyResult<()> {
    let old = items.as_mut_slice();
    // Moving items saves counting references, but cannot be stopped halfway.
    *items = if old.len() <= 1 << 21 {
        filled_with(old.len(), |index| std::mem::take(&mut old[source(index)]))?
    } else {
        filled_in_stretches(old.len(), |index| old[source(index)].clone())?
    };
    Ok(())
}
