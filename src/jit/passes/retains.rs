//! Puts off retaining a value that has been read, until something could free it. Many paths release it first, and
//! then neither is needed.

use crate::jit::ir::{BlockId, Graph, Id, Kind, Kinds, Node, Realms, Rep, Ty};

pub fn put_off(graph: &mut Graph) {
    let mut at_start = vec![Vec::new(); graph.blocks.len()];
    for block in graph.block_ids() {
        let mut owed: Vec<Id> = std::mem::take(&mut at_start[block.0 as usize]);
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
                (Kind::Narrow, _, Some(index)) if node.is_owner => {
                    owed.remove(index);
                    graph[id].is_owner = false;
                }
                (Kind::Branch(_, likely, other), ..) => {
                    [likely, other].iter().for_each(|successor| at_start[successor.0 as usize] = owed.clone());
                }
                _ if needs_references(graph, node, &owed) => {
                    nodes.extend(owed.drain(..).map(|value| retain(graph, block, value)));
                }
                _ => {}
            }
            for value in &owed {
                graph[id].owned.iter().position(|owned| owned == value).map(|index| graph[id].owned.remove(index));
            }
            nodes.push(id);
        }
        graph[block].nodes = nodes;
    }
}

fn retain(graph: &mut Graph, block: BlockId, value: Id) -> Id {
    graph.add(block, Kind::Retain, &[value], Rep::Word, Ty::NOTHING)
}

fn is_owned_load(node: &Node) -> bool {
    matches!(node.kind, Kind::Load(_)) && node.is_owner
}

/// Whether the references that are owed must be there before a node runs.
fn needs_references(graph: &Graph, node: &Node, owed: &[Id]) -> bool {
    let consumed = || node.inputs.iter().enumerate().filter(|&(index, _)| node.consumes(index));
    match node.kind {
        Kind::Exit(_) => false,
        // It may hold one of them, or be one that a store has replaced.
        Kind::Release => {
            let kinds = graph[node.inputs[0]].ty.kinds & Kinds::ON_HEAP;
            kinds.may_be(Kinds::OBJECT) || owed.iter().any(|&value| graph[value].ty.kinds.may_be(kinds))
        }
        Kind::Store(_) => consumed().any(|(_, input)| owed.contains(input)),
        Kind::Call(_) | Kind::Leaf(_) | Kind::Make(_) if consumed().next().is_some() => true,
        kind => {
            kind.ends_block() || node.releases() != Realms::NONE || consumed().any(|(_, input)| owed.contains(input))
        }
    }
}
