//! A thread's scoped values after an error of the VM's.
//!
//! The JDK ends a binding in a `finally` block, which may itself run out of stack or heap. So the VM drops the bindings
//! as it throws such an error, and the JDK then asks it to find them in the frames that are left.

use super::Thread;
use super::walk::PhysicalFrame;
use crate::layout::Obj;
use crate::runtime::jdk::threads::{THREAD_SCOPED_BINDINGS, THREAD_SCOPED_VALUE_CACHE};
use crate::runtime::jdk::{Release, release};

impl Thread<'_> {
    pub(crate) fn drop_scoped_bindings(&self) {
        if let Some(object) = self.current_object().try_get(self).filter(|_| release() != Release::Java17) {
            THREAD_SCOPED_BINDINGS.set(object, None);
            THREAD_SCOPED_VALUE_CACHE.set(object, None);
        }
    }

    pub(crate) fn find_scoped_bindings(&self) -> Option<Obj<'_>> {
        self.own_frames().find_map(|frame| match frame {
            PhysicalFrame::Linked(linked) => {
                linked.reference_in(linked.java_frame()?.method.scoped_bindings_register()?)
            }
            // SAFETY: the frame's own safepoint has said where the object is.
            PhysicalFrame::Compiled { safepoint, .. } => unsafe { frame.kept_object(self, safepoint.scoped_bindings?) },
        })
    }
}
