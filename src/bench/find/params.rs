//! `@Param` fields and their values.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use crease_classfile::{AccessFlags, FieldType};

use super::ancestry::{Ancestry, is_in_jdk};
use super::benchmark::{ParamField, Role, State};
use super::identifier::check_identifier;
use super::jmh;
use crate::java::class::Annotated;
use crate::java::targets::Targets;

/// The values of each parameter, by name.
type Values = BTreeMap<String, Vec<String>>;

/// A state's parameters, those of the nearest class first. One that lists no values takes the constants of its enum.
pub fn fields(ancestry: &Ancestry, targets: &Targets) -> Result<Vec<ParamField>> {
    let mut fields = Vec::new();
    for owner in ancestry.classes() {
        for Annotated { member, annotations } in &owner.fields {
            let Some(param) = jmh::find(annotations, "Param") else { continue };
            let name = member.name;
            owner.name().split('/').chain([name]).try_for_each(check_identifier)?;
            ensure!(!member.flags.contains(AccessFlags::FINAL), "@Param {name} is final");
            let values = match param.get("value").and_then(jmh::strings) {
                Some(values) => values,
                None => enum_constants(FieldType::parse(member.descriptor)?, targets)?,
            };
            fields.push(ParamField { owner: owner.name().to_owned(), name: name.to_owned(), values });
        }
    }
    Ok(fields)
}

fn enum_constants(field_type: FieldType, targets: &Targets) -> Result<Vec<String>> {
    let Some(name) = field_type.class_name() else { return Ok(Vec::new()) };
    let class = if is_in_jdk(name) { targets.jdk.class(name)? } else { targets.find(name)? };
    let Some(class) = class else { return Ok(Vec::new()) };
    let constants = class.file.fields.iter().filter(|field| field.flags.contains(AccessFlags::ENUM));
    Ok(constants.map(|constant| constant.name.to_owned()).collect())
}

/// Fields that share a name are one parameter, with the values of the first that JMH meets. It goes through the `roles`
/// in the order of the source, and through each one's arguments before its receiver.
pub fn values(roles: &[Role]) -> Values {
    let mut values = Values::new();
    for role in roles {
        for index in role.call.states() {
            add_values(&role.states, index, &mut values);
        }
    }
    values
}

/// A state's own fields come before those of the states that its fixtures take.
fn add_values(states: &[State], index: usize, values: &mut Values) {
    for field in &states[index].params {
        values.entry(field.name.clone()).or_insert_with(|| field.values.clone());
    }
    for &dependency in &states[index].dependencies {
        add_values(states, dependency, values);
    }
}
