//! A VM's life: start, run `main`, wait for the other threads, exit.

use std::convert::Infallible;
use std::fs::File;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use anyhow::{Context, anyhow, bail};
use crease_classfile::Image;
use memmap2::Mmap;

use crate::compiler::{Compiler, broker};
use crate::heap::{Heap, Value};
use crate::jdk::known::{SHUTDOWN, THROWABLE_MESSAGE};
use crate::jdk::threads::join_group;
use crate::jdk::{self, strings};
use crate::thread::{Thread, census, lifecycle, safepoint, signal_mask};
use crate::{Launch, Options, Release, Result, VM, Vm, boot, jni, stats, vm};

/// Runs a program, and ends the process with its status. Returns only if the VM cannot start. Without a compiler,
/// everything is interpreted.
pub fn run(options: Options, compiler: Option<Box<dyn Compiler>>, launch: Launch) -> anyhow::Result<Infallible> {
    let path = options.jdk.join("lib/modules");
    let cannot_read = || format!("cannot read the JDK's classes from {}", path.display());
    // SAFETY: an installed JDK's image is replaced, not rewritten, by an upgrade.
    let mapped = File::open(&path).and_then(|file| unsafe { Mmap::map(&file) }).with_context(cannot_read)?;
    let image = Image::new(Box::leak(Box::new(mapped))).with_context(cannot_read)?;
    let release = Release::of(&image).with_context(cannot_read)?;
    let heap = Heap::new(&options)?;
    crate::class::VERBOSE.store(options.verbose_class, Relaxed);
    crate::heap::history::VERBOSE.store(options.verbose_gc, Relaxed);
    VM.set(Vm { started: Instant::now(), options, heap, image, release, compiler })
        .map_err(|_| anyhow!("a process can start only one VM"))?;
    crate::crash::install();
    signal_mask::unblock_inherited(&vm().options);
    jni::load_libjava()?;
    if vm().options.raise_file_limit {
        raise_file_limit();
    }
    let main =
        lifecycle::spawn_main(move |thread| main_thread(thread, &launch)).context("cannot start the main thread")?;
    _ = main.join();
    bail!("the VM stopped on an internal fault")
}

/// Java programs count on as many open files as the system allows, since HotSpot gives them that.
fn raise_file_limit() {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: both calls use only `limit`.
    unsafe {
        if libc::getrlimit(libc::RLIMIT_NOFILE, &raw mut limit) == 0 {
            libc::setrlimit(libc::RLIMIT_NOFILE, &libc::rlimit { rlim_cur: limit.rlim_max, ..limit });
        }
    }
}

fn main_thread(thread: &mut Thread, launch: &Launch) {
    match thread.scope(boot::boot) {
        Ok(true) => broker::enable(),
        Ok(false) => exit(thread, 1),
        Err(_) => {
            let exception = thread.exception().expect("it is throwing");
            let message = THROWABLE_MESSAGE.get(exception).map(strings::to_string).unwrap_or_default();
            eprintln!("crease: the JDK failed to start: {}: {message}", exception.class());
            exit(thread, 1);
        }
    }
    let failed = thread.scope(|thread| call_main(thread, launch)).is_err();
    thread.terminate();
    // The hooks are started and joined from a Java thread, and the main one has ended.
    let successor = thread.create_object(None, Some("DestroyJavaVM")).and_then(|group| join_group(thread, group));
    census::wait_for_user_threads(thread);
    _ = successor.and_then(|()| SHUTDOWN.call(thread, &[]));
    exit(thread, failed.into())
}

fn call_main(thread: &mut Thread, launch: &Launch) -> Result<()> {
    let (class, main) = jdk::find_main(thread, &launch.main)?;

    let args = thread.new_array(jdk::core().string.array_class(thread), launch.args.len() as i32)?;
    for (position, arg) in (0..).zip(&launch.args) {
        let arg = strings::new(thread, arg)?;
        args.get(thread).set_element(position, Some(arg.get(thread)));
    }
    class.initialise(thread)?;
    let receiver = (!main.is_static()).then(|| thread.construct(class, "()V", &[])).transpose()?;
    let args: Vec<_> = receiver.into_iter().chain([args]).take(main.parameters().len()).map(Value::from).collect();
    thread.call(main, &args).map(drop)
}

/// Stops every Java thread, and ends the process. The shutdown hooks have run, if they are to.
pub(crate) fn exit(thread: &mut Thread, status: i32) -> ! {
    if let Some(compiler) = &vm().compiler {
        thread.blocking(|| compiler.finish());
    }
    if vm().options.stats {
        safepoint::stop_the_world(thread, |world| world.threads().for_each(Thread::flush_counts));
        eprint!("{}", stats::report());
    }
    match safepoint::stop_the_world(thread, |world| -> Infallible { jni::end_process(world, status) }) {}
}
