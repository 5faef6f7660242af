//! The machine, as Linux describes it.

use std::{fs, thread};

/// Whatever cannot be read is left out.
pub fn describe() -> String {
    let parts = [field("/proc/cpuinfo", "model name"), processors(), memory(), kernel(), load()];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn processors() -> Option<String> {
    let count = thread::available_parallelism().ok()?;
    Some(format!("{count} CPUs"))
}

fn memory() -> Option<String> {
    let total = field("/proc/meminfo", "MemTotal")?;
    let kibibytes: f64 = total.split(' ').next()?.parse().ok()?;
    Some(format!("{:.0} GiB", kibibytes / f64::from(1 << 20)))
}

fn kernel() -> Option<String> {
    let release = fs::read_to_string("/proc/sys/kernel/osrelease").ok()?;
    Some(format!("Linux {}", release.trim()))
}

fn load() -> Option<String> {
    let loads = fs::read_to_string("/proc/loadavg").ok()?;
    let last_minute = loads.split(' ').next()?;
    Some(format!("load average {last_minute}"))
}

/// The value in the first line of the form `name: value`.
fn field(path: &str, name: &str) -> Option<String> {
    let text = fs::read_to_string(path).ok()?;
    let line = text.lines().find(|line| line.starts_with(name))?;
    let (_, value) = line.split_once(':')?;
    Some(value.trim().to_owned())
}
