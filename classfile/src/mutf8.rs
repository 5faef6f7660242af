//! Modified UTF-8 (JVMS 4.4.7): each UTF-16 unit is encoded on its own, and NUL takes two bytes.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

pub fn encode(units: &[u16]) -> Vec<u8> {
    // With room for the terminator that C needs.
    let mut bytes = Vec::with_capacity(units.len() + 1);
    // With no early exit, both of these loops become vector code.
    if units.iter().fold(true, |is_ascii, unit| is_ascii & matches!(unit, 0x01..=0x7f)) {
        bytes.extend(units.iter().map(|&unit| unit as u8));
        return bytes;
    }
    let continuation = |bits: u16| 0x80 | (bits & 0x3f) as u8;
    for &unit in units {
        match unit {
            0x01..=0x7f => bytes.push(unit as u8),
            0 | 0x80..=0x7ff => bytes.extend([0xc0 | (unit >> 6) as u8, continuation(unit)]),
            _ => bytes.extend([0xe0 | (unit >> 12) as u8, continuation(unit >> 6), continuation(unit)]),
        }
    }
    bytes
}

/// The UTF-16 that `bytes` encode, or `None` if they are malformed.
pub fn decode(bytes: &[u8]) -> Option<Vec<u16>> {
    units(bytes).collect()
}

/// Yields `None` at a malformed sequence, and stops.
fn units(mut bytes: &[u8]) -> impl Iterator<Item = Option<u16>> {
    let low = |byte: u8, bits: u32| u16::from(byte) & ((1 << bits) - 1);
    std::iter::from_fn(move || {
        let (unit, length) = match *bytes {
            [] => return None,
            [a @ 0x01..=0x7f, ..] => (Some(a.into()), 1),
            [a @ 0xc0..=0xdf, b @ 0x80..=0xbf, ..] => (Some(low(a, 5) << 6 | low(b, 6)), 2),
            [a @ 0xe0..=0xef, b @ 0x80..=0xbf, c @ 0x80..=0xbf, ..] => {
                (Some(low(a, 4) << 12 | low(b, 6) << 6 | low(c, 6)), 3)
            }
            _ => (None, bytes.len()),
        };
        bytes = &bytes[length..];
        Some(unit)
    })
}

/// Whether there are eight bytes or more, all from 1 to 127. It tests a word at a time.
#[inline]
fn is_plain_ascii(bytes: &[u8]) -> bool {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    let Some(last) = bytes.last_chunk() else { return false };
    let faults = |word: &[u8; 8]| u64::from_ne_bytes(*word) | u64::from_ne_bytes(*word).wrapping_sub(ONES);
    let mut found = faults(last);
    for word in bytes.as_chunks().0 {
        found |= faults(word);
    }
    found & ONES << 7 == 0
}

/// Well-formed modified UTF-8.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Text<'a>(Encoding<'a>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Encoding<'a> {
    /// Also standard UTF-8, as nearly all text is.
    Standard(&'a str),
    /// Holds a NUL or a surrogate.
    Modified(&'a [u8]),
}

impl<'a> Text<'a> {
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        // Standard UTF-8 also allows a zero byte and four-byte sequences.
        match str::from_utf8(bytes) {
            Ok(text) if is_plain_ascii(bytes) || bytes.iter().all(|byte| matches!(byte, 0x01..=0xef)) => {
                Some(Self(Encoding::Standard(text)))
            }
            _ => units(bytes).all(|unit| unit.is_some()).then_some(Self(Encoding::Modified(bytes))),
        }
    }

    /// The bytes as they are in the file.
    #[inline]
    pub fn bytes(self) -> &'a [u8] {
        match self.0 {
            Encoding::Standard(text) => text.as_bytes(),
            Encoding::Modified(bytes) => bytes,
        }
    }

    /// Whether no unit takes more bytes than it needs.
    pub(crate) fn is_shortest(self) -> bool {
        matches!(self.0, Encoding::Standard(_)) || encode(&self.utf16().collect::<Vec<_>>()) == self.bytes()
    }

    /// The exact content, with NULs and lone surrogates.
    pub fn utf16(self) -> impl Iterator<Item = u16> {
        units(self.bytes()).flatten()
    }

    /// The content as a name, in which a lone surrogate becomes U+FFFD.
    #[inline]
    pub fn as_str(self) -> &'a str {
        match self.0 {
            Encoding::Standard(text) => text,
            Encoding::Modified(_) => self.transcoded(),
        }
    }

    /// The rare name that cannot be borrowed from its file is converted and kept for good, one copy of each.
    #[cold]
    fn transcoded(self) -> &'static str {
        static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
        let name = String::from_utf16_lossy(&self.utf16().collect::<Vec<_>>());
        let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
        names.get(name.as_str()).copied().unwrap_or_else(|| {
            let name = &*name.leak();
            names.insert(name);
            name
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_unit_survives_a_round_trip() {
        let all: Vec<u16> = (0..=u16::MAX).collect();
        let bytes = encode(&all);
        assert!(Text::new(&bytes).unwrap().utf16().eq(all.iter().copied()));
        assert_eq!(decode(&bytes), Some(all));
    }

    #[test]
    fn nul_and_surrogates_differ_from_standard_utf8() {
        let bytes = encode(&"a\0😀".encode_utf16().collect::<Vec<_>>());
        assert_eq!(bytes, b"a\xc0\x80\xed\xa0\xbd\xed\xb8\x80");
        assert_eq!(Text::new(&bytes).unwrap().as_str(), "a\0😀");
        assert_eq!(Text::new(&encode(&[0xd800])).unwrap().as_str(), "\u{fffd}");
    }

    #[test]
    fn malformed_text_is_rejected() {
        for bytes in [
            &b"\0"[..],
            b"a long text\0",
            b"long\0 and more than that",
            b"\x80",
            b"\xc3",
            b"\xe2\x82",
            b"\xc3a",
            "😀".as_bytes(),
        ] {
            assert_eq!(decode(bytes), None);
            assert_eq!(Text::new(bytes), None);
        }
    }
}
