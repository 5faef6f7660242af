//! A program: one module's benchmarks, ready to run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;

use super::{driver, fences};
use crate::bench::find::benchmark::Benchmark;
use crate::java::class_path::ClassPath;
use crate::java::javac::{self, CompilationFailed, Source};
use crate::java::partial::{self, Job};
use crate::java::project::explain;
use crate::java::targets::Targets;

pub struct Program<'a> {
    pub targets: &'a Targets,
    pub benchmarks: Vec<&'a Benchmark>,
    /// With the drivers.
    pub class_path: ClassPath,
    /// The flags for all its benchmarks.
    pub fences: Vec<String>,
    /// Why a benchmark has no driver, by its name.
    pub failures: BTreeMap<&'a str, String>,
}

impl<'a> Program<'a> {
    /// Compiles the benchmarks' drivers.
    pub fn of(targets: &'a Targets, benchmarks: impl IntoIterator<Item = &'a Benchmark>) -> Result<Program<'a>> {
        let mut program = Program {
            targets,
            benchmarks: benchmarks.into_iter().collect(),
            class_path: targets.class_path.clone(),
            fences: fences::of_targets(targets)?,
            failures: BTreeMap::new(),
        };
        if program.benchmarks.iter().any(|benchmark| benchmark.plan.is_ok()) {
            let drivers = program.compile_drivers()?;
            program.class_path = program.class_path.preceded_by(drivers);
        }
        Ok(program)
    }

    /// Returns their folder. A driver fails if, say, its benchmark returns a class that is not on the class path.
    fn compile_drivers(&mut self) -> Result<PathBuf> {
        let Targets { jdk, class_path, access, .. } = self.targets;
        let mut access = access.in_utf8();
        let mut names = Vec::new();
        let mut sources = Vec::new();
        for &benchmark in &self.benchmarks {
            let Ok(plan) = &benchmark.plan else { continue };
            access.admit(&plan.settings.jvm_args.concat(), jdk);
            let path = PathBuf::from(driver::class_name(benchmark).replace('.', "/") + ".java");
            sources.push(Source { path, ..driver::source(benchmark, plan) });
            names.push(benchmark.name.as_str());
        }
        match javac::compile(jdk, &sources, class_path, &access) {
            Err(error) if error.is::<CompilationFailed>() => {}
            outcome => return outcome,
        }

        let compiled = partial::compile(&Job {
            jdk,
            sources: sources.iter().map(|source| (source.path.clone(), source)).collect(),
            wanted: BTreeSet::from_iter(sources.iter().map(|source| source.path.clone())),
            resources: BTreeMap::new(),
            class_path,
            access: &access,
        })?;
        for (name, source) in names.into_iter().zip(&sources).filter(|(_, source)| compiled.is_broken(&source.path)) {
            let reason = explain::failure(&compiled.errors_behind(&source.path), "".as_ref());
            self.failures.insert(name, format!("its driver does not compile: {reason}"));
        }
        Ok(compiled.folder)
    }
}
