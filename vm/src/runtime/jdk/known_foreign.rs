//! What `java.lang.foreign` tells the VM of a C function's arguments and results.

use std::ptr;

use super::known::known;
use super::{KnownField, Reference};
use crate::layout::Obj;
use crate::layout::code::Kind;

known! {
    ENTRY_POINT_STUB: i64 = "jdk/internal/foreign/abi/NativeEntryPoint" "downcallStubAddress";
    STORAGE_INDEX: u32 = "jdk/internal/foreign/abi/VMStorage" "indexOrOffset";
    STORAGE_TYPE: u8 = "jdk/internal/foreign/abi/VMStorage" "type";
    UPCALL_ARGUMENTS: Reference = "jdk/internal/foreign/abi/UpcallLinker$CallRegs" "argRegs";
    UPCALL_RESULTS: Reference = "jdk/internal/foreign/abi/UpcallLinker$CallRegs" "retRegs";
}

/// The machine's numbers for `rdi`, `rsi`, `rdx`, `rcx`, `r8` and `r9`.
pub(crate) const ARGUMENT_REGISTERS: [usize; 6] = [7, 6, 2, 1, 8, 9];

/// How to call C functions of one signature.
pub(crate) struct Downcall {
    pub(crate) arguments: Vec<Place>,
    pub(crate) results: Vec<Place>,
    pub(crate) result_kind: Option<Kind>,
    /// A critical function is short and calls no Java, so the collector waits for it, and it may be given arrays.
    pub(crate) is_critical: bool,
}

impl Downcall {
    /// # Safety
    /// It is a `NativeEntryPoint`, which stays reachable during `'d`.
    pub(crate) unsafe fn of<'d>(entry_point: Obj<'_>) -> &'d Downcall {
        // SAFETY: an entry point's downcall is freed only once it is unreachable.
        unsafe { &*ptr::with_exposed_provenance(ENTRY_POINT_STUB.get(entry_point) as usize) }
    }
}

/// Where a word goes to, or comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    /// A register, by the machine's number for it.
    Integer(usize),
    Vector(usize),
    /// Counted in words.
    Stack(usize),
    /// The address to call.
    Function,
    /// The address of room for a result of two words.
    ResultBuffer,
    /// The address at which to keep `errno`.
    Errno,
    /// It is the offset that goes with the array before it.
    Nowhere,
}

/// Reads a `VMStorage[]`. The numbers are those of `X86_64Architecture.StorageType` and `StubLocations`.
pub(crate) fn places(storages: Obj<'_>) -> Vec<Place> {
    let place = |storage| match (STORAGE_TYPE.get(storage), STORAGE_INDEX.get(storage) as usize) {
        (0, number) => Place::Integer(number),
        (1, number) => Place::Vector(number),
        (3, offset) => Place::Stack(offset / size_of::<u64>()),
        (4, 0) => Place::Function,
        (4, 1) => Place::ResultBuffer,
        (4, 2) => Place::Errno,
        _ => unreachable!("the JDK has no layout that needs the x87 registers"),
    };
    (0..storages.length()).map(|position| storages.element(position).map_or(Place::Nowhere, place)).collect()
}
