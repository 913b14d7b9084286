//! Draws objects and the heap as they lie in memory, for people who want to see how an interpreter works.

mod contents;
mod numbers;

use std::cmp::Reverse;

use super::interactive::{brief, grouped};
use super::{Failure, Interpreter};
use crate::compile::Mode;
use crate::object::{TypeData, census, collect_cycles, heap};
use crate::prelude::*;
use crate::types::float::FLOAT;
use crate::types::int::IntView;
use crate::types::range::{RangeData, Rest};
use crate::vm::Thread;

const MAX_TYPES: usize = 15;

/// A label with branches under it, drawn.
fn tree(label: impl Into<String>, branches: impl IntoIterator<Item = String>) -> String {
    let mut drawn = label.into();
    let mut branches = branches.into_iter().peekable();
    while let Some(branch) = branches.next() {
        let (fork, trunk) = if branches.peek().is_some() { ("\n├─ ", "\n│  ") } else { ("\n└─ ", "\n   ") };
        drawn.extend([fork, &branch.replace('\n', trunk)]);
    }
    drawn
}

fn list(label: &str, items: impl IntoIterator<Item = String>) -> String {
    let items = Vec::from_iter(items).join(", ");
    format!("{label}: {}", if items.is_empty() { "none" } else { &items })
}

fn names(classes: &Tuple) -> Vec<String> {
    classes.items().iter().filter_map(Value::cast::<TypeData>).map(Type::dotted_name).collect()
}

fn storage(value: &Value) -> Vec<String> {
    let Some(header) = value.header() else {
        return vec!["references: not counted".into(), "size: 8 bytes, the value word".into()];
    };
    // One reference is ours.
    let references = match header.references() - 1 {
        0 => "0, a temporary".to_owned(),
        count if count > u32::MAX.into() => "immortal".to_owned(),
        count => grouped(count as usize),
    };
    let size = value.call_special(name!("__sizeof__"), &[]).and_then(|size| size.unwrap_or_default().to_isize());
    let size = size.map_or("unknown".to_owned(), |size| format!("{} bytes", grouped(size.unsigned_abs())));
    vec![format!("references: {references}"), format!("size: {size}")]
}

/// What only some kinds of object have.
fn particulars(value: &Value) -> PyResult<Vec<String>> {
    let mut facts = if let Some(int) = IntView::of(value).filter(|_| value.as_bool().is_none()) {
        numbers::int_facts(value, int)
    } else if value.is_a(&FLOAT) {
        numbers::float_facts(value, value.to_f64()?)
    } else if value.cast::<RangeData>().is_some() {
        numbers::range_facts(value)?
    } else if let Some(rest) = Rest::from_arg(value)? {
        numbers::iterator_facts(&rest)?
    } else if let Some(text) = value.cast() {
        contents::str_facts(text)
    } else if let Some(list) = value.cast() {
        contents::list_facts(list)
    } else if let Some(dict) = value.cast() {
        contents::dict_facts(dict)?
    } else if let Some(set) = value.cast() {
        contents::set_facts(set)?
    } else if let Some(generator) = value.cast() {
        contents::generator_facts(generator)?
    } else if let Some(class) = value.cast::<TypeData>() {
        let slots = class.slot(|slots| slots.filled(class.python_operators.get()));
        vec![list("lookup order", names(&class.mro())), list("slots", slots)]
    } else {
        Vec::new()
    };
    facts.extend(contents::attributes(value)?);
    Ok(facts)
}

fn drawing(value: &Value) -> PyResult<String> {
    let class = value.ty().clone();
    let storage = storage(value);
    let particulars = particulars(value)?;
    let about_class =
        [format!("its type: {}", class.as_value().ty().dotted_name()), list("bases", names(&class.bases()))];
    let branches = [tree(format!("type: {}", class.dotted_name()), about_class)].into_iter().chain(storage);
    Ok(tree(brief(value)?, branches.chain(particulars)) + "\n")
}

fn row(count: usize, what: impl std::fmt::Display) -> String {
    format!("{:>9}  {what}", grouped(count))
}

impl Interpreter {
    /// Draw the value of an expression: its type, its reference count and size, and what lies inside it.
    pub fn inspect(&mut self, expression: &str) -> Result<String, Failure> {
        self.attempt(|main| drawing(&Interpreter::run_text(main, expression, "<input>", Mode::Eval)?))
    }

    /// Draw the live objects by type, and the free lists by size.
    pub fn describe_heap(&mut self) -> String {
        Thread::run_new(collect_cycles);
        let free_lists = Vec::from_iter(heap::free_lists());
        let mut counts = Vec::from_iter(census().iter().map(|(class, count)| (Reverse(*count), class.dotted_name())));
        counts.sort_unstable();
        let total = |counts: &[(Reverse<usize>, String)]| counts.iter().map(|(count, _)| count.0).sum();
        let (common, rare) = counts.split_at(counts.len().min(MAX_TYPES));
        let others = (!rare.is_empty()).then(|| row(total(rare), "of other types"));
        let live = common.iter().map(|(count, name)| row(count.0, name)).chain(others);
        let free = free_lists.into_iter().map(|(size, count)| row(count, format_args!("of {size} bytes")));
        let heading = format!(
            "{} live objects, in {} KB",
            grouped(total(&counts)),
            grouped(heap::pressure::bytes_in_use() / 1024)
        );
        format!("{}\n{}\n", tree(heading, live), tree("blocks on the free lists", free))
    }
}
