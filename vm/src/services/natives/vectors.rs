//! What the Vector API asks about the processor. The answers are the same with and without a compiler.

use super::convert::bindings;
use crate::runtime::class::Class;
use crate::runtime::jdk::strings;
use crate::runtime::vm;

bindings! {
    "jdk/internal/vm/vector/VectorSupport" {
        "registerNatives"() = |_| 0;
        "getMaxLaneCount"(element) = |_, element: &Class| (vector_bytes() / element.basic_type().size()) as i32;
        "getCPUFeatures"() = |thread| strings::new(thread, features());
    }
}

/// Of the largest vectors that the processor has, and that `-Xvector` allows.
fn vector_bytes() -> usize {
    let has_512 = is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512dq");
    let bits = match is_x86_feature_detected!("avx2") {
        true if has_512 => 512,
        true => 256,
        false => 128,
    };
    vm().options.vector_bits.map_or(bits, |most| most.min(bits)) as usize / 8
}

/// Those by which the library chooses among its functions for vectors, in HotSpot's words.
fn features() -> &'static str {
    match vector_bytes() {
        64 => "avx, avx2, avx512f, avx512dq",
        32 => "avx, avx2",
        _ => "",
    }
}
