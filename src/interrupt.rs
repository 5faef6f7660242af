//! Ctrl-C, which ends the work and leaves time to report what has been measured, and to delete temporary files.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock};

use anyhow::Result;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// What a shell reports for a command that Ctrl-C ended.
pub const EXIT_STATUS: u8 = 130;

static PENDING: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub fn catch() -> Result<()> {
    for signal in [SIGINT, SIGTERM] {
        flag::register(signal, PENDING.clone())?;
    }
    Ok(())
}

pub fn is_pending() -> bool {
    PENDING.load(Relaxed)
}
