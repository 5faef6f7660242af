//! Calls to and from C through `java.lang.foreign`.
//!
//! The JDK knows the System V ABI. It breaks each argument and result into words and says where each belongs, so the
//! VM only moves words between Java values and those places.

mod downcall;
mod upcall;

use crate::runtime::jdk::known_foreign::{ARGUMENT_REGISTERS, Place};

pub(crate) use downcall::{call, free_downcall, new_downcall};
pub(in crate::services) use upcall::Upcalls;
pub(crate) use upcall::{free_upcall, new_upcall};

const RAX: usize = 0;
const RDX: usize = 2;

/// The registers that carry arguments and results, by the machine's numbers. Of a vector register, the low word.
#[derive(Default)]
#[repr(C)]
struct RegisterFile {
    integers: [u64; 10],
    vectors: [u64; 8],
}

impl RegisterFile {
    fn at(&mut self, place: Place) -> &mut u64 {
        match place {
            Place::Integer(number) => &mut self.integers[number],
            Place::Vector(number) => &mut self.vectors[number],
            _ => unreachable!("not a register"),
        }
    }
}

/// A result of two words passes through a buffer. Gives each its index there, where a vector register takes two words.
fn buffered(results: &[Place]) -> impl Iterator<Item = (usize, Place)> {
    results.iter().scan(0, |next, &place| {
        let index = *next;
        *next += if matches!(place, Place::Vector(_)) { 2 } else { 1 };
        Some((index, place))
    })
}
