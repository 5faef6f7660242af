//! The memory and the processors that the process may use.

use std::num::NonZeroU32;
use std::sync::OnceLock;
use std::time::{Duration, Instant};
use std::{fs, mem};

use super::cgroup::Cgroups;
use super::locks::{Lock, rank};
use super::options::Options;

pub(crate) const PAGE: usize = 4096;
/// A quota can change while the program runs, but some programs ask for it in a loop.
const QUOTA_LIFETIME: Duration = Duration::from_millis(20);

pub(crate) struct Host {
    heeds_cgroups: bool,
    given_processors: Option<NonZeroU32>,
    cgroups: OnceLock<Cgroups>,
    last_quota: Lock<rank::Leaf, Option<(Instant, Option<NonZeroU32>)>>,
}

impl Host {
    pub(crate) fn new(options: &Options) -> Host {
        Host {
            heeds_cgroups: options.container_support,
            given_processors: options.processors,
            cgroups: OnceLock::new(),
            last_quota: Lock::default(),
        }
    }

    /// In bytes.
    pub(crate) fn memory(&self) -> u64 {
        let limit = self.cgroups().and_then(Cgroups::memory_limit);
        installed_memory().min(limit.unwrap_or(u64::MAX))
    }

    pub(crate) fn processors(&self) -> u32 {
        if let Some(given) = self.given_processors {
            return given.get();
        }
        allowed_processors().min(self.recent_quota().map_or(u32::MAX, NonZeroU32::get))
    }

    /// As HotSpot decides it: the process has a limit, or may not change its cgroups.
    pub(crate) fn is_container(&self) -> bool {
        let Some(cgroups) = self.cgroups() else { return false };
        let has_quota = || self.recent_quota().is_some_and(|quota| quota.get() < allowed_processors());
        cgroups.are_read_only() || self.memory() < installed_memory() || has_quota()
    }

    fn cgroups(&self) -> Option<&Cgroups> {
        self.heeds_cgroups.then(|| self.cgroups.get_or_init(|| Cgroups::find(|path| fs::read(path).ok())))
    }

    fn recent_quota(&self) -> Option<NonZeroU32> {
        let cgroups = self.cgroups()?;
        let mut last = self.last_quota.lock();
        last.take_if(|(read_at, _)| read_at.elapsed() > QUOTA_LIFETIME);
        let (_, quota) = last.get_or_insert_with(|| (Instant::now(), cgroups.processor_quota()));
        *quota
    }
}

/// `ulimit -v`, in bytes.
pub(crate) fn address_space() -> u64 {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: it writes only to `limit`.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    limit.rlim_cur
}

fn installed_memory() -> u64 {
    // SAFETY: it only reports.
    let pages = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) };
    pages as u64 * PAGE as u64
}

/// Those in the affinity mask, which a cpuset narrows too.
fn allowed_processors() -> u32 {
    // SAFETY: all zeros is an empty set, and the kernel fills in no more than its size.
    unsafe {
        let mut set: libc::cpu_set_t = mem::zeroed();
        match libc::sched_getaffinity(0, size_of_val(&set), &mut set) {
            0 => libc::CPU_COUNT(&set) as u32,
            // The machine has more processors than the set has bits.
            _ => libc::sysconf(libc::_SC_NPROCESSORS_ONLN).max(1) as u32,
        }
    }
}
