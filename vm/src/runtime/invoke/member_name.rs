//! `MemberName`, the JDK's reference to a field or method: resolving one, and filling it in.

use crease_classfile::ReferenceKind;

use super::{is_polymorphic, linker_method, types};
use crate::heap::Handle;
use crate::layout::Obj;
use crate::runtime::Error;
use crate::runtime::class::{Class, Dispatch, Failure, Field, Hints, Method, link_field, link_method};
use crate::runtime::jdk::known_invoke::{
    MEMBER_CLASS, MEMBER_FLAGS, MEMBER_INDEX, MEMBER_NAME, MEMBER_TARGET, MEMBER_TYPE,
};
use crate::runtime::jdk::strings;
use crate::runtime::thread::Thread;

// The flags above the modifiers, from `MethodHandleNatives.Constants`.
const IS_METHOD: u32 = 1 << 16;
const IS_CONSTRUCTOR: u32 = 1 << 17;
const IS_FIELD: u32 = 1 << 18;
const CALLER_SENSITIVE: u32 = 1 << 20;
const TRUSTED_FINAL: u32 = 1 << 21;
const HIDDEN: u32 = 1 << 22;
const KIND_SHIFT: u32 = 24;
const KIND_MASK: u32 = 0xf;

/// The method of a resolved `MemberName`.
pub(crate) fn method_of(member: Obj<'_>) -> Option<&'static Method> {
    let address = MEMBER_TARGET.get(member);
    // SAFETY: the field holds only methods' addresses.
    (address != 0).then(|| unsafe { Method::at(address) })
}

/// The field of a resolved `MemberName`.
pub(crate) fn field_of(member: Obj<'_>) -> Option<&'static Field> {
    let class = MEMBER_CLASS.get(member).filter(|_| MEMBER_FLAGS.get(member) & IS_FIELD != 0)?;
    class.mirrored_class().fields().get(MEMBER_INDEX.get(member) as usize)
}

pub(crate) fn kind_of(member: Obj<'_>) -> Option<ReferenceKind> {
    ReferenceKind::from_number((MEMBER_FLAGS.get(member) >> KIND_SHIFT & KIND_MASK) as u8)
}

/// Makes `member` stand for `method`. Its name and type are left to [`expand`].
pub(crate) fn init_method_name(thread: &Thread, member: Handle, method: &'static Method) {
    set_method(thread, member.get(thread), method.class(), method, method.dispatch());
}

/// `named` is the class through which the method was found.
fn set_method(thread: &Thread, member: Obj<'_>, named: &'static Class, method: &'static Method, dispatch: Dispatch) {
    let (kind, class) = match dispatch {
        _ if method.is_static() => (ReferenceKind::InvokeStatic, method.class()),
        Dispatch::Direct => (ReferenceKind::InvokeSpecial, method.class()),
        Dispatch::Virtual(_) => (ReferenceKind::InvokeVirtual, method.class()),
        Dispatch::Interface(_) if named.is_interface() => (ReferenceKind::InvokeInterface, method.class()),
        // The JDK expects a class to have what it inherits from an interface as a virtual method of its own.
        Dispatch::Interface(_) => (ReferenceKind::InvokeVirtual, named),
    };
    MEMBER_FLAGS.set(member, method_flags(method) | (kind as u32) << KIND_SHIFT);
    MEMBER_CLASS.set(member, Some(class.mirror().get(thread)));
    MEMBER_TARGET.set(member, method.address());
}

fn method_flags(method: &Method) -> u32 {
    let sort = if method.is_constructor() { IS_CONSTRUCTOR } else { IS_METHOD };
    let sensitive = if method.hints().contains(Hints::CALLER_SENSITIVE) { CALLER_SENSITIVE } else { 0 };
    u32::from(method.flags().bits()) | sort | sensitive
}

/// The flags by which `StackWalker` knows a frame of `method`.
pub(crate) fn frame_flags(method: &Method) -> u32 {
    method_flags(method) | if method.hints().contains(Hints::HIDDEN) { HIDDEN } else { 0 }
}

/// Makes `member` stand for reading `field`, or for writing it.
pub(crate) fn set_field(thread: &Thread, member: Obj<'_>, field: &'static Field, is_setter: bool) {
    let kind = match (field.is_static(), is_setter) {
        (false, false) => ReferenceKind::GetField,
        (false, true) => ReferenceKind::PutField,
        (true, false) => ReferenceKind::GetStatic,
        (true, true) => ReferenceKind::PutStatic,
    };
    let class = field.class();
    let trusted = if field.is_trusted_final() { TRUSTED_FINAL } else { 0 };
    MEMBER_FLAGS.set(member, u32::from(field.flags().bits()) | IS_FIELD | trusted | (kind as u32) << KIND_SHIFT);
    MEMBER_CLASS.set(member, Some(class.mirror().get(thread)));
    MEMBER_INDEX.set(member, class.fields().iter().take_while(|other| *other != field).count() as u32);
}

/// Fills in the name and type of a resolved `member`, where they are missing.
pub(crate) fn expand(thread: &Thread, member: Obj<'_>) {
    let method = method_of(member).map(|method| (method.name(), method.descriptor()));
    let Some((name, descriptor)) = method.or_else(|| field_of(member).map(|field| (field.name(), field.descriptor())))
    else {
        return;
    };
    for (slot, text) in [(&MEMBER_NAME, name), (&MEMBER_TYPE, descriptor)] {
        if slot.get(member).is_none() {
            slot.set(member, Some(strings::name(thread, text).get(thread)));
        }
    }
}

/// Finds what `member` names. With a `caller`, a method must be accessible to it; the JDK checks the rest.
pub(crate) fn resolve(thread: &mut Thread, member: Handle, caller: Option<&'static Class>) -> Result<(), Failure> {
    use ReferenceKind::*;
    let object = member.get(thread);
    if method_of(object).is_some() {
        return Ok(());
    }
    let parts = (kind_of(object), MEMBER_CLASS.get(object), MEMBER_NAME.get(object), MEMBER_TYPE.get(object));
    let (Some(kind), Some(named), Some(name), Some(ty)) = parts else {
        return Err(Failure::Error(Error::IllegalArgument, "nothing to resolve".into()));
    };
    let named = named.mirrored_class();
    let name = strings::to_string(name);
    let descriptor = types::descriptor(ty);
    if caller.is_some_and(|caller| !named.element().is_visible_to(caller)) {
        return Err(Failure::Error(Error::IllegalAccess, named.java_name()));
    }
    if matches!(kind, GetField | GetStatic | PutField | PutStatic) {
        let field = link_field(thread, None, named, &name, &descriptor)?;
        set_field(thread, member.get(thread), field, matches!(kind, PutField | PutStatic));
        return Ok(());
    }
    let method = match linker_method(named, &name, &descriptor) {
        Some(linker) => linker,
        // The JDK makes its own invokers for these.
        None if is_polymorphic(named, &name) => {
            return Err(Failure::Error(Error::NoSuchMethod, "method resolution failed".into()));
        }
        None => link_method(thread, caller, named, &name, &descriptor)?,
    };
    check_use(kind, named, method)?;
    let dispatch = if matches!(kind, InvokeVirtual | InvokeInterface) { method.dispatch() } else { Dispatch::Direct };
    set_method(thread, member.get(thread), named, method, dispatch);
    Ok(())
}

/// Whether the instruction that `kind` stands for could call `method`.
fn check_use(kind: ReferenceKind, named: &Class, method: &Method) -> Result<(), Failure> {
    let message = match kind {
        ReferenceKind::InvokeVirtual if named.is_interface() => {
            format!("Found interface {named}, but class was expected")
        }
        ReferenceKind::InvokeInterface if !named.is_interface() => {
            format!("Found class {named}, but interface was expected")
        }
        ReferenceKind::InvokeStatic if method.is_static() => return Ok(()),
        ReferenceKind::InvokeStatic => format!("Expected static method '{method}'"),
        _ if method.is_static() => format!("Expecting non-static method '{method}'"),
        ReferenceKind::InvokeSpecial if method.is_abstract() => {
            return Err(Failure::Error(Error::AbstractMethod, format!("'{method}'")));
        }
        _ => return Ok(()),
    };
    Err(Failure::Error(Error::IncompatibleClassChange, message))
}
