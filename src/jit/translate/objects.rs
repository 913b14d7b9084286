//! Making and freeing the objects that loops go through fastest, straight on the heap's free lists.

use super::common::*;
use super::emit::{Emitter, helper};
use crate::object::{StaticType, heap};

impl Emitter<'_> {
    /// A new object of `size` bytes, with only its header filled in.
    pub fn allocate(&mut self, ty: Reg, size: usize) -> Reg {
        let class = heap::size_class(size);
        let list = self.address(heap::free_list(class));
        let (block, done) = (self.load(list, 0), self.create_block());
        let (object, is_empty) = (self.append_block_param(done, I64), self.equals(block, 0));
        self.only_if_then_end(is_empty, |e| {
            let size = e.int(size);
            let object = e.call(helper!(runtime::allocate), &[size], &[I64])[0];
            e.ins().jump(done, &[object.into()]);
        });
        let next = self.load(block, 0);
        self.store(next, list, 0);
        self.store_bits(class as u64, block, 0);
        self.ins().jump(done, &[block.into()]);
        self.continue_at(done);
        self.store(ty, object, layout::TYPE);
        object
    }

    /// A new object of a built-in type, whose payload is `size` bytes that hold these words at these offsets.
    pub fn build(&mut self, ty: &StaticType, words: &[(usize, Reg)]) -> Reg {
        let (ty, end) = (self.bits(ty.as_value().bits()), words.iter().map(|(offset, _)| offset + layout::WORD).max());
        let object = self.allocate(ty, end.unwrap_or(layout::LEN));
        words.iter().for_each(|&(offset, word)| self.store(word, object, offset));
        object
    }

    /// Give back the block of an object that has no references left, and owns nothing any more.
    pub fn recycle(&mut self, object: Reg) {
        let (class, done) = (self.load_byte(object, 0), self.create_block());
        let is_large = self.equals(class, 0);
        self.only_if_then_end(is_large, |e| {
            e.call(helper!(runtime::recycle), &[object], &[]);
            e.ins().jump(done, &[]);
        });
        let lists = self.address(heap::free_list(0));
        let list = self.element(lists, class);
        let next = self.load(list, 0);
        self.store(next, object, 0);
        self.store_bits(0, object, layout::TYPE);
        self.store(object, list, 0);
        self.ins().jump(done, &[]);
        self.continue_at(done);
    }
}
