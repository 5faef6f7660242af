//! From the VM's terms to the IR's, and back.

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

use cranelift_entity::EntityRef;
use crease_vm::class::{self, Class, Field, Hints, Method};
use crease_vm::compiler::{self, ObjectConstant};
use rustc_hash::FxHashMap;

use super::Window;
use crate::ir::{
    ClassId, ClassInfo, Constant, Dispatch, FieldId, FieldInfo, Linker, MethodId, MethodInfo, ObjectId, Site, Trap,
    TypeProfile, is_boxing,
};

/// Numbers things as they are met, and keeps a description of each.
pub(super) struct Numbering<T, D> {
    numbers: RefCell<FxHashMap<T, usize>>,
    entries: RefCell<Vec<(T, D)>>,
}

impl<T, D> Default for Numbering<T, D> {
    fn default() -> Self {
        Numbering { numbers: RefCell::default(), entries: RefCell::default() }
    }
}

impl<T: Copy + Eq + Hash, D: Clone> Numbering<T, D> {
    /// `describe` may number other things, such as a superclass.
    fn number(&self, thing: T, describe: impl FnOnce() -> D) -> usize {
        if let Some(&number) = self.numbers.borrow().get(&thing) {
            return number;
        }
        let description = describe();
        let mut entries = self.entries.borrow_mut();
        let number = entries.len();
        entries.push((thing, description));
        self.numbers.borrow_mut().insert(thing, number);
        number
    }

    fn thing(&self, number: usize) -> T {
        self.entries.borrow()[number].0
    }

    pub fn description(&self, number: usize) -> D {
        self.entries.borrow()[number].1.clone()
    }
}

impl Window {
    pub fn class_id(&self, class: &'static Class) -> ClassId {
        let describe = || {
            Rc::new(ClassInfo {
                name: class.name().into(),
                basic_type: class.basic_type(),
                superclass: class.superclass().map(|superclass| self.class_id(superclass)),
                component: class.component().map(|component| self.class_id(component)),
                instance_size: class.inline_instance_size(),
                is_interface: class.is_interface(),
                is_final: class.is_final(),
                is_hidden: class.is_hidden(),
                is_boot: class.is_boot(),
            })
        };
        ClassId::new(self.classes.number(class, describe))
    }

    pub fn method_id(&self, method: &'static Method) -> MethodId {
        let describe = || {
            let hints = method.hints();
            let linker = |linker| if linker == class::Linker::InvokeBasic { Linker::Handle } else { Linker::Member };
            let is_downcall = method.member().is_none() && method.name() == "linkToNative";
            Rc::new(MethodInfo {
                class: self.class_id(method.class()),
                name: method.name().into(),
                descriptor: method.descriptor().into(),
                parameters: method.parameters().iter().map(|&kind| kind.into()).collect(),
                result: method.return_type().into(),
                is_static: method.is_static(),
                is_native: method.is_native(),
                is_abstract: method.is_abstract(),
                is_declared: method.member().is_some(),
                is_boxing: is_boxing(method.class().name(), method.name(), method.descriptor()),
                forces_inlining: hints.contains(Hints::FORCE_INLINE),
                forbids_inlining: hints.contains(Hints::DONT_INLINE),
                changes_thread: hints.contains(Hints::CHANGES_THREAD),
                is_lambda_form: hints.contains(Hints::LAMBDA_FORM),
                linker: method.linker().map(linker).or(is_downcall.then_some(Linker::Native)),
            })
        };
        MethodId::new(self.methods.number(method, describe))
    }

    pub fn field_id(&self, field: &'static Field) -> FieldId {
        let describe = || {
            Rc::new(FieldInfo {
                class: self.class_id(field.class()),
                name: field.name().into(),
                descriptor: field.descriptor().into(),
                offset: field.offset(),
                is_static: field.is_static(),
                is_final: field.is_final(),
                is_immutable: field.is_immutable(),
            })
        };
        FieldId { index: self.fields.number(field, describe) as u32, ty: field.ty() }
    }

    pub fn object_id(&self, object: ObjectConstant) -> ObjectId {
        ObjectId::new(self.objects.number(object, || self.class_id(object.class())))
    }

    pub(super) fn constant(&self, constant: compiler::Constant) -> Constant {
        match constant {
            compiler::Constant::Bits(bits) => Constant::Bits(bits),
            compiler::Constant::Object(object) => Constant::Object(self.object_id(object)),
        }
    }

    pub(super) fn vm_class(&self, class: ClassId) -> &'static Class {
        self.classes.thing(class.index())
    }

    pub fn vm_method(&self, method: MethodId) -> &'static Method {
        self.methods.thing(method.index())
    }

    pub(super) fn vm_scopes(&self, sites: &[Site]) -> Vec<compiler::Scope> {
        sites.iter().map(|site| compiler::Scope { method: self.vm_method(site.method), pc: site.pc }).collect()
    }

    pub(super) fn type_profile_of(&self, seen: &crease_vm::TypeProfile) -> TypeProfile {
        let classes = seen.classes.iter().map(|&(class, count)| (self.class_id(class), count)).collect();
        TypeProfile { classes, others: seen.others, nulls: seen.nulls }
    }

    pub(super) fn vm_field(&self, field: FieldId) -> &'static Field {
        self.fields.thing(field.index as usize)
    }

    pub(super) fn vm_object(&self, object: ObjectId) -> ObjectConstant {
        self.objects.thing(object.index())
    }

    /// As [`Window::vm_class`], for a class that the code will go on naming.
    pub(super) fn embed_class(&self, class: ClassId) -> &'static Class {
        self.dependencies.borrow_mut().classes.insert(class);
        self.vm_class(class)
    }

    pub(super) fn embed_method(&self, method: MethodId) -> &'static Method {
        self.dependencies.borrow_mut().methods.insert(method);
        self.vm_method(method)
    }

    pub(super) fn embed_object(&self, object: ObjectId) -> ObjectConstant {
        self.dependencies.borrow_mut().objects.insert(object);
        self.vm_object(object)
    }
}

pub(crate) fn dispatch_of(dispatch: class::Dispatch) -> Dispatch {
    match dispatch {
        class::Dispatch::Direct => Dispatch::Direct,
        class::Dispatch::Virtual(_) => Dispatch::Virtual,
        class::Dispatch::Interface(_) => Dispatch::Interface,
    }
}

pub(crate) fn vm_trap(trap: Trap) -> compiler::Trap {
    match trap {
        Trap::Exception => compiler::Trap::Exception,
        Trap::Unreached => compiler::Trap::Unreached,
        Trap::Unlinked => compiler::Trap::Unlinked,
        Trap::TypeProfile => compiler::Trap::TypeProfile,
        Trap::LoopPredicate => compiler::Trap::LoopPredicate,
        Trap::ShortLoop => compiler::Trap::ShortLoop,
    }
}
