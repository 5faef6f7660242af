//! The outer loop: quickening, slow paths, calls out of the interpreter, ticks and exceptions.

use std::slice;

use super::dispatch::{self, Stop};
use super::op::Op;
use super::quicken::{Quickened, quicken};
use super::slow;
use super::word::{self, CallSite};
use crate::execution::call::{call_raw, call_uncompiled, with_arguments};
use crate::execution::compiler::broker::{self, CALL_HEAT};
use crate::execution::compiler::stubs;
use crate::layout::RawRef;
use crate::layout::code::{Handler, Inst, Pc, Reg, Word};
use crate::runtime::class::{Body, Method};
use crate::runtime::compiled::Trap;
use crate::runtime::thread::Thread;
use crate::runtime::thread::frame::{Frame, State};
use crate::runtime::{Error, Result, Thrown, invoke, vm};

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
pub(crate) unsafe fn interpret(thread: &mut Thread, method: &'static Method, args: &[u64]) -> Result<u64> {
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
    let top = thread.top.get();
    let frame_pointer = thread.frame_pointer.get();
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
    let profile = vm().has_compiler;
    loop {
        while let Next::Continue = next {
            // SAFETY: by the contract, which every step keeps.
            next = match unsafe { dispatch::run(thread, profile) } {
                // SAFETY: a handler has stopped at a call of that method.
                Stop::Call(method) => unsafe { Top(thread.top.get().frame()).call(thread, method) },
                Stop::Return(result) => return Ok(result),
                stop => Next::Handle(stop),
            };
        }
        let frame = Top(thread.top.get().frame());
        next = match next {
            Next::Continue | Next::Handle(Stop::Unwind) => Next::Continue,
            Next::Handle(Stop::Call(_) | Stop::Return(_)) => unreachable!("dealt with above"),
            Next::Handle(Stop::CounterFull) => {
                frame.word().halve_branch_counts();
                Next::Continue
            }
            Next::Handle(Stop::Link) => frame.quicken(thread),
            Next::Handle(Stop::Slow) => frame.execute_slowly(thread),

            Next::Handle(Stop::TickAtEntry) => frame.tick(thread, None),
            Next::Handle(Stop::TickAtLoop) => {
                let header = frame.read(Frame::pc);
                frame.tick(thread, Some(header))
            }
            Next::Throw(thrown) => frame.catch(thread, thrown),
            Next::Return(result) => match frame.pop(thread) {
                // SAFETY: the callee has just returned it.
                Some(caller) => unsafe { caller.complete(Ok(result)) },
                None => return Ok(result),
            },
            Next::Propagate(thrown) => match frame.pop(thread) {
                Some(_) => Next::Throw(thrown),
                None => return Err(thrown),
            },
        };
    }
}

/// The top frame, which is an interpreted one. It lends no reference to the frame, which callees and the collector read.
pub(super) struct Top(*mut Frame);

impl Top {
    /// # Safety
    /// The frame is an interpreted one, and stays on this thread's stack while the result is used.
    #[inline(always)]
    pub(super) unsafe fn new(frame: *mut Frame) -> Top {
        Top(frame)
    }

    #[inline(always)]
    fn read<T>(&self, read: impl FnOnce(&Frame) -> T) -> T {
        // SAFETY: the frame is on the stack.
        read(unsafe { &*self.0 })
    }

    #[inline(always)]
    pub(super) fn update(&mut self, update: impl FnOnce(&mut Frame)) {
        // SAFETY: the frame is on the stack, and only a stopped thread's frames are read by others.
        update(unsafe { &mut *self.0 });
    }

    #[inline(always)]
    fn method(&self) -> &'static Method {
        self.read(|frame| frame.method)
    }

    #[inline(always)]
    fn word(&self) -> &'static Word {
        // SAFETY: a frame's word is one of its method's.
        unsafe { &*self.read(|frame| frame.word) }
    }

    /// # Safety
    /// The register is one of the method's.
    #[inline(always)]
    unsafe fn get(&self, register: u16) -> u64 {
        // SAFETY: by the contract.
        unsafe { Frame::register(self.0, register).read() }
    }

    /// # Safety
    /// The register is one of the method's, and `value` is of the kind that it is read as.
    #[inline(always)]
    pub(super) unsafe fn set(&mut self, register: u16, value: u64) {
        // SAFETY: by the contract.
        unsafe { Frame::register(self.0, register).write(value) }
    }

    /// `None` for an entry frame, which its caller pops.
    fn pop(self, thread: &Thread) -> Option<Top> {
        let caller = self.read(|frame| (!frame.is_entry).then(|| frame.previous.frame()))?;
        // SAFETY: any other frame was called by an interpreted one.
        unsafe { Frame::make_top(thread, caller) };
        Some(Top(caller))
    }

    /// Ends the current instruction.
    ///
    /// # Safety
    /// `result` is what it gives, read since the last safepoint.
    #[inline]
    pub(super) unsafe fn complete(mut self, result: Result<u64>) -> Next {
        let inst = self.method().linked_runnable().code.inst(self.read(Frame::pc));
        if result.is_ok() && inst.dst().is_none() {
            self.advance();
            return Next::Continue;
        }
        // SAFETY: by the contract.
        unsafe { self.complete_with_result(result) }
    }

    #[inline(always)]
    fn advance(&mut self) {
        self.update(|frame| frame.word = frame.word.wrapping_add(1));
    }

    fn in_state<T>(&mut self, state: State, body: impl FnOnce() -> T) -> T {
        self.update(|frame| frame.state = state);
        let result = body();
        self.update(|frame| frame.state = State::Executing);
        result
    }

    #[inline(never)]
    fn quicken(mut self, thread: &mut Thread) -> Next {
        let method = self.method();
        let pc = self.read(Frame::pc);
        let runnable = method.linked_runnable();
        let inst = runnable.code.inst(pc);
        // SAFETY: the instruction names the register.
        let is_null = |object: &Reg| RawRef::from_bits(unsafe { self.get(object.index) }).is_null();
        let outcome = match inst {
            // A type test of null must not resolve its class.
            Inst::CheckCast { object, .. } | Inst::InstanceOf { object, .. } if is_null(object) => {
                Ok(Op::Relink.into())
            }
            _ => self.in_state(State::Before, || thread.scope(|thread| quicken(thread, method, pc, inst))),
        };
        let Quickened { op, operands } = outcome.as_ref().copied().unwrap_or(Op::Relink.into());
        // SAFETY: they were chosen for this instruction.
        unsafe { word::rewrite(&runnable.words, pc as usize, op, operands) };
        match outcome {
            Ok(_) if op == Op::Relink => self.execute_slowly(thread),
            Ok(_) => Next::Continue,
            Err(thrown) => Next::Throw(thrown),
        }
    }

    #[inline(never)]
    fn execute_slowly(self, thread: &mut Thread) -> Next {
        let pc = self.read(Frame::pc);
        // SAFETY: the registers that the instruction reads are live, and its result is stored at once.
        unsafe {
            let result = thread.scope(|thread| slow::execute(thread, self.method(), pc, |_, reg| self.get(reg.index)));
            self.complete(result)
        }
    }

    /// Gives a new frame its arguments.
    ///
    /// # Safety
    /// They are values for its parameters, read since the last safepoint.
    #[inline(always)]
    unsafe fn start(self, args: &[u64]) -> Next {
        for (register, arg) in (0..).zip(args) {
            // SAFETY: there is a register for each. Volatile, so that a copy of a few values is not made a call.
            unsafe { Frame::register(self.0, register).write_volatile(*arg) };
        }
        let is_due = self.method().interpreted.add_heat(CALL_HEAT);
        if is_due { Next::Handle(Stop::TickAtEntry) } else { Next::Continue }
    }

    /// Makes a call that its handler could not. Most go to compiled code or to a native, with few arguments.
    ///
    /// # Safety
    /// The word is a quickened call that goes to `method`.
    #[inline(always)]
    unsafe fn call(self, thread: &mut Thread, method: &'static Method) -> Next {
        // SAFETY: by the contract, and the arguments are read with no safepoint before their use.
        unsafe {
            let site = self.word().call_site();
            let count = site.registers().len();
            let [a, b, c, d, e] = *site.padded_registers();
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
    /// As for [`Top::call`].
    #[inline(never)]
    unsafe fn call_any(self, thread: &mut Thread, method: &'static Method, site: &CallSite) -> Next {
        // SAFETY: by the contract.
        with_arguments(site.registers().len(), |args| unsafe {
            for (arg, register) in args.iter_mut().zip(site.registers()) {
                *arg = self.get(*register);
            }
            self.call_with(thread, method, args)
        })
    }

    /// # Safety
    /// As for [`Top::call`], and `args` were just read from the call's registers.
    #[inline(always)]
    unsafe fn call_with(self, thread: &mut Thread, mut method: &'static Method, mut args: &[u64]) -> Next {
        // SAFETY: by the contract.
        unsafe {
            if let Body::Linker(linker) = method.body {
                match invoke::linker_target(thread, linker, args) {
                    Ok((target, count)) => {
                        method = target;
                        args = &args[..count];
                    }
                    Err(thrown) => return Next::Throw(thrown),
                }
            }
            // An interpreted callee is pushed here, so that it does not deepen the machine stack.
            if method.compiled_entry().is_none()
                && method.runnable().is_ok()
                && let Some(frame) = Frame::push(thread, method, false, thread.frame_limit)
            {
                return Top(frame).start(args);
            }
            self.complete_with_result(call_raw(thread, method, args))
        }
    }

    /// Ends an instruction that has a register for its result. A call always does, if only the spare one.
    ///
    /// # Safety
    /// As for [`Top::complete`].
    #[inline(always)]
    unsafe fn complete_with_result(mut self, result: Result<u64>) -> Next {
        let result = match result {
            Ok(result) => result,
            Err(thrown) => return Next::Throw(thrown),
        };
        // SAFETY: by the contract.
        unsafe { self.set(self.word().a, result) };
        self.advance();
        Next::Continue
    }

    /// Polls, and moves the frame to compiled code if there is some for the method's entry or this loop.
    #[inline(never)]
    fn tick(mut self, thread: &mut Thread, loop_header: Option<Pc>) -> Next {
        let method = self.method();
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
        after_replacement(thread, result)
    }

    /// Goes on in a thawed frame, which was in a call or had been taken over by compiled code.
    ///
    /// # Safety
    /// `result` is what that has just given.
    pub(super) unsafe fn go_on(mut self, thread: &mut Thread, result: Result<u64>) -> Next {
        if self.read(|frame| frame.state) != State::Replaced {
            // SAFETY: by the contract.
            return unsafe { self.complete(result) };
        }
        self.update(|frame| frame.state = State::Executing);
        after_replacement(thread, result)
    }

    /// Goes to this frame's handler for the pending exception, if it has one.
    #[inline(never)]
    fn catch(mut self, thread: &mut Thread, thrown: Thrown) -> Next {
        let method = self.method();
        let pc = self.read(Frame::pc);
        let code = &method.linked_runnable().code;
        if vm().has_compiler {
            method.record_trap(pc, Trap::Exception);
        }
        thread.poll();
        // Compiled code can overflow the stack where nothing else throws, and no handler's registers are kept there.
        let mut handlers = code.handlers_at(pc).filter(|_| code.inst(pc).can_throw());
        let Some(handler) = handlers.find(|handler| catches(thread, method, handler)) else {
            return Next::Propagate(thrown);
        };
        let exception = thread.exception().expect("it is throwing");
        // SAFETY: the handler names that register for it.
        unsafe { self.set(handler.exception.index, exception.bits()) };
        thread.clear_exception();
        self.update(|frame| frame.set_pc(handler.target));
        Next::Continue
    }
}

/// The compiled code that took the top frame over has finished the method, or has handed the frame back.
fn after_replacement(thread: &mut Thread, result: Result<u64>) -> Next {
    match thread.osr_exit.take() {
        Some(innermost) => {
            // SAFETY: deoptimisation has pushed it, and the compiled loop has returned.
            unsafe { Frame::make_top(thread, innermost) };
            result.map_or_else(Next::Throw, |_| Next::Continue)
        }
        None => result.map_or_else(Next::Propagate, Next::Return),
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
