//! Which methods a method may have called, directly or through others. A sample holds no stack, so this is read from
//! the calls that have run.
#![expect(clippy::mutable_key_type, reason = "a method is hashed by its address")]

use crease_classfile::MemberRef;
use crease_vm::class::Method;
use crease_vm::code::Inst;
use crease_vm::compiler;
use rustc_hash::{FxHashMap, FxHashSet};

/// A virtual call is taken to reach each of the `hot` methods that has its name and descriptor.
pub(super) fn from(root: &'static Method, hot: &FxHashSet<&'static Method>) -> FxHashSet<&'static Method> {
    let mut namesakes = FxHashMap::<_, Vec<&'static Method>>::default();
    for &method in hot.iter().filter(|method| !method.is_static() && !method.is_constructor()) {
        namesakes.entry((method.name(), method.descriptor())).or_default().push(method);
    }
    let mut reached = FxHashSet::default();
    let mut pending = vec![root];
    while let Some(method) = pending.pop() {
        if !reached.insert(method) {
            continue;
        }
        for callee in calls_of(method) {
            let declared = declarations(callee);
            if declared.iter().all(|method| !method.is_static() && !method.is_private()) {
                pending.extend(namesakes.get(&(callee.name, callee.descriptor)).into_iter().flatten());
            }
            pending.extend(declared);
        }
    }
    reached
}

/// Those that have run.
fn calls_of(method: &'static Method) -> Vec<MemberRef<'static>> {
    let Some((code, profile)) = method.code().zip(method.profile()) else { return Vec::new() };
    let callee = |(inst, pc): (&Inst, u32)| match *inst {
        Inst::Invoke { index, .. } if profile.was_reached(pc) => method.class().constants().member_ref(index).ok(),
        _ => None,
    };
    code.insts.iter().zip(0..).filter_map(callee).collect()
}

/// One for each loaded class of that name. What an interface inherits is not found.
fn declarations(callee: MemberRef) -> Vec<&'static Method> {
    let is_named = |method: &&Method| method.name() == callee.name && method.descriptor() == callee.descriptor;
    let classes = compiler::classes_named(callee.class).into_iter();
    classes.filter_map(|class| class.ancestry().flat_map(|class| class.methods()).find(is_named)).collect()
}
