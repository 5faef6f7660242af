//! Reading JMH's annotations.

use crease_classfile::attributes::{Annotation, ElementValue};

/// What JMH writes for a string that is not set.
const BLANK: &str = "blank_blank_blank_2014";

/// The descriptor of the annotation with this simple name.
pub fn descriptor(name: &str) -> String {
    format!("Lorg/openjdk/jmh/annotations/{name};")
}

/// The annotation with this simple name.
pub fn find<'a, 'b>(annotations: &'a [Annotation<'b>], name: &str) -> Option<&'a Annotation<'b>> {
    annotations.iter().find(|annotation| annotation.descriptor == descriptor(name))
}

/// The `value` element of the annotation with this simple name.
pub fn value<'a, 'b>(annotations: &'a [Annotation<'b>], name: &str) -> Option<&'a ElementValue<'b>> {
    find(annotations, name)?.get("value")
}

/// The compile command that a `@CompilerControl` among these stands for: `dontinline` for `DONT_INLINE`.
pub fn compiler_control(annotations: &[Annotation]) -> Option<String> {
    let mode = constant(value(annotations, "CompilerControl")?)?;
    Some(mode.replace('_', "").to_lowercase())
}

pub fn int(value: &ElementValue) -> Option<i32> {
    if let ElementValue::Int(value) = *value { Some(value) } else { None }
}

/// A number, unless it is negative. JMH writes -1 for one that is not set.
pub fn count(value: &ElementValue) -> Option<u32> {
    int(value)?.try_into().ok()
}

/// The name of an enum's constant.
pub fn constant<'a>(value: &ElementValue<'a>) -> Option<&'a str> {
    if let ElementValue::Enum { name, .. } = *value { Some(name) } else { None }
}

/// The members of an array, or the one value that is no array.
pub fn members<'a, 'b>(value: &'a ElementValue<'b>) -> &'a [ElementValue<'b>] {
    if let ElementValue::Array(members) = value { members } else { std::slice::from_ref(value) }
}

pub fn text<'a>(value: &ElementValue<'a>) -> Option<&'a str> {
    if let ElementValue::String(text) = *value { Some(text) } else { None }
}

/// One or more strings, if they are set.
pub fn strings(value: &ElementValue) -> Option<Vec<String>> {
    let texts: Vec<String> = members(value).iter().filter_map(text).map(str::to_owned).collect();
    (texts != [BLANK]).then_some(texts)
}

/// Whether this is the value that a count, a unit or a string has where it is left out.
pub fn is_default(value: &ElementValue) -> bool {
    int(value) == Some(-1) || constant(value) == Some("SECONDS") || strings(value).is_none()
}
