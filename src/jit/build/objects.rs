//! Objects that stay virtual until they escape, and the words that values become then.

use super::common::*;
use crate::jit::ir::Virtual;
use crate::types::{adapters, cell, complex, dict, function, list, range, slice, str};
use crate::vm::generator::GENERATOR;

/// The most items that a virtual tuple, list or dict has.
pub const MAX_PARTS: usize = 16;

impl Recipe {
    fn ty(self) -> Ty {
        let class: &Type = match self {
            Recipe::Tuple(class)
            | Recipe::Instance(class)
            | Recipe::Error(class)
            | Recipe::SequenceIterator(class)
            | Recipe::Reversed(class) => {
                return Ty::instance(&class.class());
            }
            Recipe::Arithmetic(_) => return Ty::of_kinds(Kinds::ANY_INT),
            Recipe::Raised(..) => return Ty::of_kinds(Kinds::OBJECT),
            Recipe::Traceback => &crate::upcalls::TRACEBACK,
            Recipe::Complaint => &crate::types::tuple::TUPLE,
            Recipe::DictView(part) => part.view_type(),
            Recipe::DictIterator(part) => part.iterator_type(),
            Recipe::List => &list::LIST,
            Recipe::Dict => &dict::DICT,
            Recipe::Cell => &cell::CELL,
            Recipe::Function(_) => &function::FUNCTION,
            Recipe::Method => &function::METHOD,
            Recipe::Slice => &slice::SLICE,
            Recipe::Complex => &complex::COMPLEX,
            Recipe::Range => &range::RANGE,
            Recipe::RangeIterator => &range::RANGE_ITERATOR,
            Recipe::Enumerate => &adapters::ENUMERATE,
            Recipe::Zip => &adapters::ZIP,
            Recipe::Generator(..) | Recipe::RunningGenerator(_) | Recipe::FinishedGenerator(_) => &GENERATOR,
        };
        Ty::instance(class)
    }

    /// Where a real object holds the part at `index`; `None` if only the runtime can make such an object.
    pub fn place(self, index: usize) -> Option<Place> {
        let listed: &[Place] = match self {
            Recipe::Tuple(_) => return Some(layout::tuple_item(index)),
            Recipe::Instance(class) => {
                return Some(layout::in_record(&class.class(), layout::PAYLOAD + index * layout::WORD));
            }
            Recipe::Cell => &[layout::CELL_VALUE],
            Recipe::Method => &[layout::BOUND_FUNCTION, layout::BOUND_THIS],
            Recipe::Slice => &layout::SLICE_PARTS,
            Recipe::Complex => &[layout::REAL, layout::IMAGINARY],
            Recipe::SequenceIterator(_) => &[layout::ITERATED, layout::ITERATOR_INDEX],
            Recipe::Reversed(_) => &[layout::REVERSED, layout::REVERSED_REMAINING],
            Recipe::Enumerate => &[layout::ENUMERATED, layout::ENUMERATE_COUNT],
            _ => &[],
        };
        listed.get(index).copied()
    }
}

impl Builder {
    pub(super) fn new_object(&mut self, recipe: Recipe, parts: &[Id]) -> Id {
        let parts = parts.iter().map(|&part| self.resolve(part)).collect();
        let id = self.graph.add(BlockId(0), Kind::Virtual, &[], Rep::Word, recipe.ty());
        self.state.objects.push((id, Virtual { recipe, parts }));
        id
    }

    pub(super) fn new_tuple(&mut self, items: &[Id]) -> Id {
        match items {
            [] => self.constant(Tuple::empty().as_value()),
            _ => self.new_object(Recipe::Tuple(Kept::of(crate::types::tuple::TUPLE.as_value())), items),
        }
    }

    pub(super) fn object(&self, value: Id) -> Option<&Virtual> {
        self.state.object(self.resolve(value))
    }

    pub(super) fn recipe(&self, value: Id) -> Option<Recipe> {
        self.object(value).map(|object| object.recipe)
    }

    /// The items of a virtual tuple or list.
    pub(super) fn virtual_items(&self, value: Id) -> Option<Vec<Id>> {
        self.object(value).filter(|it| matches!(it.recipe, Recipe::Tuple(_) | Recipe::List)).map(|it| it.parts.to_vec())
    }

    /// A part of an object, whether it is virtual or real.
    pub(super) fn part(&mut self, object: Id, index: usize, place: Place, ty: Ty) -> Id {
        match self.object(object) {
            Some(object) => object.parts[index],
            None => self.load(place, object, ty),
        }
    }

    /// Change a part of an object if that is virtual and can stay so, and say whether it was.
    pub(super) fn set_virtual_part(&mut self, object: Id, index: usize, value: Id) -> Step<bool> {
        let object = self.resolve(object);
        let value = self.resolve(value);
        // An exit makes the frames in order, and a raised exception with the one that handles it.
        let is_unfit = |(id, part): &(Id, Virtual)| *id == object || matches!(part.recipe, Recipe::Raised(..));
        if self.state.objects_in(&[value]).iter().any(is_unfit) {
            self.word(object)?;
        }
        if self.object(object).is_none() {
            return Ok(false);
        }
        let old = std::mem::replace(&mut self.state.object_mut(object).parts[index], value);
        self.let_go(old);
        self.state.has_acted = true;
        Ok(true)
    }

    /// Change a part that is a number, or a value that needs no release.
    pub(super) fn set_count(&mut self, object: Id, index: usize, place: Place, number: Id) -> Flow {
        if self.set_virtual_part(object, index, number)? { Ok(()) } else { self.store(place, object, number, None) }
    }

    /// The value as the interpreter holds it. If that makes an object, it is the value from now on.
    pub(super) fn word(&mut self, value: Id) -> Step<Id> {
        let (value, ty) = (self.resolve(value), self.ty(value));
        let node = &self.graph[value];
        match (node.kind, node.rep) {
            (Kind::Virtual, _) => return self.materialise(value),
            (_, Rep::Word) => return Ok(value),
            (Kind::Convert | Kind::Unbox, _) if self.graph[node.inputs[0]].rep == Rep::Word => {
                let source = node.inputs[0];
                if !self.graph[source].is_counted() || ty.kinds.may_be(Kinds::ON_HEAP) {
                    return Ok(source);
                }
            }
            _ => {}
        }
        if let Some(known) = self.known(value) {
            return Ok(self.word_constant(&known));
        }
        let word = self.pure(Kind::Convert, &[value], Rep::Word, ty);
        if self.graph[value].rep != Rep::Char && ty.kinds.may_be(Kinds::ON_HEAP) {
            self.replace(value, word);
        }
        Ok(word)
    }

    pub(super) fn words(&mut self, values: &[Id]) -> Step<Vec<Id>> {
        values.iter().map(|&value| self.word(value)).collect()
    }

    fn materialise(&mut self, value: Id) -> Step<Id> {
        let Virtual { recipe, parts } = self.state.object(value).ok_or(Stop::Abandon)?.clone();
        let real = match recipe {
            Recipe::RunningGenerator(routine) => {
                routine.routine().jit.is_not_inlined.set(true);
                return Err(Stop::Abandon);
            }
            Recipe::Raised(..) => return self.give_up_catching(),
            Recipe::Function(routine) if parts[1..].iter().all(|&part| self.kinds(part) == Kinds::NONE) => {
                self.allocate_function(routine, parts[0])?
            }
            _ if recipe.place(0).is_some() => self.allocate(recipe, &parts)?,
            _ => {
                let words = self.words(&parts)?;
                self.emit(Kind::Make(recipe), &words, Rep::Word, recipe.ty())
            }
        };
        self.state.objects.retain(|(id, _)| *id != value);
        self.replace(value, real);
        Ok(real)
    }

    fn allocate(&mut self, recipe: Recipe, parts: &[Id]) -> Step<Id> {
        let class = recipe.ty().class.ok_or(Stop::Abandon)?.class();
        let mut fields =
            Vec::from_iter(parts.iter().zip(0..).filter_map(|(&part, index)| Some((recipe.place(index)?, part))));
        let mut end = layout::PAYLOAD + parts.len() * layout::WORD;
        if let Recipe::Tuple(_) = recipe {
            fields.push((layout::LEN, self.number(parts.len() as i128)));
            end = layout::tuple_item(parts.len()).offset as usize;
            if class.has_record() {
                for word in 0..class.record_size() / layout::WORD {
                    let part = if word == 0 { self.number(class.first_shape.get().into()) } else { self.missing() };
                    fields.push((layout::in_record(&class, end), part));
                    end += layout::WORD;
                }
            }
        }
        self.allocate_with(&class, end, fields)
    }

    fn allocate_function(&mut self, routine: Kept, closure: Id) -> Step<Id> {
        let class: &Type = &function::FUNCTION;
        let record = layout::PAYLOAD + size_of::<function::FunctionData>();
        let fields = vec![
            (layout::FUNCTION_ROUTINE, self.constant(&routine.value())),
            (layout::FUNCTION_CLOSURE, closure),
            (layout::FUNCTION_ANNOTATE, self.none()),
            (layout::in_record(class, record), self.number(class.first_shape.get().into())),
        ];
        self.allocate_with(class, record + class.record_size(), fields)
    }

    /// An object of `end` bytes, whose other words are zero.
    fn allocate_with(&mut self, class: &Type, end: usize, fields: Vec<(Place, Id)>) -> Step<Id> {
        let mut inputs = vec![self.number(0); (end - layout::PAYLOAD) / layout::WORD];
        for &(place, part) in &fields {
            inputs[(place.offset as usize - layout::PAYLOAD) / layout::WORD] = match place.rep() {
                Rep::Word => self.word(part)?,
                Rep::Float => self.unboxed(part, Rep::Float),
                _ => self.unboxed(part, Rep::Int),
            };
        }
        inputs.insert(0, self.word_constant(class.as_value()));
        let real = self.emit(Kind::Allocate, &inputs, Rep::Word, Ty::instance(class));
        fields.into_iter().for_each(|(place, part)| self.remember(place, real, self.resolve(part)));
        Ok(real)
    }

    /// A value in another form, which its type is known to allow without a check.
    pub(super) fn unboxed(&mut self, value: Id, rep: Rep) -> Id {
        let (value, ty) = (self.resolve(value), self.ty(value));
        let node = &self.graph[value];
        let from = node.rep;
        let is_converted = node.kind == Kind::Convert;
        match self.known(value) {
            Some(known) if rep == Rep::Float => return self.float_constant(known.as_f64().unwrap_or_default()),
            Some(known) if from == Rep::Word => return self.constant(&known),
            _ if from == rep => return value,
            _ if is_converted && from == Rep::Word && self.graph[node.inputs[0]].rep == rep => {
                let source = node.inputs[0];
                // The number may have had this very word for its successor.
                if self.resolve(source) == source {
                    self.learn(source, ty);
                }
                return source;
            }
            _ => {}
        }
        let converted = self.pure(Kind::Convert, &[value], rep, ty);
        if from == Rep::Word && ty.kinds.within(Kinds::IMMEDIATE) {
            self.replace(value, converted);
        }
        converted
    }

    pub(super) fn is_text(&self, value: Id) -> bool {
        self.ty(value).is(&str::STR)
    }
}
