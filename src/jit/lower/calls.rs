//! Calls, and the ways into and out of the code.

use std::mem::offset_of;

use super::common::*;
use super::emit::at;
use crate::jit::ir::{Call, Callee, Format, Leaf, Place, Recipe, Zero};
use crate::jit::runtime::activation::Activation;
use crate::jit::runtime::calls;
use crate::object::stack;
use crate::vm::call_stack::{CALLS, CallStack};

const ROW: usize = size_of::<Activation>();
const CURRENT: Place = at(offset_of!(CallStack, current));
const HEADROOM: usize = offset_of!(CallStack, headroom);

impl Lowering<'_> {
    pub(super) fn activation_address(&mut self, offset: usize) -> Reg {
        self.e.ins().stack_addr(I64, self.activation, offset as i32)
    }

    pub(super) fn note(&mut self, offset: usize, value: Reg) {
        self.e.ins().stack_store(I64, value, self.activation, offset as i32);
    }

    fn noted(&mut self, offset: usize) -> Reg {
        self.e.ins().stack_load(I64, I64, self.activation, offset as i32)
    }

    fn call_stack(&mut self) -> Reg {
        self.e.address::<CallStack>(&*CALLS)
    }

    /// Code that may run Python code puts its activation in the chain of frames.
    pub(super) fn prologue(&mut self) {
        let calls = self.call_stack();
        let has_calls = self.region.has_calls;
        if self.region.is_call() {
            let refused = self.e.create_block();
            let headroom = self.e.load(at(HEADROOM), calls);
            let is_too_deep = self.e.compare(IntCC::SignedLessThan, headroom, self.region.depth as i64);
            self.e.when(is_too_deep, refused);
            if has_calls {
                let limit = self.e.address(stack::safe_above());
                let pointer = self.e.ins().get_stack_pointer(I64);
                let limit = self.e.load(at(0), limit);
                let is_full = self.e.ins().icmp(IntCC::UnsignedLessThan, pointer, limit);
                self.e.when(is_full, refused);
            }
            let accepted = self.e.create_block();
            self.e.ins().jump(accepted, &[]);
            self.e.start(refused, true);
            let zero = self.e.call(calls::postpone as _, &self.arguments, &[I64]);
            self.e.ins().return_(&zero);
            self.e.start(accepted, false);
        }
        if has_calls {
            let back = self.e.load(CURRENT, calls);
            let own = self.activation_address(0);
            let zero = self.e.int(0);
            self.note(offset_of!(Activation, back), back);
            self.note(offset_of!(Activation, rebuilt), zero);
            self.e.store(CURRENT, calls, own);
            self.count_runs(1);
            if !self.region.is_call() {
                // Whoever looks at the frame meanwhile is sent to the activation.
                self.e.store(layout::FRAME_IP, back, zero);
                self.e.store(layout::FRAME_SP, back, own);
            }
        }
    }

    pub(super) fn epilogue(&mut self) {
        if self.region.has_calls {
            let calls = self.call_stack();
            let back = self.noted(offset_of!(Activation, back));
            self.e.store(CURRENT, calls, back);
            self.count_runs(-1);
        }
    }

    fn count_runs(&mut self, change: i64) {
        let runs = self.e.address(self.region.runs.as_ptr());
        self.e.add_to(runs, 0, change);
    }

    /// For an exit of code that has not needed to know its caller until now.
    pub(super) fn note_caller(&mut self) {
        if !self.region.has_calls {
            let calls = self.call_stack();
            let back = self.e.load(CURRENT, calls);
            self.note(offset_of!(Activation, back), back);
        }
    }

    fn fill_row(&mut self, values: &[Id]) -> Reg {
        for (index, &value) in values.iter().enumerate() {
            let word = self.value(value);
            self.note(ROW + index * layout::WORD, word);
        }
        self.activation_address(ROW)
    }

    pub(super) fn answer(&mut self, index: u8) -> Reg {
        self.noted(ROW + usize::from(index) * layout::WORD)
    }

    pub(super) fn make(&mut self, recipe: Recipe, node: &Node) -> Reg {
        let recipe = Box::new(recipe);
        let arguments = [self.e.address(&*recipe), self.fill_row(&node.inputs), self.e.int(node.inputs.len() as i64)];
        self.recipes.push(recipe);
        self.e.call(runtime::make as _, &arguments, &[I64])[0]
    }

    pub(super) fn leaf(&mut self, id: Id, leaf: &Leaf, node: &Node) -> Reg {
        let mut arguments = Vec::new();
        for &input in &node.inputs {
            if self.graph[input].rep == Rep::Wide {
                arguments.extend(self.pair(input))
            } else {
                arguments.push(self.value(input))
            }
        }
        let result = self.e.call(leaf.address, &arguments, &[if leaf.result == Rep::Float { F64 } else { I64 }])[0];
        if leaf.zero != Zero::IsAResult {
            let exit = self.exit(id);
            self.e.unless(result, exit);
        }
        result
    }

    pub(super) fn call(&mut self, id: Id, call: Call, node: &Node) -> Reg {
        let site = self.exit_record(id);
        let exit = self.exit(id);
        let (callee, first, row) = match call.callee {
            Callee::Runtime(_, address) => {
                (self.e.int(address as i64), self.e.address(site), self.fill_row(&node.inputs))
            }
            Callee::Routine(cell) => {
                let cell = self.e.int(cell as i64);
                (self.e.load(at(0), cell), self.value(node.inputs[0]), self.fill_row(&node.inputs[1..]))
            }
        };
        if call.is_pure {
            let result = self.e.call_at(callee, &[first, row], &[I64])[0];
            self.e.unless(result, exit);
            return result;
        }
        let tagged = self.e.int(std::ptr::from_ref(site).expose_provenance() as i64 | 1);
        self.note(offset_of!(Activation, site), tagged);
        let frames = self.graph.snapshots[node.snapshot.unwrap_or(0) as usize].frames.len() as i64
            - i64::from(!self.region.is_call());
        self.add_headroom(-frames);
        let result = self.e.call_at(callee, &[first, row], &[I64])[0];
        let [raised, leaving, rest] = [(); 3].map(|()| self.e.create_block());
        let [result] = self.e.or_else(result, [result], true, |e| {
            let is_routine = matches!(call.callee, Callee::Routine(_));
            let result = if is_routine { e.call(calls::finish as _, &[], &[I64])[0] } else { result };
            e.unless(result, raised);
            [result]
        });
        self.add_headroom(frames);
        let is_retired = self.e.address(self.region.is_retired.as_ptr());
        let rebuilt = self.noted(offset_of!(Activation, rebuilt));
        let is_retired = self.e.load(Place { format: Format::Unsigned(1), ..at(0) }, is_retired);
        let must_leave = self.e.ins().bor(is_retired, rebuilt);
        self.exit_by_chance(leaving);
        self.e.ins().brif(must_leave, leaving, &[], rest, &[]);
        self.e.start(raised, true);
        self.add_headroom(frames);
        let nothing = self.e.int(0);
        self.note(offset_of!(Activation, answer), nothing);
        self.e.ins().jump(exit, &[]);
        self.e.start(leaving, true);
        self.note(offset_of!(Activation, answer), result);
        self.e.ins().jump(exit, &[]);
        self.e.start(rest, self.graph[node.block].is_cold);
        result
    }

    fn add_headroom(&mut self, frames: i64) {
        if frames != 0 {
            let calls = self.call_stack();
            self.e.add_to(calls, HEADROOM, frames);
        }
    }
}
