//! What the targets share: one interpreter for all their inputs.

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use puffadder::{Interpreter, Settings};

thread_local! {
    static PYTHON: RefCell<Option<ManuallyDrop<Interpreter>>> = const { RefCell::new(None) };
}

/// Use the interpreter, which runs `setup` when it starts.
pub fn with_interpreter(setup: &str, work: impl FnOnce(&mut Interpreter)) {
    let start = || {
        let mut python = Interpreter::new(Settings::default()).expect("the interpreter starts");
        python.run(setup).expect("the set-up runs");
        ManuallyDrop::new(python)
    };
    PYTHON.with_borrow_mut(|python| work(python.get_or_insert_with(start)));
}

/// Give the input, as bytes, to the function `check` that `script` defines. It must not raise.
pub fn check(script: &str, input: &[u8]) {
    let call = format!("check(b'{}')", input.escape_ascii());
    with_interpreter(script, |python| python.run(&call).unwrap_or_else(|failure| panic!("{call}\n{failure}")));
}
