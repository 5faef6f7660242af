//! Calls of vector kernels. They have no safepoint, so they can be given addresses inside arrays.

use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self as clif, AbiParam, InstBuilder, Signature};
use cranelift_codegen::isa::CallConv;
use cranelift_entity::EntityRef;

use super::memory::size_shift;
use super::{Lowering, MEMORY, clif_type};
use crate::backend::abi::layout;
use crate::backend::linker::Callee;
use crate::ir::{KernelId, Type, Value};

impl Lowering<'_> {
    pub(super) fn call_kernel(&mut self, kernel: KernelId, args: &[Value]) -> clif::Value {
        let streams = &self.graph.kernels[kernel].program.streams;
        let (arrays, inputs) = args[2..].split_at(2 * streams.len());
        for (index, (stream, &element)) in arrays.chunks(2).zip(streams).enumerate() {
            let (array, offset) = (self.get(stream[0]), self.get(stream[1]));
            let offset = self.builder.ins().sextend(I64, offset);
            let bytes = self.builder.ins().ishl_imm_u(offset, i64::from(size_shift(element)));
            let start = self.builder.ins().iadd(array, bytes);
            let start = self.builder.ins().iadd_imm_u(start, i64::from(layout::ARRAY_DATA));
            self.put_in_buffer(start, index);
        }
        for (index, input) in self.all(inputs).into_iter().enumerate() {
            self.put_in_buffer(input, streams.len() + index);
        }
        let args = [self.slot_address(self.buffer, 0, 8), self.get(args[0]), self.get(args[1])];
        let signature = || Signature {
            params: [I64, I32, I32].map(AbiParam::new).into(),
            returns: vec![AbiParam::new(I32)],
            call_conv: CallConv::SystemV,
        };
        let call = self.call_near(Callee::Kernel(kernel.index()), signature, &args);
        self.builder.inst_results(call)[0]
    }

    pub(super) fn kernel_total(&mut self, ty: Type, slot: u8) -> clif::Value {
        let address = self.slot_address(self.buffer, u32::from(slot) * 8, 8);
        self.builder.ins().load(clif_type(ty), MEMORY, address, 0)
    }
}
