//! Draws objects and the heap as they lie in memory, for people who want to see how an interpreter works.

use std::cmp::Reverse;

use super::interactive::{brief, grouped};
use super::{Failure, Interpreter};
use crate::compile::Mode;
use crate::object::{TypeData, census, collect_cycles, heap};
use crate::prelude::*;
use crate::types::int::IntView;
use crate::types::range::RangeData;
use crate::vm::Thread;

/// Of a longer row of digits, only the ends are shown.
const MAX_DIGITS: u64 = 12;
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

/// The digits of an int's magnitude if each had `bits` bits.
fn digits(int: IntView, whose: &str, bits: u64) -> String {
    let word = |index: u64| u128::from(int.digits().get(index as usize).copied().unwrap_or(0));
    let digit = |index: u64| {
        let first = index * bits / 64;
        let shift = index * bits % 64;
        ((word(first + 1) << 64 | word(first)) >> shift & ((1 << bits) - 1)).to_string()
    };
    let count = int.bit_length().div_ceil(bits);
    let label = format!("{bits}-bit ({whose})");
    if count <= MAX_DIGITS {
        return list(&label, (0..count).map(digit));
    }
    list(
        &label,
        [digit(0), digit(1), "...".into(), format!("{} ({} in all)", digit(count - 1), grouped(count as usize))],
    )
}

fn int_facts(value: &Value, int: IntView) -> Vec<String> {
    let pool = Value::pool();
    let is_pooled = value.as_pooled().is_some();
    let mut about_pool = vec![match pool == (Value::SMALL_MIN..=Value::SMALL_MAX) {
        true => "bounds: -2**62 to 2**62 - 1".to_owned(),
        false => format!("bounds: {} to {}", pool.start(), pool.end()),
    }];
    about_pool.extend((pool != (-5..=256)).then(|| "for CPython's: -X int_pool=-5..256".to_owned()));
    let ours = (!is_pooled).then(|| digits(int, "ours", 64));
    let rows = ours.into_iter().chain([digits(int, "CPython", 30), digits(int, "CPython", 15)]);
    vec![
        tree(if is_pooled { "in the pool" } else { "outside the pool" }, about_pool),
        format!(
            "sign: {}",
            if int.is_zero() {
                "0"
            } else if int.negative {
                "-"
            } else {
                "+"
            }
        ),
        tree("digits, least significant first", rows),
    ]
}

fn range_facts(range: &Value) -> PyResult<Vec<String>> {
    let part = |name: &Str| range.get_attr(name);
    let mut facts = Vec::new();
    for name in [name!("start"), name!("stop"), name!("step")] {
        facts.push(format!("{name}: {}", brief(&part(name)?)?));
    }
    // `len` refuses a range longer than a word, but the index of the last item has no limit.
    let length = match range.is_true()? {
        true => {
            range.call_method(name!("index"), &[range.get_item(&(-1).into())?])?.binary(BinaryOp::Add, &1.into())?
        }
        false => 0.into(),
    };
    facts.push(format!("length: {}", brief(&length)?));
    facts.push(format!("iterator: {}", range.call_method(name!("__iter__"), &[])?.type_name()));
    Ok(facts)
}

fn drawing(value: &Value) -> PyResult<String> {
    let class = value.ty().clone();
    let storage = storage(value);
    let about_class =
        [format!("its type: {}", class.as_value().ty().dotted_name()), list("bases", names(&class.bases()))];
    let particulars = if let Some(int) = IntView::of(value).filter(|_| value.as_bool().is_none()) {
        int_facts(value, int)
    } else if value.cast::<RangeData>().is_some() {
        range_facts(value)?
    } else if let Some(class) = value.cast::<TypeData>() {
        vec![
            list("lookup order", names(&class.mro())),
            list("slots", class.slot(|slots| slots.filled(class.python_operators.get()))),
        ]
    } else {
        Vec::new()
    };
    let branches = [tree(format!("type: {}", class.dotted_name()), about_class)].into_iter().chain(storage);
    Ok(tree(brief(value)?, branches.chain(particulars)) + "\n")
}

fn row(count: usize, what: impl std::fmt::Display) -> String {
    format!("{:>9}  {what}", grouped(count))
}

impl Interpreter {
    /// Draw the value of an expression: its type, its reference count and size, and what lies inside an int, a range
    /// or a type.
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
