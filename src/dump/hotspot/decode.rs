//! Finds the instructions in a print, and the one that each comment is about.

use iced_x86::{Decoder, DecoderOptions, FlowControl, Instruction, Mnemonic};

use super::print::{Comment, Print, WORD};

/// The instructions that usually end the code for a bytecode, by a part of its mnemonic.
const USUAL_ENDINGS: [(&str, &[Mnemonic]); 8] = [
    ("add", &[Mnemonic::Add, Mnemonic::Lea, Mnemonic::Inc, Mnemonic::Dec]),
    ("inc", &[Mnemonic::Add, Mnemonic::Lea, Mnemonic::Inc, Mnemonic::Dec]),
    ("sub", &[Mnemonic::Sub, Mnemonic::Neg]),
    ("mul", &[Mnemonic::Imul]),
    ("shl", &[Mnemonic::Shl, Mnemonic::Shlx]),
    ("shr", &[Mnemonic::Sar, Mnemonic::Shr, Mnemonic::Sarx, Mnemonic::Shrx]),
    ("and", &[Mnemonic::And]),
    ("or", &[Mnemonic::Or, Mnemonic::Xor]),
];

pub struct Decoded<'a> {
    pub instruction: Instruction,
    pub relocation: Option<&'a str>,
    /// The comment whose frames say where it comes from.
    pub origin: Option<&'a Comment>,
}

/// Without the `hlt`s that pad the main code and the stubs.
pub fn instructions(print: &Print) -> Vec<Decoded<'_>> {
    let mut decoded = Vec::new();
    for (start, end) in [(print.start, print.main_end), (print.main_end, print.end())] {
        let bytes = &print.bytes[(start - print.start) as usize..(end - print.start) as usize];
        let instructions = Decoder::with_ip(64, bytes, start, DecoderOptions::NONE).into_iter();
        decoded.extend(instructions.map(|instruction| Decoded { instruction, relocation: None, origin: None }));
        while decoded.pop_if(|last| last.instruction.mnemonic() == Mnemonic::Hlt).is_some() {}
    }
    let mut placed = 0;
    for comment in &print.comments {
        if let Some(index) = relocated(&decoded, comment) {
            decoded[index].relocation = comment.relocation.as_deref();
        }
        if let Some(last) = last_of_frames(&decoded, comment) {
            for instruction in &mut decoded[placed..=last] {
                instruction.origin = Some(comment);
            }
            placed = last + 1;
        }
    }
    decoded
}

/// Of the instructions that start in the word. One that holds an address is long, and so the last.
fn relocated(decoded: &[Decoded], comment: &Comment) -> Option<usize> {
    let relocation = comment.relocation.as_deref()?;
    let starting_before = |address| decoded.partition_point(|it| it.instruction.ip() < address);
    let mut candidates = starting_before(comment.address)..starting_before(comment.address + WORD);
    let is_short_but_meant = |&index: &usize| match decoded[index].instruction.mnemonic() {
        Mnemonic::Test => relocation == "poll",
        Mnemonic::Call => relocation.starts_with("runtime_call"),
        _ => false,
    };
    candidates.clone().find(is_short_but_meant).or(candidates.next_back())
}

/// Of the instructions that end in the word. HotSpot does not say which, so the bytecode has to.
fn last_of_frames(decoded: &[Decoded], comment: &Comment) -> Option<usize> {
    comment.frames.first()?;
    let ending_by = |address| decoded.partition_point(|it| it.instruction.next_ip() <= address);
    let mut candidates = ending_by(comment.address)..ending_by(comment.address + WORD);
    let bytecode = comment.bytecode.split(' ').next().unwrap_or_default();
    candidates.clone().find(|&index| may_end(bytecode, &decoded[index].instruction)).or(candidates.next())
}

fn may_end(bytecode: &str, instruction: &Instruction) -> bool {
    match instruction.flow_control() {
        FlowControl::Call | FlowControl::IndirectCall => true,
        FlowControl::ConditionalBranch => bytecode.starts_with("if"),
        _ => USUAL_ENDINGS
            .iter()
            .any(|(part, usual)| bytecode.ends_with(part) && usual.contains(&instruction.mnemonic())),
    }
}
