//! Giving each case the counterpart that it is timed beside.

use std::collections::{BTreeMap, BTreeSet};

use super::case::{Case, Counterpart};
use crate::bench::options::BenchOptions;

/// Pairs the work tree's cases with the revision's. One that only the revision has comes after the rest of its class.
pub fn with_revision<'a>(current: Vec<Case<'a>>, earlier: Vec<Case<'a>>) -> Vec<Case<'a>> {
    let key = |case: &Case<'a>| (&case.benchmark.name, case.scale.mode.label(), case.threads(), case.params.clone());
    let mut positions: BTreeMap<_, usize> = earlier.iter().map(key).zip(0..).collect();
    let mut earlier: Vec<Option<Case>> = earlier.into_iter().map(Some).collect();
    let mut cases = Vec::new();
    for case in current {
        let counterpart = positions.remove(&key(&case)).and_then(|position| earlier[position].take());
        cases.push(case.beside(counterpart));
    }
    cases.extend(earlier.into_iter().flatten().map(|case| Case { counterpart: Counterpart::Gone, ..case }));

    let mut first_rows = BTreeMap::new();
    for (index, case) in cases.iter().enumerate() {
        first_rows.entry(class_of(case)).or_insert(index);
    }
    cases.sort_by_key(|case| first_rows[class_of(case)]);
    cases
}

/// Pairs each case with that of its class's baseline which has the same mode, and the same value of each parameter.
/// The baseline need not have all the parameters.
pub fn with_baselines<'a>(cases: Vec<Case<'a>>, options: &BenchOptions) -> Vec<Case<'a>> {
    let is_baseline = |case: &Case| options.is_baseline(&case.benchmark.name);
    let mut baselines = BTreeMap::new();
    let mut params_of_baseline = BTreeMap::<&str, BTreeSet<&String>>::new();
    for case in cases.iter().filter(|case| is_baseline(case)) {
        baselines.insert((class_of(case), case.scale.mode.label(), case.params.clone()), case.clone());
        params_of_baseline.insert(class_of(case), case.plan.params.keys().collect());
    }
    let baseline_of = |case: &Case<'a>| {
        let names = params_of_baseline.get(class_of(case))?;
        let params = case.params.iter().filter(|(name, _)| names.contains(name)).cloned().collect();
        baselines.get(&(class_of(case), case.scale.mode.label(), params)).cloned()
    };
    let pair = |case: Case<'a>| {
        if is_baseline(&case) {
            return Case { counterpart: Counterpart::Itself, ..case };
        }
        let baseline = baseline_of(&case);
        case.beside(baseline)
    };
    cases.into_iter().map(pair).collect()
}

/// The benchmark's name, without its method.
fn class_of<'a>(case: &Case<'a>) -> &'a str {
    case.benchmark.name.rsplit_once('.').map_or("", |(class, _)| class)
}
