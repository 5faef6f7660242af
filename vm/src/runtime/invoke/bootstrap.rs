//! Asking the JDK to link a call site or a constant (JVMS 5.4.3.5, 5.4.3.6).
#![forbid(unsafe_code)]

use crease_classfile::{BasicType, Constant, ReferenceKind};

use super::{is_polymorphic, linker_method, method_of, types};
use crate::heap::{Handle, Value};
use crate::runtime::class::{CallTarget, Class, check_reference_kind, link_field, link_method};
use crate::runtime::jdk::known_invoke::{LINK_CALL_SITE, LINK_DYNAMIC_CONSTANT, LINK_HANDLE_CONSTANT, LINK_METHOD};
use crate::runtime::jdk::{boxing, core, strings};
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result};

/// Links a call of a signature-polymorphic method.
pub(crate) fn link_polymorphic(
    thread: &mut Thread,
    caller: &'static Class,
    named: &'static Class,
    name: &'static str,
    descriptor: &'static str,
) -> Result<CallTarget> {
    if let Some(linker) = linker_method(named, name, descriptor) {
        if !caller.is_boot() {
            return Err(
                thread.throw(Error::IllegalAccess, format_args!("class {caller} tried to access method '{linker}'"))
            );
        }
        return Ok(CallTarget::direct(linker));
    }
    let ty = types::resolve(thread, caller, descriptor)?;
    let kind = Value::Int(ReferenceKind::InvokeVirtual as i32);
    adapter(thread, caller, |thread, appendix| {
        let args = [caller.mirror().into(), kind, named.mirror().into(), strings::symbol(name).into(), ty, appendix];
        LINK_METHOD.call(thread, &args).map(Value::reference)
    })
}

/// Links one `invokedynamic` instruction.
pub(crate) fn link_call_site(thread: &mut Thread, caller: &'static Class, index: u16) -> Result<CallTarget> {
    let [method, name, ty, arguments] = specifier(thread, caller, index)?;
    adapter(thread, caller, |thread, appendix| {
        LINK_CALL_SITE.call(thread, caller, index, &[method, name, ty, arguments, appendix])
    })
}

/// `link` returns the `MemberName` of an adapter, and leaves its last argument in the array that it is given.
fn adapter<'s>(
    thread: &mut Thread<'s>,
    caller: &Class,
    link: impl FnOnce(&mut Thread<'s>, Value<'s>) -> Result<Option<Handle<'s>>>,
) -> Result<CallTarget> {
    let appendix = thread.new_array(core().object_array, 1)?;
    let member = link(thread, appendix.into())?;
    let Some(method) = member.and_then(|member| method_of(member.get(thread))) else {
        return Err(thread.throw(Error::Linkage, "the JDK linked a call site to no method"));
    };
    caller.unit().keep_loaded(thread, method.class());
    Ok(CallTarget {
        appendix: appendix.get(thread).element(0).map(|object| caller.unit().keep(object)),
        ..CallTarget::direct(method)
    })
}

/// Resolves a `MethodType`, `MethodHandle` or `Dynamic` entry.
pub(crate) fn resolve_constant<'s>(thread: &mut Thread<'s>, class: &'static Class, index: u16) -> Result<Value<'s>> {
    let pool = class.constants();
    match pool.get(index) {
        Some(&Constant::MethodType { descriptor }) => {
            let descriptor = well_formed(thread, pool.utf8(descriptor))?;
            types::resolve(thread, class, descriptor)
        }
        Some(&Constant::MethodHandle { kind, reference }) => method_handle(thread, class, kind, reference),
        Some(Constant::Dynamic { .. }) => {
            let specifier = specifier(thread, class, index)?;
            match (LINK_DYNAMIC_CONSTANT.call(thread, class, index, &specifier)?, constant_type(class, index)) {
                (object, BasicType::Reference) => Ok(object.into()),
                (boxed, primitive) => boxing::from_object(thread, boxed, primitive),
            }
        }
        _ => Err(thread.throw(Error::Verify, format_args!("constant #{index} of {class} is not loadable"))),
    }
}

fn method_handle<'s>(
    thread: &mut Thread<'s>,
    class: &'static Class,
    kind: ReferenceKind,
    reference: u16,
) -> Result<Value<'s>> {
    let member = well_formed(thread, class.constants().member_ref(reference))?;
    let named = class.resolve_class(thread, member.class_index)?;
    // The member is resolved before its type, which may name a class that is missing too.
    let resolved = if !member.descriptor.starts_with('(') {
        link_field(thread, None, named, member.name, member.descriptor).map(drop)
    } else if is_polymorphic(named, member.name) {
        Ok(())
    } else {
        let is_dispatched = matches!(kind, ReferenceKind::InvokeVirtual | ReferenceKind::InvokeInterface);
        check_reference_kind(class, reference, named, is_dispatched)
            .and_then(|()| link_method(thread, None, named, member.name, member.descriptor).map(drop))
    };
    resolved.map_err(|failure| failure.throw(thread))?;
    let name = strings::name(thread, member.name);
    let ty = types::resolve(thread, class, member.descriptor)?;
    LINK_HANDLE_CONSTANT
        .call(thread, &[class.mirror().into(), Value::Int(kind as i32), named.mirror().into(), name.into(), ty])
}

/// The bootstrap method, name, type and static arguments of a `Dynamic` or `InvokeDynamic` entry.
fn specifier<'s>(thread: &mut Thread<'s>, class: &'static Class, index: u16) -> Result<[Value<'s>; 4]> {
    // A constant may be among its own arguments.
    if thread.is_out_of_stack() {
        return Err(thread.throw_stack_overflow());
    }
    let entry = well_formed(thread, class.constants().dynamic_ref(index))?;
    let all = well_formed(thread, class.file().expect("it has a pool").bootstrap_methods())?;
    let Some(bootstrap) = all.get(usize::from(entry.bootstrap)) else {
        return Err(
            thread.throw(Error::ClassFormat, format_args!("{class} has no bootstrap method #{}", entry.bootstrap))
        );
    };
    let method = class.resolve_constant(thread, bootstrap.method)?;
    let ty = types::resolve(thread, class, entry.descriptor)?;
    let arguments = static_arguments(thread, class, &bootstrap.arguments)?;
    Ok([method, strings::name(thread, entry.name).into(), ty, arguments.into()])
}

/// As the JDK wants them: null for none, a single one as it is unless that would be ambiguous, or else an array.
fn static_arguments<'s>(thread: &mut Thread<'s>, class: &'static Class, indices: &[u16]) -> Result<Option<Handle<'s>>> {
    let boxed = |&index: &u16| match class.resolve_constant(thread, index)? {
        Value::Ref(object) => Ok(object),
        number => boxing::to_object(thread, constant_type(class, index), number),
    };
    let arguments = indices.iter().map(boxed).collect::<Result<Vec<_>>>()?;
    match arguments[..] {
        [] => Ok(None),
        [Some(only)] if !only.get(thread).class().is_array() => Ok(Some(only)),
        _ => {
            let array = thread.new_array(core().object_array, arguments.len() as i32)?;
            for (argument, position) in arguments.iter().zip(0..) {
                array.get(thread).set_element(position, argument.map(|argument| argument.get(thread)));
            }
            Ok(Some(array))
        }
    }
}

/// The type of a loadable entry.
fn constant_type(class: &Class, index: u16) -> BasicType {
    let pool = class.constants();
    match pool.get(index) {
        Some(Constant::Integer(_)) => BasicType::Int,
        Some(Constant::Long(_)) => BasicType::Long,
        Some(Constant::Float(_)) => BasicType::Float,
        Some(Constant::Double(_)) => BasicType::Double,
        _ => pool
            .dynamic_ref(index)
            .ok()
            .and_then(|entry| BasicType::of(entry.descriptor))
            .unwrap_or(BasicType::Reference),
    }
}

fn well_formed<T>(thread: &mut Thread, decoded: crease_classfile::Result<T>) -> Result<T> {
    decoded.map_err(|error| thread.throw(Error::ClassFormat, error))
}
