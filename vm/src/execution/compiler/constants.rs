//! Values that a compiler may embed. Reading them holds off the collector for a moment.

use std::sync::atomic::Ordering::Acquire;

use crease_classfile::{BasicType, Constant as PoolConstant};

use crate::heap::{Root, is_permanent};
use crate::layout::{Obj, Shape, address_of};
use crate::runtime::class::{Class, Field, TableSlot};
use crate::runtime::compiled::embedded::{NoCollection, without_collection};
use crate::runtime::compiled::{Assumption, CallSiteWatch, Location};
use crate::runtime::jdk::{self, strings};
use crate::runtime::vm;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// A number as a register holds it, or null.
    Bits(u64),
    Object(ObjectConstant),
}

/// One object, which stays alive during the compilation. Two are equal exactly when they are the same object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectConstant {
    location: Location,
    class: &'static Class,
}

impl ObjectConstant {
    pub fn mirror_of(class: &Class) -> ObjectConstant {
        ObjectConstant { location: Location::Fixed(class.mirror_address()), class: jdk::core().class }
    }

    /// The object in a root, such as a call's appendix.
    pub fn in_root(root: Root) -> ObjectConstant {
        without_collection(|still| {
            // SAFETY: nothing moves while the collector is held off.
            ObjectConstant::of(unsafe { Obj::new_unchecked(root.slot().read()) }, still)
        })
    }

    pub fn location(self) -> Location {
        self.location
    }

    pub fn class(self) -> &'static Class {
        self.class
    }

    /// For a `java.lang.Class`, the class that it stands for.
    pub fn mirrored_class(self) -> Option<&'static Class> {
        (self.class.layout.shape == Shape::Mirror).then(|| self.read(|mirror, _| mirror.mirrored_class()))
    }

    pub fn array_length(self) -> Option<u32> {
        self.class.is_array().then(|| self.read(|array, _| array.length()))
    }

    /// For a string, its content.
    pub fn text(self) -> Option<String> {
        (self.class == jdk::core().string).then(|| self.read(|string, _| strings::to_string(string)))
    }

    /// What a field of the object holds now. The caller decides whether that can change.
    pub fn field(self, field: &Field) -> Option<Constant> {
        self.read(|object, still| field.is_in(object).then(|| Constant::of_field(field, object, still)))
    }

    /// For a `CallSite` that seldom changes: its target, and what code that embeds that must assume.
    pub fn call_site_target(self) -> Option<(ObjectConstant, Assumption)> {
        self.read(|site, still| {
            let (target, assumption) = CallSiteWatch::target(site)?;
            Some((ObjectConstant::of(target, still), assumption))
        })
    }

    /// What an element of the array holds now, if there is one.
    pub fn element(self, index: u32) -> Option<Constant> {
        let ty = self.class.component()?.basic_type();
        self.read(|array, still| {
            // SAFETY: the array has this element.
            (index < array.length())
                .then(|| unsafe { Constant::of_bits(ty, array.load_element(ty, index, Acquire), still) })
        })
    }

    pub(super) fn read<T>(self, read: impl FnOnce(Obj<'_>, NoCollection) -> T) -> T {
        without_collection(|still| {
            // SAFETY: the location is a permanent object or a root, and nothing moves meanwhile.
            let object = unsafe {
                match self.location {
                    Location::Fixed(address) => Obj::at(address as usize),
                    Location::Cell(cell) => Obj::new_unchecked(Root::at(cell).slot().read()),
                }
            };
            read(object, still)
        })
    }

    fn of(object: Obj<'_>, still: NoCollection) -> ObjectConstant {
        let cell = vm().code.embedded.cell_of(object, still);
        let location = match is_permanent(object.address()) {
            true => Location::Fixed(object.raw().bits()),
            false => Location::Cell(cell.address()),
        };
        ObjectConstant { location, class: object.class() }
    }
}

impl Constant {
    /// The value of a static final field of an initialised class. `System.in`, `out` and `err` have none.
    pub fn of_static(field: &Field) -> Option<Constant> {
        let class = field.class();
        let is_constant =
            field.is_static() && field.is_final() && class.is_initialised() && !jdk::is_write_protected(field);
        is_constant.then(|| ObjectConstant::mirror_of(class).field(field)).flatten()
    }

    /// What `ldc` gives for an entry of `class`'s pool, if that needs no loading or linking.
    pub fn of_pool_entry(class: &'static Class, index: u16) -> Option<Constant> {
        let root = match class.constants().get(index)? {
            PoolConstant::Class { .. } => {
                return Some(Constant::Object(ObjectConstant::mirror_of(class.peek_class(index)?)));
            }
            PoolConstant::String { .. } => {
                let text = class.constants().string(index).ok()?;
                without_collection(|_| strings::literal(class, text))
            }
            _ => match class.resolved_constant(index)? {
                Ok(bits) => return Some(Constant::Bits(bits)),
                Err(root) => root,
            },
        };
        Some(Constant::Object(ObjectConstant::in_root(root)))
    }

    fn of_field(field: &Field, holder: Obj<'_>, still: NoCollection) -> Constant {
        // SAFETY: the bits were just read from a field of that type.
        unsafe { Constant::of_bits(field.ty(), field.bits(holder), still) }
    }

    /// # Safety
    /// `bits` is a value of the type, read while collections have been held off.
    unsafe fn of_bits(ty: BasicType, bits: u64, still: NoCollection) -> Constant {
        // SAFETY: by the contract.
        let object = (ty == BasicType::Reference).then(|| unsafe { Obj::from_bits(bits) }).flatten();
        object.map_or(Constant::Bits(bits), |object| Constant::Object(ObjectConstant::of(object, still)))
    }
}

/// How compiled code looks a class or string literal up in its class's table.
pub struct TableProbe {
    /// The address of a 64-bit word, whose low half is `tag` on a hit.
    pub slot: u32,
    pub tag: u32,
    /// Whether the high half is a class record, or else the cell of a string.
    pub holds_class: bool,
}

impl TableProbe {
    pub fn of(class: &Class, index: u16) -> TableProbe {
        let (slot, id) = class.table_slot(index);
        let holds_class = matches!(class.constants().get(index), Some(PoolConstant::Class { .. }));
        TableProbe { slot: address_of(slot), tag: TableSlot::tag(id), holds_class }
    }
}
