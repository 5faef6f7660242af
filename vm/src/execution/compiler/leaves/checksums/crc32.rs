//! CRC-32. `crc32fast` wants a slice, so it is given copies of an array's bytes. On the fastest processors a copy would
//! cost as much as the checksum, and a long array is first folded in place.

use std::mem::MaybeUninit;

use crc32fast::Hasher;

use super::folding::fold;
use crate::execution::compiler::leaves::arrays::{Array, range};
use crate::layout::Elements;

const POLYNOMIAL: u32 = 0xedb8_8320;

pub(crate) extern "C" fn of_byte(before: u32, byte: u32) -> u32 {
    let mut hasher = Hasher::new_with_initial(before);
    hasher.update(&[byte as u8]);
    hasher.finalize()
}

pub(crate) unsafe extern "C" fn of_array(before: u32, data: Array<'_>, start: i32, count: i32) -> u32 {
    // SAFETY: it is a `byte[]`. The JDK has checked the range.
    checksum(before, unsafe { range(data, start, count) }.unwrap_or_default())
}

fn checksum(before: u32, mut rest: Elements<'_, u8>) -> u32 {
    let mut hasher = Hasher::new_with_initial(before);
    // CRC-32 shows its register inverted.
    if let Some((folded, unfolded)) = fold::<POLYNOMIAL>(!before, rest) {
        hasher = Hasher::new_with_initial(!0);
        hasher.update(&folded);
        rest = unfolded;
    }
    let mut buffer = [MaybeUninit::uninit(); 8192];
    while rest.len() > 0 {
        let part = rest.copy_to(&mut buffer);
        hasher.update(part);
        rest = rest.skip(part.len());
    }
    hasher.finalize()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_length_has_the_checksum_of_its_slice() {
        let mut bytes: Vec<u8> = (0..20_000_u32).map(|index| ((index * index) >> 3) as u8).collect();
        for length in (0..1600).chain([8192, 8193, 20_000]) {
            let mut expected = Hasher::new_with_initial(length as u32);
            expected.update(&bytes[..length]);
            // SAFETY: the vector has that many, and is not used meanwhile.
            let elements = unsafe { Elements::new(bytes.as_mut_ptr(), length) };
            assert_eq!(checksum(length as u32, elements), expected.finalize(), "{length} bytes");
        }
    }
}
