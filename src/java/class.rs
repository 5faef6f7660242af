//! A class file with its annotations decoded.

use std::path::{Path, PathBuf};

use anyhow::Result;
use crease_classfile::attributes::{Annotation, Retention};
use crease_classfile::{AccessFlags, Attributes, ClassFile, Member};

pub struct Class {
    pub file: ClassFile<'static>,
    pub annotations: Vec<Annotation<'static>>,
    pub fields: Vec<Annotated>,
    /// Without those that the compiler made up, such as bridges.
    pub methods: Vec<Annotated>,
}

pub struct Annotated {
    pub member: Member<'static>,
    pub annotations: Vec<Annotation<'static>>,
}

impl Class {
    /// Errors call the class `origin`. As in a VM, a class that has been read lasts as long as the process.
    pub fn parse(bytes: Vec<u8>, origin: &str) -> Result<&'static Class> {
        let file = ClassFile::parse(bytes.leak(), origin)?;
        let annotations = |attributes: Attributes<'static>| attributes.annotations(&file.pool, Retention::Runtime);
        let annotated = |members: &[Member<'static>]| -> Result<Vec<Annotated>> {
            let written = members.iter().filter(|member| !member.flags.contains(AccessFlags::SYNTHETIC));
            written.map(|&member| Ok(Annotated { member, annotations: annotations(member.attributes)? })).collect()
        };
        let class = Class {
            fields: annotated(&file.fields)?,
            methods: annotated(&file.methods)?,
            annotations: annotations(file.attributes)?,
            file,
        };
        Ok(Box::leak(Box::new(class)))
    }

    /// The internal name, such as `java/util/Map$Entry`.
    pub fn name(&self) -> &'static str {
        self.file.name()
    }

    /// The name that `Class.forName` takes, such as `java.util.Map$Entry`.
    pub fn binary_name(&self) -> String {
        self.name().replace('/', ".")
    }

    /// With slashes; empty for the default package.
    pub fn package(&self) -> &'static str {
        self.name().rsplit_once('/').map_or("", |(package, _)| package)
    }

    /// The name that Java source uses, such as `java.util.Map.Entry`. A local or anonymous class has none.
    pub fn source_name(&self) -> Result<Option<String>> {
        let nested = self.file.inner_classes()?;
        let mut name = self.name();
        let mut suffix = String::new();
        // The bound stops a malformed file in which classes enclose each other.
        for _ in 0..=nested.len() {
            let Some(entry) = nested.iter().find(|entry| self.file.pool.class_name(entry.inner_class) == Ok(name))
            else {
                return Ok(Some(name.replace('/', ".") + &suffix));
            };
            let (Some(outer), Some(simple)) = (entry.outer_class, entry.name) else { break };
            name = self.file.pool.class_name(outer)?;
            suffix = format!(".{simple}{suffix}");
        }
        Ok(None)
    }

    /// The modifiers in the source, which for a nested class say more than the file's own flags.
    pub fn modifiers(&self) -> Result<AccessFlags> {
        let entry = self.file.inner_classes()?.into_iter().find(|entry| entry.inner_class == self.file.this_class);
        Ok(entry.map_or(self.file.flags, |entry| entry.flags))
    }

    pub fn method(&self, name: &str, descriptor: &str) -> Option<&Member<'static>> {
        self.file.methods.iter().find(|method| method.name == name && method.descriptor == descriptor)
    }

    /// The file that it was compiled from, within its package's folder. It may have been compiled without that name.
    pub fn source_path(&self) -> Option<PathBuf> {
        Some(Path::new(self.package()).join(self.file.source_file().ok()??))
    }

    /// Whether both were compiled from one source file. Without debugging information, only nesting shows that.
    pub fn shares_source_with(&self, other: &Class) -> bool {
        let top_level = |class: &Class| class.name().split('$').next();
        let source = |class: &Class| Some((class.package(), class.file.source_file().ok()??));
        top_level(self) == top_level(other) || source(self).is_some_and(|own| Some(own) == source(other))
    }

    /// The internal names of its supertypes, and of the classes whose fields or methods it uses.
    pub fn used_classes(&self) -> impl Iterator<Item = &'static str> {
        let pool = &self.file.pool;
        let owners = pool.iter().filter_map(|(index, _)| Some(pool.member_ref(index).ok()?.class));
        let interfaces = self.file.interfaces.iter().filter_map(|&index| pool.class_name(index).ok());
        owners.chain(interfaces).chain(self.file.super_name())
    }

    /// From Java 25 on, it need not be public or static, nor take arguments.
    pub fn main_method(&self) -> Option<&Member<'static>> {
        let main = self.method("main", "([Ljava/lang/String;)V");
        if self.file.version.major < crease_classfile::Version::major_of(25) {
            return main.filter(|main| main.flags.contains(AccessFlags::PUBLIC | AccessFlags::STATIC));
        }
        main.into_iter().chain(self.method("main", "()V")).find(|main| !main.flags.contains(AccessFlags::PRIVATE))
    }
}
