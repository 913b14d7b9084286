//! Small idioms over Cranelift's builder.

use std::ops::{Deref, DerefMut};

use cranelift_codegen::ir::types::{I8, I16, I32};
use cranelift_codegen::ir::{
    AbiParam, Block, BlockArg, InstructionData, MemFlagsData, Opcode, SigRef, Signature, Type,
};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_frontend::FunctionBuilder;

use super::common::*;
use crate::jit::ir::{Format, Place, Realm};
use crate::object::poll;

const MEMORY: MemFlagsData = MemFlagsData::trusted();

pub struct Emitter<'a> {
    builder: FunctionBuilder<'a>,
    signatures: Vec<(Signature, SigRef)>,
    /// The code being written seldom runs, and so do the blocks that go on from it.
    is_cold: bool,
    /// For the sampler: the place that is being written, and what a call from there says of it. Else zero.
    pub tag: u32,
    pub calling_tag: u32,
}

impl<'a> Deref for Emitter<'a> {
    type Target = FunctionBuilder<'a>;

    fn deref(&self) -> &FunctionBuilder<'a> {
        &self.builder
    }
}

impl DerefMut for Emitter<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}

fn int_type(size: u8) -> Type {
    [I8, I16, I32, I64][size.ilog2() as usize]
}

/// A machine word at an offset.
pub const fn at(offset: usize) -> Place {
    Place::raw(offset, Realm::Setting)
}

impl<'a> Emitter<'a> {
    pub fn new(builder: FunctionBuilder<'a>) -> Emitter<'a> {
        Emitter { builder, signatures: Vec::new(), is_cold: false, tag: 0, calling_tag: 0 }
    }

    pub fn finish(mut self, target: TargetFrontendConfig) {
        self.builder.seal_all_blocks();
        self.builder.finalize(target);
    }

    pub fn start(&mut self, block: Block, is_cold: bool) {
        if is_cold {
            self.builder.set_cold_block(block);
        }
        self.builder.switch_to_block(block);
        self.is_cold = is_cold;
    }

    /// Go to `target` if `condition` is not zero.
    pub fn when(&mut self, condition: Reg, target: Block) {
        let rest = self.create_block();
        self.ins().brif(condition, target, &[], rest, &[]);
        self.start(rest, self.is_cold);
    }

    pub fn unless(&mut self, condition: Reg, target: Block) {
        let condition = self.last_part(condition, target);
        let rest = self.create_block();
        self.ins().brif(condition, rest, &[], target, &[]);
        self.start(rest, self.is_cold);
    }

    /// Go to `target` unless the first of two joined conditions holds, and give what is left to test. Two branches cost
    /// less than the joining.
    fn last_part(&mut self, condition: Reg, target: Block) -> Reg {
        match self.source_of(condition) {
            Some(InstructionData::Binary { opcode: Opcode::Band, args })
                if self.func.dfg.value_type(condition) == I8 =>
            {
                self.unless(args[0], target);
                args[1]
            }
            _ => condition,
        }
    }

    /// Run `body` only if `condition` is not zero.
    pub fn only_if(&mut self, condition: Reg, is_rare: bool, body: impl FnOnce(&mut Self)) {
        let taken = self.create_block();
        let rest = self.create_block();
        let was_cold = self.is_cold;
        self.ins().brif(condition, taken, &[], rest, &[]);
        self.start(taken, was_cold || is_rare);
        body(self);
        self.ins().jump(rest, &[]);
        self.start(rest, was_cold);
    }

    /// `usual` if `condition` is not zero, and otherwise what `other` computes.
    pub fn or_else<const N: usize>(
        &mut self,
        condition: Reg,
        usual: [Reg; N],
        is_rare: bool,
        other: impl FnOnce(&mut Self) -> [Reg; N],
    ) -> [Reg; N] {
        let otherwise = self.create_block();
        let rest = self.create_block();
        let was_cold = self.is_cold;
        let types = usual.map(|value| self.func.dfg.value_type(value));
        let results = types.map(|ty| self.append_block_param(rest, ty));
        let condition = self.last_part(condition, otherwise);
        self.ins().brif(condition, rest, &usual.map(BlockArg::from), otherwise, &[]);
        self.start(otherwise, was_cold || is_rare);
        let computed = other(self);
        self.ins().jump(rest, &computed.map(BlockArg::from));
        self.start(rest, was_cold);
        results
    }

    /// What `attempt` computes, or else what `otherwise` does, if that goes to the block that it is given.
    pub fn usually<const N: usize>(
        &mut self,
        attempt: impl FnOnce(&mut Self, Block) -> [Reg; N],
        otherwise: impl FnOnce(&mut Self) -> [Reg; N],
    ) -> [Reg; N] {
        let [other, rest] = [(); 2].map(|()| self.create_block());
        let was_cold = self.is_cold;
        let usual = attempt(self, other);
        let types = usual.map(|value| self.func.dfg.value_type(value));
        let results = types.map(|ty| self.append_block_param(rest, ty));
        self.ins().jump(rest, &usual.map(BlockArg::from));
        self.start(other, true);
        let computed = otherwise(self);
        self.ins().jump(rest, &computed.map(BlockArg::from));
        self.start(rest, was_cold);
        results
    }

    pub fn int(&mut self, number: i64) -> Reg {
        self.ins().iconst(I64, number)
    }

    pub fn word(&mut self, value: &Value) -> Reg {
        self.int(value.bits() as i64)
    }

    pub fn address<T>(&mut self, place: *const T) -> Reg {
        self.int(place.expose_provenance() as i64)
    }

    /// A global's offset is its whole address.
    fn split(&mut self, place: Place, base: Reg) -> (Reg, i32) {
        if place.realm == Realm::Global { (self.int(place.offset), 0) } else { (base, place.offset as i32) }
    }

    pub fn load(&mut self, place: Place, base: Reg) -> Reg {
        let (base, offset) = self.split(place, base);
        let mut load = |ty| self.builder.ins().load(ty, MEMORY, base, offset);
        match place.format {
            Format::Value | Format::Signed(8) | Format::Unsigned(8) => load(I64),
            Format::Float => load(F64),
            Format::Signed(size) | Format::Unsigned(size) => {
                let short = load(int_type(size));
                let is_signed = matches!(place.format, Format::Signed(_));
                if is_signed { self.ins().sextend(I64, short) } else { self.ins().uextend(I64, short) }
            }
        }
    }

    pub fn store(&mut self, place: Place, base: Reg, mut value: Reg) {
        let (base, offset) = self.split(place, base);
        if let Format::Signed(size @ ..8) | Format::Unsigned(size @ ..8) = place.format {
            value = self.ins().ireduce(int_type(size), value);
        }
        self.ins().store(MEMORY, value, base, offset);
    }

    /// Add to a word in memory, and give the sum.
    pub fn add_to(&mut self, base: Reg, offset: usize, amount: i64) -> Reg {
        let old = self.load(at(offset), base);
        let new = self.plus(old, amount);
        self.store(at(offset), base, new);
        new
    }

    pub fn plus(&mut self, value: Reg, amount: i64) -> Reg {
        let amount = self.int(amount);
        self.ins().iadd(value, amount)
    }

    pub fn masked(&mut self, value: Reg, mask: i64) -> Reg {
        let mask = self.int(mask);
        self.ins().band(value, mask)
    }

    pub fn shift_left(&mut self, value: Reg, count: u32) -> Reg {
        self.ins().ishl_imm_u(value, i64::from(count))
    }

    /// With the sign.
    pub fn shift_right(&mut self, value: Reg, count: u32) -> Reg {
        self.ins().sshr_imm_u(value, i64::from(count))
    }

    pub fn compare(&mut self, condition: IntCC, value: Reg, constant: i64) -> Reg {
        let constant = self.int(constant);
        self.ins().icmp(condition, value, constant)
    }

    pub fn equals(&mut self, value: Reg, constant: i64) -> Reg {
        self.compare(IntCC::Equal, value, constant)
    }

    fn source_of(&self, value: Reg) -> Option<InstructionData> {
        self.func.dfg.value_def(value).inst().map(|inst| self.func.dfg.insts[inst])
    }

    pub fn not(&mut self, condition: Reg) -> Reg {
        match self.source_of(condition) {
            Some(InstructionData::FloatCompare { cond, args, .. }) => {
                self.ins().fcmp(cond.complement(), args[0], args[1])
            }
            Some(InstructionData::IntCompare { cond, args, .. }) => {
                self.ins().icmp(cond.complement(), args[0], args[1])
            }
            _ => self.ins().icmp_imm_u(IntCC::Equal, condition, 0),
        }
    }

    pub fn reinterpret(&mut self, ty: Type, value: Reg) -> Reg {
        self.ins().bitcast(ty, MemFlagsData::new(), value)
    }

    pub fn is_poll_due(&mut self) -> Reg {
        let tripwire = self.address(poll::tripwire());
        let level = self.ins().atomic_load(I64, MEMORY, tripwire);
        self.compare(IntCC::SignedLessThan, level, 0)
    }

    pub fn call(&mut self, function: *const (), arguments: &[Reg], results: &[Type]) -> Vec<Reg> {
        let function = self.address(function);
        self.call_at(function, arguments, results)
    }

    pub fn call_at(&mut self, function: Reg, arguments: &[Reg], results: &[Type]) -> Vec<Reg> {
        let signature = Signature {
            params: arguments.iter().map(|&argument| AbiParam::new(self.func.dfg.value_type(argument))).collect(),
            returns: results.iter().map(|&ty| AbiParam::new(ty)).collect(),
            call_conv: self.func.signature.call_conv,
        };
        let known = self.signatures.iter().find(|(known, _)| *known == signature).map(|&(_, id)| id);
        let id = known.unwrap_or_else(|| {
            let id = self.builder.import_signature(signature.clone());
            self.signatures.push((signature, id));
            id
        });
        self.note_call(true);
        let call = self.ins().call_indirect(id, function, arguments);
        self.note_call(false);
        self.inst_results(call).to_vec()
    }
}
