//! A table of declarations that answers a compilation's questions, as the VM would.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::{Context, Result};
use cranelift_entity::{EntityRef, PrimaryMap};
use crease_classfile::{BasicType, FieldType};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::inline;
use crate::ir::{
    Assumption, Block, BranchProfile, ClassId, ClassInfo, Constant, Dispatch, Exits, FieldId, FieldInfo, Graph,
    Instruction, KnownClass, MethodId, MethodInfo, ObjectId, ObjectLayout, Pc, Receivers, Site, Trap, Type,
    TypeProfile, Value, View, simple_name,
};

/// Of every instance.
const INSTANCE_SIZE: u32 = 64;

/// Every class in it is initialised, and every method has run.
pub(super) struct Table {
    pub classes: PrimaryMap<ClassId, Class>,
    pub methods: PrimaryMap<MethodId, Method>,
    pub fields: Vec<Field>,
    pub objects: PrimaryMap<ObjectId, Object>,
    /// The graph and the bodies share one numbering of instructions.
    pub sites: FxHashMap<Pc, SiteFacts>,
    /// `Test.test`, the method that the graph is of.
    pub root: MethodId,
    pub assumptions: RefCell<Vec<Assumption>>,
}

pub(super) struct Class {
    pub info: Rc<ClassInfo>,
    interfaces: Vec<ClassId>,
    mirror: ObjectId,
}

pub(super) struct Method {
    pub info: Rc<MethodInfo>,
    pub body: Option<String>,
}

pub(super) struct Field {
    pub info: Rc<FieldInfo>,
    pub ty: BasicType,
    pub is_stable: bool,
    /// Of a static field.
    pub value: Option<Constant>,
}

pub(super) struct Object {
    name: String,
    class: ClassId,
    pub fields: Vec<(FieldId, Constant)>,
    pub elements: Vec<Constant>,
    /// Of a method handle or a member name.
    pub target: Option<MethodId>,
}

#[derive(Clone, Default)]
pub(super) struct SiteFacts {
    pub types: TypeProfile,
    pub branch: BranchProfile,
    pub traps: Vec<Trap>,
    pub operands: SmallVec<[u16; 4]>,
}

impl Object {
    pub fn new(name: String, class: ClassId) -> Object {
        Object { name, class, fields: Vec::new(), elements: Vec::new(), target: None }
    }
}

impl Table {
    /// `java.lang.Object` comes first, then its array, and then `java.lang.Class`.
    const OBJECT: usize = 0;
    const CLASS: usize = 2;

    pub fn new() -> Table {
        use BasicType::*;
        let mut table = Table {
            classes: PrimaryMap::new(),
            methods: PrimaryMap::new(),
            fields: Vec::new(),
            objects: PrimaryMap::new(),
            sites: FxHashMap::default(),
            root: MethodId::new(0),
            assumptions: RefCell::default(),
        };
        let object = table.add_class(Table::plain_class("java/lang/Object", None), Vec::new());
        for name in ["java/lang/Class", "java/lang/String"] {
            table.add_class(ClassInfo { is_final: true, ..Table::plain_class(name, Some(object)) }, Vec::new());
        }
        for basic_type in [Boolean, Byte, Char, Short, Int, Long, Float, Double] {
            let plain = Table::plain_class(basic_type.java_name(), None);
            table.add_class(ClassInfo { basic_type, instance_size: None, is_final: true, ..plain }, Vec::new());
        }
        let cloneable = Table::plain_class("java/lang/Cloneable", Some(object));
        table.add_class(ClassInfo { is_interface: true, instance_size: None, ..cloneable }, Vec::new());
        let test = table.add_class(Table::plain_class("Test", Some(object)), Vec::new());
        table.root = table.methods.push(Method { info: Rc::new(Table::plain_method(test, "test", "()V")), body: None });
        table
    }

    pub fn plain_class(name: &str, superclass: Option<ClassId>) -> ClassInfo {
        ClassInfo {
            name: name.to_owned().into(),
            basic_type: BasicType::Reference,
            superclass,
            component: None,
            instance_size: Some(INSTANCE_SIZE),
            is_interface: false,
            is_final: false,
            is_hidden: false,
            is_boot: name.contains('/'),
        }
    }

    /// A static method with no parameter and no result.
    pub fn plain_method(class: ClassId, name: &str, descriptor: &str) -> MethodInfo {
        MethodInfo {
            class,
            name: name.to_owned().into(),
            descriptor: descriptor.to_owned().into(),
            parameters: SmallVec::new(),
            result: Type::Void,
            is_static: true,
            is_native: false,
            is_abstract: false,
            is_declared: true,
            is_boxing: false,
            forces_inlining: false,
            forbids_inlining: false,
            changes_thread: false,
            is_lambda_form: false,
            linker: None,
        }
    }

    /// Also adds its array class.
    pub fn add_class(&mut self, info: ClassInfo, interfaces: Vec<ClassId>) -> ClassId {
        let array = ClassInfo {
            component: Some(self.classes.next_key()),
            instance_size: None,
            is_final: info.is_final,
            ..Table::plain_class(&format!("{}[]", info.name), Some(ClassId::new(Table::OBJECT)))
        };
        let class = self.add_with_mirror(info, interfaces);
        self.add_with_mirror(array, Vec::new());
        class
    }

    fn add_with_mirror(&mut self, info: ClassInfo, interfaces: Vec<ClassId>) -> ClassId {
        let name = format!("{}.class", simple_name(&info.name));
        let mirror = self.objects.push(Object::new(name, ClassId::new(Table::CLASS)));
        self.classes.push(Class { info: Rc::new(info), interfaces, mirror })
    }

    pub fn view(&self) -> &dyn View {
        self
    }

    pub fn bodies(&self) -> impl Iterator<Item = (MethodId, &str)> {
        self.methods.iter().filter_map(|(id, method)| Some((id, method.body.as_deref()?)))
    }

    pub fn class_named(&self, name: &str) -> Result<ClassId> {
        let found = self.classes.keys().find(|&class| simple_name(&self.classes[class].info.name) == name);
        found.with_context(|| format!("no class is named `{name}`"))
    }

    /// By `Class.method`.
    pub fn method_named(&self, name: &str) -> Result<MethodId> {
        let found = self.methods.keys().find(|&method| self.view().method_name(method) == name);
        found.with_context(|| format!("no method is named `{name}`"))
    }

    pub fn field_named(&self, name: &str) -> Result<FieldId> {
        let found = self.field_ids().find(|&field| self.field(field).name == name);
        found.with_context(|| format!("no field is named `{name}`"))
    }

    pub fn object_named(&self, name: &str) -> Result<ObjectId> {
        let found = self.objects.keys().find(|&object| self.objects[object].name == name);
        found.with_context(|| format!("no object is named `{name}`"))
    }

    fn field_ids(&self) -> impl Iterator<Item = FieldId> {
        (0..).zip(&self.fields).map(|(index, field)| FieldId { index, ty: field.ty })
    }

    fn site(&self, site: Site) -> SiteFacts {
        self.sites.get(&site.pc).cloned().unwrap_or_default()
    }

    fn proper_subtypes(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        self.classes.keys().filter(move |&other| other != class && self.is_subtype(other, class))
    }

    /// The method that `class` itself declares with the name of `method`.
    fn namesake(&self, class: ClassId, method: MethodId) -> Option<MethodId> {
        let name = &self.methods[method].info.name;
        self.methods.iter().find(|(_, other)| other.info.class == class && other.info.name == *name).map(|(id, _)| id)
    }
}

impl View for Table {
    fn class(&self, class: ClassId) -> Rc<ClassInfo> {
        self.classes[class].info.clone()
    }

    fn method(&self, method: MethodId) -> Rc<MethodInfo> {
        self.methods[method].info.clone()
    }

    fn field(&self, field: FieldId) -> Rc<FieldInfo> {
        self.fields[field.index as usize].info.clone()
    }

    fn known_class(&self, known: KnownClass) -> ClassId {
        let name = match known {
            KnownClass::String => "String",
            KnownClass::ObjectArray => "Object[]",
            KnownClass::BooleanArray => "boolean[]",
            KnownClass::Cloneable => "Cloneable",
        };
        self.class_named(name).expect("every table has it")
    }

    fn release(&self) -> u32 {
        25
    }

    fn object_layout(&self) -> ObjectLayout {
        ObjectLayout { array_data: 16, premarked_size: 256, hash_word: 4, hash_tag_bits: 2 }
    }

    fn is_subtype(&self, class: ClassId, target: ClassId) -> bool {
        let Class { info, interfaces, .. } = &self.classes[class];
        if let (Some(component), Some(target)) = (info.component, self.classes[target].info.component) {
            return self.is_subtype(component, target);
        }
        class == target || info.superclass.iter().chain(interfaces).any(|&parent| self.is_subtype(parent, target))
    }

    fn instance_fields(&self, class: ClassId) -> Rc<[FieldId]> {
        let own_fields = |class| self.field_ids().filter(move |&field| self.field(field).class == class);
        self.view().ancestry(class).flat_map(own_fields).filter(|&field| !self.field(field).is_static).collect()
    }

    fn select(&self, class: ClassId, method: MethodId) -> Option<MethodId> {
        let overrider = self.view().ancestry(class).find_map(|class| self.namesake(class, method));
        self.is_subtype(class, self.method(method).class).then_some(overrider.unwrap_or(method))
    }

    fn forwards_calls(&self, _: MethodId) -> bool {
        false
    }

    fn is_stable(&self, field: FieldId) -> bool {
        self.fields[field.index as usize].is_stable
    }

    fn is_initialised(&self, _: ClassId) -> bool {
        true
    }

    fn boot_class(&self, descriptor: &'static str) -> Option<ClassId> {
        if let Some(element) = descriptor.strip_prefix('[') {
            return self.array_of(self.class_named(FieldType::parse(element).ok()?.basic_type().java_name()).ok()?);
        }
        self.class_named(simple_name(descriptor.trim_end_matches(';'))).ok()
    }

    fn declared_class(&self, field: FieldId) -> Option<ClassId> {
        let info = self.field(field);
        self.class_named(simple_name(FieldType::parse(&info.descriptor).ok()?.class_name()?)).ok()
    }

    fn array_of(&self, component: ClassId) -> Option<ClassId> {
        self.classes.keys().find(|&class| self.classes[class].info.component == Some(component))
    }

    fn is_bound(&self, method: MethodId) -> bool {
        self.method(method).is_native
    }

    fn is_leaf(&self, class: ClassId) -> bool {
        let info = self.class(class);
        !info.is_interface && !info.is_array() && self.proper_subtypes(class).next().is_none()
    }

    fn is_overridden(&self, method: MethodId) -> bool {
        self.proper_subtypes(self.method(method).class).any(|class| self.namesake(class, method).is_some())
    }

    fn only_implementor(&self, interface: ClassId) -> Option<ClassId> {
        let first = self.proper_subtypes(interface).next()?;
        self.proper_subtypes(interface).all(|class| self.is_subtype(class, first)).then_some(first)
    }

    fn assume(&self, assumption: Assumption) {
        let mut assumptions = self.assumptions.borrow_mut();
        if !assumptions.contains(&assumption) {
            assumptions.push(assumption);
        }
    }

    fn class_of(&self, object: ObjectId) -> ClassId {
        self.objects[object].class
    }

    fn mirror(&self, class: ClassId) -> ObjectId {
        self.classes[class].mirror
    }

    fn mirrored(&self, object: ObjectId) -> Option<ClassId> {
        self.classes.keys().find(|&class| self.classes[class].mirror == object)
    }

    fn array_length(&self, array: ObjectId) -> Option<u32> {
        self.class(self.class_of(array)).is_array().then(|| self.objects[array].elements.len() as u32)
    }

    fn field_value(&self, object: ObjectId, field: FieldId) -> Option<Constant> {
        self.objects[object].fields.iter().find(|&&(own, _)| own == field).map(|&(_, value)| value)
    }

    fn element(&self, array: ObjectId, index: u32) -> Option<Constant> {
        self.objects[array].elements.get(index as usize).copied()
    }

    fn static_value(&self, field: FieldId) -> Option<Constant> {
        let Field { info, value, .. } = &self.fields[field.index as usize];
        value.filter(|_| info.is_static && info.is_final)
    }

    /// The table's objects are every class's constant pool.
    fn literal(&self, _: ClassId, index: u16) -> Option<Constant> {
        Some(Constant::Object(ObjectId::new(index.into())))
    }

    /// `Integer.valueOf` has its cache in the object `$IntegerCache`, and the others likewise.
    fn box_cache(&self, method: MethodId) -> Option<ObjectId> {
        self.object_named(&format!("${}Cache", self.view().class_name(self.method(method).class))).ok()
    }

    fn linker_target(&self, _: MethodId, chooser: ObjectId) -> Option<(MethodId, Dispatch)> {
        self.objects[chooser].target.map(|target| (target, Dispatch::Direct))
    }

    fn has_run(&self, _: MethodId) -> bool {
        true
    }

    fn has_trapped(&self, site: Site, trap: Trap) -> bool {
        self.site(site).traps.contains(&trap)
    }

    fn branch_profile(&self, site: Site) -> BranchProfile {
        self.site(site).branch
    }

    fn receivers(&self, sites: &[Site]) -> Receivers {
        let may_bet = !self.has_trapped(sites[0], Trap::TypeProfile);
        Receivers { profile: self.type_profile(sites[0]), may_bet, has_had_others: false }
    }

    fn wants_samples(&self, _: &[Site]) -> bool {
        true
    }

    fn call_site_target(&self, site: ObjectId) -> Option<ObjectId> {
        let is_target = |&&(field, _): &&(FieldId, Constant)| self.field(field).name == "target";
        let &(_, Constant::Object(target)) = self.objects[site].fields.iter().find(is_target)? else { return None };
        Some(target)
    }

    fn is_direct_downcall(&self, _: MethodId, _: ObjectId) -> bool {
        false
    }

    fn type_profile(&self, site: Site) -> TypeProfile {
        self.site(site).types
    }

    fn compiled_size(&self, _: MethodId) -> Option<usize> {
        None
    }

    /// Each line of the body counts, but for the labels of its blocks.
    fn inlined_size(&self, method: MethodId, _: bool) -> Option<usize> {
        let body = self.methods[method].body.as_ref()?;
        Some(body.lines().filter(|line| !line.is_empty() && !line.ends_with(':')).count())
    }

    fn build_inlined(&self, graph: &mut Graph, method: MethodId, call: Value, entry: Block, _: bool) -> Option<Exits> {
        let body = inline::parse_body(graph.view.clone(), self, method, self.methods[method].body.as_ref()?).ok()?;
        Some(inline::copy(&body, graph, method, call, entry))
    }

    fn instruction(&self, _: Site) -> Instruction {
        Instruction::Other
    }

    fn operand_registers(&self, site: Site) -> SmallVec<[u16; 4]> {
        self.site(site).operands
    }

    fn result_register(&self, _: Site) -> Option<(u16, Type)> {
        None
    }

    fn object_name(&self, object: ObjectId) -> String {
        self.objects[object].name.clone()
    }

    fn instruction_name(&self, site: Site) -> String {
        format!("@{}", site.pc)
    }
}
