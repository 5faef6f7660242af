//! Which programs may be run to warm a method up, and in what order.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use crease_jit::watch::WatchedMethod;

use super::mains::{Main, MainOptions};
use super::methods::{self, Method};
use crate::bench::find::benchmark::{Benchmark, Plan, Style};
use crate::java::class::Class;
use crate::java::class_path::has_extension;
use crate::java::targets::Targets;

pub struct Programs<'a> {
    benchmarks: Vec<Candidate<'a>>,
    pub mains: Vec<Main>,
    /// For each class, by internal name, the targets' classes that use it.
    users: BTreeMap<&'static str, BTreeSet<&'static str>>,
    /// The targets' classes, by internal name.
    own_classes: BTreeSet<&'static str>,
    /// The targets are source files or bundled workloads, so the user knows every benchmark in them.
    are_all_known: bool,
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
    method: Option<Method>,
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
                let method = Method::find(targets, &benchmark.method).ok();
                candidates.push(Candidate { benchmark, plan, class, method });
            }
        }
        let mut users = BTreeMap::<_, BTreeSet<_>>::new();
        for class in targets.classes() {
            for used in class.used_classes() {
                users.entry(used).or_default().insert(class.name());
            }
        }
        let mains = options.mains(paths, targets)?;
        let own_classes = targets.classes().map(Class::name).collect();
        let is_known = |path: &PathBuf| !path.exists() || (path.is_file() && has_extension(path, &["java"]));
        let are_all_known = paths.iter().all(is_known);
        Ok(Programs { benchmarks: candidates, mains, users, own_classes, are_all_known, wants_every_benchmark: false })
    }

    pub fn benchmarks(&self) -> impl Iterator<Item = &'a Benchmark> {
        self.benchmarks.iter().map(|candidate| candidate.benchmark)
    }

    /// Whether it is a library's or the JDK's.
    pub fn is_foreign(&self, method: &Method) -> bool {
        !self.own_classes.contains(method.class.name())
    }

    /// The likeliest to call the method comes first, and the last always gives a compilation.
    pub fn of(&self, method: &Method) -> Vec<Program<'_>> {
        let users = self.users_of(method.class);
        // Any benchmark may reach a foreign method, through classes that have not been read.
        let is_foreign = self.is_foreign(method);
        let may_call = |it: &Candidate| is_foreign || it.starts_in(&users);
        let is_its = |it: &&Candidate| it.times(method) || (self.is_meant(it, method) && may_call(it));
        let mut benchmarks: Vec<&Candidate> = self.benchmarks.iter().filter(is_its).collect();
        if is_foreign {
            benchmarks.sort_by_cached_key(|it| (!it.names(method), !it.starts_in(&users)));
        } else {
            benchmarks.sort_by_key(|it| (!it.times(method), !it.class.shares_source_with(method.class)));
        }
        let is_for_it = |it: &&Main| is_foreign || !it.is_for_its_file || it.class.shares_source_with(method.class);
        let mains = self.mains.iter().filter(is_for_it);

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
            || (self.are_all_known && self.is_foreign(method))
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

    /// Whether the benchmark's own code calls a method of this name and descriptor.
    fn names(&self, method: &Method) -> bool {
        let bytecode = self.method.and_then(|own| own.bytecode().ok()).unwrap_or_default();
        bytecode.contains(&format!(".{}:{}", method.member.name, method.member.descriptor))
    }

    fn times(&self, method: &Method) -> bool {
        self.plan.roles.iter().any(|role| role.method == method.name())
    }
}

impl Program<'_> {
    pub fn name(&self) -> String {
        match self {
            Program::Benchmark(benchmark, _) => benchmark.name.clone(),
            Program::Main(main) => format!("{}.main", main.class.binary_name()),
            Program::Load(class) => format!("the loading of {}", class.binary_name()),
        }
    }

    pub fn benchmark_methods(&self) -> Vec<WatchedMethod> {
        let Program::Benchmark(_, plan) = self else { return Vec::new() };
        plan.roles.iter().map(|role| methods::watched(role.method.clone())).collect()
    }

    pub fn is(&self, other: &Program) -> bool {
        match (*self, *other) {
            (Program::Benchmark(one, _), Program::Benchmark(other, _)) => std::ptr::eq(one, other),
            (Program::Main(one), Program::Main(other)) => std::ptr::eq(one, other),
            (Program::Load(one), Program::Load(other)) => one.name() == other.name(),
            _ => false,
        }
    }
}
