//! The insides of strings, containers, instances and generators.
//!
//! A `repr` may run Python code, so what is shown is copied out first.

use super::{brief, grouped, tree};
use crate::prelude::*;
use crate::syntax::Lines;
use crate::types::class::shape::{self, Storage};
use crate::types::set::Set;
use crate::vm::generator::{Generator, State};

const MAX_ROWS: usize = 8;
const MAX_BYTES: usize = 8;

/// A label over the first few of `count` rows.
fn table(label: String, count: usize, rows: impl IntoIterator<Item = PyResult<String>>) -> PyResult<String> {
    let rows = rows.into_iter().take(MAX_ROWS).collect::<PyResult<Vec<_>>>()?;
    let more = (count > rows.len()).then(|| format!("and {} more", grouped(count - rows.len())));
    Ok(tree(label, rows.into_iter().chain(more)))
}

pub fn str_facts(text: &Str) -> Vec<String> {
    let bytes = text.as_bytes();
    let start = String::from_iter(bytes.iter().take(MAX_BYTES).map(|byte| format!(" {byte:02x}")));
    let indexing = match text.positions.get().header() {
        _ if text.is_ascii() => "by offset",
        Some(_) => "by a table of offsets",
        None => "no table of offsets yet",
    };
    vec![
        format!("form: {}", if text.is_ascii() { "ASCII" } else { "UTF-8" }),
        format!("characters: {}", grouped(text.len())),
        tree(
            format!("bytes: {}", grouped(bytes.len())),
            start
                .strip_prefix(' ')
                .map(|start| format!("{start}{}", if bytes.len() > MAX_BYTES { " ..." } else { "" })),
        ),
        format!("indexed: {indexing}"),
        format!("interned: {}", if text.is_interned() { "yes" } else { "no" }),
        format!("hash: {}", text.known_hash().map_or("not asked for yet".to_owned(), |hash| hash.to_string())),
    ]
}

pub fn list_facts(list: &List) -> Vec<String> {
    let items = list.items.borrow();
    let spare = grouped(items.capacity() - items.len());
    vec![
        format!("length: {}", grouped(items.len())),
        format!("capacity: {}, so {spare} more fit", grouped(items.capacity())),
    ]
}

pub fn dict_facts(dict: &Dict) -> PyResult<Vec<String>> {
    let own = dict.table.borrow();
    let (count, len, room, slots) = (own.entries().len(), own.len(), own.room(), own.slots().len());
    let slot_of = |number| own.slots().position(|slot| slot == Some(number));
    let first = own.entries().iter().take(MAX_ROWS).enumerate();
    let first = Vec::from_iter(first.map(|(number, entry)| (number, entry.clone(), slot_of(number))));
    drop(own);
    let rows = first.into_iter().map(|(number, entry, slot)| {
        if entry.key.is_missing() {
            return Ok(format!("{number}: a hole"));
        }
        let slot = slot.map(|slot| format!(", from slot {slot}")).unwrap_or_default();
        Ok(format!("{number}: {} → {}{slot}", brief(&entry.key)?, brief(&entry.value)?))
    });
    Ok(vec![
        format!("length: {}", grouped(len)),
        format!("room before a rebuild: {}", grouped(room)),
        match slots {
            0 => "index: none, so few are scanned".to_owned(),
            _ => format!("index: {} slots", grouped(slots)),
        },
        table(format!("entries: {}", grouped(count)), count, rows)?,
    ])
}

pub fn set_facts(set: &Set) -> PyResult<Vec<String>> {
    let own = set.table.borrow();
    let (len, slots) = (own.len(), own.slots().len());
    let used = own.slots().iter().enumerate().filter(|(_, slot)| !slot.key.is_missing());
    let first = Vec::from_iter(used.take(MAX_ROWS).map(|(number, slot)| (number, slot.key.clone())));
    drop(own);
    let rows = first.into_iter().map(|(number, key)| Ok(format!("{number}: {}", brief(&key)?)));
    Ok(vec![table(format!("slots: {}, with {} in use", grouped(slots), grouped(len)), len, rows)?])
}

/// Where an instance of a class keeps its attributes. Looking does not move them to a dict.
pub fn attributes(object: &Value) -> PyResult<Option<String>> {
    let class = object.ty();
    let row = |name: &Str, value: &Value| Ok(format!("{name} = {}", brief(value)?));
    match shape::storage(object).filter(|_| class.is_heap()) {
        Some(Storage::Shaped(number)) => {
            let (names, room) = (shape::names(class, number), shape::capacity(class, number));
            let rows = names.iter().map(|name| row(name, &shape::get(object, name)?.unwrap_or_default()));
            table(format!("shape {number}: {} of {room} words in use", names.len()), names.len(), rows)
        }
        Some(Storage::Dict(dict)) => {
            let rows = dict.iter().map(|(name, value)| row(&name.str()?, &value));
            table("no shape: it has a real dict".to_owned(), dict.len(), rows)
        }
        None => return Ok(None),
    }
    .map(Some)
}

pub fn generator_facts(generator: &Generator) -> PyResult<Vec<String>> {
    let state = match generator.state.get() {
        State::Created => "not started",
        State::Suspended | State::SuspendedHandling => "suspended",
        State::Running => "running",
        State::Finished => "finished",
    };
    let mut facts = vec![format!("state: {state}")];
    let Some(frame) = generator.frame().map(|frame| frame.object()) else { return Ok(facts) };
    let (line, stack, variables) = (frame.line(), generator.stack(), frame.snapshot()?);
    let source = &frame.routine.compiled().source.text;
    let lines = Lines::new(source);
    // A tree that has been compiled may name any line.
    let text = (1..=lines.line(source.len() as u32)).contains(&line).then(|| lines.text(line).trim());
    let place = format!("line {line}: {}", text.unwrap_or_default());
    let named = variables.iter().map(|(name, value)| Ok(format!("{} = {}", name.str()?, brief(&value)?)));
    let stacked = stack.iter().map(|value| if value.is_missing() { Ok("a blank".to_owned()) } else { brief(value) });
    let variables = table(format!("variables: {}", variables.len()), variables.len(), named)?;
    facts.push(tree("frame", [place, variables, table(format!("stack: {}", stack.len()), stack.len(), stacked)?]));
    Ok(facts)
}
