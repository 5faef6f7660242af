//! The checksums of `java.util.zip`.

pub(super) mod adler32;
pub(super) mod crc32;
pub(super) mod crc32c;
mod folding;
