//! The running VM, as one compilation sees it.
//!
//! A [`Window`] gives the VM's classes, methods, fields and objects their ids, and answers for them: the optimiser's
//! questions in [`view`], the back end's in [`addresses`], and a dump's in [`sources`]. It remembers every answer that
//! the VM could change, and what the code comes to depend on. [`metadata`] then describes the code to the VM.

mod addresses;
mod ids;
#[allow(unsafe_code)]
mod kept;
mod links;
mod metadata;
pub(crate) mod names;
mod profile;
mod sources;
mod view;

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

use crease_vm::class::{CallTarget, Class, Field, Method};
use crease_vm::compiler::{self, ObjectConstant};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{
    Assumption, ClassId, ClassInfo, Constant, Dispatch, FieldId, FieldInfo, MethodId, MethodInfo, ObjectId, Receivers,
    Site, TypeProfile, View,
};
use ids::Numbering;
pub(crate) use ids::{dispatch_of, vm_trap};
pub(crate) use kept::KeptWindow;
pub(crate) use profile::Profile;

#[derive(Default)]
pub(crate) struct Window {
    classes: Numbering<&'static Class, Rc<ClassInfo>>,
    methods: Numbering<&'static Method, Rc<MethodInfo>>,
    fields: Numbering<&'static Field, Rc<FieldInfo>>,
    objects: Numbering<ObjectConstant, ClassId>,
    answers: Answers,
    dependencies: RefCell<Dependencies>,
    local_variables: sources::LocalVariables,
}

/// The answers that the VM could change, or that are slow to find.
#[derive(Default)]
struct Answers {
    instance_fields: Memo<ClassId, Rc<[FieldId]>>,
    has_wide_references: Memo<(), bool>,
    is_stable: Memo<FieldId, bool>,
    is_initialised: Memo<ClassId, bool>,
    boot_class: Memo<&'static str, Option<ClassId>>,
    declared_class: Memo<FieldId, Option<ClassId>>,
    array_of: Memo<ClassId, Option<ClassId>>,
    native_address: Memo<MethodId, Option<usize>>,
    is_leaf: Memo<ClassId, bool>,
    is_overridden: Memo<MethodId, bool>,
    only_implementor: Memo<ClassId, Option<ClassId>>,
    field_value: Memo<(ObjectId, FieldId), Option<Constant>>,
    element: Memo<(ObjectId, u32), Option<Constant>>,
    static_value: Memo<FieldId, Option<Constant>>,
    literal: Memo<(ClassId, u16), Option<Constant>>,
    box_cache: Memo<MethodId, Option<ObjectId>>,
    linker_target: Memo<(MethodId, ObjectId), Option<(MethodId, Dispatch)>>,
    profile: Memo<MethodId, Option<Rc<Profile>>>,
    type_profile: Memo<Site, TypeProfile>,
    receivers: Memo<Vec<Site>, Receivers>,
    wants_samples: Memo<Vec<Site>, bool>,
    call_site: Memo<ObjectId, Option<(ObjectConstant, compiler::Assumption)>>,
    compiled_size: Memo<MethodId, Option<usize>>,
    linked_class: Memo<(ClassId, u16), Option<&'static Class>>,
    linked_field: Memo<Site, Option<&'static Field>>,
    linked_call: Memo<Site, Option<CallTarget>>,
    /// By the address of its root.
    appendix: Memo<u32, ObjectId>,
}

/// What must stay true, or stay loaded, for as long as the code can run.
#[derive(Default)]
struct Dependencies {
    assumptions: Vec<Assumption>,
    /// Those whose addresses are in the code, or in what describes its frames.
    classes: FxHashSet<ClassId>,
    methods: FxHashSet<MethodId>,
    objects: FxHashSet<ObjectId>,
}

impl Window {
    /// A sorted line for each thing that the code depends on.
    pub fn describe_dependencies(&self) -> Vec<String> {
        let view: &dyn View = self;
        let dependencies = self.dependencies.borrow();
        let mut lines: Vec<String> =
            dependencies.assumptions.iter().map(|&it| format!("assumes that {}", view.assumption_text(it))).collect();
        lines.extend(dependencies.classes.iter().map(|&class| format!("embeds class {}", view.class_name(class))));
        lines.extend(dependencies.methods.iter().map(|&method| format!("embeds method {}", view.method_name(method))));
        lines.extend(dependencies.objects.iter().map(|&object| format!("embeds object {}", view.object_name(object))));
        lines.sort_unstable();
        lines
    }
}

/// The first answer to each question of one kind.
struct Memo<Q, A>(RefCell<FxHashMap<Q, A>>);

impl<Q, A> Default for Memo<Q, A> {
    fn default() -> Self {
        Memo(RefCell::default())
    }
}

impl<Q: Eq + Hash, A: Clone> Memo<Q, A> {
    fn get(&self, question: Q, ask: impl FnOnce() -> A) -> A {
        if let Some(known) = self.0.borrow().get(&question) {
            return known.clone();
        }
        let answer = ask();
        self.0.borrow_mut().insert(question, answer.clone());
        answer
    }
}

#[cfg(test)]
mod tests {
    use super::Memo;

    #[test]
    fn the_first_answer_stands() {
        let is_initialised = Memo::default();
        assert!(!is_initialised.get("A", || false));
        assert!(!is_initialised.get("A", || true));
        assert!(is_initialised.get("B", || true));
    }
}
