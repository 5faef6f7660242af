//! The second stage: deciding what to run. A benchmark becomes cases, each with its flags and its schedule, and gets a
//! driver that every engine runs.

pub mod case;
pub mod driver;
pub mod engine;
pub mod fences;
pub mod lineup;
pub mod schedule;

use self::case::Case;
use super::find::benchmark::Benchmark;
use super::options::BenchOptions;

/// What there is to measure.
pub struct Agenda<'a> {
    pub cases: Vec<Case<'a>>,
    pub refusals: Vec<Refusal<'a>>,
}

/// A benchmark that cannot run.
pub struct Refusal<'a> {
    pub benchmark: &'a str,
    pub reason: String,
}

/// `fences` are the flags that all benchmarks get.
pub fn agenda<'a>(benchmarks: &[&'a Benchmark], fences: &[String], options: &BenchOptions) -> Agenda<'a> {
    let mut agenda = Agenda { cases: Vec::new(), refusals: Vec::new() };
    for benchmark in benchmarks {
        match Case::all_of(benchmark, fences, options) {
            Ok(cases) => agenda.cases.extend(cases),
            Err(reason) => agenda.refusals.push(Refusal { benchmark: &benchmark.name, reason }),
        }
    }
    agenda
}
