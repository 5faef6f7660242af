//! The classes of a JDK's library.

use std::fs;

use anyhow::{Context, Result};
use crease_classfile::Image;

use super::class::Class;
use super::jdk::Jdk;

/// The whole of `lib/modules`, which is large.
pub struct Modules(Vec<u8>);

impl Modules {
    pub fn of(jdk: &Jdk) -> Result<Modules> {
        let path = jdk.home.join("lib/modules");
        fs::read(&path).map(Modules).with_context(|| format!("cannot read {}", path.display()))
    }

    /// By internal name.
    pub fn class(&self, name: &str) -> Result<Option<&'static Class>> {
        let image = Image::new(&self.0)?;
        let Some((package, _)) = name.rsplit_once('/') else { return Ok(None) };
        let Some(module) = image.module_of_package(package) else { return Ok(None) };
        let Some(file) = image.find(module, &format!("{name}.class"))? else { return Ok(None) };
        Class::parse(file.to_vec(), name).map(Some)
    }

    /// The internal names.
    pub fn class_names(&self) -> Result<Vec<String>> {
        let image = Image::new(&self.0)?;
        Ok(image.entries().filter_map(|(_, path)| Some(path.strip_suffix(".class")?.to_owned())).collect())
    }
}
