//! A window that outlives its compilation. Asked the same questions, it gives the same answers, so the same code can be
//! made again from it, this time with every step on record.

use std::rc::Rc;

use super::Window;
use crate::ir::Graph;
use crate::passes::Context;

pub(crate) struct KeptWindow(Window);

// SAFETY: all that keeps a window on its thread are its `Rc`s, and none is left outside it.
unsafe impl Send for KeptWindow {}

impl KeptWindow {
    /// The graph and the context are all that hold what a window gives out, and they end here.
    pub fn after(window: Rc<Window>, graph: Graph, context: Context) -> Option<KeptWindow> {
        drop((graph, context));
        Rc::into_inner(window).map(KeptWindow)
    }

    pub fn reopen(self) -> Rc<Window> {
        Rc::new(self.0)
    }
}
