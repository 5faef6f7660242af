//! From the final IR to installed machine code. Cranelift selects instructions and allocates registers, with its own
//! optimiser off: that would move loads past safepoints. All that is particular to x86-64 is in this module.

pub(crate) mod abi;
mod code_map;
#[allow(unsafe_code)]
mod code_memory;
mod linker;
mod listing;
mod lower;
mod machine;
pub(crate) mod processor;
mod roots;
mod stubs;
pub mod syntax;
mod vector;

use std::num::NonZeroU32;
use std::time::Instant;

use anyhow::{Context as _, Result, anyhow, ensure};
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::ExternalName;
use cranelift_codegen::{Context, FinalizedRelocTarget};
use cranelift_entity::SecondaryMap;
use parking_lot::Mutex;

use crate::ir::{Graph, Pos, StateId, Trap, Value};
use crate::passes::{self, PassId};
use crate::target::Target;
use abi::{Addresses, HeldLock, KeptObject, Source, layout};
pub(crate) use code_map::{CodeMap, FrameState};
pub(crate) use code_memory::CodeSpace;
use linker::{Callee, Linker};
use lower::Lowered;
use machine::{Assembled, Note, Steps};
use processor::Processor;

/// The stack check comes after the frame is made, so a frame must fit well within the space below the limit.
const MAX_FRAME_SIZE: u32 = 32 << 10;

/// Installed code, described in the graph's terms.
pub(crate) struct Code {
    pub start: usize,
    pub size: usize,
    /// Sorted by offset.
    pub safepoints: Vec<Safepoint>,
    /// By the number that each passes to the VM.
    pub exits: Vec<DeoptExit>,
    /// The values of frame states that no exit writes to its buffer, and where the VM finds each.
    pub unwritten: SecondaryMap<Value, Option<Source>>,
    /// The offset of each instruction that may fault on null, in order, and of where to go on then.
    pub faults: Vec<(u32, u32)>,
    /// If the run is profiled.
    pub map: Option<CodeMap>,
}

/// A call at which the frame may be walked.
pub(crate) struct Safepoint {
    /// Of the return address.
    pub offset: u32,
    /// `None` for the call that deoptimises.
    pub pos: Option<Pos>,
    /// The stack slots that hold references, as offsets from the stack pointer.
    pub references: Vec<u32>,
    pub locks: Vec<HeldLock>,
    pub scoped_bindings: Option<KeptObject>,
}

/// A way out to the interpreter.
pub(crate) struct DeoptExit {
    pub state: StateId,
    /// The speculation that failed, if the code is to be replaced.
    pub trap: Option<Trap>,
}

/// Machine code that is not yet at an address.
struct Generated {
    lowered: Lowered,
    code: Assembled,
    /// By the offsets of their return addresses.
    calls: Vec<(u32, Callee)>,
}

pub(crate) struct Backend {
    processor: Processor,
    deopt_stress: Option<NonZeroU32>,
    linker: Mutex<Linker>,
    /// Cranelift's working memory, kept from one method to the next.
    spare_context: Mutex<Option<Context>>,
}

impl Backend {
    pub fn new(
        options: processor::Options,
        deopt_stress: Option<NonZeroU32>,
        code_space: CodeSpace,
    ) -> Result<Backend> {
        let processor = Processor::host(options)?;
        Ok(Backend {
            linker: Mutex::new(Linker::new(&stubs::build(&processor.isa)?, code_space)?),
            processor,
            deopt_stress,
            spare_context: Mutex::default(),
        })
    }

    pub fn target(&self) -> Target {
        self.processor.target
    }

    pub fn compile(&self, graph: &mut Graph, addresses: &dyn Addresses, passes: &mut passes::Context) -> Result<Code> {
        let mut context = self.spare_context.lock().take().unwrap_or_else(Context::new);
        context.clear();
        let Generated { lowered, code, calls } = self.generate(&mut context, graph, addresses, passes)?;
        let safepoints = safepoints(&context, &lowered, &code)?;
        let start = self.linker.lock().install(&code.bytes, &calls, addresses)?;
        if let Some(dump) = &mut passes.dump {
            dump.asm = listing::assembly(&context, &lowered, &code, &calls, start, dump.shows_states);
        }
        let map = passes.is_profiled.then(|| CodeMap::new(&context, &lowered, &code));
        *self.spare_context.lock() = Some(context);
        Ok(Code {
            start,
            size: code.bytes.len(),
            safepoints,
            exits: lowered.exits,
            unwritten: lowered.unwritten,
            faults: code.faults,
            map,
        })
    }

    /// Gives the dump the listing of code that was installed at `start` before, and returns its bytes.
    pub fn list_again(
        &self,
        graph: &mut Graph,
        addresses: &dyn Addresses,
        passes: &mut passes::Context,
        start: usize,
    ) -> Result<Vec<u8>> {
        let mut context = Context::new();
        let Generated { lowered, code, calls } = self.generate(&mut context, graph, addresses, passes)?;
        if let Some(dump) = &mut passes.dump {
            dump.asm = listing::assembly(&context, &lowered, &code, &calls, start, dump.shows_states);
        }
        Ok(code.bytes)
    }

    fn generate(
        &self,
        context: &mut Context,
        graph: &mut Graph,
        addresses: &dyn Addresses,
        passes: &mut passes::Context,
    ) -> Result<Generated> {
        let options = lower::Options {
            wants_names: passes.dump.is_some(),
            deopt_stress: self.deopt_stress,
            calls_directly: passes.is_enabled(PassId::DirectCalls),
        };
        generate(&self.processor, context, graph, addresses, options, passes)
    }

    /// For code that nothing runs or calls any more.
    pub fn free(&self, start: usize, size: usize) {
        self.linker.lock().free(start, size);
    }

    /// Aims the direct calls of a method at its current code. `compiled_entry` is asked under the linker's lock, so
    /// that the last change wins.
    pub fn relink(&self, method_record: u32, compiled_entry: impl FnOnce() -> Option<usize>) {
        let mut linker = self.linker.lock();
        linker.relink(method_record, compiled_entry());
    }
}

/// Lowers the graph, has Cranelift compile it in `context`, and runs the machine pass.
fn generate(
    processor: &Processor,
    context: &mut Context,
    graph: &mut Graph,
    addresses: &dyn Addresses,
    options: lower::Options,
    passes: &mut passes::Context,
) -> Result<Generated> {
    let start = Instant::now();
    let lowered = lower::lower(graph, addresses, &mut context.func, processor, options);
    passes.note_time("lower", start);
    if let Some(dump) = passes.dump.as_mut().filter(|dump| !dump.is_brief) {
        dump.clif = listing::clif(&context.func, &lowered);
    }

    let start = Instant::now();
    context
        .compile(&*processor.isa, &mut ControlPlane::default())
        .map_err(|error| anyhow!("Cranelift: {:?}", error.inner))?;
    passes.note_time("cranelift", start);

    let start = Instant::now();
    let steps = Steps {
        peephole: passes.is_enabled(PassId::Peephole),
        null_checks: passes.is_enabled(PassId::ImplicitNulls),
        frames: passes.is_enabled(PassId::Frames),
        layout: passes.is_enabled(PassId::Layout),
        jump_padding: passes.is_enabled(PassId::JumpPadding) && processor.target.needs_jump_padding,
    };
    let (code, effective) = machine::finish(&machine_input(context, &lowered), steps)?;
    let calls = near_calls(context, &lowered, &code);
    passes.note_time("machine", start);

    for (pass, has_fired) in [
        (PassId::DirectCalls, lowered.callees.iter().any(|callee| matches!(callee, Callee::Method(_)))),
        (PassId::Peephole, effective.peephole),
        (PassId::ImplicitNulls, effective.null_checks),
        (PassId::Frames, effective.frames),
        (PassId::Layout, effective.layout),
        (PassId::JumpPadding, effective.jump_padding),
    ] {
        if has_fired {
            passes.note_fired(pass);
        }
    }
    Ok(Generated { lowered, code, calls })
}

/// The listing of the graph's machine code, which is not installed.
#[cfg(test)]
pub(crate) fn assembly(
    processor: &Processor,
    graph: &mut Graph,
    addresses: &dyn Addresses,
    passes: &mut passes::Context,
) -> Result<String> {
    let mut context = Context::new();
    let options = lower::Options {
        wants_names: true,
        deopt_stress: None,
        calls_directly: passes.is_enabled(PassId::DirectCalls),
    };
    let Generated { lowered, code, calls } = generate(processor, &mut context, graph, addresses, options, passes)?;
    let lines = listing::assembly(&context, &lowered, &code, &calls, 0, false);
    Ok(lines.into_iter().map(|line| line.text + "\n").collect())
}

pub(crate) fn instruction_length(code: &[u8]) -> usize {
    iced_x86::Decoder::new(64, code, iced_x86::DecoderOptions::NONE).decode().len()
}

/// The site of the code at one of Cranelift's offsets. The register allocator's moves have none, and go with what is
/// before them.
fn site_before(context: &Context, origin: u32) -> Option<u32> {
    let ranges = context.compiled_code().expect("it has been compiled").buffer.get_srclocs_sorted();
    let begun = ranges.partition_point(|range| range.start <= origin);
    ranges[..begun].last().map(|range| range.loc.bits())
}

fn machine_input<'a>(context: &'a Context, lowered: &'a Lowered) -> machine::Input<'a> {
    let buffer = &context.compiled_code().expect("it has been compiled").buffer;
    let note = |location: u32| lowered.sites.get(location as usize).map_or(Note::default(), |site| site.note);
    machine::Input {
        bytes: buffer.data(),
        notes: buffer
            .get_srclocs_sorted()
            .iter()
            .map(|range| (range.start..range.end, note(range.loc.bits())))
            .collect(),
        templates: &lowered.templates,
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

fn safepoints(context: &Context, lowered: &Lowered, code: &Assembled) -> Result<Vec<Safepoint>> {
    let buffer = &context.compiled_code().expect("it has been compiled").buffer;
    let frame = buffer.frame_layout().context("Cranelift gave no frame layout")?;
    let frame_size = frame.frame_to_fp_offset + code.frame_growth;
    ensure!(frame_size <= MAX_FRAME_SIZE, "its frame would take {frame_size} bytes");
    let roots = frame.stackslots[lowered.roots].offset;
    let mut safepoints = Vec::new();
    for &(offset, origin) in &code.calls {
        let site = lowered.site_at(context, origin).context("a call has lost its source position")?;
        let Some(references) = &site.references else { continue };

        safepoints.push(Safepoint {
            offset,
            references: references.iter().map(|offset| roots + offset).collect(),
            pos: site.pos,
            locks: site.locks.clone(),
            scoped_bindings: site.scoped_bindings,
        });
    }
    Ok(safepoints)
}
