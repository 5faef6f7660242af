//! The `-XX:` flags that Crease honours.

use std::num::NonZeroU32;
use std::ops::RangeInclusive;

use anyhow::Result;

use self::Setter::{Number, OptionsFile, Percentage, Switch, Text};
use super::arguments::{Arguments, DIRECT_MEMORY_PROPERTY};
use super::{argfile, compile_command, environment};
use crate::usage;

/// The form that a flag takes, and what it does with its value.
enum Setter {
    /// `-XX:+Name` or `-XX:-Name`.
    Switch(fn(&mut Arguments, bool)),
    /// `-XX:Name=64m`, in this range.
    Number(RangeInclusive<u64>, fn(&mut Arguments, u64)),
    /// `-XX:Name=12.5`.
    Percentage(fn(&mut Arguments, f64)),
    /// `-XX:Name=text`.
    Text(fn(&mut Arguments, &str) -> Result<()>),
    /// `-XX:Name=path`. The function gives the options in that file.
    OptionsFile(fn(&str) -> Result<Vec<String>>),
}

/// What came of applying an option.
pub enum Outcome {
    Applied,
    /// It names a file, whose options are to be read in its place.
    Includes {
        path: String,
        options: Vec<String>,
    },
    Unknown,
}

const ANY: RangeInclusive<u64> = 0..=u64::MAX;
const POSITIVE: RangeInclusive<u64> = 1..=u64::MAX;
const JAVA_INT: RangeInclusive<u64> = 0..=i32::MAX as u64;

static FLAGS: &[(&str, Setter)] = &[
    // Memory
    ("MaxHeapSize", Number(POSITIVE, |to, size| to.options.heap.max = Some(size))),
    ("InitialHeapSize", Number(ANY, |to, size| to.options.heap.initial = size)),
    ("MinHeapSize", Number(ANY, |to, size| to.options.heap.initial = to.options.heap.initial.max(size))),
    ("MaxRAM", Number(ANY, |to, size| to.options.heap.memory = Some(size))),
    ("MaxRAMPercentage", Percentage(|to, share| to.options.heap.percentage = share)),
    ("MinRAMPercentage", Percentage(|to, share| to.options.heap.small_machine_percentage = share)),
    ("MaxRAMFraction", Number(POSITIVE, |to, parts| to.options.heap.percentage = 100.0 / parts as f64)),
    ("MinRAMFraction", Number(POSITIVE, |to, parts| to.options.heap.small_machine_percentage = 100.0 / parts as f64)),
    ("ErgoHeapSizeLimit", Number(ANY, |to, size| to.options.heap.default_limit = (size > 0).then_some(size))),
    ("HeapBaseMinAddress", Number(ANY, |to, address| to.options.heap.lowest_address = address)),
    ("ParallelGCThreads", Number(JAVA_INT, |to, count| to.options.collector_threads = NonZeroU32::new(count as u32))),
    ("AggressiveHeap", Switch(set_aggressive_heap)),
    ("MaxDirectMemorySize", Number(0..=i64::MAX as u64, |to, size| to.set_property(DIRECT_MEMORY_PROPERTY, size))),
    ("MaxMetaspaceSize", Number(ANY, |to, size| to.options.max_metadata = Some(size as usize))),
    ("ClassUnloading", Switch(|to, on| to.options.unloads_classes = on)),
    ("ReservedCodeCacheSize", Number(POSITIVE, |to, size| to.code_space = Some(size as usize))),
    ("ThreadStackSize", Number(0..=1 << 20, |to, kibibytes| to.set_stack_size(kibibytes << 10))),
    ("DisableExplicitGC", Switch(|to, on| to.options.explicit_gc = !on)),
    ("ExitOnOutOfMemoryError", Switch(|to, on| to.options.on_out_of_memory.exit = on)),
    ("CrashOnOutOfMemoryError", Switch(|to, on| to.options.on_out_of_memory.crash = on)),
    ("HeapDumpOnOutOfMemoryError", Switch(|to, on| to.options.on_out_of_memory.dump_heap = on)),
    ("OnOutOfMemoryError", Text(add_out_of_memory_commands)),
    // The machine
    ("ActiveProcessorCount", Text(set_processors)),
    ("UseContainerSupport", Switch(|to, on| to.options.container_support = on)),
    ("MaxFDLimit", Switch(|to, on| to.options.raise_file_limit = on)),
    ("ReduceSignalUsage", Switch(|to, on| to.options.reduce_signals = on)),
    // Objects and classes
    ("AutoBoxCacheMax", Number(JAVA_INT, |to, high| to.set_property("java.lang.Integer.IntegerCache.high", high))),
    ("CompactStrings", Switch(|to, on| to.options.compact_strings = on)),
    ("EnableContended", Switch(|to, on| to.ignores_contended = !on)),
    ("RestrictContended", Switch(|to, on| to.options.restrict_contended = on)),
    ("ContendedPaddingWidth", Text(set_contended_padding)),
    ("BytecodeVerificationLocal", Switch(|to, on| to.options.verify_boot = on)),
    ("BytecodeVerificationRemote", Switch(|to, on| to.options.verify = on)),
    // Exceptions
    ("MaxJavaStackTraceDepth", Number(JAVA_INT, set_trace_depth)),
    ("StackTraceInThrowable", Switch(|to, on| to.options.traces.in_throwables = on)),
    ("ShowHiddenFrames", Switch(|to, on| to.options.traces.hidden_frames = on)),
    ("ShowCodeDetailsInExceptionMessages", Switch(|to, on| to.options.traces.null_details = on)),
    // The compiler
    ("BackgroundCompilation", Switch(Arguments::set_background_compilation)),
    ("UseCompiler", Switch(|to, on| to.interpret_only = !on)),
    ("CompileCommand", Text(add_compile_command)),
    ("CompileCommandFile", Text(add_compile_commands_in)),
    // Options
    ("VMOptionsFile", OptionsFile(read_vm_options_file)),
    ("Flags", OptionsFile(read_flags_file)),
    ("IgnoreUnrecognizedVMOptions", Switch(|to, on| to.ignores_unknown = on)),
];

pub fn is_honoured(flag: &str) -> bool {
    setter_of(flag).is_some()
}

/// The honoured flag that this one differs from by one typing error. No flag of HotSpot's is so near to one of them.
pub fn misspelt(flag: &str) -> Option<&'static str> {
    let name = name_of(flag)?.to_lowercase();
    let is_near = |known: &&str| strsim::osa_distance(&name, &known.to_lowercase()) <= 1;
    FLAGS.iter().map(|(known, _)| *known).find(is_near)
}

pub fn apply(flag: &str, to: &mut Arguments) -> Result<Outcome> {
    let Some((name, setter)) = setter_of(flag) else { return Ok(Outcome::Unknown) };
    let setting = &flag["-XX:".len()..];
    let value = setting.strip_prefix(name).and_then(|rest| rest.strip_prefix('='));
    let value = || value.ok_or_else(|| bad_option(flag, &format!("-XX:{name}=VALUE")));
    match setter {
        Switch(set) => match setting.strip_suffix(name) {
            Some("+") => set(to, true),
            Some("-") => set(to, false),
            _ => return Err(bad_option(flag, &format!("-XX:+{name} or -XX:-{name}"))),
        },
        Number(range, set) => set(to, number_in(range, value()?, flag)?),
        Percentage(set) => {
            let percentage = value()?.parse().ok().filter(|percentage| (0.0..=100.0).contains(percentage));
            set(to, percentage.ok_or_else(|| bad_option(flag, "a percentage, from 0 to 100"))?);
        }
        Text(set) => set(to, value()?)?,
        OptionsFile(read) => {
            let path = value()?;
            return Ok(Outcome::Includes { path: path.to_owned(), options: read(path)? });
        }
    }
    Ok(Outcome::Applied)
}

pub fn bad_option(option: &str, expected: &str) -> anyhow::Error {
    usage::wrong_call(format!("bad option `{option}`: expected {expected}"))
}

/// Decimal or hexadecimal, with `k`, `m`, `g` or `t` for a power of 1,024.
pub fn parse_size(text: &str) -> Option<u64> {
    let hexadecimal = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"));
    let (text, radix) = hexadecimal.map_or((text, 10), |digits| (digits, 16));
    let unit_start = text.find(|next: char| !next.is_digit(radix)).unwrap_or(text.len());
    let (digits, unit) = text.split_at(unit_start);
    let power = ["", "k", "m", "g", "t"].iter().position(|known| unit.eq_ignore_ascii_case(known))?;
    u64::from_str_radix(digits, radix).ok()?.checked_mul(1 << (10 * power))
}

fn number_in(range: &RangeInclusive<u64>, text: &str, flag: &str) -> Result<u64> {
    parse_size(text).filter(|number| range.contains(number)).ok_or_else(|| match *range.end() {
        end if end <= *JAVA_INT.end() => bad_option(flag, &format!("a number from {} to {end}", range.start())),
        _ => bad_option(flag, "a number, or a size such as 512k, 64m or 2g"),
    })
}

fn name_of(flag: &str) -> Option<&str> {
    let setting = flag.strip_prefix("-XX:")?.trim_start_matches(['+', '-']);
    Some(setting.split_once('=').map_or(setting, |(name, _)| name))
}

fn setter_of(flag: &str) -> Option<&'static (&'static str, Setter)> {
    let name = name_of(flag)?;
    FLAGS.iter().find(|(known, _)| *known == name)
}

fn set_aggressive_heap(to: &mut Arguments, on: bool) {
    if on {
        to.options.heap.percentage = 50.0;
    }
}

fn add_out_of_memory_commands(to: &mut Arguments, commands: &str) -> Result<()> {
    if !commands.is_empty() {
        to.options.on_out_of_memory.commands.push(commands.to_owned());
    }
    Ok(())
}

/// A count below 1 asks for the true one.
fn set_processors(to: &mut Arguments, text: &str) -> Result<()> {
    let count: i32 = text.parse().map_err(|_| bad_option(&format!("-XX:ActiveProcessorCount={text}"), "a number"))?;
    to.options.processors = count.try_into().ok().and_then(NonZeroU32::new);
    Ok(())
}

fn set_contended_padding(to: &mut Arguments, text: &str) -> Result<()> {
    let width = parse_size(text).filter(|width| *width <= 8192 && width % 8 == 0);
    let bad = || bad_option(&format!("-XX:ContendedPaddingWidth={text}"), "a multiple of 8, up to 8192");
    to.options.contended_padding = width.ok_or_else(bad)? as u32;
    Ok(())
}

fn set_trace_depth(to: &mut Arguments, depth: u64) {
    to.options.traces.max_depth = if depth == 0 { usize::MAX } else { depth as usize };
}

fn read_vm_options_file(path: &str) -> Result<Vec<String>> {
    environment::split(&argfile::read(path)?, path)
}

/// Its flags are written without `-XX:`.
fn read_flags_file(path: &str) -> Result<Vec<String>> {
    let flags = argfile::split(&argfile::read(path)?);
    Ok(flags.iter().map(|flag| format!("-XX:{flag}")).collect())
}

fn add_compile_command(to: &mut Arguments, text: &str) -> Result<()> {
    to.options.compile_commands.extend(compile_command::parse(text)?);
    Ok(())
}

fn add_compile_commands_in(to: &mut Arguments, path: &str) -> Result<()> {
    to.options.compile_commands.extend(compile_command::parse_file(&argfile::read(path)?)?);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_hotspot_reads_them() {
        assert_eq!(["0", "64M", "0x1ak", "3t"].map(parse_size), [0, 64 << 20, 26 << 10, 3 << 40].map(Some));
        for text in ["", "m", "0x", "-1", "+1", "1.5g", "64mb", "99999999999t"] {
            assert_eq!(parse_size(text), None, "{text}");
        }
    }
}
