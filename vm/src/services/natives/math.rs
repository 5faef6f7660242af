//! The methods of `Math` and `Float` that the VM runs in place of their bytecode.

use half::f16;

use super::convert::bindings;
use crate::execution::math::{cos, exp, log, log10, pow, sin, tan};

bindings! {
    "java/lang/Math" {
        "sin"(x) = |_, x| sin(x);
        "cos"(x) = |_, x| cos(x);
        "tan"(x) = |_, x| tan(x);
        "log"(x) = |_, x| log(x);
        "log10"(x) = |_, x| log10(x);
        "exp"(x) = |_, x| exp(x);
        "pow"(base, exponent) = |_, base, exponent| pow(base, exponent);
    }
    // The library's code makes other NaNs than the instructions do, which compiled code and HotSpot use.
    "java/lang/Float" {
        "float16ToFloat"(bits) = |_, bits: i32| f16::from_bits(bits as u16).to_f32();
        "floatToFloat16"(x) = |_, x| i32::from(f16::from_f32(x).to_bits() as i16);
    }
}

/// Whether one of the boot loader's methods is run from here, whatever its class file says.
pub(crate) fn replaces(class: &str, method: &str) -> bool {
    bound(class, method).is_some()
}
