//! What is added to code that is compiled while samples are being taken.

use std::mem::offset_of;

use cranelift_codegen::ir::{Block, SourceLoc};

use super::common::*;
use super::emit::{Emitter, at};
use crate::jit::runtime::activation::Activation;
use crate::jit::samples;
use crate::vm::sampling::{self, CALLING_PLACE};

fn is_sampled() -> bool {
    sampling::with_places(|_| ()).is_some()
}

impl Emitter<'_> {
    /// Let a tick that comes during a call know the call's place.
    pub(super) fn note_call(&mut self, is_starting: bool) {
        if self.calling_tag != 0 {
            let word = self.address(CALLING_PLACE.as_ptr());
            let tag = self.int(if is_starting { self.calling_tag.into() } else { 0 });
            self.store(at(0), word, tag);
        }
    }
}

impl Lowering<'_> {
    pub(super) fn start_sampled(&mut self) {
        if is_sampled() {
            let null = self.e.int(0);
            self.note(offset_of!(Activation, site), null);
        }
    }

    /// Tag what is written from now on. A node that a pass has added goes with the one before it.
    pub(super) fn note_place(&mut self, node: &Node) {
        if node.place != 0 {
            self.e.tag = 2 * node.place + u32::from(self.region.has_calls || !self.region.is_call());
            let location = SourceLoc::new(self.e.tag);
            self.e.set_srcloc(location);
        }
        // A call that may run Python code is known by its site.
        self.e.calling_tag = if node.kind.is_opaque() { 0 } else { self.e.tag };
    }

    /// What writes a jump to a block if the node's poll is due, unless that is only for a sample.
    pub(super) fn poller(&self, id: Id) -> impl Fn(&mut Emitter, Block) + use<> {
        let record = std::ptr::from_ref(self.exit_record(id));
        let activation = self.region.has_calls.then_some(self.activation);
        move |e, exit| {
            let is_due = e.is_poll_due();
            if !is_sampled() {
                return e.when(is_due, exit);
            }
            e.only_if(is_due, true, |e| {
                let record = e.address(record);
                let null = e.int(0);
                let activation = activation.map_or(null, |slot| e.ins().stack_addr(I64, slot, 0));
                let must_leave = e.call(samples::serve_poll as _, &[record, activation], &[I64])[0];
                e.when(must_leave, exit);
            });
        }
    }
}
