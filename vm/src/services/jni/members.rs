//! Fields and methods. A `jfieldID` or `jmethodID` is the address of the VM's own record.

use crease_classfile::BasicType;
use smallvec::SmallVec;

use super::abi::{Incoming, Registers, VaList, ValueArray};
use super::env::Caller;
use super::float_mode::in_java_mode;
use super::objects;
use super::references::Object;
use super::strings::Text;
use crate::heap::{Handle, Value};
use crate::runtime::class::{Class, Field, Method};
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result};
use crate::services::natives::reflection;

pub(super) extern "C" fn method_id<const STATIC: bool>(
    caller: Caller,
    class: Object,
    name: Text,
    descriptor: Text,
) -> Option<&'static Method> {
    caller.run(|thread| {
        let class = class.class(thread)?;
        let descriptor = descriptor.required(thread)?;
        let name = name.get().unwrap_or("<init>".into());
        class.initialise(thread)?;
        match class.find_method(&name, &descriptor) {
            Some(method) if method.is_static() == STATIC => Ok(Some(method)),
            _ if has_method_named(class, &name) => {
                let modifier = if STATIC { "static " } else { "" };
                let message = format!("{modifier}{}.{name}{descriptor}", class.descriptor());
                Err(thread.throw(Error::NoSuchMethod, message))
            }
            _ => Err(thread.throw(Error::NoSuchMethod, name)),
        }
    })
}

/// HotSpot says less of a missing method if it has never seen the name.
pub(super) fn has_method_named(class: &'static Class, name: &str) -> bool {
    class.ancestry().flat_map(Class::methods).any(|method| method.name() == name)
}

pub(super) extern "C" fn field_id<const STATIC: bool>(
    caller: Caller,
    class: Object,
    name: Text,
    descriptor: Text,
) -> Option<&'static Field> {
    caller.run(|thread| {
        let class = class.class(thread)?;
        let name = name.required(thread)?;
        let descriptor = descriptor.required(thread)?;
        class.initialise(thread)?;
        // A static field does not hide an instance field here, nor the other way round.
        let mut candidates = class.ancestry().filter_map(|class| class.find_field(&name, &descriptor));
        match candidates.find(|field| field.is_static() == STATIC) {
            Some(field) => Ok(Some(field)),
            None if STATIC => Err(thread.throw(Error::NoSuchField, &name)),
            None => Err(thread.throw(Error::NoSuchField, format_args!("{class}.{name} {descriptor}"))),
        }
    })
}

pub(super) extern "C" fn from_reflected_method(caller: Caller, reflected: Object) -> Option<&'static Method> {
    caller.run(|thread| {
        let method = reflection::method_of(reflected.required(thread)?.get(thread));
        method.class().initialise(thread).map(|()| Some(method))
    })
}

pub(super) extern "C" fn from_reflected_field(caller: Caller, reflected: Object) -> Option<&'static Field> {
    caller.run(|thread| {
        let field = reflection::field_of(reflected.required(thread)?.get(thread));
        field.class().initialise(thread).map(|()| Some(field))
    })
}

pub(super) extern "C" fn to_reflected_method(caller: Caller, _class: Object, method: &'static Method) -> Object {
    caller.make(|thread| reflection::new_executable(thread, method))
}

pub(super) extern "C" fn to_reflected_field(caller: Caller, _class: Object, field: &'static Field) -> Object {
    caller.make(|thread| reflection::new_field(thread, field))
}

/// `Get<Type>Field` and `GetStatic<Type>Field`.
pub(super) extern "C" fn get_field(caller: Caller, object: Object, field: &'static Field) -> Registers {
    returning(&caller, field.ty(), |thread| {
        holder(thread, object, field).map(|holder| field.get(thread, holder.get(thread)))
    })
}

/// `Set<Type>Field` and `SetStatic<Type>Field`.
pub(super) extern "C" fn set_field(caller: Caller, object: Object, field: &'static Field, value: Registers) {
    caller.run(|thread| {
        let holder = holder(thread, object, field)?;
        let value = match field.ty() {
            BasicType::Boolean => value.lowest_bit().into(),
            // SAFETY: JNI asks for the function of the field's own type.
            ty => unsafe { value.value(thread, ty) },
        };
        field.set(thread, holder.get(thread), value);
        Ok(())
    });
}

fn holder<'s>(thread: &mut Thread<'s>, object: Object, field: &Field) -> Result<Handle<'s>> {
    if field.is_static() { Ok(field.class().mirror()) } else { object.required(thread) }
}

/// Runs `body`, whose result has type `ty`.
fn returning(
    caller: &Caller,
    ty: BasicType,
    body: impl for<'s> FnOnce(&mut Thread<'s>) -> Result<Value<'s>>,
) -> Registers {
    match ty {
        BasicType::Reference => Registers::of_object(caller.make_nullable(|thread| body(thread).map(Value::reference))),
        _ => caller.run(|thread| body(thread).map(|value| Registers::of(thread, value))),
    }
}

fn arguments<'s>(
    thread: &Thread<'s>,
    receiver: Option<Handle<'s>>,
    method: &Method,
    mut incoming: impl Incoming,
) -> SmallVec<[Value<'s>; 8]> {
    let mut values = SmallVec::new();
    values.extend(receiver.map(Value::from));
    for parameter in method.signature().parameters() {
        let ty = parameter.basic_type();
        // SAFETY: JNI asks for arguments that match the method's descriptor.
        values.push(unsafe { incoming.next(ty).value(thread, ty) });
    }
    values
}

/// HotSpot lets a library call a static method as if it were the receiver's.
fn receiver_for<'s>(thread: &mut Thread<'s>, receiver: Object, method: &Method) -> Result<Option<Handle<'s>>> {
    let receiver = receiver.required(thread)?;
    Ok((!method.is_static()).then_some(receiver))
}

fn new_object(caller: Caller, class: Object, constructor: &'static Method, incoming: impl Incoming) -> Object {
    caller.make(|thread| {
        let object = objects::instantiate(thread, class)?;
        thread.call(constructor, &arguments(thread, Some(object), constructor, incoming)).map(|_| object)
    })
}

fn call_virtual(caller: Caller, receiver: Object, method: &'static Method, incoming: impl Incoming) -> Registers {
    returning(&caller, method.return_type(), |thread| {
        let receiver = receiver_for(thread, receiver, method)?;
        let selected = match receiver {
            Some(receiver) => thread.select(receiver.get(thread).class(), method)?,
            None => method,
        };
        call_instance(thread, receiver, selected, incoming)
    })
}

fn call_nonvirtual(
    caller: Caller,
    receiver: Object,
    _class: Object,
    method: &'static Method,
    incoming: impl Incoming,
) -> Registers {
    returning(&caller, method.return_type(), |thread| {
        let receiver = receiver_for(thread, receiver, method)?;
        call_instance(thread, receiver, method, incoming)
    })
}

fn call_instance<'s>(
    thread: &mut Thread<'s>,
    receiver: Option<Handle<'s>>,
    method: &'static Method,
    incoming: impl Incoming,
) -> Result<Value<'s>> {
    if method.is_abstract() {
        return Err(thread.throw(Error::AbstractMethod, method.name()));
    }
    thread.call(method, &arguments(thread, receiver, method, incoming))
}

fn call_static(caller: Caller, _class: Object, method: &'static Method, incoming: impl Incoming) -> Registers {
    returning(&caller, method.return_type(), |thread| thread.call(method, &arguments(thread, None, method, incoming)))
}

/// Defines the `V` and `A` forms of a call. The variadic form, in C, calls the first by name.
macro_rules! forms {
    ($($list:ident, $array:ident = $call:ident($($object:ident),+) -> $result:ty;)*) => {$(
        #[unsafe(no_mangle)]
        pub(super) extern "C" fn $list(caller: Caller, $($object: Object,)+ method: &'static Method, list: &VaList) -> $result {
            in_java_mode(|| $call(caller, $($object,)+ method, *list))
        }

        pub(super) extern "C" fn $array(caller: Caller, $($object: Object,)+ method: &'static Method, array: ValueArray) -> $result {
            in_java_mode(|| $call(caller, $($object,)+ method, array))
        }
    )*};
}

forms! {
    crease_new_object_list, new_object_array = new_object(class) -> Object;
    crease_call_virtual_list, call_virtual_array = call_virtual(receiver) -> Registers;
    crease_call_nonvirtual_list, call_nonvirtual_array = call_nonvirtual(receiver, class) -> Registers;
    crease_call_static_list, call_static_array = call_static(class) -> Registers;
}
