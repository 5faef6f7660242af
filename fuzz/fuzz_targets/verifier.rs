//! Verification ends without a panic, even on a class that the format check would have stopped.
#![no_main]

use std::collections::HashMap;
use std::sync::LazyLock;
use std::{env, fs, iter};

use crease_classfile::verify::{Ancestor, Hierarchy};
use crease_classfile::{ClassFile, Image};

static CLASSES: LazyLock<HashMap<&str, ClassFile>> = LazyLock::new(|| {
    let home = env::var("JAVA_HOME").expect("JAVA_HOME names a JDK");
    let image = Image::new(fs::read(format!("{home}/lib/modules")).unwrap().leak()).unwrap();
    let wanted = image.entries().filter(|(module, path)| *module == "java.base" && path.starts_with("java/"));
    let files = wanted.filter_map(|(module, path)| ClassFile::parse(image.find(module, &path).ok()??, &path).ok());
    files.map(|file| (file.name(), file)).collect()
});

/// The JDK's core classes. Any other name is an interface, so that verification goes on.
struct Library;

impl<'a> Hierarchy<'a> for Library {
    fn lineage(&mut self, name: &str) -> Option<Vec<Ancestor<'a>>> {
        let class = CLASSES.get(name).or(CLASSES.get("java/lang/Runnable"));
        let lineage = iter::successors(class, |file| CLASSES.get(file.super_name()?));
        Some(lineage.map(|file| Ancestor { file, shares_loader: false }).collect())
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(class) = ClassFile::parse(bytes, "Fuzzed") {
        _ = class.verify(&mut Library);
    }
});
