//! Every piece of compiled code there has been, by address.
#![forbid(unsafe_code)]

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};

use super::assumptions::Dependents;
use super::{CompiledCode, Request, Safepoint};
use crate::base::fatal;
use crate::base::locks::{Lock, SharedLock, rank};
use crate::runtime::Stubs;

pub(crate) struct Installed {
    pub(crate) request: Request,
    pub(crate) code: CompiledCode,
    /// No new call goes to it.
    pub(crate) is_retired: AtomicBool,
    /// A replacement has been asked for. It goes on being called until that is ready.
    pub(crate) is_renewed: AtomicBool,
    /// Its frames must not go on either.
    pub(super) is_invalidated: AtomicBool,
    /// How many instructions it has had the VM run.
    pub(crate) slow_instructions: AtomicU32,
}

impl Installed {
    pub(crate) fn is_invalidated(&self) -> bool {
        self.is_invalidated.load(Relaxed)
    }
}

/// A call in compiled code.
type Call = (&'static Installed, &'static Safepoint);

pub(crate) struct CodeCache {
    pub(crate) stubs: Stubs,
    by_start: SharedLock<rank::Leaf, BTreeMap<usize, &'static Installed>>,
    /// The lowest address of any code and the end of the last, for a signal handler, which cannot take a lock.
    lowest: AtomicUsize,
    end: AtomicUsize,
    pub(super) dependents: Lock<rank::Dependents, Dependents>,
    /// Whether the code for narrow references has been given up.
    pub(super) is_wide: AtomicBool,
}

impl CodeCache {
    pub(in crate::runtime) fn new(stubs: Stubs) -> CodeCache {
        CodeCache {
            stubs,
            by_start: SharedLock::default(),
            lowest: usize::MAX.into(),
            end: 0.into(),
            dependents: Lock::default(),
            is_wide: false.into(),
        }
    }

    pub(super) fn add(&self, request: Request, code: CompiledCode) -> &'static Installed {
        let installed: &Installed = Box::leak(Box::new(Installed {
            request,
            code,
            is_retired: false.into(),
            is_renewed: false.into(),
            is_invalidated: false.into(),
            slow_instructions: 0.into(),
        }));
        // The compiler fills its memory upward, so this changes only once.
        self.lowest.fetch_min(installed.code.start, Relaxed);
        self.end.fetch_max(installed.code.start + installed.code.size, Relaxed);
        self.by_start.write().insert(installed.code.start, installed);
        installed
    }

    pub(super) fn all(&self) -> Vec<&'static Installed> {
        self.by_start.read().values().copied().collect()
    }

    /// The addresses that hold all compiled methods, and nothing else.
    pub(crate) fn extent(&self) -> Range<usize> {
        self.lowest.load(Relaxed)..self.end.load(Relaxed)
    }

    /// The call that returns to `address`; `None` if that is in a stub.
    #[inline]
    pub(crate) fn safepoint_at(&self, address: usize) -> Option<Call> {
        const SLOTS: usize = 256;
        thread_local! {
            /// Walks meet the same few addresses again and again, and code is never freed.
            static RECENT: [Cell<(usize, Option<Call>)>; SLOTS] = const { [const { Cell::new((0, None)) }; SLOTS] };
        }
        RECENT.with(|recent| {
            let slot = &recent[(address ^ address >> 8) % SLOTS];
            let (known_address, known_call) = slot.get();
            if known_address == address {
                return known_call;
            }
            let call = self.search(address);
            slot.set((address, call));
            call
        })
    }

    fn search(&self, address: usize) -> Option<Call> {
        let installed = self.containing(address - 1)?;
        let offset = address - installed.code.start;
        let safepoints = &installed.code.safepoints;
        match safepoints.binary_search_by_key(&offset, |safepoint| safepoint.offset as usize) {
            Ok(position) => Some((installed, &safepoints[position])),
            Err(_) => {
                fatal(format_args!("no stack map at offset {offset} of the code for '{}'", installed.request.method))
            }
        }
    }

    pub(crate) fn containing(&self, address: usize) -> Option<&'static Installed> {
        let (&start, &installed) = self.by_start.read().range(..=address).next_back()?;
        (address - start < installed.code.size).then_some(installed)
    }

    /// Where to go on if the instruction at `address` has faulted on null.
    pub(crate) fn exit_for_fault(&self, address: usize) -> Option<usize> {
        let code = &self.containing(address)?.code;
        let offset = (address - code.start) as u32;
        let position = code.faults.binary_search_by_key(&offset, |&(fault, _)| fault).ok()?;
        let (_, exit) = code.faults[position];
        Some(code.start + exit as usize)
    }
}
