//! Starting the JDK's class library, in the order that it expects.
#![forbid(unsafe_code)]

use crate::base::machine;
use crate::runtime::class::Loader;
use crate::runtime::jdk::known::{
    INIT_PHASE_1, INIT_PHASE_2, INIT_PHASE_3, SET_PROPERTY, STRINGS_ARE_COMPACT, UNSAFE_ADDRESS_SIZE, UNSAFE_PAGE_SIZE,
    UNSAFE_UNALIGNED_ACCESS,
};
use crate::runtime::jdk::{self, strings};
use crate::runtime::thread::Thread;
use crate::runtime::{Result, vm};

/// `Ok(false)` if the module system could not start, which the JDK has then explained.
pub(crate) fn boot(thread: &mut Thread) -> Result<bool> {
    let options = &vm().options;
    jdk::load_core(thread)?;
    initialise(thread, &["java/lang/String"])?;
    STRINGS_ARE_COMPACT.set(STRINGS_ARE_COMPACT.statics(thread), options.compact_strings.into());
    initialise(thread, &["java/lang/System", "java/lang/Class"])?;
    create_main_thread(thread)?;
    initialise(thread, &["java/lang/Module", "jdk/internal/misc/UnsafeConstants"])?;
    UNSAFE_ADDRESS_SIZE.set(UNSAFE_ADDRESS_SIZE.statics(thread), size_of::<usize>() as i32);
    UNSAFE_PAGE_SIZE.set(UNSAFE_PAGE_SIZE.statics(thread), machine::PAGE as i32);
    UNSAFE_UNALIGNED_ACCESS.set(UNSAFE_UNALIGNED_ACCESS.statics(thread), 1);
    initialise(thread, &["java/lang/OutOfMemoryError", "java/lang/reflect/Method", "java/lang/ref/Finalizer"])?;
    INIT_PHASE_1.call(thread, &[])?;
    crate::services::natives::signals::install(thread);
    // An initialiser that first ran at the end of the stack could fail for good.
    initialise(thread, &["java/lang/StackOverflowError"])?;
    initialise(thread, jdk::reflection_prerequisites())?;
    let with_trace = options.verbose_class;
    if INIT_PHASE_2.call(thread, &[true.into(), with_trace.into()])?.int() != 0 {
        return Ok(false);
    }
    INIT_PHASE_3.call(thread, &[])?;
    if let Some(class_path) = &options.shown_class_path {
        SET_PROPERTY.call(thread, &["java.class.path", class_path].map(|text| strings::symbol(text).into()))?;
    }
    for report in &options.reports {
        jdk::reports::print(thread, report)?;
    }
    Ok(true)
}

fn initialise(thread: &mut Thread, names: &[&str]) -> Result<()> {
    names.iter().try_for_each(|name| Loader::boot().resolve(thread, name)?.initialise(thread))
}

fn create_main_thread(thread: &mut Thread) -> Result<()> {
    let class = Loader::boot().resolve(thread, "java/lang/ThreadGroup")?;
    let system = thread.construct(class, "()V", &[])?;
    let args = [system.into(), strings::symbol("main").into()];
    let group = thread.construct(class, "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V", &args)?;
    thread.create_object(Some(group), Some("main")).map(drop)
}
