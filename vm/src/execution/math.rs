//! The functions of `Math` that need not be `StrictMath`'s. They replace the library's bytecode, so that the
//! interpreter and compiled code give the same bits. Each must be within one ulp of the exact result: the C library's
//! are used where they are, since they are the fastest, and the `libm` crate's elsewhere.

/// Beyond this the C library's reduction by multiples of pi/2 can lose the result's last digits.
const LARGEST_PLAIN_ANGLE: f64 = 1e8;

macro_rules! trigonometric {
    ($($name:ident),*) => {
        $(pub(crate) extern "C" fn $name(angle: f64) -> f64 {
            if angle.abs() < LARGEST_PLAIN_ANGLE { angle.$name() } else { libm::$name(angle) }
        })*
    };
}

trigonometric!(sin, cos, tan);

pub(crate) extern "C" fn log(x: f64) -> f64 {
    x.ln()
}

/// The C library's can be off by two ulps.
pub(crate) extern "C" fn log10(x: f64) -> f64 {
    libm::log10(x)
}

pub(crate) extern "C" fn exp(x: f64) -> f64 {
    x.exp()
}

pub(crate) extern "C" fn pow(base: f64, exponent: f64) -> f64 {
    match exponent {
        2.0 => base * base,
        0.5 if base > 0.0 => base.sqrt(),
        // C makes these 1.
        _ if base.abs() == 1.0 && !exponent.is_finite() => f64::NAN,
        _ => base.powf(exponent),
    }
}
