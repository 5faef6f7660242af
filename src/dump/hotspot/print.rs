//! The text that HotSpot prints for compiled code when it has no disassembler:
//!
//! ```text
//!  main code      [0x00007f08f7ec8920,0x00007f08f7ec8b98] = 632
//! [MachCode]
//! [Verified Entry Point]
//!   0x00007f08f7ec8920: 8984 2400 | c0fe ff55 | 4883 ec30
//!   0x00007f08f7ec892c: ;*ishl {reexecute=0 rethrow=0 return_oop=0}
//!                       ; - Scale::scale@5 (line 4)
//!                       ; - Scale::sum@12 (line 10)
//!                       ;   {metadata('java/lang/String')}
//!   0x00007f08f7ec892c: c1e0 0441
//! ```
//!
//! It does not know where x86 instructions begin, so a comment is on a *word* of four bytes.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

use super::names::unescape;

pub const WORD: u64 = 4;

#[derive(Default)]
pub struct Print {
    /// The address of the first byte.
    pub start: u64,
    pub bytes: Vec<u8>,
    /// The address at which a caller that knows the receiver's class enters.
    pub verified_entry: u64,
    /// The address at which the stubs begin.
    pub main_end: u64,
    pub comments: Vec<Comment>,
    /// The words of the constant pool, by address.
    pub constants: BTreeMap<u64, u32>,
}

#[derive(Default)]
pub struct Comment {
    /// Of its word.
    pub address: u64,
    /// The bytecode's mnemonic for `frames`, and the name of its member if it has one.
    pub bytecode: String,
    /// Innermost first. They are for the code that ends in this word, back to the last comment that had some.
    pub frames: Vec<Frame>,
    /// What an instruction that starts in this word refers to.
    pub relocation: Option<String>,
}

pub struct Frame {
    /// With slashes.
    pub class: String,
    pub method: String,
    /// `None` at the method's entry and exit.
    pub offset: Option<u16>,
    pub line: Option<u16>,
}

impl Print {
    pub fn parse(text: &str) -> Result<Print> {
        let text = unescape(text);
        let (head, code) = text.split_once("\n[MachCode]\n").context("HotSpot printed no `[MachCode]`")?;
        let (code, _) = code.rsplit_once("[/MachCode]").context("the print was cut short")?;
        let (start, main_end) = head.lines().find_map(main_code).context("the print has no `main code`")?;
        let constants = head.lines().filter_map(constant).collect();
        let mut print = Print { start, verified_entry: start, main_end, constants, ..Print::default() };
        for line in code.lines() {
            print.read(line.trim());
        }
        ensure!(print.end() >= main_end, "the print lacks the bytes at {:#x}", print.end());
        Ok(print)
    }

    pub fn end(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }

    /// A string constant may run over several lines, which mean nothing.
    fn read(&mut self, line: &str) {
        if line == "[Verified Entry Point]" {
            self.verified_entry = self.end();
        }
        match with_address(line).filter(|&(address, _)| address == self.end()) {
            Some((address, rest)) if rest.starts_with(';') => {
                self.comments.push(Comment { address, ..Comment::default() });
                self.read(rest);
            }
            Some((_, rest)) => self.bytes.extend(hex_bytes(rest).unwrap_or_default()),
            None => {
                if let Some((comment, text)) = self.comments.last_mut().zip(line.strip_prefix(';')) {
                    comment.read(text.trim());
                }
            }
        }
    }
}

impl Comment {
    fn read(&mut self, text: &str) {
        if let Some(bytecode) = text.strip_prefix('*') {
            self.bytecode = bytecode.split(" {").next().unwrap_or_default().to_owned();
        } else if let Some(frame) = text.strip_prefix("- ") {
            self.frames.extend(Frame::parse(frame.trim_start_matches("(reexecute) ")));
        } else if let Some(relocation) = text.strip_prefix('{') {
            self.relocation = Some(relocation.strip_suffix('}').unwrap_or(relocation).to_owned());
        }
    }
}

impl Frame {
    /// `java.lang.String::hashCode@1 (line 2342)`.
    fn parse(text: &str) -> Option<Frame> {
        let (method, place) = text.rsplit_once('@')?;
        let (class, method) = method.split_once("::")?;
        let (offset, line) = place.split_once(" (line ").unwrap_or((place, ""));
        // A hidden class has its address after a slash.
        let class = class.split('/').next()?.replace('.', "/");
        let line = line.trim_end_matches(')').parse().ok();
        Some(Frame { class, method: method.to_owned(), offset: offset.parse().ok(), line })
    }
}

fn hex(text: &str) -> Option<u64> {
    u64::from_str_radix(text.strip_prefix("0x")?, 16).ok()
}

fn with_address(line: &str) -> Option<(u64, &str)> {
    let (address, rest) = line.split_once(':')?;
    Some((hex(address.trim())?, rest.trim()))
}

fn main_code(line: &str) -> Option<(u64, u64)> {
    let range = line.trim().strip_prefix("main code")?.trim().strip_prefix('[')?;
    let (start, end) = range.split_once(']')?.0.split_once(',')?;
    hex(start).zip(hex(end))
}

fn constant(line: &str) -> Option<(u64, u32)> {
    let (address, rest) = with_address(line)?;
    Some((address, hex(rest.split(' ').next()?)?.try_into().ok()?))
}

fn hex_bytes(text: &str) -> Option<Vec<u8>> {
    let digits = text.replace([' ', '|'], "");
    (0..digits.len()).step_by(2).map(|index| u8::from_str_radix(digits.get(index..index + 2)?, 16).ok()).collect()
}
