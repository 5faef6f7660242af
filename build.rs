//! Makes the executable stand in for `libjvm.so`, which the JDK's native libraries link against.
//!
//! The dynamic loader takes an object with the right soname to be that library, so HotSpot is never loaded.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Cargo would not notice a new file among the embedded sources.
    println!("cargo::rerun-if-changed=bench-programs");
    println!("cargo::rustc-link-arg-bins=-Wl,-soname,libjvm.so");
    // The last two stand in for the C library's: see `vm/src/runtime/thread/signal_mask.rs`.
    for pattern in ["JVM_*", "jio_*", "JNI_*", "pthread_sigmask", "sigprocmask"] {
        println!("cargo::rustc-link-arg-bins=-Wl,--export-dynamic-symbol={pattern}");
    }
}
