//! Puts the instructions that Cranelift lacks in the place of those that stood in for them:
//!
//! ```text
//! andn eax, esi, edx          pext eax, esi, edx
//! ```

use anyhow::{Result, bail};
use iced_x86::{Code, Instruction, Mnemonic, OpKind};

use super::{Function, Input};

/// What a noted instruction is to become.
#[derive(Clone, Copy)]
pub(in crate::backend) enum StandIn {
    /// `andn` becomes `pext`.
    Extract,
    /// `andn` becomes `pdep`.
    Deposit,
    /// `vsqrtps` becomes `vcvtph2ps`.
    WidenHalves,
    /// `vsqrtps` becomes `vcvtps2ph`.
    NarrowFloats,
}

const ROUND_TO_NEAREST: i32 = 0;

pub(super) fn replace(function: &mut Function, input: &Input) -> Result<()> {
    if input.notes.iter().all(|(_, note)| note.stand_in.is_none()) {
        return Ok(());
    }
    for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
        let Some(stand_in) = input.note(inst.origin()).stand_in else { continue };
        let mut x86 = inst.x86;
        match (stand_in, x86.code()) {
            (StandIn::Extract, Code::VEX_Andn_r32_r32_rm32) => x86.set_code(Code::VEX_Pext_r32_r32_rm32),
            (StandIn::Extract, Code::VEX_Andn_r64_r64_rm64) => x86.set_code(Code::VEX_Pext_r64_r64_rm64),
            (StandIn::Deposit, Code::VEX_Andn_r32_r32_rm32) => x86.set_code(Code::VEX_Pdep_r32_r32_rm32),
            (StandIn::Deposit, Code::VEX_Andn_r64_r64_rm64) => x86.set_code(Code::VEX_Pdep_r64_r64_rm64),
            (StandIn::WidenHalves, Code::VEX_Vsqrtps_xmm_xmmm128) => x86.set_code(Code::VEX_Vcvtph2ps_xmm_xmmm64),
            (StandIn::NarrowFloats, Code::VEX_Vsqrtps_xmm_xmmm128) if x86.op1_kind() == OpKind::Register => {
                let code = Code::VEX_Vcvtps2ph_xmmm64_xmm_imm8;
                x86 = Instruction::with3(code, x86.op0_register(), x86.op1_register(), ROUND_TO_NEAREST)?;
            }
            _ if only_places_an_operand(&x86) => continue,
            _ => bail!("Cranelift has not chosen the expected stand-in, but {:?}", x86.code()),
        }
        inst.change(x86);
    }
    Ok(())
}

fn only_places_an_operand(x86: &Instruction) -> bool {
    use Mnemonic::*;
    matches!(x86.mnemonic(), Mov | Movdqa | Movdqu | Movaps | Vmovdqa | Vmovdqu | Vmovaps | Vmovups | Xor)
}
