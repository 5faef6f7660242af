//! `Method.invoke` and `Constructor.newInstance`, once the JDK has checked access.

use smallvec::SmallVec;

use super::method_of;
use crate::heap::{Handle, Value};
use crate::runtime::class::Class;
use crate::runtime::jdk::known_natives::{CONSTRUCTOR_PARAMETER_TYPES, METHOD_PARAMETER_TYPES};
use crate::runtime::jdk::{KnownField, Reference, boxing};
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result};
use crate::services::natives::arrays;
use crate::services::natives::convert::exports;

exports! {
    JVM_InvokeMethod(method, receiver, args) = invoke;
    JVM_NewInstanceFromConstructor(constructor, args) = construct;
}

fn invoke<'s>(
    thread: &mut Thread<'s>,
    reflected: Handle,
    receiver: Option<Handle<'s>>,
    args: Option<Handle>,
) -> Result<Option<Handle<'s>>> {
    let method = method_of(reflected.get(thread));
    method.class().initialise(thread)?;
    let receiver = match receiver {
        _ if method.is_static() => None,
        None => return Err(thread.throw_bare(Error::NullPointer)),
        Some(receiver) if receiver.get(thread).is_instance_of(method.class()) => Some(receiver),
        Some(_) => return Err(thread.throw(Error::IllegalArgument, "object is not an instance of declaring class")),
    };
    let args = arguments(thread, reflected, &METHOD_PARAMETER_TYPES, receiver, args)?;
    let result = if method.is_static() { thread.call(method, &args) } else { thread.call_virtual(method, &args) };
    let result = result.map_err(|_| thread.wrap_exception(Error::InvocationTarget, None))?;
    boxing::to_object(thread, method.return_type(), result)
}

fn construct<'s>(thread: &mut Thread<'s>, reflected: Handle, args: Option<Handle>) -> Result<Handle<'s>> {
    let constructor = method_of(reflected.get(thread));
    let object = allocate(thread, constructor.class())?;
    let args = arguments(thread, reflected, &CONSTRUCTOR_PARAMETER_TYPES, Some(object), args)?;
    thread.call(constructor, &args).map(|_| object).map_err(|_| thread.wrap_exception(Error::InvocationTarget, None))
}

/// Initialises the class and makes an instance, but runs no constructor.
pub(in crate::services::natives) fn allocate<'s>(thread: &mut Thread<'s>, class: &'static Class) -> Result<Handle<'s>> {
    if !class.is_instantiable() {
        return Err(thread.throw(Error::ReflectiveInstantiation, class));
    }
    class.initialise(thread)?;
    thread.new_instance(class)
}

/// The receiver, and then `args` checked and unboxed for the types in the reflected object's field.
fn arguments<'s>(
    thread: &mut Thread<'s>,
    reflected: Handle,
    types: &KnownField<Reference>,
    receiver: Option<Handle<'s>>,
    args: Option<Handle>,
) -> Result<SmallVec<[Value<'s>; 8]>> {
    let types = types.get(reflected.get(thread)).into_iter().flat_map(arrays::elements).flatten();
    let types: SmallVec<[&Class; 8]> = types.map(|mirror| mirror.mirrored_class()).collect();
    let given = args.into_iter().flat_map(|args| arrays::elements(args.get(thread)));
    let given: SmallVec<[Option<Handle>; 8]> = given.map(|arg| arg.map(|arg| thread.handle(arg))).collect();
    if given.len() != types.len() {
        return Err(thread.throw(Error::IllegalArgument, "wrong number of arguments"));
    }
    let converted = given.into_iter().zip(types).map(|(arg, class)| {
        if !class.is_primitive() && arg.is_some_and(|arg| !arg.get(thread).is_instance_of(class)) {
            return Err(boxing::mismatch(thread));
        }
        boxing::from_object(thread, arg, class.basic_type())
    });
    receiver.map(|receiver| Ok(receiver.into())).into_iter().chain(converted).collect()
}
