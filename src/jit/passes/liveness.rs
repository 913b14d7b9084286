//! Which of the values whose references are counted are still to be used, at the start of each block.

use crate::jit::ir::{BlockId, Graph, Id};

/// A set of counted values, by their numbers.
#[derive(Clone, PartialEq)]
pub struct Set(Vec<u64>);

impl Set {
    pub fn contains(&self, number: usize) -> bool {
        self.0[number / 64] >> (number % 64) & 1 != 0
    }

    /// Whether it is new.
    pub fn insert(&mut self, number: usize) -> bool {
        let is_new = !self.contains(number);
        self.0[number / 64] |= 1 << (number % 64);
        is_new
    }

    /// Whether it was there.
    pub fn remove(&mut self, number: usize) -> bool {
        let was_there = self.contains(number);
        self.0[number / 64] &= !(1 << (number % 64));
        was_there
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(index, &word)| {
            let rest = std::iter::successors(Some(word), |&rest| Some(rest & rest.wrapping_sub(1)));
            rest.take_while(|&rest| rest != 0).map(move |rest| index * 64 + rest.trailing_zeros() as usize)
        })
    }
}

pub struct Liveness {
    /// The counted values, in the order of the blocks. A value's number is its index here.
    pub values: Vec<Id>,
    numbers: Vec<Option<u32>>,
    /// For each block, without its own parameters.
    at_start: Vec<Set>,
}

impl Liveness {
    pub fn of(graph: &Graph) -> Liveness {
        let all = graph.blocks.iter().flat_map(|block| block.parameters.iter().chain(&block.nodes));
        let values = Vec::from_iter(all.copied().filter(|&id| graph[id].is_counted()));
        let mut numbers = vec![None; graph.nodes.len()];
        values.iter().zip(0..).for_each(|(id, number)| numbers[id.0 as usize] = Some(number));
        let at_start = vec![Set(vec![0; values.len().div_ceil(64)]); graph.blocks.len()];
        let mut liveness = Liveness { values, numbers, at_start };
        while liveness.spread(graph) {}
        liveness
    }

    /// Go through the graph backwards once, and say whether a loop must be gone through again.
    fn spread(&mut self, graph: &Graph) -> bool {
        let mut has_changed = false;
        for block in graph.block_ids().rev() {
            let mut live = self.at_end(graph, block);
            for &id in graph[block].nodes.iter().rev() {
                self.number(id).map(|number| live.remove(number));
                graph.uses(id).filter_map(|used| self.number(used)).for_each(|number| _ = live.insert(number));
            }
            graph[block].parameters.iter().filter_map(|&id| self.number(id)).for_each(|number| _ = live.remove(number));
            has_changed |= graph[block].is_loop_head && live != self.at_start[block.0 as usize];
            self.at_start[block.0 as usize] = live;
        }
        has_changed
    }

    pub fn number(&self, id: Id) -> Option<usize> {
        self.numbers.get(id.0 as usize)?.map(|number| number as usize)
    }

    pub fn at_start(&self, block: BlockId) -> &Set {
        &self.at_start[block.0 as usize]
    }

    /// After the block's last node, and so without the arguments of its jump.
    pub fn at_end(&self, graph: &Graph, block: BlockId) -> Set {
        let mut live = Set(vec![0; self.values.len().div_ceil(64)]);
        for successor in graph.successors(block) {
            live.0.iter_mut().zip(&self.at_start(successor).0).for_each(|(all, more)| *all |= more);
        }
        live
    }
}
