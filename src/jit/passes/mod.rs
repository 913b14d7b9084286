//! What is done to the graph between building and lowering it.

mod counts;
mod dead;
mod liveness;
mod polls;
mod retains;
mod verify;

use super::ir::Graph;

type Pass = fn(&mut Graph);

/// `None` if the builder has gone wrong. Tests stop at that; a user's program goes on in the interpreter.
pub fn run(graph: &mut Graph) -> Option<()> {
    let is_tested = cfg!(debug_assertions) || super::is_eager();
    if !is_tested {
        verify::check(graph, false).ok()?;
    }
    let passes: [(&str, Pass); 7] = [
        ("build", |_| ()),
        ("dead", dead::remove),
        ("counts", counts::insert),
        ("releases", polls::gather_releases),
        ("retains", retains::put_off),
        ("polls", polls::remove_idle),
        ("dead", dead::remove),
    ];
    let mut is_counted = false;
    for (name, pass) in passes {
        pass(graph);
        is_counted |= name == "counts";
        if is_tested && let Err(fault) = verify::check(graph, is_counted) {
            panic!("after {name}: {fault}\n{graph}");
        }
    }
    Some(())
}
