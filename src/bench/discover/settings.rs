//! The annotations that say how to measure a benchmark.

use anyhow::{Result, ensure};
use crease_classfile::attributes::{Annotation, ElementValue};

use super::jmh;
use crate::bench::benchmark::{Requested, Settings, Style};
use crate::bench::units::{Mode, TimeUnit};

/// A method's annotations, then its class's, then its superclasses'. The nearest wins, element by element.
pub struct Levels<'a>(pub Vec<&'a [Annotation<'static>]>);

impl Levels<'_> {
    pub fn settings(&self, style: Style) -> Result<Settings> {
        self.refuse_unsupported()?;
        let (default_mode, default_unit) = match style {
            Style::Art => (Mode::AverageTime, TimeUnit::NANOSECONDS),
            Style::Jmh => (Mode::Throughput, TimeUnit::SECONDS),
        };
        let modes = self.element("BenchmarkMode", "value", |value| {
            let modes: Vec<_> = jmh::members(value).iter().filter_map(jmh::constant).flat_map(modes).collect();
            (!modes.is_empty()).then_some(modes)
        });
        let operations = self.element("OperationsPerInvocation", "value", jmh::int).unwrap_or(1);
        ensure!(operations > 0, "@OperationsPerInvocation must be positive");
        let jvm_args =
            ["jvmArgsPrepend", "jvmArgs", "jvmArgsAppend"].map(|name| self.element("Fork", name, jmh::strings));
        Ok(Settings {
            modes: modes.unwrap_or(vec![Ok(default_mode)]),
            unit: self.element("OutputTimeUnit", "value", time_unit).unwrap_or(default_unit),
            operations_per_call: operations.unsigned_abs(),
            threads: self.element("Threads", "value", jmh::int).unwrap_or(1),
            forks: self.element("Fork", "value", jmh::count),
            warm_up: self.iterations("Warmup"),
            measurement: self.iterations("Measurement"),
            jvm_args: jvm_args.into_iter().flatten().flatten().collect(),
        })
    }

    fn refuse_unsupported(&self) -> Result<()> {
        for name in ["Group", "GroupThreads", "Timeout"] {
            ensure!(self.all(name).next().is_none(), "@{name} is not supported");
        }
        for name in ["Warmup", "Measurement"] {
            ensure!(
                self.element(name, "batchSize", jmh::count).unwrap_or(1) == 1,
                "@{name}(batchSize) is not supported"
            );
        }
        ensure!(self.element("Fork", "warmups", jmh::count).unwrap_or(0) == 0, "@Fork(warmups) is not supported");
        ensure!(self.element("Fork", "jvm", jmh::strings).is_none(), "@Fork(jvm) is not supported; see --hotspot");
        Ok(())
    }

    fn iterations(&self, name: &str) -> Requested {
        // A time and its unit come from the same annotation.
        let time = self.all(name).find_map(|annotation| {
            let unit = annotation.get("timeUnit").and_then(time_unit).unwrap_or(TimeUnit::SECONDS);
            Some(unit.times(jmh::count(annotation.get("time")?)?.into()))
        });
        Requested { count: self.element(name, "iterations", jmh::count), time }
    }

    fn element<T>(&self, name: &str, element: &str, read: impl Fn(&ElementValue) -> Option<T>) -> Option<T> {
        self.all(name).find_map(|annotation| read(annotation.get(element)?))
    }

    fn all(&self, name: &str) -> impl Iterator<Item = &Annotation<'static>> {
        self.0.iter().filter_map(move |annotations| jmh::find(annotations, name))
    }
}

fn time_unit(value: &ElementValue) -> Option<TimeUnit> {
    TimeUnit::from_constant(jmh::constant(value)?)
}

fn modes(constant: &str) -> Vec<Result<Mode, String>> {
    match constant {
        "Throughput" => vec![Ok(Mode::Throughput)],
        "AverageTime" => vec![Ok(Mode::AverageTime)],
        "All" => ["Throughput", "AverageTime", "SampleTime", "SingleShotTime"].into_iter().flat_map(modes).collect(),
        _ => vec![Err(format!("Mode.{constant} is not supported; -bm avgt overrides it"))],
    }
}
