//! A program that loads a class without initialising it, so that none of that class's code runs:
//!
//! ```java
//! public static void main(String[] args) {
//!     ClassLoader.getSystemClassLoader().loadClass(args[0]);
//! }
//! ```
//!
//! Its class file is put together here because a JRE, on which class files can be dumped too, has no javac.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use crate::java::cache;

pub const MAIN_CLASS: &str = "Crease$LoadClass";

/// The folder that holds the program, for the class path.
pub fn folder() -> Result<PathBuf> {
    let bytes = class_file();
    let key = blake3::hash(&bytes).to_hex();
    cache::entry(&key, |_, classes| Ok(fs::write(classes.join(format!("{MAIN_CLASS}.class")), &bytes)?))
}

/// JVMS 4.1.
fn class_file() -> Vec<u8> {
    const JAVA_8: u16 = 52;
    const PUBLIC: u16 = 0x1;
    const STATIC: u16 = 0x8;
    const SUPER: u16 = 0x20;

    let mut pool = Pool::default();
    let this_class = pool.class(MAIN_CLASS);
    let superclass = pool.class("java/lang/Object");
    let name = pool.text("main");
    let descriptor = pool.text("([Ljava/lang/String;)V");
    let code = code_attribute(&mut pool);
    [
        words(&[0xcafe, 0xbabe, 0, JAVA_8, pool.count + 1]),
        pool.bytes,
        // No interfaces, no fields and one method.
        words(&[PUBLIC | SUPER, this_class, superclass, 0, 0, 1]),
        // The method has one attribute.
        words(&[PUBLIC | STATIC, name, descriptor, 1]),
        code,
        // The class has none.
        words(&[0]),
    ]
    .concat()
}

/// JVMS 4.7.3.
fn code_attribute(pool: &mut Pool) -> Vec<u8> {
    const ICONST_0: u8 = 0x03;
    const ALOAD_0: u8 = 0x2a;
    const AALOAD: u8 = 0x32;
    const RETURN: u8 = 0xb1;
    const INVOKEVIRTUAL: u8 = 0xb6;
    const INVOKESTATIC: u8 = 0xb8;
    const MAX_STACK: u16 = 3;
    const MAX_LOCALS: u16 = 1;

    let loader = pool.class("java/lang/ClassLoader");
    let system_loader = pool.method(loader, "getSystemClassLoader", "()Ljava/lang/ClassLoader;");
    let load_class = pool.method(loader, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;");
    let instructions = [
        vec![INVOKESTATIC],
        words(&[system_loader]),
        vec![ALOAD_0, ICONST_0, AALOAD, INVOKEVIRTUAL],
        words(&[load_class]),
        vec![RETURN],
    ];
    // It ends with no exception handlers and no attributes.
    let body = [words(&[MAX_STACK, MAX_LOCALS]), with_length(instructions.concat()), words(&[0, 0])];
    [words(&[pool.text("Code")]), with_length(body.concat())].concat()
}

/// JVMS 4.4. Each method adds an entry, and returns its index.
#[derive(Default)]
struct Pool {
    bytes: Vec<u8>,
    count: u16,
}

impl Pool {
    const UTF8: u8 = 1;
    const CLASS: u8 = 7;
    const METHOD_REF: u8 = 10;
    const NAME_AND_TYPE: u8 = 12;

    fn text(&mut self, ascii: &str) -> u16 {
        let index = self.add(Pool::UTF8, &[ascii.len() as u16]);
        self.bytes.extend(ascii.bytes());
        index
    }

    fn class(&mut self, name: &str) -> u16 {
        let name = self.text(name);
        self.add(Pool::CLASS, &[name])
    }

    fn method(&mut self, class: u16, name: &str, descriptor: &str) -> u16 {
        let parts = [self.text(name), self.text(descriptor)];
        let name_and_type = self.add(Pool::NAME_AND_TYPE, &parts);
        self.add(Pool::METHOD_REF, &[class, name_and_type])
    }

    fn add(&mut self, tag: u8, fields: &[u16]) -> u16 {
        self.bytes.push(tag);
        self.bytes.extend(words(fields));
        self.count += 1;
        self.count
    }
}

fn words(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_be_bytes()).collect()
}

fn with_length(bytes: Vec<u8>) -> Vec<u8> {
    [(bytes.len() as u32).to_be_bytes().to_vec(), bytes].concat()
}
