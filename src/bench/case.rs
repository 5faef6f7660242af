//! A row of the results: one benchmark in one mode with one value for each parameter.

use std::num::NonZero;
use std::thread;

use super::benchmark::{Benchmark, Plan, Threads};
use super::engine::Engine;
use super::fences;
use super::options::BenchOptions;
use super::schedule::Schedule;
use super::units::{Mode, Scale, format_time};

const MOST_THREADS: u64 = 4096;
const MOST_COMBINATIONS: usize = 10_000;

pub struct Case<'a> {
    pub benchmark: &'a Benchmark,
    pub plan: &'a Plan,
    /// Sorted by name.
    pub params: Vec<(String, String)>,
    pub scale: Scale,
    pub schedule: Schedule,
    /// How many groups of threads run it. Without `@Group`, a group is one thread.
    groups: u32,
    /// What every engine is given, beside its own flags.
    pub jvm_args: Vec<String>,
    /// Those of them that come from `@Fork` or the command line.
    pub requested_args: Vec<String>,
}

impl<'a> Case<'a> {
    /// The benchmark's cases, or why it cannot run. `fences` are the flags for all benchmarks.
    pub fn all_of(benchmark: &'a Benchmark, fences: &[String], options: &BenchOptions) -> Result<Vec<Self>, String> {
        let plan = benchmark.plan.as_ref()?;
        let settings = &plan.settings;
        let mut own_args = settings.jvm_args.clone();
        for (annotated, given) in own_args[1..].iter_mut().zip([&options.jvm_args, &options.jvm_args_append]) {
            if !given.is_empty() {
                *annotated = given.iter().flat_map(|words| words.split_whitespace()).map(str::to_owned).collect();
            }
        }
        let requested_args = own_args.concat();
        let jvm_args = [fences, &fences::of_benchmark(plan), &requested_args].concat();
        let groups = groups(plan, options.threads.unwrap_or(settings.threads))?;
        let asked = if options.modes.is_empty() { settings.modes.clone() } else { options.modes.concat() };
        let modes = asked.iter().enumerate().filter(|&(index, mode)| !asked[..index].contains(mode));
        let mut cases = Vec::new();
        for (_, &mode) in modes {
            let schedule = Schedule::of(plan, mode, options)?;
            let scale = Scale {
                mode,
                unit: options.unit.unwrap_or(settings.unit),
                operations_per_call: f64::from(settings.operations_per_call)
                    / f64::from(schedule.measurement.batch_size),
            };
            let case = |params| Case {
                benchmark,
                plan,
                params,
                scale,
                schedule,
                groups,
                jvm_args: jvm_args.clone(),
                requested_args: requested_args.clone(),
            };
            cases.extend(combinations(plan, options)?.into_iter().map(case));
        }
        Ok(cases)
    }

    /// The empty benchmark, which no option bears on.
    pub fn floor(benchmark: &'a Benchmark, fences: &[String]) -> Result<Self, String> {
        let plan = benchmark.plan.as_ref()?;
        Ok(Case {
            benchmark,
            plan,
            params: Vec::new(),
            scale: Scale { mode: Mode::AverageTime, unit: plan.settings.unit, operations_per_call: 1.0 },
            schedule: Schedule::brief(),
            groups: 1,
            jvm_args: [fences, &fences::of_benchmark(plan)].concat(),
            requested_args: Vec::new(),
        })
    }

    /// What progress and failures call it.
    pub fn title(&self) -> String {
        let params: String = self.params.iter().map(|(name, value)| format!(" {name}={value}")).collect();
        format!("{}{params}", self.benchmark.name)
    }

    pub fn threads(&self) -> u32 {
        self.groups * self.plan.roles.iter().map(|role| role.threads).sum::<u32>()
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
        add("timeout", &format_time(schedule.timeout));
        add("jvm", &engine.program.display());
        for (name, phase) in [("WARMUP", schedule.warm_up), ("MEASUREMENT", schedule.measurement)] {
            add(&format!("{name}.count"), &phase.count.unwrap_or(0));
            add(&format!("{name}.time"), &format_time(phase.time));
            add(&format!("{name}.batchSize"), &phase.batch_size);
        }
        engine.jvm_args(&self.jvm_args).iter().for_each(|argument| add("jvmArg", argument));
        arguments
    }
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
    match wanted.div_ceil(group_size) {
        groups if groups * group_size <= MOST_THREADS => Ok(groups as u32),
        _ => Err(format!("more than {MOST_THREADS} threads are not supported")),
    }
}

/// The Cartesian product of the parameters' values.
fn combinations(plan: &Plan, options: &BenchOptions) -> Result<Vec<Vec<(String, String)>>, String> {
    let mut combinations = vec![Vec::new()];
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
        let extended =
            |earlier: &Vec<_>, value: &String| [earlier.clone(), vec![(name.clone(), value.clone())]].concat();
        combinations =
            combinations.iter().flat_map(|earlier| values.iter().map(move |value| extended(earlier, value))).collect();
    }
    Ok(combinations)
}
