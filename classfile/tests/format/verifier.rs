//! What the verifier says. The corpus checks what it decides, against HotSpot.

use crease_classfile::{ClassFile, ErrorKind};

use crate::malformed::class_with_code;
use crate::{jdk, library};

#[test]
fn a_refusal_names_the_class_the_method_and_the_offset() {
    let cases: [(&[u8], &str); 7] = [
        (&[0, 87], "instruction at 1: Operand stack underflow"),
        (&[0, 3], "instruction at 1: Operand stack overflow: it has 0 slots"),
        (&[27], "instruction at 0: local 1 does not fit in 0 locals"),
        (&[0, 0], "instruction at 1: control runs off the end of the code"),
        (&[167, 0, 3, 177], "instruction at 0: there is no stack map frame at 3"),
        (&[178, 0, 6], "instruction at 0: constant #6 is not a field reference"),
        (&[0, 203], "instruction at 1: unknown opcode 203"),
    ];
    for (code, fault) in cases {
        let error = library::verify(&ClassFile::parse(&class_with_code(code), "A").unwrap()).unwrap_err();
        assert_eq!((error.kind(), error.to_string()), (ErrorKind::Verify, format!("class A: method m()V: {fault}")));
    }
}

#[test]
fn only_classes_that_settle_a_question_are_loaded_and_each_once() {
    let mut loads = library::verify_and_list_loads(&ClassFile::parse(&jdk::sample("Sample"), "").unwrap()).unwrap();
    loads.sort();
    assert_eq!(loads, ["java/io/IOException", "java/lang/Object", "java/lang/RuntimeException", "java/lang/Throwable"]);
}
