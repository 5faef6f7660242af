//! Reads at compile time what cannot change in a constant object: trusted final fields, the fields and arrays that the
//! JDK marks `@Stable`, and an array's length. Method handles, var handles and lambdas are made of little else.

use crease_classfile::BasicType;
use crease_vm::compiler::Constant;

use super::walk::{Rewrite, Walk};
use crate::ir::{Op, Place, Property, Value};

pub(super) fn fold(walk: &mut Walk, value: Value) -> Option<Rewrite> {
    let node = &walk.graph[value];
    let holder = node.args.first().and_then(|&holder| walk.graph.as_object(holder));
    let is_set = |constant: &Constant| *constant != Constant::Bits(0);
    let (rule, constant, holds_stable) = match node.op {
        Op::Property(Property::Length) => ("array-length", Constant::Bits(holder?.array_length()?.into()), false),
        Op::Load(Place::Field(field)) if field.is_static() => {
            let constant = (field.is_stable() && field.is_final()).then(|| Constant::of_static(field))??;
            ("stable-field", constant, true)
        }
        Op::Load(Place::Field(field)) => match holder? {
            holder if field.is_stable() => {
                ("stable-field", holder.field(field).filter(|constant| field.is_immutable() || is_set(constant))?, true)
            }
            holder if field.is_immutable() => ("final-field", holder.field(field)?, false),
            // The VM sets it, once.
            holder if field.name() == "componentType" && holder.mirrored_class().is_some() => {
                ("final-field", holder.field(field)?, false)
            }
            _ => return None,
        },
        Op::Load(Place::Element(ty)) if walk.context.stable_arrays.contains_key(&node.args[0]) => {
            let index = u32::try_from(walk.graph.as_constant(node.args[1])?).ok()?;
            let depth = walk.context.stable_arrays[&node.args[0]];
            ("stable-element", holder?.element(index).filter(is_set)?, ty == BasicType::Reference && depth > 1)
        }
        _ => return None,
    };
    // The promise reaches as deep as the field's declared type does.
    let depth = match node.op {
        Op::Load(Place::Field(field)) => field.descriptor().bytes().take_while(|&letter| letter == b'[').count(),
        _ if holds_stable => walk.context.stable_arrays[&node.args[0]] - 1,
        _ => 0,
    };
    let constant = walk.graph.embed(node.ty, constant);
    if holds_stable && depth > 0 {
        walk.context.stable_arrays.insert(constant, depth);
    }
    Rewrite::use_value(rule, constant)
}
