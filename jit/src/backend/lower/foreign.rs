//! Calls of C functions through downcall handles.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self as clif, AbiParam, InstBuilder, Signature};
use cranelift_codegen::isa::CallConv;

use super::{Lowering, MEMORY, clif_type};
use crate::backend::abi::layout;
use crate::ir::{MethodId, Type, Value};

impl Lowering<'_> {
    pub(super) fn foreign_call(&mut self, node: Value, linker: MethodId) -> Option<clif::Value> {
        let graph = self.graph;
        let operands = graph.arguments(node);
        let entry_point = graph.as_object(operands[operands.len() - 1]).expect("it was seen to be a constant");
        let downcall = self.addresses.downcall(linker, entry_point);
        let args: Vec<Value> = downcall.arguments.iter().map(|&position| operands[position]).collect();
        let param = |ty: Type| AbiParam::new(clif_type(ty));
        let signature = self.builder.import_signature(Signature {
            params: args.iter().map(|&arg| param(graph[arg].ty)).collect(),
            returns: Some(graph[node].ty).filter(|&ty| ty != Type::Void).map(param).into_iter().collect(),
            call_conv: CallConv::SystemV,
        });
        let mut args = self.all(&args);
        for (arg, &position) in args.iter_mut().zip(&downcall.arguments) {
            // Only a function that keeps the collector waiting is given an array.
            if graph[operands[position]].ty == Type::Ref {
                let offset = self.get(operands[position + 1]);
                *arg = self.builder.ins().iadd(*arg, offset);
            }
        }
        let function = self.get(operands[downcall.function]);
        let thread = self.thread();
        self.builder.ins().store(MEMORY, function, thread, layout::THREAD_FOREIGN_FUNCTION as i32);
        let result = self.safepoint(node, |this| {
            this.name(downcall.stub as u64, || "the stub of a downcall".to_owned());
            let stub = this.integer(I64, downcall.stub as i64);
            this.builder.ins().call_indirect(signature, stub, &args)
        });
        self.widened.clear();
        self.go_on_unless_pending(node, result);
        result
    }
}
