//! The VM's answers to the optimiser's questions.

use std::rc::Rc;

use cranelift_entity::EntityRef;
use crease_classfile::{BasicType, FieldType};
use crease_vm::class::Class;
use crease_vm::code::{Code, Inst};
use crease_vm::compiler::{self, ObjectConstant, layout};
use smallvec::SmallVec;

use super::{Window, dispatch_of, names};
use crate::build;
use crate::ir::{
    Assumption, Block, BranchProfile, ClassId, ClassInfo, Constant, Dispatch, Exits, FieldId, FieldInfo, Graph,
    Instruction, KnownClass, MethodId, MethodInfo, ObjectId, ObjectLayout, Receivers, Site, Trap, Type, TypeProfile,
    Value, View, simple_name,
};

const _: () = assert!(layout::LOCK_TAG == (1 << layout::LOCK_TAG_BITS) - 1);

impl Window {
    /// Of a method that the graph was built from.
    pub(super) fn code(&self, method: MethodId) -> &'static Code {
        self.vm_method(method).code().expect("it was built from its code")
    }

    fn inst(&self, site: Site) -> &'static Inst {
        self.code(site.method).inst(site.pc)
    }

    /// Where the leaf function that stands for a method is.
    pub(super) fn native_address(&self, method: MethodId) -> Option<usize> {
        let ask = || compiler::LeafCall::of_method(self.vm_method(method)).map(compiler::LeafCall::address);
        self.answers.native_address.get(method, ask)
    }

    pub(super) fn watched_call_site(&self, site: ObjectId) -> Option<(ObjectConstant, compiler::Assumption)> {
        self.answers.call_site.get(site, || self.vm_object(site).call_site_target())
    }

    /// `Integer.valueOf` has its cache in `Integer$IntegerCache.cache`, and the others likewise.
    fn find_box_cache(&self, method: MethodId) -> Option<ObjectId> {
        let class = self.vm_method(method).class();
        let descriptor = format!("L{}${}Cache;", class.name(), simple_name(class.name()));
        let holder = class.peek_type(FieldType::parse(&descriptor).ok()?)?;
        let field = holder.fields().iter().find(|field| field.name() == "cache")?;
        match self.static_value(self.field_id(field))? {
            Constant::Object(array) => Some(array),
            Constant::Bits(_) => None,
        }
    }
}

impl View for Window {
    fn class(&self, class: ClassId) -> Rc<ClassInfo> {
        self.classes.description(class.index())
    }

    fn method(&self, method: MethodId) -> Rc<MethodInfo> {
        self.methods.description(method.index())
    }

    fn field(&self, field: FieldId) -> Rc<FieldInfo> {
        self.fields.description(field.index as usize)
    }

    fn known_class(&self, known: KnownClass) -> ClassId {
        self.class_id(match known {
            KnownClass::String => crease_vm::core().string,
            KnownClass::ObjectArray => crease_vm::core().object_array,
            KnownClass::Cloneable => crease_vm::core().cloneable,
            KnownClass::BooleanArray => Class::primitive_array(BasicType::Boolean),
        })
    }

    fn release(&self) -> u32 {
        compiler::release().number().into()
    }

    fn object_layout(&self) -> ObjectLayout {
        ObjectLayout {
            array_data: layout::ARRAY_DATA,
            premarked_size: layout::PREMARKED_SIZE,
            hash_word: layout::OBJECT_LOCK,
            hash_tag_bits: layout::LOCK_TAG_BITS,
        }
    }

    fn is_subtype(&self, class: ClassId, target: ClassId) -> bool {
        self.vm_class(class).is_subtype_of(self.vm_class(target))
    }

    fn instance_fields(&self, class: ClassId) -> Rc<[FieldId]> {
        self.answers.instance_fields.get(class, || {
            let fields = self.vm_class(class).ancestry().flat_map(Class::fields);
            fields.filter(|field| !field.is_static()).map(|field| self.field_id(field)).collect()
        })
    }

    fn select(&self, class: ClassId, method: MethodId) -> Option<MethodId> {
        let selected = self.vm_class(class).select(self.vm_method(method))?;
        Some(self.method_id(selected))
    }

    fn forwards_calls(&self, method: MethodId) -> bool {
        self.vm_method(method).forwards_calls()
    }

    fn is_stable(&self, field: FieldId) -> bool {
        self.answers.is_stable.get(field, || self.vm_field(field).is_stable())
    }

    fn is_initialised(&self, class: ClassId) -> bool {
        self.answers.is_initialised.get(class, || self.vm_class(class).is_initialised())
    }

    fn boot_class(&self, descriptor: &'static str) -> Option<ClassId> {
        self.answers.boot_class.get(descriptor, || {
            let class = crease_vm::core().object.peek_type(FieldType::parse(descriptor).ok()?)?;
            Some(self.class_id(class))
        })
    }

    fn declared_class(&self, field: FieldId) -> Option<ClassId> {
        self.answers.declared_class.get(field, || {
            let field = self.vm_field(field);
            let class = field.class().peek_type(FieldType::parse(field.descriptor()).ok()?)?;
            Some(self.class_id(class))
        })
    }

    fn array_of(&self, component: ClassId) -> Option<ClassId> {
        let ask = || self.vm_class(component).peek_array_class().map(|array| self.class_id(array));
        self.answers.array_of.get(component, ask)
    }

    fn is_bound(&self, method: MethodId) -> bool {
        self.native_address(method).is_some()
    }

    fn is_leaf(&self, class: ClassId) -> bool {
        self.answers.is_leaf.get(class, || self.vm_class(class).is_leaf())
    }

    fn is_overridden(&self, method: MethodId) -> bool {
        self.answers.is_overridden.get(method, || self.vm_method(method).is_overridden())
    }

    fn only_implementor(&self, interface: ClassId) -> Option<ClassId> {
        let ask = || compiler::only_implementor(self.vm_class(interface)).map(|class| self.class_id(class));
        self.answers.only_implementor.get(interface, ask)
    }

    fn call_site_target(&self, site: ObjectId) -> Option<ObjectId> {
        self.watched_call_site(site).map(|(target, _)| self.object_id(target))
    }

    fn assume(&self, assumption: Assumption) {
        let assumptions = &mut self.dependencies.borrow_mut().assumptions;
        if !assumptions.contains(&assumption) {
            assumptions.push(assumption);
        }
    }

    fn class_of(&self, object: ObjectId) -> ClassId {
        self.objects.description(object.index())
    }

    fn mirror(&self, class: ClassId) -> ObjectId {
        self.object_id(ObjectConstant::mirror_of(self.vm_class(class)))
    }

    fn mirrored(&self, object: ObjectId) -> Option<ClassId> {
        self.vm_object(object).mirrored_class().map(|class| self.class_id(class))
    }

    fn array_length(&self, array: ObjectId) -> Option<u32> {
        self.vm_object(array).array_length()
    }

    fn field_value(&self, object: ObjectId, field: FieldId) -> Option<Constant> {
        let ask = || self.vm_object(object).field(self.vm_field(field)).map(|value| self.constant(value));
        self.answers.field_value.get((object, field), ask)
    }

    fn element(&self, array: ObjectId, index: u32) -> Option<Constant> {
        let ask = || self.vm_object(array).element(index).map(|value| self.constant(value));
        self.answers.element.get((array, index), ask)
    }

    fn static_value(&self, field: FieldId) -> Option<Constant> {
        let ask = || compiler::Constant::of_static(self.vm_field(field)).map(|value| self.constant(value));
        self.answers.static_value.get(field, ask)
    }

    fn literal(&self, class: ClassId, index: u16) -> Option<Constant> {
        let ask = || compiler::Constant::of_pool_entry(self.vm_class(class), index).map(|value| self.constant(value));
        self.answers.literal.get((class, index), ask)
    }

    fn box_cache(&self, method: MethodId) -> Option<ObjectId> {
        self.answers.box_cache.get(method, || self.find_box_cache(method))
    }

    fn linker_target(&self, linker: MethodId, chooser: ObjectId) -> Option<(MethodId, Dispatch)> {
        self.answers.linker_target.get((linker, chooser), || {
            let target = compiler::linker_callee(self.vm_method(linker).linker()?, self.vm_object(chooser))?;
            Some((self.method_id(target.method), dispatch_of(target.dispatch)))
        })
    }

    fn is_direct_downcall(&self, linker: MethodId, entry_point: ObjectId) -> bool {
        compiler::DirectDowncall::of(self.vm_method(linker), self.vm_object(entry_point)).is_some()
    }

    fn has_run(&self, method: MethodId) -> bool {
        self.profile(method).is_some_and(|profile| profile.was_reached(0))
    }

    fn has_trapped(&self, site: Site, trap: Trap) -> bool {
        self.profile(site.method).is_some_and(|profile| profile.has_trapped(site.pc, trap))
    }

    fn branch_profile(&self, site: Site) -> BranchProfile {
        self.profile(site.method).map(|profile| profile.branch(site.pc)).unwrap_or_default()
    }

    fn type_profile(&self, site: Site) -> TypeProfile {
        self.answers.type_profile.get(site, || {
            let seen = self.vm_method(site.method).profile().map(|profile| profile.types(site.pc)).unwrap_or_default();
            self.type_profile_of(&seen)
        })
    }

    fn receivers(&self, sites: &[Site]) -> Receivers {
        self.answers.receivers.get(sites.to_vec(), || {
            let found = compiler::Receivers::at(&self.vm_scopes(sites));
            let profile = self.type_profile_of(&found.profile);
            Receivers { profile, may_bet: found.may_bet, has_had_others: found.has_had_others }
        })
    }

    fn wants_samples(&self, sites: &[Site]) -> bool {
        self.answers.wants_samples.get(sites.to_vec(), || compiler::Sampler::is_wanted(&self.vm_scopes(sites)))
    }

    fn compiled_size(&self, method: MethodId) -> Option<usize> {
        let ask = || self.vm_method(method).compiled_size().map(|size| size as usize);
        self.answers.compiled_size.get(method, ask)
    }

    /// Moves, constants and jumps cost nothing, and nor does a path that is left to the interpreter.
    fn inlined_size(&self, method: MethodId, speculate: bool) -> Option<usize> {
        let profile = self.profile(method)?;
        let is_pruned = speculate && profile.was_reached(0);
        let costs = |&(inst, pc): &(&Inst, u32)| {
            let is_free = matches!(inst, Inst::Move { .. } | Inst::Const { .. } | Inst::Goto { .. });
            !is_free && (!is_pruned || profile.was_reached(pc))
        };
        Some(self.code(method).insts.iter().zip(0..).filter(costs).count())
    }

    fn build_inlined(
        &self,
        graph: &mut Graph,
        method: MethodId,
        call: Value,
        entry: Block,
        speculate: bool,
    ) -> Option<Exits> {
        build::inlined(self, graph, self.vm_method(method), call, entry, speculate).ok()
    }

    fn instruction(&self, site: Site) -> Instruction {
        match *self.inst(site) {
            Inst::ArrayStore { .. } => Instruction::ArrayStore,
            Inst::NewMultiArray { index, .. } => {
                let class = self.linked_class(self.vm_method(site.method).class(), index);
                class.map_or(Instruction::Other, |class| Instruction::NewMultiArray(self.class_id(class)))
            }
            _ => Instruction::Other,
        }
    }

    fn operand_registers(&self, site: Site) -> SmallVec<[u16; 4]> {
        let mut registers = SmallVec::new();
        self.inst(site).for_each_use(|reg| registers.push(reg.index));
        registers
    }

    fn result_register(&self, site: Site) -> Option<(u16, Type)> {
        self.inst(site).dst().map(|reg| (reg.index, reg.kind.into()))
    }

    fn object_name(&self, object: ObjectId) -> String {
        let view: &dyn View = self;
        if let Some(class) = self.mirrored(object) {
            return view.class_name(class) + ".class";
        }
        match self.vm_object(object).text() {
            Some(text) => format!("{text:?}"),
            None => format!("<{}>", view.class_name(self.class_of(object))),
        }
    }

    fn instruction_name(&self, site: Site) -> String {
        names::instruction_name(self.vm_method(site.method), self.inst(site))
    }
}
