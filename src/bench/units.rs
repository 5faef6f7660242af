//! The words that every stage shares: JMH's modes, units of time, and counts of threads.

use std::time::Duration;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    Throughput,
    AverageTime,
    SampleTime,
    SingleShotTime,
}

impl Mode {
    const ALL: [Mode; 4] = [Mode::Throughput, Mode::AverageTime, Mode::SampleTime, Mode::SingleShotTime];

    /// The mode with this constant or label, or for `all` the four.
    pub fn named(text: &str) -> Option<Vec<Mode>> {
        if text == "All" || text == "all" {
            return Some(Mode::ALL.to_vec());
        }
        let mode = Mode::ALL.into_iter().find(|mode| mode.constant() == text || mode.label() == text)?;
        Some(vec![mode])
    }

    /// Its name in JMH's enum `Mode`.
    fn constant(self) -> &'static str {
        match self {
            Mode::Throughput => "Throughput",
            Mode::AverageTime => "AverageTime",
            Mode::SampleTime => "SampleTime",
            Mode::SingleShotTime => "SingleShotTime",
        }
    }

    /// Its name on the command line and in results.
    pub fn label(self) -> &'static str {
        match self {
            Mode::Throughput => "thrpt",
            Mode::AverageTime => "avgt",
            Mode::SampleTime => "sample",
            Mode::SingleShotTime => "ss",
        }
    }
}

/// How many threads are to run a benchmark.
#[derive(Clone, Copy)]
pub enum Threads {
    Count(u32),
    /// One for each processor.
    Max,
    HalfMax,
}

#[derive(Clone, Copy)]
pub struct TimeUnit {
    /// The constant of `java.util.concurrent.TimeUnit`.
    pub constant: &'static str,
    label: &'static str,
    nanos: u64,
}

impl TimeUnit {
    pub const NANOSECONDS: TimeUnit = TimeUnit { constant: "NANOSECONDS", label: "ns", nanos: 1 };
    pub const SECONDS: TimeUnit = TimeUnit { constant: "SECONDS", label: "s", nanos: 1_000_000_000 };
    const ALL: [TimeUnit; 7] = [
        TimeUnit::NANOSECONDS,
        TimeUnit { constant: "MICROSECONDS", label: "us", nanos: 1_000 },
        TimeUnit { constant: "MILLISECONDS", label: "ms", nanos: 1_000_000 },
        TimeUnit::SECONDS,
        TimeUnit { constant: "MINUTES", label: "min", nanos: 60 * TimeUnit::SECONDS.nanos },
        TimeUnit { constant: "HOURS", label: "hr", nanos: 3_600 * TimeUnit::SECONDS.nanos },
        TimeUnit { constant: "DAYS", label: "day", nanos: 86_400 * TimeUnit::SECONDS.nanos },
    ];

    pub fn from_constant(constant: &str) -> Option<TimeUnit> {
        TimeUnit::ALL.into_iter().find(|unit| unit.constant == constant)
    }

    pub fn parse(text: &str) -> Result<TimeUnit, String> {
        let label = if text == "m" { "min" } else { text };
        let unit = TimeUnit::ALL.into_iter().find(|unit| unit.label == label);
        unit.ok_or_else(|| "expected ns, us, ms, s, m, hr or day".to_owned())
    }

    /// Saturates at what a Java `long` holds.
    pub fn times(self, count: u64) -> Duration {
        Duration::from_nanos(self.nanos.saturating_mul(count).min(i64::MAX as u64))
    }
}

/// Reads a time as JMH does: a whole number, then a unit or none for seconds.
pub fn parse_time(text: &str) -> Result<Duration, String> {
    let text = text.replace(' ', "").to_lowercase();
    let unit_start = text.find(char::is_alphabetic).unwrap_or(text.len());
    let (count, unit) = text.split_at(unit_start);
    let count = count.parse().map_err(|_| "expected a whole number and a unit, such as 200ms or 1s")?;
    let unit = if unit.is_empty() { TimeUnit::SECONDS } else { TimeUnit::parse(unit)? };
    Ok(unit.times(count))
}

/// Writes a time as JMH does, in the largest unit that divides it.
pub fn format_time(time: Duration) -> String {
    let nanos = time.as_nanos() as u64;
    let unit = TimeUnit::ALL.into_iter().rfind(|unit| nanos >= unit.nanos && nanos.is_multiple_of(unit.nanos));
    let unit = unit.unwrap_or(TimeUnit::NANOSECONDS);
    format!("{} {}", nanos / unit.nanos, unit.label)
}

/// Turns times into scores.
#[derive(Clone, Copy)]
pub struct Scale {
    pub mode: Mode,
    pub unit: TimeUnit,
    /// Less than one where a batch of calls is one operation.
    pub operations_per_call: f64,
}

impl Scale {
    /// The scale that a label such as `ops/ms` or `ns/op` stands for.
    pub fn from_label(label: &str) -> Option<Scale> {
        let (mode, unit) = match label.split_once('/')? {
            ("ops", unit) => (Mode::Throughput, unit),
            (unit, "op") => (Mode::AverageTime, unit),
            _ => return None,
        };
        Some(Scale { mode, unit: TimeUnit::parse(unit).ok()?, operations_per_call: 1.0 })
    }

    /// Whether a higher score is a better one.
    pub fn is_rate(self) -> bool {
        self.mode == Mode::Throughput
    }

    pub fn score(self, nanos_per_call: f64) -> f64 {
        let time = nanos_per_call / self.operations_per_call / self.unit.nanos as f64;
        if self.is_rate() { time.recip() } else { time }
    }

    /// The inverse of `score`.
    pub fn nanos_per_call(self, score: f64) -> f64 {
        let time = if self.is_rate() { score.recip() } else { score };
        time * self.unit.nanos as f64 * self.operations_per_call
    }

    pub fn label(self) -> String {
        if self.is_rate() { format!("ops/{}", self.unit.label) } else { format!("{}/op", self.unit.label) }
    }
}

/// Reads a percentage such as `5` or `2.5%`, as a fraction of 1.
pub fn parse_percent(text: &str) -> Result<f64, &'static str> {
    match text.trim_end_matches('%').parse::<f64>() {
        Ok(percent) if (0.0..1e9).contains(&percent) => Ok(percent / 100.0),
        _ => Err("expected a percentage, such as 5 or 2.5"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_and_written_as_in_jmh() {
        for (given, written) in [("150ms", "150 ms"), ("2", "2 s"), ("1000 US", "1 ms"), ("2m", "2 min"), ("0", "0 ns")]
        {
            assert_eq!(format_time(parse_time(given).unwrap()), written);
        }
        for refused in ["1.5s", "ms", "-1", "3 weeks"] {
            assert!(parse_time(refused).is_err(), "{refused}");
        }
    }

    #[test]
    fn scores_follow_mode_unit_and_operations() {
        let scale = Scale { mode: Mode::AverageTime, unit: TimeUnit::parse("us").unwrap(), operations_per_call: 4.0 };
        assert_eq!((scale.score(2000.0), scale.label().as_str()), (0.5, "us/op"));
        let scale = Scale { mode: Mode::Throughput, ..scale };
        assert_eq!((scale.score(2000.0), scale.label().as_str()), (2.0, "ops/us"));
    }
}
