//! Format checking (JVMS 4.8), for classes that are not trusted. Where early compilers were careless, the rules
//! loosen with the file's version as HotSpot's do.
//!
//! Instructions and stack maps are left to the verifier, and annotations to whoever reads them.

mod attributes;
mod flags;
mod names;

use rustc_hash::FxHashSet;

use crate::descriptor::is_class_name;
use crate::error::{Result, ensure};
use crate::{AccessFlags, ClassFile, Constant, Member, MethodDescriptor, ReferenceKind};

const MAX_PARAMETER_SLOTS: usize = 255;

impl<'a> ClassFile<'a> {
    /// Checks what [`ClassFile::parse`] leaves for later: names, descriptors, flags and attributes.
    pub fn check(&self) -> Result<()> {
        self.check_all().map_err(|error| error.in_class(self.name()))
    }

    fn check_all(&self) -> Result<()> {
        for (index, constant) in self.pool.iter() {
            self.check_constant(index, constant).map_err(|error| error.within(format_args!("constant #{index}")))?;
        }
        self.check_class_flags(self.flags)?;
        self.check_supertypes()?;
        let mut members = FxHashSet::default();
        for Member { name, descriptor, .. } in self.fields.iter().chain(&self.methods) {
            ensure!(members.insert((name, descriptor)), "{name}:{descriptor} is declared twice");
        }
        check_each("field", &self.fields, |field| self.check_field(field))?;
        check_each("method", &self.methods, |method| self.check_method(method))?;
        self.check_class_attributes()
    }

    fn check_constant(&self, index: u16, constant: &Constant<'a>) -> Result<()> {
        use Constant::*;
        let pool = &self.pool;
        let first_release = match *constant {
            MethodHandle { kind: ReferenceKind::InvokeStatic | ReferenceKind::InvokeSpecial, reference }
                if matches!(pool.get(reference), Some(InterfaceMethodRef { .. })) =>
            {
                8
            }
            MethodHandle { .. } | MethodType { .. } | InvokeDynamic { .. } => 7,
            Module { .. } | Package { .. } => 9,
            Dynamic { .. } => 11,
            _ => 1,
        };
        ensure!(self.is_from(first_release), "its kind needs the class files of Java {first_release}");
        match *constant {
            Utf8(text) => ensure!(text.is_shortest() || !self.is_from(4), "malformed modified UTF-8"),
            Class { name } => self.check_class_name(pool.utf8(name)?)?,
            NameAndType { .. } => match pool.name_and_type(index)? {
                (name, descriptor) if descriptor.starts_with('(') => {
                    self.check_method_signature(name, descriptor)?;
                }
                (name, descriptor) => _ = self.check_field_signature(name, descriptor)?,
            },
            FieldRef { name_and_type, .. } | Dynamic { name_and_type, .. } => {
                let (name, descriptor) = pool.name_and_type(name_and_type)?;
                ensure!(!descriptor.starts_with('('), "{name} has a method's descriptor");
            }
            MethodRef { name_and_type, .. }
            | InterfaceMethodRef { name_and_type, .. }
            | InvokeDynamic { name_and_type, .. } => {
                let (name, descriptor) = pool.name_and_type(name_and_type)?;
                ensure!(name != "<clinit>", "it refers to a class initialiser");
                ensure!(descriptor.starts_with('('), "{name} has a field's descriptor");
            }
            MethodType { descriptor } => drop(MethodDescriptor::parse(pool.utf8(descriptor)?)?),
            MethodHandle { kind, reference } if !matches!(pool.get(reference), Some(FieldRef { .. })) => {
                let name = pool.member_ref(reference)?.name;
                ensure!((name == "<init>") == (kind == ReferenceKind::NewInvokeSpecial), "{kind:?} of {name}");
            }
            Module { .. } | Package { .. } if !self.is_module() => {
                return Err(pool.expected(index, "allowed outside module-info"));
            }
            _ => {}
        }
        Ok(())
    }

    fn check_supertypes(&self) -> Result<()> {
        if self.flags.contains(AccessFlags::INTERFACE) {
            ensure!(self.super_name() == Some("java/lang/Object"), "an interface's superclass must be Object");
        }
        for name in [self.name()].into_iter().chain(self.super_name()) {
            ensure!(is_class_name(name), "{name} is an array");
        }
        let mut interfaces = FxHashSet::default();
        for &interface in &self.interfaces {
            let name = self.pool.class_name(interface)?;
            ensure!(is_class_name(name), "{name} is an array");
            ensure!(interfaces.insert(name), "the interface {name} is listed twice");
        }
        Ok(())
    }

    fn check_field(&self, field: &Member<'a>) -> Result<()> {
        self.check_field_flags(field.flags)?;
        self.check_field_signature(field.name, field.descriptor)?;
        self.check_field_attributes(field)
    }

    fn check_method(&self, method: &Member<'a>) -> Result<()> {
        self.check_method_flags(method.name, method.flags)?;
        let descriptor = self.check_method_signature(method.name, method.descriptor)?;
        let has_receiver = !method.flags.contains(AccessFlags::STATIC);
        let argument_slots = descriptor.parameter_slots() + usize::from(has_receiver);
        ensure!(argument_slots <= MAX_PARAMETER_SLOTS, "its parameters take over {MAX_PARAMETER_SLOTS} slots");
        self.check_method_attributes(method, argument_slots)
    }
}

fn check_each<'a>(what: &str, members: &[Member<'a>], check: impl Fn(&Member<'a>) -> Result<()>) -> Result<()> {
    members
        .iter()
        .try_for_each(|member| check(member).map_err(|error| error.within(format_args!("{what} {}", member.name))))
}
