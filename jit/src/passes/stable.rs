//! Reads at compile time what cannot change in a constant object: trusted final fields, the fields and arrays that the
//! JDK marks `@Stable`, and an array's length. A call site's target counts too, until it is changed.
//! Method handles, var handles and lambdas are made of little else.
//!
//! ```text
//! v1 = load <Lambda>.captured        return 42
//! return v1
//! ```

use crease_classfile::BasicType;

use super::PassId;
use super::walk::{Rewrite, Walk};
use crate::ir::{Assumption, Constant, FieldId, ObjectId, Op, Place, Property, Value, View};

/// The default value, which a stable field or element may still leave.
const UNSET: Constant = Constant::Bits(0);

struct Known {
    rule: &'static str,
    constant: Constant,
    /// If it is an array, to how many dimensions its elements are stable too.
    stable_dimensions: usize,
}

pub(super) fn fold(walk: &mut Walk, value: Value) -> Option<Rewrite> {
    let node = &walk.graph[value];
    let view = walk.view();
    let holder = node.args.first().and_then(|&holder| walk.graph.as_object(holder));
    let known = match node.op {
        Op::Property(Property::Length) => {
            let length = view.array_length(holder?)?;
            Known { rule: "array-length", constant: Constant::Bits(length.into()), stable_dimensions: 0 }
        }
        Op::Load(Place::Field(field), _) if node.args.is_empty() => static_field(view, field)?,
        Op::Load(Place::Field(field), _) if holder.is_some() && is_call_site_target(view, field) => {
            call_site_target(walk, holder?)?
        }
        Op::Load(Place::Field(field), _) => instance_field(view, holder?, field)?,
        Op::Load(Place::Element(ty), _) => {
            let dimensions = walk.context.stable_arrays.get(&node.args[0])?;
            let index = u32::try_from(walk.graph.as_constant(node.args[1])?).ok()?;
            let constant = view.element(holder?, index).filter(|&constant| constant != UNSET)?;
            let stable_dimensions = if ty == BasicType::Reference { dimensions - 1 } else { 0 };
            Known { rule: "stable-element", constant, stable_dimensions }
        }
        Op::Mismatch => first_difference(walk, value)?,
        _ => return None,
    };
    let constant = walk.graph.embed(node.ty, known.constant);
    if known.stable_dimensions > 0 {
        walk.context.stable_arrays.insert(constant, known.stable_dimensions);
    }
    Rewrite::use_value(known.rule, constant)
}

fn first_difference(walk: &Walk, mismatch: Value) -> Option<Known> {
    const MAX_LENGTH: i64 = 64;
    let args = &walk.graph[mismatch].args;
    let stable = |array: Value| walk.graph.as_object(array).filter(|_| walk.context.stable_arrays.contains_key(&array));
    let (one, other) = stable(args[0]).zip(stable(args[1]))?;
    let count = walk.graph.as_constant(args[2]).filter(|count| (0..=MAX_LENGTH).contains(count))? as u32;
    // Only strings are compared so, and their bytes are final even where they are 0.
    let differs = |&index: &u32| walk.view().element(one, index) != walk.view().element(other, index);
    let first = (0..count).find(differs).unwrap_or(count);
    Some(Known { rule: "stable-texts", constant: Constant::Bits(first.into()), stable_dimensions: 0 })
}

fn is_call_site_target(view: &dyn View, field: FieldId) -> bool {
    let info = view.field(field);
    info.name == "target" && view.class(info.class).name == "java/lang/invoke/CallSite"
}

fn call_site_target(walk: &Walk, site: ObjectId) -> Option<Known> {
    const RULE: &str = "call-site";
    let target = walk.view().call_site_target(site).filter(|_| walk.context.allows(PassId::Stable, RULE))?;
    walk.view().assume(Assumption::CallSiteTarget(site));
    Some(Known { rule: RULE, constant: Constant::Object(target), stable_dimensions: 0 })
}

fn static_field(view: &dyn View, field: FieldId) -> Option<Known> {
    if !view.field(field).is_final || !view.is_stable(field) {
        return None;
    }
    Some(stable_field(view, field, view.static_value(field)?))
}

fn instance_field(view: &dyn View, holder: ObjectId, field: FieldId) -> Option<Known> {
    let info = view.field(field);
    if view.is_stable(field) {
        let constant = view.field_value(holder, field).filter(|&constant| info.is_immutable || constant != UNSET)?;
        return Some(stable_field(view, field, constant));
    }
    // The VM sets a mirror's component type, once.
    let is_component_type = info.name == "componentType" && view.mirrored(holder).is_some();
    if !info.is_immutable && !is_component_type {
        return None;
    }
    Some(Known { rule: "final-field", constant: view.field_value(holder, field)?, stable_dimensions: 0 })
}

/// The promise reaches as deep as the field's declared type does.
fn stable_field(view: &dyn View, field: FieldId, constant: Constant) -> Known {
    let stable_dimensions = view.field(field).descriptor.bytes().take_while(|&letter| letter == b'[').count();
    Known { rule: "stable-field", constant, stable_dimensions }
}
