//! Where fields lie in an instance, or statics in a mirror.

use crease_classfile::BasicType;

use super::Field;

/// Gives each field an offset from `start` on, and returns the end. The largest field that is aligned goes next,
/// so small ones fill the gap that a superclass leaves.
pub(super) fn place<'a>(fields: impl Iterator<Item = &'a mut Field>, start: u32) -> u32 {
    let mut by_size: [Vec<&mut Field>; 4] = Default::default();
    fields.for_each(|field| by_size[field.ty.size().ilog2() as usize].push(field));
    by_size.iter_mut().for_each(|fields| fields.reverse());
    let mut offset = start;
    while by_size.iter().any(|fields| !fields.is_empty()) {
        let alignment = offset.trailing_zeros() as usize;
        match by_size.iter_mut().take(alignment + 1).rev().find_map(Vec::pop) {
            Some(field) => {
                field.offset = offset;
                offset += field.ty.size() as u32;
            }
            None => offset += 1 << alignment,
        }
    }
    offset
}

pub(super) fn reference_offsets(fields: &[Field], statics: bool) -> impl Iterator<Item = u32> {
    fields
        .iter()
        .filter(move |field| field.ty == BasicType::Reference && field.is_static() == statics)
        .map(Field::offset)
}
