//! The live views that `keys`, `values` and `items` give. The first and the last act like sets.

use super::iterator::{DictIterator, Part};
use crate::prelude::*;
use crate::types::sequence::{show_items, show_once};
use crate::types::set::{Set, SetData};
use crate::types::tuple::TupleData;

pub struct ViewData {
    pub dict: Dict,
    pub part: Part,
}

pub type View = Ref<ViewData>;

payload!(ViewData, DICT_KEYS, trace: dict);

macro_rules! set_like_views {
    ($($(#[doc = $doc:literal])* $ty:ident = $name:literal)*) => {
        py_type! {$(
            $(#[doc = $doc])*
            pub static $ty: ViewData = $name {
                flags: UNHASHABLE,
                methods: [METHODS, SET_METHODS],
                slots: {
                    len: View::len,
                    iter: View::iter,
                    repr: View::repr,
                    contains: View::contains,
                    compare: compare,
                    binary[Sub]: |left, right| combine(left, right, Set::difference_update),
                    binary[Or]: |left, right| combine(left, right, Set::update),
                    binary[Xor]: symmetric_difference,
                    binary[And]: intersection,
                },
            }
        )*}
    };
}

set_like_views! {
    /// A live view of a dict's keys.
    DICT_KEYS = "dict_keys"
    /// A live view of a dict's pairs of key and value.
    DICT_ITEMS = "dict_items"
}

py_type! {
    /// A live view of a dict's values.
    pub static DICT_VALUES: ViewData = "dict_values" {
        methods: [METHODS],
        slots: { len: View::len, iter: View::iter, repr: View::repr },
    }
}

impl View {
    #[inline]
    pub fn new(class: &Type, dict: &Dict, part: Part) -> View {
        Ref::alloc_as(class, ViewData { dict: dict.clone(), part })
    }

    fn len(&self) -> PyResult<usize> {
        Ok(self.dict.len())
    }

    fn iter(&self) -> PyResult {
        Ok(DictIterator::forwards(&self.dict, self.part).into())
    }

    fn repr(&self) -> PyResult<Str> {
        let show = || show_items([&format!("{}([", self.ty().name()), "])"], self.as_value().to_buffer()?);
        show_once(self.as_value(), "...", show)
    }

    fn contains(&self, item: &Value) -> PyResult<bool> {
        match (self.part, item.cast::<TupleData>().map(|pair| pair.items())) {
            (Part::Keys, _) => self.dict.contains(item),
            (_, Some([key, value])) => self.dict.get(key)?.map_or(Ok(false), |found| found.equals(value)),
            _ => Ok(false),
        }
    }
}

fn as_set_like(value: &Value) -> Option<&View> {
    value.cast().filter(|view: &&View| view.part != Part::Values)
}

/// Whether `container` gives the answer `wanted` when it is asked about each of the items.
fn answers_all(container: &Value, items: &Value, wanted: bool) -> PyResult<bool> {
    for item in items.iter()? {
        if container.contains(&item?)? != wanted {
            return Ok(false);
        }
    }
    Ok(true)
}

fn compare(view: &Value, other: &Value, op: Comparison) -> PyResult {
    if other.cast::<SetData>().is_none() && as_set_like(other).is_none() {
        return Ok(Value::NOT_IMPLEMENTED);
    }
    let len = view.len()?;
    let other_len = other.len()?;
    match op {
        Comparison::Eq | Comparison::Ne => op.by_equality(|| Ok(len == other_len && answers_all(other, view, true)?)),
        Comparison::Lt | Comparison::Le => Ok((op.holds(&len, &other_len) && answers_all(other, view, true)?).into()),
        Comparison::Gt | Comparison::Ge => Ok((op.holds(&len, &other_len) && answers_all(view, other, true)?).into()),
    }
}

fn combine(left: &Value, right: &Value, change: fn(&Set, &Value) -> PyResult<()>) -> PyResult {
    let keys_of = left.cast().filter(|view: &&View| view.part == Part::Keys && view.dict.is_exact());
    let set = Set::of(keys_of.map_or(left, |view| view.dict.as_value()))?;
    change(&set, right).map(|()| set.into())
}

fn symmetric_difference(left: &Value, right: &Value) -> PyResult {
    let items = |value| as_set_like(value).filter(|view| view.part == Part::Items);
    let (Some(left), Some(right)) = (items(left), items(right)) else {
        return combine(left, right, Set::symmetric_difference_update);
    };
    // The pairs that both have need not be hashable.
    let unmatched = left.dict.copy()?;
    let set = Set::new();
    for (key, value) in right.dict.iter() {
        match unmatched.get(&key)? {
            Some(found) if found.equals(&value)? => drop(unmatched.remove(&key)?),
            _ => set.add((key, value).into())?,
        }
    }
    unmatched.iter().try_for_each(|pair| set.add(pair.into()))?;
    Ok(set.into())
}

fn intersection(left: &Value, right: &Value) -> PyResult {
    let (mut view, mut other) = if as_set_like(left).is_some() { (left, right) } else { (right, left) };
    if other.exact::<SetData>().is_some() && view.len()? <= other.len()? {
        return other.call_method(name!("intersection"), std::slice::from_ref(view));
    } else if as_set_like(other).is_some() && other.len()? > view.len()? {
        (view, other) = (other, view);
    }
    let set = Set::new();
    for item in other.iter()? {
        let item = item?;
        if view.contains(&item)? {
            set.add(item)?;
        }
    }
    Ok(set.into())
}

methods! { static METHODS;
    /// An iterator from the newest entry to the oldest.
    fn __reversed__(view: &View) -> DictIterator { Ok(DictIterator::backwards(&view.dict, view.part)) }
    /// A read-only proxy of the dict.
    @getter fn mapping(view: &View) -> Value { Ok(super::proxy(view.dict.to_value())) }
}

methods! { static SET_METHODS;
    /// Whether the view and an iterable have no item in common.
    fn isdisjoint(view: &Value, other: &Value, /) -> bool {
        let is_set_like = other.cast::<SetData>().is_some() || as_set_like(other).is_some();
        match is_set_like && other.len()? > view.len()? {
            true => answers_all(other, view, false),
            false => answers_all(view, other, false),
        }
    }
}
