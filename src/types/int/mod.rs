//! `int`: the value word itself inside the small-int pool, and a block of digits outside it.

use crate::object::Inline;
use crate::prelude::*;

pub struct Sign {
    negative: bool,
}

/// The magnitude, least significant digit first, with no leading zero.
pub type IntData = Inline<Sign, u64>;

payload!(inline IntData, INT);

py_type! {
    /// A whole number of any size.
    pub static INT: IntData = "int" {
        flags: SUBCLASSABLE | MATCHES_SELF,
    }
}

/// An int of either form, a bool, or an instance of a subclass.
#[derive(Clone)]
pub struct Int(Value);

impl Int {
    pub fn of(value: &Value) -> Option<Int> {
        value.is_a(&INT).then(|| Int(value.clone()))
    }

    pub fn to_i64(&self) -> Option<i64> {
        let Some(big) = self.0.cast::<IntData>() else { return self.0.as_pooled().or(self.0.as_bool().map(i64::from)) };
        let magnitude = i128::from(if big.items().len() > 1 { u64::MAX } else { *big.items().first().unwrap_or(&0) });
        i64::try_from(if big.negative { -magnitude } else { magnitude }).ok()
    }

    pub fn is_negative(&self) -> bool {
        self.0.cast::<IntData>().map_or(self.0.as_pooled().is_some_and(i64::is_negative), |big| big.negative)
    }
}

#[inline]
pub fn hash_i64(number: i64) -> i64 {
    const PRIME: i64 = (1 << 61) - 1;
    let hash = if -PRIME < number && number < PRIME { number } else { number % PRIME };
    if hash == -1 { -2 } else { hash }
}

impl From<i64> for Value {
    #[inline]
    fn from(number: i64) -> Value {
        Value::pooled(number).unwrap_or_else(|| {
            let big = Ref::alloc_joined(&INT, Sign { negative: number < 0 }, &[&[number.unsigned_abs()]]);
            big.unwrap_or_else(|_| crate::vm::out_of_memory()).into()
        })
    }
}

macro_rules! from_narrower {
    ($($number:ty),*) => {$(
        impl From<$number> for Value {
            #[inline]
            fn from(number: $number) -> Value {
                Value::from(number as i64)
            }
        }
    )*};
}

from_narrower!(i32, u32, isize, usize);

impl From<Int> for Value {
    fn from(int: Int) -> Value {
        int.0
    }
}
