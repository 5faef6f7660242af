//! The methods of `Math` that the VM runs in place of their bytecode.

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
}

/// Whether one of the boot loader's methods is run from here, whatever its class file says.
pub(crate) fn replaces(class: &str, method: &str) -> bool {
    bound(class, method).is_some()
}
