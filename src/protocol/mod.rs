//! What can be done with any value, as methods of `Value` that go through its type's slots.
//!
//! The VM's slow paths, the built-in functions and the library all end here, so an operation means
//! the same however it is reached.

mod attribute;
mod call;
mod compare;
mod equality;
mod items;
mod iterate;
mod number;
mod text;

pub use attribute::{absent, generic_get_attr, generic_set_attr, no_attribute};
pub use call::{Arguments, call_with_first};
pub use compare::{compare_sequences, identity_hash};
pub use equality::Sought;
pub use iterate::Iter;
#[cfg(feature = "jit")]
pub use number::on_sequences;
pub use text::{Identities, SHOWING, repr_once};
