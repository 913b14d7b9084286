//! `bool`, whose two values lie in the value word.

use super::int::{INT, IntData};
use crate::prelude::*;

py_type! {
    /// The truth values `False` and `True`, which are also the ints 0 and 1.
    pub static BOOL: IntData = "bool" {
        base: INT,
    }
}
