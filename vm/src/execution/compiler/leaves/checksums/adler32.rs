//! Adler-32. `simd-adler32` wants a slice, so it is given copies of an array's bytes.

use std::mem::MaybeUninit;

use simd_adler32::Adler32;

use crate::execution::compiler::leaves::arrays::{Array, range};

const MODULUS: u32 = 65_521;

pub(crate) extern "C" fn of_byte(before: u32, byte: u32) -> u32 {
    let sum = ((before & 0xffff) + (byte & 0xff)) % MODULUS;
    let sum_of_sums = ((before >> 16) + sum) % MODULUS;
    sum_of_sums << 16 | sum
}

pub(crate) unsafe extern "C" fn of_array(before: u32, data: Array<'_>, start: i32, count: i32) -> u32 {
    // SAFETY: it is a `byte[]`. The JDK has checked the range.
    let mut rest = unsafe { range::<u8>(data, start, count) }.unwrap_or_default();
    let mut checksum = Adler32::from_checksum(before);
    let mut buffer = [MaybeUninit::uninit(); 3968];
    while rest.len() > 0 {
        let part = rest.copy_to(&mut buffer);
        checksum.write(part);
        rest = rest.skip(part.len());
    }
    checksum.finish()
}
