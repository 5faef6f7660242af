//! The JDK's classes, fields and methods that the VM uses, found by name when first needed.

use std::marker::PhantomData;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;

use crease_classfile::BasicType;

use crate::base::fatal;
use crate::heap::Value;
use crate::layout::{Obj, Primitive};
use crate::runtime::class::{Class, Field, Loader, Method};
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result};

pub(crate) struct KnownClass {
    name: &'static str,
    class: OnceLock<&'static Class>,
}

impl KnownClass {
    pub(crate) const fn new(name: &'static str) -> KnownClass {
        KnownClass { name, class: OnceLock::new() }
    }

    /// Loads it, but does not initialise it.
    #[inline]
    pub(crate) fn load(&self, thread: &mut Thread) -> Result<&'static Class> {
        match self.class.get() {
            Some(class) => Ok(class),
            None => Loader::boot().resolve(thread, self.name).map(|class| *self.class.get_or_init(|| class)),
        }
    }
}

/// The type of a [`KnownField`] that holds a reference.
pub(crate) struct Reference;

/// A field of a class that is loaded by the time that the field is used, as it is if there is an instance. The
/// holder of a static field is [`KnownField::statics`].
pub(crate) struct KnownField<T> {
    class: &'static str,
    name: &'static str,
    field: OnceLock<&'static Field>,
    _type: PhantomData<T>,
}

impl<T> KnownField<T> {
    pub(crate) const fn new(class: &'static str, name: &'static str) -> KnownField<T> {
        KnownField { class, name, field: OnceLock::new(), _type: PhantomData }
    }

    #[inline]
    pub(crate) fn field(&self) -> &'static Field {
        self.try_field().unwrap_or_else(|| fatal(format_args!("this JDK lacks the field {}.{}", self.class, self.name)))
    }

    #[inline(always)]
    fn try_field(&self) -> Option<&'static Field> {
        self.field.get().copied().or_else(|| self.find())
    }

    #[cold]
    fn find(&self) -> Option<&'static Field> {
        let class = Loader::boot().loaded(self.class);
        let field = class.and_then(|class| class.fields().iter().find(|field| field.name() == self.name));
        // `Reference` is the only type of size 0.
        let fits = |ty: BasicType| size_of::<T>() == if ty == BasicType::Reference { 0 } else { ty.size() };
        field.filter(|field| fits(field.ty())).map(|field| *self.field.get_or_init(|| field))
    }

    /// Whether the object has the field. No object does on a JDK that lacks it.
    #[inline(always)]
    pub(crate) fn is_in(&self, holder: Obj<'_>) -> bool {
        self.try_field().is_some_and(|field| field.is_in(holder))
    }

    #[inline]
    pub(crate) fn offset(&self) -> u32 {
        self.field().offset()
    }

    pub(crate) fn is_loaded(&self) -> bool {
        self.field.get().is_some() || Loader::boot().loaded(self.class).is_some()
    }

    pub(crate) fn statics<'t>(&self, thread: &'t Thread) -> Obj<'t> {
        self.field().class().mirror().get(thread)
    }

    #[inline(always)]
    fn offset_in(&self, holder: Obj<'_>) -> u32 {
        let field = self.field();
        assert!(field.is_in(holder), "a {} has no field {field}", holder.class());
        field.offset()
    }
}

impl<T: Primitive> KnownField<T> {
    #[inline]
    pub(crate) fn get(&self, holder: Obj<'_>) -> T {
        // SAFETY: the holder has the field, which is a primitive of this size.
        unsafe { holder.pointer::<T>(self.offset_in(holder)).read_volatile() }
    }

    #[inline]
    pub(crate) fn set(&self, holder: Obj<'_>, value: T) {
        // SAFETY: as for `get`.
        unsafe { holder.pointer::<T>(self.offset_in(holder)).write_volatile(value) }
    }
}

impl KnownField<u32> {
    pub(crate) fn atomic<'t>(&self, holder: Obj<'t>) -> &'t AtomicU32 {
        // SAFETY: the holder has the field, and does not move during `'t`.
        unsafe { AtomicU32::from_ptr(holder.pointer(self.offset_in(holder))) }
    }
}

impl KnownField<Reference> {
    /// `None` also if the object has no such field.
    #[inline(always)]
    pub(crate) fn find_in<'t>(&self, holder: Obj<'t>) -> Option<Obj<'t>> {
        self.is_in(holder).then(|| self.get(holder)).flatten()
    }

    #[inline]
    pub(crate) fn get<'t>(&self, holder: Obj<'t>) -> Option<Obj<'t>> {
        // SAFETY: the holder has the field, which is a reference.
        unsafe { holder.load_reference(self.offset_in(holder)) }
    }

    #[inline]
    pub(crate) fn set(&self, holder: Obj<'_>, value: Option<Obj<'_>>) {
        // SAFETY: as for `get`.
        unsafe { holder.store_reference(self.offset_in(holder), value) }
    }
}

pub(crate) struct KnownMethod {
    class: &'static str,
    name: &'static str,
    descriptor: &'static str,
    method: OnceLock<&'static Method>,
}

impl KnownMethod {
    pub(crate) const fn new(class: &'static str, name: &'static str, descriptor: &'static str) -> KnownMethod {
        KnownMethod { class, name, descriptor, method: OnceLock::new() }
    }

    /// Calls it as bytecode would: virtually, or after initialising the class of a static method.
    pub(crate) fn call<'s>(&self, thread: &mut Thread<'s>, args: &[Value]) -> Result<Value<'s>> {
        let method = self.load(thread)?;
        if method.is_static() {
            method.class().initialise(thread)?;
            return thread.call(method, args);
        }
        thread.call_virtual(method, args)
    }

    pub(crate) fn load(&self, thread: &mut Thread) -> Result<&'static Method> {
        if let Some(method) = self.method.get() {
            return Ok(method);
        }
        match Loader::boot().resolve(thread, self.class)?.declared_method(self.name, self.descriptor) {
            Some(method) => Ok(self.method.get_or_init(|| method)),
            None => {
                Err(thread.throw(Error::NoSuchMethod, format_args!("{}.{}{}", self.class, self.name, self.descriptor)))
            }
        }
    }
}
