//! The linkers: `MethodHandle.invokeBasic` and `linkTo*`.

use std::sync::LazyLock;

use crease_classfile::{AccessFlags, MethodDescriptor};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::class::{Body, CallTarget, Class, Linker, Loader, Method};
use crate::compiler::{Constant, ObjectConstant};
use crate::heap::Obj;
use crate::jdk::known_invoke::{FORM_ENTRY, HANDLE_FORM, MEMBER_TARGET, METHOD_HANDLE, VAR_HANDLE};
use crate::thread::Thread;
use crate::{Error, Result};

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
    type Instances = FxHashMap<&'static str, &'static Method>;
    static INSTANCES: LazyLock<Mutex<FxHashMap<&str, Instances>>> = LazyLock::new(Mutex::default);
    if named.name() != METHOD_HANDLE || !named.is_boot() {
        return None;
    }
    let (name, body) = LINKERS.into_iter().find(|(known, _)| *known == name)?;
    let mut instances = INSTANCES.lock();
    let instances = instances.entry(name).or_default();
    if let Some(method) = instances.get(descriptor) {
        return Some(method);
    }
    MethodDescriptor::parse(descriptor).ok()?;
    let mut flags = AccessFlags::NATIVE | AccessFlags::FINAL | AccessFlags::SYNTHETIC;
    flags.set(AccessFlags::STATIC, body != Body::Linker(Linker::InvokeBasic));
    let method = Method::synthetic(named, name, String::from(descriptor).leak(), flags, body);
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
        let method_in = |member: u32| Method::at(Obj::at(member).load(MEMBER_TARGET.offset()));
        let last = args.len() - 1;
        if linker == Linker::ToStatic {
            return Ok((method_in(args[last] as u32), last));
        }
        let Some(receiver) = Obj::from_bits(args[0]) else { return Err(thread.throw_bare(Error::NullPointer)) };
        if linker == Linker::InvokeBasic {
            let form = Obj::at(receiver.load(HANDLE_FORM.offset()));
            return Ok((method_in(form.load(FORM_ENTRY.offset())), args.len()));
        }
        let method = method_in(args[last] as u32);
        Ok((if linker == Linker::ToSpecial { method } else { thread.select(receiver.class(), method)? }, last))
    }
}

/// Where a linker goes if its `MemberName`, or for `invokeBasic` its method handle, is `constant`. The target takes
/// all the arguments of `invokeBasic`, and all but the last of another linker.
///
/// The answer stays right, although a handle's form may be replaced: the new one does the same.
pub fn linker_callee(linker: Linker, constant: ObjectConstant) -> Option<CallTarget> {
    let mut member = constant;
    if linker == Linker::InvokeBasic {
        for step in [&HANDLE_FORM, &FORM_ENTRY] {
            let Constant::Object(next) = member.field(step.field())? else { return None };
            member = next;
        }
    }
    let Constant::Bits(address @ 1..) = member.field(MEMBER_TARGET.field())? else { return None };
    // SAFETY: the field holds only methods' addresses.
    let method = unsafe { Method::at(address as u32) };
    Some(match linker {
        Linker::ToVirtual | Linker::ToInterface => CallTarget::dispatched(method),
        _ => CallTarget::direct(method),
    })
}

/// The offsets of the 32-bit fields that lead from a linker's method handle or `MemberName` to the method that it calls.
/// `None` for a linker that has more to do.
pub fn linker_path(linker: Linker) -> Option<Vec<u32>> {
    let is_loaded = |class| Loader::boot().loaded(class).is_some();
    match linker {
        _ if !is_loaded("java/lang/invoke/LambdaForm") || !is_loaded("java/lang/invoke/MemberName") => None,
        Linker::InvokeBasic => Some(vec![HANDLE_FORM.offset(), FORM_ENTRY.offset(), MEMBER_TARGET.offset()]),
        Linker::ToStatic => Some(vec![MEMBER_TARGET.offset()]),
        _ => None,
    }
}
