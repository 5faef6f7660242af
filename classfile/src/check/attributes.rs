//! What the standard attributes must be like (JVMS 4.7). One in the wrong place, or newer than its file, is ignored.

use rustc_hash::FxHashSet;

use crate::attributes::LocalVariable;
use crate::error::{Result, ensure};
use crate::{AccessFlags, Attributes, ClassFile, Code, Constant, Member};

/// The attributes of which there may be only one, each with the first release that knew it.
type Unique = [(&'static str, u16)];

const OF_DECLARATIONS: &Unique = &[
    ("Signature", 5),
    ("RuntimeVisibleAnnotations", 5),
    ("RuntimeInvisibleAnnotations", 5),
    ("RuntimeVisibleTypeAnnotations", 5),
    ("RuntimeInvisibleTypeAnnotations", 5),
];
const OF_CLASSES: &Unique = &[
    ("SourceFile", 1),
    ("SourceDebugExtension", 1),
    ("InnerClasses", 1),
    ("EnclosingMethod", 5),
    ("BootstrapMethods", 7),
    ("NestHost", 11),
    ("NestMembers", 11),
    ("Record", 16),
    ("PermittedSubclasses", 17),
];
const OF_METHODS: &Unique = &[
    ("Code", 1),
    ("MethodParameters", 1),
    ("AnnotationDefault", 5),
    ("RuntimeVisibleParameterAnnotations", 5),
    ("RuntimeInvisibleParameterAnnotations", 5),
];

impl<'a> ClassFile<'a> {
    pub(super) fn check_class_attributes(&self) -> Result<()> {
        self.check_declaration(self.attributes, OF_CLASSES)?;
        self.source_file()?;
        self.check_inner_classes()?;
        self.enclosing_method()?;
        if self.is_module() {
            self.module()?;
            self.module_packages()?;
            self.module_main_class()?;
        }
        let is_nest_host = !self.nest_members()?.is_empty();
        ensure!(!(self.nest_host()?.is_some() && is_nest_host), "Conflicting NestHost and NestMembers attributes");
        let is_sealed = self.permitted_subclasses()?.is_some();
        ensure!(!(is_sealed && self.flags.contains(AccessFlags::FINAL)), "it is both sealed and final");
        for component in self.record_components()?.unwrap_or_default() {
            self.check_field_signature(component.name, component.descriptor)?;
            self.check_declaration(component.attributes, &[])?;
        }
        let bootstraps = self.bootstrap_methods()?.len();
        for (index, constant) in self.pool.iter() {
            if let Constant::Dynamic { bootstrap, .. } | Constant::InvokeDynamic { bootstrap, .. } = *constant {
                let has_table = self.attributes.raw(&self.pool, "BootstrapMethods").is_some();
                ensure!(has_table, "Missing BootstrapMethods attribute in class file");
                let is_listed = usize::from(bootstrap) < bootstraps;
                ensure!(is_listed, "Short length on BootstrapMethods in class file: none is for constant #{index}");
            }
        }
        Ok(())
    }

    fn check_inner_classes(&self) -> Result<()> {
        let mut seen = FxHashSet::default();
        for entry in self.inner_classes()? {
            let name = self.pool.class_name(entry.inner_class)?;
            self.check_class_flags(entry.flags).map_err(|error| error.within(format_args!("inner class {name}")))?;
            if self.is_from(9) && entry.flags.contains(AccessFlags::MODULE) {
                return Err(self.module_error());
            }
            if let Some(outer) = entry.outer_class {
                let is_possible = outer != entry.inner_class && !self.pool.class_name(outer)?.starts_with('[');
                ensure!(is_possible, "{name} is a member of itself or of an array");
            }
            let is_new = seen.insert((entry.inner_class, entry.outer_class, entry.name, entry.flags));
            ensure!(is_new || !self.is_from(5), "the inner class {name} is listed twice");
        }
        Ok(())
    }

    pub(super) fn check_field_attributes(&self, field: &Member<'a>) -> Result<()> {
        let has_value = field.constant_value(&self.pool)?.is_some();
        self.check_declaration(field.attributes, if has_value { &[("ConstantValue", 1)] } else { &[] })
    }

    pub(super) fn check_method_attributes(&self, method: &Member<'a>, argument_slots: usize) -> Result<()> {
        let pool = &self.pool;
        self.check_declaration(method.attributes, OF_METHODS)?;
        method.exceptions(pool)?;
        if let Some(list) = method.attributes.raw(pool, "MethodParameters") {
            let fits = list.first().is_some_and(|&count| list.len() == 1 + 4 * usize::from(count));
            ensure!(fits, "the MethodParameters attribute has the wrong length");
        }
        let has_body = !method.flags.intersects(AccessFlags::ABSTRACT | AccessFlags::NATIVE);
        let Some(code) = method.code(pool)? else {
            ensure!(!has_body, "it has no code");
            return Ok(());
        };
        ensure!(has_body, "it is abstract or native, but has code");
        ensure!(argument_slots <= code.max_locals.into(), "its arguments do not fit in its locals");
        self.check_unique(code.attributes, &[("StackMapTable", 6)])?;
        code.line_numbers(pool)?;
        self.check_local_variables(&code)
    }

    fn check_local_variables(&self, code: &Code<'a>) -> Result<()> {
        let key = |variable: &LocalVariable<'a>| (variable.start, variable.length, variable.name, variable.index);
        let mut untyped = FxHashSet::default();
        for variable in code.local_variables(&self.pool)? {
            let LocalVariable { name, descriptor, index, .. } = variable;
            let slots = self.check_field_signature(name, descriptor)?.basic_type().slots();
            ensure!(usize::from(index) + slots <= code.max_locals.into(), "{name} does not fit in the locals");
            ensure!(untyped.insert(key(&variable)) || !self.is_from(5), "the variable {name} is listed twice");
        }
        let has_variables = !untyped.is_empty();
        for variable in if self.is_from(5) { code.local_variable_types(&self.pool)? } else { Vec::new() } {
            self.check_field_name(variable.name)?;
            let is_matched = untyped.remove(&key(&variable)) || !has_variables;
            ensure!(is_matched, "the generic type of {} matches no variable", variable.name);
        }
        Ok(())
    }

    fn check_declaration(&self, attributes: Attributes<'a>, unique: &Unique) -> Result<()> {
        self.check_unique(attributes, OF_DECLARATIONS)?;
        self.check_unique(attributes, unique)?;
        if self.is_from(5) {
            attributes.signature(&self.pool)?;
        }
        attributes.has_marker(&self.pool, "Synthetic")?;
        attributes.has_marker(&self.pool, "Deprecated").map(drop)
    }

    fn check_unique(&self, attributes: Attributes<'a>, unique: &Unique) -> Result<()> {
        let mut seen = 0u32;
        for attribute in attributes.iter(&self.pool) {
            if let Some(bit) =
                unique.iter().position(|&(name, release)| name == attribute.name && self.is_from(release))
            {
                ensure!(seen & 1 << bit == 0, "Multiple {} attributes in class file", attribute.name);
                seen |= 1 << bit;
            }
        }
        Ok(())
    }
}
