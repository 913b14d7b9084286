//! What is done to the graph between building and lowering it.

mod counts;
mod dead;
mod liveness;
mod polls;
mod verify;

use super::ir::Graph;

type Pass = fn(&mut Graph);

pub fn run(graph: &mut Graph) {
    let passes: [(&str, Pass); 5] = [
        ("build", |_| ()),
        ("dead", dead::remove),
        ("counts", counts::insert),
        ("polls", polls::remove_idle),
        ("dead", dead::remove),
    ];
    let mut is_counted = false;
    for (name, pass) in passes {
        pass(graph);
        is_counted |= name == "counts";
        if (cfg!(debug_assertions) || super::is_eager())
            && let Err(fault) = verify::check(graph, is_counted)
        {
            panic!("after {name}: {fault}\n{graph}");
        }
    }
}
