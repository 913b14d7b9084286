//! Where compiled code comes from.
//!
//! A *place* is the number of a chain of inlined frames, from 1. Its *tag* is twice that, plus one if its region has a
//! link in the chain of frames.

use std::collections::BTreeMap;
use std::ops::Range;

use smallvec::SmallVec;

use super::{Link, Spot};

#[derive(Default)]
pub struct Places {
    chains: Vec<SmallVec<[Spot; 2]>>,
    /// By a region's address: its size, and the offsets at which tags start, in order.
    regions: BTreeMap<usize, (usize, Vec<(u32, u32)>)>,
}

#[cfg_attr(not(feature = "jit"), expect(dead_code))]
impl Places {
    pub fn number(&mut self, chain: SmallVec<[Spot; 2]>) -> u32 {
        if self.chains.last().is_none_or(|last| !last.iter().map(Spot::key).eq(chain.iter().map(Spot::key))) {
            self.chains.push(chain);
        }
        self.chains.len() as u32
    }

    pub fn add_region(&mut self, addresses: Range<usize>, tags: Vec<(u32, u32)>) {
        // One that has been freed may have lain there.
        self.regions.extract_if(addresses.clone(), |_, _| true).for_each(drop);
        self.regions.insert(addresses.start, (addresses.len(), tags));
    }
}

impl Places {
    /// The tag of the machine code at an address, if that is a region's.
    pub(super) fn at_address(&self, address: usize) -> Option<usize> {
        let (start, (size, tags)) = self.regions.range(..=address).next_back()?;
        let offset = Some(address - start).filter(|offset| offset < size)? as u32;
        tags.get(tags.partition_point(|&(from, _)| from <= offset).saturating_sub(1)).map(|&(_, tag)| tag as usize)
    }

    /// The frames of a tag, and whether they have a link in the chain.
    pub(super) fn link(&self, tag: usize) -> Option<(Link, bool)> {
        let spots = self.chains.get((tag / 2).checked_sub(1)?)?.clone();
        Some((Link { address: 0, spots, why_interpreted: None }, tag % 2 == 1))
    }
}
