//! What the JDK's launcher can tell of the VM and its modules.

use super::known::known;
use super::{KnownMethod, strings};
use crate::base::options::Report;
use crate::heap::Value;
use crate::runtime::thread::Thread;
use crate::runtime::{Result, vm};

known! {
    DESCRIBE_MODULE = "sun/launcher/LauncherHelper" "describeModule" "(Ljava/lang/String;)V";
    LIST_MODULES = "sun/launcher/LauncherHelper" "listModules" "()V";
    SHOW_SETTINGS = "sun/launcher/LauncherHelper" "showSettings" "(ZLjava/lang/String;JJJ)V";
}

pub(crate) fn print(thread: &mut Thread, report: &Report) -> Result<()> {
    let printed = match report {
        Report::Modules => LIST_MODULES.call(thread, &[]),
        Report::Module(name) => DESCRIBE_MODULE.call(thread, &[strings::symbol(name).into()]),
        Report::Settings(option) => {
            // A size of 0 is one that no option gave.
            let options = &vm().options;
            let max_heap = options.heap.max.map_or(0, |_| vm().heap.usage().max);
            let sizes = [options.heap.initial as usize, max_heap, options.stack_size.unwrap_or(0)];
            let [initial_heap, max_heap, stack] = sizes.map(|size| Value::Long(size as i64));
            let to_standard_error = true.into();
            SHOW_SETTINGS
                .call(thread, &[to_standard_error, strings::symbol(option).into(), initial_heap, max_heap, stack])
        }
    };
    printed.map(drop)
}
