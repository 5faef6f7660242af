//! Where fields lie in an instance, or statics in a mirror.
#![forbid(unsafe_code)]

use std::cmp::Reverse;
use std::ops::Range;

use crease_classfile::{BasicType, ClassFile};

use super::{Class, Field};
use crate::layout::object::{ALIGNMENT, HEADER_SIZE, MIRRORED_CLASS_OFFSET, STATICS_OFFSET};
use crate::layout::{MetaSlice, Shape};
use crate::runtime::{jdk, vm};

/// The bytes that have been given out. A subclass starts from its superclass's.
#[derive(Clone, Default)]
pub(super) struct FreeSpace {
    end: u32,
    /// What alignment has left free below the end.
    gaps: Vec<Range<u32>>,
}

impl FreeSpace {
    pub(super) fn starting_at(end: u32) -> FreeSpace {
        FreeSpace { end, gaps: Vec::new() }
    }

    /// Gives each field an offset. The largest go first, each in the first gap that has room for it.
    fn place<'a>(&mut self, fields: impl Iterator<Item = &'a mut Field>) {
        let mut fields: Vec<_> = fields.collect();
        fields.sort_by_key(|field| Reverse(field.ty.size()));
        for field in fields {
            let size = field.ty.size() as u32;
            field.offset = self.take_from_gap(size).unwrap_or_else(|| self.append(size));
        }
    }

    /// Keeps every later field this far from those so far.
    fn pad(&mut self, bytes: u32) {
        self.gaps.clear();
        self.end += bytes;
    }

    fn take_from_gap(&mut self, size: u32) -> Option<u32> {
        let position = self.gaps.iter().position(|gap| gap.start.next_multiple_of(size) + size <= gap.end)?;
        let gap = self.gaps[position].clone();
        let offset = gap.start.next_multiple_of(size);
        let rest = [gap.start..offset, offset + size..gap.end];
        self.gaps.splice(position..=position, rest.into_iter().filter(|part| !part.is_empty()));
        Some(offset)
    }

    fn append(&mut self, size: u32) -> u32 {
        let offset = self.end.next_multiple_of(size);
        if offset > self.end {
            self.gaps.push(self.end..offset);
        }
        self.end = offset + size;
        offset
    }
}

pub(super) fn lay_out_fields(class: &mut Class, file: &'static ClassFile<'static>) {
    let special = if class.is_boot() { jdk::special_layout(class.name) } else { Default::default() };
    let injected = special.injected.iter().map(|(name, descriptor)| Field::injected(name, descriptor));
    let mut fields: Vec<_> = file.fields.iter().map(Field::declared).chain(injected).collect();
    class.layout.shape =
        special.shape.or(class.superclass.map(|superclass| superclass.layout.shape)).unwrap_or(Shape::Instance);

    class.free_space = place_instance_fields(class, file, &mut fields);
    class.layout.instance_size = class.free_space.end.next_multiple_of(ALIGNMENT);
    assert!(
        class.layout.shape != Shape::Mirror || class.layout.instance_size <= STATICS_OFFSET,
        "java.lang.Class has grown"
    );
    let mut statics = FreeSpace::starting_at(STATICS_OFFSET);
    statics.place(fields.iter_mut().filter(|field| field.is_static()));
    class.layout.mirror_size = statics.end.next_multiple_of(ALIGNMENT);

    let inherited = class.superclass.iter().flat_map(|superclass| superclass.layout.reference_offsets.iter().copied());
    let arena = class.arena();
    let place = |offsets: Vec<u32>| MetaSlice::to(arena.place_all(offsets.into_iter()));
    class.layout.reference_offsets = place(inherited.chain(reference_offsets(&fields, false)).collect());
    class.layout.static_reference_offsets = place(reference_offsets(&fields, true).collect());
    class.fields = arena.place_all(fields.into_iter());
}

/// `@Contended` on a class keeps its fields off the cache lines of all others. On fields, it does so for each group.
fn place_instance_fields(class: &Class, file: &'static ClassFile<'static>, fields: &mut [Field]) -> FreeSpace {
    let mut layout = match (class.layout.shape, class.superclass) {
        (Shape::Mirror, _) => FreeSpace::starting_at(MIRRORED_CLASS_OFFSET + size_of::<u32>() as u32),
        (_, Some(superclass)) => superclass.free_space.clone(),
        (_, None) => FreeSpace::starting_at(HEADER_SIZE),
    };
    let options = &vm().options;
    let padding = options.contended_padding;
    let is_heeded = padding > 0 && (!options.restrict_contended || class.is_boot() || class.loader.is_platform());
    let group_of = |attributes| if is_heeded { jdk::contended_group(attributes, &file.pool) } else { None };

    let mut plain = Vec::new();
    let mut groups: Vec<(&str, Vec<&mut Field>)> = Vec::new();
    for field in fields.iter_mut().filter(|field| !field.is_static()) {
        let Some(name) = field.member().and_then(|member| group_of(&member.attributes)) else {
            plain.push(field);
            continue;
        };
        // A field that names no group is alone in one.
        match groups.iter_mut().find(|(known, _)| *known == name && !name.is_empty()) {
            Some((_, members)) => members.push(field),
            None => groups.push((name, vec![field])),
        }
    }

    let is_contended = group_of(&file.attributes).is_some();
    let is_padded_behind = is_contended || !groups.is_empty();
    if is_contended {
        layout.pad(padding);
    }
    layout.place(plain.into_iter());
    for (_, members) in groups {
        layout.pad(padding);
        layout.place(members.into_iter());
    }
    if is_padded_behind {
        layout.pad(padding);
    }
    layout
}

fn reference_offsets(fields: &[Field], statics: bool) -> impl Iterator<Item = u32> {
    fields
        .iter()
        .filter(move |field| field.ty == BasicType::Reference && field.is_static() == statics)
        .map(Field::offset)
}
