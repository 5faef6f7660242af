//! `jdk.internal.reflect.ConstantPool`, through which the JDK parses annotations. Each native gets the pool's class.

use crease_classfile::{Constant, ConstantPool, MemberRef};

use super::{nesting, new_executable, new_field};
use crate::heap::Handle;
use crate::runtime::class::{self, Class};
use crate::runtime::jdk::known_natives::{CONSTANT_POOL, CONSTANT_POOL_OWNER};
use crate::runtime::jdk::strings;
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result};
use crate::services::natives::arrays;
use crate::services::natives::convert::exports;

/// A native that gives `$value` for an entry that matches `$pattern`.
macro_rules! part {
    ($pattern:pat => $value:expr) => {
        |thread, class, index| {
            entry(thread, class, index, |pool, index| match *pool.get(index)? {
                $pattern => Some($value),
                _ => None,
            })
        }
    };
}

exports! {
    JVM_GetClassConstantPool(class) = new_pool;
    JVM_ConstantPoolGetSize([pool] class) = |_, class: &Class| class.constants().len() as i32;
    JVM_ConstantPoolGetTagAt([pool] class, index) = tag;
    JVM_ConstantPoolGetIntAt([pool] class, index) = part!(Constant::Integer(value) => value);
    JVM_ConstantPoolGetLongAt([pool] class, index) = part!(Constant::Long(value) => value);
    JVM_ConstantPoolGetFloatAt([pool] class, index) = part!(Constant::Float(value) => value);
    JVM_ConstantPoolGetDoubleAt([pool] class, index) = part!(Constant::Double(value) => value);
    JVM_ConstantPoolGetUTF8At([pool] class, index) = utf8;
    JVM_ConstantPoolGetStringAt([pool] class, index) = string;
    JVM_ConstantPoolGetClassAt([pool] class, index) = class_at;
    JVM_ConstantPoolGetClassAtIfLoaded([pool] class, index) = class_if_loaded;
    JVM_ConstantPoolGetMethodAt([pool] class, index) = method;
    JVM_ConstantPoolGetMethodAtIfLoaded([pool] class, index) = if_loaded(method);
    JVM_ConstantPoolGetFieldAt([pool] class, index) = field;
    JVM_ConstantPoolGetFieldAtIfLoaded([pool] class, index) = if_loaded(field);
    JVM_ConstantPoolGetClassRefIndexAt([pool] class, index) = class_index;
    JVM_ConstantPoolGetMemberRefInfoAt([pool] class, index) = member_names;
    JVM_ConstantPoolGetNameAndTypeRefInfoAt([pool] class, index) = name_and_type;
    JVM_ConstantPoolGetNameAndTypeRefIndexAt([pool] class, index) = part!(
        Constant::FieldRef { name_and_type, .. }
        | Constant::MethodRef { name_and_type, .. }
        | Constant::InterfaceMethodRef { name_and_type, .. }
        | Constant::InvokeDynamic { name_and_type, .. } => i32::from(name_and_type)
    );
}

fn new_pool<'s>(thread: &mut Thread<'s>, class: &Class) -> Result<Option<Handle<'s>>> {
    if class.file().is_none() {
        return Ok(None);
    }
    let pool = CONSTANT_POOL.load(thread).and_then(|class| thread.construct(class, "()V", &[]))?;
    CONSTANT_POOL_OWNER.set(pool.get(thread), Some(class.mirror().get(thread)));
    Ok(Some(pool))
}

/// What `read` makes of an entry, where `None` means that it is of the wrong kind.
fn entry<T>(
    thread: &mut Thread,
    class: &'static Class,
    index: i32,
    read: impl FnOnce(&'static ConstantPool<'static>, u16) -> Option<T>,
) -> Result<T> {
    let pool = class.constants();
    if !(1..pool.len() as i32).contains(&index) {
        return Err(thread.throw(Error::IllegalArgument, "Constant pool index out of bounds"));
    }
    read(pool, index as u16).ok_or_else(|| thread.throw(Error::IllegalArgument, "Wrong type at constant pool index"))
}

/// As in JVMS table 4.4-B; 0 for the unused entry after a long or a double.
fn tag(thread: &mut Thread, class: &'static Class, index: i32) -> Result<i32> {
    let tag = |constant: &Constant<'_>| match constant {
        Constant::Utf8(_) => 1,
        Constant::Integer(_) => 3,
        Constant::Float(_) => 4,
        Constant::Long(_) => 5,
        Constant::Double(_) => 6,
        Constant::Class { .. } => 7,
        Constant::String { .. } => 8,
        Constant::FieldRef { .. } => 9,
        Constant::MethodRef { .. } => 10,
        Constant::InterfaceMethodRef { .. } => 11,
        Constant::NameAndType { .. } => 12,
        Constant::MethodHandle { .. } => 15,
        Constant::MethodType { .. } => 16,
        Constant::Dynamic { .. } => 17,
        Constant::InvokeDynamic { .. } => 18,
        Constant::Module { .. } => 19,
        Constant::Package { .. } => 20,
    };
    entry(thread, class, index, |pool, index| Some(pool.get(index).map_or(0, tag)))
}

fn string<'s>(thread: &mut Thread<'s>, class: &'static Class, index: i32) -> Result<Handle<'s>> {
    entry(thread, class, index, |pool, index| pool.string(index).ok())
        .map(|text| strings::literal(class, text).handle())
}

fn utf8<'s>(thread: &mut Thread<'s>, class: &'static Class, index: i32) -> Result<Handle<'s>> {
    entry(thread, class, index, |pool, index| pool.text(index).ok()).map(|text| strings::literal(class, text).handle())
}

fn class_name(thread: &mut Thread, class: &'static Class, index: i32) -> Result<&'static str> {
    entry(thread, class, index, |pool, index| pool.class_name(index).ok())
}

fn class_at(thread: &mut Thread, class: &'static Class, index: i32) -> Result<&'static Class> {
    class_name(thread, class, index).and_then(|_| nesting::resolve(thread, class, index as u16))
}

fn class_if_loaded(thread: &mut Thread, class: &'static Class, index: i32) -> Result<Option<&'static Class>> {
    class_name(thread, class, index).map(|name| class.loader().loaded(name))
}

fn member(thread: &mut Thread, class: &'static Class, index: i32) -> Result<MemberRef<'static>> {
    entry(thread, class, index, |pool, index| pool.member_ref(index).ok())
}

fn method<'s>(thread: &mut Thread<'s>, class: &'static Class, index: i32) -> Result<Handle<'s>> {
    let member = member(thread, class, index)?;
    let named = nesting::resolve(thread, class, member.class_index)?;
    let method = class::link_method(thread, None, named, member.name, member.descriptor);
    method.map_err(|failure| failure.throw(thread)).and_then(|method| new_executable(thread, method))
}

fn field<'s>(thread: &mut Thread<'s>, class: &'static Class, index: i32) -> Result<Handle<'s>> {
    let member = member(thread, class, index)?;
    let named = nesting::resolve(thread, class, member.class_index)?;
    let field = class::link_field(thread, None, named, member.name, member.descriptor);
    field.map_err(|failure| failure.throw(thread)).and_then(|field| new_field(thread, field))
}

/// A native that reflects a member only if its class is loaded.
fn if_loaded(
    reflect: for<'s> fn(&mut Thread<'s>, &'static Class, i32) -> Result<Handle<'s>>,
) -> impl for<'s> Fn(&mut Thread<'s>, &'static Class, i32) -> Result<Option<Handle<'s>>> {
    move |thread, class, index| {
        let named = class.loader().loaded(member(thread, class, index)?.class);
        named.map(|_| reflect(thread, class, index)).transpose()
    }
}

fn class_index(thread: &mut Thread, class: &'static Class, index: i32) -> Result<i32> {
    member(thread, class, index).map(|member| member.class_index.into())
}

fn member_names<'s>(thread: &mut Thread<'s>, class: &'static Class, index: i32) -> Result<Handle<'s>> {
    let member = member(thread, class, index)?;
    arrays::of_strings(thread, &[member.class, member.name, member.descriptor])
}

fn name_and_type<'s>(thread: &mut Thread<'s>, class: &'static Class, index: i32) -> Result<Handle<'s>> {
    let (name, descriptor) = entry(thread, class, index, |pool, index| pool.name_and_type(index).ok())?;
    arrays::of_strings(thread, &[name, descriptor])
}
