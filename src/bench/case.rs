//! A row of the results: one benchmark in one mode with one value for each parameter.

use std::time::Duration;

use super::benchmark::{Benchmark, Plan, Requested, Style};
use super::options::BenchOptions;
use super::schedule::{Iterations, Schedule};
use super::units::Scale;

/// JMH's default for the number of forks, and of iterations of either kind.
const JMH_COUNT: u32 = 5;
const JMH_TIME: Duration = Duration::from_secs(10);
/// For iterations whose number is given and whose time is not.
const DEFAULT_TIME: Duration = Duration::from_secs(1);

pub struct Case<'a> {
    pub benchmark: &'a Benchmark,
    pub plan: &'a Plan,
    /// Sorted by name.
    pub params: Vec<(String, String)>,
    pub scale: Scale,
    pub schedule: Schedule,
}

impl Case<'_> {
    /// What progress and failures call it.
    pub fn title(&self) -> String {
        let params: String = self.params.iter().map(|(name, value)| format!(" {name}={value}")).collect();
        format!("{}{params}", self.benchmark.name)
    }
}

/// The benchmark's cases, and an error for whatever it asks for that is not supported.
pub fn cases_of<'a>(benchmark: &'a Benchmark, options: &BenchOptions) -> Vec<Result<Case<'a>, String>> {
    let plan = match &benchmark.plan {
        Ok(plan) => plan,
        Err(refusal) => return vec![Err(refusal.clone())],
    };
    let settings = &plan.settings;
    if options.threads.unwrap_or(settings.threads) != 1 {
        return vec![Err("@Threads other than 1 is not supported; -t 1 overrides it".to_owned())];
    }
    let (schedule, combinations) = match (schedule(plan, options), combinations(plan, options)) {
        (Ok(schedule), Ok(combinations)) => (schedule, combinations),
        (Err(refusal), _) | (_, Err(refusal)) => return vec![Err(refusal)],
    };
    let modes =
        if options.modes.is_empty() { settings.modes.clone() } else { options.modes.iter().copied().map(Ok).collect() };
    let unit = options.unit.unwrap_or(settings.unit);
    let mut cases = Vec::new();
    for mode in modes {
        match mode.map(|mode| Scale { mode, unit, operations_per_call: settings.operations_per_call }) {
            Ok(scale) => {
                cases.extend(
                    combinations.iter().cloned().map(|params| Ok(Case { benchmark, plan, params, scale, schedule })),
                );
            }
            Err(refusal) => cases.push(Err(refusal)),
        }
    }
    cases
}

fn schedule(plan: &Plan, options: &BenchOptions) -> Result<Schedule, String> {
    let settings = &plan.settings;
    let as_annotated = options.as_annotated && plan.style == Style::Jmh;
    let iterations = |given: Requested, annotated: Requested| {
        (as_annotated || given.count.is_some() || given.time.is_some()).then(|| Iterations {
            count: given.count.or(annotated.count).unwrap_or(JMH_COUNT),
            time: given.time.or(annotated.time).unwrap_or(if as_annotated { JMH_TIME } else { DEFAULT_TIME }),
        })
    };
    let schedule = Schedule {
        forks: options.forks.unwrap_or(if as_annotated { settings.forks.unwrap_or(JMH_COUNT) } else { 1 }),
        warm_up: iterations(
            Requested { count: options.warm_up_iterations, time: options.warm_up_time },
            settings.warm_up,
        ),
        measurement: iterations(Requested { count: options.iterations, time: options.time }, settings.measurement),
    };
    if schedule.forks == 0 {
        Err("@Fork(0) is not supported; -f 1 overrides it".to_owned())
    } else if schedule.measurement.is_some_and(|iterations| iterations.count == 0) {
        Err("@Measurement(iterations = 0) measures nothing".to_owned())
    } else {
        Ok(schedule)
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
        let extended =
            |earlier: &Vec<_>, value: &String| [earlier.clone(), vec![(name.clone(), value.clone())]].concat();
        combinations =
            combinations.iter().flat_map(|earlier| values.iter().map(move |value| extended(earlier, value))).collect();
    }
    Ok(combinations)
}
