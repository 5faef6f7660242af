//! IR text is refused without a panic, or else prints as text that parses again.
#![no_main]

use crease_jit::reprint_ir;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(printed) = reprint_ir(text) {
        reprint_ir(&printed).unwrap_or_else(|error| panic!("{error:#}\n{printed}"));
    }
});
