//! Iterators over groups of neighbouring items.

use std::cell::Cell;

use smallvec::SmallVec;

use super::{Next, Source};
use crate::prelude::*;
use crate::types::object::refuse_keywords;

pub struct Pairwise {
    source: Source,
    previous: Field<Option<Value>>,
}

pub struct Batched {
    source: Source,
    size: usize,
    is_strict: bool,
}

pub struct GroupBy {
    iterator: Value,
    function: Option<Value>,
    /// The item that has been read and not handed out, and its key.
    item: Field<Option<Value>>,
    item_key: Field<Option<Value>>,
    group_key: Field<Option<Value>>,
    /// Counts the groups. Only the latest yields items.
    group_number: Cell<u64>,
}

struct Group {
    parent: Ref<GroupBy>,
    key: Value,
    number: u64,
}

payload!(Pairwise, PAIRWISE, trace: source, previous);
payload!(Batched, BATCHED, trace: source);
payload!(GroupBy, GROUPBY, trace: iterator, function, item, item_key, group_key);
payload!(Group, GROUP, trace: parent, key);

impl Pairwise {
    fn next(&self) -> Next {
        let pull = || self.source.next().inspect_err(|_| self.source.close());
        if self.previous.get().is_none() {
            self.previous.set(pull()?);
        }
        let Some(first) = self.previous.get() else { return Ok(None) };
        let second = pull()?;
        self.previous.set(second.clone());
        Ok(second.map(|second| (first, second).into()))
    }
}

impl Batched {
    fn next(&self) -> Next {
        let mut batch = SmallVec::<[Value; 16]>::new();
        while batch.len() < self.size
            && let Some(item) = self.source.next().inspect_err(|_| self.source.close())?
        {
            batch.try_reserve(1).map_err(|_| Error::memory())?;
            batch.push(item);
        }
        if self.is_strict && (1..self.size).contains(&batch.len()) {
            raise!(VALUE_ERROR, "batched(): incomplete batch");
        }
        (!batch.is_empty()).then(|| Ok(Tuple::collect(batch)?.into())).transpose()
    }
}

impl GroupBy {
    /// The key of the waiting item, which is read first if there is none.
    fn peek(&self) -> Next {
        if let Some(key) = self.item_key.get() {
            return Ok(Some(key));
        }
        let Some(item) = self.iterator.next_item()? else { return Ok(None) };
        let key = self.function.as_ref().map_or_else(|| Ok(item.clone()), |function| function.call_on(&item))?;
        self.item.set(Some(item));
        self.item_key.set(Some(key.clone()));
        Ok(Some(key))
    }

    fn take(&self) -> Option<Value> {
        self.item_key.set(None);
        self.item.take()
    }
}

fn next_group(this: &Ref<GroupBy>) -> Next {
    this.group_number.update(|number| number + 1);
    while let Some(key) = this.peek()? {
        if !this.group_key.get().map_or(Ok(false), |old| old.equals(&key))? {
            this.group_key.set(Some(key.clone()));
            let group = Group { parent: this.clone(), key: key.clone(), number: this.group_number.get() };
            return Ok(Some((key, Ref::alloc(group)).into()));
        }
        this.take();
    }
    Ok(None)
}

fn next_in_group(group: &Ref<Group>) -> Next {
    let key = if group.number == group.parent.group_number.get() { group.parent.peek()? } else { None };
    Ok(if key.map_or(Ok(false), |key| group.key.equals(&key))? { group.parent.take() } else { None })
}

py_type! {
    /// Pairs of a key and an iterator over a run of items that have that key.
    pub static GROUPBY: GroupBy = "itertools.groupby" {
        flags: SUBCLASSABLE,
        methods: [GROUPBY_METHODS],
        slots: { iter: Value::itself, next: next_group },
    }

    /// An iterator over one run of a `groupby`.
    static GROUP: Group = "itertools._grouper" {
        slots: { iter: Value::itself, next: next_in_group },
    }
}

methods! { static GROUPBY_METHODS;
    /// Group an iterable by its items, or by what `key` makes of them.
    fn __new__(class: &Type, iterable: &Value, key: Option<Value> = None) -> Ref<GroupBy> {
        let (iterator, (item, item_key, group_key, group_number)) = (iterable.get_iter()?, Default::default());
        Ok(Ref::alloc_as(class, GroupBy { iterator, function: key, item, item_key, group_key, group_number }))
    }
}

iterator_type! {
    /// Each item paired with the one after it.
    PAIRWISE: Pairwise = "itertools.pairwise", Pairwise::next;
    /// Pair the items of an iterable.
    fn __new__(class: &Type, iterable: &Value, /, **keywords) -> Ref<Pairwise> {
        refuse_keywords(class, &PAIRWISE, keywords)?;
        Ok(Ref::alloc_as(class, Pairwise { source: Source::of(iterable)?, previous: Field::new(None) }))
    }
}

iterator_type! {
    /// Tuples of `n` items each. The last may be shorter, unless `strict` forbids it.
    BATCHED: Batched = "itertools.batched", Batched::next;
    /// Batch the items of an iterable.
    fn __new__(class: &Type, iterable: &Value, n: isize, *, strict: bool = false) -> Ref<Batched> {
        let Ok(size @ 1..) = usize::try_from(n) else { raise!(VALUE_ERROR, "n must be at least one") };
        Ok(Ref::alloc_as(class, Batched { source: Source::of(iterable)?, size, is_strict: strict }))
    }
}
