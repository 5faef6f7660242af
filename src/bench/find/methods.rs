//! Which methods of a class are benchmarks, and how each is called.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use crease_classfile::AccessFlags;

use super::ancestry::{Ancestry, Declared};
use super::benchmark::{Argument, Benchmark, Call, MethodName, Plan, Role, Scope, Style};
use super::jmh;
use super::settings::Levels;
use super::states::{States, check_identifier};
use crate::java::class::{Annotated, Class};
use crate::java::targets::Targets;

/// The benchmarks that a class declares or inherits, by name. The methods of a `@Group` are one benchmark.
pub fn benchmarks_of(class: &'static Class, targets: &Targets) -> Result<Vec<Benchmark>> {
    let Some(class_name) = class.source_name()? else { return Ok(Vec::new()) };
    let ancestry = Ancestry::of(class, targets)?;
    let mut by_name = BTreeMap::<&str, Vec<Declared>>::new();
    for declared in ancestry.methods(|method| style_of(method).is_some()) {
        let name = group_of(declared.method).unwrap_or(declared.name());
        by_name.entry(name).or_default().push(declared);
    }

    let mut benchmarks = Vec::new();
    for (name, mut methods) in by_name {
        methods.sort_by_key(Declared::name);
        let first = methods[0];
        let style = style_of(first.method).expect("it was found by its style");
        benchmarks.push(Benchmark {
            name: format!("{class_name}.{name}"),
            class: class.name().to_owned(),
            method: method_name(first),
            plan: plan(targets, &ancestry, &methods, style).map_err(|refusal| format!("{refusal:#}")),
        });
    }
    Ok(benchmarks)
}

fn style_of(method: &Annotated) -> Option<Style> {
    if jmh::find(&method.annotations, "Benchmark").is_some() {
        return Some(Style::Jmh);
    }
    let member = &method.member;
    // `timeSum` is a benchmark, and `timeout` is not.
    let has_art_name = member.name.strip_prefix("time").is_some_and(|rest| !rest.starts_with(char::is_lowercase));
    let takes_count = member.descriptor.starts_with("(I)");
    let is_public_instance = member.flags.contains(AccessFlags::PUBLIC) && !member.flags.contains(AccessFlags::STATIC);
    (has_art_name && takes_count && is_public_instance).then_some(Style::Art)
}

fn group_of(method: &'static Annotated) -> Option<&'static str> {
    let group = jmh::find(&method.annotations, "Group")?;
    Some(group.get("value").and_then(jmh::text).unwrap_or("group"))
}

fn method_name(Declared { owner, method }: Declared) -> MethodName {
    MethodName {
        class: owner.name().to_owned(),
        name: method.member.name.to_owned(),
        descriptor: method.member.descriptor.to_owned(),
    }
}

/// `methods` share a benchmark's name.
fn plan(targets: &Targets, ancestry: &Ancestry, methods: &[Declared], style: Style) -> Result<Plan> {
    check_names(methods)?;

    let of_methods = methods.iter().map(|declared| declared.method.annotations.as_slice());
    let of_classes = ancestry.classes().iter().map(|class| class.annotations.as_slice());
    let settings = Levels(of_methods.chain(of_classes).collect()).settings(style)?;

    let mut params = BTreeMap::new();
    let mut roles = Vec::new();
    for &declared in methods {
        let states = States::new(targets, ancestry.class().package(), &mut params);
        roles.push(role(declared, style, ancestry, states)?);
    }
    Ok(Plan { style, roles, params, settings })
}

/// Several methods may share a benchmark's name only as a `@Group`, in which each has a name of its own.
fn check_names(methods: &[Declared]) -> Result<()> {
    let names: BTreeSet<&str> = methods.iter().map(Declared::name).collect();
    let groups: Vec<&str> = methods.iter().filter_map(|declared| group_of(declared.method)).collect();
    let is_group = groups.len() == methods.len() && names.len() == methods.len();
    ensure!(is_group || methods.len() == 1, "two benchmarks have this name");
    names.into_iter().chain(groups).try_for_each(check_identifier)
}

fn role(declared: Declared, style: Style, ancestry: &Ancestry, mut states: States) -> Result<Role> {
    let method = declared.method;
    let receiver = states.instance(ancestry)?;
    let arguments = match style {
        Style::Art => vec![Argument::Count],
        Style::Jmh => states.arguments(&method.member)?,
    };
    let needs_group = states.states.iter().any(|state| state.scope == Scope::Group);
    ensure!(group_of(method).is_some() || !needs_group, "only a @Group method may use a Scope.Group state");

    let threads = jmh::value(&method.annotations, "GroupThreads").map_or(Some(1), jmh::count);
    Ok(Role {
        method: method_name(declared),
        threads: threads.filter(|&threads| threads > 0).context("@GroupThreads must be positive")?,
        call: Call { receiver, arguments },
        inline: is_inlined(declared, style),
        states: states.states,
        counters: states.counters,
    })
}

fn is_inlined(Declared { owner, method }: Declared, style: Style) -> bool {
    match jmh::compiler_control(&method.annotations).or(jmh::compiler_control(&owner.annotations)) {
        Some(command) => command == "inline",
        None => style == Style::Jmh && !method.member.name.starts_with("$noinline$"),
    }
}
