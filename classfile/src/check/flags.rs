//! The combinations of access flags that are allowed (JVMS 4.1, 4.5, 4.6).

use crate::error::{Result, ensure};
use crate::{AccessFlags as Flags, ClassFile};

impl ClassFile<'_> {
    /// For the class itself, or an entry of its `InnerClasses`.
    pub(super) fn check_class_flags(&self, flags: Flags) -> Result<()> {
        let illegal = if flags.contains(Flags::INTERFACE) {
            flags.intersects(Flags::FINAL | self.since(5, Flags::SUPER | Flags::ENUM))
                || !flags.contains(self.since(6, Flags::ABSTRACT))
        } else {
            flags.contains(Flags::FINAL | Flags::ABSTRACT) || flags.intersects(self.since(5, Flags::ANNOTATION))
        };
        ensure!(!illegal, "it has illegal modifiers: {:#06x}", flags.bits());
        Ok(())
    }

    pub(super) fn check_field_flags(&self, flags: Flags) -> Result<()> {
        let mut legal = has_one_visibility(flags) && !flags.contains(Flags::FINAL | Flags::VOLATILE);
        if self.flags.contains(Flags::INTERFACE) {
            legal &= flags.contains(Flags::PUBLIC | Flags::STATIC | Flags::FINAL)
                && !flags.intersects(Flags::TRANSIENT | self.since(5, Flags::ENUM));
        }
        ensure!(legal, "it has illegal modifiers: {:#06x}", flags.bits());
        Ok(())
    }

    pub(super) fn check_method_flags(&self, name: &str, flags: Flags) -> Result<()> {
        let in_interface = self.flags.contains(Flags::INTERFACE);
        let implemented = Flags::STATIC | Flags::FINAL | Flags::NATIVE;
        let strict = if self.is_from(17) { Flags::empty() } else { Flags::STRICT };
        let needs_body = implemented | Flags::PRIVATE | self.since(5, Flags::SYNCHRONIZED | strict);
        let legal = match name {
            "<clinit>" => flags.contains(Flags::STATIC),
            _ if !has_one_visibility(flags) => false,
            "<init>" => {
                let forbidden = implemented | Flags::SYNCHRONIZED | Flags::ABSTRACT | self.since(5, Flags::BRIDGE);
                ensure!(!in_interface, "Interface cannot have a method named <init>");
                !flags.intersects(forbidden)
            }
            _ if flags.contains(Flags::ABSTRACT) && flags.intersects(needs_body) => false,
            _ if in_interface && self.is_from(8) => {
                flags.intersects(Flags::PUBLIC | Flags::PRIVATE)
                    && !flags.intersects(Flags::FINAL | Flags::SYNCHRONIZED | Flags::NATIVE)
            }
            _ => !in_interface || flags.contains(Flags::PUBLIC | Flags::ABSTRACT),
        };
        ensure!(legal, "it has illegal modifiers: {:#06x}", flags.bits());
        Ok(())
    }

    /// Flags that a rule mentions only from this release on.
    fn since(&self, release: u16, flags: Flags) -> Flags {
        if self.is_from(release) { flags } else { Flags::empty() }
    }
}

fn has_one_visibility(flags: Flags) -> bool {
    (flags & (Flags::PUBLIC | Flags::PROTECTED | Flags::PRIVATE)).bits().count_ones() <= 1
}
