//! The attributes of `module-info` (JVMS 4.7.25 to 4.7.27).

use crate::reader::Reader;
use crate::{ClassFile, ConstantPool, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Module<'a> {
    pub name: &'a str,
    pub flags: u16,
    pub version: Option<&'a str>,
    pub requires: Vec<Requires<'a>>,
    pub exports: Vec<PackageGrant<'a>>,
    pub opens: Vec<PackageGrant<'a>>,
    pub uses: Vec<&'a str>,
    pub provides: Vec<Provides<'a>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requires<'a> {
    pub module: &'a str,
    pub flags: u16,
    pub version: Option<&'a str>,
}

/// A package that is exported or opened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PackageGrant<'a> {
    pub package: &'a str,
    pub flags: u16,
    /// Empty for all modules.
    pub to: Vec<&'a str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Provides<'a> {
    pub service: &'a str,
    pub with: Vec<&'a str>,
}

impl<'a> ClassFile<'a> {
    pub fn module(&self) -> Result<Option<Module<'a>>> {
        let pool = &self.pool;
        let module = |reader: &mut Reader<'a>| pool.module_name(reader.u16()?);
        let class = |reader: &mut Reader<'a>| pool.class_name(reader.u16()?);
        let version = |reader: &mut Reader<'a>| pool.read_optional(reader, ConstantPool::utf8);
        let requires = |reader: &mut Reader<'a>| {
            Ok(Requires { module: module(reader)?, flags: reader.u16()?, version: version(reader)? })
        };
        let grant = |reader: &mut Reader<'a>| {
            let package = pool.package_name(reader.u16()?)?;
            Ok(PackageGrant { package, flags: reader.u16()?, to: reader.list(module)? })
        };
        self.attributes.decode(pool, "Module", |reader| {
            Ok(Module {
                name: module(reader)?,
                flags: reader.u16()?,
                version: version(reader)?,
                requires: reader.list(requires)?,
                exports: reader.list(grant)?,
                opens: reader.list(grant)?,
                uses: reader.list(class)?,
                provides: reader.list(|reader| Ok(Provides { service: class(reader)?, with: reader.list(class)? }))?,
            })
        })
    }

    pub fn module_packages(&self) -> Result<Vec<&'a str>> {
        self.attributes.decode_list(&self.pool, "ModulePackages", |reader| self.pool.package_name(reader.u16()?))
    }

    pub fn module_main_class(&self) -> Result<Option<&'a str>> {
        self.attributes.decode(&self.pool, "ModuleMainClass", |reader| self.pool.class_name(reader.u16()?))
    }
}
