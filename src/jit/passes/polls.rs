//! Makes polls cheap. One can find something new only if an object has been freed or code has run since the last.
//!
//! The poll at the head of a loop stays, for Ctrl-C and the collector.

use crate::jit::ir::{Graph, Id, Kind, Kinds, Node, Realms};

/// Put off the releases that could queue a finalizer until the block's next poll, before which none would run.
pub fn gather_releases(graph: &mut Graph) {
    for block in graph.block_ids() {
        let all = std::mem::take(&mut graph[block].nodes);
        let mut nodes: Vec<Id> = Vec::new();
        for stretch in all.split_inclusive(|&id| graph[id].kind == Kind::Poll).map(<[Id]>::to_vec).collect::<Vec<_>>() {
            let ends_in_poll = stretch.last().is_some_and(|&last| graph[last].kind == Kind::Poll);
            let is_quiet = ends_in_poll && !stretch.iter().any(|&id| may_queue_by_itself(&graph[id]));
            let mut waiting: Vec<Id> = Vec::new();
            for id in stretch {
                // What a store has taken out for the code to keep is not freed, and `retains` cancels that release.
                let replaced = nodes.last().and_then(|&last| graph[last].replaced()).filter(|&old| graph[old].is_owner);
                if is_quiet && releases_object(graph, id) && replaced != Some(graph[id].inputs[0]) {
                    waiting.push(id);
                    continue;
                } else if graph[id].kind == Kind::Poll {
                    nodes.append(&mut waiting);
                } else if graph[id].snapshot.is_some() {
                    let held = Vec::from_iter(waiting.iter().map(|&release| graph[release].inputs[0]));
                    graph[id].owned.extend(held);
                }
                nodes.push(id);
            }
        }
        graph[block].nodes = nodes;
    }
}

/// Remove the polls that can find nothing, and give a poll the releases before it if only those can give it work.
pub fn remove_idle(graph: &mut Graph) {
    let mut starts_dirty = Vec::from_iter(graph.blocks.iter().map(|block| block.is_loop_head));
    for block in graph.block_ids() {
        let mut is_dirty = starts_dirty[block.0 as usize];
        let mut nodes = Vec::new();
        let mut releases = Vec::new();
        for id in std::mem::take(&mut graph[block].nodes) {
            if releases_object(graph, id) {
                releases.push(id);
            } else if graph[id].kind == Kind::Poll && !is_dirty {
                graph[id].inputs = releases.drain(..).map(|release| graph[release].inputs[0]).collect();
                nodes.extend((!graph[id].inputs.is_empty()).then_some(id));
            } else {
                is_dirty |= !releases.is_empty() || may_queue_by_itself(&graph[id]);
                is_dirty &= graph[id].kind != Kind::Poll;
                nodes.extend(releases.drain(..).chain([id]));
            }
        }
        graph[block].nodes = nodes;
        graph.successors(block).iter().for_each(|successor| starts_dirty[successor.0 as usize] |= is_dirty);
    }
}

fn releases_object(graph: &Graph, id: Id) -> bool {
    graph[id].kind == Kind::Release && graph[graph[id].inputs[0]].ty.kinds.may_be(Kinds::OBJECT)
}

fn may_queue_by_itself(node: &Node) -> bool {
    node.replaced().is_none() && node.releases() != Realms::NONE
}
