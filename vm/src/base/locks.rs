//! The order in which the VM's locks are taken, and the locks that check it in debug builds.
//!
//! A thread may take a lock only if that comes later in [`rank`] than each lock that it holds. So no threads can wait
//! for each other in a ring.
#![forbid(unsafe_code)]

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::time::Instant;

use parking_lot::{Condvar, Mutex, MutexGuard, RwLock, RwLockReadGuard, RwLockWriteGuard};

pub(crate) trait Rank {
    const POSITION: usize;
}

macro_rules! ranks {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        enum Position { $($name),* }
        const NAMES: &[&str] = &[$(stringify!($name)),*];

        /// Outermost first.
        pub(crate) mod rank {
            $($(#[$doc])*
            pub(crate) struct $name;

            impl super::Rank for $name {
                const POSITION: usize = super::Position::$name as usize;
            })*
        }
    };
}

ranks! {
    /// The list of threads. Any safepoint may wait for it, so no lock is held across a safepoint.
    World,
    /// What is known of subtypes. It is held while code that assumes such facts is installed.
    Hierarchy,
    /// The heap's spaces. A collection holds it from start to end.
    Spaces,
    /// The compile queue, and what has become of each method.
    CompileQueue,
    /// Which code depends on which assumption.
    Dependents,
    /// The stubs by which C calls method handles.
    Upcalls,
    /// Held while the record of a class loader is made.
    NewLoader,
    /// The entries of a constant pool that have failed to link.
    FailedLinks,
    /// Loader constraints. It is held while a dictionary changes.
    Constraints,
    /// The objects that compiled code embeds.
    EmbeddedObjects,
    /// The strings that a unit of classes keeps.
    UnitStrings,
    /// The intern table.
    Strings,
    /// The threads that wait on a monitor.
    Waiters,
    /// What a module reads and exports.
    ModuleGrants,
    /// A table of methods that the VM makes.
    SyntheticMethods,
    /// A set of root cells.
    Cells,
    /// An arena of metadata.
    Arena,
    /// Any lock under which no other is taken.
    Leaf,
}

thread_local! {
    /// A bit for each rank that this thread holds.
    static HELD: Cell<u32> = const { Cell::new(0) };
}

/// Panics, in a debug build, unless this thread may take a lock of rank `R` now.
#[inline]
#[track_caller]
pub(crate) fn check_order<R: Rank>() {
    if cfg!(debug_assertions)
        && let Some(innermost) = HELD.get().checked_ilog2()
    {
        let wanted = NAMES[R::POSITION];
        let held = NAMES[innermost as usize];
        assert!(R::POSITION > innermost as usize, "lock order: {wanted} is taken while {held} is held");
    }
}

/// A mutex of rank `R`.
pub(crate) struct Lock<R, T = ()>(Mutex<T>, PhantomData<R>);

impl<R: Rank, T> Lock<R, T> {
    pub(crate) const fn new(value: T) -> Self {
        Lock(Mutex::new(value), PhantomData)
    }

    #[inline]
    #[track_caller]
    pub(crate) fn lock(&self) -> Guard<R, MutexGuard<'_, T>> {
        Guard::take(|| self.0.lock())
    }
}

impl<R: Rank, T: Default> Default for Lock<R, T> {
    fn default() -> Self {
        Lock::new(T::default())
    }
}

/// A lock of rank `R` that readers share.
pub(crate) struct SharedLock<R, T>(RwLock<T>, PhantomData<R>);

impl<R: Rank, T> SharedLock<R, T> {
    #[inline]
    #[track_caller]
    pub(crate) fn read(&self) -> Guard<R, RwLockReadGuard<'_, T>> {
        Guard::take(|| self.0.read())
    }

    #[track_caller]
    pub(crate) fn write(&self) -> Guard<R, RwLockWriteGuard<'_, T>> {
        Guard::take(|| self.0.write())
    }
}

impl<R: Rank, T: Default> Default for SharedLock<R, T> {
    fn default() -> Self {
        SharedLock(RwLock::default(), PhantomData)
    }
}

pub(crate) struct Guard<R: Rank, G>(G, PhantomData<R>);

impl<R: Rank, G> Guard<R, G> {
    #[inline]
    #[track_caller]
    fn take(acquire: impl FnOnce() -> G) -> Self {
        check_order::<R>();
        if cfg!(debug_assertions) {
            HELD.set(HELD.get() | 1 << R::POSITION);
        }
        Guard(acquire(), PhantomData)
    }
}

/// Each of these lets go of the lock while it waits.
impl<R: Rank, T> Guard<R, MutexGuard<'_, T>> {
    pub(crate) fn wait(&mut self, signal: &Condvar) {
        signal.wait(&mut self.0);
    }

    pub(crate) fn wait_while(&mut self, signal: &Condvar, condition: impl FnMut(&mut T) -> bool) {
        signal.wait_while(&mut self.0, condition);
    }

    pub(crate) fn wait_while_until(&mut self, signal: &Condvar, condition: impl FnMut(&mut T) -> bool, end: Instant) {
        signal.wait_while_until(&mut self.0, condition, end);
    }
}

impl<R: Rank, G> Drop for Guard<R, G> {
    #[inline]
    fn drop(&mut self) {
        if cfg!(debug_assertions) {
            HELD.set(HELD.get() & !(1 << R::POSITION));
        }
    }
}

impl<R: Rank, G: Deref> Deref for Guard<R, G> {
    type Target = G::Target;

    #[inline]
    fn deref(&self) -> &G::Target {
        &self.0
    }
}

impl<R: Rank, G: DerefMut> DerefMut for Guard<R, G> {
    #[inline]
    fn deref_mut(&mut self) -> &mut G::Target {
        &mut self.0
    }
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "lock order: Spaces is taken while Strings is held")]
    fn a_lock_that_is_taken_out_of_order_panics() {
        let spaces = Lock::<rank::Spaces>::default();
        let strings = Lock::<rank::Strings>::default();
        drop((spaces.lock(), strings.lock()));
        let _held = strings.lock();
        drop(spaces.lock());
    }
}
