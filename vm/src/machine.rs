//! The memory and the processors that the process may use.

use std::num::NonZeroU32;
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use std::{fs, mem};

use parking_lot::Mutex;

use crate::cgroup::Cgroups;
use crate::{Options, memory};

/// A quota can change while the program runs, but some programs ask for it in a loop.
const QUOTA_LIFETIME: Duration = Duration::from_millis(20);

static CGROUPS: LazyLock<Cgroups> = LazyLock::new(|| Cgroups::find(|path| fs::read(path).ok()));

/// In bytes.
pub(crate) fn memory(options: &Options) -> u64 {
    let limit = if options.container_support { CGROUPS.memory_limit() } else { None };
    installed_memory().min(limit.unwrap_or(u64::MAX))
}

pub(crate) fn processors(options: &Options) -> u32 {
    if let Some(given) = options.processors {
        return given.get();
    }
    let quota = if options.container_support { recent_quota() } else { None };
    allowed_processors().min(quota.map_or(u32::MAX, NonZeroU32::get))
}

/// As HotSpot decides it: the process has a limit, or may not change its cgroups.
pub(crate) fn is_container(options: &Options) -> bool {
    let has_quota = || recent_quota().is_some_and(|quota| quota.get() < allowed_processors());
    options.container_support && (CGROUPS.are_read_only() || memory(options) < installed_memory() || has_quota())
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
    pages as u64 * memory::PAGE as u64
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

fn recent_quota() -> Option<NonZeroU32> {
    static LAST: Mutex<Option<(Instant, Option<NonZeroU32>)>> = Mutex::new(None);
    let mut last = LAST.lock();
    last.take_if(|(read_at, _)| read_at.elapsed() > QUOTA_LIFETIME);
    let (_, quota) = last.get_or_insert_with(|| (Instant::now(), CGROUPS.processor_quota()));
    *quota
}
