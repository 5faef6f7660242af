//! Access control (JVMS 5.4.4).
#![forbid(unsafe_code)]

use crease_classfile::AccessFlags;

use super::link::{ClassSource, Failure};
use super::{Class, Loader};
use crate::runtime::jdk;

impl Class {
    pub(super) fn is_in_package(&self, loader: &Loader, package: &str) -> bool {
        self.loader == loader && self.package() == package
    }

    /// Whether the two are in one run-time package.
    pub(crate) fn shares_package_with(&self, other: &Class) -> bool {
        self.is_in_package(other.loader, other.package())
    }

    pub(crate) fn is_visible_to(&self, accessor: &Class) -> bool {
        jdk::skips_access_checks(accessor)
            || self.shares_package_with(accessor)
            || self.flags.contains(AccessFlags::PUBLIC) && self.is_exported_to(accessor)
    }

    /// Whether this class may use a member with `flags`, declared in `holder` and named through `named`.
    pub(super) fn can_access(
        &'static self,
        source: &mut impl ClassSource,
        named: &Class,
        holder: &'static Class,
        flags: AccessFlags,
    ) -> Result<bool, Failure> {
        if self == holder || flags.contains(AccessFlags::PUBLIC) || jdk::skips_access_checks(self) {
            return Ok(true);
        }
        if flags.contains(AccessFlags::PRIVATE) {
            return Ok(self.find_nest(source)?.host == holder.find_nest(source)?.host);
        }
        // An array's `clone` is `Object`'s, but public.
        let related = flags.contains(AccessFlags::STATIC)
            || named.is_subtype_of(self)
            || self.is_subtype_of(named)
            || named.is_array();
        Ok(self.shares_package_with(holder)
            || flags.contains(AccessFlags::PROTECTED) && self.is_subtype_of(holder) && related)
    }
}
