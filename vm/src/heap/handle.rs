//! References that survive a collection, and the values that Rust passes to and from Java.

use std::cell::Cell;
use std::ptr::NonNull;

use memmap2::{MmapMut, MmapOptions};

use super::Obj;
use crate::code::Kind;
use crate::error::fatal;
use crate::thread::Thread;

/// The address of a slot that the collector keeps up to date. A local handle lasts until the enclosing
/// [`Thread::scope`] ends. `Option<Handle>` is JNI's `jobject`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Handle(NonNull<u32>);

impl Handle {
    /// # Safety
    /// `slot` holds a reference for as long as the handle is used, and the collector knows of it.
    #[inline]
    pub(crate) unsafe fn from_slot(slot: *mut u32) -> Handle {
        // SAFETY: a slot is not null.
        Handle(unsafe { NonNull::new_unchecked(slot) })
    }

    #[inline]
    pub(crate) fn slot(self) -> *mut u32 {
        self.0.as_ptr()
    }

    #[inline]
    pub(crate) fn get(self, thread: &Thread) -> Obj<'_> {
        self.try_get(thread).expect("the handle was cleared")
    }

    /// `None` for a weak handle whose object is gone.
    #[inline]
    pub(crate) fn try_get(self, _: &Thread) -> Option<Obj<'_>> {
        // SAFETY: the slot holds a reference, and nothing moves while the thread is borrowed.
        unsafe { Obj::from_bits(self.0.read().into()) }
    }
}

/// A thread's local handles.
pub(crate) struct HandleStack {
    memory: MmapMut,
    top: Cell<*mut u32>,
}

impl HandleStack {
    const CAPACITY: usize = 1 << 20;

    pub(crate) fn new() -> std::io::Result<HandleStack> {
        let mut memory = MmapOptions::new().len(Self::CAPACITY * size_of::<u32>()).no_reserve_swap().map_anon()?;
        Ok(HandleStack { top: Cell::new(memory.as_mut_ptr().cast()), memory })
    }

    #[inline]
    pub(crate) fn push(&self, object: Obj<'_>) -> Handle {
        let slot = self.top.get();
        if slot.cast_const().cast() == self.memory.as_ptr_range().end {
            fatal(format_args!("a thread holds more than {} local references", Self::CAPACITY));
        }
        // SAFETY: the slot is inside the mapping, and is a root from here on.
        unsafe {
            slot.write(object.address());
            self.top.set(slot.add(1));
            Handle::from_slot(slot)
        }
    }

    #[inline]
    pub(crate) fn mark(&self) -> HandleMark {
        HandleMark(self.top.get())
    }

    /// Drops the handles made since `mark`.
    #[inline]
    pub(crate) fn release(&self, mark: HandleMark) {
        self.top.set(mark.0);
    }

    pub(crate) fn contains(&self, handle: Handle) -> bool {
        self.memory.as_ptr_range().contains(&handle.slot().cast_const().cast())
    }

    pub(crate) fn for_each_slot(&self, visit: impl FnMut(*mut u32)) {
        let bottom = self.memory.as_ptr().cast::<u32>().cast_mut();
        let count = (self.top.get().addr() - bottom.addr()) / size_of::<u32>();
        (0..count).map(|index| bottom.wrapping_add(index)).for_each(visit);
    }
}

#[derive(Clone, Copy)]
pub(crate) struct HandleMark(*mut u32);

/// An argument or a result.
#[derive(Clone, Copy)]
pub(crate) enum Value {
    Void,
    /// Also a boolean, byte, char or short.
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Ref(Option<Handle>),
}

impl Value {
    pub(crate) const NULL: Value = Value::Ref(None);

    /// # Safety
    /// `bits` is a register's value of that kind, read since the last safepoint.
    #[inline]
    pub(crate) unsafe fn from_bits(thread: &Thread, kind: Option<Kind>, bits: u64) -> Value {
        match kind {
            None => Value::Void,
            Some(Kind::Int) => Value::Int(bits as i32),
            Some(Kind::Long) => Value::Long(bits as i64),
            Some(Kind::Float) => Value::Float(f32::from_bits(bits as u32)),
            Some(Kind::Double) => Value::Double(f64::from_bits(bits)),
            // SAFETY: by the contract.
            Some(Kind::Ref) => Value::Ref(unsafe { Obj::from_bits(bits) }.map(|object| thread.handle(object))),
        }
    }

    /// The value as a register holds it, good until the next safepoint.
    #[inline]
    pub(crate) fn bits(self, thread: &Thread) -> u64 {
        match self {
            Value::Void => 0,
            Value::Int(value) => u64::from(value as u32),
            Value::Long(value) => value as u64,
            Value::Float(value) => value.to_bits().into(),
            Value::Double(value) => value.to_bits(),
            Value::Ref(handle) => handle.and_then(|handle| handle.try_get(thread)).map_or(0, Obj::bits),
        }
    }

    pub(crate) fn kind(self) -> Option<Kind> {
        match self {
            Value::Void => None,
            Value::Int(_) => Some(Kind::Int),
            Value::Long(_) => Some(Kind::Long),
            Value::Float(_) => Some(Kind::Float),
            Value::Double(_) => Some(Kind::Double),
            Value::Ref(_) => Some(Kind::Ref),
        }
    }

    #[inline]
    pub(crate) fn int(self) -> i32 {
        let Value::Int(value) = self else { unreachable!("a {:?} is no int", self.kind()) };
        value
    }

    #[inline]
    pub(crate) fn reference(self) -> Option<Handle> {
        let Value::Ref(handle) = self else { unreachable!("a {:?} is no reference", self.kind()) };
        handle
    }
}

macro_rules! into_value {
    ($($ty:ty => $variant:ident),*) => {
        $(impl From<$ty> for Value {
            #[inline]
            fn from(value: $ty) -> Value {
                Value::$variant(value.into())
            }
        })*
    };
}
into_value!(bool => Int, i8 => Int, u16 => Int, i16 => Int, i32 => Int, i64 => Long, f32 => Float, f64 => Double);
into_value!(Handle => Ref, Option<Handle> => Ref);
