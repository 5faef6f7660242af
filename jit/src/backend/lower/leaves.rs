//! Work that needs no safepoint: calls of the VM's leaf functions, and comparing byte arrays.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self as clif, AbiParam, InstBuilder, Signature};
use cranelift_codegen::isa::CallConv;

use super::conditions::Flag;
use super::{Lowering, MEMORY, clif_type};
use crate::backend::abi::layout;
use crate::ir::{LeafCall, Type, Value};

impl Lowering<'_> {
    pub(super) fn leaf_call(&mut self, function: LeafCall, ty: Type, operands: &[Value]) -> clif::Value {
        let leaf = self.addresses.leaf(function);
        let mut args = Vec::from_iter(leaf.takes_thread.then(|| self.thread()));
        args.extend(self.all(operands));
        let params = args.iter().map(|&arg| AbiParam::new(self.builder.func.dfg.value_type(arg))).collect();
        let signature = Signature { params, returns: vec![AbiParam::new(clif_type(ty))], call_conv: CallConv::SystemV };
        let signature = self.builder.import_signature(signature);
        let view = self.graph.view();
        let callee = self.address(leaf.address as u64, || match function {
            LeafCall::StrictMath(method) => view.method_name(method),
            _ => format!("{function:?}"),
        });
        let call = self.builder.ins().call_indirect(signature, callee, &args);
        self.widened.clear();
        self.builder.inst_results(call)[0]
    }

    /// A word at a time. An array's size is a whole number of words, so the last is inside both.
    pub(super) fn mismatch(&mut self, operands: &[Value]) -> clif::Value {
        let [a, b, count] = [0, 1, 2].map(|index| self.get(operands[index]));
        let count = self.builder.ins().uextend(I64, count);
        let start = self.integer(I64, 0);
        let (header, at) = self.join_block(I64);
        let (done, first) = self.join_block(I64);
        let [exhausted, differs] = [(); 2].map(|()| self.hot_block());
        self.jump(header, &[start]);
        self.builder.switch_to_block(header);
        self.leave_if(Flag::Int(IntCC::UnsignedGreaterThanOrEqual, at, count), exhausted);
        let [x, y] = [a, b].map(|array| {
            let address = self.builder.ins().iadd(array, at);
            self.builder.ins().load(I64, MEMORY, address, layout::ARRAY_DATA as i32)
        });
        self.leave_if(Flag::Int(IntCC::NotEqual, x, y), differs);
        let next = self.builder.ins().iadd_imm_u(at, 8);
        self.jump(header, &[next]);
        self.builder.seal_block(header);
        self.enter(exhausted);
        self.jump(done, &[at]);
        self.enter(differs);
        let difference = self.builder.ins().bxor(x, y);
        let bit = self.builder.ins().ctz(difference);
        let byte = self.builder.ins().ushr_imm_u(bit, 3);
        let index = self.builder.ins().iadd(at, byte);
        self.rejoin(done, &[index]);
        self.builder.ins().ireduce(I32, first)
    }
}
