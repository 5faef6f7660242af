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
    pub fn settings(&self, style: Style) -> Result<Settings> {
        ensure!(self.element("Fork", "jvm", jmh::strings).is_none(), "@Fork(jvm) is not supported; see --hotspot");
        let (default_mode, default_unit) = match style {
            Style::Art => (Mode::AverageTime, TimeUnit::NANOSECONDS),
            Style::Jmh => (Mode::Throughput, TimeUnit::SECONDS),
        };
        let operations = self.element("OperationsPerInvocation", "value", jmh::int).unwrap_or(1);
        ensure!(operations > 0, "@OperationsPerInvocation must be positive");
        let jvm_args = |name| self.element("Fork", name, jmh::strings).unwrap_or_default();
        let threads = match self.element("Threads", "value", jmh::int).unwrap_or(1) {
            -1 => Threads::Max,
            -2 => Threads::HalfMax,
            count @ 1.. => Threads::Count(count.unsigned_abs()),
            _ => bail!("@Threads must be positive, MAX or HALF_MAX"),
        };
        Ok(Settings {
            modes: self.element("BenchmarkMode", "value", modes).unwrap_or(vec![default_mode]),
            unit: self.element("OutputTimeUnit", "value", time_unit).unwrap_or(default_unit),
            operations_per_call: operations.unsigned_abs(),
            threads,
            forks: self.element("Fork", "value", jmh::count),
            warm_up_forks: self.element("Fork", "warmups", jmh::count).unwrap_or(0),
            warm_up: self.iterations("Warmup")?,
            measurement: self.iterations("Measurement")?,
            timeout: self.time("Timeout"),
            jvm_args: JvmArgs {
                prepended: jvm_args("jvmArgsPrepend"),
                main: jvm_args("jvmArgs"),
                appended: jvm_args("jvmArgsAppend"),
            },
        })
    }

    fn iterations(&self, name: &str) -> Result<Requested> {
        let batch_size = self.element(name, "batchSize", jmh::count);
        ensure!(batch_size != Some(0), "@{name}(batchSize) must be positive");
        Ok(Requested { count: self.element(name, "iterations", jmh::count), time: self.time(name), batch_size })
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

    fn all(&self, name: &str) -> impl Iterator<Item = &Annotation<'static>> {
        self.0.iter().filter_map(move |annotations| jmh::find(annotations, name))
    }
}

fn modes(value: &ElementValue) -> Option<Vec<Mode>> {
    let constants = jmh::members(value).iter().filter_map(jmh::constant);
    let modes: Vec<Mode> = constants.filter_map(Mode::named).flatten().collect();
    (!modes.is_empty()).then_some(modes)
}

fn time_unit(value: &ElementValue) -> Option<TimeUnit> {
    TimeUnit::from_constant(jmh::constant(value)?)
}
