//! A descriptor that parses is made of exactly its parts.
#![no_main]

use crease_classfile::{FieldType, MethodDescriptor};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(field) = FieldType::parse(text) {
        assert_eq!(field.as_str(), text);
        assert_eq!(field.component().is_some(), field.to_string().ends_with("[]"));
    }
    if let Ok(method) = MethodDescriptor::parse(text) {
        assert!(method.parameters().all(|parameter| FieldType::parse(parameter.as_str()) == Ok(parameter)));
        let parameters: String = method.parameters().map(FieldType::as_str).collect();
        assert_eq!(format!("({parameters}){}", method.return_type().as_str()), text);
    }
});
