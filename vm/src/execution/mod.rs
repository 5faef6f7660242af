//! Running methods: the interpreter, and the VM's side of the compiler.

mod call;
pub mod compiler;
pub(crate) mod interpreter;
pub(crate) mod math;
pub(crate) mod native;
mod switch;
mod thaw;

use std::any::Any;

use self::compiler::broker::{self, Broker};
use self::compiler::{Compiler, stubs};
use crate::base::locks::{Lock, rank};
use crate::runtime::class::Method;
use crate::runtime::compiled::Installed;
use crate::runtime::thread::Thread;
use crate::runtime::{Engine, Result, Stubs, vm};

/// The state of this floor, which the VM owns as its [`Engine`].
pub(crate) struct Execution {
    pub(crate) compiler: Option<&'static dyn Compiler>,
    pub(crate) broker: Broker,
    samplers: compiler::Samplers,
    /// Held while an instruction's word is rewritten.
    quickening: Lock<rank::Leaf>,
}

#[inline]
pub(crate) fn execution() -> &'static Execution {
    let engine: &dyn Any = &*vm().engine;
    engine.downcast_ref().expect("there is only one kind of engine")
}

impl Execution {
    /// Without a compiler, everything is interpreted.
    pub(crate) fn new(compiler: Option<&'static dyn Compiler>) -> Execution {
        Execution {
            compiler,
            broker: Broker::default(),
            samplers: compiler::Samplers::default(),
            quickening: Lock::default(),
        }
    }
}

impl Engine for Execution {
    unsafe fn call(&self, thread: &mut Thread, method: &'static Method, args: &[u64]) -> Result<u64> {
        // SAFETY: by the contract.
        thread.pinned(|thread| unsafe { call::call_raw(thread, method, args) })
    }

    fn stubs(&self) -> Stubs {
        stubs::addresses()
    }

    fn special_entry(&self, class: &str, method: &str) -> Option<usize> {
        match class {
            "java/lang/Object" if method == "hashCode" => Some(stubs::identity_hash_entry as *const () as usize),
            "jdk/internal/vm/Continuation" => switch::entry_of(method),
            _ => None,
        }
    }

    fn retire(&self, code: &Installed) {
        broker::retire(code, None);
    }

    fn discard(&self, code: &[&'static Installed]) {
        broker::discard(code);
    }

    fn forget_dead_classes(&self) {
        broker::forget_dead_classes();
        self.samplers.forget_dead_classes();
        interpreter::forget_dead_classes();
    }

    fn instruction_length(&self, code: &[u8]) -> usize {
        self.compiler.expect("it made the code").instruction_length(code)
    }
}
