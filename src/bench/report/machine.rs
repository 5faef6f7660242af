//! The machine, as Linux describes it.

use std::fs;

/// Whatever cannot be read is left out.
pub fn describe() -> String {
    let read = |path| fs::read_to_string(path).ok();
    let field = |path, name: &str| {
        let text = read(path)?;
        Some(text.lines().find(|line| line.starts_with(name))?.split_once(':')?.1.trim().to_owned())
    };
    let kibibytes = field("/proc/meminfo", "MemTotal").and_then(|text| text.split(' ').next()?.parse::<f64>().ok());
    let parts = [
        field("/proc/cpuinfo", "model name"),
        std::thread::available_parallelism().ok().map(|count| format!("{count} CPUs")),
        kibibytes.map(|size| format!("{:.0} GiB", size / f64::from(1 << 20))),
        read("/proc/sys/kernel/osrelease").map(|release| format!("Linux {}", release.trim())),
        read("/proc/loadavg").and_then(|loads| Some(format!("load average {}", loads.split(' ').next()?))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
