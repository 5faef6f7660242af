//! How machine code is written, whichever compiler made it.

use iced_x86::{Formatter, IntelFormatter};

const NOTE_COLUMN: usize = 44;
const INSTRUCTION_START: &str = "  0x";

pub fn formatter() -> IntelFormatter {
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

pub fn instruction(offset: u64, text: &str, note: Option<&str>) -> String {
    let line = format!("{INSTRUCTION_START}{offset:04x}  {text}");
    match note {
        Some(note) => format!("{line:NOTE_COLUMN$} ; {note}"),
        None => line,
    }
}

/// One line that stands for a run of instructions.
pub fn summary(offset: u64, purpose: &str, count: usize) -> String {
    format!("; {offset:#06x}  {purpose}: {count} instruction{}", if count == 1 { "" } else { "s" })
}

pub fn is_instruction(line: &str) -> bool {
    line.starts_with(INSTRUCTION_START)
}

/// A line without the spaces that align its note.
pub fn compact(line: &str) -> String {
    match line.split_once(" ; ").filter(|_| is_instruction(line)) {
        Some((instruction, note)) => format!("{}  ; {note}", instruction.trim_end()),
        None => line.to_owned(),
    }
}
