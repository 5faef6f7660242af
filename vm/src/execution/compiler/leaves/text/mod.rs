//! Searching, hashing and coding text. A string's `byte[]` holds Latin-1 or UTF-16, and its Java method says which.

pub(super) mod base64;
pub(super) mod coding;
pub(super) mod hashes;
pub(super) mod search;
