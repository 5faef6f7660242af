//! The JDK's classes, as the verifier's view of the world.

use std::collections::HashMap;
use std::sync::Mutex;

use crease_classfile::verify::{Ancestor, Hierarchy};
use crease_classfile::{ClassFile, Result};

use crate::jdk;

struct Library<'a> {
    /// Stands in for the JDK's class of the same name, if there is one.
    subject: &'a ClassFile<'a>,
    requests: Vec<String>,
}

impl<'a> Hierarchy<'a> for Library<'a> {
    fn lineage(&mut self, name: &str) -> Option<Vec<Ancestor<'a>>> {
        self.requests.push(name.to_owned());
        let (mut lineage, mut next) = (Vec::<Ancestor>::new(), Some(name));
        while let Some(name) = next {
            let file = if name == self.subject.name() { self.subject } else { load(name)? };
            if lineage.iter().any(|below| below.file.name() == name) {
                return None;
            }
            lineage.push(Ancestor { file, shares_loader: true });
            next = file.super_name();
        }
        Some(lineage)
    }
}

fn load(name: &str) -> Option<&'static ClassFile<'static>> {
    static LOADED: Mutex<Option<HashMap<&str, &ClassFile>>> = Mutex::new(None);
    let mut loaded = LOADED.lock().unwrap();
    let loaded = loaded.get_or_insert_default();
    if !loaded.contains_key(name) {
        let image = jdk::image();
        let module = image.module_of_package(name.rsplit_once('/')?.0)?;
        let file = ClassFile::parse(image.find(module, &format!("{name}.class")).unwrap()?, name).unwrap();
        loaded.insert(file.name(), Box::leak(Box::new(file)));
    }
    Some(loaded[name])
}

pub fn verify(class: &ClassFile<'_>) -> Result<()> {
    verify_and_list_loads(class).map(drop)
}

pub fn verify_and_list_loads(class: &ClassFile<'_>) -> Result<Vec<String>> {
    let mut library = Library { subject: class, requests: Vec::new() };
    class.verify(&mut library).map(|()| library.requests)
}
