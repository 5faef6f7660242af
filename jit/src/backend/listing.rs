//! CLIF and machine code as text, with names for addresses.

use std::ops::Range;

use cranelift_codegen::Context;
use cranelift_codegen::ir::Function;
use cranelift_codegen::ir::immediates::Imm64;
use iced_x86::{Decoder, DecoderOptions, Formatter, Instruction, IntelFormatter, OpKind};
use rustc_hash::FxHashMap;

use super::linker::Callee;
use super::lower::Lowered;
use super::machine::Assembled;
use super::stubs::Stub;
use super::syntax;
use crate::watch::Draft;

fn callee_name(callee: Callee, lowered: &Lowered) -> String {
    match callee {
        Callee::Stub(index) => format!("runtime.{:?}", Stub::ALL[index].call()),
        Callee::Method(method) => lowered.method_names[&method].clone(),
    }
}

/// A line with the position and the node of the site numbered `site`.
fn draft(text: String, lowered: &Lowered, site: Option<u32>) -> Draft {
    let plain = Draft { text, ..Draft::default() };
    let Some(site) = site.map(|site| site as usize) else { return plain };
    let Some(pos) = lowered.sites.get(site).and_then(|site| site.pos) else { return plain };
    let begun = lowered.first_sites.partition_point(|&(first_site, _)| first_site <= site);
    let node = lowered.first_sites[..begun].last().map(|&(_, node)| node);
    Draft { pos: Some(pos), node, ..plain }
}

pub(super) fn clif(function: &Function, lowered: &Lowered) -> Vec<Draft> {
    // What Cranelift prints for each address and callee, and what to print instead.
    let mut names = FxHashMap::default();
    for (&address, name) in &lowered.names {
        names.insert(Imm64::new(address as i64).to_string(), format!("&{name}"));
    }
    for (index, &callee) in lowered.callees.iter().enumerate() {
        names.insert(format!("u1:{index}"), callee_name(callee, lowered));
    }
    function.display().to_string().lines().map(|line| clif_line(line, &names, lowered)).collect()
}

fn clif_line(line: &str, names: &FxHashMap<String, String>, lowered: &Lowered) -> Draft {
    let is_label = line.trim_start().starts_with("block");
    let indent = if line.starts_with(['@', ' ']) && !is_label { "  " } else { "" };
    let before_comment = line.split(" ; ").next().unwrap_or_default();
    let mut words = before_comment.split_whitespace().peekable();
    // An instruction starts with its site's number, which means nothing to a reader.
    let site_word = words.next_if(|word| word.starts_with('@'));
    let site = site_word.and_then(|word| u32::from_str_radix(word.trim_start_matches('@'), 16).ok());
    let words: Vec<_> = words.map(|word| names.get(word).map_or(word, String::as_str)).collect();
    draft(format!("{indent}{}", words.join(" ")), lowered, site)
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
    let site_of = |origin: u32| super::site_before(context, origin);
    let is_exit = |&(_, origin): &(u32, u32)| {
        let site = site_of(origin).and_then(|site| lowered.sites.get(site as usize));
        site.is_some_and(|site| site.pos.is_none())
    };

    let mut lister = Lister { lowered, code, calls, start, formatter: syntax::formatter(), lines: Vec::new() };
    for run in code.instructions.chunk_by(|one, next| is_exit(one) == is_exit(next)) {
        if let [first @ (offset, _), ..] = run
            && is_exit(first)
        {
            lister.comment(syntax::summary((*offset).into(), "exits to the interpreter", run.len()));
            if !shows_exits {
                continue;
            }
        }
        for &(offset, origin) in run {
            lister.instruction(offset, site_of(origin));
        }
    }
    lister.lines
}

struct Lister<'a> {
    lowered: &'a Lowered,
    code: &'a Assembled,
    /// By the offset of the return address.
    calls: &'a [(u32, Callee)],
    /// Where the code is installed.
    start: usize,
    formatter: IntelFormatter,
    lines: Vec<Draft>,
}

impl Lister<'_> {
    fn comment(&mut self, text: String) {
        self.lines.push(Draft { text, ..Draft::default() });
    }

    fn instruction(&mut self, offset: u32, site: Option<u32>) {
        let bytes = &self.code.bytes[offset as usize..];
        let instruction = Decoder::with_ip(64, bytes, offset.into(), DecoderOptions::NONE).decode();
        let text = syntax::instruction(offset.into(), &self.text(&instruction), self.note(&instruction).as_deref());
        self.lines.push(Draft { code: self.addresses(&instruction), ..draft(text, self.lowered, site) });
    }

    fn text(&mut self, instruction: &Instruction) -> String {
        let mut text = String::new();
        match self.calls.iter().find(|&&(returns_to, _)| returns_to == instruction.next_ip32()) {
            Some(&(_, callee)) => text += &format!("call {}", callee_name(callee, self.lowered)),
            None => self.formatter.format(instruction, &mut text),
        }
        text
    }

    /// What an address in it stands for, or else where it goes if it faults.
    fn note(&self, instruction: &Instruction) -> Option<String> {
        if let Some(name) = immediates(instruction).find_map(|immediate| self.lowered.names.get(&immediate)) {
            return Some(name.clone());
        }
        let (_, exit) = self.code.faults.iter().find(|&&(access, _)| access == instruction.ip32())?;
        Some(format!("on null, to {exit:#x}"))
    }

    fn addresses(&self, instruction: &Instruction) -> Range<usize> {
        self.start + instruction.ip() as usize..self.start + instruction.next_ip() as usize
    }
}

/// The numbers in it that are large enough to be addresses.
fn immediates(instruction: &Instruction) -> impl Iterator<Item = u64> {
    let is_wide = |&operand: &u32| {
        matches!(instruction.op_kind(operand), OpKind::Immediate32 | OpKind::Immediate32to64 | OpKind::Immediate64)
    };
    (0..instruction.op_count())
        .filter(is_wide)
        .map(|operand| instruction.immediate(operand))
        .chain([instruction.memory_displacement64()])
}
