//! The ground floor: options, counts, locks, and what the host tells of itself. It knows nothing of Java objects.

mod cgroup;
pub(crate) mod clock;
pub(crate) mod free_ranges;
pub(crate) mod locks;
pub(crate) mod machine;
pub(crate) mod options;
pub(crate) mod stats;

use std::fmt;

/// Ends the process over a broken invariant or an exhausted limit that Java cannot be told of.
pub(crate) fn fatal(message: fmt::Arguments<'_>) -> ! {
    eprintln!("crease: fatal: {message}");
    std::process::abort()
}
