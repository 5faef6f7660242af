//! How the methods of a `@Group` make one benchmark. Any other benchmark is a group of one.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use crease_classfile::attributes::{Annotation, ElementValue};

use super::ancestry::{Ancestry, Declared};
use super::benchmark::{Settings, Style};
use super::identifier::check_identifier;
use super::jmh;
use super::settings::Levels;
use crate::bench::units::Mode;
use crate::java::class::Annotated;

/// The annotations that hold for a whole group.
const COMMON: [&str; 6] = ["Fork", "Measurement", "OperationsPerInvocation", "OutputTimeUnit", "Timeout", "Warmup"];

pub fn name_of(method: &'static Annotated) -> Option<&'static str> {
    let group = jmh::find(&method.annotations, "Group")?;
    Some(group.get("value").and_then(jmh::text).unwrap_or("group"))
}

/// Several methods may share a benchmark's name only as a `@Group`, in which each has a name of its own.
pub fn check_names(methods: &[Declared]) -> Result<()> {
    let names: BTreeSet<&str> = methods.iter().map(Declared::name).collect();
    let groups: Vec<&str> = methods.iter().filter_map(|declared| name_of(declared.method)).collect();
    let is_group = groups.len() == methods.len() && names.len() == methods.len();
    ensure!(is_group || methods.len() == 1, "two benchmarks have this name");
    names.into_iter().chain(groups).try_for_each(check_identifier)
}

/// As in JMH, a group runs in every mode that one of its methods has. The rest comes from the last method by name.
pub fn settings(methods: &[Declared], ancestry: &Ancestry, style: Style) -> Result<Settings> {
    let mut methods = methods.to_vec();
    methods.sort_by_key(Declared::name);
    let mut levels = Vec::new();
    for Declared { method, .. } in methods {
        let has_threads = jmh::find(&method.annotations, "Threads").is_some();
        let is_ambiguous = has_threads && name_of(method).is_some();
        ensure!(!is_ambiguous, "a @Group method cannot have @Threads; put it on the class, or use @GroupThreads");
        let of_classes = ancestry.classes().iter().map(|class| class.annotations.as_slice());
        levels.push(Levels([method.annotations.as_slice()].into_iter().chain(of_classes).collect()));
    }
    for [earlier, later] in levels.array_windows() {
        for name in COMMON {
            ensure!(agree(earlier, later, name), "the methods of a @Group have different @{name} annotations");
        }
    }
    let modes: BTreeSet<Mode> = levels.iter().flat_map(Levels::modes).collect();
    levels.last().expect("a benchmark has a method").settings(style, modes.into_iter().collect())
}

/// Whether two methods have the same annotations of this name, or one has none, even from its class.
fn agree(first: &Levels, second: &Levels, name: &str) -> bool {
    let first: Vec<_> = first.all(name).map(chosen_elements).collect();
    let second: Vec<_> = second.all(name).map(chosen_elements).collect();
    first.is_empty() || second.is_empty() || first == second
}

/// The elements by name, without any that only spells out its default.
fn chosen_elements<'a>(annotation: &'a Annotation<'static>) -> Vec<&'a (&'static str, ElementValue<'static>)> {
    let mut elements: Vec<_> = annotation.elements.iter().filter(|(_, value)| !jmh::is_default(value)).collect();
    elements.sort_by_key(|(name, _)| name);
    elements
}
