//! Any bytes may be parsed and checked, and each lazy part decoded, without a panic.
#![no_main]

use crease_classfile::attributes::Retention;
use crease_classfile::{ClassFile, bytecode};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(class) = ClassFile::parse(bytes, "Fuzzed") else { return };
    let pool = &class.pool;
    _ = (class.check(), class.module(), class.source_debug_extension());
    let members = class.fields.iter().chain(&class.methods);
    for attributes in members.map(|member| member.attributes).chain([class.attributes]) {
        _ = attributes.annotation_default(pool);
        for retention in [Retention::Runtime, Retention::Class] {
            _ = attributes.annotations(pool, retention);
            _ = attributes.parameter_annotations(pool, retention);
            _ = attributes.type_annotations(pool, retention);
        }
    }
    for method in &class.methods {
        _ = method.method_parameters(pool);
        if let Ok(Some(code)) = method.code(pool) {
            _ = (code.stack_map(pool), bytecode::disassemble(&code, pool));
        }
    }
});
