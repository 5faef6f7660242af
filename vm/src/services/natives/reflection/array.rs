//! `java.lang.reflect.Array`.

use std::sync::atomic::Ordering::Relaxed;

use crease_classfile::BasicType;

use crate::heap::{Handle, Value};
use crate::layout::access;
use crate::layout::code::Kind;
use crate::runtime::class::Class;
use crate::runtime::jdk::boxing;
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result};
use crate::services::natives::convert::{bindings, exports};

const MAX_DIMENSIONS: usize = 255;

exports! {
    JVM_GetArrayLength(array) = length;
    JVM_GetArrayElement(array, index) = get;
    JVM_GetPrimitiveArrayElement(array, index, code) = get_primitive;
    JVM_SetArrayElement(array, index, value) = set;
    JVM_SetPrimitiveArrayElement(array, index, bits, code) = set_primitive;
    JVM_NewArray(component, length) = new;
    JVM_NewMultiArray(element, lengths) = new_nested;
}

bindings! {
    "java/lang/reflect/Array" {
        "getLength"(array) = length;
        "newArray"(component, length) = new;
    }
}

/// An element that exists.
struct Element<'a> {
    array: Handle<'a>,
    ty: BasicType,
    position: u32,
}

impl<'a> Element<'a> {
    fn at(thread: &mut Thread, array: Handle<'a>, index: i32) -> Result<Element<'a>> {
        let ty = component(thread, array)?.basic_type();
        if index as u32 >= array.get(thread).length() {
            return Err(thread.throw_bare(Error::ArrayIndexOutOfBounds));
        }
        Ok(Element { array, ty, position: index as u32 })
    }

    fn primitive_at(thread: &mut Thread, array: Handle<'a>, index: i32) -> Result<Element<'a>> {
        if !component(thread, array)?.is_primitive() {
            return Err(thread.throw(Error::IllegalArgument, "Argument is not an array of primitive type"));
        }
        Element::at(thread, array, index)
    }

    fn load<'s>(&self, thread: &Thread<'s>) -> Value<'s> {
        // SAFETY: the element exists, and is of that type.
        unsafe {
            let bits = self.array.get(thread).load_element(self.ty, self.position, Relaxed);
            Value::from_bits(thread, Kind::of(self.ty), bits)
        }
    }

    /// The caller has checked a reference's class.
    fn store(&self, thread: &Thread, value: Value) {
        assert_eq!(value.kind(), Kind::of(self.ty));
        // SAFETY: the element exists, and the value is of its type.
        unsafe { self.array.get(thread).store_element(self.ty, self.position, value.bits(thread), Relaxed) }
    }
}

fn component(thread: &mut Thread, array: Handle) -> Result<&'static Class> {
    array
        .get(thread)
        .class()
        .component()
        .ok_or_else(|| thread.throw(Error::IllegalArgument, "Argument is not an array"))
}

fn length(thread: &mut Thread, array: Handle) -> Result<i32> {
    component(thread, array).map(|_| array.get(thread).length() as i32)
}

fn get<'s>(thread: &mut Thread<'s>, array: Handle, index: i32) -> Result<Option<Handle<'s>>> {
    let element = Element::at(thread, array, index)?;
    let value = element.load(thread);
    boxing::to_object(thread, element.ty, value)
}

fn get_primitive<'s>(thread: &mut Thread<'s>, array: Handle, index: i32, code: i32) -> Result<Value<'s>> {
    let element = Element::primitive_at(thread, array, index)?;
    let value = element.load(thread);
    boxing::widen(thread, value, element.ty, coded_type(code))
}

fn set(thread: &mut Thread, array: Handle, index: i32, object: Option<Handle>) -> Result<()> {
    let element = Element::at(thread, array, index)?;
    let class = component(thread, array)?;
    if !class.is_primitive() && object.is_some_and(|object| !object.get(thread).is_instance_of(class)) {
        return Err(thread.throw(Error::IllegalArgument, "array element type mismatch"));
    }
    let value = boxing::from_object(thread, object, element.ty)?;
    element.store(thread, value);
    Ok(())
}

/// `bits` is a `jvalue`.
fn set_primitive(thread: &mut Thread, array: Handle, index: i32, bits: i64, code: i32) -> Result<()> {
    let element = Element::primitive_at(thread, array, index)?;
    let ty = coded_type(code);
    let mut union = bits;
    // SAFETY: every member of the union starts at its first byte, and none that has a code is a reference.
    let value = unsafe {
        Value::from_bits(thread, Kind::of(ty), access::load((&raw mut union).expose_provenance(), ty, Relaxed))
    };
    let widened = boxing::widen(thread, value, ty, element.ty)?;
    element.store(thread, widened);
    Ok(())
}

/// libjava names a primitive type as `newarray` does.
fn coded_type(code: i32) -> BasicType {
    use BasicType::{Boolean, Byte, Char, Double, Float, Int, Long, Short};
    const FIRST_CODE: i32 = 4;
    [Boolean, Char, Float, Double, Byte, Short, Int, Long][(code - FIRST_CODE) as usize]
}

fn new<'s>(thread: &mut Thread<'s>, component: &'static Class, length: i32) -> Result<Handle<'s>> {
    let class = array_class(thread, component, 1)?;
    thread.new_array(class, length)
}

fn new_nested<'s>(thread: &mut Thread<'s>, element: &'static Class, lengths: Handle) -> Result<Handle<'s>> {
    let lengths: Vec<i32> = lengths.get(thread).elements().to_vec();
    if lengths.is_empty() {
        return Err(thread.throw(Error::IllegalArgument, "Wrong number of dimensions"));
    }
    let class = array_class(thread, element, lengths.len())?;
    thread.new_multi_array(class, &lengths)
}

fn array_class(thread: &mut Thread, element: &'static Class, dimensions: usize) -> Result<&'static Class> {
    if element.basic_type() == BasicType::Void || element.dimensions() + dimensions > MAX_DIMENSIONS {
        return Err(thread.throw_bare(Error::IllegalArgument));
    }
    Ok((0..dimensions).fold(element, |class, _| class.array_class(thread)))
}
