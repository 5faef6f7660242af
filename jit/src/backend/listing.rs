//! CLIF and machine code as text, with names for addresses.

use cranelift_codegen::Context;
use cranelift_codegen::ir::Function;
use cranelift_codegen::ir::immediates::Imm64;
use iced_x86::{Decoder, DecoderOptions, Formatter, Instruction, IntelFormatter, OpKind};
use rustc_hash::FxHashMap;

use super::linker::Callee;
use super::lower::Lowered;
use super::machine::Assembled;
use super::stubs::Stub;
use crate::ir::method_name;
use crate::watch::Draft;

const COMMENT_COLUMN: usize = 44;

fn callee_name(callee: Callee) -> String {
    match callee {
        Callee::Stub(index) => format!("runtime.{:?}", Stub::ALL[index].call()),
        Callee::Method(method) => method_name(method),
        Callee::Kernel(index) => format!("kernel{index}"),
    }
}

/// A line with the position and the node of the site numbered `site`.
fn draft(text: String, lowered: &Lowered, site: Option<u32>) -> Draft {
    let pos = site.and_then(|site| lowered.sites.get(site as usize)?.pos);
    let node = site.filter(|_| pos.is_some()).and_then(|site| {
        let later = lowered.first_sites.partition_point(|&(first, _)| first <= site as usize);
        lowered.first_sites[..later].last().map(|&(_, node)| node)
    });
    Draft { text, pos, node, code: 0..0 }
}

pub(super) fn clif(function: &Function, lowered: &Lowered) -> Vec<Draft> {
    let addresses = lowered.names.iter().map(|(&at, name)| (Imm64::new(at as i64).to_string(), format!("&{name}")));
    let callees = lowered.callees.iter().enumerate().map(|(index, &it)| (format!("u1:{index}"), callee_name(it)));
    let names: FxHashMap<_, _> = addresses.chain(callees).collect();
    let line = |line: &str| {
        let is_label = line.trim_start().starts_with("block");
        let indent = if line.starts_with(['@', ' ']) && !is_label { "  " } else { "" };
        let mut words = line.split(" ; ").next().unwrap_or_default().split_whitespace().peekable();
        // An instruction starts with its site's number, which means nothing to a reader.
        let site =
            words.next_if(|word| word.starts_with('@')).and_then(|word| u32::from_str_radix(&word[1..], 16).ok());
        let words: Vec<_> = words.map(|word| names.get(word).map_or(word, String::as_str)).collect();
        draft(format!("{indent}{}", words.join(" ")), lowered, site)
    };
    function.display().to_string().lines().map(line).collect()
}

/// Of the code installed at `start`. Its exits only write frame states, and are summed up unless `shows_exits`.
pub(super) fn assembly(
    context: &Context,
    lowered: &Lowered,
    code: &Assembled,
    calls: &[(u32, Callee)],
    start: usize,
    shows_exits: bool,
) -> Vec<Draft> {
    let ranges = context.compiled_code().expect("it has been compiled").buffer.get_srclocs_sorted();
    let mut formatter = formatter();
    let line = |&(offset, origin): &(u32, u32)| {
        let instruction =
            Decoder::with_ip(64, &code.bytes[offset as usize..], offset.into(), DecoderOptions::NONE).decode();
        let mut text = format!("  {offset:#06x}  ");
        match calls.iter().find(|call| call.0 == instruction.next_ip32()) {
            Some(&(_, callee)) => text += &format!("call {}", callee_name(callee)),
            None => formatter.format(&instruction, &mut text),
        }
        if let Some(name) = immediates(&instruction).find_map(|immediate| lowered.names.get(&immediate)) {
            text = format!("{text:COMMENT_COLUMN$} ; {name}");
        } else if let Some((_, exit)) = code.faults.iter().find(|fault| fault.0 == offset) {
            text = format!("{text:COMMENT_COLUMN$} ; on null, to {exit:#x}");
        }
        // The register allocator's moves have no site, and go with what is before them.
        let site = ranges[..ranges.partition_point(|range| range.start <= origin)].last().map(|range| range.loc.bits());
        let is_exit = site.and_then(|site| lowered.sites.get(site as usize)).is_some_and(|site| site.pos.is_none());
        let code = start + offset as usize..start + instruction.next_ip() as usize;
        (is_exit, Draft { code, ..draft(text, lowered, site) })
    };
    let instructions: Vec<_> = code.instructions.iter().map(line).collect();
    let (mut instructions, mut lines) = (instructions.into_iter().peekable(), Vec::new());
    while let Some((is_exit, first)) = instructions.next() {
        let mut run = vec![first];
        if is_exit {
            run.extend(std::iter::from_fn(|| instructions.next_if(|next| next.0).map(|next| next.1)));
            let text =
                format!("; {:#06x}  exits to the interpreter: {} instructions", run[0].code.start - start, run.len());
            lines.push(Draft { text, ..Draft::default() });
        }
        lines.extend(run.into_iter().filter(|_| shows_exits || !is_exit));
    }
    for (index, range) in code.appended.iter().enumerate() {
        let name = callee_name(Callee::Kernel(index));
        // A kernel is the work of the node that calls it.
        let call = lines.iter().find(|line| line.text.ends_with(&format!("call {name}")));
        let (pos, node) = call.map_or((None, None), |call| (call.pos, call.node));
        lines.push(Draft { text: format!("; {name}"), ..Draft::default() });
        for instruction in Decoder::with_ip(64, &code.bytes[range.clone()], range.start as u64, DecoderOptions::NONE) {
            let mut text = format!("  {:#06x}  ", instruction.ip());
            formatter.format(&instruction, &mut text);
            let code = start + instruction.ip() as usize..start + instruction.next_ip() as usize;
            lines.push(Draft { text, pos, node, code });
        }
    }
    lines
}

fn formatter() -> IntelFormatter {
    let mut formatter = IntelFormatter::new();
    let options = formatter.options_mut();
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_branch_leading_zeros(false);
    options.set_show_branch_size(false);
    options.set_space_after_operand_separator(true);
    formatter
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
