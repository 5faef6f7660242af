//! Makes a virtual or interface call direct: for certain, if the receiver's class is known; until a class is loaded
//! that says otherwise; or behind a test of the classes that the profile shows.

use crease_vm::class::{Class, Dispatch, Method};
use crease_vm::compiler::{Assumption, Trap};

use super::type_checks;
use super::walk::{Expansion, Rewrite, Walk};
use crate::ir::{Lookup, Null, Op, Test, Value, class_name, method_name};

/// The share of the remaining calls that makes a class worth a test of its own.
const WORTHWHILE_SHARE: f32 = 0.4;

const HAS_CLASS: Test = Test::Instance(Null::Impossible, Lookup::Exact);

pub(super) fn fold(walk: &mut Walk, call: Value) -> Option<Rewrite> {
    let Op::Call(method, Dispatch::Virtual(_) | Dispatch::Interface(_)) = walk.graph[call].op else { return None };
    let facts = walk.known.reference(walk.graph, walk.graph[call].args[0]);
    if facts.null {
        return None;
    }
    // Every array has the methods of `Object`.
    if let Some(class) = facts.class.filter(|class| facts.exact || class.is_array()) {
        return direct("exact-class", walk, call, class.select(method)?);
    }
    let base = facts
        .class
        .filter(|class| !class.is_interface() && class.is_subtype_of(method.class()))
        .unwrap_or(method.class());
    if let Some(target) = only_target(base, method) {
        walk.context.assume(Assumption::NotOverridden(target));
        return direct("not-overridden", walk, call, target);
    }
    by_profile(walk, call, method).or_else(|| by_implementor(walk, call, method))
}

fn direct(rule: &'static str, walk: &Walk, call: Value, target: &'static Method) -> Option<Rewrite> {
    Rewrite::turn_into(rule, Op::Call(target, Dispatch::Direct), &walk.graph[call].args)
}

/// What every loaded subclass of `base` runs.
fn only_target(base: &'static Class, method: &'static Method) -> Option<&'static Method> {
    let target = Some(base).filter(|base| !base.is_interface())?.select(method)?;
    // Only a class's own declaration is told when a subclass overrides it.
    let is_tracked = target.member().is_some() && !target.class().is_interface();
    (is_tracked && !target.is_abstract() && !target.is_overridden()).then_some(target)
}

fn by_implementor(walk: &mut Walk, call: Value, method: &'static Method) -> Option<Rewrite> {
    let interface = Some(method.class()).filter(|class| class.is_interface())?;
    let class =
        interface.only_implementor().filter(|_| !walk.graph.has_trapped(walk.graph[call].pos, Trap::Exception))?;
    let target = only_target(class, method)?;
    walk.context.assume(Assumption::OnlyImplementor { interface, class });
    walk.context.assume(Assumption::NotOverridden(target));
    // Nothing has checked that the receiver implements the interface.
    guard_receiver(walk, call, Test::Instance(Null::Impossible, Lookup::General), class, Trap::Exception);
    direct("only-implementor", walk, call, target)
}

fn guard_receiver(walk: &mut Walk, call: Value, test: Test, class: &'static Class, trap: Trap) {
    let (args, before) = ([walk.graph[call].args[0], walk.graph.class(class)], walk.graph.state_before(call));
    walk.emit_guard(test.holds(), &args, trap, before);
}

/// Takes one class at a time. The call that is left for the others comes here again, knowing what it is not.
fn by_profile(walk: &mut Walk, call: Value, method: &'static Method) -> Option<Rewrite> {
    let (pos, receiver) = (walk.graph[call].pos, walk.graph[call].args[0]);
    let mut seen = walk.graph.method_at(pos).profile().filter(|_| walk.context.speculate)?.types(pos.pc);
    let facts = walk.known.reference(walk.graph, receiver);
    seen.classes.retain(|&(class, _)| {
        let tested = walk.known.outcome(HAS_CLASS, receiver, walk.graph.class(class));
        tested.or(type_checks::decide(facts, class, Lookup::Exact)) != Some(false)
    });
    let &(class, count) = seen.classes.first()?;
    let target = class.select(method)?;
    let total = seen.others as f32 + seen.classes.iter().map(|row| row.1 as f32).sum::<f32>();
    if seen.classes.len() == 1 && seen.others == 0 && !walk.graph.has_trapped(pos, Trap::TypeProfile) {
        guard_receiver(walk, call, HAS_CLASS, class, Trap::TypeProfile);
        return direct("profiled-class", walk, call, target);
    }
    let share = (count as f32 + 0.5) / (total + 1.0);
    let other = walk.graph[call].op;
    let mut code = Expansion::of(walk, call).filter(|_| share >= WORTHWHILE_SHARE)?;
    let args = [receiver, code.graph().class(class)];
    code.result_if(HAS_CLASS.holds(), &args, share, |code| code.call(Op::Call(target, Dispatch::Direct)));
    let result = code.call(other);
    code.finish("frequent-class", result, |_| format!("call {} if it is a {}", method_name(target), class_name(class)))
}
