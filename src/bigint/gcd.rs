//! Greatest common divisors and modular inverses: Lehmer's method, and the half-GCD for large numbers.
//!
//! Every step takes a multiple of one number from the other, so the pair at the start is always a matrix, with
//! natural entries and determinant 1, times the pair in hand. The half-GCD follows Möller, "On Schönhage's algorithm
//! and subquadratic integer gcd computation": the matrix that shrinks the leading part of a pair to just over half
//! its length is also a valid run of steps for the whole pair.

use super::lehmer::{Steps, gcd_digit, gcd_wide};
use super::threads::{both, with_threads};
use super::thresholds::{ALWAYS_SCHOOLBOOK, thresholds};
use super::{Digit, Natural, Outcome, Wide, bits_at, compare, join, poll, rem_digit, split, stein, trailing_zeros};

type Pair = [Natural; 2];

/// A pair on its way down, with as many rows of the matrix as the caller wants.
struct Reduction<const ROWS: usize> {
    pair: Pair,
    rows: [Pair; ROWS],
}

/// Let `change` work on both numbers, padded to the longer one's length and `extra` more.
fn edit_both<T>([a, b]: &mut Pair, extra: usize, change: impl FnOnce(&mut [Digit], &mut [Digit]) -> T) -> Outcome<T> {
    let len = a.len().max(b.len()) + extra;
    a.edit(len, |a| b.edit(len, |b| change(a, b)))?
}

impl<const ROWS: usize> Reduction<ROWS> {
    fn len(&self) -> usize {
        self.pair[0].len().max(self.pair[1].len())
    }

    fn shorter_len(&self) -> usize {
        self.pair[0].len().min(self.pair[1].len())
    }

    /// Shrink the pair, leaving both numbers with at least `min_len` digits. Returns whether that was possible.
    fn step(&mut self, min_len: usize) -> Outcome<bool> {
        let Some(steps) = Steps::find(&self.pair[0], &self.pair[1], 64 * min_len.saturating_sub(1) as u64) else {
            return self.divide(min_len);
        };
        edit_both(&mut self.pair, 0, |a, b| steps.reduce(a, b))?;
        for row in &mut self.rows {
            edit_both(row, 1, |left, right| steps.extend(left, right))?;
        }
        Ok(true)
    }

    /// One of Euclid's steps in full, for when the leading bits settle nothing.
    fn divide(&mut self, min_len: usize) -> Outcome<bool> {
        let larger = usize::from(compare(&self.pair[0], &self.pair[1]).is_lt());
        let divisor = &self.pair[1 - larger];
        let (mut quotient, mut remainder) = Natural::div_rem(&self.pair[larger], divisor)?;
        if remainder.len() < min_len {
            quotient.subtract(&[1])?;
            if quotient.is_empty() {
                return Ok(false);
            }
            remainder.add_at(0, divisor)?;
        }
        self.pair[larger] = remainder;
        for row in &mut self.rows {
            let gain = Natural::product(&quotient, &row[larger])?;
            row[1 - larger].add_at(0, &gain)?;
        }
        Ok(true)
    }

    /// Take the steps that halve the digits from `start` up. Returns whether there were any.
    fn halve_from(&mut self, start: usize) -> Outcome<bool> {
        let Some(top) = half_gcd(self.pair.each_ref().map(|number| number.get(start..).unwrap_or_default()))? else {
            return Ok(false);
        };
        let ([[m00, m01], [m10, m11]], [a, b]) = (&top.rows, self.pair.each_ref().map(|number| &number[..start]));
        let reduced = |top: &[Digit], gain: [&[Digit]; 2], loss: [&[Digit]; 2]| {
            let mut number = Natural::product(gain[0], gain[1])?;
            number.add_at(start, top)?;
            number.subtract(&Natural::product(loss[0], loss[1])?)?;
            Ok(number)
        };
        let pair = || {
            both(4 * start, || reduced(&top.pair[0], [m11, a], [m01, b]), || reduced(&top.pair[1], [m00, b], [m10, a]))
        };
        self.pair = pair()?.into();
        for row in &mut self.rows {
            let entry = |upper: &[Digit], lower: &[Digit]| {
                let mut sum = Natural::product(&row[0], upper)?;
                sum.add_at(0, &Natural::product(&row[1], lower)?)?;
                Ok(sum)
            };
            *row = both(4 * (row[1].len() + m11.len()), || entry(m00, m10), || entry(m01, m11))?.into();
        }
        Ok(true)
    }

    /// Go on until one number has no more than `len` digits.
    fn run_until(&mut self, len: usize) -> Outcome {
        while self.shorter_len() > len {
            poll()?;
            let long = self.len() >= ALWAYS_SCHOOLBOOK && self.len() >= thresholds().half_gcd;
            if !(long && with_threads(4 * self.len(), || self.halve_from(self.len() * 2 / 3))?) {
                self.step(0)?;
            }
        }
        Ok(())
    }
}

impl Reduction<0> {
    /// Go on until one number has no more than two digits. Returns how many common factors of two were dropped.
    fn run_by_halving(&mut self) -> Outcome<u64> {
        let twos = trailing_zeros(&self.pair[0]).min(trailing_zeros(&self.pair[1]));
        while self.shorter_len() > 2 {
            poll()?;
            for number in self.pair.iter_mut().filter(|number| number[0].is_multiple_of(2)) {
                *number = number.odd_part()?;
            }
            if self.len() > self.shorter_len() + 1 || !edit_both(&mut self.pair, 0, stein::reduce)? {
                self.divide(0)?;
            }
        }
        Ok(twos)
    }
}

/// Shrink a pair as far as leaves both numbers with more than half the digits. `None` if no step does that.
fn half_gcd([a, b]: [&[Digit]; 2]) -> Outcome<Option<Reduction<2>>> {
    poll()?;
    let len = a.len().max(b.len());
    let min_len = len / 2 + 2;
    if a.len().min(b.len()) < min_len {
        return Ok(None);
    }
    let entry = |value: Digit| {
        let mut entry = Natural::with_capacity(min_len + 1)?;
        entry.edit(1, |digits| digits[0] = value)?;
        Ok(entry)
    };
    let rows = [[entry(1)?, entry(0)?], [entry(0)?, entry(1)?]];
    let mut reduction = Reduction { pair: [Natural::copy_of(a)?, Natural::copy_of(b)?], rows };
    let mut moved = false;
    if len >= thresholds().recursive_half_gcd {
        moved = reduction.halve_from(len / 2)?;
        while reduction.len() > 3 * len / 4 + 1 {
            if !reduction.step(min_len)? {
                return Ok(moved.then_some(reduction));
            }
            moved = true;
        }
        if reduction.len() > min_len + 1 {
            moved |= reduction.halve_from(2 * min_len - 1 - reduction.len())?;
        }
    }
    while reduction.step(min_len)? {
        moved = true;
    }
    Ok(moved.then_some(reduction))
}

/// The greatest common divisor of two trimmed numbers.
pub fn gcd(a: &[Digit], b: &[Digit]) -> Outcome<Natural> {
    let mut reduction = Reduction { pair: [Natural::copy_of(a)?, Natural::copy_of(b)?], rows: [] };
    reduction.run_until(thresholds().lehmer_gcd - 1)?;
    let twos = if reduction.shorter_len() > 2 { reduction.run_by_halving()? } else { 0 };
    if reduction.shorter_len() == 2 && reduction.len() > 2 {
        reduction.divide(0)?;
    }
    let [a, b] = reduction.pair;
    let (mut long, short) = if a.len() < b.len() { (b, a) } else { (a, b) };
    let wide = |number: &[Digit]| join(bits_at(number, 0), bits_at(number, 64));
    let divisor = match *short {
        [] => return if twos == 0 { Ok(long) } else { Natural::shifted(&long, twos) },
        [digit] => Wide::from(gcd_digit(rem_digit(&long, digit), digit)),
        _ => gcd_wide(wide(&long), wide(&short)),
    };
    long.edit(2, |digits| {
        digits.fill(0);
        digits[..2].copy_from_slice(&split(divisor));
    })?;
    if twos == 0 { Ok(long) } else { Natural::shifted(&long, twos) }
}

/// The number below `modulus` whose product with `a` is 1, if there is one. Both are trimmed, and `modulus > 1`.
pub fn mod_inverse(a: &[Digit], modulus: &[Digit]) -> Outcome<Option<Natural>> {
    // With the row `(u, v)`, the pair is `(v a, -u a)` modulo the modulus.
    let rows = [[Natural::default(), Natural::copy_of(&[1])?]];
    let mut reduction = Reduction { pair: [Natural::copy_of(a)?, Natural::copy_of(modulus)?], rows };
    reduction.run_until(0)?;
    let Reduction { pair: [first, second], rows: [[u, v]] } = reduction;
    if *first == [1] {
        return Ok(Some(v));
    }
    if *second != [1] {
        return Ok(None);
    }
    let mut inverse = Natural::copy_of(modulus)?;
    inverse.subtract(&u)?;
    Ok(Some(inverse))
}
