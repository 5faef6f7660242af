//! Puts wide vector instructions in the place of their carriers, and makes the code around them keep wide values whole:
//!
//! ```text
//! vsubps xmm3, xmm1, xmm2          vpaddd zmm3, zmm1, zmm2
//! vmovdqu [rsp+0x20], xmm3         vmovups [rsp+0x80], zmm3
//!                                  vzeroupper
//! call …                           call …
//! ```
//!
//! Cranelift's spill slots hold 16 bytes, so a wider value is spilled to a *shadow* slot, for which the frame grows.

mod demand;
mod templates;
mod upper_halves;

use anyhow::{Context, Result, ensure};
use iced_x86::{Instruction, MemoryOperand, Mnemonic, OpKind, Register};
use rustc_hash::FxHashMap;

use super::{Function, Input, Inst, frames};
use crate::backend::vector::{Argument, Masking, Template, instruction, vector_register};
use demand::{Demand, Widths};

const REGISTERS: usize = 16;
/// What Cranelift moves and spills of a vector register.
const NARROW: usize = 16;
const SHADOW_SIZE: u32 = 64;

/// What an instruction of Cranelift's does with the vector registers, which it names by number.
#[derive(Clone, Copy)]
enum Role<'a> {
    Carrier(&'a Template),
    Move {
        to: usize,
        from: usize,
    },
    /// A slot is named by its offset.
    Spill {
        slot: u32,
        from: usize,
    },
    Reload {
        to: usize,
        slot: u32,
    },
    Call {
        keeps_registers: bool,
    },
    /// It gives a register a value of its own, which is not wide.
    Writes(usize),
    Other,
}

fn vector_number(register: Register) -> Option<usize> {
    (Register::XMM0..=Register::XMM15).contains(&register).then(|| register as usize - Register::XMM0 as usize)
}

fn role<'a>(inst: &Inst, input: &Input<'a>) -> Role<'a> {
    use Mnemonic::*;
    let x86 = &inst.x86;
    let note = input.note(inst.origin());
    let template = note.template.map(|index| &input.templates[index as usize]);
    if let Some(template) = template.filter(|template| template.carrier.is(x86.mnemonic())) {
        return Role::Carrier(template);
    }
    let register = |operand| {
        let is_register = operand < x86.op_count() && x86.op_kind(operand) == OpKind::Register;
        vector_number(x86.op_register(operand)).filter(|_| is_register)
    };
    // The lowering's own accesses to the frame are never `movdqu`.
    let is_in_frame = x86.memory_base() == Register::RSP;
    let slot = x86.memory_displacement32();
    match (x86.mnemonic(), register(0), register(1)) {
        (Call, ..) => Role::Call { keeps_registers: note.keeps_registers },
        (Movdqa | Movaps | Movapd | Vmovdqa | Vmovaps | Vmovapd, Some(to), Some(from)) => Role::Move { to, from },
        (Movdqu | Vmovdqu, None, Some(from)) if is_in_frame => Role::Spill { slot, from },
        (Movdqu | Vmovdqu, Some(to), None) if is_in_frame => Role::Reload { to, slot },
        (Ucomiss | Ucomisd | Vucomiss | Vucomisd | Ptest | Vptest, ..) | (_, None, _) => Role::Other,
        (_, Some(written), _) => Role::Writes(written),
    }
}

/// What a shadow slot is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shadow {
    Spill(u32),
    /// A register, during a call.
    Saved(usize),
    Scratch(usize),
}

struct Widener<'a> {
    input: &'a Input<'a>,
    demand: Demand,
    /// The number of each shadow slot.
    shadows: FxHashMap<Shadow, u32>,
    /// From `rsp`.
    first_shadow: u32,
    constants: Vec<u8>,
    /// The current block's instructions so far.
    out: Vec<Inst>,
    /// The last of those, if it is a load that the next may do itself.
    fusible: Option<templates::Load>,
}

pub(super) fn widen(function: &mut Function, input: &Input) -> Result<()> {
    if input.templates.is_empty() {
        return Ok(());
    }
    check_carriers(function, input)?;
    let mut widener = Widener {
        input,
        demand: Demand::of(function, input),
        shadows: FxHashMap::default(),
        first_shadow: frames::size(function).next_multiple_of(SHADOW_SIZE),
        constants: Vec::new(),
        out: Vec::new(),
        fusible: None,
    };
    let mut clean_points = Vec::new();
    for (id, block) in function.blocks.iter_mut().enumerate() {
        let afters = widener.demand.after_each(id, &block.insts, input);
        let mut points = Vec::new();
        for (inst, after) in block.insts.iter().zip(afters) {
            points.extend(widener.rewrite(inst, &after)?);
        }
        widener.fusible = None;
        block.insts = std::mem::take(&mut widener.out);
        clean_points.push(points);
    }
    upper_halves::clear(function, &clean_points);
    function.constants = widener.constants;
    if !widener.shadows.is_empty() {
        let end = widener.first_shadow + widener.shadows.len() as u32 * SHADOW_SIZE;
        frames::grow(function, end - frames::size(function))?;
    }
    // A slot that straddles two pages takes tens of cycles to reload. Registers are saved only on cold paths.
    if widener.shadows.keys().any(|shadow| !matches!(shadow, Shadow::Saved(_))) {
        frames::align(function, SHADOW_SIZE)?;
    }
    Ok(())
}

/// Each template that Cranelift has not dropped as unused must have exactly one carrier.
fn check_carriers(function: &Function, input: &Input) -> Result<()> {
    let mut counts = vec![0; input.templates.len()];
    let insts = function.blocks.iter().flat_map(|block| &block.insts);
    for inst in insts.filter(|inst| matches!(role(inst, input), Role::Carrier(_))) {
        counts[input.note(inst.origin()).template.unwrap_or(0) as usize] += 1;
    }
    for index in input.notes.iter().filter_map(|(_, note)| note.template).map(|index| index as usize) {
        ensure!(
            counts[index] == 1,
            "Cranelift has not chosen the expected {:?} carrier",
            input.templates[index].carrier
        );
    }
    Ok(())
}

impl Widener<'_> {
    /// `after` is what later code needs. Gives the position of the instruction, if that should find the upper halves of
    /// the registers clear.
    fn rewrite(&mut self, inst: &Inst, after: &Widths) -> Result<Option<usize>> {
        let fusible = self.fusible.take();
        match role(inst, self.input) {
            Role::Carrier(template) => self.fill_in(inst, template, fusible)?,
            Role::Move { to, from } => {
                let [to, from] = [to, from].map(|number| Argument::Register(vector_register(number, after[to])));
                self.push(inst, Mnemonic::Vmovaps, &[to, from])?;
            }
            Role::Spill { slot, from } if let Some(bytes) = self.demand.of_slot(slot) => {
                self.save(inst, Shadow::Spill(slot), from, bytes)?
            }
            Role::Reload { to, slot } if self.demand.of_slot(slot).is_some() => {
                self.restore(inst, Shadow::Spill(slot), to, after[to])?
            }
            Role::Call { keeps_registers } => {
                let kept = (0..REGISTERS).filter(|&number| keeps_registers && after[number] > NARROW);
                for number in kept.clone() {
                    self.save(inst, Shadow::Saved(number), number, after[number])?;
                }
                let position = self.out.len();
                self.out.push(*inst);
                for number in kept {
                    self.restore(inst, Shadow::Saved(number), number, after[number])?;
                }
                return Ok(Some(position));
            }
            _ => {
                self.out.push(*inst);
                let is_free = after.iter().all(|&bytes| bytes <= NARROW);
                return Ok((is_free && upper_halves::is_legacy_sse(&inst.x86)).then(|| self.out.len() - 1));
            }
        }
        Ok(None)
    }

    fn shadow(&mut self, purpose: Shadow) -> Argument {
        let next = self.shadows.len() as u32;
        let number = *self.shadows.entry(purpose).or_insert(next);
        Argument::Memory(MemoryOperand::with_base_displ(
            Register::RSP,
            (self.first_shadow + number * SHADOW_SIZE).into(),
        ))
    }

    fn save(&mut self, beside: &Inst, purpose: Shadow, register: usize, bytes: usize) -> Result<()> {
        let shadow = self.shadow(purpose);
        self.push(beside, Mnemonic::Vmovups, &[shadow, Argument::Register(vector_register(register, bytes))])
    }

    fn restore(&mut self, beside: &Inst, purpose: Shadow, register: usize, bytes: usize) -> Result<()> {
        let shadow = self.shadow(purpose);
        self.push(beside, Mnemonic::Vmovups, &[Argument::Register(vector_register(register, bytes)), shadow])
    }

    fn push(&mut self, beside: &Inst, mnemonic: Mnemonic, arguments: &[Argument]) -> Result<()> {
        let x86 = instruction(mnemonic, arguments, Masking::None, |_| true).context("a move has no encoding")?;
        self.push_x86(beside, x86);
        Ok(())
    }

    /// The new instruction has the other's source position.
    fn push_x86(&mut self, beside: &Inst, x86: Instruction) {
        let mut inst = *beside;
        inst.change(x86);
        self.out.push(inst);
    }
}
