//! A damaged module image may be listed and searched without a panic.
#![no_main]

use crease_classfile::Image;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(image) = Image::new(bytes) else { return };
    _ = image.module_of_package("p");
    for (module, path) in image.entries() {
        _ = image.find(module, &path);
    }
});
