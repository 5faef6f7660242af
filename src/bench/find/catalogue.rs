//! The benchmarks of one tree of files, module by module.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow};
use regex_lite::Regex;

use super::benchmark::{Benchmark, Style};
use super::revision::Places;
use crate::bench::options::BenchOptions;
use crate::java::jdk::Jdk;
use crate::java::load::{self, Way};
use crate::java::project::may_have_art_style;
use crate::java::targets::{Context, Targets};

#[derive(Default)]
pub struct Catalogue {
    pub modules: Vec<Module>,
}

/// Benchmarks that share a class path.
pub struct Module {
    pub targets: Targets,
    pub benchmarks: Vec<Benchmark>,
}

impl Catalogue {
    pub fn load(places: &Places, jdk: &Jdk, options: &BenchOptions) -> Result<Catalogue> {
        // No target would mean the bundled workloads.
        if places.copy.is_some() && places.targets.is_empty() {
            return Ok(Catalogue::default());
        }
        let way = match &options.against {
            _ if options.build => Way::Build(&options.build_arguments),
            // Each side must use its own sources, and not what -cp has of them.
            Some(_) => Way::WithProject,
            None => Way::AloneFirst,
        };
        let context = Context { jdk, libraries: &places.libraries, access: &options.libraries.access };
        let loaded = load::modules(&places.targets, way, context).map_err(|error| match &places.copy {
            // The copy is about to be deleted, so a path into it would not help.
            Some(copy) => anyhow!(format!("{error:#}").replace(&format!("{}/", copy.display()), "")),
            None => error,
        });
        let mut catalogue = Catalogue::default();
        for targets in loaded? {
            catalogue.modules.push(Module { benchmarks: super::benchmarks(&targets)?, targets });
        }
        catalogue.drop_lookalikes();
        catalogue.tell_names_apart();
        Ok(catalogue)
    }

    pub fn benchmarks(&self) -> impl Iterator<Item = &Benchmark> {
        self.modules.iter().flat_map(|module| &module.benchmarks)
    }

    /// The name of each benchmark that could not be compiled, with the reason.
    pub fn uncompiled(&self) -> impl Iterator<Item = (&str, &str)> {
        let files = self.modules.iter().flat_map(|module| &module.targets.uncompiled);
        files.flat_map(|file| file.benchmarks.iter().map(|name| (name.as_str(), file.reason.as_str())))
    }

    pub fn is_empty(&self) -> bool {
        self.benchmarks().next().is_none() && self.uncompiled().next().is_none()
    }

    /// Keeps what `--include` and `--exclude` leave, and the baselines of those classes.
    pub fn select(&mut self, options: &BenchOptions) {
        for Module { targets, benchmarks } in &mut self.modules {
            let selected = benchmarks.iter().filter(|benchmark| is_selected(&benchmark.name, options));
            let classes: BTreeSet<String> = selected.map(|benchmark| benchmark.class.clone()).collect();
            let is_baseline =
                |benchmark: &Benchmark| classes.contains(&benchmark.class) && options.is_baseline(&benchmark.name);
            benchmarks.retain(|benchmark| is_selected(&benchmark.name, options) || is_baseline(benchmark));
            for file in &mut targets.uncompiled {
                file.benchmarks.retain(|name| is_selected(name, options));
            }
        }
    }

    /// The methods of a project's library that only look like ART's benchmarks.
    fn drop_lookalikes(&mut self) {
        let is_jmh = |benchmark: &Benchmark| benchmark.style == Style::Jmh;
        let uses_jmh = self.benchmarks().any(is_jmh);
        for module in self.modules.iter_mut().filter(|module| module.targets.module.is_some()) {
            module.benchmarks.retain(|benchmark| is_jmh(benchmark) || may_have_art_style(&benchmark.class, uses_jmh));
        }
    }

    /// A name that several modules have gets the module's in front, as in `android/a.B.run`.
    fn tell_names_apart(&mut self) {
        let mut counts = BTreeMap::<String, usize>::new();
        for benchmark in self.benchmarks() {
            *counts.entry(benchmark.name.clone()).or_default() += 1;
        }
        for Module { targets, benchmarks } in &mut self.modules {
            let Some(module) = &targets.module else { continue };
            for benchmark in benchmarks.iter_mut().filter(|benchmark| counts[&benchmark.name] > 1) {
                benchmark.name = format!("{module}/{}", benchmark.name);
            }
        }
    }
}

fn is_selected(name: &str, options: &BenchOptions) -> bool {
    let matches = |pattern: &Regex| pattern.is_match(name);
    let is_included = options.include.is_empty() || options.include.iter().any(matches);
    is_included && !options.exclude.iter().any(matches)
}
