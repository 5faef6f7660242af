//! The compiler's one window on the VM.
//!
//! The IR and the passes name classes, methods, fields and constant objects by id, and learn about them by asking a
//! [`View`]. Java runs on while a method is compiled, so a view remembers its answers: within one compilation, a
//! question that is asked twice gets the same answer twice.
//!
//! `crate::window` answers from the running VM, and `crate::text` from a table of declarations.

use std::borrow::Cow;
use std::rc::Rc;

use cranelift_entity::entity_impl;
use crease_classfile::BasicType;
use smallvec::SmallVec;

use super::{Block, Dispatch, Exits, Graph, Trap, Type, Value};

/// The index of an instruction in its method's register code.
pub(crate) type Pc = u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ClassId(u32);
entity_impl!(ClassId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MethodId(u32);
entity_impl!(MethodId);

/// A constant object. Two ids are equal exactly when they are the same object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ObjectId(u32);
entity_impl!(ObjectId);

/// It carries the field's type, which is all that most passes want to know.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct FieldId {
    pub index: u32,
    pub ty: BasicType,
}

/// One instruction of one method. Profiles are kept by site, whichever method the code is inlined into.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    pub method: MethodId,
    pub pc: Pc,
}

pub(crate) struct ClassInfo {
    /// The internal name, such as `java/lang/String`.
    pub name: Cow<'static, str>,
    /// How a value of this type is stored.
    pub basic_type: BasicType,
    /// `Object` for an interface or an array.
    pub superclass: Option<ClassId>,
    /// Present for an array class.
    pub component: Option<ClassId>,
    /// In bytes. Present if compiled code may allocate an instance without the runtime's help.
    pub instance_size: Option<u32>,
    pub is_interface: bool,
    /// Whether there can never be a proper subtype.
    pub is_final: bool,
    pub is_hidden: bool,
    /// Whether the boot loader defined it, so that its name can be trusted.
    pub is_boot: bool,
}

impl ClassInfo {
    pub fn is_primitive(&self) -> bool {
        self.basic_type != BasicType::Reference
    }

    pub fn is_array(&self) -> bool {
        self.component.is_some()
    }
}

pub(crate) struct MethodInfo {
    pub class: ClassId,
    pub name: Cow<'static, str>,
    pub descriptor: Cow<'static, str>,
    /// The receiver first.
    pub parameters: SmallVec<[Type; 8]>,
    pub result: Type,
    pub is_static: bool,
    pub is_native: bool,
    pub is_abstract: bool,
    /// Not so for a method that the VM made up.
    pub is_declared: bool,
    /// See [`is_boxing`].
    pub is_boxing: bool,
    /// What annotations and compile commands ask of inlining.
    pub forces_inlining: bool,
    pub forbids_inlining: bool,
    /// Whether it mounts or unmounts a virtual thread, so that the current thread changes within it.
    pub changes_thread: bool,
    /// Whether it is the compiled body of a `LambdaForm`.
    pub is_lambda_form: bool,
    pub linker: Option<Linker>,
}

/// Whether this is one of the `valueOf` methods that have a cache. A call of one changes nothing that Java sees.
pub(crate) fn is_boxing(class: &str, name: &str, descriptor: &str) -> bool {
    let parameter = match class {
        "java/lang/Integer" => "(I)",
        "java/lang/Long" => "(J)",
        "java/lang/Short" => "(S)",
        "java/lang/Character" => "(C)",
        "java/lang/Byte" => "(B)",
        _ => return false,
    };
    name == "valueOf" && descriptor.starts_with(parameter)
}

/// A method of `MethodHandle` that only passes a call on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Linker {
    /// To the method handle that is its first argument.
    Handle,
    /// To the `MemberName` that is its last argument.
    Member,
    /// To a C function, as the `NativeEntryPoint` that is its last argument says.
    Native,
}

pub(crate) struct FieldInfo {
    pub class: ClassId,
    pub name: Cow<'static, str>,
    pub descriptor: Cow<'static, str>,
    /// In an instance, or for a static field in its class's mirror.
    pub offset: u32,
    pub is_static: bool,
    pub is_final: bool,
    /// Whether it keeps the value that its constructor gave it, whatever reflection tries.
    pub is_immutable: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Constant {
    /// A number as a register holds it, or null.
    Bits(u64),
    Object(ObjectId),
}

#[derive(Clone, Copy)]
pub(crate) enum KnownClass {
    String,
    ObjectArray,
    BooleanArray,
    Cloneable,
}

/// The classes seen at a call, a cast, an `instanceof` or an array store.
#[derive(Clone, Default)]
pub(crate) struct TypeProfile {
    /// The most frequent, with their counts, the more frequent first.
    pub classes: SmallVec<[(ClassId, u32); 2]>,
    /// How often it was some other class.
    pub others: u32,
    pub nulls: u32,
}

/// What to expect of a call's receivers.
#[derive(Clone)]
pub(crate) struct Receivers {
    pub profile: TypeProfile,
    /// Whether the code may bet that no class will come that the profile has not seen.
    pub may_bet: bool,
    /// Whether the call has had other classes than the profile's: earlier, or from other callers.
    pub has_had_others: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct BranchProfile {
    pub taken: u32,
    pub not_taken: u32,
}

/// The instructions that a pass treats apart from the nodes that they became.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Instruction {
    ArrayStore,
    /// A `multianewarray` of this class, which is loaded.
    NewMultiArray(ClassId),
    Other,
}

/// A fact that holds for now. Whatever breaks it, such as loading a class, invalidates the code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Assumption {
    LeafClass(ClassId),
    NotOverridden(MethodId),
    OnlyImplementor {
        interface: ClassId,
        class: ClassId,
    },
    /// This `CallSite` keeps the target that [`View::call_site_target`] gave.
    CallSiteTarget(ObjectId),
}

/// What the passes know of how objects lie in memory. All offsets are in bytes.
#[derive(Clone, Copy)]
pub(crate) struct ObjectLayout {
    /// The offset of an array's first element.
    pub array_data: u32,
    /// Until the next safepoint, a store below this offset in a new object needs no card mark.
    pub premarked_size: u32,
    /// The offset of the int that holds an object's identity hash, if its tag is 0 and the rest is not.
    pub hash_word: u32,
    /// How many of that int's low bits are the tag.
    pub hash_tag_bits: u32,
}

pub(crate) trait View {
    // What never changes.

    fn class(&self, class: ClassId) -> Rc<ClassInfo>;
    fn method(&self, method: MethodId) -> Rc<MethodInfo>;
    fn field(&self, field: FieldId) -> Rc<FieldInfo>;
    fn known_class(&self, known: KnownClass) -> ClassId;
    fn object_layout(&self) -> ObjectLayout;
    /// Of the JDK whose class library runs, such as 21.
    fn release(&self) -> u32;
    /// Whether a value of `class` can be assigned to `target`.
    fn is_subtype(&self, class: ClassId, target: ClassId) -> bool;
    /// The class's own, then its superclass's, and so on.
    fn instance_fields(&self, class: ClassId) -> Rc<[FieldId]>;
    /// What a virtual or interface call of `method` runs on an instance of exactly this class.
    fn select(&self, class: ClassId, method: MethodId) -> Option<MethodId>;
    /// Whether it is part of reflection or of a method handle, and so never counts as a caller.
    fn forwards_calls(&self, method: MethodId) -> bool;
    /// Whether the JDK promises that a value other than the default stays, in it and in the arrays that it holds.
    fn is_stable(&self, field: FieldId) -> bool;

    // What is loaded, linked and initialised so far.

    fn is_initialised(&self, class: ClassId) -> bool;
    /// The boot loader's class with this descriptor.
    fn boot_class(&self, descriptor: &'static str) -> Option<ClassId>;
    /// The class that a field's descriptor names.
    fn declared_class(&self, field: FieldId) -> Option<ClassId>;
    fn array_of(&self, component: ClassId) -> Option<ClassId>;
    /// Whether the VM has a leaf function for this method: see [`super::LeafCall::Method`].
    fn is_bound(&self, method: MethodId) -> bool;

    // The hierarchy. Code that relies on one of these answers must `assume` it.

    /// Whether it is a class, and no subclass has been loaded.
    fn is_leaf(&self, class: ClassId) -> bool;
    fn is_overridden(&self, method: MethodId) -> bool;
    /// The class that every loaded implementor is, or extends.
    fn only_implementor(&self, interface: ClassId) -> Option<ClassId>;
    /// `None` for a site that changes too often.
    fn call_site_target(&self, site: ObjectId) -> Option<ObjectId>;
    fn assume(&self, assumption: Assumption);

    // Constants.

    fn class_of(&self, object: ObjectId) -> ClassId;
    /// The class's `java.lang.Class`.
    fn mirror(&self, class: ClassId) -> ObjectId;
    /// For a `java.lang.Class`, the class that it stands for.
    fn mirrored(&self, object: ObjectId) -> Option<ClassId>;
    fn array_length(&self, array: ObjectId) -> Option<u32>;
    /// What the field held when first asked about. The caller decides whether that can change.
    fn field_value(&self, object: ObjectId, field: FieldId) -> Option<Constant>;
    /// Likewise.
    fn element(&self, array: ObjectId, index: u32) -> Option<Constant>;
    /// The value of a static final field of an initialised class.
    fn static_value(&self, field: FieldId) -> Option<Constant>;
    /// What `ldc` gives for an entry of the class's constant pool.
    fn literal(&self, class: ClassId, index: u16) -> Option<Constant>;
    /// The array of the boxes that a boxing method shares.
    fn box_cache(&self, method: MethodId) -> Option<ObjectId>;
    /// Where a linker sends a call, given its method handle or member name.
    fn linker_target(&self, linker: MethodId, chooser: ObjectId) -> Option<(MethodId, Dispatch)>;
    /// Whether a `linkToNative` with this entry point can be [`Dispatch::Foreign`].
    fn is_direct_downcall(&self, linker: MethodId, entry_point: ObjectId) -> bool;

    // Profiles.

    fn has_run(&self, method: MethodId) -> bool;
    /// Whether this speculation has failed at the site before.
    fn has_trapped(&self, site: Site, trap: Trap) -> bool;
    /// Zeros for an instruction that is no branch.
    fn branch_profile(&self, site: Site) -> BranchProfile;
    fn type_profile(&self, site: Site) -> TypeProfile;
    /// `sites` are a call, and then the calls that it is inlined through.
    fn receivers(&self, sites: &[Site]) -> Receivers;
    /// Whether sampling that call's receivers may lead to better code.
    fn wants_samples(&self, sites: &[Site]) -> bool;
    /// The hot nodes in the method's own latest compilation.
    fn compiled_size(&self, method: MethodId) -> Option<usize>;

    // Code.

    /// The instructions that would cost something if it were inlined; `None` if it has no body.
    fn inlined_size(&self, method: MethodId, speculate: bool) -> Option<usize>;
    /// Adds a copy of `method`'s body to the graph, in place of `call`. It starts in the empty block `entry`, and
    /// its other blocks are made in reverse postorder.
    fn build_inlined(
        &self,
        graph: &mut Graph,
        method: MethodId,
        call: Value,
        entry: Block,
        speculate: bool,
    ) -> Option<Exits>;
    fn instruction(&self, site: Site) -> Instruction;
    /// The registers that the instruction reads, in the order of its operands.
    fn operand_registers(&self, site: Site) -> SmallVec<[u16; 4]>;
    /// The register that the instruction writes, and its type.
    fn result_register(&self, site: Site) -> Option<(u16, Type)>;

    // Words for people.

    fn object_name(&self, object: ObjectId) -> String;
    fn instruction_name(&self, site: Site) -> String;
}

/// What follows from a view's answers.
impl dyn View + '_ {
    /// The class and its superclasses, nearest first.
    pub fn ancestry(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |&class| self.class(class).superclass)
    }

    pub fn component(&self, array: ClassId) -> Option<ClassId> {
        self.class(array).component
    }

    /// How the elements of an array class are stored.
    pub fn element_type(&self, array: ClassId) -> Option<BasicType> {
        self.component(array).map(|component| self.class(component).basic_type)
    }

    /// Whether it is an interface, or an array of one in any number of dimensions.
    pub fn is_interface_based(&self, class: ClassId) -> bool {
        let info = self.class(class);
        info.component.map_or(info.is_interface, |component| self.is_interface_based(component))
    }

    pub fn instance_field_named(&self, class: ClassId, name: &str) -> Option<FieldId> {
        self.instance_fields(class).iter().copied().find(|&field| self.field(field).name == name)
    }

    /// As Java source writes it, without the package.
    pub fn class_name(&self, class: ClassId) -> String {
        let info = self.class(class);
        match info.component {
            Some(component) => self.class_name(component) + "[]",
            None => simple_name(&info.name).to_owned(),
        }
    }

    /// `Class.method`.
    pub fn method_name(&self, method: MethodId) -> String {
        let info = self.method(method);
        format!("{}.{}", self.class_name(info.class), info.name)
    }

    pub fn assumption_text(&self, assumption: Assumption) -> String {
        match assumption {
            Assumption::LeafClass(class) => format!("{} has no subclass", self.class_name(class)),
            Assumption::NotOverridden(method) => format!("{} is not overridden", self.method_name(method)),
            Assumption::CallSiteTarget(site) => format!("{} keeps its target", self.object_name(site)),
            Assumption::OnlyImplementor { interface, class } => {
                format!("only {} implements {}", self.class_name(class), self.class_name(interface))
            }
        }
    }

    /// `Class.field`.
    pub fn field_name(&self, field: FieldId) -> String {
        let info = self.field(field);
        format!("{}.{}", self.class_name(info.class), info.name)
    }
}

/// `java/lang/String` as `String`.
pub(crate) fn simple_name(class: &str) -> &str {
    class.rsplit_once('/').map_or(class, |(_, simple)| simple)
}
