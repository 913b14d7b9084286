//! Removes the nodes and the parameters whose values nothing uses.

use crate::jit::ir::{Graph, Id, Kind};

pub fn remove(graph: &mut Graph) {
    let is_used = find_used(graph);
    let is_used = |id: &Id| is_used[id.0 as usize];
    for block in graph.block_ids() {
        if let Some(&last) = graph[block].nodes.last()
            && let Kind::Jump(target) = graph[last].kind
        {
            let arguments = graph[last].inputs.iter().zip(&graph[target].parameters);
            graph[last].inputs = arguments.filter(|(_, parameter)| is_used(parameter)).map(|(&id, _)| id).collect();
        }
    }
    for block in &mut graph.blocks {
        block.parameters.retain(is_used);
        block.nodes.retain(is_used);
    }
}

fn find_used(graph: &Graph) -> Vec<bool> {
    let mut jumps = vec![Vec::new(); graph.blocks.len()];
    let mut pending = Vec::new();
    for &id in graph.blocks.iter().flat_map(|block| &block.nodes).filter(|&&id| graph[id].is_required()) {
        pending.push(id);
        if let Kind::Jump(target) = graph[id].kind {
            jumps[target.0 as usize].push(id);
        }
    }
    let mut is_used = vec![false; graph.nodes.len()];
    while let Some(id) = pending.pop() {
        if std::mem::replace(&mut is_used[id.0 as usize], true) {
            continue;
        }
        let node = &graph[id];
        match node.kind {
            // A jump uses an argument only if something uses the parameter.
            Kind::Jump(_) => {}
            Kind::Parameter => {
                let index = graph[node.block].parameters.iter().position(|&parameter| parameter == id);
                pending
                    .extend(jumps[node.block.0 as usize].iter().filter_map(|&jump| Some(graph[jump].inputs[index?])));
            }
            _ => pending.extend(graph.uses(id).chain(node.owned.iter().copied()).filter(|id| !is_used[id.0 as usize])),
        }
    }
    is_used
}
