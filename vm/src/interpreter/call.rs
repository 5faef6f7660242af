//! Calls from Rust or compiled code to any method, whichever tier runs it.

use smallvec::SmallVec;

use super::frame::Frame;
use crate::class::{Body, Class, Method, describe, interface_error, unimplemented_error};
use crate::code::{Inst, InvokeKind};
use crate::compiler::stubs;
use crate::heap::{Handle, Obj, Value};
use crate::thread::Thread;
use crate::thread::walk::Link;
use crate::{Error, Result, Thrown, invoke, natives};

/// Arguments as registers hold them. Their references are no roots, so they last only until the next safepoint.
pub(crate) type RawArguments = SmallVec<[u64; 8]>;

impl Thread {
    /// Calls exactly this method. The caller has initialised its class.
    pub(crate) fn call(&mut self, method: &'static Method, args: &[Value]) -> Result<Value> {
        let kinds = method.parameters().iter().map(|kind| Some(*kind));
        assert!(args.iter().map(|arg| arg.kind()).eq(kinds), "wrong arguments for {method}");
        let raw: RawArguments = args.iter().map(|arg| arg.bits(self)).collect();
        // SAFETY: the arguments are of the method's kinds and were just read; the result is read at once.
        unsafe { call_raw(self, method, &raw).map(|result| Value::from_bits(self, method.return_kind(), result)) }
    }

    /// Calls what `method` is in the class of the first argument.
    pub(crate) fn call_virtual(&mut self, method: &'static Method, args: &[Value]) -> Result<Value> {
        let Some(receiver) = args[0].reference() else { return Err(self.throw_bare(Error::NullPointer)) };
        let selected = self.select(receiver.get(self).class(), method)?;
        self.call(selected, args)
    }

    /// What a virtual or interface call of `method` runs on an instance of `class`.
    pub(crate) fn select(&mut self, class: &Class, method: &'static Method) -> Result<&'static Method> {
        class.select(method).ok_or_else(|| interface_error(class, method.class()).throw(self))
    }

    /// Initialises a class, makes an instance and runs the constructor with this descriptor.
    pub(crate) fn construct(&mut self, class: &'static Class, descriptor: &str, args: &[Value]) -> Result<Handle> {
        let Some(constructor) = class.declared_method("<init>", descriptor) else {
            return Err(self.throw(Error::NoSuchMethod, format_args!("{class}.<init>{descriptor}")));
        };
        class.initialise(self)?;
        let object = self.new_instance(class)?;
        let args: SmallVec<[Value; 8]> = [object.into()].into_iter().chain(args.iter().copied()).collect();
        self.call(constructor, &args).map(|_| object)
    }
}

/// # Safety
/// `args` are values for the method's parameters, read since the last safepoint.
pub(crate) unsafe fn call_raw(thread: &mut Thread, method: &'static Method, args: &[u64]) -> Result<u64> {
    // SAFETY: by the contract.
    unsafe {
        match method.compiled_entry() {
            Some(entry) => stubs::call_compiled(thread, entry, method, args),
            None => call_uncompiled(thread, method, args),
        }
    }
}

/// # Safety
/// As for [`call_raw`].
#[inline]
pub(crate) unsafe fn call_uncompiled(thread: &mut Thread, method: &'static Method, args: &[u64]) -> Result<u64> {
    if thread.is_out_of_stack() {
        return Err(thread.throw_stack_overflow());
    }
    // SAFETY: by the contract; nothing here reaches a safepoint before it has passed the arguments on.
    unsafe {
        match method.body {
            Body::Bytecode => super::interpret(thread, method, args),
            Body::Native => call_native(thread, method, args),
            Body::Linker(linker) => {
                let (target, count) = invoke::linker_target(thread, linker, args)?;
                call_raw(thread, target, &args[..count])
            }
            Body::NotPublic => {
                let target = behind_stand_in(thread, method)?;
                call_raw(thread, target, args)
            }
            Body::Abstract | Body::Conflict => {
                let receiver = Obj::at(args[0] as u32).class();
                Err(throw_unimplemented(thread, receiver, method))
            }
        }
    }
}

/// An `invokevirtual` of a method that only an interface declares goes through the itable too, and may proceed.
#[cold]
fn behind_stand_in(thread: &mut Thread, stand_in: &Method) -> Result<&'static Method> {
    let call = thread.frames().next().and_then(|frame| Some(frame.method.code()?.inst(frame.pc?)));
    let target = stand_in.class().virtual_method_like(stand_in).expect("it stands in for one");
    match call {
        Some(Inst::Invoke { kind: InvokeKind::Virtual, .. }) => Ok(target),
        _ => {
            let method = describe(stand_in.class(), target.name(), target.descriptor());
            Err(thread.throw(Error::IllegalAccess, format_args!("'{method}'")))
        }
    }
}

#[cold]
fn throw_unimplemented(thread: &mut Thread, receiver: &Class, selected: &'static Method) -> Thrown {
    // A call by reflection or a method handle has no instruction that names the method.
    let call = thread.frames().next().and_then(|frame| Class::peek_call(frame.method, frame.pc?));
    let resolved = call.map(|call| call.method).filter(|method| method.has_signature_of(selected));
    unimplemented_error(receiver, resolved.unwrap_or(selected), selected).throw(thread)
}

/// # Safety
/// As for [`call_raw`].
#[inline(always)]
unsafe fn call_native(thread: &mut Thread, method: &'static Method, args: &[u64]) -> Result<u64> {
    thread.check_bus_error()?;
    let mut frame = Frame::native(method, thread.top.get());
    thread.top.set(Link::to(&raw mut frame));
    // SAFETY: by the contract.
    let result = thread.scope(|thread| unsafe { natives::call(thread, method, args) });
    thread.top.set(frame.previous);
    thread.check_bus_error().and(result)
}
