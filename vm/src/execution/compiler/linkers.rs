//! What a compiler may know of where the linkers of method handles go.

use super::{Constant, ObjectConstant};
use crate::layout::Obj;
use crate::runtime::class::{CallTarget, Linker, Loader, Method};
use crate::runtime::jdk::known_invoke::{FORM_ENTRY, HANDLE_FORM, MEMBER_TARGET};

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

/// For a linker that looks at a receiver: the address of a function `(receiver, member name, linker) -> method`. It
/// reaches no safepoint. Where the call must throw, it gives the linker itself.
pub fn linker_selector(linker: Linker) -> Option<usize> {
    unsafe extern "C" fn select<const DISPATCHES: bool>(
        receiver: Option<Obj<'_>>,
        member: Obj<'_>,
        linker: u64,
    ) -> u64 {
        let Some(receiver) = receiver else { return linker };
        // SAFETY: only the JDK's own code calls linkers, and it passes a resolved `MemberName`.
        let method = unsafe { Method::at(member.load(MEMBER_TARGET.offset())) };
        let selected = if DISPATCHES { receiver.class().select(method) } else { Some(method) };
        selected.map_or(linker, |method| method.address().into())
    }
    match linker {
        Linker::ToSpecial => Some(select::<false> as *const () as usize),
        Linker::ToVirtual | Linker::ToInterface => Some(select::<true> as *const () as usize),
        Linker::InvokeBasic | Linker::ToStatic => None,
    }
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
