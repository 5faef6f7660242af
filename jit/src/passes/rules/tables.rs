//! The rules. `x`, `y` and `z` are any values; `a` and `b` are constant shift counts from 1 to `W - 1`; other
//! letters are any constants.

use crate::passes::PassId;

pub(super) const BY_PASS: &[(PassId, &[(&str, &str)])] = &[(PassId::Shifts, SHIFTS), (PassId::Simplify, ALGEBRA)];

#[rustfmt::skip]
pub(super) const SHIFTS: &[(&str, &str)] = &[
    // Java masks a count, so these come first, and the rest see only counts from 1 to W - 1.
    ("count-zero",      "x << 0 = x"),
    ("count-zero",      "x >>? 0 = x"),
    ("count-wraps",     "x << c = x << (c & (W - 1)) if c != c & (W - 1)"),
    ("count-wraps",     "x >>? c = x >>? (c & (W - 1)) if c != c & (W - 1)"),
    ("count-masked",    "x << (y & m) = x << y if m & (W - 1) == W - 1"),
    ("count-masked",    "x >>? (y & m) = x >>? y if m & (W - 1) == W - 1"),

    ("right-left",      "(x >>? b) << b = x & (-1 << b)"),
    ("right-left",      "(x >>? a) << b = (x << (b - a)) & (-1 << b) if a < b"),
    ("right-left",      "(x >>? a) << b = (x >>? (a - b)) & (-1 << b) if a > b"),
    ("right-mask-left", "((x >>? b) & y) << b = x & (y << b)"),
    ("right-mask-left", "((x >>? a) & y) << b = (x << (b - a)) & (y << b) if a < b"),
    ("right-mask-left", "((x >>? a) & y) << b = (x >>? (a - b)) & (y << b) if a > b"),
    ("mask-left",       "(x & m) << b = x << b if m << b == -1 << b"),
    ("left-left",       "(x << a) << b = x << (a + b) if a + b < W"),
    ("left-left",       "(x << a) << b = 0 if a + b >= W"),
    ("double-left",     "(x + x) << b = x << (b + 1) if b < W - 1"),
    ("add-left",        "(x + c) << b = (x << b) + (c << b)"),

    ("left-right",      "(x << b) >> b = x if low(x) >= (1 << (W - 1)) >> b && high(x) <= (-1 >>> 1) >> b"),
    ("left-right",      "(x << b) >>> b = x & (-1 >>> b)"),
    ("left-add-right",  "((x << b) + y) >>> b = (x + (y >>> b)) & (-1 >>> b)"),
    ("add-right",       "(x + c) >>? b = x >>? b if maybe(x) & c == 0 && c >>> b == 0"),
    ("mask-right",      "(x & m) >>? b = (x >>? b) & (m >> b)"),
    ("right-right",     "(x >>? a) >>? b = x >>? (a + b) if a + b < W"),
    ("right-right",     "(x >>> a) >>> b = 0 if a + b >= W"),
    ("right-right",     "(x >> a) >> b = x >> (W - 1) if a + b >= W"),
    ("sign-bit",        "(x >> a) >>> b = x >>> b if b == W - 1"),

    ("right-mask",      "(x >> b) & m = (x >>> b) & m if m & (-1 >>> b) == m"),
    ("right-mask",      "(x >>> b) & m = x >>> b if m << b == -1 << b"),
];

#[rustfmt::skip]
pub(super) const ALGEBRA: &[(&str, &str)] = &[
    ("add-zero",        "x + 0 = x"),
    ("add-constants",   "(x + c) + d = x + (c + d)"),
    ("add-cancels",     "(x - y) + y = x"),
    ("sub-constant",    "x - c = x + (0 - c)"),
    ("sub-self",        "x - x = 0"),
    ("sub-cancels",     "(x + y) - x = y"),
    ("sub-cancels",     "(y + x) - x = y"),
    ("sub-cancels",     "x - (x - y) = y"),
    ("mul-zero",        "x * 0 = 0"),
    ("mul-one",         "x * 1 = x"),
    ("mul-constants",   "(x * c) * d = x * (c * d)"),
    ("mul-power",       "x * c = x << log2(c) if c & (c - 1) == 0 && c != 0"),
    ("div-one",         "x / 1 = x"),
    ("div-minus-one",   "x / -1 = 0 - x"),
    ("div-power",       "x / c = x >> log2(c) if c & (c - 1) == 0 && c > 0 && low(x) >= 0"),
    ("rem-one",         "x % c = 0 if c >= -1 && c <= 1 && c != 0"),
    ("rem-power",       "x % c = x & (c - 1) if c & (c - 1) == 0 && c > 0 && low(x) >= 0"),
    ("and-self",        "x & x = x"),
    ("and-keeps-all",   "x & m = x if maybe(x) & m == maybe(x)"),
    ("and-sum",         "(x + c) & m = (x & m) + (c & m) if maybe(x) & c == 0"),
    ("and-constants",   "(x & m) & n = x & (m & n)"),
    ("or-self",         "x | x = x"),
    ("or-adds-nothing", "x | m = x if sure(x) & m == m"),
    ("or-constants",    "(x | m) | n = x | (m | n)"),
    ("or-masks",        "(x & m) | (x & n) = x & (m | n)"),
    ("xor-zero",        "x ^ 0 = x"),
    ("xor-self",        "x ^ x = 0"),
    ("xor-constants",   "(x ^ m) ^ n = x ^ (m ^ n)"),
];
