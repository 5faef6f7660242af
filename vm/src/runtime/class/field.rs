//! Fields.

use std::fmt;
use std::sync::atomic::Ordering::{self, Relaxed, SeqCst};

use crease_classfile::{AccessFlags, BasicType, Member};

use super::{Class, identity};
use crate::heap::Value;
use crate::layout::code::Kind;
use crate::layout::{AtomicMeta, Meta, Obj};
use crate::runtime::thread::Thread;

pub struct Field {
    class: AtomicMeta<Class>,
    pub(super) offset: u32,
    pub(super) ty: BasicType,
    flags: AccessFlags,
    name: &'static str,
    descriptor: &'static str,
    member: Option<&'static Member<'static>>,
}

identity!(Field);

impl Field {
    pub(super) fn declared(member: &'static Member<'static>) -> Field {
        Field { flags: member.flags, member: Some(member), ..Field::injected(member.name, member.descriptor) }
    }

    /// An instance field that the VM adds for its own use.
    pub(super) fn injected(name: &'static str, descriptor: &'static str) -> Field {
        let ty = BasicType::of(descriptor).expect("the class file was checked");
        Field {
            class: AtomicMeta::default(),
            offset: 0,
            ty,
            flags: AccessFlags::PRIVATE,
            name,
            descriptor,
            member: None,
        }
    }

    pub(super) fn adopt(&self, class: &Class) {
        self.class.store(Meta::to(class));
    }

    #[inline]
    pub fn class(&self) -> &'static Class {
        self.class.load().get().expect("adopted before the class is published")
    }

    pub fn name(&self) -> &'static str {
        self.name
    }

    pub fn descriptor(&self) -> &'static str {
        self.descriptor
    }

    pub fn ty(&self) -> BasicType {
        self.ty
    }

    pub fn kind(&self) -> Kind {
        Kind::of(self.ty).expect("no field is void")
    }

    /// In an instance, or for a static field in the class's mirror.
    #[inline]
    pub fn offset(&self) -> u32 {
        self.offset
    }

    pub fn flags(&self) -> AccessFlags {
        self.flags
    }

    #[inline]
    pub fn is_static(&self) -> bool {
        self.flags.contains(AccessFlags::STATIC)
    }

    pub fn is_final(&self) -> bool {
        self.flags.contains(AccessFlags::FINAL)
    }

    /// Whether it is final in a way that not even reflection gets around.
    pub fn is_trusted_final(&self) -> bool {
        let class = self.class();
        let is_record = class
            .superclass()
            .is_some_and(|superclass| superclass.is_boot() && superclass.name() == "java/lang/Record");
        self.is_final() && (self.is_static() || class.is_hidden() || is_record)
    }

    /// Whether a compiler may take it that the field keeps the value that its constructor gave it.
    pub fn is_immutable(&self) -> bool {
        self.is_final()
            && !self.is_static()
            && (self.is_trusted_final() || crate::runtime::jdk::trusts_finals(self.class()))
    }

    /// Whether the JDK promises that a value other than the default stays, in it and in the arrays that it holds.
    pub fn is_stable(&self) -> bool {
        crate::runtime::jdk::is_annotated_stable(self)
    }

    pub fn is_volatile(&self) -> bool {
        self.flags.contains(AccessFlags::VOLATILE)
    }

    /// The declaration; `None` for a field that the VM injected, which Java must not see.
    pub(crate) fn member(&self) -> Option<&'static Member<'static>> {
        self.member
    }

    /// `holder` is an instance, or the mirror for a static field.
    pub(crate) fn get<'s>(&self, thread: &Thread<'s>, holder: Obj<'_>) -> Value<'s> {
        // SAFETY: the bits were just read from a field of that kind.
        unsafe { Value::from_bits(thread, Some(self.kind()), self.bits(holder)) }
    }

    pub(crate) fn bits(&self, holder: Obj<'_>) -> u64 {
        self.check_holder(holder);
        // SAFETY: the holder has this field.
        unsafe { holder.load_as(self.ty, self.offset, self.ordering()) }
    }

    pub(crate) fn set(&self, thread: &Thread, holder: Obj<'_>, value: Value) {
        self.check_holder(holder);
        assert_eq!(value.kind(), Some(self.kind()), "a value for {self}");
        // SAFETY: the holder has this field, and the value is of its kind.
        unsafe { holder.store_as(self.ty, self.offset, value.bits(thread), self.ordering()) }
    }

    #[inline]
    pub(crate) fn is_in(&self, holder: Obj<'_>) -> bool {
        if self.is_static() { holder.raw() == self.class().mirror } else { holder.is_instance_of(self.class()) }
    }

    #[inline]
    fn check_holder(&self, holder: Obj<'_>) {
        assert!(self.is_in(holder), "a {} has no field {self}", holder.class());
    }

    fn ordering(&self) -> Ordering {
        if self.is_volatile() { SeqCst } else { Relaxed }
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.class(), self.name)
    }
}
