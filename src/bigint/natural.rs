//! An owned number, for results and intermediate values whose size is not known beforehand.

use std::ops::Deref;

use super::{Digit, Halt, Outcome, add_assign, div_rem, mul, shl, shr, sub_assign, trailing_zeros, trimmed};

/// A natural number with no leading zero. It grows fallibly, which is why it is not `Clone`.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Natural(Vec<Digit>);

impl Deref for Natural {
    type Target = [Digit];

    #[inline]
    fn deref(&self) -> &[Digit] {
        &self.0
    }
}

impl Natural {
    /// Zero, with room to grow to `capacity` digits.
    pub fn with_capacity(capacity: usize) -> Outcome<Self> {
        let mut digits = Vec::new();
        digits.try_reserve_exact(capacity).map_err(|_| Halt::OutOfMemory)?;
        Ok(Self(digits))
    }

    pub fn copy_of(digits: &[Digit]) -> Outcome<Self> {
        let mut copy = Self::with_capacity(digits.len() + 1)?;
        copy.0.extend_from_slice(trimmed(digits));
        Ok(copy)
    }

    /// The number that `fill` writes over `len` zeros.
    pub fn build(len: usize, fill: impl FnOnce(&mut [Digit]) -> Outcome) -> Outcome<Self> {
        let mut number = Self::default();
        number.edit(len, fill)??;
        Ok(number)
    }

    /// Pad with zeros to at least `len` digits, let `change` work on them, and trim again.
    #[inline]
    pub fn edit<T>(&mut self, len: usize, change: impl FnOnce(&mut [Digit]) -> T) -> Outcome<T> {
        if let Some(more @ 1..) = len.checked_sub(self.len()) {
            self.0.try_reserve(more).map_err(|_| Halt::OutOfMemory)?;
            self.0.resize(len, 0);
        }
        let result = change(&mut self.0);
        self.0.truncate(trimmed(&self.0).len());
        Ok(result)
    }

    pub fn product(a: &[Digit], b: &[Digit]) -> Outcome<Self> {
        Self::build(a.len() + b.len(), |out| mul(out, a, b))
    }

    /// `a << bits`.
    pub fn shifted(a: &[Digit], bits: u64) -> Outcome<Self> {
        let whole = (bits / 64) as usize;
        Self::build(whole + a.len() + 1, |out| {
            out[whole + a.len()] = shl(&mut out[whole..whole + a.len()], a, (bits % 64) as u32);
            Ok(())
        })
    }

    /// The number, which is not zero, less its factors of two.
    pub fn odd_part(&self) -> Outcome<Self> {
        let twos = trailing_zeros(self);
        let kept = &self[(twos / 64) as usize..];
        Self::build(kept.len(), |out| {
            shr(out, kept, (twos % 64) as u32);
            Ok(())
        })
    }

    /// The quotient and the remainder of two trimmed numbers, the second not zero.
    pub fn div_rem(a: &[Digit], divisor: &[Digit]) -> Outcome<(Self, Self)> {
        let mut quotient = Self::default();
        let Some(excess) = a.len().checked_sub(divisor.len()) else { return Ok((quotient, Self::copy_of(a)?)) };
        let remainder = Self::build(divisor.len(), |remainder| {
            quotient.edit(excess + 1, |quotient| div_rem(quotient, remainder, a, divisor))?
        })?;
        Ok((quotient, remainder))
    }

    /// `self += other * B**offset`.
    pub fn add_at(&mut self, offset: usize, other: &[Digit]) -> Outcome {
        self.edit(self.len().max(offset + other.len()) + 1, |digits| _ = add_assign(&mut digits[offset..], other))
    }

    /// `self -= other`, where `other` is trimmed and no greater.
    pub fn subtract(&mut self, other: &[Digit]) -> Outcome {
        self.edit(0, |digits| _ = sub_assign(digits, other))
    }
}
