//! Classes: their records, and loading, linking and initialisation (JVMS 5).
//!
//! A record lies in low memory, so its 32-bit address serves as the class pointer in objects and in compiled code.
//! `unit.rs` says how long it lasts. A class is prepared as it is defined, and verified before it is initialised or reflected on. Its
//! constant pool is resolved lazily.

mod access;
mod array;
mod call_target;
mod constraints;
mod define;
mod dispatch;
mod field;
pub(crate) mod finalization;
mod hierarchy;
mod initialise;

mod link;
mod loader;
mod lookup;
mod method;
mod mirror;
pub(crate) mod module;
mod native;
mod nest;
mod placement;
mod pool;
mod record;
mod registry;
mod runnable;
mod source;
mod supertype_checks;
mod supertypes;
mod tables;
mod unimplemented;
mod unit;
mod unload;
mod verify;

use std::fmt;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

use crease_classfile::{AccessFlags, BasicType, ClassFile};

use crate::layout::{Meta, Obj, ObjectLayout, RawRef, address_of};

pub(crate) use array::primitive;
pub use call_target::CallTarget;
pub(crate) use define::{ClassBytes, Definition, Hidden, define};
pub use dispatch::Dispatch;
pub use field::Field;
pub(crate) use hierarchy::{HierarchyGuard, all_classes};
pub(crate) use link::{Failure, check_reference_kind, link_field, link_method};
pub(crate) use loader::Loader;
pub(crate) use method::{Body, describe};
pub use method::{Hints, Linker, Method};
pub(crate) use mirror::reflected_modifiers;
pub(crate) use native::{Binding, RustNative};
pub(crate) use registry::Classes;
pub(crate) use runnable::Runnable;
pub(crate) use source::SourceInfo;
pub use supertypes::SubtypeTest;
pub(crate) use supertypes::Supertypes;
pub(crate) use tables::TableSlot;
pub(crate) use unimplemented::{interface_error, unimplemented_error};
pub(crate) use unit::{Unit, Units};
pub(in crate::runtime) use unload::forget_dead_classes;

/// A class, interface, array type or primitive type. Its vtable follows it in memory.
#[repr(C)]
pub struct Class {
    /// First, so that an object's header points to both.
    pub(crate) layout: ObjectLayout,
    // What compiled code reads comes early, where an offset takes one byte.
    pub(crate) supertypes: Supertypes,
    pub(crate) is_primitive: bool,
    pub(crate) is_interface: bool,
    pub(crate) has_finalizer: bool,
    pub(crate) component: Meta<Class>,
    /// The `java.lang.Class`, which is permanent.
    pub(crate) mirror: RawRef,
    /// Where a subclass's fields may go.
    free_space: placement::FreeSpace,
    vtable_length: u32,
    name: &'static str,
    flags: AccessFlags,
    basic_type: BasicType,
    is_hidden: bool,
    loader: &'static Loader,
    unit: &'static Unit,
    superclass: Option<&'static Class>,
    interfaces: Box<[&'static Class]>,
    /// Every proper supertype that is not in the display.
    hashed_supertypes: Box<[&'static Class]>,
    fields: &'static [Field],
    methods: &'static [Method],
    file: Option<&'static ClassFile<'static>>,
    /// The length of the longest chain of proper supertypes.
    depth: u16,
    is_verified: AtomicBool,
    initialisation: initialise::State,
    descendants: hierarchy::Descendants,
    pool: OnceLock<Box<pool::Pool>>,
    array_class: OnceLock<&'static Class>,
    nest: OnceLock<nest::Nest>,
}

impl Class {
    /// # Safety
    /// `address` came from [`Class::address`], and the class has not been unloaded.
    #[inline(always)]
    pub(crate) unsafe fn at(address: u32) -> &'static Class {
        // SAFETY: by the contract.
        unsafe { Meta::from_bits(address).get_unchecked() }
    }

    #[inline(always)]
    pub fn address(&self) -> u32 {
        address_of(self)
    }

    /// As [`Meta::to`], without the check.
    #[inline(always)]
    pub(crate) fn pointer(&'static self) -> Meta<Class> {
        // SAFETY: only a record in metadata is lent as `'static`.
        unsafe { Meta::from_bits(self.address()) }
    }

    /// The internal name: `java/lang/String`, `[I` or `int`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What `Class.getName` returns.
    pub fn java_name(&self) -> String {
        let dotted = self.name.replace('/', ".");
        let element = self.element();
        match (element.is_hidden, dotted.strip_suffix(';')) {
            (false, _) => dotted,
            (true, None) => format!("{dotted}/{:#018x}", element.address()),
            (true, Some(array)) => format!("{array}/{:#018x};", element.address()),
        }
    }

    /// As a field's type is written: `Ljava/lang/String;`, `[I` or `I`.
    pub(crate) fn descriptor(&self) -> String {
        match self.basic_type {
            BasicType::Reference if self.is_array() => self.name.into(),
            BasicType::Reference => format!("L{};", self.name),
            primitive => primitive.letter().into(),
        }
    }

    /// With slashes; empty for the unnamed package.
    pub(crate) fn package(&self) -> &'static str {
        package_of(self.element().name)
    }

    pub fn flags(&self) -> AccessFlags {
        self.flags
    }

    /// How a value of this type is stored.
    pub fn basic_type(&self) -> BasicType {
        self.basic_type
    }

    pub fn is_primitive(&self) -> bool {
        self.is_primitive
    }

    pub fn is_interface(&self) -> bool {
        self.is_interface
    }

    #[inline]
    pub fn is_array(&self) -> bool {
        !self.component.is_null()
    }

    /// Also an interface.
    pub fn is_abstract(&self) -> bool {
        self.flags.contains(AccessFlags::ABSTRACT) && !self.is_array()
    }

    /// What HotSpot's messages call it.
    fn kind(&self) -> &'static str {
        match (self.is_interface, self.is_abstract()) {
            (true, _) => "interface",
            (false, true) => "abstract class",
            (false, false) => "class",
        }
    }

    /// Whether there can never be a proper subtype.
    pub fn is_final(&self) -> bool {
        self.element().flags.contains(AccessFlags::FINAL)
    }

    pub fn is_hidden(&self) -> bool {
        self.is_hidden
    }

    /// Whether the boot loader defined it.
    pub fn is_boot(&self) -> bool {
        self.loader.is_boot()
    }

    #[inline]
    pub fn component(&self) -> Option<&'static Class> {
        self.component.get()
    }

    /// The type that remains when all dimensions are taken off.
    pub fn element(&self) -> &Class {
        self.component().map_or(self, Class::element)
    }

    /// `Object` for an interface or an array.
    pub fn superclass(&self) -> Option<&'static Class> {
        self.superclass
    }

    /// The class and its superclasses, nearest first.
    pub fn ancestry(&'static self) -> impl Iterator<Item = &'static Class> {
        std::iter::successors(Some(self), |class| class.superclass)
    }

    /// The direct superinterfaces.
    pub(crate) fn interfaces(&self) -> &[&'static Class] {
        &self.interfaces
    }

    /// The declared fields in the class file's order, and then any that the VM has added.
    pub fn fields(&self) -> &'static [Field] {
        self.fields
    }

    /// The declared methods, in the class file's order.
    pub fn methods(&self) -> &'static [Method] {
        self.methods
    }

    pub(crate) fn loader(&self) -> &'static Loader {
        self.loader
    }

    /// `None` for an array or a primitive type.
    pub fn file(&self) -> Option<&'static ClassFile<'static>> {
        self.file
    }

    pub fn source_file(&self) -> Option<&'static str> {
        self.file?.source_file().ok()?
    }

    /// The bytes that an instance takes, if it may be allocated without the runtime's help.
    pub fn inline_instance_size(&self) -> Option<u32> {
        (self.is_instantiable() && !self.has_finalizer).then_some(self.layout.instance_size)
    }

    pub(crate) fn is_instantiable(&self) -> bool {
        !self.is_abstract() && self.layout.has_fixed_size()
    }
}

impl Obj<'_> {
    #[inline(always)]
    pub(crate) fn class(self) -> &'static Class {
        // SAFETY: the only layouts are those that class records start with.
        unsafe { Class::at(address_of(self.layout())) }
    }

    #[inline]
    pub(crate) fn is_instance_of(self, class: &Class) -> bool {
        self.class().is_subtype_of(class)
    }

    /// The class that this `java.lang.Class` stands for.
    #[inline]
    pub(crate) fn mirrored_class(self) -> &'static Class {
        // SAFETY: as for `class`.
        unsafe { Class::at(address_of(self.mirrored_layout())) }
    }
}

pub(crate) fn package_of(class_name: &str) -> &str {
    class_name.rsplit_once('/').map_or("", |(package, _)| package)
}

/// Makes a record that lives in metadata equal only to itself, and print in debug output as it displays.
macro_rules! identity {
    ($ty:ty) => {
        impl PartialEq for $ty {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self, other)
            }
        }

        impl Eq for $ty {}

        impl std::hash::Hash for $ty {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                std::ptr::hash(self, state);
            }
        }

        impl std::fmt::Debug for $ty {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    };
}
use identity;
identity!(Class);

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.java_name())
    }
}
