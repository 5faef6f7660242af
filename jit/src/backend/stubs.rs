//! The small functions through which compiled code calls the VM. They live for ever.

use anyhow::Result;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, Function, InstBuilder, Signature};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::Module;
use crease_vm::compiler::{RuntimeCall, call_runtime_address};
use iced_x86::code_asm::{CodeAssembler, qword_ptr, rdi};

/// A runtime call, with the number of arguments that it takes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Stub {
    /// Keeps every register, so the hot path that it rejoins spills nothing for it. The result is left in the thread.
    Slow(RuntimeCall, usize),
    Ordinary(RuntimeCall, usize),
}

impl Stub {
    pub const POLL: Stub = Stub::Slow(RuntimeCall::Poll, 0);
    pub const NEW_INSTANCE: Stub = Stub::Slow(RuntimeCall::NewInstance, 1);
    pub const NEW_ARRAY: Stub = Stub::Slow(RuntimeCall::NewArray, 2);
    pub const MONITOR_ENTER: Stub = Stub::Slow(RuntimeCall::MonitorEnter, 1);
    pub const MONITOR_EXIT: Stub = Stub::Slow(RuntimeCall::MonitorExit, 1);
    /// `ldc` reads no operands.
    pub const LITERAL: Stub = Stub::Slow(RuntimeCall::Literal, 2);
    pub const SAMPLE: Stub = Stub::Slow(RuntimeCall::Sample, 2);
    pub const EXECUTE: Stub = Stub::Ordinary(RuntimeCall::Execute, 3);
    pub const DEOPTIMISE: Stub = Stub::Ordinary(RuntimeCall::Deoptimise, 3);

    pub const ALL: [Stub; 9] = [
        Stub::POLL,
        Stub::NEW_INSTANCE,
        Stub::NEW_ARRAY,
        Stub::MONITOR_ENTER,
        Stub::MONITOR_EXIT,
        Stub::LITERAL,
        Stub::SAMPLE,
        Stub::EXECUTE,
        Stub::DEOPTIMISE,
    ];

    pub fn call(self) -> RuntimeCall {
        let (Stub::Slow(call, _) | Stub::Ordinary(call, _)) = self;
        call
    }

    pub fn signature(self) -> Signature {
        match self {
            Stub::Slow(_, arguments) => {
                Signature { call_conv: CallConv::PreserveAll, returns: Vec::new(), ..word_signature(arguments) }
            }
            Stub::Ordinary(_, arguments) => word_signature(arguments),
        }
    }
}

/// Of a System V function from so many 64-bit integers to one.
pub(super) fn word_signature(arguments: usize) -> Signature {
    Signature {
        params: vec![AbiParam::new(I64); arguments],
        returns: vec![AbiParam::new(I64)],
        call_conv: CallConv::SystemV,
    }
}

/// Compiles each of [`Stub::ALL`], and returns their addresses.
pub(super) fn build(isa: &OwnedTargetIsa) -> Result<Vec<usize>> {
    let mut module = JITModule::new(JITBuilder::with_isa(isa.clone(), cranelift_module::default_libcall_names()));
    let mut context = module.make_context();
    let mut ids = Vec::new();
    for stub in Stub::ALL {
        write_body(stub, &mut context.func, isa);
        let id = module.declare_anonymous_function(&stub.signature())?;
        module.define_function(id, &mut context)?;
        module.clear_context(&mut context);
        ids.push(id);
    }
    module.finalize_definitions()?;
    let addresses = ids.into_iter().map(|id| module.get_finalized_function(id) as usize).collect();
    std::mem::forget(module);
    Ok(addresses)
}

/// A stub calls the VM's one entry, with the runtime function's address before its own arguments.
fn write_body(stub: Stub, function: &mut Function, isa: &OwnedTargetIsa) {
    function.signature = stub.signature();
    let result_count = function.signature.returns.len();
    let mut scratch = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(function, &mut scratch);
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);

    let mut args = vec![builder.ins().iconst(I64, stub.call().address() as i64)];
    args.extend(builder.block_params(entry));
    let signature = builder.import_signature(word_signature(args.len()));
    let callee = builder.ins().iconst(I64, call_runtime_address() as i64);
    let call = builder.ins().call_indirect(signature, callee, &args);
    let results = builder.inst_results(call)[..result_count].to_vec();
    builder.ins().return_(&results);

    builder.seal_all_blocks();
    builder.finalize(isa.frontend_config());
}

/// Code that jumps to `address`, however far that is. It changes no register.
pub(super) fn far_jump(address: usize) -> Result<Vec<u8>> {
    let mut code = CodeAssembler::new(64)?;
    let mut target = code.create_label();
    code.jmp(qword_ptr(target))?;
    code.set_label(&mut target)?;
    code.dq(&[address as u64])?;
    Ok(code.assemble(0)?)
}

/// Code that jumps to the address held `offset` bytes into its first argument. It changes no register.
pub(super) fn jump_through_field(offset: u32) -> Result<Vec<u8>> {
    let mut code = CodeAssembler::new(64)?;
    code.jmp(qword_ptr(rdi + offset))?;
    Ok(code.assemble(0)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_far_jump_reads_the_address_that_follows_it() {
        let jump_through_next_word = [0xff, 0x25, 0, 0, 0, 0];
        let address: usize = 0x1122_3344_5566;
        assert_eq!(far_jump(address).unwrap(), [&jump_through_next_word[..], &address.to_le_bytes()].concat());
    }
}
