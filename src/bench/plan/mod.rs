//! The second stage: deciding what to run. A benchmark becomes cases, each with its flags and its schedule, and gets a
//! driver that every engine runs.

pub mod case;
pub mod contrast;
pub mod driver;
pub mod engine;
pub mod fences;
pub mod lineup;
mod pairing;
pub mod program;
pub mod schedule;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use self::case::Case;
use self::contrast::Contrast;
use self::program::Program;
use super::find::catalogue::{Catalogue, Module};
use super::options::BenchOptions;

/// What there is to measure.
pub struct Agenda<'a> {
    pub cases: Vec<Case<'a>>,
    pub refusals: Vec<Refusal<'a>>,
}

/// The benchmarks that cannot run for one reason.
pub struct Refusal<'a> {
    pub benchmarks: Vec<&'a str>,
    pub reason: String,
}

/// One for each module that has something to run.
pub fn programs(catalogue: &Catalogue) -> Result<Vec<Program<'_>>> {
    let modules = catalogue.modules.iter().filter(|module| !module.benchmarks.is_empty());
    modules.map(|Module { targets, benchmarks }| Program::of(targets, benchmarks)).collect()
}

impl<'a> Agenda<'a> {
    /// For one tree of files.
    pub fn of(catalogue: &'a Catalogue, programs: &'a [Program], options: &BenchOptions) -> Agenda<'a> {
        let mut cases = Vec::new();
        let mut refused = Vec::new();
        for program in programs {
            for benchmark in &program.benchmarks {
                match Case::all_of(benchmark, program, options) {
                    Ok(more) => cases.extend(more),
                    Err(reason) => refused.push((benchmark.name.as_str(), reason)),
                }
            }
        }
        let mut refusals = Refusal::by_reason(refused);
        refusals.extend(Refusal::of_uncompiled(catalogue));
        Agenda { cases, refusals }
    }

    /// Gives each case its counterpart. `earlier` is the revision's agenda, which is empty if there is none.
    pub fn paired(
        mut self,
        mut earlier: Agenda<'a>,
        contrast: Option<&Contrast>,
        options: &BenchOptions,
    ) -> Agenda<'a> {
        match contrast {
            Some(Contrast::Revision(name)) => {
                // A benchmark that cannot run on one side is not thereby new, or gone.
                let refused_now = self.refused();
                let refused_earlier = earlier.refused();
                self.cases.retain(|case| !refused_earlier.contains(case.benchmark.name.as_str()));
                earlier.cases.retain(|case| !refused_now.contains(case.benchmark.name.as_str()));
                for Refusal { mut benchmarks, reason } in earlier.refusals {
                    benchmarks.retain(|benchmark| !refused_now.contains(benchmark));
                    if !benchmarks.is_empty() {
                        self.refusals.push(Refusal { benchmarks, reason: format!("at {name}, {reason}") });
                    }
                }
                self.cases = pairing::with_revision(self.cases, earlier.cases);
            }
            Some(Contrast::Baseline(_)) => self.cases = pairing::with_baselines(self.cases, options),
            Some(Contrast::Variants(_)) | None => {}
        }
        self
    }

    fn refused(&self) -> BTreeSet<&'a str> {
        self.refusals.iter().flat_map(|refusal| &refusal.benchmarks).copied().collect()
    }
}

impl<'a> Refusal<'a> {
    pub fn of_uncompiled(catalogue: &'a Catalogue) -> Vec<Refusal<'a>> {
        Refusal::by_reason(catalogue.uncompiled().map(|(benchmark, reason)| (benchmark, reason.to_owned())))
    }

    fn by_reason(refused: impl IntoIterator<Item = (&'a str, String)>) -> Vec<Refusal<'a>> {
        let mut groups = BTreeMap::<String, Vec<&str>>::new();
        for (benchmark, reason) in refused {
            groups.entry(reason).or_default().push(benchmark);
        }
        groups.into_iter().map(|(reason, benchmarks)| Refusal { benchmarks, reason }).collect()
    }

    /// What a message about it starts with.
    pub fn heading(&self) -> String {
        match self.benchmarks[..] {
            [only] => format!("{only} cannot run"),
            [first, second] => format!("{first} and {second} cannot run"),
            _ => format!("{} and {} more cannot run", self.benchmarks[0], self.benchmarks.len() - 1),
        }
    }
}
