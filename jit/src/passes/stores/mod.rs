//! The passes that make stores fewer or cheaper. They come last, when nothing moves any more.

pub(super) mod cards;
pub(super) mod dead;
pub(super) mod fences;
pub(super) mod fresh;
pub(super) mod merge;
pub(super) mod pack;
