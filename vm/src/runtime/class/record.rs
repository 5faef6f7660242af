//! The last step in making any class: placing its record, supertype table and mirror in memory.

use std::sync::OnceLock;

use crease_classfile::{AccessFlags, BasicType};

use super::placement::FreeSpace;
use super::supertypes::{self, Entry};
use super::{Class, Loader, Method, Supertypes, Unit, dispatch, mirror};
use crate::layout::object::HEADER_SIZE;
use crate::layout::{Meta, ObjectLayout, RawRef};

impl Class {
    /// A record with no members and no supertypes, for the caller to fill in.
    pub(super) fn blank(name: &'static str, flags: AccessFlags, loader: &'static Loader, unit: &'static Unit) -> Class {
        Class {
            layout: ObjectLayout::WITHOUT_FIELDS,
            supertypes: Supertypes::default(),
            is_primitive: false,
            is_interface: flags.contains(AccessFlags::INTERFACE),
            has_finalizer: false,
            component: Meta::NULL,
            mirror: RawRef::NULL,
            free_space: FreeSpace::starting_at(HEADER_SIZE),
            vtable_length: 0,
            name,
            flags,
            basic_type: BasicType::Reference,
            is_hidden: false,
            loader,
            unit,
            superclass: None,
            interfaces: Box::default(),
            hashed_supertypes: Box::default(),
            fields: &[],
            methods: &[],
            file: None,
            depth: 0,
            is_verified: Default::default(),
            initialisation: Default::default(),
            descendants: Default::default(),
            pool: OnceLock::new(),
            array_class: OnceLock::new(),
            nest: OnceLock::new(),
        }
    }

    /// `parent` is the direct supertype that is in the display, and `others` are the rest.
    pub(super) fn install(
        mut self,
        vtable: &[&'static Method],
        parent: Option<&'static Class>,
        others: &[&'static Class],
    ) -> &'static Class {
        self.vtable_length = vtable.len() as u32;
        self.hashed_supertypes = supertypes::inherit(parent.into_iter().chain(others.iter().copied()));
        let vtable: Vec<_> = vtable.iter().map(|&method| Meta::to(method)).collect();
        let class = self.arena().place_with_tail(self, &vtable);
        class.layout.itself = Meta::to(&class.layout);
        class.fields.iter().for_each(|field| field.adopt(class));
        class.methods.iter().for_each(|method| method.adopt(class));

        class.supertypes = Supertypes::place(Meta::to(class), parent, class.element().is_interface);
        let mut entries = Vec::new();
        for &supertype in &class.hashed_supertypes {
            let has_itable = supertype.is_interface && !class.is_abstract();
            let itable = if has_itable { dispatch::itable(class, supertype) } else { Meta::NULL };
            entries.push((supertype.supertypes.hash_id, Entry { class: Meta::to(supertype), itable }));
        }
        if class.supertypes.display_offset == 0 {
            entries.push((class.supertypes.hash_id, Entry { class: Meta::to(class), itable: Meta::NULL }));
        }
        class.supertypes.fill(&class.unit.arena, &entries);

        class.mirror = mirror::allocate(class);
        if class.unit.is_mortal() {
            class.layout.keeper = class.mirror;
        }
        class
    }
}
