//! What instructions refer to, where that needs no loading. The builder asks, so every inlined copy of a method is
//! linked alike.

use crease_vm::class::{CallTarget, Class, Field};
use crease_vm::compiler::ObjectConstant;

use super::Window;
use crate::ir::{ObjectId, Site};

impl Window {
    /// The class at this index in the constant pool of `owner`.
    pub fn linked_class(&self, owner: &'static Class, index: u16) -> Option<&'static Class> {
        self.answers.linked_class.get((self.class_id(owner), index), || owner.peek_class(index))
    }

    pub fn linked_field(&self, site: Site) -> Option<&'static Field> {
        self.answers.linked_field.get(site, || Class::peek_field(self.vm_method(site.method), site.pc))
    }

    pub fn linked_call(&self, site: Site) -> Option<CallTarget> {
        self.answers.linked_call.get(site, || Class::peek_call(self.vm_method(site.method), site.pc))
    }

    /// The last argument of a linked call, if the VM adds one.
    pub fn appendix(&self, target: &CallTarget) -> Option<ObjectId> {
        let root = target.appendix?;
        Some(self.answers.appendix.get(root.address(), || self.object_id(ObjectConstant::in_root(root))))
    }
}
