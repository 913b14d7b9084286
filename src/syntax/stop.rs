//! How the front end is told to give up on a large source.

use std::sync::atomic::{AtomicBool, Ordering};

use super::{Span, SyntaxError, SyntaxResult};

/// A flag that someone else may raise at any time, and that then stays up. Each pass looks at it often, and skips the
/// rest of its work; whoever runs the pass then throws its output away.
#[derive(Clone, Copy)]
pub struct Stop(pub &'static AtomicBool);

impl Stop {
    pub fn never() -> Stop {
        static DOWN: AtomicBool = AtomicBool::new(false);
        Stop(&DOWN)
    }

    #[inline]
    pub fn is_wanted(self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    #[inline]
    pub fn check(self) -> SyntaxResult<()> {
        if self.is_wanted() { Err(SyntaxError::new(Span::default(), "compiling was stopped")) } else { Ok(()) }
    }
}
