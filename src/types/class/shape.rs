//! Where an instance keeps its own attributes.
//!
//! Instances that were given the same names in the same order share a *shape*, which says which
//! word of the record holds each. A class's shapes form a tree: adding an attribute moves an
//! instance to a child of its shape. Anything unusual (no room, a deletion, a look at `__dict__`)
//! moves the attributes into a real dict. They move back, once, if the script has let go of that.
//!
//! Most classes are *regular*: no instance has had a dict. Compiled code can then often do without a look at the
//! shape, so whatever would make that wrong is reported as a change of the class.

use crate::object::Mark;
use crate::prelude::*;
use crate::types::dict::DictData;

const MAX_CAPACITY: u32 = 48;
const MAX_SHAPES: usize = 512;

pub struct Shape {
    /// The shape before the last attribute was added, and that attribute. A root has neither.
    origin: Option<(u32, Str)>,
    len: u32,
    /// How many attributes the instances have room for.
    capacity: u32,
    children: Vec<u32>,
    /// The [`bit_for`] each of its names. Most that are asked for are the class's, and this spares them the search.
    names: u128,
}

#[inline(always)]
fn bit_for(name: &Str) -> u128 {
    1 << (name.hash() >> 8 & 127)
}

impl Shape {
    fn adds(&self, name: &Str) -> bool {
        self.origin.as_ref().is_some_and(|(_, last)| last == name)
    }
}

pub enum Storage {
    Shaped(u32),
    Dict(Dict),
}

/// How the object holds its attributes, if it takes any.
#[inline]
pub fn storage(object: &Value) -> Option<Storage> {
    let word = object.record().first().filter(|_| object.ty().has(flag::HAS_DICT))?.get();
    Some(match word.downcast::<DictData>() {
        Ok(dict) => Storage::Dict(dict),
        Err(shape) => Storage::Shaped(shape.as_pooled()? as u32),
    })
}

impl Type {
    /// Give later instances room for `capacity` attributes.
    pub fn expect_attributes(&self, capacity: usize) {
        let mut shapes = self.class().shapes.borrow_mut();
        let capacity = capacity.min(MAX_CAPACITY as usize) as u32;
        crate::upcalls::report_change(self.as_value().bits());
        self.set_first_shape(shapes.len() as u32, capacity);
        shapes.push(Shape { origin: None, len: 0, capacity, children: Vec::new(), names: 0 });
    }

    /// The word of the record in which instances of `shape` hold `name`.
    pub fn word_of(&self, shape: u32, name: &Str) -> Option<usize> {
        let shapes = self.class().shapes.borrow();
        let mut shape = shapes.get(shape as usize).filter(|shape| shape.names & bit_for(name) != 0)?;
        while let Some((parent, last)) = &shape.origin {
            if last.is(name) || !name.is_interned() && last == name {
                return Some(self.member_count() + shape.len as usize);
            }
            shape = &shapes[*parent as usize];
        }
        None
    }

    /// The shape that adding `name` to `shape` has led to before, and the word that holds it.
    pub fn known_shape_with(&self, shape: u32, name: &Str) -> Option<(u32, usize)> {
        let shapes = self.class().shapes.borrow();
        let child = shapes.get(shape as usize)?.children.iter().find(|&&child| shapes[child as usize].adds(name))?;
        Some((*child, self.member_count() + shapes[*child as usize].len as usize))
    }

    /// The same, or else a new shape if there is room.
    pub fn shape_with(&self, shape: u32, name: &Str) -> Option<(u32, usize)> {
        self.known_shape_with(shape, name).or_else(|| {
            let mut shapes = self.class().shapes.borrow_mut();
            let child = Some(shapes.len()).filter(|&count| count < MAX_SHAPES)? as u32;
            let &Shape { len, capacity, names, .. } = shapes.get(shape as usize).filter(|it| it.len < it.capacity)?;
            let origin = Some((shape, name.interned().ok()?));
            if shapes.iter().any(|other| other.len == len + 1) || self.lookup(name).is_some() {
                crate::upcalls::report_change(self.as_value().bits());
            }
            shapes[shape as usize].children.push(child);
            shapes.push(Shape { origin, len: len + 1, capacity, children: Vec::new(), names: names | bit_for(name) });
            Some((child, self.member_count() + len as usize + 1))
        })
    }

    /// The word that holds `name` or else `MISSING`, in every instance.
    #[cfg(feature = "jit")]
    pub fn settled_word(&self, name: &Str) -> Option<usize> {
        let shapes = self.class().shapes.borrow();
        let len = shapes.iter().find(|shape| shape.adds(name)).filter(|_| self.class().is_regular.get())?.len;
        let agrees = |shape: &Shape| shape.capacity >= len && (shape.len != len || shape.adds(name));
        shapes.iter().all(agrees).then(|| self.member_count() + len as usize)
    }

    /// Whether no instance hides this attribute of the class behind one of its own.
    #[cfg(feature = "jit")]
    pub fn is_never_hidden(&self, name: &Str) -> bool {
        self.class().is_regular.get() && !self.class().shapes.borrow().iter().any(|shape| shape.adds(name))
    }

    /// An instance has a dict.
    pub fn become_irregular(&self) {
        if self.is_heap() && self.class().is_regular.replace(false) {
            crate::upcalls::report_change(self.as_value().bits());
        }
    }

    /// An instance of `shape` had no room for one more attribute, so give later ones more.
    fn outgrown(&self, shape: u32) {
        let shapes = self.class().shapes.borrow();
        let (Some(full), Some(root)) = (shapes.get(shape as usize), shapes.get(self.first_shape.get() as usize)) else {
            return;
        };
        let len = full.len as usize;
        let capacity = root.capacity;
        drop(shapes);
        if len == capacity as usize && capacity < MAX_CAPACITY {
            self.expect_attributes(len + 2);
        }
    }
}

pub fn get(object: &Value, name: &Str) -> PyResult<Option<Value>> {
    match storage(object) {
        Some(Storage::Shaped(shape)) => Ok(object.ty().word_of(shape, name).map(|word| object.record()[word].get())),
        Some(Storage::Dict(dict)) => dict.get_hashed(name.hash(), name.as_value()),
        None => Ok(None),
    }
}

/// Set an attribute of an object whose type has `HAS_DICT`.
pub fn set(object: &Value, name: &Str, value: Value) -> PyResult<()> {
    let class = object.ty();
    let record = object.record();
    if let Some(Storage::Shaped(shape)) = storage(object).filter(|_| name.is_exact()) {
        if let Some(word) = class.word_of(shape, name) {
            record[word].set(value);
            return Ok(());
        }
        if let Some((shape, word)) = class.shape_with(shape, name) {
            record[0].set(Value::counter(shape.into()));
            record[word].set(value);
            return Ok(());
        }
        class.outgrown(shape);
    }
    dict_of(object).insert_hashed(name.hash(), name.to_value(), value)
}

/// The names of the attributes that instances of `shape` have, in order.
pub fn names(class: &Type, shape: u32) -> Vec<Str> {
    let shapes = class.class().shapes.borrow();
    let origin = |shape: u32| shapes.get(shape as usize).and_then(|shape| shape.origin.clone());
    let mut names: Vec<_> =
        std::iter::successors(origin(shape), |(parent, _)| origin(*parent)).map(|(_, name)| name).collect();
    names.reverse();
    names
}

/// How many attributes instances of `shape` have room for.
pub fn capacity(class: &Type, shape: u32) -> u32 {
    class.class().shapes.borrow().get(shape as usize).map_or(0, |shape| shape.capacity)
}

/// The `__dict__` of an object whose type has `HAS_DICT`.
pub fn dict_of(object: &Value) -> Dict {
    let shape = match storage(object) {
        Some(Storage::Dict(dict)) => return dict,
        Some(Storage::Shaped(shape)) => shape,
        None => return Dict::new(),
    };
    object.ty().become_irregular();
    let dict = Dict::new();
    let record = object.record();
    for (name, word) in names(object.ty(), shape).into_iter().zip(&record[1 + object.ty().member_count()..]) {
        let inserted = dict.insert_hashed(name.hash(), name.into(), word.replace(Value::MISSING));
        inserted.unwrap_or_else(|_| crate::upcalls::out_of_memory());
    }
    record[0].set(dict.to_value());
    dict
}

/// Move the attributes out of a dict that only the instance refers to, as after `copy` or `vars`. It is done once,
/// since a script that looks again will go on looking.
pub fn regain(object: &Value) -> Option<()> {
    let header = object.header().filter(|header| object.ty().is_heap() && !header.has(Mark::Reshaped))?;
    let class = object.ty();
    let record = object.record();
    let is_private = |word: &Value| word.exact::<DictData>().is_some_and(|dict| dict.header().is_unique());
    record.first().filter(|word| class.has(flag::HAS_DICT) && word.lend(is_private))?;
    header.mark(Mark::Reshaped, true);
    let dict = dict_of(object);
    let words = &record[1 + class.member_count()..];
    let is_fit = |root: &Shape| root.origin.is_none() && root.capacity as usize == words.len();
    let root = class.class().shapes.borrow().iter().rposition(is_fit).filter(|_| !dict.table.borrow().is_watched)?;
    let mut names = dict.iter().map(|(name, _)| name);
    let shape = names.try_fold(root as u32, |shape, name| Some(class.shape_with(shape, name.exact()?)?.0))?;
    words.iter().zip(dict.iter()).for_each(|(word, (_, value))| word.set(value));
    record[0].set(Value::counter(shape.into()));
    Some(())
}

/// Assign to `__dict__`.
pub fn set_dict(object: &Value, dict: Dict) {
    dict_of(object);
    object.record().first().filter(|_| object.ty().has(flag::HAS_DICT)).inspect(|word| word.set(dict.into()));
}
