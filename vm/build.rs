//! Compiles the one C file.

fn main() {
    const VARIADIC: &str = "src/services/jni/variadic.c";
    println!("cargo::rerun-if-changed={VARIADIC}");
    cc::Build::new().file(VARIADIC).compile("crease_variadic");
}
