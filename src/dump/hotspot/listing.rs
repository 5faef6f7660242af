//! C2's instructions as lines, in the syntax of Crease's own.

use crease_jit::syntax;
use crease_jit::watch::{Line, Position, WatchedMethod};
use iced_x86::{Formatter, Instruction, IntelFormatter, MemorySize};

use super::decode::{self, Decoded};
use super::print::{Print, WORD};
use super::scopes::Scopes;
use super::{cold, names};

pub struct Listing {
    pub lines: Vec<Line>,
    /// The methods that it calls directly.
    pub callees: Vec<WatchedMethod>,
}

pub fn of(print: &Print, scopes: &mut Scopes, shows_cold_code: bool) -> Listing {
    let decoded = decode::instructions(print);
    let marked: Vec<(&Decoded, bool)> = decoded.iter().zip(cold::find(print, &decoded)).collect();
    let mut formatter = syntax::formatter();
    // The constants lie before the code, where there are no offsets.
    formatter.options_mut().set_rip_relative_addresses(true);
    let mut lister = Lister { print, scopes, formatter, listing: Listing { lines: Vec::new(), callees: Vec::new() } };
    for run in marked.chunk_by(|(_, one), (_, next)| one == next) {
        let (first, is_cold) = run[0];
        if is_cold {
            let address = first.instruction.ip();
            let purpose =
                if address < print.verified_entry { "the entry for virtual calls" } else { "uncommon traps and stubs" };
            lister.listing.lines.push(Line::plain(syntax::summary(address - print.start, purpose, run.len())));
        }
        if !is_cold || shows_cold_code {
            for (decoded, _) in run {
                lister.instruction(decoded);
            }
        }
    }
    lister.listing
}

struct Lister<'a, 'b> {
    print: &'a Print,
    scopes: &'a mut Scopes<'b>,
    formatter: IntelFormatter,
    listing: Listing,
}

impl Lister<'_, '_> {
    fn instruction(&mut self, decoded: &Decoded) {
        let instruction = &decoded.instruction;
        let at = decoded.origin.and_then(|comment| self.scopes.position(&comment.frames));
        let mut name = self.callee(decoded, at);
        let target = instruction.near_branch_target();
        let is_within = (self.print.start..self.print.end()).contains(&target);
        let mut text = String::new();
        if is_within {
            let mut relative = *instruction;
            relative.set_near_branch64(target - self.print.start);
            self.formatter.format(&relative, &mut text);
            name = None;
        } else if let Some(name) = name.take_if(|_| target != 0) {
            self.formatter.format_mnemonic(instruction, &mut text);
            text += &format!(" {name}");
        } else {
            self.formatter.format(instruction, &mut text);
        }
        let note = name.or_else(|| self.note(decoded));
        let mut line = Line::plain(syntax::instruction(instruction.ip() - self.print.start, &text, note.as_deref()));
        line.at = at;
        self.listing.lines.push(line);
    }

    /// The name of what it calls or jumps to. HotSpot names a Java method only if the bytecode does not.
    fn callee(&mut self, decoded: &Decoded, at: Option<Position>) -> Option<String> {
        let relocation = decoded.relocation?;
        let is_direct = ["static_call", "optimized virtual_call"].iter().any(|kind| relocation.starts_with(kind));
        if !is_direct && !relocation.starts_with("virtual_call") {
            return names::routine(relocation);
        }
        if let Some(name) = names::method(relocation) {
            return Some(name);
        }
        let Some(callee) = at.and_then(|at| self.scopes.bytecode_at(at)).and_then(invoked) else {
            let bytecode = &decoded.origin?.bytecode;
            return Some(bytecode.split_once(' ').map_or(bytecode.as_str(), |(_, name)| name).to_owned());
        };
        let name = format!("{}.{}", callee.class.rsplit('/').next()?, callee.name);
        if is_direct {
            self.listing.callees.push(callee);
        }
        Some(name)
    }

    fn note(&self, decoded: &Decoded) -> Option<String> {
        match decoded.relocation? {
            "poll" | "poll_return" => Some("poll".to_owned()),
            "virtual_call" => Some("through an inline cache".to_owned()),
            "section_word" => self.pooled_constant(&decoded.instruction),
            relocation => names::constant(relocation),
        }
    }

    fn pooled_constant(&self, instruction: &Instruction) -> Option<String> {
        let address = instruction.is_ip_rel_memory_operand().then(|| instruction.ip_rel_memory_address())?;
        let low = *self.print.constants.get(&address)?;
        let both = || Some(u64::from(*self.print.constants.get(&(address + WORD))?) << u32::BITS | u64::from(low));
        match instruction.memory_size() {
            MemorySize::Float32 => Some(format!("{:?}f", f32::from_bits(low))),
            MemorySize::Float64 => Some(format!("{:?}d", f64::from_bits(both()?))),
            size if size.size() == 4 => Some(format!("{low:#x}")),
            size if size.size() == 8 => Some(format!("{:#x}", both()?)),
            _ => None,
        }
    }
}

/// From `invokestatic    app/Scale.scale:(I)I`.
fn invoked(bytecode: &str) -> Option<WatchedMethod> {
    let (_, operand) = bytecode.split_once(' ').filter(|(mnemonic, _)| *mnemonic != "invokedynamic")?;
    let (member, descriptor) = operand.trim().split_once(':')?;
    let (class, name) = member.split_once('.')?;
    Some(WatchedMethod { class: class.to_owned(), name: name.to_owned(), descriptor: descriptor.to_owned() })
}
