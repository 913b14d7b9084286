//! Small idioms over Cranelift's builder.

use std::ops::{Deref, DerefMut};

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::CondCode;
use cranelift_codegen::ir::{
    AbiParam, Block, BlockArg, Inst, InstructionData, MemFlagsData, Opcode, SigRef, Signature, TrapCode, Type,
};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_frontend::FunctionBuilder;
use rustc_hash::FxHashMap;

use super::common::*;
use crate::object::{FLOAT_BIAS, poll};

const MEMORY: MemFlagsData = MemFlagsData::trusted();

pub struct Emitter<'a> {
    builder: FunctionBuilder<'a>,
    signatures: Vec<(Signature, SigRef)>,
    /// The code being written seldom runs, and so do the blocks that go on from it.
    is_cold: bool,
    /// The jump that ends the first block. Each constant is made once, just before it.
    start: Inst,
    /// The block that every rare way out goes through, so that they share one epilogue.
    way_out: Block,
    constants: FxHashMap<u64, Reg>,
    /// The numbers that words were made from, so that they need not be taken out again.
    numbers: FxHashMap<Reg, Reg>,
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
    /// The builder is in the function's first block.
    pub fn new(mut builder: FunctionBuilder<'a>) -> Emitter<'a> {
        let [body, way_out] = [(); 2].map(|()| builder.create_block());
        let start = builder.ins().jump(body, &[]);
        builder.switch_to_block(body);
        let (constants, numbers) = Default::default();
        Emitter { builder, signatures: Vec::new(), is_cold: false, start, way_out, constants, numbers }
    }

    pub fn finish(mut self, target: TargetFrontendConfig) {
        let way_out = self.way_out;
        let next = [(); 2].map(|()| self.append_block_param(way_out, I64));
        self.start_cold(way_out);
        self.ins().return_(&next);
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

    /// Go on in a block that no more jumps will come to.
    pub fn continue_at(&mut self, block: Block) {
        self.seal_block(block);
        self.continue_in(block, self.is_cold);
    }

    /// End here with a block that is still empty, to be filled later.
    pub fn empty_block(&mut self) -> Block {
        self.current_block().filter(|&block| !self.func.layout.is_block_inserted(block)).unwrap_or_else(|| {
            let block = self.create_block();
            self.ins().jump(block, &[]);
            block
        })
    }

    /// The blocks for `condition` not being zero, and for its being zero. Cranelift lays the second out first.
    pub fn fork(&mut self, condition: Reg) -> (Block, Block) {
        let blocks = [(); 2].map(|()| self.create_block());
        self.ins().brif(condition, blocks[0], &[], blocks[1], &[]);
        blocks.iter().for_each(|&block| self.seal_block(block));
        blocks.into()
    }

    /// Emit a rare path, which `path` ends, for when `condition` is not zero.
    pub fn only_if_then_end(&mut self, condition: Reg, path: impl FnOnce(&mut Self)) {
        let ((taken, rest), was_cold) = (self.fork(condition), self.is_cold);
        self.start_cold(taken);
        path(self);
        self.continue_in(rest, was_cold);
    }

    /// Go to `target` if `condition` is not zero.
    pub fn when(&mut self, condition: Reg, target: Block) {
        let rest = self.create_block();
        self.ins().brif(condition, target, &[], rest, &[]);
        self.continue_at(rest);
    }

    pub fn unless(&mut self, condition: Reg, target: Block) {
        let rest = self.create_block();
        self.ins().brif(condition, rest, &[], target, &[]);
        self.continue_at(rest);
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

    pub fn either(&mut self, condition: Reg, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        let (blocks, done, was_cold) = (self.fork(condition), self.create_block(), self.is_cold);
        self.continue_in(blocks.0, was_cold);
        then(self);
        self.ins().jump(done, &[]);
        self.continue_in(blocks.1, was_cold);
        otherwise(self);
        self.ins().jump(done, &[]);
        self.continue_at(done);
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

    /// Return where to go on, from a path that is seldom taken.
    pub fn give_up(&mut self, next: [Reg; 2]) {
        let way_out = self.way_out;
        self.ins().jump(way_out, &next.map(BlockArg::from));
    }

    pub fn is_cold(&self) -> bool {
        self.is_cold
    }

    /// End a block that is never reached, unless it has an end.
    pub fn close(&mut self, block: Block) {
        let last = self.func.layout.last_inst(block);
        if !last.is_some_and(|last| self.func.dfg.insts[last].opcode().is_terminator()) {
            if self.current_block() != Some(block) {
                self.switch_to_block(block);
            }
            self.ins().trap(TrapCode::unwrap_user(1));
        }
    }

    pub fn int(&mut self, number: usize) -> Reg {
        self.bits(number as u64)
    }

    pub fn bits(&mut self, bits: u64) -> Reg {
        let make = || FuncCursor::new(self.builder.func).at_inst(self.start).ins().iconst(I64, bits as i64);
        *self.constants.entry(bits).or_insert_with(make)
    }

    pub fn is_constant(&self, word: Reg) -> bool {
        self.func.dfg.value_def(word).inst().is_some_and(|inst| self.func.dfg.insts[inst].opcode() == Opcode::Iconst)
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

    pub fn load_half(&mut self, base: Reg, offset: usize) -> Reg {
        self.ins().uload32(MEMORY, base, offset as i32)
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
        let amount = self.bits(amount as u64);
        self.ins().iadd(value, amount)
    }

    pub fn masked(&mut self, value: Reg, mask: i64) -> Reg {
        let mask = self.bits(mask as u64);
        self.ins().band(value, mask)
    }

    pub fn compare(&mut self, condition: IntCC, value: Reg, constant: i64) -> Reg {
        let constant = self.bits(constant as u64);
        self.ins().icmp(condition, value, constant)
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
        let dfg = &self.func.dfg;
        // Cranelift would turn a comparison of floats into a number first.
        match dfg.value_def(condition).inst().map(|inst| dfg.insts[inst]) {
            Some(InstructionData::FloatCompare { cond, args, .. }) => {
                self.ins().fcmp(cond.complement(), args[0], args[1])
            }
            _ => self.ins().icmp_imm_u(IntCC::Equal, condition, 0),
        }
    }

    pub fn reinterpret(&mut self, ty: Type, value: Reg) -> Reg {
        self.ins().bitcast(ty, MemFlagsData::new(), value)
    }

    /// The number in the word of an int of the pool.
    pub fn untag(&mut self, word: Reg) -> Reg {
        let known = self.numbers.get(&word).copied().filter(|&number| self.func.dfg.value_type(number) == I64);
        known.unwrap_or_else(|| self.ins().sshr_imm_u(word, 1))
    }

    pub fn tag(&mut self, number: Reg) -> Reg {
        let doubled = self.ins().iadd(number, number);
        let word = self.plus(doubled, 1);
        self.made_from(word, number)
    }

    /// Note the number in a word that has just been made, and give the word.
    pub fn made_from(&mut self, word: Reg, number: Reg) -> Reg {
        self.numbers.insert(word, number);
        word
    }

    /// The word of a float, if it is one that tags itself.
    pub fn tag_float(&mut self, number: Reg) -> Reg {
        let bits = self.reinterpret(I64, number);
        let biased = self.plus(bits, FLOAT_BIAS as i64);
        let word = self.ins().rotl_imm_u(biased, 4);
        self.made_from(word, number)
    }

    pub fn untag_float(&mut self, word: Reg) -> Reg {
        let known = self.numbers.get(&word).copied().filter(|&number| self.func.dfg.value_type(number) == F64);
        known.unwrap_or_else(|| {
            let biased = self.ins().rotr_imm_u(word, 4);
            let bits = self.plus(biased, -(FLOAT_BIAS as i64));
            self.reinterpret(F64, bits)
        })
    }

    pub fn is_tagged_float(&mut self, word: Reg) -> Reg {
        let untagged = self.plus(word, -0b10);
        let rest = self.masked(untagged, 0b11);
        self.equals(rest, 0)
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

    pub fn is_poll_due(&mut self) -> Reg {
        let tripwire = self.address(poll::tripwire());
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
