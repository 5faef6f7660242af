//! Ending the process.

use super::jni;
use crate::execution::execution;
use crate::runtime::thread::{Thread, safepoint};
use crate::runtime::{profiler, vm};

/// Stops every Java thread, and ends the process. The shutdown hooks have run, if they are to.
pub(crate) fn exit(thread: &mut Thread, status: i32) -> ! {
    if vm().options.stats {
        safepoint::stop_the_world(thread, |world| world.threads().for_each(Thread::flush_counts));
        eprint!("{}", vm().counts.report());
    }
    safepoint::stop_for_good(thread, |world| {
        execution().compiler.iter().for_each(|compiler| compiler.finish());
        profiler::report();
        jni::end_process(world, status)
    })
}
