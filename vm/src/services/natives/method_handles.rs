//! The native methods of `MethodHandleNatives` and `MethodHandle`.
#![forbid(unsafe_code)]

use crease_classfile::{BasicType, ReferenceKind};

use super::reflection;
use crate::heap::{Handle, Value};
use crate::runtime::class::{Failure, Field, Method, RustNative};
use crate::runtime::compiled::CallSiteWatch;
use crate::runtime::invoke::{is_polymorphic, member_name};
use crate::runtime::jdk::known_invoke::{METHOD_HANDLE, METHOD_HANDLE_NATIVES};
use crate::runtime::jdk::{boxing, core};
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result};

pub(crate) fn rust_native(method: &Method) -> Option<RustNative> {
    if !method.class().is_boot() {
        return None;
    }
    Some(match (method.class().name(), method.name()) {
        (METHOD_HANDLE, "invoke") => |thread, _| refuse_reflection(thread, "invoke"),
        (METHOD_HANDLE, "invokeExact") => |thread, _| refuse_reflection(thread, "invokeExact"),
        (METHOD_HANDLE, "linkToNative") => crate::services::jni::foreign::call,
        (METHOD_HANDLE_NATIVES, name) => match name {
            // The natives are bound by name, and a call site has no context to clear.
            "registerNatives" | "clearCallSiteContext" => |_, _| Ok(Value::Void),
            // Lists the constants that the VM wants the JDK to check, of which there are none.
            "getNamedCon" => |_, _| Ok(Value::Int(0)),
            "init" => init,
            "expand" => expand,
            "resolve" => resolve,
            "objectFieldOffset" | "staticFieldOffset" => {
                |thread, args| Ok(Value::Long(field(thread, args[0])?.offset().into()))
            }
            "staticFieldBase" => |thread, args| Ok(field(thread, args[0])?.class().mirror().into()),
            "getMemberVMInfo" => vm_info,
            "setCallSiteTargetNormal" | "setCallSiteTargetVolatile" => set_call_site_target,
            _ => return None,
        },
        _ => return None,
    })
}

fn refuse_reflection<'s>(thread: &mut Thread<'s>, name: &str) -> Result<Value<'s>> {
    Err(thread.throw(Error::UnsupportedOperation, format_args!("MethodHandle.{name} cannot be invoked reflectively")))
}

fn required<'v>(thread: &mut Thread, argument: Value<'v>) -> Result<Handle<'v>> {
    argument.reference().ok_or_else(|| thread.throw_bare(Error::NullPointer))
}

fn field(thread: &mut Thread, member: Value) -> Result<&'static Field> {
    let member = required(thread, member)?;
    member_name::field_of(member.get(thread)).ok_or_else(|| thread.throw(Error::Internal, "not a resolved field"))
}

/// Fills a `MemberName` in from a reflected member.
fn init<'s>(thread: &mut Thread<'s>, args: &[Value<'s>]) -> Result<Value<'s>> {
    let member = required(thread, args[0])?;
    let reflected = required(thread, args[1])?.get(thread);
    if reflected.class().name() == "java/lang/reflect/Field" {
        member_name::set_field(thread, member.get(thread), reflection::field_of(reflected), false);
        return Ok(Value::Void);
    }
    let method = reflection::method_of(reflected);
    // The JDK sees that a polymorphic method is left blank, and makes its own invoker.
    if !is_polymorphic(method.class(), method.name()) {
        member_name::init_method_name(thread, member, method);
    }
    Ok(Value::Void)
}

fn expand<'s>(thread: &mut Thread<'s>, args: &[Value<'s>]) -> Result<Value<'s>> {
    let member = required(thread, args[0])?;
    member_name::expand(thread, member.get(thread));
    Ok(Value::Void)
}

fn resolve<'s>(thread: &mut Thread<'s>, args: &[Value<'s>]) -> Result<Value<'s>> {
    let member = required(thread, args[0])?;
    let caller = args[1].reference().map(|caller| caller.get(thread).mirrored_class());
    let is_speculative = args[args.len() - 1].int() != 0;
    match member_name::resolve(thread, member, caller) {
        Ok(()) => Ok(member.into()),
        Err(Failure::Error(..)) if is_speculative => Ok(Value::NULL),
        Err(failure) => Err(failure.throw(thread)),
    }
}

/// An index and a target, for the JDK's assertions. The index of a method is negative if calls are not dispatched.
fn vm_info<'s>(thread: &mut Thread<'s>, args: &[Value<'s>]) -> Result<Value<'s>> {
    let member = required(thread, args[0])?;
    let (index, target) = match (member_name::field_of(member.get(thread)), member_name::kind_of(member.get(thread))) {
        (Some(field), _) => (field.offset().into(), field.class().mirror()),
        (None, Some(ReferenceKind::InvokeVirtual | ReferenceKind::InvokeInterface)) => (0, member),
        (None, _) => (-1, member),
    };
    let index = boxing::to_object(thread, BasicType::Long, Value::Long(index))?;
    let info = thread.new_array(core().object_array, 2)?;
    info.get(thread).set_element(0, index.map(|index| index.get(thread)));
    info.get(thread).set_element(1, Some(target.get(thread)));
    Ok(info.into())
}

fn set_call_site_target<'s>(thread: &mut Thread<'s>, args: &[Value<'s>]) -> Result<Value<'s>> {
    let site = required(thread, args[0])?;
    CallSiteWatch::set_target(thread, site, args[1].reference());
    Ok(Value::Void)
}
