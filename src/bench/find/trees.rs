//! The benchmarks that the command line selects: the work tree's, and with `--against` the revision's.

use std::collections::BTreeSet;
use std::ffi::OsStr;

use anyhow::{Context, Result, ensure};

use super::catalogue::Catalogue;
use super::revision::{Places, Revision};
use crate::bench::options::BenchOptions;
use crate::java::jdk::Jdk;
use crate::usage;

const NONE_FOUND: &str = "no benchmarks found: expected @Benchmark methods, or public timeXxx(int count)";

pub struct Trees {
    pub current: Catalogue,
    /// Empty without `--against`.
    pub earlier: Catalogue,
    pub revision: Option<Revision>,
    /// What the user should know before trusting the results.
    pub caveats: Vec<String>,
}

impl Trees {
    pub fn load(jdk: &Jdk, options: &BenchOptions) -> Result<Trees> {
        let revision = options.against.as_ref().map(|name| Revision::find(name, &options.targets)).transpose()?;
        let mut places =
            Places { targets: options.targets.clone(), libraries: options.libraries.class_path(), copy: None };
        if let Some(revision) = revision.as_ref().filter(|_| options.build) {
            places = revision.copy_of_work_tree(places)?;
        }
        let current = Catalogue::load(&places, jdk, options)?;
        let mut trees = Trees { current, earlier: Catalogue::default(), revision: None, caveats: Vec::new() };
        if let (Some(revision), Some(name)) = (&revision, &options.against) {
            trees.load_earlier(revision, jdk, options).with_context(|| format!("at {name}"))?;
        }
        trees.revision = revision;
        ensure!(!trees.is_empty(), NONE_FOUND);

        trees.current.select(options);
        trees.earlier.select(options);
        trees.check_names(options)?;
        let modules = trees.current.modules.iter().chain(&trees.earlier.modules);
        let running = modules.filter(|module| !module.benchmarks.is_empty());
        trees.caveats.extend(BTreeSet::from_iter(running.filter_map(|module| module.targets.caveat.clone())));
        Ok(trees)
    }

    fn load_earlier(&mut self, revision: &Revision, jdk: &Jdk, options: &BenchOptions) -> Result<()> {
        let class_path: Option<&OsStr> = options.libraries.class_path.as_deref();
        let places = revision.places(&options.targets, class_path)?;
        self.earlier = Catalogue::load(&places, jdk, options)?;
        for library in revision.untracked(&places) {
            self.caveats.push(format!("The revision has no {}, so both sides use the work tree's", library.display()));
        }
        Ok(())
    }

    fn is_empty(&self) -> bool {
        self.current.is_empty() && self.earlier.is_empty()
    }

    /// Whatever the options name must be among the selected benchmarks.
    fn check_names(&self, options: &BenchOptions) -> Result<()> {
        if self.is_empty() {
            return Err(usage::wrong_call("--include and --exclude leave no benchmark; --list shows their names"));
        }
        let benchmarks: Vec<_> = self.current.benchmarks().chain(self.earlier.benchmarks()).collect();
        // If none compiles, that is what the user needs to hear.
        if benchmarks.is_empty() {
            return Ok(());
        }
        let plans = benchmarks.iter().flat_map(|benchmark| &benchmark.plan);
        let params: BTreeSet<&str> = plans.flat_map(|plan| plan.params.keys()).map(String::as_str).collect();
        if let Some((name, _)) = options.params.iter().find(|(name, _)| !params.contains(name.as_str())) {
            return Err(usage::unknown("@Param", name, params));
        }
        if let Some(name) = &options.baseline
            && !benchmarks.iter().any(|benchmark| options.is_baseline(&benchmark.name))
        {
            let methods = benchmarks.iter().filter_map(|benchmark| benchmark.name.rsplit('.').next());
            return Err(usage::unknown("benchmark method", name, BTreeSet::from_iter(methods)));
        }
        Ok(())
    }
}
