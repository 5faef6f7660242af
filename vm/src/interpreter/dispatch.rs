//! The dispatch loop: every instruction's usual case, and calls between interpreted methods.
//!
//! Nothing here throws, collects or blocks. When an instruction needs any of those, the loop stops before it has had
//! an effect, and says why. So the loop's state stays in machine registers.
//!
//! The code is unsafe throughout for one reason: it trusts that words were packed from type-correct bytecode.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::{ptr, slice};

use crease_classfile::BasicType;

use super::frame::{Frame, State};
use super::link::FIELD_TYPES;
use super::profile::TypeCounts;
use super::word::{CallSite, Op, Word, with_regular_ops};
use crate::class::{Class, Method, Slot};
use crate::code::Kind;
use crate::code::ops::{self, BinaryOp, Condition, UnaryOp};
use crate::compiler::broker::CALL_HEAT;
use crate::heap::object::{DATA_OFFSET, LENGTH_OFFSET};
use crate::heap::{Obj, access, cards};
use crate::stats::Count;
use crate::thread::walk::Link;
use crate::thread::{Thread, monitor};

/// Why the loop stopped. The thread's top frame says where.
pub(super) enum Stop {
    /// The word must be linked.
    Link,
    /// The instruction needs the slow path.
    Slow,
    /// The call goes to this method, which the loop cannot enter.
    Call(&'static Method),
    /// The method has just been entered, and it is time to poll and to think of compiling it.
    TickAtEntry,
    /// Likewise at the target of a backward jump.
    TickAtLoop,
    /// The entry frame has returned this.
    Return(u64),
}

type Step = Result<(), Stop>;

/// `PROFILE` is off when there is no compiler to read the profile.
#[derive(Clone, Copy)]
struct Machine<'t, const PROFILE: bool> {
    thread: &'t Thread,
    frame: *mut Frame,
    word: *const Word,
}

macro_rules! declare_step {
    (
        integer: [$($int:ident $int_imm:ident $int_kind:ident $int_op:ident),*]
        float: [$($float:ident $float_kind:ident $float_op:ident),*]
        unary: [$($unary:ident $unary_kind:ident $unary_op:ident $(($to:ident))?),*]
        branch: [$($branch:ident $branch_imm:ident $branch_kind:ident $condition:ident),*]
        load: [$($get:ident $get_static:ident $load:ident $load_type:ident $($_load:ident)*),*]
        store: [$($put:ident $put_static:ident $store:ident $store_type:ident $($_store:ident)*),*]
    ) => {
        #[inline(always)]
        fn step(&mut self) -> Step {
            match self.word().op() {
                Op::Link | Op::Relink => Err(Stop::Link),
                Op::Slow => Err(Stop::Slow),
                Op::Const => self.finish(u64::from(self.x()) | u64::from(self.y()) << 32),
                Op::Move => self.finish(self.get(self.b())),
                Op::Goto => self.jump(self.x()),
                Op::DenseSwitch => self.dense_switch(),
                Op::SparseSwitch => self.sparse_switch(),
                Op::Return => self.leave(self.get(self.b())),
                Op::ReturnVoid => self.leave(0),
                Op::LoadClassLiteral => self.load_class_literal(),
                Op::LoadStringLiteral => self.load_string_literal(),
                Op::LoadRoot => self.load(self.x().into(), BasicType::Reference),
                Op::PutVolatile => self.store_volatile(self.field()?),
                Op::PutStaticVolatile => self.store_volatile(self.x().into()),
                Op::ArrayLength => self.load(self.object(self.b())?.bits() + u64::from(LENGTH_OFFSET), BasicType::Int),
                Op::New => self.finish(self.thread.try_new_instance(self.class()).ok_or(Stop::Slow)?.bits()),
                Op::NewArray => self.finish(self.thread.try_new_array(self.class(), self.get(self.b()) as i32).ok_or(Stop::Slow)?.bits()),
                Op::CheckCast => self.next_if(self.test_type(self.get(self.b()), self.class()) != Some(false)),
                Op::InstanceOf => self.finish((self.test_type(self.get(self.b()), self.class()) == Some(true)).into()),
                Op::MonitorEnter => self.next_if(monitor::try_enter(self.thread, self.object(self.b())?)),
                Op::MonitorExit => self.next_if(monitor::try_exit(self.thread, self.object(self.b())?)),
                Op::InvokeStatic => self.enter(self.method(), false),
                Op::InvokeWithAppendix => self.enter(self.method(), true),
                Op::InvokeDirect => self.receiver().and_then(|_| self.enter(self.method(), false)),
                Op::InvokeVirtual => self.invoke_virtual(),
                Op::InvokeInterface => self.invoke_interface(),
                $(
                    Op::$int => self.binary(BinaryOp::$int_op, Kind::$int_kind, self.get(self.c())),
                    Op::$int_imm => self.binary(BinaryOp::$int_op, Kind::$int_kind, self.x() as i32 as u64),
                )*
                $(Op::$float => self.binary(BinaryOp::$float_op, Kind::$float_kind, self.get(self.c())),)*
                $(Op::$unary => self.finish(ops::unary(UnaryOp::$unary_op $((Kind::$to))?, Kind::$unary_kind, self.get(self.b()))),)*
                $(
                    Op::$branch => self.branch(Condition::$condition, Kind::$branch_kind, self.get(self.b())),
                    Op::$branch_imm => self.branch(Condition::$condition, Kind::$branch_kind, self.branch_immediate()),
                )*
                $(
                    Op::$get => self.load(self.field()?, BasicType::$load_type),
                    Op::$get_static => self.load(self.x().into(), BasicType::$load_type),
                    Op::$load => self.load(self.element(BasicType::$load_type)?, BasicType::$load_type),
                )*
                $(
                    Op::$put => self.store(self.field()?, BasicType::$store_type),
                    Op::$put_static => self.store(self.x().into(), BasicType::$store_type),
                    Op::$store => self.store_element(BasicType::$store_type),
                )*
            }
        }
    };
}

/// Runs from the thread's top frame until something else must.
///
/// # Safety
/// The top frame is an interpreted one, and its live registers are filled.
#[inline(never)]
pub(super) unsafe fn run<const PROFILE: bool>(thread: &Thread) -> Stop {
    let frame = thread.top.get().frame();
    // SAFETY: by the contract.
    let mut machine = Machine::<PROFILE> { thread, frame, word: unsafe { (*frame).word } };
    loop {
        if let Err(stop) = machine.step() {
            // SAFETY: the machine's frame is on the stack.
            unsafe { (*machine.frame).word = machine.word };
            Frame::make_top(thread, machine.frame);
            return stop;
        }
    }
}

/// The argument registers of a call's word, and the root of its appendix or 0.
///
/// # Safety
/// The word is a linked call.
#[inline(always)]
pub(super) unsafe fn call_operands(word: *const Word) -> (&'static [u16], u32) {
    // SAFETY: a call's `y` is its site, with `b` registers behind it.
    unsafe {
        let operands = (*word).operands();
        let site = at::<CallSite>((*operands).y);
        (slice::from_raw_parts(site.add(1).cast(), (*operands).b.into()), (*site).appendix)
    }
}

#[inline(always)]
fn at<T>(address: u32) -> *const T {
    ptr::with_exposed_provenance(address as usize)
}

macro_rules! operand_readers {
    ($($name:ident: $ty:ty),*) => {
        $(#[inline(always)]
        fn $name(self) -> $ty {
            // SAFETY: the word is linked, so its operands no longer change.
            unsafe { (*self.word().operands()).$name }
        })*
    };
}

impl<'t, const PROFILE: bool> Machine<'t, PROFILE> {
    with_regular_ops!(declare_step);
    operand_readers!(b: u16, c: u16, x: u32, y: u32);

    #[inline(always)]
    fn word(self) -> &'static Word {
        // SAFETY: control never leaves a method's words, which are never freed.
        unsafe { &*self.word }
    }

    #[inline(always)]
    fn class(self) -> &'static Class {
        // SAFETY: used by the opcodes whose `x` is a class.
        unsafe { Class::at(self.x()) }
    }

    #[inline(always)]
    fn method(self) -> &'static Method {
        // SAFETY: used by the opcodes whose `x` is a method.
        unsafe { Method::at(self.x()) }
    }

    #[inline(always)]
    fn branch_immediate(self) -> u64 {
        (u32::from(self.b()) | u32::from(self.c()) << 16) as i32 as u64
    }

    #[inline(always)]
    fn get(self, register: u16) -> u64 {
        // SAFETY: words name only their frame's registers.
        unsafe { Frame::register(self.frame, register).read() }
    }

    #[inline(always)]
    fn object(self, register: u16) -> Result<Obj<'t>, Stop> {
        // SAFETY: used for registers that hold references.
        unsafe { Obj::from_bits(self.get(register)) }.ok_or(Stop::Slow)
    }

    #[inline(always)]
    fn next_if(&mut self, succeeded: bool) -> Step {
        if !succeeded {
            return Err(Stop::Slow);
        }
        self.word = self.word.wrapping_add(1);
        Ok(())
    }

    /// Writes the result, and goes on.
    #[inline(always)]
    fn finish(&mut self, result: u64) -> Step {
        // SAFETY: words name only their frame's registers.
        unsafe { Frame::register(self.frame, self.word().a).write(result) };
        self.next_if(true)
    }

    #[inline(always)]
    fn binary(&mut self, op: BinaryOp, kind: Kind, right: u64) -> Step {
        self.finish(ops::binary(op, kind, self.get(self.b()), right).ok_or(Stop::Slow)?)
    }

    #[inline(always)]
    fn branch(&mut self, condition: Condition, kind: Kind, right: u64) -> Step {
        if ops::holds(condition, kind, self.get(self.word().a), right) {
            self.count_branch(1);
            self.jump(self.x())
        } else {
            self.count_branch(0);
            self.next_if(true)
        }
    }

    #[inline(always)]
    fn count_branch(self, side: usize) {
        if PROFILE {
            let counters = self.word().counters();
            match counters[side].load(Relaxed).checked_add(1) {
                Some(count) => counters[side].store(count, Relaxed),
                None => counters.iter().for_each(|counter| counter.store(counter.load(Relaxed).div_ceil(2), Relaxed)),
            }
        }
    }

    #[inline(always)]
    fn jump(&mut self, bytes: u32) -> Step {
        self.word = self.word.wrapping_byte_offset(bytes as i32 as isize);
        // SAFETY: the machine's frame is on the stack.
        if bytes as i32 <= 0 && self.is_tick_due(unsafe { (*self.frame).method }, 1) {
            Err(Stop::TickAtLoop)
        } else {
            Ok(())
        }
    }

    /// Ticks come often enough to serve as polls too.
    #[inline(always)]
    fn is_tick_due(self, method: &Method, heat: i32) -> bool {
        if PROFILE { method.interpreted.add_heat(heat) } else { self.thread.limit.load(Relaxed) == usize::MAX }
    }

    #[inline(always)]
    fn dense_switch(&mut self) -> Step {
        let position = (self.get(self.word().a) as u32).wrapping_sub(self.x()).min(self.c().into());
        // SAFETY: the table has `c` jumps and then the default.
        self.jump(unsafe { at::<u32>(self.y()).add(position as usize).read() })
    }

    #[inline(always)]
    fn sparse_switch(&mut self) -> Step {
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
    fn load_class_literal(&mut self) -> Step {
        // SAFETY: the type table holds class records.
        self.finish(unsafe { Class::at(self.probe(Count::TypeHits)?) }.mirror_address().into())
    }

    #[inline(always)]
    fn load_string_literal(&mut self) -> Step {
        self.load(self.probe(Count::StringHits)?.into(), BasicType::Reference)
    }

    /// The address of field `x` of `b`.
    #[inline(always)]
    fn field(self) -> Result<u64, Stop> {
        Ok(self.object(self.b())?.bits() + u64::from(self.x()))
    }

    /// The address of `b[c]`.
    #[inline(always)]
    fn element(self, ty: BasicType) -> Result<u64, Stop> {
        let (array, position) = (self.object(self.b())?, self.get(self.c()) as u32);
        // SAFETY: it is an array.
        if position >= unsafe { array.load(LENGTH_OFFSET) } {
            return Err(Stop::Slow);
        }
        Ok(array.bits() + u64::from(DATA_OFFSET) + u64::from(position) * ty.size() as u64)
    }

    /// On x86-64 every load and store is ordered as a volatile must be, except a store before a load.
    #[inline(always)]
    fn load(&mut self, address: u64, ty: BasicType) -> Step {
        // SAFETY: the address is that of a field, element or root of this width.
        self.finish(unsafe { access::load(address as usize, ty, Acquire) })
    }

    #[inline(always)]
    fn store(&mut self, address: u64, ty: BasicType) -> Step {
        // SAFETY: the address is that of a field or element of this width.
        unsafe { access::store(address as usize, ty, self.get(self.word().a), Release) };
        if ty == BasicType::Reference {
            cards::mark(address as u32);
        }
        self.next_if(true)
    }

    #[inline(always)]
    fn store_volatile(&mut self, address: u64) -> Step {
        self.store(address, FIELD_TYPES[usize::from(self.c())])?;
        std::sync::atomic::fence(SeqCst);
        Ok(())
    }

    #[inline(always)]
    fn store_element(&mut self, mut ty: BasicType) -> Step {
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
    fn test_type(self, reference: u64, target: &Class) -> Option<bool> {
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
    fn receiver(self) -> Result<Obj<'t>, Stop> {
        // SAFETY: the word is a call that has a receiver.
        self.object(unsafe { *call_operands(self.word).0.get_unchecked(0) })
    }

    #[inline(always)]
    fn invoke_virtual(&mut self) -> Step {
        let class = self.receiver()?.class();
        self.record_type(Some(class));
        // SAFETY: the receiver is of the class that gave out the index.
        self.enter(unsafe { class.vtable_entry(self.c()) }, false)
    }

    #[inline(always)]
    fn invoke_interface(&mut self) -> Step {
        let class = self.receiver()?.class();
        self.record_type(Some(class));
        self.enter(class.itable_entry(self.class(), self.c()).ok_or(Stop::Slow)?, false)
    }

    #[inline(always)]
    fn enter(&mut self, method: &'static Method, has_appendix: bool) -> Step {
        let word = method.interpreted.entry();
        let frame = self.frame.wrapping_byte_sub(method.interpreted.frame_size());
        if word.is_null() || frame.addr() < self.thread.frame_limit {
            return Err(Stop::Call(method));
        }
        // SAFETY: the word is a call, the new frame is inside the stack, and it has a register for each argument.
        unsafe {
            let (args, appendix) = call_operands(self.word);
            for (position, arg) in args.iter().enumerate() {
                // Volatile, so that a copy of two or three values is not made into a vector loop.
                Frame::register(frame, position as u16).write_volatile(self.get(*arg));
            }
            if has_appendix {
                Frame::register(frame, args.len() as u16).write(at::<u32>(appendix).read().into());
            }
            (*self.frame).word = self.word;
            frame.write(Frame {
                previous: Link::to(self.frame),
                word,
                method,
                state: State::Executing,
                is_entry: false,
            });
        }
        (self.frame, self.word) = (frame, word);
        if self.is_tick_due(method, CALL_HEAT) { Err(Stop::TickAtEntry) } else { Ok(()) }
    }

    #[inline(always)]
    fn leave(&mut self, result: u64) -> Step {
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
