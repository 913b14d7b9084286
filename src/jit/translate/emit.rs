//! Small idioms over Cranelift's builder.

use std::ops::{Deref, DerefMut};

use cranelift_codegen::ir::types::{I8, I32};
use cranelift_codegen::ir::{AbiParam, Block, BlockArg, MemFlagsData, SigRef, Signature, TrapCode, Type};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_frontend::FunctionBuilder;

use super::common::*;
use crate::object::attention;

const MEMORY: MemFlagsData = MemFlagsData::trusted();

pub struct Emitter<'a> {
    builder: FunctionBuilder<'a>,
    signatures: Vec<(Signature, SigRef)>,
    /// The code being written seldom runs, and so do the blocks that go on from it.
    is_cold: bool,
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

/// A helper's address.
macro_rules! helper {
    ($function:expr) => {
        $function as *const () as usize
    };
}

pub(super) use helper;

impl<'a> Emitter<'a> {
    pub fn new(builder: FunctionBuilder<'a>) -> Emitter<'a> {
        Emitter { builder, signatures: Vec::new(), is_cold: false }
    }

    pub fn finish(mut self, target: TargetFrontendConfig) {
        self.builder.seal_all_blocks();
        self.builder.finalize(target);
    }

    pub fn switch_to_block(&mut self, block: Block) {
        self.builder.switch_to_block(block);
        self.is_cold = false;
    }

    pub fn start_cold(&mut self, block: Block) {
        self.builder.set_cold_block(block);
        self.builder.switch_to_block(block);
        self.is_cold = true;
    }

    pub fn continue_cold(&mut self) {
        let block = self.create_block();
        self.ins().jump(block, &[]);
        self.start_cold(block);
    }

    fn continue_in(&mut self, block: Block, is_cold: bool) {
        if is_cold { self.start_cold(block) } else { self.switch_to_block(block) }
    }

    /// Go to `target` if `condition` is not zero.
    pub fn when(&mut self, condition: Reg, target: Block) {
        let rest = self.create_block();
        self.ins().brif(condition, target, &[], rest, &[]);
        self.continue_in(rest, self.is_cold);
    }

    pub fn unless(&mut self, condition: Reg, target: Block) {
        let rest = self.create_block();
        self.ins().brif(condition, rest, &[], target, &[]);
        self.continue_in(rest, self.is_cold);
    }

    /// Run `body` only if `condition` is not zero.
    pub fn only_if(&mut self, condition: Reg, is_rare: bool, body: impl FnOnce(&mut Self)) {
        let (taken, rest, was_cold) = (self.create_block(), self.create_block(), self.is_cold);
        self.ins().brif(condition, taken, &[], rest, &[]);
        self.continue_in(taken, was_cold || is_rare);
        body(self);
        self.ins().jump(rest, &[]);
        self.continue_in(rest, was_cold);
    }

    /// `usual` if `condition` is not zero, and otherwise the word that `other` computes.
    pub fn or_else(&mut self, condition: Reg, usual: Reg, is_rare: bool, other: impl FnOnce(&mut Self) -> Reg) -> Reg {
        let (otherwise, rest, was_cold) = (self.create_block(), self.create_block(), self.is_cold);
        let result = self.append_block_param(rest, I64);
        self.ins().brif(condition, rest, &[BlockArg::from(usual)], otherwise, &[]);
        self.continue_in(otherwise, was_cold || is_rare);
        let computed = other(self);
        self.ins().jump(rest, &[BlockArg::from(computed)]);
        self.continue_in(rest, was_cold);
        result
    }

    pub fn unreachable(&mut self) -> Flow {
        self.ins().trap(TrapCode::unwrap_user(1));
        Flow::Ends
    }

    pub fn int(&mut self, number: usize) -> Reg {
        self.bits(number as u64)
    }

    pub fn bits(&mut self, bits: u64) -> Reg {
        self.ins().iconst(I64, bits as i64)
    }

    pub fn address<T>(&mut self, place: *const T) -> Reg {
        self.int(place.expose_provenance())
    }

    pub fn load_as(&mut self, ty: Type, base: Reg, offset: usize) -> Reg {
        self.ins().load(ty, MEMORY, base, offset as i32)
    }

    pub fn load(&mut self, base: Reg, offset: usize) -> Reg {
        self.load_as(I64, base, offset)
    }

    pub fn load_byte(&mut self, base: Reg, offset: usize) -> Reg {
        self.ins().uload8(I64, MEMORY, base, offset as i32)
    }

    pub fn load_from<T>(&mut self, place: *const T) -> Reg {
        let address = self.address(place);
        self.load(address, 0)
    }

    pub fn store(&mut self, value: Reg, base: Reg, offset: usize) {
        self.ins().store(MEMORY, value, base, offset as i32);
    }

    pub fn store_bits(&mut self, bits: u64, base: Reg, offset: usize) {
        let value = self.bits(bits);
        self.store(value, base, offset);
    }

    pub fn store_byte(&mut self, value: Reg, base: Reg, offset: usize) {
        self.ins().istore8(MEMORY, value, base, offset as i32);
    }

    pub fn add_to(&mut self, base: Reg, offset: usize, amount: i64) {
        let old = self.load(base, offset);
        let new = self.plus(old, amount);
        self.store(new, base, offset);
    }

    pub fn plus(&mut self, value: Reg, amount: i64) -> Reg {
        self.ins().iadd_imm_s(value, amount)
    }

    pub fn masked(&mut self, value: Reg, mask: i64) -> Reg {
        self.ins().band_imm_s(value, mask)
    }

    pub fn compare(&mut self, condition: IntCC, value: Reg, constant: i64) -> Reg {
        self.ins().icmp_imm_s(condition, value, constant)
    }

    pub fn equals(&mut self, value: Reg, bits: u64) -> Reg {
        self.compare(IntCC::Equal, value, bits as i64)
    }

    pub fn both_equal(&mut self, left: [Reg; 2], right: [Reg; 2]) -> Reg {
        let differences = [0, 1].map(|index| self.ins().bxor(left[index], right[index]));
        let difference = self.ins().bor(differences[0], differences[1]);
        self.equals(difference, 0)
    }

    pub fn not(&mut self, condition: Reg) -> Reg {
        let zero = self.ins().iconst(I8, 0);
        self.ins().icmp(IntCC::Equal, condition, zero)
    }

    pub fn reinterpret(&mut self, ty: Type, value: Reg) -> Reg {
        self.ins().bitcast(ty, MemFlagsData::new(), value)
    }

    /// The number in the word of an int of the pool.
    pub fn untag(&mut self, word: Reg) -> Reg {
        self.ins().sshr_imm_u(word, 1)
    }

    pub fn tag(&mut self, number: Reg) -> Reg {
        let doubled = self.ins().iadd(number, number);
        self.plus(doubled, 1)
    }

    /// The address of the word at `index`.
    pub fn element(&mut self, items: Reg, index: Reg) -> Reg {
        let offset = self.ins().ishl_imm_u(index, 3);
        self.ins().iadd(items, offset)
    }

    pub fn is_object(&mut self, word: Reg) -> Reg {
        let tag = self.masked(word, 0b111);
        self.equals(tag, 0)
    }

    /// Whether a type object has this version.
    pub fn has_version(&mut self, class: Reg, version: u32) -> Reg {
        let found = self.load_as(I32, class, layout::VERSION);
        self.ins().icmp_imm_u(IntCC::Equal, found, i64::from(version))
    }

    pub fn wants_attention(&mut self) -> Reg {
        let tripwire = self.address(attention::tripwire());
        let level = self.ins().atomic_load(I64, MEMORY, tripwire);
        self.compare(IntCC::SignedLessThan, level, 0)
    }

    pub fn call(&mut self, function: usize, arguments: &[Reg], results: &[Type]) -> Vec<Reg> {
        let function = self.int(function);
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
        let call = self.ins().call_indirect(id, function, arguments);
        self.inst_results(call).to_vec()
    }
}
