//! The inner loops of `BigInteger`'s shifts and division, in place. Every array is an `int[]`, with the most
//! significant element first.

use super::arrays::{Array, range};
use super::or_decline;
use crate::layout::{Elements, Obj};

type Ints<'t> = Elements<'t, u32>;

/// The ints that one vector holds.
const GROUP: usize = 8;

/// Sets `N` ints from `at` on, each to the 32 bits that start `count` into the pair at its place in `from`.
#[inline(always)]
fn join<const N: usize>(to: Ints<'_>, from: Ints<'_>, at: usize, count: u32) {
    let (high, low) = from.group::<N>(at).zip(from.group::<N>(at + 1)).expect("the source is longer by one");
    to.set_group::<N>(at, std::array::from_fn(|index| high[index] << count | low[index] >> (32 - count)));
}

/// # Safety
/// Both are null or `int[]`.
#[inline(always)]
unsafe fn operands<'t>(to: Array<'t>, from: Array<'t>, start: i32, count: i32, length: i32) -> Option<[Ints<'t>; 2]> {
    // SAFETY: by the contract.
    let ranges = unsafe { [range(to, start, length)?, range(from, 0, length.checked_add(1)?)?] };
    (1..32).contains(&count).then_some(ranges)
}

#[target_feature(enable = "avx2")]
pub(super) unsafe extern "C" fn shift_left(to: Array<'_>, from: Array<'_>, start: i32, count: i32, length: i32) -> i32 {
    // SAFETY: both are `int[]`.
    let operands = unsafe { operands(to, from, start, count, length) }.filter(|_| start == 0 || to != from);
    or_decline(operands.map(|[to, from]| {
        let grouped = to.len() / GROUP * GROUP;
        (0..grouped).step_by(GROUP).for_each(|at| join::<GROUP>(to, from, at, count as u32));
        (grouped..to.len()).for_each(|at| join::<1>(to, from, at, count as u32));
        0
    }))
}

/// It goes downward, since in place each result lies one beyond its operands.
#[target_feature(enable = "avx2")]
pub(super) unsafe extern "C" fn shift_right(
    to: Array<'_>,
    from: Array<'_>,
    start: i32,
    count: i32,
    length: i32,
) -> i32 {
    // SAFETY: both are `int[]`.
    let operands =
        unsafe { operands(to, from, start, count, length) }.filter(|_| start == 1 || start == 0 && to != from);
    or_decline(operands.map(|[to, from]| {
        let groups = to.len() / GROUP;
        (groups * GROUP..to.len()).rev().for_each(|at| join::<1>(to, from, at, 32 - count as u32));
        (0..groups).rev().for_each(|group| join::<GROUP>(to, from, group * GROUP, 32 - count as u32));
        0
    }))
}

/// Takes `factor * divisor` from the ints behind `offset`, two at a time, and gives the borrow. The one borrow that
/// looks like declining needs a factor and a divisor so large that this declines them beforehand.
pub(super) unsafe extern "C" fn subtract_product(
    _: Obj<'_>,
    remainder: Array<'_>,
    divisor: Array<'_>,
    factor: u32,
    length: i32,
    offset: i32,
) -> i32 {
    let run = || {
        // SAFETY: both are `int[]`.
        let (digits, limbs) =
            unsafe { (range::<u32>(remainder, offset.checked_add(1)?, length)?, range::<u32>(divisor, 0, length)?) };
        let [top] = limbs.group(0)?;
        if remainder == divisor || ((u64::from(top) + 1) * u64::from(factor)) >> 32 >= u64::from(u32::MAX - 2) {
            return None;
        }
        let number = |[high, low]: [u32; 2]| u64::from(high) << 32 | u64::from(low);
        let odd = limbs.len() % 2;
        let mut borrow = 0;
        for at in (0..limbs.len() / 2).rev().map(|pair| odd + 2 * pair) {
            let (low, high) = number(limbs.group(at)?).carrying_mul(factor.into(), borrow);
            let (difference, wraps) = number(digits.group(at)?).overflowing_sub(low);
            digits.set_group(at, [(difference >> 32) as u32, difference as u32]);
            borrow = high + u64::from(wraps);
        }
        if odd == 1 {
            let product = u64::from(top) * u64::from(factor) + borrow;
            let (difference, wraps) = digits.group::<1>(0)?[0].overflowing_sub(product as u32);
            digits.set_group(0, [difference]);
            borrow = (product >> 32) + u64::from(wraps);
        }
        Some(borrow as usize)
    };
    or_decline(run())
}
