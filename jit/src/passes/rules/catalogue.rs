//! The rules that `crease passes PASS` lists, and that `--disable PASS:RULE` switches off.

use super::tables;
use crate::passes::{Pass, PassId};

/// The rules that are written as code, with what each does.
#[rustfmt::skip]
const DESCRIBED: &[(PassId, &[(&str, &str)])] = &[
    (PassId::Constants, &[
        ("literal",          "a class or string literal becomes the object"),
        ("static-final",     "a static final of an initialised class becomes its value"),
    ]),
    (PassId::Stable, &[
        ("final-field",      "a final field of a constant record, lambda, box, string or handle becomes its value"),
        ("stable-field",     "so does a @Stable field that has been set"),
        ("stable-element",   "so does an element of such a field's array"),
        ("stable-texts",     "a comparison of two constant strings is decided"),
        ("call-site",        "a constant call site's target is a constant, until it is changed"),
        ("array-length",     "a constant array's length is a constant"),
    ]),
    (PassId::ClassQueries, &[
        ("getClass",         "the call becomes two loads"),
        ("isPrimitive",      "the call becomes loads and a test"),
        ("isArray",          "the call becomes loads and a test"),
        ("isInterface",      "the call becomes loads and a test"),
        ("isInstance",       "the call becomes an instanceof"),
        ("isAssignableFrom", "the call becomes a subtype test"),
        ("cast",             "the call becomes a checked cast"),
        ("known-class",      "a property of a known class becomes a constant"),
        ("known-classes",    "a comparison of two known classes is decided"),
        ("same-class",       "a.getClass() == b.getClass() compares the class records"),
        ("is-class",         "a.getClass() == C.class is one comparison"),
    ]),
    (PassId::Linkers, &[
        ("handle",           "a constant method handle's form is called directly"),
        ("member",           "so is a constant member name's method"),
        ("native",           "so is the C function of a constant downcall handle"),
    ]),
    (PassId::TypeChecks, &[
        ("null-object",      "a test of null is decided"),
        ("known-class",      "what is known of the object's class decides the test"),
        ("tested-above",     "an earlier test decides this one"),
        ("own-element",      "an element may be stored in the array that it came from"),
        ("final-class",      "a test for a final class is one comparison"),
        ("leaf-class",       "so is a test for a class with no loaded subclass"),
        ("by-profile",       "a guard that the object is not null, or of the one class seen, decides the test"),
        ("one-probe",        "any other test is one load and one comparison, at any depth"),
        ("not-null",         "a test of an object that is not null skips the null check"),
    ]),
    (PassId::Simplify, &[
        ("constant",         "an operator on constants is computed"),
        ("one-result",       "ranges and known bits leave one result"),
        ("known-outcome",    "ranges or earlier tests decide a comparison, a check or a branch"),
        ("known-key",        "a switch on a constant takes its case"),
        ("known-order",      "ranges decide a minimum or a maximum"),
        ("same-choices",     "a choice between a value and itself is that value"),
        ("constant-right",   "a constant operand moves to the right"),
        ("already-narrow",   "a narrowing cast of a value that fits goes"),
        ("rotation",         "x << n | x >>> -n is one instruction"),
        ("round-trip",       "(int) (long) x is x, and so is a float that is made from its own bits"),
        ("test-of-test",     "a branch on a boolean tests the condition that made it"),
        ("three-way",        "a test of lcmp, fcmp or dcmp compares the operands"),
        ("new-length",       "a new array's length is the one asked for"),
        ("whole-byte",       "a store that cannot be to a boolean array needs no mask"),
        ("unsigned",         "a comparison of two numbers with flipped sign bits is an unsigned one"),
        ("divisible",        "x % 8 == 0 tests the low bits"),
        ("nothing-to-compute", "a blackhole needs no register for a constant"),
        ("constant-lanes",   "an operation on constant vectors is computed"),
        ("lane-identity",    "an operation that leaves a vector as it is goes"),
        ("narrow-product",   "lanes of longs that are below 2^32 are multiplied by their low halves"),
        ("no-loop",          "a poll goes with its loop"),
    ]),
    (PassId::Division, &[
        ("quotient",         "x / c becomes a multiplication and shifts"),
        ("near-power",       "x * c, where c is next to a power of two, becomes a shift and a sum"),
        ("remainder",        "x % c becomes x - x / c * c"),
        ("one-division",     "so does x % y, where x / y is needed too"),
    ]),
];

impl Pass {
    pub fn has_identities(&self) -> bool {
        tables::BY_PASS.iter().any(|(pass, _)| *pass == self.id)
    }

    /// Each rule's name, with its identity or a description. A name may stand for several identities.
    pub fn rules(&self) -> impl Iterator<Item = (&'static str, &'static str)> + Clone {
        let of_pass = tables::BY_PASS.iter().chain(DESCRIBED).filter(|(pass, _)| *pass == self.id);
        of_pass.flat_map(|(_, rules)| rules.iter().copied())
    }
}
