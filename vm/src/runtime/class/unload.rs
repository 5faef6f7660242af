//! Taking unloaded classes out of the tables that outlive them.
#![forbid(unsafe_code)]

use std::sync::atomic::Ordering::Relaxed;

use super::{Class, hierarchy, module};
use crate::base::stats::Count;
use crate::runtime::{log, vm};

/// The world is stopped, and the dead units are yet to be freed.
pub(in crate::runtime) fn forget_dead_classes() {
    let classes = &vm().classes;
    let dead: Vec<&Class> = classes.all.lock().extract_if(.., |class| class.is_dead()).collect();
    for class in dead.into_iter().filter(|class| !class.is_array()) {
        hierarchy::forget(class);
        vm().counts.add(Count::ClassesUnloaded, 1);
        if classes.is_verbose.load(Relaxed) {
            log("class", format_args!("unloading {class} of loader {}", class.loader));
        }
    }
    classes.constraints.forget_dead();
    classes.initialisers.forget_dead();
    classes.finalizing_wrappers.lock().retain(|constructor, _| !constructor.class().is_dead());
    module::forget_dead();
}
