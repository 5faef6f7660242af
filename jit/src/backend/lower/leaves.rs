//! Work that needs no safepoint: calls of the VM's leaf functions, and comparing byte arrays.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8X16, I32, I64};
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
        args.extend(operands.iter().map(|&operand| self.get_for_vm(operand)));
        let params = args.iter().map(|&arg| AbiParam::new(self.builder.func.dfg.value_type(arg))).collect();
        let result = if ty == Type::Void { Type::Int } else { ty };
        let signature =
            Signature { params, returns: vec![AbiParam::new(clif_type(result))], call_conv: CallConv::SystemV };
        let signature = self.builder.import_signature(signature);
        let view = self.graph.view();
        let callee = self.address(leaf.address as u64, || match function {
            LeafCall::Method(method) => view.method_name(method),
            _ => format!("{function:?}"),
        });
        let call = self.builder.ins().call_indirect(signature, callee, &args);
        self.widened.clear();
        self.given_by_vm(ty, self.builder.inst_results(call)[0])
    }

    /// Sixteen bytes at a time. The VM allows for reading that far beyond an array.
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
            self.builder.ins().load(I8X16, MEMORY, address, layout::ARRAY_DATA as i32)
        });
        let equal = self.builder.ins().icmp(IntCC::Equal, x, y);
        let equal = self.builder.ins().vhigh_bits(I32, equal);
        let unequal = self.builder.ins().bxor_imm_u(equal, 0xffff);
        let any_differ = self.compare_with(IntCC::NotEqual, unequal, 0);
        self.leave_if(any_differ, differs);
        let next = self.builder.ins().iadd_imm_u(at, 16);
        self.jump(header, &[next]);
        self.builder.seal_block(header);
        self.enter(exhausted);
        self.jump(done, &[at]);
        self.enter(differs);
        let byte = self.builder.ins().ctz(unequal);
        let byte = self.builder.ins().uextend(I64, byte);
        let index = self.builder.ins().iadd(at, byte);
        self.rejoin(done, &[index]);
        self.builder.ins().ireduce(I32, first)
    }
}
