//! Which JDK's library is running.

use anyhow::{Context, Result};
use crease_classfile::{ClassFile, Image, Version};

use crate::runtime::vm;

/// The JDKs whose libraries the VM can run: those with long-term support.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Release {
    Java17 = 17,
    Java21 = 21,
    Java25 = 25,
}

impl Release {
    pub fn numbered(number: u16) -> Option<Release> {
        [Release::Java17, Release::Java21, Release::Java25].into_iter().find(|release| release.number() == number)
    }

    pub fn number(self) -> u16 {
        self as u16
    }

    /// The major version of the library's own class files. A newer class would need a newer library.
    pub(crate) fn class_version(self) -> u16 {
        Version::major_of(self.number())
    }

    pub(crate) fn of(image: &Image<'_>) -> Result<Release> {
        const OBJECT: &str = "java/lang/Object.class";
        let bytes = image.find("java.base", OBJECT)?.context("it has no java.lang.Object")?;
        let number = ClassFile::parse(bytes, OBJECT)?.version.major - Version::major_of(0);
        Release::numbered(number).with_context(|| format!("they are those of JDK {number}, which is not supported"))
    }
}

#[inline]
pub fn release() -> Release {
    vm().release
}
