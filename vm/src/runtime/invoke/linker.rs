//! The linkers: `MethodHandle.invokeBasic` and `linkTo*`.

use crease_classfile::{AccessFlags, MethodDescriptor};

use crate::layout::Obj;
use crate::runtime::class::{Body, Class, Linker, Method};
use crate::runtime::jdk::known_invoke::{FORM_ENTRY, HANDLE_FORM, MEMBER_TARGET, METHOD_HANDLE, VAR_HANDLE};
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result, vm};

const LINKERS: [(&str, Body); 6] = [
    ("invokeBasic", Body::Linker(Linker::InvokeBasic)),
    ("linkToStatic", Body::Linker(Linker::ToStatic)),
    ("linkToSpecial", Body::Linker(Linker::ToSpecial)),
    ("linkToVirtual", Body::Linker(Linker::ToVirtual)),
    ("linkToInterface", Body::Linker(Linker::ToInterface)),
    ("linkToNative", Body::Native),
];

/// Whether a method of this name takes any descriptor (JVMS 2.9.3).
#[inline]
pub(crate) fn is_polymorphic(named: &Class, name: &str) -> bool {
    let is_it =
        |method: &Method| method.name() == name && method.flags().contains(AccessFlags::NATIVE | AccessFlags::VARARGS);
    matches!(named.name(), METHOD_HANDLE | VAR_HANDLE) && named.is_boot() && named.methods().iter().any(is_it)
}

/// The one instance of a linker for this descriptor.
pub(crate) fn linker_method(named: &'static Class, name: &str, descriptor: &str) -> Option<&'static Method> {
    if named.name() != METHOD_HANDLE || !named.is_boot() {
        return None;
    }
    let (name, body) = LINKERS.into_iter().find(|(known, _)| *known == name)?;
    let mut instances = vm().classes.linkers.lock();
    let instances = instances.entry(name).or_default();
    if let Some(method) = instances.get(descriptor) {
        return Some(method);
    }
    MethodDescriptor::parse(descriptor).ok()?;
    let mut flags = AccessFlags::NATIVE | AccessFlags::FINAL | AccessFlags::SYNTHETIC;
    flags.set(AccessFlags::STATIC, body != Body::Linker(Linker::InvokeBasic));
    let method = Method::synthetic(named, name, named.arena().own_text(descriptor.into()), flags, body);
    instances.insert(method.descriptor(), method);
    Some(method)
}

/// The method that a call of a linker goes to, and how many of the leading arguments it takes. Reaches no safepoint
/// unless it throws.
///
/// # Safety
/// `args` are the linker's arguments, read since the last safepoint.
#[inline]
pub(crate) unsafe fn linker_target(
    thread: &mut Thread,
    linker: Linker,
    args: &[u64],
) -> Result<(&'static Method, usize)> {
    // SAFETY: only the JDK's own code calls linkers. It passes a resolved `MemberName`, or a method handle, whose
    // form has been given an entry by its constructor.
    unsafe {
        let object = |bits: u64| Obj::from_bits(bits).unwrap_unchecked();
        let method_in = |member: Obj<'_>| Method::at(member.load(MEMBER_TARGET.offset()));
        let last = args.len() - 1;
        if linker == Linker::ToStatic {
            return Ok((method_in(object(args[last])), last));
        }
        let Some(receiver) = Obj::from_bits(args[0]) else { return Err(thread.throw_bare(Error::NullPointer)) };
        if linker == Linker::InvokeBasic {
            let form = receiver.load_reference(HANDLE_FORM.offset()).unwrap_unchecked();
            return Ok((method_in(form.load_reference(FORM_ENTRY.offset()).unwrap_unchecked()), args.len()));
        }
        let method = method_in(object(args[last]));
        Ok((if linker == Linker::ToSpecial { method } else { thread.select(receiver.class(), method)? }, last))
    }
}
