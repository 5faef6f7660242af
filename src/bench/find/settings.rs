//! The annotations that say how to measure a benchmark.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use crease_classfile::attributes::{Annotation, ElementValue};

use super::benchmark::{JvmArgs, Requested, Settings, Style};
use super::jmh;
use crate::bench::units::{Mode, Threads, TimeUnit};

/// A method's annotations, then its class's, then its superclasses'. The nearest wins, element by element.
pub struct Levels<'a>(pub Vec<&'a [Annotation<'static>]>);

impl Levels<'_> {
    /// `modes` are those that the benchmark asks for, if any.
    pub fn settings(&self, style: Style, modes: Vec<Mode>) -> Result<Settings> {
        ensure!(self.element("Fork", "jvm", jmh::strings).is_none(), "@Fork(jvm) is not supported; see --hotspot");
        let (default_mode, default_unit) = match style {
            Style::Art => (Mode::AverageTime, TimeUnit::NANOSECONDS),
            Style::Jmh => (Mode::Throughput, TimeUnit::SECONDS),
        };
        let operations = self.nearest_value("OperationsPerInvocation").and_then(jmh::int).unwrap_or(1);
        ensure!(operations > 0, "@OperationsPerInvocation must be positive");
        let measurement = self.iterations("Measurement");
        ensure!(measurement.batch_size != Some(0), "@Measurement(batchSize) must be positive");
        let jvm_args = |name| self.element("Fork", name, jmh::strings).unwrap_or_default();
        let threads = match self.element("Threads", "value", jmh::int).unwrap_or(1) {
            -1 => Threads::Max,
            -2 => Threads::HalfMax,
            count @ 1.. => Threads::Count(count.unsigned_abs()),
            _ => bail!("@Threads must be positive, MAX or HALF_MAX"),
        };
        Ok(Settings {
            modes: if modes.is_empty() { vec![default_mode] } else { modes },
            unit: self.element("OutputTimeUnit", "value", time_unit).unwrap_or(default_unit),
            operations_per_call: operations.unsigned_abs(),
            threads,
            forks: self.element("Fork", "value", jmh::count),
            warm_up_forks: self.element("Fork", "warmups", jmh::count).unwrap_or(0),
            warm_up: self.iterations("Warmup"),
            measurement,
            timeout: self.time("Timeout"),
            jvm_args: JvmArgs {
                prepended: jvm_args("jvmArgsPrepend"),
                main: jvm_args("jvmArgs"),
                appended: jvm_args("jvmArgsAppend"),
            },
        })
    }

    /// The modes of the nearest `@BenchmarkMode`.
    pub fn modes(&self) -> Vec<Mode> {
        let values = self.nearest_value("BenchmarkMode").map(jmh::members).unwrap_or_default();
        values.iter().filter_map(jmh::constant).filter_map(Mode::named).flatten().collect()
    }

    fn iterations(&self, name: &str) -> Requested {
        Requested {
            count: self.element(name, "iterations", jmh::count),
            time: self.time(name),
            batch_size: self.element(name, "batchSize", jmh::count),
        }
    }

    /// A time and its unit come from the same annotation.
    fn time(&self, name: &str) -> Option<Duration> {
        self.all(name).find_map(|annotation| {
            let unit = annotation.get("timeUnit").and_then(time_unit).unwrap_or(TimeUnit::SECONDS);
            let count = jmh::count(annotation.get("time")?)?;
            Some(unit.times(count.into()))
        })
    }

    fn element<T>(&self, name: &str, element: &str, read: impl Fn(&ElementValue) -> Option<T>) -> Option<T> {
        self.all(name).find_map(|annotation| read(annotation.get(element)?))
    }

    /// The `value` of the nearest annotation, which hides the others even if it has none.
    fn nearest_value(&self, name: &str) -> Option<&ElementValue<'static>> {
        self.all(name).next()?.get("value")
    }

    /// The annotations with this name, the nearest first.
    pub fn all(&self, name: &str) -> impl Iterator<Item = &Annotation<'static>> {
        self.0.iter().filter_map(move |annotations| jmh::find(annotations, name))
    }
}

fn time_unit(value: &ElementValue) -> Option<TimeUnit> {
    TimeUnit::from_constant(jmh::constant(value)?)
}
