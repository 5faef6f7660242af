//! `@Setup` and `@TearDown` methods, and the order in which JMH runs them.

use anyhow::{Result, bail};
use crease_classfile::{Member, MethodDescriptor};

use super::ancestry::Ancestry;
use super::benchmark::{Argument, Call, Fixture, Moment, Order, State};
use super::identifier::check_identifier;
use super::jmh;
use crate::java::class::Annotated;

/// A state's fixtures, in the order of the source. `arguments` says what to pass to one.
///
/// An overridden fixture counts too. The call is virtual, so an override that is annotated runs once for each.
pub fn of(
    ancestry: &Ancestry,
    mut arguments: impl FnMut(&Member<'static>) -> Result<Vec<Argument>>,
) -> Result<Vec<Fixture>> {
    let mut fixtures = Vec::new();
    for declared in ancestry.methods() {
        if let Some(moment) = moment(declared.method)? {
            check_identifier(declared.name())?;
            fixtures.push(Fixture {
                moment,
                method: declared.method_name(),
                arguments: arguments(&declared.method.member)?,
                inline: !declared.is_controlled(),
            });
        }
    }
    Ok(fixtures)
}

/// When a method runs, if it is a fixture. JMH takes one that has both annotations for a `@Setup` only.
fn moment(method: &Annotated) -> Result<Option<Moment>> {
    let has = |name: &&str| jmh::find(&method.annotations, name).is_some();
    let Some(annotation) = ["Setup", "TearDown"].into_iter().find(has) else { return Ok(None) };
    let level = jmh::value(&method.annotations, annotation).and_then(jmh::constant).unwrap_or("Trial");
    Ok(Some(match (annotation, level) {
        ("Setup", "Trial") => Moment::BeforeTrial,
        ("Setup", "Iteration") => Moment::BeforeIteration,
        ("Setup", "Invocation") => Moment::BeforeInvocation,
        ("TearDown", "Invocation") => Moment::AfterInvocation,
        ("TearDown", "Iteration") => Moment::AfterIteration,
        ("TearDown", "Trial") => Moment::AfterTrial,
        _ => bail!("@{annotation}(Level.{level}) is not supported"),
    }))
}

/// Such as `app.Outer.Data.fill(app.Seed)`. A state's fixtures run in the order of these, not superclass first.
pub fn qualified_name(fixture: &Fixture) -> String {
    let method = &fixture.method;
    let descriptor = MethodDescriptor::parse(&method.descriptor).expect("its arguments came from it");
    let parameters: Vec<String> = descriptor.parameters().map(|parameter| parameter.to_string()).collect();
    let in_source = |types: &str| types.replace(['/', '$'], ".");
    format!("{}.{}({})", in_source(&method.class), method.name, in_source(&parameters.join(",")))
}

/// The states that these take, each once.
pub fn dependencies(fixtures: &[Fixture]) -> Vec<usize> {
    let arguments = fixtures.iter().flat_map(|fixture| &fixture.arguments);
    without_repeats(arguments.filter_map(Argument::state))
}

/// JMH lists the call's own states, then those that their fixtures take, and so on. It sets states up from the end of
/// that list, and tears them down from its start.
///
/// So for `run(A a, B b)`, where a fixture of `A` takes a `C`, it sets up `C`, `this`, `B` and then `A`.
pub fn order(call: &Call, states: &[State]) -> Order {
    let mut list = Vec::new();
    let mut layer = call.states();
    while !layer.is_empty() {
        list.extend(&layer);
        layer = layer.iter().flat_map(|&index| &states[index].dependencies).copied().collect();
    }
    Order { set_up: without_repeats(list.iter().rev().copied()), tear_down: without_repeats(list.into_iter()) }
}

fn without_repeats(indices: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut distinct = Vec::new();
    for index in indices {
        if !distinct.contains(&index) {
            distinct.push(index);
        }
    }
    distinct
}
