//! Names that are safe to write into a driver's source.

use anyhow::{Result, ensure};

/// A class file can hold names that would be something else in the driver's source.
pub fn check_identifier(name: &str) -> Result<()> {
    let is_allowed = |letter: char| !letter.is_ascii() || letter.is_ascii_alphanumeric() || "_$".contains(letter);
    ensure!(!name.is_empty() && name.chars().all(is_allowed), "`{name}` is not a Java identifier");
    Ok(())
}
