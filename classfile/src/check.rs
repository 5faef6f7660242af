//! Format checking (JVMS 4.8), for classes that are not trusted. It does not verify code's use of types.

use std::collections::HashSet;

use crate::attributes::Retention;
use crate::descriptor::{is_class_name, is_method_name, is_unqualified_name};
use crate::error::{Result, ensure};
use crate::{
    AccessFlags as Flags, Attributes, BasicType, ClassFile, Code, Constant, FieldType, Member, MethodDescriptor,
    ReferenceKind, Version,
};

const VISIBILITY: Flags = Flags::PUBLIC.union(Flags::PROTECTED).union(Flags::PRIVATE);
const MAX_PARAMETER_SLOTS: usize = 255;

/// The standard attributes of which nothing may have two, besides those whose names start with `Runtime`.
const UNIQUE_ATTRIBUTES: [&str; 18] = [
    "AnnotationDefault",
    "BootstrapMethods",
    "Code",
    "ConstantValue",
    "EnclosingMethod",
    "Exceptions",
    "InnerClasses",
    "MethodParameters",
    "Module",
    "ModuleMainClass",
    "ModulePackages",
    "NestHost",
    "NestMembers",
    "PermittedSubclasses",
    "Record",
    "Signature",
    "SourceFile",
    "StackMapTable",
];

impl<'a> ClassFile<'a> {
    /// Checks all that [`ClassFile::parse`] leaves for later: names, descriptors, flags, and every attribute.
    pub fn check(&self) -> Result<()> {
        self.check_declarations().map_err(|error| error.in_class(self.name()))?;
        self.check_attributes()
    }

    /// Decodes every standard attribute and every instruction.
    pub fn check_attributes(&self) -> Result<()> {
        let check = || {
            self.check_class_attributes()?;
            check_each("field", &self.fields, |field| {
                field.constant_value(&self.pool)?;
                self.check_common_attributes(field.attributes)
            })?;
            check_each("method", &self.methods, |method| self.check_method_attributes(method))
        };
        check().map_err(|error| error.in_class(self.name()))
    }

    fn is_from(&self, release: u16) -> bool {
        self.version.major >= Version::major_of(release)
    }

    fn check_declarations(&self) -> Result<()> {
        for (index, constant) in self.pool.iter() {
            self.check_constant(index, constant).map_err(|error| error.within(format_args!("constant #{index}")))?;
        }
        let flags = self.flags;
        // Early compilers were careless with flags, so some rules apply only to later files.
        let illegal = if flags.contains(Flags::INTERFACE) {
            flags.contains(Flags::FINAL)
                || (self.is_from(6) && !flags.contains(Flags::ABSTRACT))
                || (self.is_from(5) && flags.intersects(Flags::SUPER | Flags::ENUM))
        } else {
            flags.contains(Flags::FINAL | Flags::ABSTRACT) || (self.is_from(5) && flags.contains(Flags::ANNOTATION))
        };
        ensure!(!illegal, "illegal class flags {:#06x}", flags.bits());
        if flags.contains(Flags::INTERFACE) {
            ensure!(self.super_name() == Some("java/lang/Object"), "an interface's superclass must be Object");
        }
        for name in [self.name()].into_iter().chain(self.super_name()) {
            ensure!(is_class_name(name), "{name} is an array");
        }
        let mut interfaces = HashSet::new();
        for &interface in &self.interfaces {
            let name = self.pool.class_name(interface)?;
            ensure!(is_class_name(name), "{name} is an array");
            ensure!(interfaces.insert(name), "the interface {name} is listed twice");
        }
        let mut members = HashSet::new();
        for Member { name, descriptor, .. } in self.fields.iter().chain(&self.methods) {
            ensure!(members.insert((name, descriptor)), "{name}:{descriptor} is declared twice");
        }
        check_each("field", &self.fields, |field| self.check_field(field))?;
        check_each("method", &self.methods, |method| self.check_method(method))
    }

    fn check_constant(&self, index: u16, constant: &Constant<'a>) -> Result<()> {
        use Constant::*;
        let pool = &self.pool;
        let first_release = match constant {
            MethodHandle { .. } | MethodType { .. } | InvokeDynamic { .. } => 7,
            Module { .. } | Package { .. } => 9,
            Dynamic { .. } => 11,
            _ => 1,
        };
        ensure!(self.is_from(first_release), "its kind needs the class files of Java {first_release}");
        match *constant {
            Class { name } => match pool.utf8(name)? {
                array if array.starts_with('[') => drop(FieldType::parse(array)?),
                name => ensure!(is_class_name(name), "illegal class name {name:?}"),
            },
            FieldRef { name_and_type, .. } | Dynamic { name_and_type, .. } => {
                let (name, descriptor) = pool.name_and_type(name_and_type)?;
                check_field_signature(name, descriptor)?;
            }
            MethodRef { name_and_type, .. }
            | InterfaceMethodRef { name_and_type, .. }
            | InvokeDynamic { name_and_type, .. } => {
                let (name, descriptor) = pool.name_and_type(name_and_type)?;
                ensure!(name != "<clinit>", "it refers to a class initialiser");
                check_method_signature(name, descriptor)?;
            }
            MethodType { descriptor } => drop(MethodDescriptor::parse(pool.utf8(descriptor)?)?),
            MethodHandle { kind, reference } if !matches!(pool.get(reference), Some(FieldRef { .. })) => {
                let name = pool.member_ref(reference)?.name;
                ensure!((name == "<init>") == (kind == ReferenceKind::NewInvokeSpecial), "{kind:?} of {name}");
            }
            Module { .. } | Package { .. } if !self.flags.contains(Flags::MODULE) => {
                return Err(pool.expected(index, "allowed outside module-info"));
            }
            _ => {}
        }
        Ok(())
    }

    fn check_field(&self, field: &Member<'a>) -> Result<()> {
        let flags = field.flags;
        let mut legal = has_one_visibility(flags) && !flags.contains(Flags::FINAL | Flags::VOLATILE);
        if self.flags.contains(Flags::INTERFACE) {
            legal &= flags.contains(Flags::PUBLIC | Flags::STATIC | Flags::FINAL) && !flags.contains(Flags::TRANSIENT);
        }
        ensure!(legal, "illegal flags {:#06x}", flags.bits());
        check_field_signature(field.name, field.descriptor)
    }

    fn check_method(&self, method: &Member<'a>) -> Result<()> {
        let flags = method.flags;
        let descriptor = check_method_signature(method.name, method.descriptor)?;
        ensure!(argument_slots(method, descriptor) <= MAX_PARAMETER_SLOTS, "too many parameters");
        let needs_body = Flags::PRIVATE | Flags::STATIC | Flags::FINAL | Flags::SYNCHRONIZED | Flags::NATIVE;
        let in_interface = self.flags.contains(Flags::INTERFACE);
        let legal = match method.name {
            "<clinit>" => flags.contains(Flags::STATIC) || !self.is_from(7),
            _ if !has_one_visibility(flags) => false,
            "<init>" => !in_interface && !flags.intersects((needs_body - Flags::PRIVATE) | Flags::ABSTRACT),
            _ if flags.contains(Flags::ABSTRACT) && flags.intersects(needs_body) => false,
            _ if in_interface && self.is_from(8) => {
                flags.intersects(Flags::PUBLIC | Flags::PRIVATE)
                    && !flags.intersects(Flags::FINAL | Flags::SYNCHRONIZED | Flags::NATIVE)
            }
            _ => !in_interface || flags.contains(Flags::PUBLIC | Flags::ABSTRACT),
        };
        ensure!(legal, "illegal flags {:#06x}", flags.bits());
        Ok(())
    }

    fn check_class_attributes(&self) -> Result<()> {
        self.check_common_attributes(self.attributes)?;
        self.source_file()?;
        self.inner_classes()?;
        self.enclosing_method()?;
        self.module()?;
        self.module_packages()?;
        self.module_main_class()?;
        let is_nest_host = !self.nest_members()?.is_empty();
        ensure!(!(self.nest_host()?.is_some() && is_nest_host), "it has both NestHost and NestMembers");
        let is_sealed = self.permitted_subclasses()?.is_some();
        ensure!(!(is_sealed && self.flags.contains(Flags::FINAL)), "it is both sealed and final");
        for component in self.record_components()?.unwrap_or_default() {
            check_field_signature(component.name, component.descriptor)?;
            self.check_common_attributes(component.attributes)?;
        }
        let bootstraps = self.bootstrap_methods()?.len();
        for (index, constant) in self.pool.iter() {
            if let Constant::Dynamic { bootstrap, .. } | Constant::InvokeDynamic { bootstrap, .. } = *constant {
                ensure!(usize::from(bootstrap) < bootstraps, "constant #{index} has no bootstrap method");
            }
        }
        Ok(())
    }

    fn check_method_attributes(&self, method: &Member<'a>) -> Result<()> {
        let pool = &self.pool;
        self.check_common_attributes(method.attributes)?;
        method.exceptions(pool)?;
        method.method_parameters(pool)?;
        method.attributes.annotation_default(pool)?;
        method.attributes.parameter_annotations(pool, Retention::Runtime)?;
        method.attributes.parameter_annotations(pool, Retention::Class)?;
        let has_body = !method.flags.intersects(Flags::ABSTRACT | Flags::NATIVE) || method.name == "<clinit>";
        let Some(code) = method.code(pool)? else {
            ensure!(!has_body, "it has no code");
            return Ok(());
        };
        ensure!(has_body, "it is abstract or native, but has code");
        let arguments = argument_slots(method, MethodDescriptor::parse(method.descriptor)?);
        ensure!(arguments <= code.max_locals.into(), "its arguments do not fit in its locals");
        self.check_code(&code)
    }

    fn check_code(&self, code: &Code<'a>) -> Result<()> {
        self.check_common_attributes(code.attributes)?;
        code.line_numbers(&self.pool)?;
        code.local_variables(&self.pool)?;
        code.local_variable_types(&self.pool)?;
        code.stack_map(&self.pool)?;
        code.instructions().try_for_each(|instruction| instruction.map(drop))
    }

    fn check_common_attributes(&self, attributes: Attributes<'a>) -> Result<()> {
        let pool = &self.pool;
        let mut seen = HashSet::new();
        for attribute in attributes.iter(pool) {
            let name = attribute.name;
            let is_unique = name.starts_with("Runtime") || UNIQUE_ATTRIBUTES.contains(&name);
            ensure!(!is_unique || seen.insert(name), "two {name} attributes");
        }
        attributes.signature(pool)?;
        attributes.has_marker(pool, "Synthetic")?;
        attributes.has_marker(pool, "Deprecated")?;
        for retention in [Retention::Runtime, Retention::Class] {
            attributes.annotations(pool, retention)?;
            attributes.type_annotations(pool, retention)?;
        }
        Ok(())
    }
}

fn check_each<'a>(what: &str, members: &[Member<'a>], check: impl Fn(&Member<'a>) -> Result<()>) -> Result<()> {
    members
        .iter()
        .try_for_each(|member| check(member).map_err(|error| error.within(format_args!("{what} {}", member.name))))
}

fn has_one_visibility(flags: Flags) -> bool {
    (flags & VISIBILITY).bits().count_ones() <= 1
}

fn argument_slots(method: &Member<'_>, descriptor: MethodDescriptor<'_>) -> usize {
    let has_receiver = !method.flags.contains(Flags::STATIC) && method.name != "<clinit>";
    descriptor.parameter_slots() + usize::from(has_receiver)
}

fn check_field_signature(name: &str, descriptor: &str) -> Result<()> {
    ensure!(is_unqualified_name(name), "illegal field name {name:?}");
    FieldType::parse(descriptor).map(drop)
}

fn check_method_signature<'a>(name: &str, descriptor: &'a str) -> Result<MethodDescriptor<'a>> {
    ensure!(is_method_name(name), "illegal method name {name:?}");
    let parsed = MethodDescriptor::parse(descriptor)?;
    ensure!(!name.starts_with('<') || parsed.return_type().basic_type() == BasicType::Void, "{name} must return void");
    Ok(parsed)
}
