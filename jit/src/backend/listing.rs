//! CLIF and machine code as text, with names for addresses.

use std::fmt::Write;

use cranelift_codegen::Context;
use cranelift_codegen::ir::Function;
use cranelift_codegen::ir::immediates::Imm64;
use iced_x86::{Decoder, DecoderOptions, Formatter, Instruction, IntelFormatter, OpKind};

use super::linker::Callee;
use super::lower::Lowered;
use super::machine::Assembled;
use super::stubs::Stub;
use crate::ir::{Graph, method_name};

const COMMENT_COLUMN: usize = 44;

fn callee_name(callee: Callee) -> String {
    match callee {
        Callee::Stub(index) => format!("runtime.{:?}", Stub::ALL[index].call()),
        Callee::Method(method) => method_name(method),
        Callee::Kernel(index) => format!("kernel{index}"),
    }
}

pub(super) fn clif(function: &Function, lowered: &Lowered) -> String {
    let mut names: Vec<_> = lowered
        .names
        .iter()
        .map(|(&address, name)| (Imm64::new(address as i64).to_string(), format!("&{name}")))
        .collect();
    names.extend(
        lowered.callees.iter().enumerate().map(|(index, &callee)| (format!("u1:{index}"), callee_name(callee))),
    );
    let mut text = String::new();
    for line in function.display().to_string().lines() {
        // An instruction starts with its site's number, which means nothing to a reader.
        let is_instruction = line.starts_with('@') || line.starts_with(' ');
        let line = line.split(" ; ").next().unwrap_or_default();
        let words = line.split_whitespace().skip(usize::from(line.starts_with('@')));
        let words: Vec<_> =
            words.map(|word| names.iter().find(|entry| entry.0 == word).map_or(word, |entry| &entry.1)).collect();
        let _ = writeln!(text, "{}{}", if is_instruction { "    " } else { "" }, words.join(" "));
    }
    text
}

pub(super) fn assembly(
    graph: &Graph,
    context: &Context,
    lowered: &Lowered,
    code: &Assembled,
    calls: &[(u32, Callee)],
) -> String {
    let mut formatter = IntelFormatter::new();
    let options = formatter.options_mut();
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_branch_leading_zeros(false);
    options.set_show_branch_size(false);
    options.set_space_after_operand_separator(true);
    let mut text = String::new();
    let mut last_location = String::new();
    for &(offset, origin) in &code.instructions {
        let instruction =
            Decoder::with_ip(64, &code.bytes[offset as usize..], offset.into(), DecoderOptions::NONE).decode();
        if let Some(site) = lowered.site_at(context, origin) {
            let location = site.pos.map_or("exits to the interpreter".to_owned(), |pos| graph.location(pos));
            if location != last_location {
                let _ = writeln!(text, "; {location}");
                last_location = location;
            }
        }
        let mut line = format!("  {offset:#06x}  ");
        match calls.iter().find(|call| call.0 == instruction.next_ip32()) {
            Some(&(_, callee)) => line += &format!("call {}", callee_name(callee)),
            None => formatter.format(&instruction, &mut line),
        }
        if let Some(name) = immediates(&instruction).find_map(|immediate| lowered.names.get(&immediate)) {
            line = format!("{line:COMMENT_COLUMN$} ; {name}");
        } else if let Some((_, exit)) = code.faults.iter().find(|fault| fault.0 == offset) {
            line = format!("{line:COMMENT_COLUMN$} ; on null, to {exit:#x}");
        }
        let _ = writeln!(text, "{line}");
    }
    for (index, range) in code.appended.iter().enumerate() {
        let _ = writeln!(text, "; {}", callee_name(Callee::Kernel(index)));
        for instruction in Decoder::with_ip(64, &code.bytes[range.clone()], range.start as u64, DecoderOptions::NONE) {
            let _ = write!(text, "  {:#06x}  ", instruction.ip());
            formatter.format(&instruction, &mut text);
            text.push('\n');
        }
    }
    text
}

fn immediates(instruction: &Instruction) -> impl Iterator<Item = u64> {
    let is_wide = |&operand: &u32| {
        matches!(instruction.op_kind(operand), OpKind::Immediate32 | OpKind::Immediate32to64 | OpKind::Immediate64)
    };
    (0..instruction.op_count())
        .filter(is_wide)
        .map(|operand| instruction.immediate(operand))
        .chain([instruction.memory_displacement64()])
}
