//! The names that are allowed (JVMS 4.2). Before Java 5, they had to be identifiers of the language.

use crate::descriptor::{is_class_name, is_method_name, is_unqualified_name};
use crate::error::{Error, Result, ensure};
use crate::{BasicType, ClassFile, FieldType, MethodDescriptor};

impl ClassFile<'_> {
    /// For a `Class` constant, which may name an array.
    pub(super) fn check_class_name(&self, name: &str) -> Result<()> {
        if name.starts_with('[') {
            return self.check_type(FieldType::parse(name)?);
        }
        ensure!(is_class_name(name) && self.suits_version(name), "Illegal class name {name:?}");
        Ok(())
    }

    pub(super) fn check_field_signature<'a>(&self, name: &str, descriptor: &'a str) -> Result<FieldType<'a>> {
        self.check_field_name(name)?;
        let parsed = FieldType::parse(descriptor).map_err(|_| self.illegal_signature("Field", name, descriptor))?;
        self.check_type(parsed).map(|()| parsed)
    }

    pub(super) fn check_field_name(&self, name: &str) -> Result<()> {
        ensure!(is_unqualified_name(name) && self.suits_version(name), "Illegal field name {name:?}");
        Ok(())
    }

    pub(super) fn check_method_signature<'a>(&self, name: &str, descriptor: &'a str) -> Result<MethodDescriptor<'a>> {
        let is_initialiser = name.starts_with('<');
        ensure!(is_method_name(name) && (is_initialiser || self.suits_version(name)), "Illegal method name {name:?}");
        let suits_name =
            |parsed: &MethodDescriptor| !is_initialiser || parsed.return_type().basic_type() == BasicType::Void;
        let parsed = MethodDescriptor::parse(descriptor).ok().filter(suits_name);
        let parsed = parsed.ok_or_else(|| self.illegal_signature("Method", name, descriptor))?;
        ensure!(name != "<clinit>" || descriptor == "()V" || !self.is_from(7), "{name} must have no parameters");
        if !self.is_from(5) {
            parsed.parameters().chain([parsed.return_type()]).try_for_each(|part| self.check_type(part))?;
        }
        Ok(parsed)
    }

    fn illegal_signature(&self, member: &str, name: &str, descriptor: &str) -> Error {
        let has_empty_name = descriptor.contains("L;") || descriptor.contains("/;") || descriptor.contains("//");
        let hint = if has_empty_name { ": Class name is empty or contains illegal character" } else { "" };
        Error::format(format_args!(
            "{member} {name:?} in class {} has illegal signature {descriptor:?}{hint}",
            self.name()
        ))
    }

    fn check_type(&self, checked: FieldType<'_>) -> Result<()> {
        let element = checked.as_str().trim_start_matches('[');
        let class = element.strip_prefix('L').and_then(|name| name.strip_suffix(';'));
        ensure!(class.is_none_or(|name| self.suits_version(name)), "Illegal class name in {:?}", checked.as_str());
        Ok(())
    }

    /// Any character beyond ASCII passes for a letter.
    fn suits_version(&self, name: &str) -> bool {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'/' | 0x80..);
        self.is_from(5) || (name.bytes().all(is_allowed) && !name.starts_with(|first: char| first.is_ascii_digit()))
    }
}
