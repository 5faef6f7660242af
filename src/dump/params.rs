//! The values that a benchmark's `@Param` fields have in the warm-up.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::programs::Program;
use crate::bench::find::benchmark::{Benchmark, Plan};
use crate::usage;

/// Each combination is a run of its own.
const MOST_COMBINATIONS: usize = 64;

/// One value for each parameter that `-p` names.
pub type Params = BTreeMap<String, String>;

/// There is one, which is empty, if none is `given`.
pub fn combinations(given: &[(String, Vec<String>)], benchmarks: &[Benchmark]) -> Result<Vec<Params>> {
    let plans = benchmarks.iter().filter_map(|benchmark| benchmark.plan.as_ref().ok());
    let known: BTreeSet<&str> = plans.flat_map(|plan| plan.params.keys()).map(String::as_str).collect();
    let mut values = BTreeMap::<&String, Vec<&String>>::new();
    for (name, more) in given {
        if !known.contains(name.as_str()) {
            return Err(usage::unknown("@Param", name, known));
        }
        values.entry(name).or_default().extend(more);
    }
    let mut combinations = vec![Params::new()];
    for (name, values) in values {
        if combinations.len() * values.len() > MOST_COMBINATIONS {
            return Err(usage::wrong_call(format!("-p gives more than {MOST_COMBINATIONS} combinations to dump")));
        }
        let mut extended = Vec::new();
        for earlier in &combinations {
            for &value in &values {
                let mut params = earlier.clone();
                params.insert(name.clone(), value.clone());
                extended.push(params);
            }
        }
        combinations = extended;
    }
    Ok(combinations)
}

/// Those that are given, and the first value of each other one.
pub fn for_plan(given: &Params, plan: &Plan) -> Vec<(String, String)> {
    let value =
        |(name, values): (&String, &Vec<String>)| Some((name.clone(), given.get(name).or(values.first())?.clone()));
    plan.params.iter().filter_map(value).collect()
}

/// As ` size=10 kind=small`: those that are given, and that the benchmark has.
pub fn label(given: &Params, program: Program) -> String {
    let Program::Benchmark(_, plan) = program else { return String::new() };
    let own = given.iter().filter(|(name, _)| plan.params.contains_key(*name));
    own.map(|(name, value)| format!(" {name}={value}")).collect()
}
