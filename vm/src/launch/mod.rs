//! A VM's life: start, run `main`, wait for the other threads, exit.

mod boot;
mod crash;
mod main_method;

use std::convert::Infallible;
use std::fs::File;

use anyhow::{Context, bail};
use crease_classfile::Image;
use memmap2::Mmap;

use crate::base::options::{Launch, Options};
use crate::execution::compiler::Compiler;
use crate::execution::{Execution, execution};
use crate::heap::Value;
use crate::runtime::jdk::known::{SHUTDOWN, THROWABLE_MESSAGE};
use crate::runtime::jdk::threads::join_group;
use crate::runtime::jdk::{self, Release, strings};
use crate::runtime::thread::{Thread, census, lifecycle, signal_mask};
use crate::runtime::{Result, Vm, vm};
use crate::services::exit::exit;
use crate::services::{Services, jni};

/// Runs a program, and ends the process with its status. Returns only if the VM cannot start. Without a compiler,
/// everything is interpreted.
pub fn run(options: Options, compiler: Option<&'static dyn Compiler>, launch: Launch) -> anyhow::Result<Infallible> {
    let path = options.jdk.join("lib/modules");
    let cannot_read = || format!("cannot read the JDK's classes from {}", path.display());
    // SAFETY: an installed JDK's image is replaced, not rewritten, by an upgrade.
    let mapped = File::open(&path).and_then(|file| unsafe { Mmap::map(&file) }).with_context(cannot_read)?;
    let image = Image::new(Box::leak(Box::new(mapped))).with_context(cannot_read)?;
    let release = Release::of(&image).with_context(cannot_read)?;
    let has_compiler = compiler.is_some();
    let engine = Box::new(Execution::new(compiler));
    Vm::create(options, image, release, has_compiler, engine, Box::new(Services::default()))?;
    crash::install();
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
        Ok(true) => execution().broker.enable(),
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
    let (class, main) = main_method::find_main(thread, &launch.main)?;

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
