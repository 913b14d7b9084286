//! The public API: each interpreter starts afresh, on whichever thread it is made.

use std::thread;

use puffadder::{Failure, Interpreter, Settings, interrupt};

fn start() -> Interpreter {
    Interpreter::new(Settings { captures_output: true, ..Settings::default() }).expect("the interpreter starts")
}

/// A change to the interpreter's state, and an expression that shows it.
const CHANGES: &[(&str, &str)] = &[
    ("sys.set_int_max_str_digits(700)", "sys.get_int_max_str_digits()"),
    ("sys.setrecursionlimit(77)", "sys.getrecursionlimit()"),
    ("sys.setrecursionlimit(77)", "deepest(0)"),
    ("gc.disable()", "gc.isenabled()"),
    ("gc.set_threshold(0, 1, 2)", "gc.get_threshold()"),
    ("builtins.answer = 42", "hasattr(builtins, 'answer')"),
    ("sys.answer = 42", "hasattr(sys, 'answer')"),
    ("import math; math.pi = 3", "__import__('math').pi"),
    ("class Stray(int): pass", "'Stray' in str(int.__subclasses__())"),
    ("warned()", "warned()"),
];

const HELPERS: &str = "
import builtins, gc, io, sys
def deepest(depth):
    try: return deepest(depth + 1)
    except RecursionError: return depth
def warned():
    sys.stderr = io.StringIO()
    eval('~bool(1)')
    return sys.stderr.getvalue()
";

fn shown_after(change: &str, probe: &str) -> String {
    let mut python = start();
    python.run(HELPERS).unwrap();
    python.run(change).unwrap();
    python.evaluate(probe).unwrap()
}

fn assert_each_change_lasts_for_one_interpreter() {
    for (change, probe) in CHANGES {
        let fresh = shown_after("", probe);
        assert_ne!(shown_after(change, probe), fresh, "{change}");
        assert_eq!(shown_after("", probe), fresh, "{change}");
    }
}

#[test]
fn no_state_is_inherited() {
    assert_each_change_lasts_for_one_interpreter();
}

#[test]
fn threads_take_turns() {
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(assert_each_change_lasts_for_one_interpreter);
        }
    });
}

#[test]
fn each_thread_recurses_on_its_own_stack() {
    let script = "
import sys
sys.setrecursionlimit(50_000)
def down(n): return n and 1 + sum(map(down, [n - 1]))
print(down(10_000))";
    let threads = [1 << 20, 16 << 20, 2 << 20].map(|size| {
        thread::Builder::new().stack_size(size).spawn(move || {
            let mut python = start();
            python.run(script).map(|()| python.take_output())
        })
    });
    for thread in threads {
        assert_eq!(thread.unwrap().join().unwrap().unwrap(), "10000\n");
    }
}

#[test]
fn another_thread_can_interrupt() {
    let mut python = start();
    let interrupter = thread::spawn(interrupt);
    assert!(matches!(python.run("while True: pass"), Err(Failure::Interrupted(_))));
    interrupter.join().unwrap();
    assert_eq!(python.evaluate("1 + 1").unwrap(), "2");
}

#[test]
fn a_late_interrupt_is_not_inherited() {
    let python = start();
    interrupt();
    drop(python);
    assert_eq!(start().evaluate("sum(n for n in range(100))").unwrap(), "4950");
}

#[test]
fn a_thread_has_one_interpreter_at_a_time() {
    let mut first = start();
    first.run("kept = 1").unwrap();
    assert!(Interpreter::new(Settings::default()).is_err());
    assert_eq!(first.evaluate("kept").unwrap(), "1");
}

#[test]
fn a_daemon_thread_ends_with_its_interpreter() {
    let code = "
import threading
def spin():
    while True: pass
threading.Thread(target=spin, daemon=True).start()
answers = []
worker = threading.Thread(target=answers.append, args=[42])
worker.start()";
    for _ in 0..3 {
        let mut python = Interpreter::new(Settings::default()).unwrap();
        python.run(code).unwrap();
        assert_eq!(python.evaluate("worker.join() or (answers, threading.active_count())").unwrap(), "([42], 2)");
    }
}
