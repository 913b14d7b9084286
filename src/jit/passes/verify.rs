//! Checks the graph: as it is built, and in a debug build or when the compiler is being tested, after each pass.

use std::collections::BTreeMap;

use crate::jit::ir::{BASE, BlockId, Graph, Id, Kind, Kinds, Node, Rep, STORED, Zero};
use crate::prelude::BinaryOp;

macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

pub fn check(graph: &Graph, is_counted: bool) -> Result<(), String> {
    let mut is_defined = vec![false; graph.nodes.len()];
    for block in graph.block_ids() {
        graph[block].parameters.iter().for_each(|id| is_defined[id.0 as usize] = true);
        for (index, &id) in graph[block].nodes.iter().enumerate() {
            let node = &graph[id];
            require!(node.kind.ends_block() == (index + 1 == graph[block].nodes.len()), "b{} ends wrongly", block.0);
            for used in graph.uses(id).chain(node.owned.iter().copied()) {
                let is_at_hand = is_defined[used.0 as usize] && graph.dominates(graph[used].block, block);
                let is_constant = matches!(graph[used].kind, Kind::Constant(_));
                require!(is_at_hand || is_constant, "v{} uses v{}, which it may not have", id.0, used.0);
            }
            let is_replaced = |&later: &Id| graph[later].replaced() == node.inputs.last().copied();
            let next = || graph[block].nodes[index + 1..].iter().find(|&&later| graph[later].kind != Kind::Retain);
            require!(node.kind != Kind::Renew || next().is_some_and(is_replaced), "v{} takes a block too soon", id.0);
            require!(is_well_formed(graph, node), "v{} has the wrong inputs, or the wrong exit", id.0);
            is_defined[id.0 as usize] = true;
        }
        require!(!graph[block].nodes.is_empty(), "b{} is empty", block.0);
    }
    if is_counted { check_counts(graph) } else { Ok(()) }
}

/// Whether memory may be reached through a value. A script's number is held as an address is, but comes from elsewhere.
fn is_address(node: &Node) -> bool {
    let is_number = matches!(node.kind, Kind::Convert | Kind::Unbox | Kind::Arithmetic(_) | Kind::Checked(_));
    node.rep == Rep::Word || node.rep == Rep::Int && !is_number
}

fn is_well_formed(graph: &Graph, node: &Node) -> bool {
    let reps = Vec::from_iter(node.inputs.iter().map(|&id| graph[id].rep));
    let needs_exit = match node.kind {
        Kind::Leaf(leaf) => leaf.zero != Zero::IsAResult,
        kind => {
            matches!(kind, Kind::Checked(_) | Kind::Unbox | Kind::Call(_) | Kind::Guard(_) | Kind::Poll | Kind::Exit(_))
        }
    };
    let is_int = |rep: &Rep| matches!(rep, Rep::Int | Rep::Wide);
    let has_base = || is_address(&graph[node.inputs[BASE]]);
    let fits = match node.kind {
        Kind::Arithmetic(BinaryOp::FloorDiv | BinaryOp::Mod) => reps == [Rep::Int; 2] && node.rep == Rep::Int,
        Kind::Arithmetic(_) | Kind::Compare(_) => reps[0] == reps[1] || reps.iter().all(is_int),
        Kind::Checked(_) | Kind::Below => reps == [Rep::Int; 2],
        Kind::Within => reps.iter().all(is_int),
        Kind::Element(_) => has_base() && reps[1] == Rep::Int,
        Kind::Load(_) | Kind::Take(_) => has_base(),
        Kind::Not | Kind::Guard(_) | Kind::Branch(..) => reps == [Rep::Bool],
        Kind::Select => reps == [Rep::Bool, node.rep, node.rep] && !node.may_be_on_heap(),
        Kind::Narrow => reps == [Rep::Word] && node.ty.kinds.within(Kinds::IMMEDIATE),
        Kind::Store(place) => has_base() && reps[STORED] == place.rep(),
        Kind::Make(_) | Kind::Call(_) | Kind::Return | Kind::Retain | Kind::Release | Kind::Unbox => {
            reps.iter().all(|&rep| rep == Rep::Word)
        }
        Kind::Jump(target) => graph[target].parameters.iter().map(|&id| graph[id].rep).eq(reps),
        _ => true,
    };
    fits && needs_exit == node.snapshot.is_some()
}

/// How many references compiled code holds to each value.
type Held = BTreeMap<Id, i32>;

/// Every path must hold the same references where paths meet, and give up exactly those before it leaves.
fn check_counts(graph: &Graph) -> Result<(), String> {
    let mut at_start: Vec<Option<Held>> = vec![None; graph.blocks.len()];
    for block in graph.block_ids() {
        let mut held = at_start[block.0 as usize].clone().unwrap_or_default();
        for &id in &graph[block].nodes {
            count(graph, id, &mut held)?;
        }
        for successor in graph.successors(block) {
            let held = hand_over(graph, block, successor, held.clone());
            let expected = at_start[successor.0 as usize].get_or_insert_with(|| held.clone());
            require!(*expected == held, "b{} gives b{} {held:?}, not {expected:?}", block.0, successor.0);
        }
    }
    Ok(())
}

fn add(graph: &Graph, held: &mut Held, id: Id, amount: i32) {
    if graph[id].may_be_on_heap() {
        *held.entry(id).or_default() += amount;
        held.retain(|_, count| *count != 0);
    }
}

fn count(graph: &Graph, id: Id, held: &mut Held) -> Result<(), String> {
    let node = &graph[id];
    let consume = |held: &mut Held| {
        let inputs = node.inputs.iter().enumerate();
        inputs.filter(|&(index, _)| node.consumes(index)).for_each(|(_, &input)| add(graph, held, input, -1));
    };
    let is_leaf = matches!(node.kind, Kind::Leaf(_));
    if !is_leaf {
        consume(held);
    }
    if node.snapshot.is_some() || matches!(node.kind, Kind::Return | Kind::HandBack) {
        let mut left = held.clone();
        node.owned.iter().for_each(|&owned| add(graph, &mut left, owned, -1));
        require!(left.is_empty(), "v{} leaves with {left:?}", id.0);
    }
    if is_leaf {
        consume(held);
    }
    match node.kind {
        Kind::Retain => add(graph, held, node.inputs[0], 1),
        Kind::Release => add(graph, held, node.inputs[0], -1),
        // An owned word that has turned out to be no object needs no release.
        Kind::Narrow if node.is_owner => add(graph, held, node.inputs[0], -1),
        _ if let Some(old) = node.replaced() => add(graph, held, old, 1),
        _ if graph.is_borrowed(id) => {}
        _ => add(graph, held, id, 1),
    }
    require!(held.values().all(|&count| count > 0), "v{} gives up what is not held: {held:?}", id.0);
    Ok(())
}

fn hand_over(graph: &Graph, from: BlockId, to: BlockId, mut held: Held) -> Held {
    let jump = graph[from].nodes.last().map_or(&[][..], |&last| &graph[last].inputs);
    let pairs = || jump.iter().zip(&graph[to].parameters).filter(|&(_, &parameter)| graph[parameter].is_owner);
    pairs().for_each(|(&argument, _)| add(graph, &mut held, argument, -1));
    pairs().for_each(|(_, &parameter)| add(graph, &mut held, parameter, 1));
    held
}
