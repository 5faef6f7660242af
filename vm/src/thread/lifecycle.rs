//! Starting and ending threads.

use std::mem::MaybeUninit;
use std::sync::{OnceLock, mpsc};
use std::{io, ptr};

use parking_lot::{Condvar, Mutex};

use super::control::set_control;
use super::{CURRENT, Control, NATIVE_SLACK, STACK_RESERVE, Status, Thread, monitor, safepoint, stack_pointer};
use crate::heap::{Handle, Root, Value};
use crate::jdk::known::{DISPATCH_UNCAUGHT, THREAD_EXIT, THREAD_RUN};
use crate::jdk::threads::{THREAD_DAEMON, THREAD_PRIORITY, THREAD_STATUS, join_group};
use crate::jdk::{core, strings};
use crate::{Error, Result, vm};

const DEFAULT_STACK: usize = 1 << 20;
const SMALLEST_STACK: usize = 128 << 10;
const LARGEST_STACK: usize = 1 << 30;
const NORMAL_PRIORITY: i32 = 5;

/// How many threads are alive that keep the VM from ending, the main thread aside.
static USER_THREADS: Mutex<usize> = Mutex::new(0);
static USER_THREAD_ENDED: Condvar = Condvar::new();
/// The first thread's group, which is the default from then on.
static MAIN_GROUP: OnceLock<Root> = OnceLock::new();

/// Runs `body` on a new OS thread that is attached to the VM. Returns once it is, and `object` is its
/// `java.lang.Thread`.
fn spawn(
    control: &'static Control,
    object: Option<Root>,
    stack_size: Option<usize>,
    body: impl FnOnce(&mut Thread) + Send + 'static,
) -> io::Result<std::thread::JoinHandle<()>> {
    // Frames that pass between the tiers are larger than HotSpot's, so the same depth needs more room.
    let size = 2 * stack_size.or(vm().options.stack_size).unwrap_or(DEFAULT_STACK).clamp(SMALLEST_STACK, LARGEST_STACK);
    let (report, outcome) = mpsc::channel();
    let spawned = std::thread::Builder::new().stack_size(size + STACK_RESERVE + NATIVE_SLACK).spawn(move || {
        let mut thread = match Thread::new(control, size) {
            Ok(thread) => thread,
            Err(error) => return drop(report.send(Err(error))),
        };
        thread.join_vm();
        object.inspect(|object| thread.adopt(object.handle()));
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
    let (control, root, weight) = (Control::take(), Root::new(java), usize::from(THREAD_DAEMON.get(java) == 0));
    set_control(java, Some(control));
    THREAD_STATUS.set(java, Status::Runnable as i32);
    *USER_THREADS.lock() += weight;
    let run = move |thread: &mut Thread| {
        root.release();
        _ = THREAD_RUN.call(thread, &[thread.object().into()]);
        thread.terminate();
        uncount(weight);
    };
    let Err(error) = thread.blocking(|| spawn(control, Some(root), stack_size, run)) else { return Ok(()) };
    set_control(object.get(thread), None);
    THREAD_STATUS.set(object.get(thread), 0);
    root.release();
    control.give_back();
    uncount(weight);
    Err(thread.throw(Error::OutOfMemory, format_args!("unable to create native thread: {error}")))
}

fn uncount(user_threads: usize) {
    *USER_THREADS.lock() -= user_threads;
    USER_THREAD_ENDED.notify_all();
}

/// Makes the calling OS thread a Java thread, and leaves it safe. On failure [`Thread::current`] stays null.
pub(crate) fn attach(name: Option<&str>, is_daemon: bool, group: impl FnOnce(&Thread) -> Option<Handle>) {
    let Some(size) = stack_left().and_then(|left| left.checked_sub(STACK_RESERVE + NATIVE_SLACK)) else { return };
    let control = Control::take();
    let Ok(mut thread) = Thread::new(control, size.min(LARGEST_STACK)) else { return control.give_back() };
    thread.join_vm();
    let created = thread.scope(|thread| {
        let group = thread.create_object(group(thread), name)?;
        THREAD_DAEMON.set(thread.object().get(thread), is_daemon.into());
        join_group(thread, group)
    });
    if created.is_err() {
        return thread.leave_vm();
    }
    *USER_THREADS.lock() += usize::from(!is_daemon);
    Box::leak(thread).become_safe();
}

/// Ends the calling thread's life as a Java thread.
///
/// # Safety
/// [`attach`] attached it. It is running and has no Java frames, and its `Thread` is not used again.
pub(crate) unsafe fn detach() {
    // SAFETY: `attach` leaked the box.
    let mut thread = unsafe { Box::from_raw(Thread::current()) };
    let weight = usize::from(THREAD_DAEMON.get(thread.object().get(&thread)) == 0);
    thread.terminate();
    uncount(weight);
    thread.leave_vm();
}

/// How many bytes of the machine stack lie below the caller.
fn stack_left() -> Option<usize> {
    let (mut attributes, mut lowest, mut size) = (MaybeUninit::uninit(), ptr::null_mut(), 0);
    // SAFETY: the attributes are used only once they have been filled in.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) != 0 {
            return None;
        }
        libc::pthread_attr_getstack(attributes.as_ptr(), &raw mut lowest, &raw mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    stack_pointer().checked_sub(lowest.addr())
}

pub(crate) fn wait_for_user_threads(thread: &mut Thread) {
    thread.blocking(|| USER_THREAD_ENDED.wait_while(&mut USER_THREADS.lock(), |count| *count > 0));
}

impl Thread {
    /// Makes this the calling OS thread's, and running.
    fn join_vm(&mut self) {
        CURRENT.set(self);
        safepoint::register(self);
        self.resume_running();
    }

    fn leave_vm(&mut self) {
        self.flush_counts();
        self.become_safe();
        safepoint::unregister(self);
        self.control.give_back();
        CURRENT.set(ptr::null_mut());
    }

    /// Gives a thread that Java did not start a new `java.lang.Thread`, and returns its group. With no name, the JDK
    /// numbers it.
    pub(crate) fn create_object(&mut self, group: Option<Handle>, name: Option<&str>) -> Result<Handle> {
        let group = group.or(MAIN_GROUP.get().map(|group| group.handle())).expect("the first thread is given a group");
        MAIN_GROUP.get_or_init(|| Root::new(group.get(self)));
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
    pub(crate) fn adopt(&mut self, object: Handle) {
        self.object.set(object.get(self).address());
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
            eprintln!("\nException: {} thrown from the UncaughtExceptionHandler", nested.get(self).class());
        }
        _ = THREAD_EXIT.call(self, &[object.into()]);
        self.clear_exception();
        monitor::enter(self, object);
        self.set_status(Status::Terminated);
        set_control(object.get(self), None);
        monitor::notify(self, object, usize::MAX)
            .and_then(|()| monitor::exit(self, object))
            .expect("it holds the lock");
    }
}
