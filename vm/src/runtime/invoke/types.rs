//! Between descriptors and the `MethodType` and `Class` objects that stand for them.
#![forbid(unsafe_code)]

use crease_classfile::{FieldType, MethodDescriptor};

use crate::heap::{Handle, Value};
use crate::layout::Obj;
use crate::runtime::class::{Class, Failure};
use crate::runtime::jdk::known_invoke::{FIND_METHOD_TYPE, TYPE_PARAMETERS, TYPE_RESULT};
use crate::runtime::jdk::{core, strings};
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result};

/// The `MethodType` or `Class` for a method or field descriptor in `caller`'s pool (JVMS 5.4.3.5).
pub(super) fn resolve<'s>(thread: &mut Thread<'s>, caller: &'static Class, descriptor: &str) -> Result<Value<'s>> {
    if !descriptor.starts_with('(') {
        let ty = FieldType::parse(descriptor).map_err(|error| thread.throw(Error::ClassFormat, error))?;
        return Ok(mirror(thread, caller, ty)?.into());
    }
    let signature = MethodDescriptor::parse(descriptor).map_err(|error| thread.throw(Error::ClassFormat, error))?;
    let parameters = thread.new_array(core().class.array_class(thread), signature.parameters().count() as i32)?;
    for (ty, position) in signature.parameters().zip(0..) {
        let mirror = mirror(thread, caller, ty)?;
        parameters.get(thread).set_element(position, Some(mirror.get(thread)));
    }
    let result = mirror(thread, caller, signature.return_type())?;
    FIND_METHOD_TYPE.call(thread, &[result.into(), parameters.into()])
}

fn mirror<'s>(thread: &mut Thread<'s>, caller: &'static Class, ty: FieldType<'_>) -> Result<Handle<'s>> {
    let class = caller.loader().resolve_type(thread, ty)?;
    if !class.element().is_visible_to(caller) {
        return Err(Failure::Inaccessible { class, accessor: caller }.throw(thread));
    }
    Ok(class.mirror())
}

/// The descriptor of a `MemberName`'s type: a `MethodType`, a `Class`, or already a `String`.
pub(super) fn descriptor(ty: Obj<'_>) -> String {
    if ty.class() == core().string {
        return strings::to_string(ty);
    }
    if ty.class() == core().class {
        return ty.mirrored_class().descriptor();
    }
    let parameters = TYPE_PARAMETERS
        .get(ty)
        .into_iter()
        .flat_map(|array| (0..array.length()).filter_map(move |position| array.element(position)));
    let parameters: String = parameters.map(descriptor).collect();
    format!("({parameters}){}", TYPE_RESULT.get(ty).map(descriptor).unwrap_or_default())
}
