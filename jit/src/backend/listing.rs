//! CLIF and machine code as text, with names for addresses.

use std::fmt::Write;

use cranelift_codegen::Context;
use cranelift_codegen::ir::Function;
use cranelift_codegen::ir::immediates::Imm64;
use iced_x86::{Decoder, DecoderOptions, Formatter, Instruction, IntelFormatter, OpKind};

use super::lower::Lowered;
use super::stub_index;
use super::stubs::Stub;
use crate::ir::Graph;

const COMMENT_COLUMN: usize = 44;

fn stub_name(index: usize) -> String {
    format!("runtime.{:?}", Stub::ALL[index].call())
}

pub(super) fn clif(function: &Function, lowered: &Lowered) -> String {
    let mut names: Vec<_> = lowered
        .names
        .iter()
        .map(|(&address, name)| (Imm64::new(address as i64).to_string(), format!("&{name}")))
        .collect();
    names.extend((0..Stub::ALL.len()).map(|index| (format!("u1:{index}"), stub_name(index))));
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

pub(super) fn assembly(graph: &Graph, context: &Context, lowered: &Lowered) -> String {
    let buffer = &context.compiled_code().expect("it has been compiled").buffer;
    // Constants follow the last instruction.
    let end = buffer.get_srclocs_sorted().last().map_or(buffer.total_size(), |last| last.end);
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
    for instruction in Decoder::new(64, &buffer.data()[..end as usize], DecoderOptions::NONE) {
        let offset = instruction.ip() as u32;
        if let Some(site) = lowered.site_at(context, offset) {
            let location = site.pos.map_or("exits to the interpreter".to_owned(), |pos| graph.location(pos));
            if location != last_location {
                let _ = writeln!(text, "; {location}");
                last_location = location;
            }
        }
        let mut line = format!("  {offset:#06x}  ");
        let reloc = buffer
            .relocs()
            .iter()
            .find(|reloc| (instruction.ip()..instruction.next_ip()).contains(&reloc.offset.into()));
        match reloc.and_then(|reloc| stub_index(context, &reloc.target)) {
            Some(stub) => line += &format!("call {}", stub_name(stub)),
            None => formatter.format(&instruction, &mut line),
        }
        if let Some(name) = immediates(&instruction).find_map(|immediate| lowered.names.get(&immediate)) {
            line = format!("{line:COMMENT_COLUMN$} ; {name}");
        }
        let _ = writeln!(text, "{line}");
    }
    text
}

fn immediates(instruction: &Instruction) -> impl Iterator<Item = u64> {
    let is_wide = |&operand: &u32| {
        matches!(instruction.op_kind(operand), OpKind::Immediate32 | OpKind::Immediate32to64 | OpKind::Immediate64)
    };
    (0..instruction.op_count()).filter(is_wide).map(|operand| instruction.immediate(operand))
}
