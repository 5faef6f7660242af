//! Starting and ending threads.

use std::io::{self, Write};
use std::ptr;
use std::sync::{Arc, mpsc};

use super::control::set_control;
use super::stacks::StackSizes;
use super::{CURRENT, Control, Status, Thread, census, continuation, holdings, monitor, os, safepoint, signal_mask};
use crate::heap::{Handle, OwnedRoot, Value};
use crate::runtime::jdk::known::{DISPATCH_UNCAUGHT, THREAD_EXIT, THREAD_RUN};
use crate::runtime::jdk::threads::{THREAD_DAEMON, THREAD_PRIORITY, THREAD_STATUS, join_group, name_of};
use crate::runtime::jdk::{core, strings};
use crate::runtime::{Error, Result, vm};

const NORMAL_PRIORITY: i32 = 5;

/// Runs `body` on a new OS thread that is attached to the VM. Returns once it is, and `object` is its
/// `java.lang.Thread`. By then the new thread has dropped its share of `object`.
fn spawn(
    control: &'static Control,
    object: Option<Arc<OwnedRoot>>,
    stack_size: Option<usize>,
    body: impl FnOnce(&mut Thread) + Send + 'static,
) -> io::Result<std::thread::JoinHandle<()>> {
    let sizes = StackSizes::for_new_thread(stack_size);
    let (report, outcome) = mpsc::channel();
    let spawned = std::thread::Builder::new().stack_size(sizes.whole_machine_stack()).spawn(move || {
        let mut thread = match Thread::new(control, sizes) {
            Ok(thread) => thread,
            Err(error) => {
                drop(object);
                _ = report.send(Err(error));
                return;
            }
        };
        thread.join_vm();
        if let Some(object) = object {
            thread.adopt(object.handle());
            os::set_current_name(&name_of(object.handle().get(&thread)));
            census::add(&mut thread);
        }
        _ = report.send(Ok(()));
        body(&mut thread);
        thread.leave_vm();
    })?;
    outcome.recv().map_err(io::Error::other)?.map(|()| spawned)
}

/// Runs `body` as the first Java thread.
pub(crate) fn spawn_main(body: impl FnOnce(&mut Thread) + Send + 'static) -> io::Result<std::thread::JoinHandle<()>> {
    spawn(Control::take(), None, None, body)
}

/// `Thread.start`.
pub(crate) fn start(thread: &mut Thread, object: Handle, stack_size: Option<usize>) -> Result<()> {
    let java = object.get(thread);
    if Control::of(java).is_some() {
        return Err(thread.throw_bare(Error::IllegalThreadState));
    }
    let control = Control::take();
    let root = Arc::new(vm().heap.keep(java));
    set_control(java, Some(control));
    THREAD_STATUS.set(java, Status::Runnable as i32);
    let run = |thread: &mut Thread| {
        _ = THREAD_RUN.call(thread, &[thread.object().into()]);
        thread.terminate();
    };
    let spawned = thread.blocking(|| spawn(control, Some(root.clone()), stack_size, run));
    vm().heap.release(thread, Arc::into_inner(root).expect("the new thread is done with it"));
    let Err(error) = spawned else { return Ok(()) };
    set_control(object.get(thread), None);
    THREAD_STATUS.set(object.get(thread), 0);
    control.give_back();
    Err(thread.throw(Error::OutOfMemory, format_args!("unable to create native thread: {error}")))
}

/// Makes the calling OS thread a Java thread, and leaves it safe. On failure [`Thread::current`] stays null.
pub(crate) fn attach(
    name: Option<&str>,
    is_daemon: bool,
    group: impl for<'s> FnOnce(&Thread<'s>) -> Option<Handle<'s>>,
) {
    let Some(sizes) = os::stack_left().and_then(StackSizes::for_attached_thread) else { return };
    let control = Control::take();
    let Ok(mut thread) = Thread::new(control, sizes) else { return control.give_back() };
    thread.unblocked_by_attaching = Some(signal_mask::unblock_faults());
    thread.join_vm();
    let created = thread.scope(|thread| {
        let group = thread.construct_object(group(thread), name)?;
        THREAD_DAEMON.set(thread.object().get(thread), is_daemon.into());
        join_group(thread, group)
    });
    if created.is_err() {
        return thread.leave_vm();
    }
    census::add(&mut thread);
    // SAFETY: the caller has no `Thread` to touch an object with.
    unsafe { Box::leak(thread).become_safe() };
}

/// Ends the calling thread's life as a Java thread.
///
/// # Safety
/// [`attach`] attached it. It is running and has no Java frames, and its `Thread` is not used again.
pub(crate) unsafe fn detach() {
    // SAFETY: `attach` leaked the box.
    let mut thread = unsafe { Box::from_raw(Thread::current()) };
    thread.terminate();
    thread.leave_vm();
}

impl<'s> Thread<'s> {
    /// Makes this the calling OS thread's, and running.
    fn join_vm(&mut self) {
        CURRENT.set(ptr::from_mut(self).cast());
        safepoint::register(self);
        self.resume_running();
        self.start_sampling();
    }

    fn leave_vm(&mut self) {
        self.stop_sampling();
        continuation::retire(self);
        self.flush_counts();
        // SAFETY: the thread is not used again.
        unsafe { self.become_safe() };
        safepoint::unregister(self);
        self.control.give_back();
        CURRENT.set(ptr::null_mut());
        if let Some(signals) = self.unblocked_by_attaching {
            signals.block();
        }
    }

    /// Gives the VM's first thread a new `java.lang.Thread`, and returns its group.
    pub(crate) fn create_object(&mut self, group: Option<Handle<'s>>, name: Option<&str>) -> Result<Handle<'s>> {
        let group = self.construct_object(group, name)?;
        census::add(self);
        Ok(group)
    }

    /// Gives a thread that Java did not start a new `java.lang.Thread`, and returns its group. With no name, the JDK
    /// numbers it.
    fn construct_object(&mut self, group: Option<Handle<'s>>, name: Option<&str>) -> Result<Handle<'s>> {
        let group = group
            .or(vm().threads.main_group.get().map(|group| group.handle()))
            .expect("the first thread is given a group");
        vm().threads.main_group.get_or_init(|| vm().heap.keep_for_good(group.get(self)));
        let class = core().thread;
        class.initialise(self)?;
        // The constructor copies from the current thread, which is the same object.
        let object = self.new_instance(class)?;
        THREAD_PRIORITY.set(object.get(self), NORMAL_PRIORITY);
        self.adopt(object);
        let (descriptor, last) = match name {
            Some(name) => ("(Ljava/lang/ThreadGroup;Ljava/lang/String;)V", strings::new(self, name)?.into()),
            None => ("(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V", Value::NULL),
        };
        let constructor = class.declared_method("<init>", descriptor).expect("a public constructor");
        self.call(constructor, &[object.into(), group.into(), last])?;
        self.set_status(Status::Runnable);
        Ok(group)
    }

    /// Makes `object` this thread's `java.lang.Thread`.
    fn adopt(&mut self, object: Handle) {
        self.object.set(object.get(self).raw());
        self.set_current_object(object.get(self));
        set_control(object.get(self), Some(self.control));
        self.set_status(Status::Runnable);
    }

    /// Reports the pending exception, if any, and ends the Java thread, waking those that join it.
    pub(crate) fn terminate(&mut self) {
        let object = self.object();
        if let Some(exception) = self.take_exception() {
            _ = DISPATCH_UNCAUGHT.call(self, &[object.into(), Value::from(exception)]);
        }
        if let Some(nested) = self.take_exception() {
            let class = nested.get(self).class();
            let name = name_of(object.get(self));
            let place = format!("the UncaughtExceptionHandler in thread \"{name}\"");
            _ = writeln!(io::stderr(), "\nException: {class} thrown from {place}");
        }
        _ = THREAD_EXIT.call(self, &[object.into()]);
        self.clear_exception();
        holdings::release_all(self);
        monitor::enter(self, object);
        census::remove(self);
        self.set_status(Status::Terminated);
        set_control(object.get(self), None);
        monitor::notify(self, object, usize::MAX)
            .and_then(|()| monitor::exit(self, object))
            .expect("it holds the lock");
    }
}
