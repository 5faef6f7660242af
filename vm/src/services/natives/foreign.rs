//! The natives of `java.lang.foreign`'s linker.

use super::convert::{bindings, exports, nothing};
use crate::heap::Value;
use crate::services::jni::foreign::{free_downcall, free_upcall, new_downcall, new_upcall};

exports! {
    without_env:
    JVM_IsForeignLinkerSupported() = |_| true;
}

bindings! {
    "jdk/internal/foreign/abi/NativeEntryPoint" {
        "registerNatives"() = nothing;
        // The places themselves show whether there is a buffer, and whether to keep `errno`.
        "makeDowncallStub"(ty, abi, arguments, results, has_buffer, kept, may_block) =
            |thread, ty, _: Value, arguments, results, _: bool, _: i32, may_block: bool| {
                new_downcall(thread, ty, arguments, results, !may_block)
            };
        "freeDowncallStub0"(address) = free_downcall;
    }
    "jdk/internal/foreign/abi/UpcallLinker" {
        "registerNatives"() = nothing;
        "makeUpcallStub"(target, abi, convention) = |thread, target, _: Value, convention| new_upcall(thread, target, convention);
    }
    "jdk/internal/foreign/abi/UpcallStubs" {
        "registerNatives"() = nothing;
        "freeUpcallStub0"(address) = free_upcall;
    }
}
