//! From the final IR to installed machine code. Cranelift selects instructions and allocates registers, with its own
//! optimiser off: that would move loads past safepoints. All that is particular to x86-64 is in this module.

#[allow(unsafe_code)]
mod code_memory;
mod linker;
mod listing;
mod lower;
mod machine;
pub(crate) mod processor;
mod roots;
#[allow(unsafe_code)]
pub(crate) mod sampler;
mod stubs;
mod vector;

use std::num::NonZeroU32;

use anyhow::{Context as _, Result, anyhow, ensure};
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::ExternalName;
use cranelift_codegen::{Context, FinalizedRelocTarget};
use crease_vm::class::Method;
use crease_vm::compiler::{CompiledCode, Safepoint, Scope, layout};
use parking_lot::Mutex;

use crate::ir::Graph;
use crate::target::Target;
use crate::watch::Recorder;
use linker::{Callee, Linker};
use lower::Lowered;
use machine::{Assembled, Note, Steps};
use processor::Processor;

/// The stack check comes after the frame is made, so a frame must fit well within the space below the limit.
const MAX_FRAME_SIZE: u32 = 32 << 10;

pub(crate) struct Backend {
    processor: Processor,
    deopt_stress: Option<NonZeroU32>,
    linker: Mutex<Linker>,
    /// Cranelift's working memory, kept from one method to the next.
    spare_context: Mutex<Option<Context>>,
}

impl Backend {
    pub fn new(options: processor::Options, deopt_stress: Option<NonZeroU32>) -> Result<Backend> {
        let processor = Processor::host(options)?;
        Ok(Backend {
            linker: Mutex::new(Linker::new(&stubs::build(&processor.isa)?)?),
            processor,
            deopt_stress,
            spare_context: Mutex::default(),
        })
    }

    pub fn target(&self) -> Target {
        self.processor.target
    }

    /// Also gives the names of the steps that changed the code. The code has no assumptions: the passes know those.
    pub fn compile(
        &self,
        graph: &mut Graph,
        is_enabled: &dyn Fn(&str) -> bool,
        mut dump: Option<&mut Recorder>,
    ) -> Result<(CompiledCode, Vec<&'static str>)> {
        let mut context = self.spare_context.lock().take().unwrap_or_else(Context::new);
        context.clear();
        let lowered = lower::lower(
            graph,
            &mut context.func,
            &self.processor,
            dump.is_some(),
            self.deopt_stress,
            is_enabled("direct-calls"),
        );
        if let Some(dump) = &mut dump {
            dump.clif = listing::clif(&context.func, &lowered);
        }
        context
            .compile(&*self.processor.isa, &mut ControlPlane::default())
            .map_err(|error| anyhow!("Cranelift: {:?}", error.inner))?;
        let steps = Steps {
            peephole: is_enabled("peephole"),
            null_checks: is_enabled("implicit-nulls"),
            frames: is_enabled("frames"),
            layout: is_enabled("layout"),
            jump_padding: is_enabled("jump-padding") && self.target().needs_jump_padding,
        };
        let (mut code, effective) = machine::finish(&machine_input(&context, &lowered), steps)?;
        let outcomes = [
            ("direct-calls", lowered.callees.iter().any(|callee| matches!(callee, Callee::Method(_)))),
            ("peephole", effective.peephole),
            ("implicit-nulls", effective.null_checks),
            ("frames", effective.frames),
            ("layout", effective.layout),
            ("jump-padding", effective.jump_padding),
        ];
        let fired = outcomes.into_iter().filter_map(|(name, has_fired)| has_fired.then_some(name)).collect();
        let safepoints = safepoints(graph, &context, &lowered, &code)?;
        let calls = near_calls(&context, &lowered, &code);
        let kernels = append_kernels(graph, &self.processor.target, &mut code)?;
        let start = self.linker.lock().install(&code.bytes, &calls, &kernels)?;
        if let Some(dump) = dump {
            dump.asm = listing::assembly(&context, &lowered, &code, &calls, start, dump.shows_states);
        }
        *self.spare_context.lock() = Some(context);
        let (size, deopt_points) = (code.bytes.len(), lowered.deopt_points);
        let faults = code.faults;
        Ok((CompiledCode { start, size, safepoints, deopt_points, assumptions: Vec::new(), faults }, fired))
    }

    pub fn relink(&self, method: &'static Method) {
        self.linker.lock().relink(method);
    }
}

pub(crate) fn instruction_length(code: &[u8]) -> usize {
    iced_x86::Decoder::new(64, code, iced_x86::DecoderOptions::NONE).decode().len()
}

/// Assembles the graph's kernels after `code`, and returns the offset of each one's entry.
fn append_kernels(graph: &Graph, target: &Target, code: &mut Assembled) -> Result<Vec<usize>> {
    let mut entries = Vec::new();
    for kernel in graph.kernels.values() {
        let vectors = target.vectors.as_ref().context("a kernel was made for a target without vectors")?;
        let assembled = vector::assemble(kernel, vectors)?;
        entries.push(code.append(&assembled.bytes, assembled.entry));
    }
    Ok(entries)
}

fn machine_input<'a>(context: &'a Context, lowered: &Lowered) -> machine::Input<'a> {
    let buffer = &context.compiled_code().expect("it has been compiled").buffer;
    let note = |location: u32| lowered.sites.get(location as usize).map_or(Note::default(), |site| site.note);
    machine::Input {
        bytes: buffer.data(),
        notes: buffer
            .get_srclocs_sorted()
            .iter()
            .map(|range| (range.start..range.end, note(range.loc.bits())))
            .collect(),
        returns_value: !context.func.signature.returns.is_empty(),
        blackhole_offset: layout::THREAD_RESULT,
        unmapped_bytes: layout::UNMAPPED_BYTES,
    }
}

/// Where each call that has a relocation goes, by the offset of its return address.
fn near_calls(context: &Context, lowered: &Lowered, code: &Assembled) -> Vec<(u32, Callee)> {
    let relocs = context.compiled_code().expect("it has been compiled").buffer.relocs();
    let callee = |origin: u32| {
        let reloc = &relocs[relocs.binary_search_by_key(&(origin + 1), |reloc| reloc.offset).ok()?];
        let FinalizedRelocTarget::ExternalName(ExternalName::User(name)) = reloc.target else { return None };
        Some(lowered.callees[context.func.params.user_named_funcs()[name].index as usize])
    };
    code.calls.iter().filter_map(|&(offset, origin)| Some((offset, callee(origin)?))).collect()
}

fn safepoints(graph: &Graph, context: &Context, lowered: &Lowered, code: &Assembled) -> Result<Vec<Safepoint>> {
    let buffer = &context.compiled_code().expect("it has been compiled").buffer;
    let frame = buffer.frame_layout().context("Cranelift gave no frame layout")?;
    ensure!(frame.frame_to_fp_offset <= MAX_FRAME_SIZE, "its frame would take {} bytes", frame.frame_to_fp_offset);
    let roots = frame.stackslots[lowered.roots].offset;
    let mut safepoints = Vec::new();
    for &(offset, origin) in &code.calls {
        let site = lowered.site_at(context, origin).context("a call has lost its source position")?;
        let Some(references) = &site.references else { continue };
        let chain = site.pos.into_iter().flat_map(|pos| graph.call_chain(pos));
        let mut scopes: Box<[Scope]> = chain.map(|pos| Scope { method: graph.method_at(pos), pc: pos.pc }).collect();
        scopes.reverse();
        safepoints.push(Safepoint {
            offset,
            references: references.iter().map(|offset| roots + offset).collect(),
            scopes,
            locks: site.locks.as_slice().into(),
            scoped_bindings: site.scoped_bindings,
        });
    }
    Ok(safepoints)
}
