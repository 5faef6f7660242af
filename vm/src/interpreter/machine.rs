//! Every instruction's usual case, and calls between interpreted methods.
//!
//! Nothing here throws, collects or blocks. When an instruction needs any of those, it stops before it has had an
//! effect, and says why. So the interpreter's state stays in machine registers.
//!
//! The code is unsafe throughout for one reason: it trusts that words were packed from type-correct bytecode.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::{ptr, slice};

use crease_classfile::BasicType;

use super::dispatch::Stop;
use super::frame::{Frame, State};
use super::link::FIELD_TYPES;
use super::profile::TypeCounts;
use super::word::{CallSite, Word};
use crate::class::{Class, Method, Slot};
use crate::code::Kind;
use crate::code::ops::{self, BinaryOp, Condition};
use crate::compiler::broker::CALL_HEAT;
use crate::heap::object::{DATA_OFFSET, LENGTH_OFFSET};
use crate::heap::{Obj, access, cards};
use crate::stats::Count;
use crate::thread::Thread;
use crate::thread::walk::Link;

/// Where an instruction has left the machine.
pub(super) enum Flow {
    Next,
    Jumped,
}

pub(super) type Step = Result<Flow, Stop>;

/// `PROFILE` is off when there is no compiler to read the profile.
#[derive(Clone, Copy)]
pub(super) struct Machine<'t, const PROFILE: bool> {
    pub(super) thread: &'t Thread,
    pub(super) frame: *mut Frame,
    pub(super) word: *const Word,
}

#[inline(always)]
fn at<T>(address: u32) -> *const T {
    ptr::with_exposed_provenance(address as usize)
}

macro_rules! operand_readers {
    ($($name:ident: $ty:ty),*) => {
        $(#[inline(always)]
        pub(super) fn $name(self) -> $ty {
            // SAFETY: the word is linked, so its operands no longer change.
            unsafe { (*self.word().operands()).$name }
        })*
    };
}

impl<'t, const PROFILE: bool> Machine<'t, PROFILE> {
    operand_readers!(b: u16, c: u16, x: u32, y: u32);

    #[inline(always)]
    fn word(self) -> &'static Word {
        // SAFETY: control never leaves a method's words, which are never freed.
        unsafe { &*self.word }
    }

    #[inline(always)]
    pub(super) fn class(self) -> &'static Class {
        // SAFETY: used by the opcodes whose `x` is a class.
        unsafe { Class::at(self.x()) }
    }

    #[inline(always)]
    pub(super) fn method(self) -> &'static Method {
        // SAFETY: used by the opcodes whose `x` is a method.
        unsafe { Method::at(self.x()) }
    }

    #[inline(always)]
    pub(super) fn branch_immediate(self) -> u64 {
        (u32::from(self.b()) | u32::from(self.c()) << 16) as i32 as u64
    }

    #[inline(always)]
    pub(super) fn get(self, register: u16) -> u64 {
        // SAFETY: words name only their frame's registers.
        unsafe { Frame::register(self.frame, register).read() }
    }

    #[inline(always)]
    pub(super) fn object(self, register: u16) -> Result<Obj<'t>, Stop> {
        // SAFETY: used for registers that hold references.
        unsafe { Obj::from_bits(self.get(register)) }.ok_or(Stop::Slow)
    }

    #[inline(always)]
    pub(super) fn stop(self, stop: Stop) -> Step {
        Err(stop)
    }

    #[inline(always)]
    pub(super) fn next_if(&mut self, succeeded: bool) -> Step {
        if !succeeded {
            return Err(Stop::Slow);
        }
        self.word = self.word.wrapping_add(1);
        Ok(Flow::Next)
    }

    /// Writes the result, and goes on.
    #[inline(always)]
    pub(super) fn finish(&mut self, result: u64) -> Step {
        // SAFETY: words name only their frame's registers.
        unsafe { Frame::register(self.frame, self.word().a).write(result) };
        self.next_if(true)
    }

    #[inline(always)]
    pub(super) fn binary(&mut self, op: BinaryOp, kind: Kind, right: u64) -> Step {
        self.finish(ops::binary(op, kind, self.get(self.b()), right).ok_or(Stop::Slow)?)
    }

    #[inline(always)]
    pub(super) fn branch(&mut self, condition: Condition, kind: Kind, right: u64) -> Step {
        if ops::holds(condition, kind, self.get(self.word().a), right) {
            self.count_branch(1)?;
            self.jump(self.x())
        } else {
            self.count_branch(0)?;
            self.next_if(true)
        }
    }

    #[inline(always)]
    fn count_branch(self, side: usize) -> Result<(), Stop> {
        if PROFILE {
            let counter = &self.word().counters()[side];
            counter.store(counter.load(Relaxed).checked_add(1).ok_or(Stop::CounterFull)?, Relaxed);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn jump(&mut self, bytes: u32) -> Step {
        self.word = self.word.wrapping_byte_offset(bytes as i32 as isize);
        // SAFETY: the machine's frame is on the stack.
        if bytes as i32 <= 0 && self.is_tick_due(unsafe { (*self.frame).method }, 1) {
            Err(Stop::TickAtLoop)
        } else {
            Ok(Flow::Jumped)
        }
    }

    /// Ticks come often enough to serve as polls too.
    #[inline(always)]
    fn is_tick_due(self, method: &Method, heat: i32) -> bool {
        if PROFILE { method.interpreted.add_heat(heat) } else { self.thread.limit.load(Relaxed) == usize::MAX }
    }

    #[inline(always)]
    pub(super) fn dense_switch(&mut self) -> Step {
        let position = (self.get(self.word().a) as u32).wrapping_sub(self.x()).min(self.c().into());
        // SAFETY: the table has `c` jumps and then the default.
        self.jump(unsafe { at::<u32>(self.y()).add(position as usize).read() })
    }

    #[inline(always)]
    pub(super) fn sparse_switch(&mut self) -> Step {
        let (count, key) = (usize::from(self.c()), self.get(self.word().a) as i32);
        // SAFETY: the table has `c` keys, `c` jumps and then the default.
        let table = unsafe { slice::from_raw_parts(at::<i32>(self.y()), 2 * count + 1) };
        self.jump(table[count + table[..count].binary_search(&key).unwrap_or(count)] as u32)
    }

    #[inline(always)]
    fn probe(self, hits: Count) -> Result<u32, Stop> {
        // SAFETY: a literal's `x` is a slot.
        let pointer = unsafe { &*at::<Slot>(self.x()) }.probe(self.b()).ok_or(Stop::Slow)?;
        self.thread.count(hits);
        Ok(pointer)
    }

    #[inline(always)]
    pub(super) fn load_class_literal(&mut self) -> Step {
        // SAFETY: the type table holds class records.
        self.finish(unsafe { Class::at(self.probe(Count::TypeHits)?) }.mirror_address().into())
    }

    #[inline(always)]
    pub(super) fn load_string_literal(&mut self) -> Step {
        self.load(self.probe(Count::StringHits)?.into(), BasicType::Reference)
    }

    #[inline(always)]
    pub(super) fn array_length(&mut self) -> Step {
        self.load(self.object(self.b())?.bits() + u64::from(LENGTH_OFFSET), BasicType::Int)
    }

    /// The address of field `x` of `b`.
    #[inline(always)]
    pub(super) fn field(self) -> Result<u64, Stop> {
        Ok(self.object(self.b())?.bits() + u64::from(self.x()))
    }

    /// The address of `b[c]`.
    #[inline(always)]
    pub(super) fn element(self, ty: BasicType) -> Result<u64, Stop> {
        let (array, position) = (self.object(self.b())?, self.get(self.c()) as u32);
        // SAFETY: it is an array.
        if position >= unsafe { array.load(LENGTH_OFFSET) } {
            return Err(Stop::Slow);
        }
        Ok(array.bits() + u64::from(DATA_OFFSET) + u64::from(position) * ty.size() as u64)
    }

    /// On x86-64 every load and store is ordered as a volatile must be, except a store before a load.
    #[inline(always)]
    pub(super) fn load(&mut self, address: u64, ty: BasicType) -> Step {
        // SAFETY: the address is that of a field, element or root of this width.
        self.finish(unsafe { access::load(address as usize, ty, Acquire) })
    }

    #[inline(always)]
    pub(super) fn store(&mut self, address: u64, ty: BasicType) -> Step {
        // SAFETY: the address is that of a field or element of this width.
        unsafe { access::store(address as usize, ty, self.get(self.word().a), Release) };
        if ty == BasicType::Reference {
            cards::mark(address as u32);
        }
        self.next_if(true)
    }

    #[inline(always)]
    pub(super) fn store_volatile(&mut self, address: u64) -> Step {
        self.store(address, FIELD_TYPES[usize::from(self.c())])?;
        std::sync::atomic::fence(SeqCst);
        Ok(Flow::Next)
    }

    #[inline(always)]
    pub(super) fn store_element(&mut self, mut ty: BasicType) -> Step {
        let (address, value) = (self.element(ty)?, self.get(self.word().a));
        // SAFETY: an array's component is a class.
        let component = unsafe { Class::at(self.object(self.b())?.class().component_address) };
        match ty {
            BasicType::Reference if self.test_type(value, component) == Some(false) => return Err(Stop::Slow),
            // `bastore` serves boolean arrays too, and keeps one bit for them.
            BasicType::Byte if component.basic_type() == BasicType::Boolean => ty = BasicType::Boolean,
            _ => {}
        }
        self.store(address, ty)
    }

    /// Whether a reference is of a class; `None` for null.
    #[inline(always)]
    pub(super) fn test_type(self, reference: u64, target: &Class) -> Option<bool> {
        // SAFETY: the bits are those of a reference register.
        let class = unsafe { Obj::from_bits(reference) }.map(Obj::class);
        self.record_type(class);
        class.map(|class| class.is_subtype_of(target))
    }

    #[inline(always)]
    fn record_type(self, class: Option<&Class>) {
        if PROFILE {
            // SAFETY: used by the opcodes whose `y` leads to type counts.
            unsafe { &*at::<TypeCounts>(self.y()) }.record(class);
        }
    }

    #[inline(always)]
    fn site(self) -> &'static CallSite {
        // SAFETY: used by the opcodes of calls.
        unsafe { self.word().call_site() }
    }

    #[inline(always)]
    pub(super) fn invoke_virtual(&mut self) -> Step {
        let index = self.c();
        // SAFETY: the receiver is of the class that gave out the index.
        self.invoke_selected(|class| Some(unsafe { class.vtable_entry(index) }))
    }

    #[inline(always)]
    pub(super) fn invoke_interface(&mut self) -> Step {
        let machine = *self;
        self.invoke_selected(|class| class.itable_entry(machine.class(), machine.c()))
    }

    #[inline(always)]
    pub(super) fn invoke_checked(&mut self) -> Step {
        if !self.site().accepts(self.object(self.b())?.class()) {
            return Err(Stop::Slow);
        }
        self.enter(self.method())
    }

    #[inline(always)]
    fn invoke_selected(&mut self, select: impl FnOnce(&Class) -> Option<&'static Method>) -> Step {
        let (class, site) = (self.object(self.b())?.class(), self.site());
        let cached = site.cache.load(Relaxed);
        let method = if cached as u32 == class.address() {
            if PROFILE {
                site.receivers.record_first();
            }
            // SAFETY: the cache holds a method's address beside a class's.
            unsafe { Method::at((cached >> 32) as u32) }
        } else {
            let method = select(class).filter(|_| site.accepts(class)).ok_or(Stop::Slow)?;
            if cached == 0 {
                site.cache.store(u64::from(method.address()) << 32 | u64::from(class.address()), Relaxed);
            }
            self.record_type(Some(class));
            method
        };
        self.enter(method)
    }

    #[inline(always)]
    pub(super) fn invoke_with_appendix(&mut self) -> Step {
        // SAFETY: `c` is the frame's spare register, and the appendix is a root.
        unsafe { Frame::register(self.frame, self.c()).write(at::<u32>(self.site().appendix).read().into()) };
        self.enter(self.method())
    }

    #[inline(always)]
    pub(super) fn enter(&mut self, method: &'static Method) -> Step {
        let word = method.interpreted.entry();
        let frame = self.frame.wrapping_byte_sub(method.interpreted.frame_size());
        if word.is_null() || frame.addr() < self.thread.frame_limit {
            return Err(Stop::Call(method));
        }
        let site = self.site();
        // SAFETY: the new frame is inside the stack, and has a register for each argument and for the padding.
        unsafe {
            // Volatile, so that a copy of a few values is not made into a vector loop.
            let pass = |position: usize, arg| Frame::register(frame, position as u16).write_volatile(self.get(arg));
            for position in 0..Frame::FEWEST_REGISTERS {
                pass(position, site.padded_registers()[position]);
            }
            let mut position = Frame::FEWEST_REGISTERS;
            while let Some(arg) = site.registers().get(position) {
                pass(position, ptr::read_volatile(arg));
                position += 1;
            }
            (*self.frame).word = self.word;
            let previous = Link::to(self.frame);
            frame.write(Frame { previous, word, method, state: State::Executing, is_entry: false });
        }
        (self.frame, self.word) = (frame, word);
        if self.is_tick_due(method, CALL_HEAT) { Err(Stop::TickAtEntry) } else { Ok(Flow::Jumped) }
    }

    #[inline(always)]
    pub(super) fn leave(&mut self, result: u64) -> Step {
        // SAFETY: the machine's frame is on the stack, and unless it is an entry so is its interpreted caller's.
        unsafe {
            if (*self.frame).is_entry {
                return Err(Stop::Return(result));
            }
            self.frame = (*self.frame).previous.frame();
            self.word = (*self.frame).word;
        }
        self.finish(result)
    }
}
