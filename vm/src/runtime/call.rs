//! Calling Java from Rust.

use smallvec::SmallVec;

use super::class::{Class, Method, interface_error};
use super::thread::Thread;
use super::{Error, Result, vm};
use crate::heap::{Handle, Value};

impl<'s> Thread<'s> {
    /// Calls exactly this method. The caller has initialised its class.
    pub(crate) fn call(&mut self, method: &'static Method, args: &[Value]) -> Result<Value<'s>> {
        let kinds = method.parameters().iter().map(|kind| Some(*kind));
        assert!(args.iter().map(|arg| arg.kind()).eq(kinds), "wrong arguments for {method}");
        // Filled in place, since moving it would stall on the stores just made.
        let mut raw = SmallVec::<[u64; 8]>::new();
        args.iter().for_each(|arg| raw.push(arg.bits(self)));
        // SAFETY: the arguments are of the method's kinds and were just read; the result is read at once.
        unsafe {
            let result = vm().engine.call(self, method, &raw)?;
            Ok(Value::from_bits(self, method.return_kind(), result))
        }
    }

    /// Calls what `method` is in the class of the first argument.
    pub(crate) fn call_virtual(&mut self, method: &'static Method, args: &[Value]) -> Result<Value<'s>> {
        let Some(receiver) = args[0].reference() else { return Err(self.throw_bare(Error::NullPointer)) };
        let selected = self.select(receiver.get(self).class(), method)?;
        self.call(selected, args)
    }

    /// What a virtual or interface call of `method` runs on an instance of `class`.
    pub(crate) fn select(&mut self, class: &Class, method: &'static Method) -> Result<&'static Method> {
        class.select(method).ok_or_else(|| interface_error(class, method.class()).throw(self))
    }

    /// Initialises a class, makes an instance and runs the constructor with this descriptor.
    pub(crate) fn construct(&mut self, class: &'static Class, descriptor: &str, args: &[Value]) -> Result<Handle<'s>> {
        let Some(constructor) = class.declared_method("<init>", descriptor) else {
            return Err(self.throw(Error::NoSuchMethod, format_args!("{class}.<init>{descriptor}")));
        };
        class.initialise(self)?;
        let object = self.new_instance(class)?;
        let args: SmallVec<[Value; 8]> = [object.into()].into_iter().chain(args.iter().copied()).collect();
        self.call(constructor, &args).map(|_| object)
    }
}
