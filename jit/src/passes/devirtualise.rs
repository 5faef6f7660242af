//! Makes a virtual or interface call direct: for certain, if the receiver's class is known; until a class is loaded
//! that says otherwise; or behind a test of the classes that the profile shows.
//!
//! ```text
//! v1 = call_virtual Shape.area(v0)        guard v0 has_class Circle
//!                                         v1 = call Circle.area(v0)
//! ```

use super::type_checks::{self, HAS_CLASS};
use super::walk::{Expansion, Rewrite, Walk};
use crate::ir::{Assumption, ClassId, Dispatch, Lookup, MethodId, Null, Op, Receivers, Test, Trap, Value, View};

/// The share of the remaining calls that makes a class worth a test of its own.
const WORTHWHILE_SHARE: f32 = 0.4;
/// Classes that a call has had may well come back. A guard against them pays only in a loop that runs this often for
/// each call of the method, where the call that a test would leave gets in the way of the loop passes.
const LONG_LOOP: f32 = 32.0;

pub(super) fn fold(walk: &mut Walk, call: Value) -> Option<Rewrite> {
    let Op::Call(method, Dispatch::Virtual | Dispatch::Interface) = walk.graph[call].op else { return None };
    let facts = walk.known.reference(walk.graph, walk.graph[call].args[0]);
    if facts.null {
        return None;
    }
    let view = walk.view();
    // Every array has the methods of `Object`.
    if let Some(class) = facts.class.filter(|&class| facts.exact || view.class(class).is_array()) {
        return direct("exact-class", walk, call, view.select(class, method)?);
    }
    let declarer = view.method(method).class;
    let says_more = |&class: &ClassId| !view.class(class).is_interface && view.is_subtype(class, declarer);
    let base = facts.class.filter(says_more).unwrap_or(declarer);
    if let Some(target) = only_target(view, base, method) {
        view.assume(Assumption::NotOverridden(target));
        return direct("not-overridden", walk, call, target);
    }
    by_profile(walk, call, method).or_else(|| by_implementor(walk, call, method))
}

fn direct(rule: &'static str, walk: &Walk, call: Value, target: MethodId) -> Option<Rewrite> {
    Rewrite::turn_into(rule, Op::Call(target, Dispatch::Direct), &walk.graph[call].args)
}

/// What every loaded subclass of `base` runs.
fn only_target(view: &dyn View, base: ClassId, method: MethodId) -> Option<MethodId> {
    if view.class(base).is_interface {
        return None;
    }
    let target = view.select(base, method)?;
    let info = view.method(target);
    // Only a class's own declaration is told when a subclass overrides it.
    let is_tracked = info.is_declared && !view.class(info.class).is_interface;
    (is_tracked && !info.is_abstract && !view.is_overridden(target)).then_some(target)
}

fn by_implementor(walk: &mut Walk, call: Value, method: MethodId) -> Option<Rewrite> {
    let view = walk.view();
    let interface = view.method(method).class;
    if !view.class(interface).is_interface || walk.graph.has_trapped(walk.graph[call].pos, Trap::Exception) {
        return None;
    }
    let class = view.only_implementor(interface)?;
    let target = only_target(view, class, method)?;
    view.assume(Assumption::OnlyImplementor { interface, class });
    view.assume(Assumption::NotOverridden(target));
    // Nothing has checked that the receiver implements the interface.
    guard_receiver(walk, call, Test::Instance(Null::Impossible, Lookup::General), class, Trap::Exception);
    direct("only-implementor", walk, call, target)
}

fn guard_receiver(walk: &mut Walk, call: Value, test: Test, class: ClassId, trap: Trap) {
    let args = [walk.graph[call].args[0], walk.graph.class(class)];
    let before = walk.graph.state_before(call);
    walk.emit_guard(test.holds(), &args, trap, before);
}

/// Takes one class at a time. The call that is left for the others comes here again, knowing what it is not.
fn by_profile(walk: &mut Walk, call: Value, method: MethodId) -> Option<Rewrite> {
    if !walk.context.speculate {
        return None;
    }
    let pos = walk.graph[call].pos;
    let receiver = walk.graph[call].args[0];
    let Receivers { profile: mut seen, may_bet, has_had_others } = walk.view().receivers(&walk.graph.sites(pos));
    let facts = walk.known.reference(walk.graph, receiver);
    seen.classes.retain(|&mut (class, _)| {
        let tested = walk.known.outcome(HAS_CLASS, receiver, walk.graph.class(class));
        tested.or(type_checks::decide(walk.view(), facts, class, Lookup::Exact)) != Some(false)
    });
    let &(class, count) = seen.classes.first()?;
    let target = walk.view().select(class, method)?;
    let is_worth_the_risk = !has_had_others || walk.frequency() >= LONG_LOOP;
    if seen.classes.len() == 1 && seen.others == 0 && may_bet && is_worth_the_risk {
        guard_receiver(walk, call, HAS_CLASS, class, Trap::TypeProfile);
        return direct("profiled-class", walk, call, target);
    }
    let total = seen.others as f32 + seen.classes.iter().map(|&(_, count)| count as f32).sum::<f32>();
    let share = (count as f32 + 0.5) / (total + 1.0);
    let dispatched = walk.graph[call].op;
    let mut code = Expansion::of(walk, call).filter(|_| share >= WORTHWHILE_SHARE)?;
    let args = [receiver, code.graph().class(class)];
    code.result_if(HAS_CLASS.holds(), &args, share, |code| {
        code.anchor();
        code.call(Op::Call(target, Dispatch::Direct))
    });
    code.anchor();
    let result = code.call(dispatched);
    code.finish("frequent-class", result, |graph| {
        format!("call {} if it is a {}", graph.view().method_name(target), graph.view().class_name(class))
    })
}
