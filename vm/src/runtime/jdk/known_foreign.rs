//! What `java.lang.foreign` tells the VM of a C function's arguments and results.

use super::known::known;
use super::{KnownField, Reference};
use crate::layout::Obj;

known! {
    ENTRY_POINT_STUB: i64 = "jdk/internal/foreign/abi/NativeEntryPoint" "downcallStubAddress";
    STORAGE_INDEX: u32 = "jdk/internal/foreign/abi/VMStorage" "indexOrOffset";
    STORAGE_TYPE: u8 = "jdk/internal/foreign/abi/VMStorage" "type";
    UPCALL_ARGUMENTS: Reference = "jdk/internal/foreign/abi/UpcallLinker$CallRegs" "argRegs";
    UPCALL_RESULTS: Reference = "jdk/internal/foreign/abi/UpcallLinker$CallRegs" "retRegs";
}

/// Where a word goes to, or comes from.
#[derive(Clone, Copy)]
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
