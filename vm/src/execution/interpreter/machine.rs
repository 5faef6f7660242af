//! Every instruction's usual case, and calls between interpreted methods.
//!
//! Nothing here throws, collects or blocks. When an instruction needs any of those, it stops before it has had an
//! effect, and says why. So the interpreter's state stays in machine registers.
//!
//! # Safety
//! The unsafe methods here share one contract. The machine's frame is its thread's youngest, its word is one of that
//! frame's method, and the word was quickened from type-correct bytecode to an opcode that `op` gives this method.
//! Registers and addresses come from that word's operands.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::{ptr, slice};

use crease_classfile::BasicType;

use super::dispatch::Stop;
use super::quicken::FIELD_TYPES;
use super::type_counts::TypeCounts;
use super::word::CallSite;
use crate::base::stats::Count;
use crate::execution::compiler::broker::CALL_HEAT;
use crate::layout::code::ops::{self, BinaryOp, Condition};
use crate::layout::code::{Kind, Word};
use crate::layout::object::LENGTH_OFFSET;
use crate::layout::{Obj, Slot, access, cards};
use crate::runtime::class::{Class, Method, TableSlot};
use crate::runtime::thread::Thread;
use crate::runtime::thread::frame::{Frame, State};
use crate::runtime::thread::walk::Link;

/// The positions of a branch's two counters.
const FELL_THROUGH: usize = 0;
const JUMPED: usize = 1;

/// Where an instruction has left the machine.
pub(super) enum Flow {
    Next,
    Jumped,
}

pub(super) type Step = Result<Flow, Stop>;

/// `PROFILE` is off when there is no compiler to read the profile.
#[derive(Clone, Copy)]
pub(super) struct Machine<'t, const PROFILE: bool> {
    pub(super) thread: &'t Thread<'t>,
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
        pub(super) unsafe fn $name(self) -> $ty {
            // SAFETY: the word is quickened, so its operands no longer change.
            unsafe { (*self.word().operands()).$name }
        })*
    };
}

impl<'t, const PROFILE: bool> Machine<'t, PROFILE> {
    operand_readers!(b: u16, c: u16, x: u32, y: u32);

    #[inline(always)]
    unsafe fn word(self) -> &'static Word {
        // SAFETY: control never leaves a method's words, which its frame keeps loaded.
        unsafe { &*self.word }
    }

    #[inline(always)]
    pub(super) unsafe fn class(self) -> &'static Class {
        // SAFETY: by the contract.
        unsafe { Class::at(self.x()) }
    }

    #[inline(always)]
    pub(super) unsafe fn method(self) -> &'static Method {
        // SAFETY: by the contract.
        unsafe { Method::at(self.x()) }
    }

    #[inline(always)]
    pub(super) unsafe fn branch_immediate(self) -> u64 {
        // SAFETY: by the contract.
        unsafe { (u32::from(self.b()) | u32::from(self.c()) << 16) as i32 as u64 }
    }

    #[inline(always)]
    pub(super) unsafe fn get(self, register: u16) -> u64 {
        // SAFETY: words name only their frame's registers.
        unsafe { Frame::register(self.frame, register).read() }
    }

    #[inline(always)]
    pub(super) unsafe fn object(self, register: u16) -> Result<Obj<'t>, Stop> {
        // SAFETY: by the contract.
        unsafe { Obj::from_bits(self.get(register)).ok_or(Stop::Slow) }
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
    pub(super) unsafe fn finish(&mut self, result: u64) -> Step {
        // SAFETY: words name only their frame's registers.
        unsafe {
            Frame::register(self.frame, self.word().a).write(result);
            self.next_if(true)
        }
    }

    #[inline(always)]
    pub(super) unsafe fn binary(&mut self, op: BinaryOp, kind: Kind, right: u64) -> Step {
        // SAFETY: by the contract.
        unsafe { self.finish(ops::binary(op, kind, self.get(self.b()), right).ok_or(Stop::Slow)?) }
    }

    #[inline(always)]
    pub(super) unsafe fn branch(&mut self, condition: Condition, kind: Kind, right: u64) -> Step {
        // SAFETY: by the contract.
        unsafe {
            if ops::holds(condition, kind, self.get(self.word().a), right) {
                self.count_branch(JUMPED)?;
                self.jump(self.x())
            } else {
                self.count_branch(FELL_THROUGH)?;
                self.next_if(true)
            }
        }
    }

    #[inline(always)]
    unsafe fn count_branch(self, side: usize) -> Result<(), Stop> {
        // SAFETY: by the contract.
        unsafe {
            if PROFILE {
                let counter = &self.word().counters()[side];
                counter.store(counter.load(Relaxed).checked_add(1).ok_or(Stop::CounterFull)?, Relaxed);
            }
            Ok(())
        }
    }

    #[inline(always)]
    pub(super) unsafe fn jump(&mut self, bytes: u32) -> Step {
        // SAFETY: the machine's frame is on the stack.
        unsafe {
            self.word = self.word.wrapping_byte_offset(bytes as i32 as isize);
            if bytes as i32 <= 0 && self.is_tick_due((*self.frame).method, 1) {
                Err(Stop::TickAtLoop)
            } else {
                Ok(Flow::Jumped)
            }
        }
    }

    /// Ticks come often enough to serve as polls too.
    #[inline(always)]
    fn is_tick_due(self, method: &Method, heat: i32) -> bool {
        if PROFILE { method.interpreted.add_heat(heat) } else { self.thread.limit.load(Relaxed) == usize::MAX }
    }

    #[inline(always)]
    pub(super) unsafe fn dense_switch(&mut self) -> Step {
        // SAFETY: the table starts with its jumps.
        unsafe {
            let position = (self.get(self.word().a) as u32).wrapping_sub(self.x()).min(self.c().into());
            self.take_case(at(self.y()), position as usize)
        }
    }

    /// `jumps` has one for each of `c` cases and for the default, and then a counter for each.
    #[inline(always)]
    unsafe fn take_case(&mut self, jumps: *const u32, position: usize) -> Step {
        // SAFETY: by the contract.
        unsafe {
            if PROFILE {
                let counter = &*jumps.add(usize::from(self.c()) + 1 + position).cast::<AtomicU32>();
                counter.store(counter.load(Relaxed).saturating_add(1), Relaxed);
            }
            self.jump(jumps.add(position).read())
        }
    }

    #[inline(always)]
    pub(super) unsafe fn sparse_switch(&mut self) -> Step {
        // SAFETY: the table has `c` keys before its jumps.
        unsafe {
            let count = usize::from(self.c());
            let key = self.get(self.word().a) as i32;
            let keys = slice::from_raw_parts(at::<i32>(self.y()), count);
            self.take_case(at::<u32>(self.y()).add(count), keys.binary_search(&key).unwrap_or(count))
        }
    }

    #[inline(always)]
    unsafe fn probe(self, hits: Count) -> Result<u32, Stop> {
        // SAFETY: a literal's `x` is a slot.
        unsafe {
            let pointer = (*at::<TableSlot>(self.x())).probe(self.b()).ok_or(Stop::Slow)?;
            self.thread.count(hits);
            Ok(pointer)
        }
    }

    #[inline(always)]
    pub(super) unsafe fn load_class_literal(&mut self) -> Step {
        // SAFETY: the type table holds class records.
        unsafe { self.finish(Class::at(self.probe(Count::TypeHits)?).mirror_address().into()) }
    }

    #[inline(always)]
    pub(super) unsafe fn load_string_literal(&mut self) -> Step {
        // SAFETY: by the contract.
        unsafe { self.load(self.probe(Count::StringHits)? as usize, BasicType::Reference) }
    }

    #[inline(always)]
    pub(super) unsafe fn array_length(&mut self) -> Step {
        // SAFETY: by the contract.
        unsafe { self.load(self.object(self.b())?.address() + LENGTH_OFFSET as usize, BasicType::Int) }
    }

    /// The address of a static field or a root.
    #[inline(always)]
    pub(super) unsafe fn fixed_address(self) -> usize {
        // SAFETY: by the contract.
        unsafe { self.x() as usize }
    }

    /// The address of field `x` of `b`.
    #[inline(always)]
    pub(super) unsafe fn field(self) -> Result<usize, Stop> {
        // SAFETY: by the contract.
        unsafe { Ok(self.object(self.b())?.address() + self.x() as usize) }
    }

    /// The address of `b[c]`.
    #[inline(always)]
    pub(super) unsafe fn element(self, ty: BasicType) -> Result<usize, Stop> {
        // SAFETY: it is an array.
        unsafe {
            let array = self.object(self.b())?;
            let position = self.get(self.c()) as u32;
            if position >= array.load(LENGTH_OFFSET) {
                return Err(Stop::Slow);
            }
            Ok(array.element_address(position, ty.size()))
        }
    }

    /// Every load acquires and every store releases, so a volatile needs only a fence behind its store.
    #[inline(always)]
    pub(super) unsafe fn load(&mut self, address: usize, ty: BasicType) -> Step {
        // SAFETY: the address is that of a field, element or root of this width.
        unsafe { self.finish(access::load(address, ty, Acquire)) }
    }

    #[inline(always)]
    pub(super) unsafe fn store(&mut self, address: usize, ty: BasicType) -> Step {
        // SAFETY: the address is that of a field or element of this width.
        unsafe {
            access::store(address, ty, self.get(self.word().a), Release);
            if ty == BasicType::Reference {
                cards::mark(Slot::at(address));
            }
            self.next_if(true)
        }
    }

    #[inline(always)]
    pub(super) unsafe fn store_volatile(&mut self, address: usize) -> Step {
        // SAFETY: by the contract.
        unsafe {
            self.store(address, FIELD_TYPES[usize::from(self.c())])?;
            std::sync::atomic::fence(SeqCst);
            Ok(Flow::Next)
        }
    }

    #[inline(always)]
    pub(super) unsafe fn store_element(&mut self, mut ty: BasicType) -> Step {
        // SAFETY: an array's component is a class.
        unsafe {
            let address = self.element(ty)?;
            let value = self.get(self.word().a);
            let component = self.object(self.b())?.class().component.get_unchecked();
            match ty {
                BasicType::Reference if self.test_type(value, component) == Some(false) => return Err(Stop::Slow),
                // `bastore` serves boolean arrays too, and keeps one bit for them.
                BasicType::Byte if component.basic_type() == BasicType::Boolean => ty = BasicType::Boolean,
                _ => {}
            }
            self.store(address, ty)
        }
    }

    /// Whether a reference is of a class; `None` for null.
    #[inline(always)]
    pub(super) unsafe fn test_type(self, reference: u64, target: &Class) -> Option<bool> {
        // SAFETY: the bits are those of a reference register.
        unsafe {
            let class = Obj::from_bits(reference).map(Obj::class);
            self.record_type(class);
            class.map(|class| class.is_subtype_of(target))
        }
    }

    #[inline(always)]
    unsafe fn record_type(self, class: Option<&'static Class>) {
        // SAFETY: by the contract.
        unsafe {
            if PROFILE {
                (*at::<TypeCounts>(self.y())).record(class);
            }
        }
    }

    #[inline(always)]
    unsafe fn site(self) -> &'static CallSite {
        // SAFETY: by the contract.
        unsafe { self.word().call_site() }
    }

    #[inline(always)]
    pub(super) unsafe fn invoke_virtual(&mut self) -> Step {
        // SAFETY: the receiver is of the class that gave out the index.
        unsafe {
            let index = self.c();
            self.invoke_selected(|class| Some(class.vtable_entry(index)))
        }
    }

    #[inline(always)]
    pub(super) unsafe fn invoke_interface(&mut self) -> Step {
        // SAFETY: by the contract.
        unsafe {
            let machine = *self;
            self.invoke_selected(|class| class.itable_entry(machine.class(), machine.c()))
        }
    }

    #[inline(always)]
    pub(super) unsafe fn invoke_checked(&mut self) -> Step {
        // SAFETY: by the contract.
        unsafe {
            if !self.site().accepts(self.object(self.b())?.class()) {
                return Err(Stop::Slow);
            }
            self.enter(self.method())
        }
    }

    #[inline(always)]
    unsafe fn invoke_selected(&mut self, select: impl FnOnce(&Class) -> Option<&'static Method>) -> Step {
        // SAFETY: the cache holds a method's address beside a class's.
        unsafe {
            let class = self.object(self.b())?.class();
            let site = self.site();
            let cached = site.cache.load(Relaxed);
            let method = if cached as u32 == class.address() {
                Method::at((cached >> 32) as u32)
            } else {
                let method = select(class).filter(|_| site.accepts(class)).ok_or(Stop::Slow)?;
                if cached == 0 || PROFILE && site.receivers.is_led_by(class) {
                    site.cache.store(u64::from(method.address()) << 32 | u64::from(class.address()), Relaxed);
                }
                method
            };
            self.record_type(Some(class));
            self.enter(method)
        }
    }

    #[inline(always)]
    pub(super) unsafe fn invoke_with_appendix(&mut self) -> Step {
        // SAFETY: `c` is the frame's spare register, and the appendix is a root.
        unsafe {
            Frame::register(self.frame, self.c())
                .write(self.site().appendix.unwrap_unchecked().slot().read().bits().into());
            self.enter(self.method())
        }
    }

    #[inline(always)]
    pub(super) unsafe fn enter(&mut self, method: &'static Method) -> Step {
        // SAFETY: the new frame is inside the stack, and has a register for each argument and for the padding.
        unsafe {
            let word = method.interpreted.entry();
            let frame = self.frame.wrapping_byte_sub(method.interpreted.frame_size());
            if word.is_null() || frame.addr() < self.thread.frame_limit {
                return Err(Stop::Call(method));
            }
            let site = self.site();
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
            Frame::link(self.thread, frame);
            (self.frame, self.word) = (frame, word);
            if self.is_tick_due(method, CALL_HEAT) { Err(Stop::TickAtEntry) } else { Ok(Flow::Jumped) }
        }
    }

    #[inline(always)]
    pub(super) unsafe fn leave(&mut self, result: u64) -> Step {
        // SAFETY: the machine's frame is on the stack, and unless it is an entry so is its interpreted caller's.
        unsafe {
            if (*self.frame).is_entry {
                return Err(Stop::Return(result));
            }
            self.frame = (*self.frame).previous.frame();
            Frame::link(self.thread, self.frame);
            self.word = (*self.frame).word;
            self.finish(result)
        }
    }
}
