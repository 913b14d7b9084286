//! Runs Python inside a Rust program: `cargo run --example embed`.

use puffadder::{Failure, Interpreter, Settings};

fn main() -> Result<(), Failure> {
    let mut python = Interpreter::new(Settings::default())?;
    python.run("def mersenne(p): return 2**p - 1")?;
    println!("{}", python.evaluate("mersenne(127)")?);
    Ok(())
}
