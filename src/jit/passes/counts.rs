//! Inserts the counting of references, last of all, so that no pair ever needs cancelling.
//!
//! For its whole life a value is either *owned*, and released after its last use, or *borrowed*. A value that was read
//! from an object can be borrowed if nothing could free it meanwhile: no place on the way to it is overwritten, and
//! the owned values that the way starts from stay alive. Everything is borrowed until that is shown to be unsafe.

use smallvec::SmallVec;

use super::liveness::{Liveness, Set};
use crate::jit::ir::{BlockId, Graph, Id, Kind, OWNER, Realms, Rep, Ty};

/// What keeps a borrowed value alive.
#[derive(Clone, Default, PartialEq)]
struct Support {
    places: Realms,
    /// Owned values, by their numbers.
    anchors: SmallVec<[usize; 2]>,
}

struct Ownership<'a> {
    graph: &'a Graph,
    liveness: &'a Liveness,
    /// By number; `None` for an owned value.
    supports: Vec<Option<Support>>,
}

pub fn insert(graph: &mut Graph) {
    let liveness = Liveness::of(graph);
    let may_borrow = |&id: &Id| graph[id].kind == Kind::Parameter || graph.is_borrowed(id);
    let supports = liveness.values.iter().map(|id| may_borrow(id).then(Support::default)).collect();
    let mut ownership = Ownership { graph, liveness: &liveness, supports };
    loop {
        ownership.supports.iter_mut().flatten().for_each(|support| *support = Support::default());
        while ownership.find_supports() {}
        if !ownership.own_the_endangered() {
            break;
        }
    }
    let is_owned = Vec::from_iter(ownership.supports.iter().map(Option::is_none));
    liveness.values.iter().zip(&is_owned).for_each(|(&id, &is_owned)| graph[id].is_owner = is_owned);
    let mut counter = Counter { graph, liveness: &liveness, is_owned: &is_owned };
    let mut at_branch = vec![None; counter.graph.blocks.len()];
    for block in counter.graph.block_ids() {
        let successors = counter.graph.successors(block);
        let live = liveness.at_end(counter.graph, block);
        if successors.len() > 1 {
            successors.iter().for_each(|successor| at_branch[successor.0 as usize] = Some(live.clone()));
        }
        counter.count_in(block, live, at_branch[block.0 as usize].take());
    }
}

impl Ownership<'_> {
    /// What keeps alive a value that is borrowed from `source`.
    fn support_from(&self, source: Id) -> Support {
        let Some(number) = self.liveness.number(source) else { return Support::default() };
        self.supports[number].clone().unwrap_or_else(|| Support { places: Realms::NONE, anchors: [number][..].into() })
    }

    /// Add to the support of a borrowed value, and say whether that was news.
    fn add_support(&mut self, value: Id, more: Support) -> bool {
        let Some(support) = self.liveness.number(value).and_then(|number| self.supports[number].as_mut()) else {
            return false;
        };
        let before = (support.places, support.anchors.len());
        support.places = support.places.with(more.places);
        for anchor in more.anchors {
            if !support.anchors.contains(&anchor) {
                support.anchors.push(anchor);
            }
        }
        before != (support.places, support.anchors.len())
    }

    /// Go through the graph once, and say whether a loop must be gone through again.
    fn find_supports(&mut self) -> bool {
        let graph = self.graph;
        let mut has_changed = false;
        for &id in graph.blocks.iter().flat_map(|block| &block.nodes) {
            let node = &graph[id];
            match node.kind {
                Kind::Load(place) if node.is_counted() => {
                    let support = self.support_from(node.inputs[OWNER]);
                    self.add_support(id, Support { places: support.places.with(place.realms()), ..support });
                }
                Kind::Jump(target) => {
                    for (&argument, &parameter) in node.inputs.iter().zip(&graph[target].parameters) {
                        let is_news = self.add_support(parameter, self.support_from(argument));
                        has_changed |= is_news && target.0 <= node.block.0;
                    }
                }
                _ => {}
            }
        }
        has_changed
    }

    /// Make an owned value of each borrowed one that could be freed while it is live, and say whether there was one.
    fn own_the_endangered(&mut self) -> bool {
        let graph = self.graph;
        let liveness = self.liveness;
        let mut endangered = Vec::new();
        let is_adrift = |support: &Support, live: &Set| !support.anchors.iter().all(|&anchor| live.contains(anchor));
        let check = |live: &Set, released: Realms, endangered: &mut Vec<usize>| {
            let is_unsafe = |support: &Support| support.places.meets(released) || is_adrift(support, live);
            endangered.extend(live.iter().filter(|&number| self.supports[number].as_ref().is_some_and(is_unsafe)));
        };
        for block in graph.block_ids() {
            let mut live = liveness.at_end(graph, block);
            for &id in graph[block].nodes.iter().rev() {
                let node = &graph[id];
                if let Kind::Jump(target) = node.kind {
                    let arguments = node.inputs.iter().zip(&graph[target].parameters);
                    let adrift = arguments.filter(|&(&argument, _)| is_adrift(&self.support_from(argument), &live));
                    let adrift = adrift.filter_map(|(_, &parameter)| liveness.number(parameter));
                    endangered.extend(adrift.filter(|&number| self.supports[number].is_some()));
                }
                let uses = || graph.uses(id).filter_map(|used| liveness.number(used));
                let ends_an_owner = uses().any(|number| !live.contains(number) && self.supports[number].is_none());
                if ends_an_owner || node.releases() != Realms::NONE {
                    check(&live, node.releases(), &mut endangered);
                }
                liveness.number(id).map(|number| live.remove(number));
                uses().for_each(|number| _ = live.insert(number));
                // A call goes on using its inputs, and its snapshot, while it releases things.
                if matches!(node.kind, Kind::Call(_) | Kind::Leaf(_)) && node.releases() != Realms::NONE {
                    check(&live, node.releases(), &mut endangered);
                }
            }
            check(&live, Realms::NONE, &mut endangered);
        }
        endangered.iter().for_each(|&number| self.supports[number] = None);
        !endangered.is_empty()
    }
}

/// Each is a retain or a release, and its value.
type Counting = Vec<(Kind, Id)>;

struct Counter<'a> {
    graph: &'a mut Graph,
    liveness: &'a Liveness,
    is_owned: &'a [bool],
}

impl Counter<'_> {
    /// The value's number, if it is owned.
    fn owned(&self, id: Id) -> Option<usize> {
        self.liveness.number(id).filter(|&number| self.is_owned[number])
    }

    fn all_owned(&self, live: &Set) -> impl Iterator<Item = Id> {
        live.iter().filter(|&number| self.is_owned[number]).map(|number| self.liveness.values[number])
    }

    /// `live` is what is live at the block's end, and `at_branch` what was at the branch that leads to it.
    fn count_in(&mut self, block: BlockId, mut live: Set, at_branch: Option<Set>) {
        let mut backwards = Vec::new();
        for id in std::mem::take(&mut self.graph[block].nodes).into_iter().rev() {
            let (before, after) = self.count_at(id, &mut live);
            let mut add = |(kind, value)| self.graph.add(block, kind, &[value], Rep::Word, Ty::NOTHING);
            backwards.extend(after.into_iter().rev().map(&mut add));
            backwards.push(id);
            backwards.extend(before.into_iter().rev().map(add));
        }
        let arrived = at_branch.iter().flat_map(|all| self.all_owned(all)).chain(self.graph[block].parameters.clone());
        let unused = Vec::from_iter(arrived.filter(|&id| self.owned(id).is_some_and(|number| !live.contains(number))));
        backwards.extend(unused.iter().map(|&id| self.graph.add(block, Kind::Release, &[id], Rep::Word, Ty::NOTHING)));
        backwards.reverse();
        self.graph[block].nodes = backwards;
    }

    /// The counting to do before a node and after it. `live` goes from what is live after it to what is before.
    fn count_at(&mut self, id: Id, live: &mut Set) -> (Counting, Counting) {
        let graph = &*self.graph;
        let mut before = Vec::new();
        let mut after = Vec::new();
        let node = &graph[id];
        after.extend(node.replaced().map(|old| (Kind::Release, old)));
        let is_used = self.liveness.number(id).is_some_and(|number| live.remove(number));
        match (self.owned(id), matches!(node.kind, Kind::Load(_)), is_used) {
            (Some(_), true, true) => after.push((Kind::Retain, id)),
            (Some(_), false, false) => after.push((Kind::Release, id)),
            _ => {}
        }
        let consumes = |index: usize| match node.kind {
            Kind::Jump(target) => self.owned(graph[target].parameters[index]).is_some(),
            _ => node.consumes(index),
        };
        // A leaf that fails has taken nothing, so its snapshot needs no reference of its own.
        let is_leaf = matches!(node.kind, Kind::Leaf(_));
        let inputs = || node.inputs.iter().enumerate();
        let borrowed = inputs().filter(|&(index, _)| !consumes(index)).map(|(_, input)| input);
        let mut dying = Vec::new();
        let mut borrow = |live: &mut Set, used: Id| {
            if self.liveness.number(used).is_some_and(|number| live.insert(number)) && self.owned(used).is_some() {
                dying.push(used);
            }
        };
        borrowed.chain(if is_leaf { &[] } else { graph.snapshot_uses(id) }).for_each(|&used| borrow(live, used));
        let mut held = Vec::from_iter(node.snapshot.iter().flat_map(|_| self.all_owned(live)));
        for (_, &input) in inputs().filter(|&(index, &input)| consumes(index) && graph[input].may_be_on_heap()) {
            let is_last_use = self.liveness.number(input).is_some_and(|number| live.insert(number));
            if !is_last_use || self.owned(input).is_none() {
                before.push((Kind::Retain, input));
            }
            held.extend(is_leaf.then_some(input));
        }
        if is_leaf {
            for &used in graph.snapshot_uses(id) {
                let is_new = self.owned(used).is_some_and(|number| !live.contains(number));
                held.extend(is_new.then_some(used));
                borrow(live, used);
            }
        }
        let forgets = node.kind == Kind::Narrow && !dying.is_empty();
        match node.kind {
            // Its input is no object, so there is nothing to release.
            Kind::Narrow | Kind::Exit(_) => {}
            kind if kind.ends_block() => before.extend(dying.into_iter().map(|id| (Kind::Release, id))),
            _ => after.extend(dying.into_iter().map(|id| (Kind::Release, id))),
        }
        if node.snapshot.is_some() {
            self.graph[id].owned = held;
        }
        self.graph[id].is_owner |= forgets;
        (before, after)
    }
}
