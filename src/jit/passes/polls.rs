//! Removes the polls that can find nothing new: since the last one, nothing has been freed and no code has run.
//!
//! The poll at the head of a loop stays, for Ctrl-C and the collector.

use crate::jit::ir::{Graph, Kind, Kinds, Node, REPLACED, Realms};

pub fn remove_idle(graph: &mut Graph) {
    let mut starts_dirty = Vec::from_iter(graph.blocks.iter().map(|block| block.is_loop_head));
    for block in graph.block_ids() {
        let mut is_dirty = starts_dirty[block.0 as usize];
        let mut nodes = std::mem::take(&mut graph[block].nodes);
        nodes.retain(|&id| match graph[id].kind {
            Kind::Poll => std::mem::take(&mut is_dirty),
            _ => {
                is_dirty |= may_queue_a_finalizer(graph, &graph[id]);
                true
            }
        });
        graph[block].nodes = nodes;
        graph.successors(block).iter().for_each(|successor| starts_dirty[successor.0 as usize] |= is_dirty);
    }
}

fn may_queue_a_finalizer(graph: &Graph, node: &Node) -> bool {
    let is_object = |index: usize| node.inputs.get(index).is_some_and(|&id| graph[id].ty.kinds.may_be(Kinds::OBJECT));
    match node.kind {
        Kind::Release => is_object(0),
        Kind::Store(_) => is_object(REPLACED),
        _ => node.releases() != Realms::NONE,
    }
}
