//! `BigInteger`'s products, in 64-bit limbs, which take a quarter of the multiplications that its `int[]`s do.
//!
//! Every array here is an `int[]` by its Java method's signature, with the most significant element first.

use crease_classfile::BasicType;
use smallvec::SmallVec;

use super::arrays::{Array, range};
use super::limbs;
use crate::layout::{Elements, Obj};
use crate::runtime::class::Class;
use crate::runtime::thread::Thread;

type Ints<'t> = Elements<'t, u32>;
/// Room for the operands and the result. A product of 4,096 bits fits on the stack.
type Workspace = SmallVec<[u64; 320]>;

/// Takes the limbs for `ints` from the start of `room`.
#[inline(always)]
fn read<'w>(ints: Ints<'_>, room: &mut &'w mut [u64]) -> &'w [u64] {
    let limbs = room.split_off_mut(..ints.len().div_ceil(2)).expect("there is room for each operand");
    let odd = ints.len() % 2;
    for (limb, [high, low]) in limbs.iter_mut().zip(ints.skip(odd).groups().rev()) {
        *limb = u64::from(high) << 32 | u64::from(low);
    }
    if let Some([top]) = ints.group(0).filter(|_| odd == 1) {
        limbs[ints.len() / 2] = top.into();
    }
    limbs
}

#[inline(always)]
fn write(limbs: &[u64], ints: Ints<'_>) {
    for (place, &limb) in limbs.iter().take(ints.len() / 2).enumerate() {
        ints.set_group(ints.len() - 2 * place - 2, [(limb >> 32) as u32, limb as u32]);
    }
    if ints.len() % 2 == 1 {
        ints.set_group(0, [limbs[ints.len() / 2] as u32]);
    }
}

/// Gives the product's limbs, which are the rest of `room`.
#[inline(always)]
fn product<'w>(x: Ints<'_>, y: Ints<'_>, mut room: &'w mut [u64]) -> &'w mut [u64] {
    /// Below this many ints, doubling costs what it saves.
    const WORTH_SQUARING: usize = 16;
    let x_limbs = read(x, &mut room);
    let y_limbs = read(y, &mut room);
    if x.pointer() == y.pointer() && x.len() == y.len() && x.len() >= WORTH_SQUARING {
        limbs::square(room, x_limbs);
    } else {
        limbs::multiply(room, x_limbs, y_limbs);
    }
    room
}

/// The product goes into `to` if that is long enough, and else into a new array. Null if there is no room for one.
pub(super) unsafe extern "C" fn multiply<'t>(
    thread: &'t Thread,
    x: Array<'_>,
    x_length: i32,
    y: Array<'_>,
    y_length: i32,
    to: Array<'t>,
) -> u64 {
    let multiply = || {
        let length = x_length.checked_add(y_length)?;
        let to = to.filter(|to| to.length() as i32 >= length);
        let to = to.or_else(|| thread.try_new_array(Class::primitive_array(BasicType::Int), length))?;
        // SAFETY: all three are `int[]`.
        let (x, y, ints) = unsafe { (range(x, 0, x_length)?, range(y, 0, y_length)?, range(Some(to), 0, length)?) };
        let mut room = Workspace::new();
        room.resize(2 * (x.len().div_ceil(2) + y.len().div_ceil(2)), 0);
        write(product(x, y, &mut room), ints);
        Some(to)
    };
    multiply().map_or(0, Obj::bits)
}

/// `x * y / 2^(32 * length)` modulo `modulus`, whose lowest limb times `inverse` is -1. It gives `to`, or null.
pub(super) unsafe extern "C" fn montgomery(
    x: Array<'_>,
    y: Array<'_>,
    modulus: Array<'_>,
    length: i32,
    inverse: u64,
    to: Array<'_>,
) -> u64 {
    // SAFETY: all four are `int[]`.
    let operands = [x, y, modulus, to].map(|array| unsafe { range(array, 0, length) }.filter(|_| length % 2 == 0));
    let [Some(x), Some(y), Some(modulus), Some(ints)] = operands else { return 0 };
    let size = modulus.len() / 2;
    let mut workspace = Workspace::new();
    workspace.resize(5 * size, 0);
    let mut room = &mut workspace[..];
    let modulus = read(modulus, &mut room);
    let product = product(x, y, room);
    limbs::reduce(product, modulus, inverse);
    write(&product[size..], ints);
    to.map_or(0, Obj::bits)
}
