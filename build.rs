//! Makes the executable stand in for `libjvm.so`, which the JDK's native libraries link against.
//!
//! The dynamic loader takes an object with the right soname to be that library, so HotSpot is never loaded.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-link-arg-bins=-Wl,-soname,libjvm.so");
    for pattern in ["JVM_*", "jio_*", "JNI_GetCreatedJavaVMs"] {
        println!("cargo::rustc-link-arg-bins=-Wl,--export-dynamic-symbol={pattern}");
    }
}
