//! The functions of `Math` that need not be `StrictMath`'s. They replace the library's bytecode, so that the
//! interpreter and compiled code give the same bits.

use super::convert::bindings;

macro_rules! from_libm {
    ($($name:ident = $function:ident,)*) => {
        $(pub(crate) extern "C" fn $name(x: f64) -> f64 { x.$function() })*
    };
}

from_libm! { sin = sin, cos = cos, tan = tan, log = ln, log10 = log10, exp = exp, }

pub(crate) extern "C" fn pow(base: f64, exponent: f64) -> f64 {
    match exponent {
        2.0 => base * base,
        // C makes these 1.
        _ if base.abs() == 1.0 && !exponent.is_finite() => f64::NAN,
        _ => base.powf(exponent),
    }
}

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
}

/// Whether one of the boot loader's methods is run from here, whatever its class file says.
pub(crate) fn replaces(class: &str, method: &str) -> bool {
    bound(class, method).is_some()
}
