//! What the options ask for when the heap is first exhausted. Scripts look for HotSpot's words, on standard output.

use std::fmt;
use std::io::{self, Write};
use std::process::{self, Command};
use std::sync::Once;

use crate::vm;

/// HotSpot's, for `-XX:+ExitOnOutOfMemoryError`.
const EXIT_STATUS: i32 = 3;

/// Called before the error with this message is thrown.
#[cold]
pub(crate) fn report(message: &str) {
    static FIRST: Once = Once::new();
    FIRST.call_once(|| {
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
