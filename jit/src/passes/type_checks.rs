//! Decides casts, `instanceof` and array-store checks from known classes and earlier tests, and gives the rest the
//! cheapest test that will do. None of those depends on the depth of a class.
//!
//! ```text
//! guard v0 instanceof Circle        guard v0 has_class Circle, while Circle has no subclass
//! v1 = v0 instanceof Shape          v1 = 1
//! ```

use super::walk::{Rewrite, Walk};
use super::{PassId, class_queries};
use crate::ir::{
    Assumption, ClassId, Cond, Instruction, KnownClass, Lookup, Null, Op, Place, Property, RefFacts, StateId, Test,
    Trap, Type, Value, View,
};

pub(super) const HAS_CLASS: Test = Test::Instance(Null::Impossible, Lookup::Exact);
const MOST_NULLS_PER_OBJECT: u32 = 4;

pub(super) fn fold(walk: &mut Walk, value: Value) -> Option<Rewrite> {
    let node = &walk.graph[value];
    let Some(cond @ Cond { test: Test::Instance(null, lookup), .. }) = node.op.cond() else {
        return class_queries::fold_property(walk, value);
    };
    let op = node.op;
    let [object, target] = [node.args[0], node.args[1]];
    let facts = walk.known.reference(walk.graph, object);
    if facts.null {
        return walk.settle("null-object", value, (null == Null::Passes) != cond.negated);
    }
    let class = walk.graph.as_class(target);
    let by_class =
        class.and_then(|class| decide(walk.view(), facts, class, lookup)).map(|outcome| ("known-class", outcome));
    let known = by_class
        .or_else(|| walk.known.outcome(cond.test, object, target).map(|outcome| ("tested-above", outcome)))
        .or_else(|| is_element_of(walk, object, target).then_some(("own-element", true)));
    if let Some((rule, outcome)) = known {
        let null_differs = null == if outcome { Null::Fails } else { Null::Passes };
        if facts.non_null || !null_differs {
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
        Some(class) if walk.view().class(class).is_final => ("final-class", Lookup::Exact),
        Some(class) if walk.view().is_leaf(class) => {
            walk.view().assume(Assumption::LeafClass(class));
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
        || !walk.context.allows(PassId::TypeChecks, "by-profile")
        || walk.graph.has_trapped(node.pos, Trap::TypeProfile)
    {
        return None;
    }
    let object = node.args[0];
    let site = walk.graph.site(node.pos);
    let seen = walk.view().type_profile(site);
    let &(class, count) = seen.classes.first()?;
    let state = node.state.or(walk.graph.states_before.get(&value).copied())?;
    if walk.view().instruction(site) == Instruction::ArrayStore {
        return guard_declared_array(walk, value, state);
    }
    let target = walk.graph.as_class(node.args[1])?;
    // A probe costs one load more than a known class does, and an exact test none.
    let has_one_class = seen.classes.len() == 1
        && seen.others == 0
        && !walk.view().class(target).is_final
        && !walk.view().is_leaf(target)
        && decide(walk.view(), facts, class, Lookup::Exact).is_none();
    let (cond, args) = match (facts.non_null || matches!(cond.test, Test::Instance(Null::Impossible, _)), seen.nulls) {
        (false, 0) => (Test::Equal.fails(), [object, walk.graph.constant(Type::Ref, 0)]),
        (true, _) if has_one_class => (HAS_CLASS.holds(), [object, walk.graph.class(class)]),
        // A few objects among many nulls say little of those to come.
        (false, nulls) if has_one_class && count >= nulls / MOST_NULLS_PER_OBJECT => {
            (Test::Instance(Null::Passes, Lookup::Exact).holds(), [object, walk.graph.class(class)])
        }
        _ => return None,
    };
    walk.emit_guard(cond, &args, Trap::TypeProfile, state);
    let now = walk.known.reference(walk.graph, object);
    Rewrite::turn_into("by-profile", node.op, &node.args)
        .filter(|_| (now.non_null, now.exact) != (facts.non_null, facts.exact))
}

/// Guards that the array of a store check is of just its declared class, which makes the element's class a constant.
fn guard_declared_array(walk: &mut Walk, check: Value, state: StateId) -> Option<Rewrite> {
    let graph = &mut *walk.graph;
    let [stored, target] = [graph[check].args[0], graph[check].args[1]];
    let array = graph.owner(graph.owner(target, Property::Component)?, Property::ClassOf)?;
    let view = graph.view();
    let known = walk.known.reference(graph, array).class.filter(|&class| view.class(class).is_array());
    let declared = known.unwrap_or(view.known_class(KnownClass::ObjectArray));
    let component = view.component(declared)?;
    let [declared, component] = [declared, component].map(|class| graph.class(class));
    walk.emit_guard(HAS_CLASS.holds(), &[array, declared], Trap::TypeProfile, state);
    Rewrite::turn_into("by-profile", walk.graph[check].op, &[stored, component])
}

/// The outcome for an object that is not null.
pub(super) fn decide(view: &dyn View, facts: RefFacts, target: ClassId, lookup: Lookup) -> Option<bool> {
    let info = view.class(target);
    let is_object = info.superclass.is_none() && !info.is_primitive();
    if lookup != Lookup::Exact && is_object {
        return Some(true);
    }
    let known = facts.class?;
    if lookup == Lookup::Exact {
        return if facts.exact { Some(known == target) } else { (!view.is_subtype(target, known)).then_some(false) };
    }
    let is_subtype = view.is_subtype(known, target);
    if facts.exact || is_subtype {
        return Some(is_subtype);
    }
    // Two unrelated types have an instance in common only through an interface.
    let may_overlap =
        view.is_subtype(target, known) || view.is_interface_based(known) || view.is_interface_based(target);
    (!may_overlap).then_some(false)
}

/// Whether `object` came out of the array whose component class is `target`.
fn is_element_of(walk: &Walk, object: Value, target: Value) -> bool {
    let array =
        walk.graph.owner(target, Property::Component).and_then(|class| walk.graph.owner(class, Property::ClassOf));
    matches!(walk.graph[object].op, Op::Load(Place::Element(_), _)) && array == Some(walk.graph[object].args[0])
}
