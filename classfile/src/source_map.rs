//! Kotlin's source map, in the format of JSR 45. `kotlinc` copies an inline function into its caller, and gives the
//! copy line numbers beyond the end of the caller's file. The map says what they stand for.
//!
//! ```text
//! *S Kotlin
//! *F
//! + 2 _Arrays.kt
//! kotlin/collections/ArraysKt
//! *L
//! 120#2,3:18       lines 18 to 20 are lines 120 to 122 of file 2
//! *S KotlinDebug
//! *L
//! 9#1:18,3         and the call that they replace is on line 9
//! ```

use crate::ClassFile;

/// The file that `kotlinc` names for code that comes from no source.
const NO_FILE: &str = "fake.kt";

pub struct SourceMap<'a> {
    originals: Stratum<'a>,
    calls: Stratum<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SourceLine<'a> {
    pub file: &'a str,
    /// The internal name of a class that was compiled from the file. Empty if the map names none.
    pub class: &'a str,
    pub line: u16,
}

#[derive(Default)]
struct Stratum<'a> {
    files: Vec<File<'a>>,
    runs: Vec<Run>,
}

struct File<'a> {
    id: u32,
    name: &'a str,
    path: &'a str,
}

/// Consecutive lines of one file. Each takes `step` of the class file's numbers.
struct Run {
    file: u32,
    first_line: u32,
    lines: u32,
    first_number: u32,
    step: u32,
}

impl<'a> ClassFile<'a> {
    /// `None` unless it has a well-formed one of Kotlin's.
    pub fn source_map(&self) -> Option<SourceMap<'a>> {
        SourceMap::parse(self.source_debug_extension()?.as_str())
    }

    /// The file and the line that a number in a `LineNumberTable` stands for, in a class of any language. `None` if the
    /// class names no file, or the code comes from no source.
    pub fn real_line(&self, number: u16) -> Option<(&'a str, u16)> {
        let own_file = self.source_file().ok().flatten();
        let Some(map) = self.source_map().filter(|map| map.covers(number)) else { return Some((own_file?, number)) };
        match map.original(number) {
            Some(original) => Some((original.file, original.line)),
            None => own_file.zip(map.call(number)),
        }
    }
}

impl<'a> SourceMap<'a> {
    pub fn parse(text: &'a str) -> Option<SourceMap<'a>> {
        let originals = Stratum::parse(text.strip_prefix("SMAP")?, "Kotlin")?;
        Some(SourceMap { originals, calls: Stratum::parse(text, "KotlinDebug").unwrap_or_default() })
    }

    pub fn covers(&self, number: u16) -> bool {
        self.originals.line(number).is_some()
    }

    /// Where the code with this line number was written, if anywhere.
    pub fn original(&self, number: u16) -> Option<SourceLine<'a>> {
        self.originals.line(number).filter(|line| line.file != NO_FILE)
    }

    /// For an inline function's code, the line of the outermost call that brought it here.
    pub fn call(&self, number: u16) -> Option<u16> {
        Some(self.calls.line(number)?.line)
    }
}

impl<'a> Stratum<'a> {
    fn parse(text: &'a str, name: &str) -> Option<Stratum<'a>> {
        let mut lines = text.lines();
        lines.find(|line| line.strip_prefix("*S ") == Some(name))?;
        let mut stratum = Stratum::default();
        let mut section = "";
        while let Some(line) = lines.next() {
            match section {
                _ if line.starts_with("*S") || line == "*E" => break,
                _ if line.starts_with('*') => section = line,
                "*F" => {
                    let (id, name) = line.trim_start_matches("+ ").split_once(' ')?;
                    let path = if line.starts_with('+') { lines.next()? } else { "" };
                    stratum.files.push(File { id: id.parse().ok()?, name, path });
                }
                "*L" => {
                    let last_file = stratum.runs.last().map_or(0, |run| run.file);
                    stratum.runs.push(Run::parse(line, last_file)?);
                }
                _ => {}
            }
        }
        Some(stratum)
    }

    fn line(&self, number: u16) -> Option<SourceLine<'a>> {
        let (run, line) = self.runs.iter().find_map(|run| Some((run, run.line(number)?)))?;
        let file = self.files.iter().find(|file| file.id == run.file)?;
        Some(SourceLine { file: file.name, class: file.path, line })
    }
}

impl Run {
    /// `FIRST_LINE[#FILE][,LINES]:FIRST_NUMBER[,STEP]`.
    fn parse(text: &str, last_file: u32) -> Option<Run> {
        let (input, output) = text.split_once(':')?;
        let (input, lines) = split_number(input, ',', 1)?;
        let (first_line, file) = split_number(input, '#', last_file)?;
        let (first_number, step) = split_number(output, ',', 1)?;
        Some(Run { file, first_line: first_line.parse().ok()?, lines, first_number: first_number.parse().ok()?, step })
    }

    fn line(&self, number: u16) -> Option<u16> {
        let index = u32::from(number).checked_sub(self.first_number)?.checked_div(self.step)?;
        let line = self.first_line.checked_add(index).filter(|_| index < self.lines)?;
        line.try_into().ok()
    }
}

/// What comes before `mark`, and the number after it.
fn split_number(text: &str, mark: char, default: u32) -> Option<(&str, u32)> {
    match text.split_once(mark) {
        Some((before, number)) => Some((before, number.parse().ok()?)),
        None => Some((text, default)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAP: &str = "SMAP\nA.kt\nKotlin\n*S Kotlin\n*F\n+ 1 A.kt\np/AKt\n2 B.kt\n3 fake.kt\n\
        *L\n1#1,9:1\n40#2,2:10\n70:12,2\n1#3:14\n*E\n*S KotlinDebug\n*F\n+ 1 A.kt\np/AKt\n*L\n5#1:10,4\n*E\n";

    #[test]
    fn a_number_leads_to_its_line_and_its_call() {
        let map = SourceMap::parse(MAP).unwrap();
        assert_eq!(map.original(9), Some(SourceLine { file: "A.kt", class: "p/AKt", line: 9 }));
        let lines = [10, 11, 12, 13, 14, 15].map(|number| map.original(number).map(|it| (it.file, it.line)));
        let in_b = |line| Some(("B.kt", line));
        assert_eq!(lines, [in_b(40), in_b(41), in_b(70), in_b(70), None, None]);
        assert_eq!([9, 10, 13, 14].map(|number| map.call(number)), [None, Some(5), Some(5), None]);
    }

    #[test]
    fn a_damaged_map_says_nothing() {
        assert!(SourceMap::parse(&MAP.replace("40#2", "x#2")).is_none());
        for run in ["40#2,2:10,0", "4294967295#2,2:10", "40#9,2:10"] {
            assert_eq!(SourceMap::parse(&MAP.replace("40#2,2:10", run)).unwrap().original(11), None);
        }
    }
}
