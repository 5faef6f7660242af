//! An old result with the new one that it is compared with.

use std::collections::BTreeMap;

use super::read::{Key, Measured};
use crate::bench::summarise::ratio::Ratio;

pub struct Pair<'a> {
    pub old: &'a Measured,
    pub new: &'a Measured,
}

/// In the order of the new results.
pub fn all<'a>(old: &'a [Measured], new: &'a [Measured]) -> Vec<Pair<'a>> {
    let old = Index::of(old);
    new.iter().flat_map(|new| old.partners(new).map(move |old| Pair { old, new })).collect()
}

/// The results that have no partner among the `others`.
pub fn unpaired<'a>(results: &'a [Measured], others: &[Measured]) -> Vec<&'a Measured> {
    let others = Index::of(others);
    results.iter().filter(|result| others.partners(result).next().is_none()).collect()
}

struct Index<'a>(BTreeMap<&'a Key, Vec<&'a Measured>>);

impl<'a> Index<'a> {
    fn of(results: &'a [Measured]) -> Index<'a> {
        let mut index = Index(BTreeMap::new());
        for result in results {
            index.0.entry(&result.key).or_default().push(result);
        }
        index
    }

    fn partners(&self, result: &Measured) -> impl Iterator<Item = &'a Measured> {
        self.0.get(&result.key).into_iter().flatten().copied().filter(|other| are_partners(result, other))
    }
}

fn are_partners(first: &Measured, second: &Measured) -> bool {
    // A result of JMH's own has no engine, and stands against every one.
    let engines_match = first.engine == second.engine || first.engine.is_none() || second.engine.is_none();
    engines_match && first.scale.is_rate() == second.scale.is_rate()
}

impl<'a> Pair<'a> {
    pub fn engine(&self) -> Option<&'a str> {
        self.new.engine.as_deref().or(self.old.engine.as_deref())
    }

    pub fn title(&self) -> String {
        self.new.key.title(self.engine())
    }

    /// The factor that turns the old score into the new one's unit.
    pub fn conversion(&self) -> f64 {
        self.new.scale.score(self.old.scale.nanos_per_call(1.0))
    }

    /// The flags that only one of the two ran without.
    pub fn differing_flags(&self) -> Vec<&'a str> {
        self.old.unsupported.symmetric_difference(&self.new.unsupported).map(String::as_str).collect()
    }

    /// The new time over the old. None if they are not of the same work.
    pub fn ratio(&self) -> Option<Ratio> {
        if self.old.unsupported != self.new.unsupported {
            return None;
        }
        let mut of_scores = Ratio::independent(&self.new.estimate, &self.old.estimate);
        of_scores.value /= self.conversion();
        Some(if self.new.scale.is_rate() { of_scores.inverse() } else { of_scores })
    }
}
