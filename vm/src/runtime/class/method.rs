//! Methods.

use std::fmt;
use std::hash::BuildHasher;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use crease_classfile::{AccessFlags, BasicType, Member, MethodDescriptor};
use rustc_hash::FxBuildHasher;

use super::runnable::{InterpreterState, TierState};
use super::{Binding, Class, identity};
use crate::base::options::Directive;
use crate::layout::code::{Kind, Pc};
use crate::layout::{AtomicMeta, Meta, address_of};
use crate::runtime::{jdk, vm};

#[repr(C)]
pub struct Method {
    /// Where compiled code calls it.
    pub(crate) entry: AtomicUsize,
    pub(crate) interpreted: InterpreterState,
    class: AtomicMeta<Class>,
    /// Its place in the vtable, or for an interface's method in the itable.
    pub(super) table_index: Option<u16>,
    flags: AccessFlags,
    pub(crate) body: Body,
    return_type: BasicType,
    pub(super) overridden: AtomicBool,
    /// Of the name and descriptor, to make comparing them quick.
    pub(super) signature_hash: u32,
    name: &'static str,
    descriptor: &'static str,
    member: Option<&'static Member<'static>>,
    parameters: OnceLock<Box<[Kind]>>,
    pub(super) hints: OnceLock<Hints>,
    pub(crate) tier: TierState,
    pub(crate) native: OnceLock<Binding>,
}

identity!(Method);

/// What a call of the method does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Body {
    Bytecode,
    Native,
    /// Throws `AbstractMethodError`.
    Abstract,
    /// Stands in a table for default methods of which none is the most specific, and throws.
    Conflict,
    /// Stands in an itable for an implementation that is not public, which `invokeinterface` may not call.
    NotPublic,
    Linker(Linker),
}

/// The methods of `MethodHandle` that only pass a call on. Each has one instance per descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Linker {
    /// Calls the `LambdaForm` of the method handle that is the first argument.
    InvokeBasic,
    /// These four call the `MemberName` that is the last argument, with the others.
    ToStatic,
    ToSpecial,
    ToVirtual,
    ToInterface,
}

bitflags::bitflags! {
    /// What the JDK's annotations and the compile commands say of a method.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Hints: u8 {
        const FORCE_INLINE = 1;
        /// Also for a name that starts with `$noinline$`.
        const DONT_INLINE = 2;
        const BLACKHOLE = 4;
        /// It may still be inlined into another method.
        const DONT_COMPILE = 8;
        const CALLER_SENSITIVE = 16;
        /// Left out of stack traces.
        const HIDDEN = 32;
        /// The compiled body of a `LambdaForm`.
        const LAMBDA_FORM = 64;
        /// `Thread.currentThread` may give different threads within it.
        const CHANGES_THREAD = 128;
    }
}

pub(super) fn signature_hash(name: &str, descriptor: &str) -> u32 {
    FxBuildHasher.hash_one((name, descriptor)) as u32
}

impl Method {
    pub(super) fn declared(member: &'static Member<'static>) -> Method {
        let body = match member.flags {
            flags if flags.contains(AccessFlags::NATIVE) => Body::Native,
            flags if flags.contains(AccessFlags::ABSTRACT) => Body::Abstract,
            _ => Body::Bytecode,
        };
        Method { member: Some(member), ..Method::new(member.name, member.descriptor, member.flags, body) }
    }

    /// The register in which the method's frames hold the bindings of scoped values, if they do.
    pub fn scoped_bindings_register(&self) -> Option<u16> {
        crate::runtime::jdk::known_natives::runs_with_bindings(self).then_some(1)
    }

    /// A method that no class file declares.
    pub(crate) fn synthetic(
        class: &Class,
        name: &'static str,
        descriptor: &'static str,
        flags: AccessFlags,
        body: Body,
    ) -> &'static Method {
        let method = class.arena().place(Method::new(name, descriptor, flags, body));
        method.adopt(class);
        method
    }

    fn new(name: &'static str, descriptor: &'static str, flags: AccessFlags, body: Body) -> Method {
        Method {
            entry: AtomicUsize::new(vm().code.stubs.interpreter_entry),
            interpreted: Default::default(),
            class: AtomicMeta::default(),
            table_index: None,
            flags,
            body,
            return_type: BasicType::returned_by(descriptor).expect("the class file was checked"),
            overridden: AtomicBool::new(false),
            signature_hash: signature_hash(name, descriptor),
            name,
            descriptor,
            member: None,
            parameters: OnceLock::new(),
            hints: OnceLock::new(),
            tier: Default::default(),
            native: OnceLock::new(),
        }
    }

    pub(super) fn adopt(&self, class: &Class) {
        self.class.store(Meta::to(class));
    }

    /// # Safety
    /// `address` came from [`Method::address`], and its class has not been unloaded.
    #[inline(always)]
    pub(crate) unsafe fn at(address: u32) -> &'static Method {
        // SAFETY: by the contract.
        unsafe { Meta::from_bits(address).get_unchecked() }
    }

    #[inline(always)]
    pub fn address(&self) -> u32 {
        address_of(self)
    }

    #[inline]
    pub fn class(&self) -> &'static Class {
        self.class.load().get().expect("adopted before the class is published")
    }

    #[inline]
    pub fn name(&self) -> &'static str {
        self.name
    }

    #[inline]
    pub fn descriptor(&self) -> &'static str {
        self.descriptor
    }

    pub fn signature(&self) -> MethodDescriptor<'static> {
        MethodDescriptor::parse(self.descriptor).expect("the class file was checked")
    }

    #[inline]
    pub fn flags(&self) -> AccessFlags {
        self.flags
    }

    #[inline]
    pub fn is_static(&self) -> bool {
        self.flags.contains(AccessFlags::STATIC)
    }

    pub fn is_private(&self) -> bool {
        self.flags.contains(AccessFlags::PRIVATE)
    }

    pub fn is_abstract(&self) -> bool {
        self.body == Body::Abstract
    }

    #[inline]
    pub fn is_native(&self) -> bool {
        self.body == Body::Native
    }

    pub fn is_constructor(&self) -> bool {
        self.name == "<init>"
    }

    pub fn linker(&self) -> Option<Linker> {
        if let Body::Linker(linker) = self.body { Some(linker) } else { None }
    }

    /// Whether a loaded class overrides it. Meaningful for the methods of classes, not of interfaces.
    pub fn is_overridden(&self) -> bool {
        self.overridden.load(Relaxed)
    }

    /// The kinds of the arguments, the receiver first.
    #[inline]
    pub fn parameters(&self) -> &[Kind] {
        self.parameters.get_or_init(|| Kind::of_arguments(self.descriptor, !self.is_static()).as_slice().into())
    }

    #[inline]
    pub fn return_type(&self) -> BasicType {
        self.return_type
    }

    #[inline]
    pub fn return_kind(&self) -> Option<Kind> {
        Kind::of(self.return_type)
    }

    /// The declaration; `None` for a method that the VM made.
    pub fn member(&self) -> Option<&'static Member<'static>> {
        self.member
    }

    /// The `Code` attribute, decoded anew on each call.
    pub fn bytecode(&self) -> Option<crease_classfile::Code<'static>> {
        self.member?.code(&self.class().file()?.pool).ok()?
    }

    /// The source line of an instruction of its register code.
    pub fn line_at(&self, pc: Pc) -> Option<u16> {
        self.bytecode()?.line_at(&self.class().file()?.pool, self.code()?.bytecode_offset(pc)).ok()?
    }

    pub fn hints(&self) -> Hints {
        *self.hints.get_or_init(|| self.commanded_hints() | jdk::annotated_hints(self))
    }

    fn commanded_hints(&self) -> Hints {
        let commands = &vm().options.compile_commands;
        let has = |directive| {
            let mut given = commands.iter().filter(|command| command.directive == directive);
            given.any(|command| command.matches(self.class().name(), self.name, self.descriptor))
        };
        let restricted = commands.iter().any(|command| command.directive == Directive::CompileOnly);
        let mut hints = Hints::empty();
        hints.set(Hints::FORCE_INLINE, has(Directive::Inline));
        hints.set(
            Hints::DONT_INLINE,
            has(Directive::DontInline) || has(Directive::Exclude) || self.name.starts_with("$noinline$"),
        );
        hints.set(
            Hints::BLACKHOLE,
            has(Directive::Blackhole) && self.is_static() && self.return_type == BasicType::Void,
        );
        hints.set(Hints::DONT_COMPILE, has(Directive::Exclude) || restricted && !has(Directive::CompileOnly));
        hints
    }

    #[inline]
    pub(crate) fn has_signature_of(&self, other: &Method) -> bool {
        self.signature_hash == other.signature_hash && self.name == other.name && self.descriptor == other.descriptor
    }
}

/// A method as HotSpot's messages spell it: `int a.B.f(long, java.lang.String)`.
pub(crate) fn describe(class: &Class, name: &str, descriptor: &str) -> String {
    let Ok(signature) = MethodDescriptor::parse(descriptor) else { return format!("{class}.{name}{descriptor}") };
    let parameters: Vec<_> = signature.parameters().map(|parameter| parameter.to_string()).collect();
    format!("{} {class}.{name}({})", signature.return_type(), parameters.join(", "))
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&describe(self.class(), self.name, self.descriptor))
    }
}
