//! Ciphers, authenticators and digests. Nothing here branches on a key or on data, or uses either as an index.

pub(super) mod aes;
pub(super) mod chacha;
pub(super) mod digests;
pub(super) mod ghash;
pub(super) mod poly1305;
