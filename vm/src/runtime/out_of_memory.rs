//! Throwing `OutOfMemoryError`, and what the options ask for when the heap is first exhausted.
//!
//! Scripts look for HotSpot's words, on standard output.

use std::fmt;
use std::io::{self, Write};
use std::process::{self, Command};
use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::class::Loader;
use super::jdk::known::THROWABLE_MESSAGE;
use super::jdk::strings;
use super::thread::Thread;
use super::{Error, Thrown, backtrace, vm};
use crate::base::fatal;
use crate::heap::{NewObject, Root};

/// HotSpot's, for `-XX:+ExitOnOutOfMemoryError`.
const EXIT_STATUS: i32 = 3;

#[derive(Default)]
pub(super) struct OutOfMemory {
    reported: OnceLock<()>,
    /// How many errors with a trace have been made.
    made: AtomicU32,
    shared_heap_error: OnceLock<Root>,
    shared_metadata_error: OnceLock<Root>,
}

impl Thread<'_> {
    #[cold]
    pub(crate) fn throw_out_of_memory(&self) -> Thrown {
        self.throw_exhausted("Java heap space", &vm().out_of_memory.shared_heap_error)
    }

    #[cold]
    pub(super) fn throw_out_of_metadata(&self) -> Thrown {
        self.throw_exhausted("Metaspace", &vm().out_of_memory.shared_metadata_error)
    }

    /// There is no room for objects, or for running a constructor, so the error is made in the permanent space. Only the
    /// first few have a trace: then all share one.
    fn throw_exhausted(&self, message: &str, shared_error: &OnceLock<Root>) -> Thrown {
        const WITH_TRACE: u32 = 32;
        let made = &vm().out_of_memory.made;
        let Some(class) = Loader::boot().loaded(Error::OutOfMemory.class_name()) else {
            fatal(format_args!("the heap is too small to start the JDK; raise -Xmx"));
        };
        report(message);
        self.drop_scoped_bindings();
        let make = || {
            let error = self.new_permanent(NewObject::instance(&class.layout));
            THROWABLE_MESSAGE.set(error, Some(strings::symbol(message).get(self)));
            error
        };
        let gets_trace = made.fetch_update(Relaxed, Relaxed, |made| (made < WITH_TRACE).then_some(made + 1)).is_ok();
        if !gets_trace {
            let shared = shared_error.get_or_init(|| vm().heap.keep_for_good(make()));
            return self.throw_object(shared.handle().get(self));
        }
        let error = make();
        backtrace::fill_in_permanently(self, error);
        self.throw_object(error)
    }

    #[cold]
    pub(crate) fn throw_array_too_long(&mut self) -> Thrown {
        const MESSAGE: &str = "Requested array size exceeds VM limit";
        report(MESSAGE);
        self.throw(Error::OutOfMemory, MESSAGE)
    }
}

/// Called before the error with this message is thrown.
#[cold]
fn report(message: &str) {
    vm().out_of_memory.reported.get_or_init(|| {
        let actions = &vm().options.on_out_of_memory;
        if actions.dump_heap {
            eprintln!("crease: warning: -XX:+HeapDumpOnOutOfMemoryError: Crease does not support heap dumps");
        }
        if !actions.commands.is_empty() {
            say(format_args!("#\n# java.lang.OutOfMemoryError: {message}"));
            say(format_args!("# -XX:OnOutOfMemoryError=\"{}\"", actions.commands.join("\n")));
            actions.commands.iter().flat_map(|commands| commands.split(';')).map(str::trim).for_each(run);
        }
        if actions.crash {
            say(format_args!("Aborting due to java.lang.OutOfMemoryError: {message}"));
            process::abort();
        }
        if actions.exit {
            say(format_args!("Terminating due to java.lang.OutOfMemoryError: {message}"));
            // SAFETY: it takes only a number. C's exit handlers must not run under threads that are still going.
            unsafe { libc::_exit(EXIT_STATUS) }
        }
    });
}

/// In a command, `%p` is the process's id and `%%` a per cent sign.
fn run(command: &str) {
    if command.is_empty() {
        return;
    }
    let id = process::id().to_string();
    let command = command.split("%%").map(|part| part.replace("%p", &id)).collect::<Vec<_>>().join("%");
    say(format_args!("#   Executing /bin/sh -c \"{command}\"..."));
    if let Err(error) = Command::new("/bin/sh").arg("-c").arg(&command).status() {
        eprintln!("crease: warning: cannot run `{command}`: {error}");
    }
}

fn say(line: fmt::Arguments<'_>) {
    _ = writeln!(io::stdout(), "{line}");
}
