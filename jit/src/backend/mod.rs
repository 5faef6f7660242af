//! From the final IR to installed machine code. Cranelift selects instructions and allocates registers, with its own
//! optimiser off: that would move loads past safepoints. All that is particular to x86-64 is in this module.

#[allow(unsafe_code)]
mod code_memory;
mod listing;
mod lower;
mod roots;
mod stubs;

use std::num::NonZeroU32;

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::ExternalName;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, FinalizedRelocTarget};
use crease_vm::compiler::{CompiledCode, Safepoint, Scope};
use parking_lot::Mutex;

use crate::ir::Graph;
use crate::watch::Compilation;
use code_memory::CodeMemory;
use lower::Lowered;
use stubs::Stub;

/// The stack check comes after the frame is made, so a frame must fit well within the space below the limit.
const MAX_FRAME_SIZE: u32 = 32 << 10;

pub(crate) struct Backend {
    isa: OwnedTargetIsa,
    deopt_stress: Option<NonZeroU32>,
    memory: Mutex<CodeMemory>,
    /// For each of [`Stub::ALL`], an address within reach of a near call.
    stubs: Vec<usize>,
    /// Cranelift's working memory, kept from one method to the next.
    spare_context: Mutex<Option<Context>>,
}

impl Backend {
    pub fn new(strict: bool, deopt_stress: Option<NonZeroU32>) -> Result<Backend> {
        let mut flags = settings::builder();
        flags.set("opt_level", "none")?;
        flags.set("enable_verifier", &strict.to_string())?;
        flags.set("unwind_info", "false")?;
        flags.enable("enable_pinned_reg")?;
        flags.enable("preserve_frame_pointers")?;
        let isa =
            cranelift_native::builder().map_err(|reason| anyhow!("{reason}"))?.finish(settings::Flags::new(flags))?;
        let mut memory = CodeMemory::new().context("cannot map memory for compiled code")?;
        let stubs =
            stubs::build(&isa)?.into_iter().map(|address| memory.install(&stubs::far_jump(address), |_, _| Ok(())));
        Ok(Backend {
            stubs: stubs.collect::<Result<_>>()?,
            isa,
            deopt_stress,
            memory: Mutex::new(memory),
            spare_context: Mutex::default(),
        })
    }

    /// The result has no assumptions: the passes know those.
    pub fn compile(&self, graph: &mut Graph, mut dump: Option<&mut Compilation>) -> Result<CompiledCode> {
        let mut context = self.spare_context.lock().take().unwrap_or_else(Context::new);
        context.clear();
        let lowered = lower::lower(graph, &mut context.func, &*self.isa, dump.is_some(), self.deopt_stress);
        if let Some(dump) = &mut dump {
            dump.clif = listing::clif(&context.func, &lowered);
        }
        context
            .compile(&*self.isa, &mut ControlPlane::default())
            .map_err(|error| anyhow!("Cranelift: {:?}", error.inner))?;
        let safepoints = safepoints(graph, &context, &lowered)?;
        let code = context.compiled_code().expect("it has just been compiled");
        let start = self.memory.lock().install(code.code_buffer(), |start, bytes| self.link(&context, start, bytes))?;
        if let Some(dump) = dump {
            dump.asm = listing::assembly(graph, &context, &lowered);
        }
        let size = code.code_buffer().len();
        *self.spare_context.lock() = Some(context);
        Ok(CompiledCode { start, size, safepoints, deopt_points: lowered.deopt_points, assumptions: Vec::new() })
    }

    fn link(&self, context: &Context, start: usize, bytes: &mut [u8]) -> Result<()> {
        for reloc in context.compiled_code().expect("it has been compiled").buffer.relocs() {
            let (Reloc::X86CallPCRel4, Some(stub)) = (reloc.kind, stub_index(context, &reloc.target)) else {
                bail!("unexpected relocation {reloc:?}");
            };
            let offset = reloc.offset as usize;
            let distance = i32::try_from(self.stubs[stub] as i64 + reloc.addend - (start + offset) as i64)?;
            bytes[offset..offset + 4].copy_from_slice(&distance.to_le_bytes());
        }
        Ok(())
    }
}

/// Which of [`Stub::ALL`] a relocation refers to.
fn stub_index(context: &Context, target: &FinalizedRelocTarget) -> Option<usize> {
    let FinalizedRelocTarget::ExternalName(ExternalName::User(name)) = *target else { return None };
    Some(context.func.params.user_named_funcs()[name].index as usize).filter(|&index| index < Stub::ALL.len())
}

fn safepoints(graph: &Graph, context: &Context, lowered: &Lowered) -> Result<Vec<Safepoint>> {
    let buffer = &context.compiled_code().expect("it has been compiled").buffer;
    let frame = buffer.frame_layout().context("Cranelift gave no frame layout")?;
    ensure!(frame.frame_to_fp_offset <= MAX_FRAME_SIZE, "its frame would take {} bytes", frame.frame_to_fp_offset);
    let roots = frame.stackslots[lowered.roots].offset;
    let mut safepoints = Vec::new();
    for call in buffer.call_sites() {
        let site = lowered.site_at(context, call.ret_addr - 1).context("a call has lost its source position")?;
        let Some(references) = &site.references else { continue };
        let chain = site.pos.into_iter().flat_map(|pos| graph.call_chain(pos));
        let mut scopes: Box<[Scope]> = chain.map(|pos| Scope { method: graph.method_at(pos), pc: pos.pc }).collect();
        scopes.reverse();
        safepoints.push(Safepoint {
            offset: call.ret_addr,
            references: references.iter().map(|offset| roots + offset).collect(),
            scopes,
        });
    }
    Ok(safepoints)
}
