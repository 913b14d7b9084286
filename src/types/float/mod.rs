//! `float`: the value word itself where it can tag itself, and a boxed double otherwise.

use crate::prelude::*;

pub struct FloatData(pub f64);

payload!(FloatData, FLOAT);

py_type! {
    /// A double-precision floating-point number.
    pub static FLOAT: FloatData = "float" {
        flags: SUBCLASSABLE | MATCHES_SELF,
    }
}

impl From<f64> for Value {
    #[inline]
    fn from(number: f64) -> Value {
        Value::tagged_float(number).unwrap_or_else(|| Ref::alloc(FloatData(number)).into())
    }
}
