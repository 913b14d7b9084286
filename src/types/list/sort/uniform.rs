//! Sorts ints, floats, strings and tuples of them as machine words.
//!
//! Each key is boiled down to a word that orders it as far as 64 bits can, so most comparisons touch
//! no object. Keys that tie get new words from where they first differ. The last ties go to the keys themselves and
//! then to their positions, which makes the order total: an unstable sort then gives the stable result.

use std::cmp::Ordering;

use super::{filled_in_stretches, merge};
use crate::object::buffer::{LOOKAHEAD, prefetch};
use crate::object::poll::must_stop;
use crate::prelude::*;
use crate::types::int::IntView;
use crate::types::str::StrData;
use crate::types::tuple::TupleData;

/// So few keys with one word are compared as they are.
const FEW_TIES: usize = 4;
/// How often tied keys get new words. Words cannot part all keys: huge ints that are close share theirs.
const MOST_ROUNDS: u32 = 6;

#[derive(Clone, Copy)]
pub struct Ranked {
    word: u64,
    pub position: usize,
}

pub fn sort_ints(items: &mut [Value]) -> PyResult<()> {
    let number = |item: &Value| item.bits() as i64;
    if !has_long_runs(items, |left, right| number(left) < number(right)) {
        return sort_in_parts(items, &|left, right| number(left).cmp(&number(right)));
    }
    let mut numbers = filled_in_stretches(items.len(), |position| number(&items[position]) >> 1)?;
    merge::sort(&mut numbers, |left, right| check_interrupt().map(|()| left < right))?;
    items.iter_mut().zip(numbers).for_each(|(item, number)| *item = Value::counter(number));
    Ok(())
}

/// The keys' positions in sorted order, if all the keys are of one exact built-in type.
pub fn rank(keys: &[Value]) -> PyResult<Option<Buffer<Ranked>>> {
    let model = &keys[0];
    let ahead = |(index, _): &(usize, &Value)| prefetch(keys.get(index + LOOKAHEAD));
    if !keys.iter().enumerate().inspect(ahead).all(|(_, key)| is_like(key, model, 2)) {
        return Ok(None);
    }
    let packing = Packing::of(keys);
    let word = |key| packing.as_ref().map_or_else(|| leading_word(key), |packing| packing.word(key));
    let mut ranked = filled_in_stretches(keys.len(), |position| Ranked { word: word(&keys[position]), position })?;
    sort_by_words(&mut ranked)?;
    if keys.iter().any(|key| key.header().is_some()) && !packing.is_some_and(|packing| packing.is_whole) {
        break_ties(keys, &mut ranked, Place::default(), MOST_ROUNDS)?;
    }
    Ok(Some(ranked))
}

fn sort_by_words(ranked: &mut [Ranked]) -> PyResult<()> {
    let number = |ranked: &Ranked| u128::from(ranked.word) << 64 | ranked.position as u128;
    sort_totally(ranked, 1 << 20, |left, right| number(left).cmp(&number(right)))
}

/// Order each stretch of equal words. The keys of a stretch are the same up to `from`.
fn break_ties(keys: &[Value], ranked: &mut [Ranked], from: Place, rounds: u32) -> PyResult<()> {
    for tied in ranked.chunk_by_mut(|left, right| left.word == right.word).filter(|tied| tied.len() > 1) {
        check_interrupt()?;
        let is_worth_a_round = tied.len() > FEW_TIES && rounds > 0;
        if is_worth_a_round && let Some(place) = from.first_difference(keys, tied) {
            for index in 0..tied.len() {
                check_interrupt()?;
                prefetch(tied.get(index + LOOKAHEAD).map(|later| &keys[later.position]));
                tied[index].word = place.word(&keys[tied[index].position]);
            }
            sort_by_words(tied)?;
            break_ties(keys, tied, place, rounds - 1)?;
        } else {
            sort_totally(tied, 1 << 17, |left, right| {
                let by_key = keys[left.position].quick_order(&keys[right.position]).unwrap_or(Ordering::Equal);
                by_key.then(left.position.cmp(&right.position))
            })?;
        }
    }
    Ok(())
}

/// A column of a key, and a byte of it if it is a string. A key that is no tuple is its own only column.
#[derive(Clone, Copy, Default)]
struct Place {
    column: usize,
    offset: usize,
}

impl Place {
    #[inline(always)]
    fn cell(self, key: &Value) -> Option<&Value> {
        key.exact::<TupleData>().map_or(std::slice::from_ref(key), |tuple| tuple.items()).get(self.column)
    }

    /// The word that orders keys which are the same up to here.
    #[inline(always)]
    fn word(self, key: &Value) -> u64 {
        let text_word = |text: &Str| leading_bytes(&text.as_bytes()[self.offset..]);
        self.cell(key).map_or(0, |cell| cell.exact().map_or_else(|| leading_word(cell), text_word))
    }

    /// The first place from here on at which some of the keys differ, if one has such a place. Ctrl-C ends
    /// the search.
    fn first_difference(mut self, keys: &[Value], tied: &[Ranked]) -> Option<Place> {
        loop {
            let model = self.cell(&keys[tied[0].position])?;
            let text = model.exact::<StrData>().map(|text| &text.as_bytes()[self.offset..]);
            let mut shared = text.map_or(0, <[u8]>::len);
            let mut differs = false;
            for (index, ranked) in tied.iter().enumerate() {
                prefetch(tied.get(index + LOOKAHEAD).map(|later| &keys[later.position]));
                let cell = self.cell(&keys[ranked.position]);
                if must_stop() {
                    return None;
                } else if cell.is_some_and(|cell| cell.quick_equals(model) == Some(true)) {
                    continue;
                }
                let other =
                    cell.and_then(Value::exact::<StrData>).map_or(&[][..], |text| &text.as_bytes()[self.offset..]);
                let same =
                    text.unwrap_or_default()[..shared].iter().zip(other).take_while(|(left, right)| left == right);
                shared = same.count();
                differs = true;
                if shared == 0 {
                    break;
                }
            }
            if differs {
                return Some(Place { offset: self.offset + shared, ..self });
            }
            self = Place { column: self.column + 1, offset: 0 };
        }
    }
}

#[inline(always)]
fn leading_bytes(bytes: &[u8]) -> u64 {
    let padded = |index| bytes.get(index).copied().unwrap_or(0);
    u64::from_be_bytes(bytes.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(padded)))
}

/// Whether `Value::quick_order` can order `key` with any other key that is like `model`.
#[inline]
fn is_like(key: &Value, model: &Value, depth: u32) -> bool {
    match (key.exact::<TupleData>(), model.exact::<TupleData>()) {
        (Some(key), Some(model)) => {
            let mut pairs = key.items().iter().zip(model.items());
            depth > 0 && key.len() <= model.len() && pairs.all(|(key, model)| is_like(key, model, depth - 1))
        }
        _ if IntView::of_exact(model).is_some() => IntView::of_exact(key).is_some(),
        _ if model.as_tagged_float().is_some() => key.as_tagged_float().is_some(),
        _ => key.exact::<StrData>().is_some() && model.exact::<StrData>().is_some(),
    }
}

#[inline]
fn leading_word(key: &Value) -> u64 {
    const SIGN: u64 = 1 << 63;
    if let Some(number) = key.as_pooled() {
        number as u64 ^ SIGN
    } else if let Some(number) = key.as_tagged_float() {
        // Adding zero makes -0.0 equal to 0.0.
        let bits = (number + 0.0).to_bits();
        if bits & SIGN == 0 { bits | SIGN } else { !bits }
    } else if let Some(text) = key.exact::<StrData>() {
        leading_bytes(text.as_bytes())
    } else if let Some(int) = IntView::of_exact(key) {
        // The pool's ints take the middle half of the words, and larger ones go by their nearest float.
        let beyond = (SIGN >> 1) + (int.abs().nearest_f64().to_bits() >> 1);
        match int.to_i128().filter(|number| (Value::SMALL_MIN.into()..=Value::SMALL_MAX.into()).contains(number)) {
            Some(number) => number as u64 ^ SIGN,
            None if int.compare(0.into()).is_lt() => SIGN - beyond,
            None => SIGN + beyond,
        }
    } else {
        columns(key).first().map_or(0, leading_word)
    }
}

fn columns(key: &Value) -> &[Value] {
    key.exact::<TupleData>().map_or(&[], |tuple| tuple.items())
}

/// How tuples' leading ints share one word, each in as many bits as its column's range needs.
struct Packing {
    /// Each packed column's lowest value and width.
    fields: Vec<(i64, u32)>,
    /// The bits left over for the start of the next column.
    spare: u32,
    /// The word tells all there is to know.
    is_whole: bool,
}

impl Packing {
    const MIN_KEYS: usize = 32;
    const MAX_COLUMNS: usize = 8;

    fn of(keys: &[Value]) -> Option<Packing> {
        let model = columns(&keys[0]);
        let ints = model.iter().take(Self::MAX_COLUMNS).take_while(|item| item.as_pooled().is_some()).count();
        if ints == 0 || keys.len() < Self::MIN_KEYS {
            return None;
        }
        let mut ranges = vec![(i64::MAX, i64::MIN); ints];
        for key in keys {
            let key = Some(columns(key)).filter(|key| key.len() == model.len())?;
            for ((low, high), item) in ranges.iter_mut().zip(key) {
                let number = item.as_pooled()?;
                *low = number.min(*low);
                *high = number.max(*high);
            }
        }
        let mut spare = u64::BITS;
        let fit = |&(low, high): &(i64, i64)| {
            let width = u64::BITS - (high.abs_diff(low) | 1).leading_zeros();
            spare = spare.checked_sub(width)?;
            Some((low, width))
        };
        let fields: Vec<_> = ranges.iter().map_while(fit).collect();
        Some(Packing { is_whole: fields.len() == model.len(), fields, spare })
    }

    #[inline]
    fn word(&self, key: &Value) -> u64 {
        let (packed, rest) = columns(key).split_at(self.fields.len());
        let fields = self.fields.iter().zip(packed.iter().filter_map(Value::as_pooled));
        let word = fields.fold(0, |word, (&(low, width), number)| word << width | number.abs_diff(low));
        word << self.spare | rest.first().map_or(0, leading_word).unbounded_shr(u64::BITS - self.spare)
    }
}

/// Ctrl-C waits for no more than the sorting of `stretch` items; longer slices are merged from such stretches.
fn sort_totally(items: &mut [Ranked], stretch: usize, order: impl Fn(&Ranked, &Ranked) -> Ordering) -> PyResult<()> {
    if !has_long_runs(items, |left, right| order(left, right).is_lt()) {
        items.chunks_mut(stretch).try_for_each(|part| check_interrupt().map(|()| part.sort_unstable_by(&order)))?;
        if items.len() <= stretch {
            return Ok(());
        }
    }
    merge::sort(items, |left, right| check_interrupt().map(|()| order(&left, &right).is_lt()))
}

/// Whether the items are a few sorted stretches, which merging joins faster than sorting afresh.
fn has_long_runs<T>(items: &[T], less: impl Fn(&T, &T) -> bool) -> bool {
    let mut descents = items.windows(2).filter(|pair| less(&pair[1], &pair[0]));
    items.len() >= 64 && descents.nth(4 + items.len() / 4096).is_none()
}

/// A huge slice is split at its median first, so that Ctrl-C never waits long.
fn sort_in_parts<T>(items: &mut [T], order: &impl Fn(&T, &T) -> Ordering) -> PyResult<()> {
    check_interrupt()?;
    if items.len() <= 1 << 21 {
        items.sort_unstable_by(order);
        return Ok(());
    }
    let (low, _, high) = items.select_nth_unstable_by(items.len() / 2, order);
    sort_in_parts(low, order)?;
    sort_in_parts(high, order)
}
