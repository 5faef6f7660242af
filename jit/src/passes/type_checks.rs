//! Decides casts, `instanceof` and array-store checks from known classes and earlier tests, and gives the rest the
//! cheapest test that will do. None of those depends on the depth of a class.

use crease_vm::class::Class;
use crease_vm::compiler::Assumption;

use super::class_queries;
use super::walk::{Rewrite, Walk};
use crate::ir::{Cond, Lookup, Null, Op, Place, Property, RefFacts, Test, Type, Value};

pub(super) fn fold(walk: &mut Walk, value: Value) -> Option<Rewrite> {
    let node = &walk.graph[value];
    let Some(cond @ Cond { test: Test::Instance(null, lookup), .. }) = node.op.cond() else {
        return class_queries::fold_property(walk, value);
    };
    let (op, object, target) = (node.op, node.args[0], node.args[1]);
    let facts = walk.known.reference(walk.graph, object);
    if facts.null {
        return walk.settle("null-object", value, (null == Null::Passes) != cond.negated);
    }
    let class = walk.graph.as_class(target);
    let by_class = class.and_then(|class| decide(facts, class, lookup)).map(|outcome| ("known-class", outcome));
    let known = by_class
        .or_else(|| walk.known.outcome(cond.test, object, target).map(|outcome| ("tested-above", outcome)))
        .or_else(|| is_element_of(walk, object, target).then_some(("own-element", true)));
    if let Some((rule, outcome)) = known {
        if facts.non_null || null != if outcome { Null::Fails } else { Null::Passes } {
            return walk.settle(rule, value, outcome != cond.negated);
        }
        let is_null = Test::Equal.holds().negate_if(outcome != cond.negated);
        return Rewrite::turn_into(rule, op.with_cond(is_null), &[object, walk.graph.constant(Type::Ref, 0)]);
    }
    let (rule, lookup) = match class.filter(|_| lookup == Lookup::General) {
        Some(class) if class.is_final() => ("final-class", Lookup::Exact),
        Some(class) if class.is_leaf() => {
            walk.context.assume(Assumption::LeafClass(class));
            ("leaf-class", Lookup::Exact)
        }
        Some(_) => ("one-probe", Lookup::Probe),
        None if facts.non_null && null != Null::Impossible => ("not-null", lookup),
        None => return None,
    };
    let test = Test::Instance(if facts.non_null { Null::Impossible } else { null }, lookup);
    Rewrite::turn_into(rule, op.with_cond(Cond { test, ..cond }), &[object, target])
}

/// The outcome for an object that is not null.
pub(super) fn decide(facts: RefFacts, target: &'static Class, lookup: Lookup) -> Option<bool> {
    if lookup != Lookup::Exact && target.superclass().is_none() && !target.is_primitive() {
        return Some(true);
    }
    let known = facts.class?;
    if lookup == Lookup::Exact {
        return if facts.exact { Some(known == target) } else { (!target.is_subtype_of(known)).then_some(false) };
    }
    if facts.exact || known.is_subtype_of(target) {
        return Some(known.is_subtype_of(target));
    }
    // Two unrelated types have an instance in common only through an interface.
    let is_interface = |class: &Class| class.element().is_interface();
    (!target.is_subtype_of(known) && !is_interface(known) && !is_interface(target)).then_some(false)
}

/// Whether `object` came out of the array whose component class is `target`.
fn is_element_of(walk: &Walk, object: Value, target: Value) -> bool {
    let array =
        walk.graph.owner(target, Property::Component).and_then(|class| walk.graph.owner(class, Property::ClassOf));
    matches!(walk.graph[object].op, Op::Load(Place::Element(_))) && array == Some(walk.graph[object].args[0])
}
