use crease_classfile::attributes::Retention;
use crease_classfile::bytecode::disassemble;
use crease_classfile::{ClassFile, Error, ErrorKind, Result};

use crate::{jdk, library};

/// The class `A` with one method, `static void m()`, which has one attribute.
fn class_with_attribute(name: &str, content: &[u8]) -> Vec<u8> {
    let mut bytes = vec![0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, 61, 0, 8];
    for text in ["A", "java/lang/Object", "m", "()V", name] {
        bytes.extend([1, 0, text.len() as u8].iter().chain(text.as_bytes()));
    }
    bytes.extend([7, 0, 1, 7, 0, 2]);
    let (class, method) = ([0x21, 6, 7, 0, 0, 1], [0x08, 3, 4, 1, 5]);
    bytes.extend(class.into_iter().chain(method).flat_map(u16::to_be_bytes));
    bytes.extend((content.len() as u32).to_be_bytes().iter().chain(content).chain(&[0, 0]));
    bytes
}

pub fn class_with_code(code: &[u8]) -> Vec<u8> {
    class_with_attribute("Code", &[&[0; 4], &(code.len() as u32).to_be_bytes(), code, &[0; 4]].concat())
}

fn read_everything(bytes: &[u8]) -> Result<()> {
    let class = ClassFile::parse(bytes, "Hint")?;
    // The verifier may not rely on the format check to keep it from a panic.
    let verdict = library::verify(&class);
    class.check().and(verdict)?;
    class.attributes.annotations(&class.pool, Retention::Runtime)?;
    for method in &class.methods {
        method.attributes.annotation_default(&class.pool)?;
        method.code(&class.pool)?.map(|code| disassemble(&code, &class.pool)).transpose()?;
    }
    Ok(())
}

/// The error from a valid class after `from` is replaced by `to`.
fn fault_after(from: &[u8], to: &[u8]) -> Error {
    let mut bytes = class_with_code(&[177]);
    read_everything(&bytes).unwrap();
    let start = bytes.windows(from.len()).position(|window| window == from).unwrap();
    bytes.splice(start..start + from.len(), to.iter().copied());
    read_everything(&bytes).unwrap_err()
}

#[test]
fn every_truncation_is_an_error_that_names_the_class() {
    let bytes = jdk::sample("Sample");
    for length in 0..bytes.len() {
        let message = ClassFile::parse(&bytes[..length], "Sample").unwrap_err().to_string();
        assert!(message.starts_with("class Sample: ") && message.ends_with("Truncated class file"), "{message}");
    }
}

#[test]
fn no_change_to_one_byte_causes_a_panic() {
    let module = jdk::image().find("java.logging", "module-info.class").unwrap().unwrap().to_vec();
    for mut bytes in [jdk::sample("Sample"), jdk::sample("Sample$Point"), jdk::sample("Sample$Note"), module] {
        let mut rejected = 0;
        for position in 0..bytes.len() {
            let original = bytes[position];
            for changed in [0, 0xff, b'[', original ^ 1, original ^ 0x80, original.wrapping_add(7)] {
                bytes[position] = changed;
                if let Err(error) = read_everything(&bytes) {
                    assert!(error.to_string().starts_with("class "), "{error}");
                    rejected += 1;
                }
            }
            bytes[position] = original;
        }
        assert!(rejected > bytes.len());
    }
}

#[test]
fn a_version_that_is_not_supported_has_its_own_kind() {
    for (version, message) in [
        ([0, 0, 0, 70], "version 70.0 is for Java 26, and the newest supported is Java 25"),
        ([0, 1, 0, 61], "belongs to no Java release"),
        ([0, 0, 0, 44], "belongs to no Java release"),
    ] {
        let error = fault_after(&[0, 0, 0, 61], &version);
        assert_eq!(error.kind(), ErrorKind::UnsupportedVersion);
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn faults_are_named() {
    let cases: [(&[u8], &[u8], &str); 10] = [
        (&[0xca, 0xfe], b"PK", "class Hint: not a class file: it starts with 0x504bbabe"),
        (b"\x01m", b"\x01\0", "class Hint: constant #3: malformed modified UTF-8"),
        (&[7, 0, 2], &[7, 0, 6], "class Hint: Invalid constant pool index in constant #7"),
        (&[0, 6, 0, 7], &[0, 6, 0, 0], "class Hint: no superclass"),
        (&[177], &[177, 0], "class Hint: 1 extra bytes at the end"),
        (&[0, 0x21], &[4, 0x31], "class A: it has illegal modifiers: 0x0431"),
        (b"\x01m", b"\x01;", "class A: method ;: Illegal method name \";\""),
        (b"()V", b"(V)", "class A: method m: Method \"m\" in class A has illegal signature \"(V)\""),
        (b"Code", b"Coda", "class A: method m: it has no code"),
        (&[0, 1, 177], &[0, 0, 177], "class A: method m: Code attribute: invalid code length 0"),
    ];
    for (from, to, message) in cases {
        let error = fault_after(from, to);
        assert_eq!((error.kind(), error.to_string().as_str()), (ErrorKind::Format, message));
    }
}

#[test]
fn deeply_nested_annotation_values_are_an_error() {
    let bytes = class_with_attribute("AnnotationDefault", &b"[\0\x01".repeat(1_000_000));
    let class = ClassFile::parse(&bytes, "A").unwrap();
    let error = class.methods[0].attributes.annotation_default(&class.pool).unwrap_err();
    assert_eq!(error.to_string(), "class A: AnnotationDefault attribute: values are nested more than 64 deep");
}
