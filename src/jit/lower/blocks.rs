//! The blocks of new objects.

use super::common::*;
use super::emit::{Emitter, at};
use crate::jit::ir::Ty;
use crate::object::{Mark, ONE_REFERENCE, heap};

/// Of an object that is made of these: its class, and the words after its header.
fn size_of_parts<T>(parts: &[T]) -> usize {
    layout::PAYLOAD + (parts.len() - 1) * layout::WORD
}

impl Emitter<'_> {
    /// A block with the first word of its header. It comes straight off the free list for its size.
    fn take_block(&mut self, size: usize) -> Reg {
        let list = self.address(heap::free_list(heap::size_class(size)));
        let first = self.load(at(0), list);
        let [block] = self.usually(
            |e, refill| {
                e.unless(first, refill);
                let next = e.load(at(0), first);
                let size_class = e.int(heap::size_class(size) as i64);
                e.store(at(0), list, next);
                e.store(at(0), first, size_class);
                [first]
            },
            |e| {
                let size = e.int(size as i64);
                [e.call(runtime::allocate as _, &[size], &[I64])[0]]
            },
        );
        block
    }

    fn new_object(&mut self, class: Reg, size: usize, ty: Ty) -> Reg {
        let object = self.take_block(size);
        self.store(layout::CLASS_NOW, object, class);
        if ty.class.is_some_and(|class| class.class().has_record()) {
            self.add_to(class, 0, ONE_REFERENCE as i64);
        }
        object
    }

    fn fill(&mut self, object: Reg, words: &[Reg]) {
        let places = (0..).map(|index| at(layout::PAYLOAD + index * layout::WORD));
        words.iter().zip(places).for_each(|(&word, place)| self.store(place, object, word));
    }
}

impl Lowering<'_> {
    pub(super) fn allocate(&mut self, node: &Node) -> Reg {
        let parts = self.inputs(node);
        let object = self.e.new_object(parts[0], size_of_parts(&parts), node.ty);
        self.e.fill(object, &parts[1..]);
        object
    }

    /// A block that is used again has a second reference, until the release of the old object takes that away.
    pub(super) fn renew(&mut self, node: &Node) -> Reg {
        let mut parts = self.inputs(node);
        let old = parts.pop().expect("the old object is its last input");
        let old_ty = self.graph[node.inputs[parts.len()]].ty;
        let size = size_of_parts(&parts);
        let are_values = node.inputs[1..parts.len()].iter().map(|&part| self.graph[part].rep == Rep::Word);
        let reuse = |e: &mut Emitter, other| {
            if old_ty.kinds.may_be(Kinds::IMMEDIATE) {
                let is_object = e.is_on_heap(old);
                e.unless(is_object, other);
            }
            let header = e.load(layout::REFERENCES, old);
            let header = e.masked(header, !(Mark::Reached as i64));
            let is_alone = e.equals(header, heap::size_class(size) as i64);
            e.unless(is_alone, other);
            let class = e.load(layout::CLASS_NOW, old);
            let is_alike = e.ins().icmp(IntCC::Equal, class, parts[0]);
            e.unless(is_alike, other);
            for (index, _) in are_values.enumerate().filter(|&(_, is_value)| is_value) {
                let word = e.load(at(layout::PAYLOAD + index * layout::WORD), old);
                let is_object = e.is_on_heap(word);
                e.when(is_object, other);
            }
            let header = e.int((heap::size_class(size) as u64 + ONE_REFERENCE) as i64);
            e.store(layout::REFERENCES, old, header);
            [old]
        };
        let [object] = self.e.usually(reuse, |e| [e.new_object(parts[0], size, node.ty)]);
        self.e.fill(object, &parts[1..]);
        object
    }
}
