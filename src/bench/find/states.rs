//! The objects that a benchmark needs: its own instance, its `@State` arguments, and theirs.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use crease_classfile::{AccessFlags, FieldType, Member, MethodDescriptor};

use super::ancestry::{Ancestry, is_in_jdk};
use super::benchmark::{Argument, Counter, Scope, State};
use super::identifier::check_identifier;
use super::{counters, fixtures, jmh, params};
use crate::java::class::Class;
use crate::java::targets::Targets;

/// The types of `org.openjdk.jmh.infra` that a method may take, each with the field of `crease.Worker` that holds it.
const INFRA: [(&str, &str); 5] = [
    ("Blackhole", "blackhole"),
    ("Control", "control"),
    ("BenchmarkParams", "benchmarkParams"),
    ("IterationParams", "iterationParams"),
    ("ThreadParams", "threadParams"),
];

/// Collects the states of one role.
pub struct States<'a> {
    targets: &'a Targets,
    /// The driver's package, from which everything must be accessible.
    package: &'a str,
    /// The index of the one instance of each class that threads share.
    shared: BTreeMap<&'static str, usize>,
    /// The classes whose fixtures are being resolved. To meet one of them again is a cycle.
    unfinished: Vec<&'static str>,
    pub states: Vec<State>,
    pub counters: Vec<Counter>,
}

impl<'a> States<'a> {
    pub fn new(targets: &'a Targets, package: &'a str) -> States<'a> {
        States {
            targets,
            package,
            shared: BTreeMap::new(),
            unfinished: Vec::new(),
            states: Vec::new(),
            counters: Vec::new(),
        }
    }

    /// Returns the index of an instance of a class. As in JMH, every use of a `Scope.Thread` state has its own.
    pub fn instance(&mut self, ancestry: &Ancestry) -> Result<usize> {
        let class = ancestry.class();
        if let Some(&index) = self.shared.get(class.name()) {
            return Ok(index);
        }
        ensure!(!self.unfinished.contains(&class.name()), "the fixtures of {} depend on itself", class.binary_name());
        if let Some(missing) = ancestry.missing {
            bail!(not_found(missing));
        }
        let scope = scope(ancestry);
        let source_name = self.constructible(class)?;
        self.unfinished.push(class.name());
        let mut fixtures = fixtures::of(ancestry, |method| self.arguments(method))?;
        self.unfinished.pop();
        let dependencies = fixtures::dependencies(&fixtures);
        fixtures.sort_by_cached_key(fixtures::qualified_name);
        let state = State {
            class: source_name,
            internal_name: class.name(),
            is_final: class.file.flags.contains(AccessFlags::FINAL),
            scope: scope.unwrap_or(Scope::Thread),
            params: params::fields(ancestry, self.targets)?,
            fixtures,
            dependencies,
        };
        let is_plain = state.params.is_empty() && state.fixtures.is_empty();
        ensure!(scope.is_some() || is_plain, "{} has @Param, @Setup or @TearDown, but is not a @State", state.class);
        if let Some(annotation) = jmh::find(&class.annotations, "AuxCounters") {
            ensure!(state.scope == Scope::Thread, "{} has @AuxCounters, so it needs Scope.Thread", state.class);
            for counter in counters::of(class, annotation, self.states.len())? {
                let name = &counter.name;
                ensure!(self.counters.iter().all(|other| other.name != *name), "two counters are called {name}");
                self.counters.push(counter);
            }
        }
        if state.scope != Scope::Thread {
            self.shared.insert(class.name(), self.states.len());
        }
        self.states.push(state);
        Ok(self.states.len() - 1)
    }

    /// What to pass to a benchmark or a fixture.
    pub fn arguments(&mut self, method: &Member<'static>) -> Result<Vec<Argument>> {
        ensure!(method.flags.contains(AccessFlags::PUBLIC), "{} is not public", method.name);
        MethodDescriptor::parse(method.descriptor)?
            .parameters()
            .map(|parameter| self.argument(method, parameter))
            .collect()
    }

    fn argument(&mut self, method: &Member, parameter: FieldType) -> Result<Argument> {
        let not_a_state =
            || format!("{} takes {parameter}, which is neither a @State nor one of JMH's types", method.name);
        let name = parameter.class_name().filter(|name| !name.starts_with('[') && !is_in_jdk(name));
        let name = name.with_context(not_a_state)?;
        if let Some(simple_name) = name.strip_prefix("org/openjdk/jmh/infra/") {
            let known = INFRA.iter().find(|(known, _)| *known == simple_name);
            let (_, field) = known.with_context(|| format!("an argument of type {parameter} is not supported"))?;
            return Ok(Argument::Infra(field));
        }
        let class = self.targets.find(name)?.with_context(|| not_found(name))?;
        let ancestry = Ancestry::of(class, self.targets)?;
        // A missing superclass may be the one with `@State`, and `instance` will name it.
        ensure!(scope(&ancestry).is_some() || ancestry.missing.is_some(), not_a_state());
        self.instance(&ancestry).map(Argument::State)
    }

    /// The class's name in source, if the driver can create it.
    fn constructible(&self, class: &Class) -> Result<String> {
        let is_accessible = |flags: AccessFlags| {
            flags.contains(AccessFlags::PUBLIC)
                || (!flags.contains(AccessFlags::PRIVATE) && class.package() == self.package)
        };
        let name = class.source_name()?.with_context(|| format!("{} is a local class", class.binary_name()))?;
        name.split('.').try_for_each(check_identifier)?;
        ensure!(is_accessible(class.modifiers()?), "{name} is not public");
        ensure!(!class.file.flags.contains(AccessFlags::ABSTRACT), "{name} is abstract");
        let has_constructor = class.method("<init>", "()V").is_some_and(|constructor| is_accessible(constructor.flags));
        ensure!(
            has_constructor,
            "{name} needs a public constructor without arguments, and to be static if it is nested"
        );
        Ok(name)
    }
}

fn scope(ancestry: &Ancestry) -> Option<Scope> {
    let value = ancestry.annotation("State")?.get("value")?;
    Some(match jmh::constant(value)? {
        "Benchmark" => Scope::Benchmark,
        "Group" => Scope::Group,
        _ => Scope::Thread,
    })
}

fn not_found(class: &str) -> String {
    format!("class {} not found; name its folder or jar with -cp", class.replace('/', "."))
}
