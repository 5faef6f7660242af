//! Which methods of a class are benchmarks, and how each is called.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use crease_classfile::AccessFlags;

use super::ancestry::{Ancestry, Declared};
use super::benchmark::{Argument, Benchmark, Call, Plan, Role, Scope, Style};
use super::states::States;
use super::{fixtures, group, jmh, params};
use crate::java::class::{Annotated, Class};
use crate::java::source::outline::is_art_name;
use crate::java::targets::Targets;

/// The benchmarks that a class declares or inherits, by name. The methods of a `@Group` are one benchmark.
pub fn benchmarks_of(class: &'static Class, targets: &Targets) -> Result<Vec<Benchmark>> {
    let Some(class_name) = class.source_name()? else { return Ok(Vec::new()) };
    let ancestry = Ancestry::of(class, targets)?;
    let mut by_name = BTreeMap::<&str, Vec<Declared>>::new();
    for declared in ancestry.methods().filter(|declared| style_of(declared.method).is_some()) {
        let name = group::name_of(declared.method).unwrap_or(declared.name());
        let methods = by_name.entry(name).or_default();
        // A method that overrides another stands for both.
        if !methods.iter().any(|nearer| nearer.has_signature_of(&declared)) {
            methods.push(declared);
        }
    }

    let mut benchmarks = Vec::new();
    for (name, methods) in by_name {
        let first = methods.iter().min_by_key(|declared| declared.name()).expect("a name has a method");
        let style = style_of(first.method).expect("it was found by its style");
        benchmarks.push(Benchmark {
            name: format!("{class_name}.{name}"),
            class: class.name().to_owned(),
            method: first.method_name(),
            style,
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
    let takes_count = member.descriptor.starts_with("(I)");
    let is_public_instance = member.flags.contains(AccessFlags::PUBLIC) && !member.flags.contains(AccessFlags::STATIC);
    (is_art_name(member.name) && takes_count && is_public_instance).then_some(Style::Art)
}

/// `methods` share a benchmark's name, and are in the order of the source.
fn plan(targets: &Targets, ancestry: &Ancestry, methods: &[Declared], style: Style) -> Result<Plan> {
    group::check_names(methods)?;
    let settings = group::settings(methods, ancestry, style)?;

    let mut roles = Vec::new();
    for &declared in methods {
        let states = States::new(targets, ancestry.class().package());
        roles.push(role(declared, style, ancestry, states)?);
    }
    ensure!(roles.iter().any(|role| role.threads > 0), "@GroupThreads leaves it no thread");
    let params = params::values(&roles);
    roles.sort_by(|first, second| first.method.name.cmp(&second.method.name));
    Ok(Plan { style, roles, params, settings })
}

fn role(declared: Declared, style: Style, ancestry: &Ancestry, mut states: States) -> Result<Role> {
    let method = declared.method;
    let receiver = states.instance(ancestry)?;
    let arguments = match style {
        Style::Art => vec![Argument::Count],
        Style::Jmh => states.arguments(&method.member)?,
    };
    let call = Call { receiver, arguments };
    let States { states, counters, .. } = states;
    let needs_group = call.states().into_iter().any(|index| states[index].scope == Scope::Group);
    ensure!(group::name_of(method).is_some() || !needs_group, "only a @Group method may use a Scope.Group state");

    let threads = jmh::value(&method.annotations, "GroupThreads").map_or(Some(1), jmh::count);
    let is_inlined = style == Style::Jmh && !declared.name().starts_with("$noinline$");
    Ok(Role {
        method: declared.method_name(),
        threads: threads.context("@GroupThreads must not be negative")?,
        inline: (!declared.is_controlled()).then_some(is_inlined),
        order: fixtures::order(&call, &states),
        call,
        states,
        counters,
    })
}
