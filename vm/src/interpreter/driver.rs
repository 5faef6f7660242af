//! The outer loop: linking, slow paths, calls out of the interpreter, ticks and exceptions.

use std::slice;

use super::call::{RawArguments, call_raw, call_uncompiled};
use super::dispatch::{self, Stop};
use super::frame::{Frame, State};
use super::op::Op;
use super::word::{self, CallSite};
use super::{link, slow};
use crate::class::{Body, Method};
use crate::code::{Handler, Inst, Pc};
use crate::compiler::broker::{self, CALL_HEAT};
use crate::compiler::{Trap, stubs};

use crate::thread::Thread;
use crate::{Error, Result, Thrown, invoke, vm};

/// What the outer loop does next, with the thread's top frame.
pub(super) enum Next {
    Continue,
    Handle(Stop),
    Return(u64),
    Throw(Thrown),
    /// The frame has ended by throwing.
    Propagate(Thrown),
}

/// # Safety
/// `args` are values for the method's parameters, read since the last safepoint.
#[inline]
pub(super) unsafe fn interpret(thread: &mut Thread, method: &'static Method, args: &[u64]) -> Result<u64> {
    if let Err(fault) = method.runnable() {
        return Err(thread.throw(Error::Verify, format_args!("{fault} in '{method}'")));
    }
    preserving_top(thread, |thread| {
        // SAFETY: the method has register code, and a register for each argument.
        unsafe {
            let Some(frame) = Frame::push(thread, method, true, thread.frame_limit) else {
                return Err(thread.throw_stack_overflow());
            };
            run(thread, Top(frame).start(args))
        }
    })
}

/// Pops whatever frames `body` leaves.
#[inline(always)]
pub(super) fn preserving_top<T>(thread: &mut Thread, body: impl FnOnce(&mut Thread) -> T) -> T {
    let (top, frame_pointer) = (thread.top.get(), thread.frame_pointer.get());
    let result = body(thread);
    thread.top.set(top);
    thread.frame_pointer.set(frame_pointer);
    result
}

/// Runs until the nearest entry frame ends.
///
/// # Safety
/// The top frame is an interpreted one, and its live registers are filled.
pub(super) unsafe fn run(thread: &mut Thread, mut next: Next) -> Result<u64> {
    let profile = vm().compiler.is_some();
    loop {
        while let Next::Continue = next {
            // SAFETY: by the contract, which every step keeps.
            next = match unsafe { dispatch::run(thread, profile) } {
                Stop::Call(method) => Top(thread.top.get().frame()).call(thread, method),
                Stop::Return(result) => return Ok(result),
                stop => Next::Handle(stop),
            };
        }
        let frame = Top(thread.top.get().frame());
        next = match next {
            Next::Continue | Next::Handle(Stop::Unwind) => Next::Continue,
            Next::Handle(Stop::Call(_) | Stop::Return(_)) => unreachable!("dealt with above"),
            Next::Handle(Stop::CounterFull) => {
                // SAFETY: a frame's word is one of its method's.
                unsafe { &*frame.header().word }.halve_branch_counts();
                Next::Continue
            }
            Next::Handle(Stop::Link) => frame.link(thread),
            Next::Handle(Stop::Slow) => frame.execute_slowly(thread),

            Next::Handle(Stop::TickAtEntry) => frame.tick(thread, None),
            Next::Handle(Stop::TickAtLoop) => frame.tick(thread, Some(frame.header().pc())),
            Next::Throw(thrown) => frame.catch(thread, thrown),
            Next::Return(result) => match frame.pop(thread) {
                Some(caller) => caller.complete(Ok(result)),
                None => return Ok(result),
            },
            Next::Propagate(thrown) => match frame.pop(thread) {
                Some(_) => Next::Throw(thrown),
                None => return Err(thrown),
            },
        };
    }
}

/// The top frame, which is an interpreted one.
#[derive(Clone, Copy)]
pub(super) struct Top(pub(super) *mut Frame);

impl Top {
    #[inline(always)]
    pub(super) fn header<'a>(self) -> &'a mut Frame {
        // SAFETY: the frame is on this thread's stack, and each use of the reference is over before the next.
        unsafe { &mut *self.0 }
    }

    #[inline(always)]
    fn get(self, register: u16) -> u64 {
        // SAFETY: callers name registers from the frame's own code.
        unsafe { Frame::register(self.0, register).read() }
    }

    #[inline(always)]
    pub(super) fn set(self, register: u16, value: u64) {
        // SAFETY: as for `get`.
        unsafe { Frame::register(self.0, register).write(value) }
    }

    fn pop(self, thread: &Thread) -> Option<Top> {
        let caller = (!self.header().is_entry).then(|| self.header().previous.frame())?;
        Frame::make_top(thread, caller);
        Some(Top(caller))
    }

    /// Ends the current instruction.
    #[inline]
    pub(super) fn complete(self, result: Result<u64>) -> Next {
        let header = self.header();
        if result.is_ok() && header.method.linked_runnable().code.inst(header.pc()).dst().is_none() {
            header.word = header.word.wrapping_add(1);
            return Next::Continue;
        }
        self.complete_with_result(result)
    }

    fn in_state<T>(self, state: State, body: impl FnOnce() -> T) -> T {
        self.header().state = state;
        let result = body();
        self.header().state = State::Executing;
        result
    }

    #[inline(never)]
    fn link(self, thread: &mut Thread) -> Next {
        let (method, pc) = (self.header().method, self.header().pc());
        let runnable = method.linked_runnable();
        let inst = runnable.code.inst(pc);
        let packed = match inst {
            // A type test of null must not resolve its class.
            Inst::CheckCast { object, .. } | Inst::InstanceOf { object, .. } if self.get(object.index) as u32 == 0 => {
                Ok((Op::Relink, Default::default()))
            }
            _ => self.in_state(State::Before, || thread.scope(|thread| link::pack(thread, method, pc, inst))),
        };
        let (op, operands) = *packed.as_ref().unwrap_or(&(Op::Relink, Default::default()));
        word::link(&runnable.words, pc as usize, op, operands);
        match packed {
            Ok((Op::Relink, _)) => self.execute_slowly(thread),
            Ok(_) => Next::Continue,
            Err(thrown) => Next::Throw(thrown),
        }
    }

    #[inline(never)]
    fn execute_slowly(self, thread: &mut Thread) -> Next {
        let (method, pc) = (self.header().method, self.header().pc());
        // SAFETY: the registers that the instruction reads are live.
        self.complete(thread.scope(|thread| unsafe { slow::execute(thread, method, pc, |_, reg| self.get(reg.index)) }))
    }

    /// Gives a new frame its arguments.
    #[inline(always)]
    fn start(self, args: &[u64]) -> Next {
        for (register, arg) in (0..).zip(args) {
            // SAFETY: there is a register for each. Volatile, so that a copy of a few values is not made a call.
            unsafe { Frame::register(self.0, register).write_volatile(*arg) };
        }
        let is_due = self.header().method.interpreted.add_heat(CALL_HEAT);
        if is_due { Next::Handle(Stop::TickAtEntry) } else { Next::Continue }
    }

    /// Makes a call that its handler could not. Most go to compiled code or to a native, with few arguments.
    #[inline(always)]
    fn call(self, thread: &mut Thread, method: &'static Method) -> Next {
        // SAFETY: the word is a linked call to `method`, whose arguments are read with no safepoint before their use.
        unsafe {
            let site = (*self.header().word).call_site();
            let (count, [a, b, c, d, e]) = (site.registers().len(), *site.padded_registers());
            let padded = [self.get(a), self.get(b), self.get(c), self.get(d), self.get(e)];
            let result = match method.compiled_entry() {
                _ if count > CallSite::PADDED => return self.call_any(thread, method, site),
                Some(entry) => stubs::call_compiled(thread, entry, method, &padded),
                None if method.is_native() => call_uncompiled(thread, method, &padded[..count]),
                None => return self.call_any(thread, method, site),
            };
            self.complete_with_result(result)
        }
    }

    /// # Safety
    /// As for the body of [`Top::call`].
    #[inline(never)]
    unsafe fn call_any(self, thread: &mut Thread, mut method: &'static Method, site: &CallSite) -> Next {
        let mut args = RawArguments::new();
        for register in site.registers() {
            args.push(self.get(*register));
        }
        // SAFETY: by the contract.
        unsafe {
            if let Body::Linker(linker) = method.body {
                match invoke::linker_target(thread, linker, &args) {
                    Ok((target, count)) => (method, _) = (target, args.truncate(count)),
                    Err(thrown) => return Next::Throw(thrown),
                }
            }
            // An interpreted callee is pushed here, so that it does not deepen the machine stack.
            if method.compiled_entry().is_none()
                && method.runnable().is_ok()
                && let Some(frame) = Frame::push(thread, method, false, thread.frame_limit)
            {
                return Top(frame).start(&args);
            }
            self.complete_with_result(call_raw(thread, method, &args))
        }
    }

    /// Ends an instruction that has a register for its result. A call always does, if only the spare one.
    #[inline(always)]
    fn complete_with_result(self, result: Result<u64>) -> Next {
        result.map_or_else(Next::Throw, |result| {
            let word = self.header().word;
            // SAFETY: a frame's word is one of its method's.
            self.set(unsafe { (*word).a }, result);
            self.header().word = word.wrapping_add(1);
            Next::Continue
        })
    }

    /// Polls, and moves the frame to compiled code if there is some for the method's entry or this loop.
    #[inline(never)]
    fn tick(self, thread: &mut Thread, loop_header: Option<Pc>) -> Next {
        let method = self.header().method;
        let Some(entry) = self.in_state(State::Before, || broker::tick(thread, method, loop_header)) else {
            return Next::Continue;
        };
        let registers = Frame::register(self.0, 0);
        // SAFETY: a method's entry takes its parameters, which are the first registers; a loop's takes all of them.
        let result = self.in_state(State::Replaced, || unsafe {
            match loop_header {
                Some(_) => stubs::call_compiled(thread, entry, method, &[registers.expose_provenance() as u64]),
                None => stubs::call_compiled(
                    thread,
                    entry,
                    method,
                    slice::from_raw_parts(registers, method.parameters().len()),
                ),
            }
        });
        match thread.osr_exit.take() {
            Some(innermost) => {
                Frame::make_top(thread, innermost);
                result.map_or_else(Next::Throw, |_| Next::Continue)
            }
            None => result.map_or_else(Next::Propagate, Next::Return),
        }
    }

    /// Goes to this frame's handler for the pending exception, if it has one.
    #[inline(never)]
    fn catch(self, thread: &mut Thread, thrown: Thrown) -> Next {
        let (method, pc) = (self.header().method, self.header().pc());
        let code = &method.linked_runnable().code;
        if vm().compiler.is_some() {
            method.record_trap(pc, Trap::Exception);
        }
        thread.poll();
        // Compiled code can overflow the stack where nothing else throws, and no handler's registers are kept there.
        let mut handlers = code.handlers_at(pc).filter(|_| code.inst(pc).can_throw());
        let Some(handler) = handlers.find(|handler| catches(thread, method, handler)) else {
            return Next::Propagate(thrown);
        };
        self.set(handler.exception.index, thread.exception().expect("it is throwing").bits());
        thread.clear_exception();
        self.header().set_pc(handler.target);
        Next::Continue
    }
}

/// If the handler's class cannot be resolved, that error replaces the exception.
fn catches(thread: &mut Thread, method: &Method, handler: &Handler) -> bool {
    let Some(index) = handler.catch_type else { return true };
    thread.scope(|thread| {
        let exception = thread.take_exception().expect("it is throwing");
        method.class().resolve_class(thread, index).is_ok_and(|class| {
            thread.throw_object(exception.get(thread));
            exception.get(thread).is_instance_of(class)
        })
    })
}
