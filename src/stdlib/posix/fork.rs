//! Forking, and the functions that are called around it.
#![allow(unsafe_code, reason = "forking is the C library's")]

use std::cell::RefCell;
use std::io;

use nix::libc;

use crate::prelude::*;
use crate::stdlib::io::pay_owed_flush;
use crate::stdlib::io::syscall::checked;
use crate::stdlib::thread::end_all_but_this;
use crate::vm::{self, signals, threads};

#[derive(Default)]
struct Hooks {
    /// The last to be registered is first.
    before: RefCell<Vec<Value>>,
    in_child: RefCell<Vec<Value>>,
    in_parent: RefCell<Vec<Value>>,
}

per_interpreter! {
    static HOOKS: Hooks = Hooks::default();
}

fn call_each(hooks: &RefCell<Vec<Value>>) {
    let hooks = hooks.borrow().clone();
    for hook in hooks {
        if let Err(error) = hook.call(&[]) {
            vm::report_ignored(&format!("Exception ignored in atfork callback {}", vm::shown(&hook)), &error);
        }
    }
}

/// Fork so that the child can go on running Python. `split` gives the child's number, or zero in the child.
pub fn fork_with(split: impl FnOnce() -> io::Result<i32>) -> PyResult<i32> {
    if threads::is_finalizing() {
        raise!(PYTHON_FINALIZATION_ERROR, "can't fork at interpreter shutdown");
    }
    call_each(&HOOKS.before);
    pay_owed_flush()?;
    let outcome = split();
    if let Ok(0) = outcome {
        signals::forget_pending();
        end_all_but_this();
        call_each(&HOOKS.in_child);
    } else {
        call_each(&HOOKS.in_parent);
    }
    Ok(outcome?)
}

pub fn split() -> io::Result<i32> {
    // SAFETY: the caller holds the one lock, so no other thread is inside the runtime.
    checked(unsafe { libc::fork() })
}

fn warn_of_threads(function: &str, child: i32) -> PyResult<i32> {
    if child != 0 && threads::has_others() {
        let message = format!(
            "This process (pid={}) is multi-threaded, use of {function}() may lead to deadlocks in the child.",
            std::process::id()
        );
        // The child exists, so its number must not be lost to a warning that is an error.
        let _ = vm::warn(&exc::DEPRECATION_WARNING, &message);
    }
    Ok(child)
}

functions! { pub static FUNCTIONS;
    /// Make a copy of this process, with only this thread. It gives the child's number, and zero in the child.
    fn fork() -> i32 { warn_of_threads("fork", fork_with(split)?) }

    /// Fork, with a new terminal for the child. It also gives the descriptor of that terminal's other end.
    fn forkpty() -> (i32, i32) {
        let mut controller = -1;
        let child = fork_with(|| {
            // SAFETY: as in `split`.
            Ok(match unsafe { nix::pty::forkpty(None, None) }? {
                nix::pty::ForkptyResult::Parent { child, master } => {
                    controller = std::os::fd::IntoRawFd::into_raw_fd(master);
                    child.as_raw()
                }
                nix::pty::ForkptyResult::Child => 0,
            })
        })?;
        Ok((warn_of_threads("forkpty", child)?, controller))
    }

    /// Have functions called before each fork, and after it in the child or in the parent.
    fn register_at_fork(*, before?: Value, after_in_child?: Value, after_in_parent?: Value) {
        let given = [("before", &before), ("after_in_child", &after_in_child), ("after_in_parent", &after_in_parent)];
        if given.iter().all(|(_, hook)| hook.is_none()) {
            raise!(TYPE_ERROR, "At least one argument is required.");
        }
        for (name, hook) in given {
            if let Some(hook) = hook.as_ref().filter(|hook| !hook.is_callable()) {
                raise!(TYPE_ERROR, "'{name}' must be callable, not {}", hook.type_name());
            }
        }
        HOOKS.before.borrow_mut().splice(..0, before);
        HOOKS.in_child.borrow_mut().extend(after_in_child);
        HOOKS.in_parent.borrow_mut().extend(after_in_parent);
        Ok(())
    }
}
