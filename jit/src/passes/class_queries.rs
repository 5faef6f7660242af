//! Answers questions about classes without a call. Each becomes loads from the class record and a test, and those
//! fold to a constant when the class is known.
//!
//! ```text
//! v1 = call Object.getClass(v0)        if v0 has_class Point …
//! if v1 == Point.class …
//! ```

use super::PassId;
use super::walk::{Rewrite, Walk};
use crate::ir::{ClassInfo, Cond, Lookup, MethodId, Null, Op, Place, Property, Test, Trap, Type, Value};

pub(super) fn fold(walk: &mut Walk, value: Value) -> Option<Rewrite> {
    match walk.graph[value].op {
        Op::Call(method, _) => fold_call(walk, value, method),
        Op::Test(cond) | Op::Guard(cond, _) | Op::Branch(cond) => fold_test(walk, value, cond),
        _ => fold_property(walk, value),
    }
}

/// The methods of `Class` that [`answer`] knows. Each is also the name of its rule.
const QUERIES: [&str; 6] = ["isPrimitive", "isInterface", "isArray", "isInstance", "isAssignableFrom", "cast"];

fn fold_call(walk: &mut Walk, call: Value, method: MethodId) -> Option<Rewrite> {
    let method = walk.view().method(method);
    match &*walk.view().class(method.class).name {
        "java/lang/Object" if method.name == "getClass" => {
            let class = property(walk, Property::ClassOf, walk.graph[call].args[0]);
            Rewrite::use_value("getClass", property(walk, Property::Mirror, class))
        }
        "java/lang/Class" if !method.is_static => {
            let query = QUERIES.into_iter().find(|&query| query == method.name)?;
            let result = answer(walk, call, query)?;
            explain_unknown_class(walk, call);
            Rewrite::use_value(query, result)
        }
        _ => None,
    }
}

/// Says why a query is left to run time, if its receiver is the reason.
fn explain_unknown_class(walk: &mut Walk, call: Value) {
    let receiver = walk.graph[walk.graph[call].args[0]].op;
    let view = walk.graph.view();
    let field = if let Op::Load(Place::Field(field), _) = receiver { Some(view.field(field)) } else { None };
    let reason = || match field {
        Some(field) if !field.is_final => format!("not folded: field {} is not final", field.name),
        Some(field) if !field.is_static => format!("not folded: field {} is not static", field.name),
        _ => "not folded: the class is not known until run time".to_owned(),
    };
    if !receiver.is_constant() {
        walk.context.missed(PassId::ClassQueries, "known-class", walk.graph[call].pos, reason);
    }
}

fn property(walk: &mut Walk, property: Property, owner: Value) -> Value {
    walk.emit(Op::Property(property), property.ty(), &[owner])
}

fn answer(walk: &mut Walk, call: Value, query: &str) -> Option<Value> {
    let args = walk.graph[call].args.clone();
    let record = |walk: &mut Walk, index: usize| property(walk, Property::Mirrored, args[index]);
    let (test, operands) = match query {
        "isPrimitive" | "isInterface" => {
            let class = record(walk, 0);
            let flag = if query == "isPrimitive" { Property::IsPrimitive } else { Property::IsInterface };
            return Some(property(walk, flag, class));
        }
        "isArray" => {
            let class = record(walk, 0);
            (Test::Equal.fails(), [property(walk, Property::Component, class), walk.graph.constant(Type::Class, 0)])
        }
        "isInstance" => (Test::Instance(Null::Fails, Lookup::General).holds(), [args[1], record(walk, 0)]),
        // These two can throw. Once one has, the library's own method does it.
        "isAssignableFrom" | "cast" if walk.graph.has_trapped(walk.graph[call].pos, Trap::Exception) => return None,
        "isAssignableFrom" => {
            let null = walk.graph.constant(Type::Ref, 0);
            let before = walk.graph.state_before(call);
            walk.emit_guard(Test::Equal.fails(), &[args[1], null], Trap::Exception, before);
            (Test::Subtype.holds(), [record(walk, 1), record(walk, 0)])
        }
        "cast" => {
            let class = record(walk, 0);
            let before = walk.graph.state_before(call);
            let passes_cast = Test::Instance(Null::Passes, Lookup::General).holds();
            walk.emit_guard(passes_cast, &[args[1], class], Trap::Exception, before);
            return Some(args[1]);
        }
        _ => return None,
    };
    Some(walk.emit(Op::Test(test), Type::Int, &operands))
}

fn fold_test(walk: &mut Walk, value: Value, cond: Cond) -> Option<Rewrite> {
    let graph = &*walk.graph;
    let op = graph[value].op;
    let [a, b] = [graph[value].args[0], graph[value].args[1]];
    match cond.test {
        Test::Subtype => {
            let holds = graph.view.is_subtype(graph.as_class(a)?, graph.as_class(b)?);
            walk.settle("known-classes", value, holds != cond.negated)
        }
        Test::Equal if graph[a].ty == Type::Class && graph[a].op.is_constant() && graph[b].op.is_constant() => {
            walk.settle("known-classes", value, (a == b) != cond.negated)
        }
        Test::Equal if graph[a].ty == Type::Ref => {
            let class_a = graph.owner(a, Property::Mirror)?;
            if let Some(class_b) = graph.owner(b, Property::Mirror) {
                return Rewrite::turn_into("same-class", op, &[class_a, class_b])
                    .map(|rewrite| rewrite.matching(&[a, b]));
            }
            let object = graph.owner(class_a, Property::ClassOf)?;
            let class = graph.view.mirrored(graph.as_object(b)?)?;
            let exact = op.with_cond(Cond { test: Test::Instance(Null::Impossible, Lookup::Exact), ..cond });
            Rewrite::turn_into("is-class", exact, &[object, walk.graph.class(class)])
                .map(|rewrite| rewrite.matching(&[a, class_a]))
        }
        _ => None,
    }
}

/// Reads a class's properties at compile time.
pub(super) fn fold_property(walk: &mut Walk, value: Value) -> Option<Rewrite> {
    let Op::Property(property) = walk.graph[value].op else { return None };
    let graph = &mut *walk.graph;
    let owner = graph[value].args[0];
    let flag = |is_set: fn(&ClassInfo) -> bool| match graph.as_class(owner) {
        Some(class) => Some(is_set(&graph.view.class(class)).into()),
        // No object's class is primitive, or an interface.
        None => graph.owner(owner, Property::ClassOf).map(|_| 0),
    };
    let known = match property {
        Property::Length => return None,
        Property::IsPrimitive => graph.constant(Type::Int, flag(ClassInfo::is_primitive)?),
        Property::IsInterface => graph.constant(Type::Int, flag(|class| class.is_interface)?),
        Property::ClassOf => graph.class(walk.known.reference(graph, owner).exact_class()?),
        Property::Mirror => graph.object(graph.view.mirror(graph.as_class(owner)?)),
        Property::Mirrored => match graph.as_object(owner) {
            Some(mirror) => graph.class(graph.view.mirrored(mirror)?),
            None => graph.owner(owner, Property::Mirror)?,
        },
        Property::Component => match graph.view().component(graph.as_class(owner)?) {
            Some(component) => graph.class(component),
            None => graph.constant(Type::Class, 0),
        },
    };
    Rewrite::use_value("known-class", known)
}
