//! Decides casts, `instanceof` and array-store checks from known classes and earlier tests, and gives the rest the
//! cheapest test that will do. None of those depends on the depth of a class.

use crease_vm::class::Class;
use crease_vm::code::Inst;
use crease_vm::compiler::{Assumption, Trap};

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
    if lookup == Lookup::General
        && let Some(rewrite) = by_profile(walk, value, cond, facts)
    {
        return Some(rewrite);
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

/// Guards what the profile says of a test's operands: no null, one class, an array of just its declared class. The
/// test is then offered again, with more known.
fn by_profile(walk: &mut Walk, value: Value, cond: Cond, facts: RefFacts) -> Option<Rewrite> {
    let node = walk.graph[value].clone();
    if !walk.context.speculate
        || !walk.context.allows("type-checks", "by-profile")
        || walk.graph.has_trapped(node.pos, Trap::TypeProfile)
    {
        return None;
    }
    let (object, has_class) = (node.args[0], Test::Instance(Null::Impossible, Lookup::Exact).holds());
    let seen = walk.graph.method_at(node.pos).profile()?.types(node.pos.pc);
    let &(class, _) = seen.classes.first()?;
    let state = node.state.or(walk.graph.states_before.get(&value).copied())?;
    if let Inst::ArrayStore { .. } = walk.graph.inst_at(node.pos) {
        let array = walk.graph.owner(walk.graph.owner(node.args[1], Property::Component)?, Property::ClassOf)?;
        let declared = walk
            .known
            .reference(walk.graph, array)
            .class
            .filter(|class| class.is_array())
            .unwrap_or(crease_vm::core().object_array);
        let [args, component] =
            [[array, walk.graph.class(declared)], [object, walk.graph.class(declared.component()?)]];
        walk.emit_guard(has_class, &args, Trap::TypeProfile, state);
        return Rewrite::turn_into("by-profile", node.op, &component);
    }
    let target = walk.graph.as_class(node.args[1])?;
    // A probe costs one load more than a known class does, and an exact test none.
    let has_one_class = seen.classes.len() == 1
        && seen.others == 0
        && !target.is_final()
        && !target.is_leaf()
        && decide(facts, class, Lookup::Exact).is_none();
    let (cond, args) = match (facts.non_null || matches!(cond.test, Test::Instance(Null::Impossible, _)), seen.nulls) {
        (false, 0) => (Test::Equal.fails(), [object, walk.graph.constant(Type::Ref, 0)]),
        (true, _) if has_one_class => (has_class, [object, walk.graph.class(class)]),
        _ => return None,
    };
    walk.emit_guard(cond, &args, Trap::TypeProfile, state);
    let now = walk.known.reference(walk.graph, object);
    Rewrite::turn_into("by-profile", node.op, &node.args)
        .filter(|_| (now.non_null, now.exact) != (facts.non_null, facts.exact))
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
