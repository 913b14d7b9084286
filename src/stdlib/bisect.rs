//! `bisect`: searching sorted sequences.

use crate::prelude::*;
use crate::types::list::ListData;
use crate::types::module::NativeModule;

pub static MODULE: NativeModule = NativeModule {
    name: "bisect",
    doc: "Search sorted sequences, and keep them sorted.",
    functions: &[FUNCTIONS],
    types: &[],
    attributes: Some(|module| {
        module.define("bisect", module.get_name(name!("bisect_right")))?;
        module.define("insort", module.get_name(name!("insort_right")))
    }),
};

/// The name that CPython's `bisect` finds these under.
pub static PRIVATE_MODULE: NativeModule = NativeModule { name: "_bisect", attributes: None, ..MODULE };

/// Where `wanted` belongs: before the items that equal it, or after them if `RIGHT`.
#[inline]
fn search<const RIGHT: bool>(
    items: &Value,
    wanted: &Value,
    low: isize,
    high: Option<isize>,
    key: Option<&Value>,
) -> PyResult<usize> {
    let Ok(mut low) = usize::try_from(low) else { raise!(VALUE_ERROR, "lo must be non-negative") };
    let mut high = high.filter(|&high| high != -1).map_or_else(|| items.len(), |high| Ok(high.max(0) as usize))?;
    if let Some(list) = items.exact::<ListData>().filter(|list| key.is_none() && high <= list.len()) {
        let items = list.borrow();
        while low < high
            && let middle = low.midpoint(high)
            && let Some(order) = items[middle].quick_order(wanted)
        {
            let is_before = if RIGHT { order.is_le() } else { order.is_lt() };
            (low, high) = std::hint::select_unpredictable(is_before, (middle + 1, high), (low, middle));
        }
    }
    while low < high {
        let middle = low.midpoint(high);
        let item = items.get_item(&middle.into())?;
        let item = key.map_or_else(|| Ok(item.clone()), |key| key.call_on(&item))?;
        let is_before =
            if RIGHT { !wanted.satisfies(Comparison::Lt, &item)? } else { item.satisfies(Comparison::Lt, wanted)? };
        (low, high) = if is_before { (middle + 1, high) } else { (low, middle) };
    }
    Ok(low)
}

fn insert<const RIGHT: bool>(
    items: &Value,
    item: Value,
    low: isize,
    high: Option<isize>,
    key: Option<&Value>,
) -> PyResult<()> {
    let wanted = key.map_or_else(|| Ok(item.clone()), |key| key.call_on(&item))?;
    let position = search::<RIGHT>(items, &wanted, low, high, key)?;
    match items.exact::<ListData>() {
        Some(list) => list.insert(position, item),
        None => items.call_method(name!("insert"), &[position.into(), item]).map(drop),
    }
}

functions! { static FUNCTIONS;
    /// The first position where `x` could go in the sorted `a[lo:hi]`. `key` is applied to the items only.
    fn bisect_left(
        a: &Value, x: &Value, lo: isize = 0, hi: Option<isize> = None, *, key: Option<&Value> = None
    ) -> usize {
        search::<false>(a, x, lo, hi, key)
    }

    /// The last position where `x` could go in the sorted `a[lo:hi]`. `key` is applied to the items only.
    fn bisect_right(
        a: &Value, x: &Value, lo: isize = 0, hi: Option<isize> = None, *, key: Option<&Value> = None
    ) -> usize {
        search::<true>(a, x, lo, hi, key)
    }

    /// Insert `x` into the sorted `a`, before any items that equal it.
    fn insort_left(a: &Value, x: Value, lo: isize = 0, hi: Option<isize> = None, *, key: Option<&Value> = None) {
        insert::<false>(a, x, lo, hi, key)
    }

    /// Insert `x` into the sorted `a`, after any items that equal it.
    fn insort_right(a: &Value, x: Value, lo: isize = 0, hi: Option<isize> = None, *, key: Option<&Value> = None) {
        insert::<true>(a, x, lo, hi, key)
    }
}
