//! The threads that help with a large collection.
#![forbid(unsafe_code)]

use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

use super::Roots;
use crate::layout::memory::{self, HUGE_PAGE};

/// The collecting thread counts too.
pub(super) const MOST_THREADS: usize = 64;
/// Up to here, each processor gets a thread. Beyond, they mostly wait for memory, and five in eight do.
const FULLY_USED_PROCESSORS: usize = 8;

pub(super) struct Crew {
    /// `-XX:ParallelGCThreads`.
    given_threads: Option<NonZeroU32>,
    /// Started by the first large collection. `None` if there is nobody to help, or the system refuses threads.
    pool: OnceLock<Option<ThreadPool>>,
    /// Counts the pauses, so that a helper sees when it is needed for one.
    pauses: Arc<AtomicUsize>,
}

impl Crew {
    pub(super) fn new(given_threads: Option<NonZeroU32>) -> Crew {
        Crew { given_threads, pool: OnceLock::new(), pauses: Arc::default() }
    }

    /// How many threads can help the collecting one.
    pub(super) fn helpers<R: Roots>(&self, roots: &R) -> usize {
        let start = || {
            let given = self.given_threads.map(|threads| threads.get() as usize);
            let threads = given.unwrap_or_else(|| threads_for(roots.processors())).min(MOST_THREADS);
            start_pool(threads - 1, R::helper_started)
        };
        self.pool.get_or_init(start).as_ref().map_or(0, ThreadPool::current_num_threads)
    }

    /// Runs `own` on this thread, and each of `jobs` on a helper. There are at most [`Crew::helpers`] of them.
    pub(super) fn run(&self, own: impl FnOnce(), jobs: impl ExactSizeIterator<Item: FnOnce() + Send>) {
        let Some(Some(pool)) = self.pool.get().filter(|_| jobs.len() > 0) else { return own() };
        pool.in_place_scope(|scope| {
            jobs.for_each(|job| scope.spawn(|_| job()));
            own();
        });
    }

    /// Has a helper, if one has started, ask the system for these pages while the program runs. That is slow, and would
    /// otherwise fall to the next pause.
    pub(super) fn fetch_pages(&self, pages: Range<usize>) {
        let Some(Some(pool)) = self.pool.get().filter(|_| !pages.is_empty()) else { return };
        let pauses = self.pauses.clone();
        let pause = pauses.load(Relaxed);
        pool.spawn(move || {
            for page in pages.step_by(HUGE_PAGE).take_while(|_| pauses.load(Relaxed) == pause) {
                memory::populate(page..page + HUGE_PAGE);
            }
        });
    }

    pub(super) fn stop_fetching(&self) {
        self.pauses.fetch_add(1, Relaxed);
    }
}

fn threads_for(processors: usize) -> usize {
    let beyond = processors.saturating_sub(FULLY_USED_PROCESSORS);
    processors - beyond + beyond * 5 / 8
}

fn start_pool(helpers: usize, started: fn()) -> Option<ThreadPool> {
    if helpers == 0 {
        return None;
    }
    let builder = ThreadPoolBuilder::new().num_threads(helpers).thread_name(|_| "collector".into());
    builder.start_handler(move |_| started()).build().ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn many_processors_get_fewer_threads() {
        assert_eq!([1, 2, 8, 16, 64].map(super::threads_for), [1, 2, 8, 13, 43]);
    }
}
