//! A case: one benchmark in one mode, with one value for each parameter. It becomes a row of the results.

use std::num::NonZero;
use std::path::PathBuf;
use std::thread;

use super::engine::Engine;
use super::fences;
use super::program::Program;
use super::schedule::Schedule;
use crate::bench::find::benchmark::{Benchmark, Plan};
use crate::bench::options::BenchOptions;
use crate::bench::units::{Mode, Scale, Threads, format_time};

const MOST_THREADS: u64 = 4096;
const MOST_COMBINATIONS: usize = 10_000;

/// The name and the value of each parameter, sorted by name.
type Params = Vec<(String, String)>;

#[derive(Clone)]
pub struct Case<'a> {
    pub program: &'a Program<'a>,
    pub benchmark: &'a Benchmark,
    pub plan: &'a Plan,
    pub params: Params,
    pub scale: Scale,
    pub schedule: Schedule,
    /// How many groups of threads run it. Without `@Group`, a group is one thread.
    pub groups: u32,
    /// What every engine is given, beside its own flags.
    pub jvm_args: Vec<String>,
    /// Those of them that come from `@Fork` or the command line.
    pub requested_args: Vec<String>,
    pub counterpart: Counterpart<'a>,
    /// The folders on its class path that the case beside it does not have.
    pub own_folders: Vec<PathBuf>,
}

/// What a case is timed beside: the same benchmark at a revision, or its class's baseline.
#[derive(Clone)]
pub enum Counterpart<'a> {
    Case(Box<Case<'a>>),
    /// There is none, or none was asked for.
    Missing,
    /// The case is the baseline.
    Itself,
    /// The case is the revision's, and the work tree no longer has it.
    Gone,
}

impl<'a> Case<'a> {
    /// The benchmark's cases, or why it cannot run.
    pub fn all_of(benchmark: &'a Benchmark, program: &'a Program, options: &BenchOptions) -> Result<Vec<Self>, String> {
        if let Some(failure) = program.failures.get(benchmark.name.as_str()) {
            return Err(failure.clone());
        }
        let plan = benchmark.plan.as_ref()?;
        let settings = &plan.settings;
        let requested_args = requested_args(plan, options);
        let jvm_args = [program.fences.as_slice(), &fences::of_benchmark(plan), &requested_args].concat();
        let groups = groups(plan, options.threads.unwrap_or(settings.threads))?;
        let unit = options.unit.unwrap_or(settings.unit);
        let mut cases = Vec::new();
        for mode in modes(plan, options) {
            let schedule = Schedule::of(plan, mode, options)?;
            let batch_size = f64::from(schedule.measurement.batch_size);
            let operations_per_call = f64::from(settings.operations_per_call) / batch_size;
            for params in combinations(plan, options)? {
                cases.push(Case {
                    program,
                    benchmark,
                    plan,
                    params,
                    scale: Scale { mode, unit, operations_per_call },
                    schedule,
                    groups,
                    jvm_args: jvm_args.clone(),
                    requested_args: requested_args.clone(),
                    counterpart: Counterpart::Missing,
                    own_folders: Vec::new(),
                });
            }
        }
        Ok(cases)
    }

    /// The empty benchmark, which no option affects.
    pub fn floor(benchmark: &'a Benchmark, program: &'a Program) -> Result<Self, String> {
        let plan = benchmark.plan.as_ref()?;
        Ok(Case {
            program,
            benchmark,
            plan,
            params: Vec::new(),
            scale: Scale { mode: Mode::AverageTime, unit: plan.settings.unit, operations_per_call: 1.0 },
            schedule: Schedule::brief(),
            groups: 1,
            jvm_args: [program.fences.clone(), fences::of_benchmark(plan)].concat(),
            requested_args: Vec::new(),
            counterpart: Counterpart::Missing,
            own_folders: Vec::new(),
        })
    }

    /// With this counterpart, which is scored in the same unit.
    pub fn beside(mut self, counterpart: Option<Case<'a>>) -> Case<'a> {
        if let Some(mut other) = counterpart {
            other.scale.unit = self.scale.unit;
            other.own_folders = other.folders_not_in(&self);
            self.own_folders = self.folders_not_in(&other);
            self.counterpart = Counterpart::Case(Box::new(other));
        }
        self
    }

    fn folders_not_in(&self, other: &Case) -> Vec<PathBuf> {
        let is_own = |entry: &&PathBuf| entry.is_dir() && !other.program.class_path.entries().contains(entry);
        self.program.class_path.entries().iter().filter(is_own).cloned().collect()
    }

    /// What an engine runs for this row, if anything.
    pub fn on(&self, engine: &Engine) -> Option<&Case<'a>> {
        match (&self.counterpart, engine.runs_counterpart()) {
            (Counterpart::Case(other), true) => Some(other),
            (Counterpart::Gone, true) => Some(self),
            (Counterpart::Gone, false) | (_, true) => None,
            (_, false) => Some(self),
        }
    }

    /// What progress and failures call it.
    pub fn title(&self) -> String {
        self.title_with_name(&self.benchmark.name)
    }

    /// The title, with another name for the benchmark.
    pub fn title_with_name(&self, name: &str) -> String {
        let params: String = self.params.iter().map(|(name, value)| format!(" {name}={value}")).collect();
        format!("{name}{params}")
    }

    pub fn threads(&self) -> u32 {
        let group_size: u32 = self.plan.roles.iter().map(|role| role.threads).sum();
        self.groups * group_size
    }

    /// The settings that `crease/Trial.java` reads, as names and values in turn.
    pub fn driver_arguments(&self, engine: &Engine) -> Vec<String> {
        let schedule = &self.schedule;
        let mut arguments = Vec::new();
        let mut add = |name: &str, value: &dyn ToString| arguments.extend([name.to_owned(), value.to_string()]);
        add("benchmark", &self.benchmark.name);
        add("mode", &self.scale.mode.label());
        add("unit", &self.scale.unit.constant);
        add("operations", &self.plan.settings.operations_per_call);
        add("groups", &self.groups);
        add("forks", &schedule.forks.unwrap_or(1));
        add("warmupForks", &schedule.warm_up_forks);
        add("warmsUp", &(schedule.warm_up.count != Some(0)));
        add("timeout", &format_time(schedule.timeout));
        add("jvm", &engine.program.display());
        for (name, phase) in [("WARMUP", schedule.warm_up), ("MEASUREMENT", schedule.measurement)] {
            add(&format!("{name}.count"), &phase.count.unwrap_or(0));
            add(&format!("{name}.time"), &format_time(phase.time));
            add(&format!("{name}.batchSize"), &phase.batch_size);
        }
        for argument in engine.jvm_args(&self.jvm_args) {
            add("jvmArg", &argument);
        }
        arguments
    }
}

/// The flags of `@Fork`, where the command line does not replace them.
fn requested_args(plan: &Plan, options: &BenchOptions) -> Vec<String> {
    let words = |given: &[String]| given.iter().flat_map(|text| text.split_whitespace()).map(str::to_owned).collect();
    let mut args = plan.settings.jvm_args.clone();
    if !options.jvm_args.is_empty() {
        args.main = words(&options.jvm_args);
    }
    if !options.jvm_args_append.is_empty() {
        args.appended = words(&options.jvm_args_append);
    }
    args.concat()
}

/// Each mode once, in the order in which it was first asked for.
fn modes(plan: &Plan, options: &BenchOptions) -> Vec<Mode> {
    let asked = if options.modes.is_empty() { plan.settings.modes.clone() } else { options.modes.concat() };
    let mut modes = Vec::new();
    for mode in asked {
        if !modes.contains(&mode) {
            modes.push(mode);
        }
    }
    modes
}

/// As in JMH, the threads are rounded up to whole groups.
fn groups(plan: &Plan, threads: Threads) -> Result<u32, String> {
    let processors = thread::available_parallelism().map_or(1, NonZero::get) as u64;
    let wanted = match threads {
        Threads::Count(count) => count.into(),
        Threads::Max => processors,
        Threads::HalfMax => processors.div_ceil(2),
    };
    let group_size: u64 = plan.roles.iter().map(|role| u64::from(role.threads)).sum();
    let groups = wanted.div_ceil(group_size);
    if groups * group_size > MOST_THREADS {
        return Err(format!("more than {MOST_THREADS} threads are not supported"));
    }
    Ok(groups as u32)
}

/// The Cartesian product of the parameters' values.
fn combinations(plan: &Plan, options: &BenchOptions) -> Result<Vec<Params>, String> {
    let mut combinations = vec![Params::new()];
    for (name, annotated) in &plan.params {
        let given = options.params.iter().filter(|(given, _)| given == name).flat_map(|(_, values)| values);
        let mut values: Vec<&String> = given.collect();
        if values.is_empty() {
            values.extend(annotated);
        }
        if values.is_empty() {
            return Err(format!("@Param {name} has no values; give some with -p {name}=VALUE,..."));
        }
        if combinations.len() * values.len() > MOST_COMBINATIONS {
            return Err(format!("its parameters have more than {MOST_COMBINATIONS} combinations; narrow them with -p"));
        }
        let mut extended = Vec::new();
        for earlier in &combinations {
            for &value in &values {
                let mut params = earlier.clone();
                params.push((name.clone(), value.clone()));
                extended.push(params);
            }
        }
        combinations = extended;
    }
    Ok(combinations)
}
