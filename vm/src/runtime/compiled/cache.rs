//! All compiled code, by address. A `&'static Installed` holds until `reclaim.rs` frees it.
#![forbid(unsafe_code)]

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};

use super::assumptions::Dependents;
use super::embedded::{Embedded, NoCollection};
use super::{CompiledCode, Request, Safepoint};
use crate::base::fatal;
use crate::base::locks::{Lock, SharedLock, rank};
use crate::heap::CellGroup;
use crate::runtime::class::Class;
use crate::runtime::{Stubs, vm};

pub(crate) struct Installed {
    pub(crate) request: Request,
    pub(crate) code: CompiledCode,
    /// What it embeds.
    pub(super) cells: CellGroup,
    /// Whether it embeds classes that could be unloaded while its method stays.
    pub(crate) has_guests: bool,
    /// No new call goes to it.
    pub(super) is_retired: AtomicBool,
    /// It stays even if retired, so that its compilation can be repeated.
    pub(crate) is_kept_for_report: AtomicBool,
    /// It has not been called since the last sweep of the code space.
    pub(crate) is_resting: AtomicBool,
    /// The collection in progress frees it.
    pub(super) is_doomed: AtomicBool,
    /// A replacement has been asked for. It goes on being called until that is ready.
    pub(crate) is_renewed: AtomicBool,
    /// Its frames must not go on either.
    pub(super) is_invalidated: AtomicBool,
    /// How many instructions it has had the VM run.
    pub(crate) slow_instructions: AtomicU32,
}

impl Installed {
    pub(crate) fn is_retired(&self) -> bool {
        self.is_retired.load(Relaxed)
    }

    /// Lets a collection free it once it has no frames. `false` if that has been done before.
    pub(crate) fn mark_retired(&self) -> bool {
        let is_first = !self.is_retired.swap(true, Relaxed);
        if is_first {
            vm().code.retired_weight.fetch_add(self.code.weight(), Relaxed);
        }
        is_first
    }

    pub(crate) fn is_doomed(&self) -> bool {
        self.is_doomed.load(Relaxed)
    }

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
    pub(crate) embedded: Embedded,
    /// How often code has been freed.
    epoch: AtomicUsize,
    retired_weight: AtomicUsize,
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
            embedded: Embedded::default(),
            epoch: 0.into(),
            retired_weight: 0.into(),
        }
    }

    pub(super) fn add(&self, still: NoCollection, request: Request, mut code: CompiledCode) -> &'static Installed {
        let host = request.method.class();
        let is_guest = |class: &&Class| class.unit().is_mortal() && !ptr::eq(class.unit(), host.unit());
        let has_guests = code.classes.iter().any(is_guest);
        let cells = self.embedded.finish(host, &mut code, still);
        let installed: &Installed = Box::leak(Box::new(Installed {
            request,
            code,
            cells,
            has_guests,
            is_retired: false.into(),
            is_kept_for_report: vm().options.repeats_compilations.into(),
            is_resting: false.into(),
            is_doomed: false.into(),
            is_renewed: false.into(),
            is_invalidated: false.into(),
            slow_instructions: 0.into(),
        }));
        // The compiler starts at the bottom of its memory, so this changes only once.
        self.lowest.fetch_min(installed.code.start, Relaxed);
        self.end.fetch_max(installed.code.start + installed.code.size, Relaxed);
        self.by_start.write().insert(installed.code.start, installed);
        installed
    }

    /// The world is stopped, and the code has been retired.
    pub(super) fn remove(&self, unused: &[&Installed]) {
        let mut by_start = self.by_start.write();
        for installed in unused {
            by_start.remove(&installed.code.start);
            self.retired_weight.fetch_sub(installed.code.weight(), Relaxed);
        }
        self.epoch.fetch_add(1, Relaxed);
    }

    /// Any safepoint may free some.
    pub(crate) fn all(&self) -> Vec<&'static Installed> {
        self.by_start.read().values().copied().collect()
    }

    /// The bytes of all machine code.
    pub(crate) fn size(&self) -> usize {
        self.by_start.read().values().map(|installed| installed.code.size).sum()
    }

    /// About how many bytes the retired code takes.
    pub(in crate::runtime) fn retired_weight(&self) -> usize {
        self.retired_weight.load(Relaxed)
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
            /// Walks meet the same few addresses again and again.
            static RECENT: [Cell<(usize, Option<Call>)>; SLOTS] = const { [const { Cell::new((0, None)) }; SLOTS] };
            /// When those were found.
            static EPOCH: Cell<usize> = const { Cell::new(0) };
        }
        RECENT.with(|recent| {
            let epoch = self.epoch.load(Relaxed);
            if EPOCH.replace(epoch) != epoch {
                recent.iter().for_each(|slot| slot.set((0, None)));
            }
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
