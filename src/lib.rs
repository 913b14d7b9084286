//! A small, very fast Python.
//!
//! An [`Interpreter`] runs source, and gives back text or a [`Failure`]:
//!
//! ```
//! use puffadder::{Failure, Interpreter, Settings};
//!
//! let mut python = Interpreter::new(Settings::default())?;
//! python.run("def mersenne(p): return 2**p - 1")?;
//! assert_eq!(python.evaluate("mersenne(61)")?, "2305843009213693951");
//! assert!(python.evaluate("1 / 0").is_err_and(|failure| failure.to_string().ends_with("division by zero")));
//! # Ok::<(), Failure>(())
//! ```
//!
//! The library installs no signal handler and no allocator. Call [`interrupt`] to raise `KeyboardInterrupt`, and make
//! [`ReserveAllocator`] the global allocator to turn every lack of memory into a `MemoryError`, and to have
//! the cycle collector count all the memory that objects hold.
#![warn(missing_docs)]

#[cfg(not(all(unix, target_pointer_width = "64")))]
compile_error!("puffadder needs a 64-bit Unix, such as Linux or macOS; on Windows, use WSL");

mod bigint;
mod compile;
mod interpreter;
#[cfg(feature = "jit")]
mod jit;
mod object;
mod prelude;
mod protocol;
mod stdlib;
mod syntax;
mod types;
mod upcalls;
mod vm;

pub use interpreter::{
    Completions, Failure, Interpreter, LIBRARY_LICENSE, Profile, Settings, Stage, Timing, interrupt,
};
pub use object::reserve::ReserveAllocator;
pub use syntax::{Lexeme, Span, Token, needs_more_lines, scan_leniently};
pub use vm::{Compilation, Flags};
