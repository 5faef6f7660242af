//! Boxing, unboxing and widening, as reflection does them.
#![forbid(unsafe_code)]

use crease_classfile::BasicType;

use super::known_natives::is;
use crate::heap::{Handle, Value};
use crate::runtime::class::{Class, Field, Loader};
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result, Thrown};

const BOXES: [(BasicType, &str); 8] = [
    (BasicType::Int, "java/lang/Integer"),
    (BasicType::Long, "java/lang/Long"),
    (BasicType::Boolean, "java/lang/Boolean"),
    (BasicType::Double, "java/lang/Double"),
    (BasicType::Float, "java/lang/Float"),
    (BasicType::Char, "java/lang/Character"),
    (BasicType::Byte, "java/lang/Byte"),
    (BasicType::Short, "java/lang/Short"),
];

/// Boxes a value of type `ty`. A reference stays as it is, and `void` gives null.
pub(crate) fn to_object<'s>(thread: &mut Thread<'s>, ty: BasicType, value: Value<'s>) -> Result<Option<Handle<'s>>> {
    let Some((_, name)) = BOXES.iter().find(|(boxed, _)| *boxed == ty) else {
        return Ok(if ty == BasicType::Void { None } else { value.reference() });
    };
    let class = Loader::boot().resolve(thread, name)?;
    class.initialise(thread)?;
    let object = thread.new_instance(class)?;
    value_field(class).set(thread, object.get(thread), value);
    Ok(Some(object))
}

/// Unboxes and widens to `ty`, or throws `IllegalArgumentException`. For a reference type, changes nothing.
pub(crate) fn from_object<'s>(thread: &mut Thread<'s>, object: Option<Handle>, ty: BasicType) -> Result<Value<'s>> {
    if ty == BasicType::Reference {
        return Ok(object.map(|object| thread.handle(object.get(thread))).into());
    }
    let Some(object) = object else { return Err(thread.throw_bare(Error::IllegalArgument)) };
    let class = object.get(thread).class();
    let Some(&(boxed, _)) = BOXES.iter().find(|(_, name)| is(class, name)) else { return Err(mismatch(thread)) };
    let value = value_field(class).get(thread, object.get(thread));
    widen(thread, value, boxed, ty)
}

/// The identity or a widening primitive conversion (JLS 5.1.2), or else `IllegalArgumentException`.
pub(crate) fn widen<'s>(
    thread: &mut Thread<'s>,
    value: Value<'s>,
    from: BasicType,
    to: BasicType,
) -> Result<Value<'s>> {
    use BasicType::{Boolean, Byte, Double, Float, Int, Long, Short};
    Ok(match (value, from, to) {
        _ if from == to => value,
        (_, Boolean, _) => return Err(mismatch(thread)),
        (_, Byte, Short) | (Value::Int(_), _, Int) => value,
        (Value::Int(value), _, Long) => Value::Long(value.into()),
        (Value::Int(value), _, Float) => Value::Float(value as f32),
        (Value::Int(value), _, Double) => Value::Double(value.into()),
        (Value::Long(value), _, Float) => Value::Float(value as f32),
        (Value::Long(value), _, Double) => Value::Double(value as f64),
        (Value::Float(value), _, Double) => Value::Double(value.into()),
        _ => return Err(mismatch(thread)),
    })
}

pub(crate) fn mismatch(thread: &mut Thread) -> Thrown {
    thread.throw(Error::IllegalArgument, "argument type mismatch")
}

fn value_field(class: &Class) -> &'static Field {
    class.fields().iter().find(|field| !field.is_static()).expect("a box has one field")
}
