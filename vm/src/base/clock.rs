//! The system's clocks.

use std::time::Duration;

/// `None` if there is no such clock, as for a thread that has ended.
pub(crate) fn read(clock: libc::clockid_t) -> Option<Duration> {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes only to `time`.
    let status = unsafe { libc::clock_gettime(clock, &mut time) };
    (status == 0).then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

/// `System.nanoTime`.
pub(crate) extern "C" fn nano_time() -> i64 {
    read(libc::CLOCK_MONOTONIC).unwrap_or_default().as_nanos() as i64
}

pub(crate) fn since_epoch() -> Duration {
    read(libc::CLOCK_REALTIME).unwrap_or_default()
}
