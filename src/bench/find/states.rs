//! The objects that a benchmark needs: its own instance, its `@State` arguments, and theirs.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use crease_classfile::{AccessFlags, FieldType, Member, MethodDescriptor};

use super::ancestry::{Ancestry, is_in_jdk};
use super::benchmark::{Argument, Counter, Fixture, Moment, ParamField, Scope, State};
use super::jmh;
use crate::java::class::{Annotated, Class};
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
    params: &'a mut BTreeMap<String, Vec<String>>,
    pub states: Vec<State>,
    pub counters: Vec<Counter>,
}

impl<'a> States<'a> {
    pub fn new(targets: &'a Targets, package: &'a str, params: &'a mut BTreeMap<String, Vec<String>>) -> States<'a> {
        States {
            targets,
            package,
            shared: BTreeMap::new(),
            unfinished: Vec::new(),
            states: Vec::new(),
            params,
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
        self.unfinished.push(class.name());
        let state = State {
            class: self.constructible(class)?,
            internal_name: class.name(),
            is_final: class.file.flags.contains(AccessFlags::FINAL),
            scope: scope.unwrap_or(Scope::Thread),
            params: self.params(ancestry)?,
            fixtures: self.fixtures(ancestry)?,
        };
        self.unfinished.pop();
        let is_plain = state.params.is_empty() && state.fixtures.is_empty();
        ensure!(scope.is_some() || is_plain, "{} has @Param, @Setup or @TearDown, but is not a @State", state.class);
        if let Some(annotation) = jmh::find(&class.annotations, "AuxCounters") {
            ensure!(state.scope == Scope::Thread, "{} has @AuxCounters, so it needs Scope.Thread", state.class);
            self.add_counters(class, annotation.get("value").and_then(jmh::constant) == Some("EVENTS"))?;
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

    fn params(&mut self, ancestry: &Ancestry) -> Result<Vec<ParamField>> {
        let mut fields = Vec::new();
        for owner in ancestry.classes() {
            for field in &owner.fields {
                if let Some(param) = jmh::find(&field.annotations, "Param") {
                    let values = param.get("value").and_then(jmh::strings);
                    fields.push(self.param(owner, &field.member, values)?);
                }
            }
        }
        Ok(fields)
    }

    /// A `@Param` that lists no values takes the constants of its enum.
    fn param(&mut self, owner: &Class, field: &Member, values: Option<Vec<String>>) -> Result<ParamField> {
        let name = field.name;
        owner.name().split('/').chain([name]).try_for_each(check_identifier)?;
        ensure!(!field.flags.contains(AccessFlags::FINAL), "@Param {name} is final");
        let mut values = match values {
            Some(values) => values,
            None => self.enum_constants(FieldType::parse(field.descriptor)?)?,
        };
        // Fields that share a name share their values.
        let known = self.params.entry(name.to_owned()).or_default();
        values.retain(|value| !known.contains(value));
        known.extend(values);
        Ok(ParamField { owner: owner.name().to_owned(), name: name.to_owned() })
    }

    /// Adds the counters of the state that is about to be added.
    fn add_counters(&mut self, class: &Class, counts_events: bool) -> Result<()> {
        let methods = class.methods.iter().filter(|method| !method.member.descriptor.ends_with(")V"));
        for Annotated { member, .. } in class.fields.iter().chain(methods) {
            if !member.flags.contains(AccessFlags::PUBLIC) {
                continue;
            }
            let name = member.name;
            let return_type = member.descriptor.strip_prefix("()");
            let is_field = return_type.is_none();
            check_identifier(name)?;
            let is_number = matches!(return_type.unwrap_or(member.descriptor), "B" | "S" | "I" | "J" | "F" | "D");
            ensure!(is_number, "the counter {name} must be a primitive number, and take no arguments");
            ensure!(!(is_field && member.flags.contains(AccessFlags::FINAL)), "the counter {name} is final");
            ensure!(self.counters.iter().all(|other| other.name != name), "two counters are called {name}");
            self.counters.push(Counter { state: self.states.len(), name: name.to_owned(), is_field, counts_events });
        }
        Ok(())
    }

    fn enum_constants(&self, field_type: FieldType) -> Result<Vec<String>> {
        let Some(name) = field_type.class_name() else { return Ok(Vec::new()) };
        let class = if is_in_jdk(name) { self.targets.jdk.class(name)? } else { self.targets.find(name)? };
        let Some(class) = class else { return Ok(Vec::new()) };
        let constants = class.file.fields.iter().filter(|field| field.flags.contains(AccessFlags::ENUM));
        Ok(constants.map(|constant| constant.name.to_owned()).collect())
    }

    /// JMH runs fixtures in the order of their qualified names, not superclass first.
    fn fixtures(&mut self, ancestry: &Ancestry) -> Result<Vec<Fixture>> {
        let mut named = Vec::new();
        for annotation in ["Setup", "TearDown"] {
            for declared in ancestry.methods(|method| jmh::find(&method.annotations, annotation).is_some()) {
                let moment = moment(declared.method, annotation)?;
                let name = declared.name();
                check_identifier(name)?;
                let arguments = self.arguments(&declared.method.member)?;
                let qualified_name = format!("{}.{name}", declared.owner.binary_name().replace('$', "."));
                named.push((qualified_name, Fixture { moment, method: name.to_owned(), arguments }));
            }
        }
        named.sort_by(|(first, _), (second, _)| first.cmp(second));
        Ok(named.into_iter().map(|(_, fixture)| fixture).collect())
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

/// When a fixture runs. `annotation` is `Setup` or `TearDown`.
fn moment(fixture: &Annotated, annotation: &str) -> Result<Moment> {
    let level = jmh::value(&fixture.annotations, annotation).and_then(jmh::constant).unwrap_or("Trial");
    Ok(match (annotation, level) {
        ("Setup", "Trial") => Moment::BeforeTrial,
        ("Setup", "Iteration") => Moment::BeforeIteration,
        ("Setup", "Invocation") => Moment::BeforeInvocation,
        ("TearDown", "Invocation") => Moment::AfterInvocation,
        ("TearDown", "Iteration") => Moment::AfterIteration,
        ("TearDown", "Trial") => Moment::AfterTrial,
        _ => bail!("@{annotation}(Level.{level}) is not supported"),
    })
}

fn not_found(class: &str) -> String {
    format!("class {} not found; name its folder or jar with -cp", class.replace('/', "."))
}

/// A class file can hold names that would be something else in the driver's source.
pub fn check_identifier(name: &str) -> Result<()> {
    let is_allowed = |letter: char| !letter.is_ascii() || letter.is_ascii_alphanumeric() || "_$".contains(letter);
    ensure!(!name.is_empty() && name.chars().all(is_allowed), "`{name}` is not a Java identifier");
    Ok(())
}
