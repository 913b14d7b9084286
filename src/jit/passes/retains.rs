//! Puts off retaining a value that has been read, until something could free it. Many paths release it first, and
//! then neither is needed.

use crate::jit::ir::{BlockId, Graph, Id, Kind, Kinds, Node, Realms, Rep, Ty};

/// How many nodes back a release looks for a retain, which keeps the pass linear.
const MAX_DISTANCE: usize = 32;

pub fn put_off(graph: &mut Graph) {
    // For each block, the blocks that lead to it and what each still owes.
    let mut arrivals: Vec<Vec<(BlockId, Vec<Id>)>> = vec![Vec::new(); graph.blocks.len()];
    for block in graph.block_ids() {
        let mut owed = settle_differences(graph, std::mem::take(&mut arrivals[block.0 as usize]));
        let mut nodes: Vec<Id> = Vec::new();
        for id in std::mem::take(&mut graph[block].nodes) {
            let node = &graph[id];
            let subject = node.inputs.first().copied();
            match (node.kind, subject, owed.iter().position(|&value| Some(value) == subject)) {
                (Kind::Retain, Some(value), _) if nodes.last() == Some(&value) && is_owned_load(&graph[value]) => {
                    owed.push(value);
                    continue;
                }
                (Kind::Release, _, Some(index)) => {
                    owed.remove(index);
                    continue;
                }
                (Kind::Release, Some(value), _) if cancel_retain(graph, &mut nodes, value) => continue,
                (Kind::Narrow, _, Some(index)) if graph[id].is_owner => {
                    owed.remove(index);
                    graph[id].is_owner = false;
                }
                _ => {
                    let node = &graph[id];
                    let is_due = |&mut value: &mut Id| may_free(graph, node, value) || takes_over(graph, node, value);
                    let due = Vec::from_iter(owed.extract_if(.., is_due));
                    nodes.extend(due.into_iter().map(|value| retain(graph, block, value)));
                }
            }
            owed.iter().for_each(|&value| disown(&mut graph[id], value));
            nodes.push(id);
        }
        graph[block].nodes = nodes;
        graph.successors(block).iter().for_each(|next| arrivals[next.0 as usize].push((block, owed.clone())));
    }
}

/// What all these paths owe. Each retains the rest before its jump.
fn settle_differences(graph: &mut Graph, paths: Vec<(BlockId, Vec<Id>)>) -> Vec<Id> {
    let mut common = paths.first().map_or(Vec::new(), |(_, owed)| owed.clone());
    common.retain(|value| paths.iter().all(|(_, owed)| owed.contains(value)));
    for (block, owed) in paths {
        for value in owed.into_iter().filter(|value| !common.contains(value)) {
            let retain = retain(graph, block, value);
            let nodes = &mut graph[block].nodes;
            nodes.insert(nodes.len() - 1, retain);
        }
    }
    common
}

/// Remove the last retain of a value, if nothing since could have freed it: what it was stored in now keeps it.
fn cancel_retain(graph: &mut Graph, nodes: &mut Vec<Id>, value: Id) -> bool {
    let is_retain = |node: &Node| node.kind == Kind::Retain && node.inputs[0] == value;
    let is_in_the_way = |node: &Node| {
        let has_changed_hands = node.replaced() == Some(value) || node.kind == Kind::Narrow && node.inputs[0] == value;
        has_changed_hands || may_free(graph, node, value) || node.snapshot.is_some() && !node.owned.contains(&value)
    };
    let mut recent = nodes.iter().map(|&id| &graph[id]).enumerate().rev().take(MAX_DISTANCE);
    let found = recent.find(|(_, node)| is_retain(node) || is_in_the_way(node));
    let Some((index, _)) = found.filter(|(_, node)| is_retain(node) && graph[value].is_owner) else { return false };
    nodes.remove(index);
    nodes[index..].iter().for_each(|&id| disown(&mut graph[id], value));
    true
}

fn retain(graph: &mut Graph, block: BlockId, value: Id) -> Id {
    graph.add(block, Kind::Retain, &[value], Rep::Word, Ty::NOTHING)
}

/// The node's exit has one reference less to give up.
fn disown(node: &mut Node, value: Id) {
    node.owned.iter().position(|&owned| owned == value).map(|index| node.owned.remove(index));
}

fn is_owned_load(node: &Node) -> bool {
    matches!(node.kind, Kind::Load(_)) && node.is_owner
}

/// Whether a value that the code has no reference to could be freed while a node runs.
fn may_free(graph: &Graph, node: &Node, value: Id) -> bool {
    match node.kind {
        // It may hold the value, or be the value, which a store has replaced.
        Kind::Release => graph[node.inputs[0]].ty.kinds.may_be(Kinds::OBJECT | graph[value].ty.kinds & Kinds::ON_HEAP),
        Kind::Store(_) => false,
        Kind::Renew => true,
        Kind::Call(_) | Kind::Leaf(_) | Kind::Make(_) if (0..node.inputs.len()).any(|at| node.consumes(at)) => true,
        _ => node.releases() != Realms::NONE,
    }
}

/// Whether what follows a node counts on the code's having its reference to the value.
fn takes_over(graph: &Graph, node: &Node, value: Id) -> bool {
    match node.kind {
        Kind::Jump(target) => graph[target].is_loop_head || node.inputs.contains(&value),
        Kind::Return | Kind::HandBack => true,
        _ => node.inputs.iter().enumerate().any(|(index, &input)| input == value && node.consumes(index)),
    }
}
