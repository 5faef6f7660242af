//! `BigInteger`'s products, in 64-bit limbs, which take a quarter of the multiplications that its `int[]`s do.
//!
//! Every array here is an `int[]` by its Java method's signature, with the most significant element first.

use crease_classfile::BasicType;
use smallvec::{SmallVec, smallvec};

use super::arrays::{Array, range};
use crate::layout::{Elements, Obj};
use crate::runtime::class::Class;
use crate::runtime::thread::Thread;

/// The least significant comes first.
type Limbs = SmallVec<[u64; 66]>;

/// # Safety
/// It is null or an `int[]`.
unsafe fn read(array: Array<'_>, count: i32) -> Option<Limbs> {
    // SAFETY: by the contract.
    let ints = unsafe { range::<u32>(array, 0, count) }?;
    let odd = ints.len() % 2;
    let pairs = ints.skip(odd).groups::<2>().rev().map(|[high, low]| u64::from(high) << 32 | u64::from(low));
    Some(pairs.chain(ints.iter().take(odd).map(u64::from)).collect())
}

fn write(limbs: &[u64], ints: Elements<'_, u32>) {
    let int_at = |place: usize| (limbs[place / 2] >> (place % 2 * 32)) as u32;
    ints.write((0..ints.len()).rev().map(int_at));
}

/// Adds `limbs * factor` to the start of `sum`, and gives the carry.
#[inline(always)]
fn add_product(sum: &mut [u64], limbs: &[u64], factor: u64) -> u64 {
    let mut carry = 0;
    for (digit, limb) in sum.iter_mut().zip(limbs) {
        (*digit, carry) = limb.carrying_mul_add(factor, *digit, carry);
    }
    carry
}

fn product(x: &[u64], y: &[u64]) -> Limbs {
    let (long, short) = if x.len() < y.len() { (y, x) } else { (x, y) };
    let mut limbs: Limbs = smallvec![0; x.len() + y.len()];
    let sum = &mut limbs[..];
    for (place, &factor) in short.iter().enumerate() {
        sum[place + long.len()] = add_product(&mut sum[place..], long, factor);
    }
    limbs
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
        unsafe { write(&product(&read(x, x_length)?, &read(y, y_length)?), range(Some(to), 0, length)?) };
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
    let operands = unsafe { (read(x, length), read(y, length), read(modulus, length), range(to, 0, length)) };
    let (Some(x), Some(y), Some(modulus), Some(ints)) = operands else { return 0 };
    let mut limbs = product(&x, &y);
    let sum = &mut limbs[..];
    let size = modulus.len();
    let mut overflow = false;
    for place in 0..size {
        let factor = sum[place].wrapping_mul(inverse);
        let carry = add_product(&mut sum[place..], &modulus, factor);
        (sum[place + size], overflow) = sum[place + size].carrying_add(carry, overflow);
    }
    // The factors are below the modulus, so the result is below twice it.
    let result = &mut sum[size..];
    if overflow || result.iter().rev().ge(modulus.iter().rev()) {
        let mut borrow = false;
        for (digit, &limb) in result.iter_mut().zip(&modulus) {
            (*digit, borrow) = digit.borrowing_sub(limb, borrow);
        }
    }
    write(result, ints);
    to.map_or(0, Obj::bits)
}
