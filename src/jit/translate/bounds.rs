//! What is known of an int's size. Arithmetic that cannot leave the pool needs no check.

use super::common::*;

/// The least and the greatest that a value can be, if it is an int of the pool.
#[derive(Clone, Copy, PartialEq)]
pub struct Bounds {
    pub low: i64,
    pub high: i64,
}

impl Bounds {
    pub const ANY: Bounds = Bounds { low: Value::SMALL_MIN, high: Value::SMALL_MAX };
    pub const NOT_NEGATIVE: Bounds = Bounds::up_to(Value::SMALL_MAX);
    /// No address space holds more items than this.
    pub const LENGTH: Bounds = Bounds::up_to(1 << 57);

    pub const fn up_to(high: i64) -> Bounds {
        Bounds { low: 0, high }
    }

    pub fn exactly(number: i64) -> Bounds {
        Bounds { low: number, high: number }
    }

    pub fn within(self, other: Bounds) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub fn union(self, other: Bounds) -> Bounds {
        Bounds { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Bounds that exclude each other meet only in code that is never reached, where either will do.
    pub fn intersection(self, other: Bounds) -> Bounds {
        Some(Bounds { low: self.low.max(other.low), high: self.high.min(other.high) })
            .filter(|both| both.low <= both.high)
            .unwrap_or(self)
    }

    /// The bounds of `self op other`, given that it has a result; `None` if that may be outside the pool.
    pub fn apply(self, op: BinaryOp, other: Bounds) -> Option<Bounds> {
        use BinaryOp::*;
        let at_corners = |operate: fn(i64, i64) -> Option<i64>| {
            let corners =
                [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)];
            let [a, b, c, d] = corners.map(|(left, right)| operate(left, right).map(Bounds::exactly));
            Some(a?.union(b?).union(c?).union(d?)).filter(|result| result.within(Bounds::ANY))
        };
        let is_shift = other.within(Bounds::up_to(62));
        let ceiling = |bounds: Bounds| (bounds.low >= 0).then_some(bounds.high);
        match op {
            Add => at_corners(i64::checked_add),
            Sub => at_corners(i64::checked_sub),
            Mul => at_corners(i64::checked_mul),
            LShift if is_shift => at_corners(|number, count| number.checked_mul(1 << count)),
            RShift if is_shift => at_corners(|number, count| Some(number >> count)),
            FloorDiv if other.low > 0 => at_corners(i64::checked_div_euclid),
            Mod if other.low > 0 => Some(Bounds::up_to(other.high - 1)),
            And => Some(ceiling(self).into_iter().chain(ceiling(other)).min().map_or(Bounds::ANY, Bounds::up_to)),
            Or | Xor => Some(ceiling(self).zip(ceiling(other)).map_or(Bounds::ANY, |(left, right)| {
                Bounds::up_to(((left | right) as u64 + 1).next_power_of_two() as i64 - 1)
            })),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_lie_within_their_bounds() {
        use BinaryOp::*;
        let mut random = fastrand::Rng::with_seed(1);
        let mut operand = || {
            let mut three = [(); 3].map(|()| random.i64(..) >> random.u32(1..64));
            three.sort();
            (Bounds { low: three[0], high: three[2] }, i128::from(three[random.usize(..3)]))
        };
        for op in [Add, Sub, Mul, LShift, RShift, FloorDiv, Mod, And, Or, Xor].repeat(20_000) {
            let ((left, a), (right, b)) = (operand(), operand());
            let Some(bounds) = left.apply(op, right) else { continue };
            let result = match op {
                Add => a + b,
                Sub => a - b,
                Mul => a * b,
                LShift => a << b,
                RShift => a >> b,
                FloorDiv => a.div_euclid(b),
                Mod => a.rem_euclid(b),
                And => a & b,
                Or => a | b,
                _ => a ^ b,
            };
            assert!(bounds.within(Bounds::ANY));
            assert!((bounds.low.into()..=bounds.high.into()).contains(&result), "{a} {op:?} {b}");
        }
    }
}
