//! Which programs may be run to warm a method up, and in what order.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;

use super::mains::{Main, MainOptions};
use super::methods::Method;
use crate::bench::find::benchmark::{Benchmark, Plan, Style};
use crate::java::class::Class;
use crate::java::targets::Targets;

pub struct Programs<'a> {
    benchmarks: Vec<Candidate<'a>>,
    pub mains: Vec<Main>,
    /// For each class, by internal name, the targets' classes that use it.
    users: BTreeMap<&'static str, BTreeSet<&'static str>>,
    /// The user asked to see every benchmark, so each is run in any case.
    pub wants_every_benchmark: bool,
}

/// Something that may call a method.
#[derive(Clone, Copy)]
pub enum Program<'a> {
    Benchmark(&'a Benchmark, &'a Plan),
    Main(&'a Main),
    /// Runs none of the user's code. It only loads the class, so that its method can be compiled cold.
    Load(&'static Class),
}

struct Candidate<'a> {
    benchmark: &'a Benchmark,
    plan: &'a Plan,
    class: &'static Class,
}

impl<'a> Programs<'a> {
    /// `paths` are the targets as the user wrote them.
    pub fn new(
        options: &MainOptions,
        paths: &[PathBuf],
        targets: &Targets,
        benchmarks: &'a [Benchmark],
    ) -> Result<Programs<'a>> {
        let mut candidates = Vec::new();
        for benchmark in benchmarks {
            if let (Ok(plan), Some(class)) = (&benchmark.plan, targets.find(&benchmark.class)?) {
                candidates.push(Candidate { benchmark, plan, class });
            }
        }
        let mut users = BTreeMap::<_, BTreeSet<_>>::new();
        for class in targets.classes() {
            for used in class.used_classes() {
                users.entry(used).or_default().insert(class.name());
            }
        }
        let mains = options.mains(paths, targets)?;
        Ok(Programs { benchmarks: candidates, mains, users, wants_every_benchmark: false })
    }

    pub fn benchmarks(&self) -> impl Iterator<Item = &'a Benchmark> {
        self.benchmarks.iter().map(|candidate| candidate.benchmark)
    }

    /// The likeliest to call the method comes first, and the last always gives a compilation.
    pub fn of(&self, method: &Method) -> Vec<Program<'_>> {
        let users = self.users_of(method.class);
        let is_its = |it: &&Candidate| it.times(method) || (self.is_meant(it, method) && it.starts_in(&users));
        let mut benchmarks: Vec<&Candidate> = self.benchmarks.iter().filter(is_its).collect();
        benchmarks.sort_by_key(|it| (!it.times(method), !it.class.shares_source_with(method.class)));
        let mains = self.mains.iter().filter(|it| !it.is_for_its_file || it.class.shares_source_with(method.class));

        let mut programs: Vec<Program> =
            benchmarks.iter().map(|it| Program::Benchmark(it.benchmark, it.plan)).collect();
        programs.extend(mains.map(Program::Main));
        programs.push(Program::Load(method.class));
        programs
    }

    /// Only its name marks an ART benchmark, and any library may have a method such as `timeTravel(int)`.
    fn is_meant(&self, candidate: &Candidate, method: &Method) -> bool {
        candidate.plan.style == Style::Jmh
            || self.wants_every_benchmark
            || candidate.class.shares_source_with(method.class)
    }

    /// The class, and those that use it, directly or through one another.
    fn users_of(&self, class: &Class) -> BTreeSet<&'static str> {
        let mut found = BTreeSet::new();
        let mut pending = vec![class.name()];
        while let Some(name) = pending.pop() {
            if found.insert(name) {
                pending.extend(self.users.get(name).into_iter().flatten());
            }
        }
        found
    }
}

impl Candidate<'_> {
    /// Whether the benchmark's class or one of its states is among these.
    fn starts_in(&self, classes: &BTreeSet<&str>) -> bool {
        let mut states = self.plan.roles.iter().flat_map(|role| &role.states);
        classes.contains(self.class.name()) || states.any(|state| classes.contains(state.internal_name))
    }

    fn times(&self, method: &Method) -> bool {
        self.plan.roles.iter().any(|role| role.method == method.name())
    }
}

impl Program<'_> {
    pub fn is(&self, other: &Program) -> bool {
        match (*self, *other) {
            (Program::Benchmark(one, _), Program::Benchmark(other, _)) => std::ptr::eq(one, other),
            (Program::Main(one), Program::Main(other)) => std::ptr::eq(one, other),
            (Program::Load(one), Program::Load(other)) => one.name() == other.name(),
            _ => false,
        }
    }
}
