//! The counters of an `@AuxCounters` state.

use anyhow::{Context, Result, ensure};
use crease_classfile::AccessFlags;
use crease_classfile::attributes::Annotation;

use super::benchmark::Counter;
use super::identifier::check_identifier;
use super::jmh;
use crate::java::class::{Annotated, Class};

/// The types that a counter may have: each one's name in source, its descriptor, and that of its box.
const NUMBERS: [(&str, &str, &str); 6] = [
    ("byte", "B", "Ljava/lang/Byte;"),
    ("short", "S", "Ljava/lang/Short;"),
    ("int", "I", "Ljava/lang/Integer;"),
    ("long", "J", "Ljava/lang/Long;"),
    ("float", "F", "Ljava/lang/Float;"),
    ("double", "D", "Ljava/lang/Double;"),
];

/// The class's own public fields, and its own public methods that return something. `state` is its instance's index.
pub fn of(class: &Class, annotation: &Annotation, state: usize) -> Result<Vec<Counter>> {
    let counts_events = annotation.get("value").and_then(jmh::constant) == Some("EVENTS");
    let methods = class.methods.iter().filter(|method| !method.member.descriptor.ends_with(")V"));
    let mut counters = Vec::new();
    for Annotated { member, .. } in class.fields.iter().chain(methods) {
        if !member.flags.contains(AccessFlags::PUBLIC) {
            continue;
        }
        let name = member.name;
        check_identifier(name)?;
        let return_type = member.descriptor.strip_prefix("()");
        let is_field = return_type.is_none();
        let primitive = primitive(return_type.unwrap_or(member.descriptor))
            .with_context(|| format!("the counter {name} must be a number, and take no arguments"))?;
        ensure!(!(is_field && member.flags.contains(AccessFlags::FINAL)), "the counter {name} is final");
        counters.push(Counter { state, name: name.to_owned(), is_field, primitive, counts_events });
    }
    Ok(counters)
}

fn primitive(descriptor: &str) -> Option<&'static str> {
    let (name, ..) = NUMBERS.into_iter().find(|&(_, plain, boxed)| descriptor == plain || descriptor == boxed)?;
    Some(name)
}
