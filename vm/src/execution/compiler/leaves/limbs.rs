//! Multiplying numbers of 64-bit limbs, the least significant first.

use std::arch::asm;

/// Adds `limbs * factor` to the start of `sum`, and gives the carry.
#[inline(always)]
pub(super) fn add_product(sum: &mut [u64], limbs: &[u64], factor: u64) -> u64 {
    const GROUP: usize = 4;
    let sum = &mut sum[..limbs.len()];
    let has_two_carries = limbs.len() >= GROUP && is_x86_feature_detected!("adx") && is_x86_feature_detected!("bmi2");
    let single = if has_two_carries { limbs.len() % GROUP } else { limbs.len() };
    let mut carry = 0;
    for (digit, limb) in sum[..single].iter_mut().zip(limbs) {
        (*digit, carry) = limb.carrying_mul_add(factor, *digit, carry);
    }
    if has_two_carries {
        // The carry flag runs along the products, and the overflow flag along the sum.
        // SAFETY: the processor has these instructions, and both slices have that many whole groups left.
        unsafe {
            asm!(
                "xor {low:e}, {low:e}",
                "2:",
                "mulx {high}, {low}, [{limbs}]", "adcx {low}, {carry}", "adox {low}, [{sum}]", "mov [{sum}], {low}",
                "mulx {carry}, {low}, [{limbs} + 8]", "adcx {low}, {high}", "adox {low}, [{sum} + 8]", "mov [{sum} + 8], {low}",
                "mulx {high}, {low}, [{limbs} + 16]", "adcx {low}, {carry}", "adox {low}, [{sum} + 16]", "mov [{sum} + 16], {low}",
                "mulx {carry}, {low}, [{limbs} + 24]", "adcx {low}, {high}", "adox {low}, [{sum} + 24]", "mov [{sum} + 24], {low}",
                "lea {limbs}, [{limbs} + 32]", "lea {sum}, [{sum} + 32]", "lea rcx, [rcx - 1]",
                "jrcxz 3f", "jmp 2b",
                "3:", "adcx {carry}, rcx", "adox {carry}, rcx",
                limbs = inout(reg) limbs[single..].as_ptr() => _,
                sum = inout(reg) sum[single..].as_mut_ptr() => _,
                carry = inout(reg) carry,
                low = out(reg) _,
                high = out(reg) _,
                inout("rcx") limbs.len() / GROUP => _,
                in("rdx") factor,
                options(nostack),
            );
        }
    }
    carry
}

/// `product` has room for both, and is zero.
pub(super) fn multiply(product: &mut [u64], x: &[u64], y: &[u64]) {
    let (long, short) = if x.len() < y.len() { (y, x) } else { (x, y) };
    for (place, &factor) in short.iter().enumerate() {
        product[place + long.len()] = add_product(&mut product[place..], long, factor);
    }
}

/// Likewise. Each product of two different limbs is made once, and doubled.
pub(super) fn square(product: &mut [u64], x: &[u64]) {
    for (place, &factor) in x.iter().enumerate() {
        product[place + x.len()] = add_product(&mut product[2 * place + 1..], &x[place + 1..], factor);
    }
    let mut shifted_out = 0;
    let mut carry = false;
    for (pair, &limb) in product.as_chunks_mut::<2>().0.iter_mut().zip(x) {
        let cross = u128::from(pair[1]) << 64 | u128::from(pair[0]);
        let sum;
        (sum, carry) = (cross << 1 | shifted_out).carrying_add(u128::from(limb) * u128::from(limb), carry);
        shifted_out = cross >> 127;
        *pair = [sum as u64, (sum >> 64) as u64];
    }
}

/// Divides `product` by `2^(64 * modulus.len())` modulo `modulus`, whose lowest limb times `inverse` is -1. The product
/// is of two numbers below the modulus. The result is in its upper half.
pub(super) fn reduce(product: &mut [u64], modulus: &[u64], inverse: u64) {
    let size = modulus.len();
    let mut overflow = false;
    for place in 0..size {
        let factor = product[place].wrapping_mul(inverse);
        let carry = add_product(&mut product[place..], modulus, factor);
        (product[place + size], overflow) = product[place + size].carrying_add(carry, overflow);
    }
    // The result is below twice the modulus. A mask picks it or the difference, so the time does not show which.
    let (difference, result) = product.split_at_mut(size);
    let mut borrow = false;
    for ((difference, &digit), &limb) in difference.iter_mut().zip(&*result).zip(modulus) {
        (*difference, borrow) = digit.borrowing_sub(limb, borrow);
    }
    let keeps = std::hint::black_box(u64::from(borrow & !overflow).wrapping_neg());
    for (digit, &difference) in result.iter_mut().zip(&*difference) {
        *digit = *digit & keeps | difference & !keeps;
    }
}
