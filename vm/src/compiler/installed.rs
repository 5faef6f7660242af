//! Every piece of compiled code there has been, by address.
#![forbid(unsafe_code)]

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use parking_lot::RwLock;

use super::{CompiledCode, Request, Safepoint};
use crate::error::fatal;

pub(crate) struct Installed {
    pub(crate) request: Request,
    pub(crate) code: CompiledCode,
    /// No new call goes to it.
    pub(super) is_retired: AtomicBool,
    /// Its frames must not go on either.
    pub(super) is_invalidated: AtomicBool,
    /// How many instructions it has had the VM run.
    pub(super) slow_instructions: AtomicU32,
}

static BY_START: RwLock<BTreeMap<usize, &Installed>> = RwLock::new(BTreeMap::new());

impl Installed {
    pub(super) fn register(request: Request, code: CompiledCode) -> &'static Installed {
        let installed: &Installed = Box::leak(Box::new(Installed {
            request,
            code,
            is_retired: false.into(),
            is_invalidated: false.into(),
            slow_instructions: 0.into(),
        }));
        BY_START.write().insert(installed.code.start, installed);
        installed
    }

    pub(crate) fn is_invalidated(&self) -> bool {
        self.is_invalidated.load(Relaxed)
    }
}

/// The call that returns to `address`; `None` if that is in a stub.
#[inline]
pub(crate) fn safepoint_at(address: usize) -> Option<Call> {
    const SLOTS: usize = 256;
    thread_local! {
        /// Walks meet the same few addresses again and again, and code is never freed.
        static RECENT: [Cell<(usize, Option<Call>)>; SLOTS] = const { [const { Cell::new((0, None)) }; SLOTS] };
    }
    RECENT.with(|recent| {
        let slot = &recent[(address ^ address >> 8) % SLOTS];
        if slot.get().0 != address {
            slot.set((address, search(address)));
        }
        slot.get().1
    })
}

type Call = (&'static Installed, &'static Safepoint);

fn search(address: usize) -> Option<Call> {
    let installed = containing(address - 1)?;
    let offset = address - installed.code.start;
    match installed.code.safepoints.binary_search_by_key(&offset, |safepoint| safepoint.offset as usize) {
        Ok(position) => Some((installed, &installed.code.safepoints[position])),
        Err(_) => fatal(format_args!("no stack map at offset {offset} of the code for '{}'", installed.request.method)),
    }
}

pub(crate) fn containing(address: usize) -> Option<&'static Installed> {
    Some(*BY_START.read().range(..=address).next_back()?.1)
        .filter(|installed| address - installed.code.start < installed.code.size)
}

/// Where to go on if the instruction at `address` has faulted on null.
pub(crate) fn exit_for_fault(address: usize) -> Option<usize> {
    let code = &containing(address)?.code;
    let position = code.faults.binary_search_by_key(&address, |fault| code.start + fault.0 as usize).ok()?;
    Some(code.start + code.faults[position].1 as usize)
}
