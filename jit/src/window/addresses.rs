//! The VM's answers to the back end's questions. Whatever has its address asked for is embedded in the code, and is
//! recorded as a dependency.

use crease_vm::class::Dispatch;
use crease_vm::compiler::{self, linker_path};

use super::Window;
use crate::backend::abi::{Addresses, DirectDowncall, Leaf, Location, SubtypeTest, TableProbe};
use crate::ir::{ClassId, LeafCall, MethodId, ObjectId, Site};

const _: () = assert!(LeafCall::DECLINED == compiler::LeafCall::DECLINED);
const _: () = assert!(LeafCall::SCRATCH_SIZE == compiler::LeafCall::SCRATCH_SIZE);

impl Addresses for Window {
    fn class_record(&self, class: ClassId) -> u32 {
        self.embed_class(class).address()
    }

    fn statics(&self, class: ClassId) -> u32 {
        self.embed_class(class).mirror_address()
    }

    fn subtype_test(&self, target: ClassId) -> SubtypeTest {
        self.embed_class(target).subtype_test()
    }

    fn table_probe(&self, class: ClassId, index: u16) -> TableProbe {
        TableProbe::of(self.embed_class(class), index)
    }

    fn method_record(&self, method: MethodId) -> u32 {
        self.embed_method(method).address()
    }

    fn compiled_entry(&self, method: MethodId) -> Option<usize> {
        self.embed_method(method).compiled_entry()
    }

    fn table_index(&self, method: MethodId) -> u16 {
        match self.vm_method(method).dispatch() {
            Dispatch::Virtual(index) | Dispatch::Interface(index) => index,
            Dispatch::Direct => unreachable!("only a method that can be overridden is dispatched"),
        }
    }

    fn linker_path(&self, method: MethodId) -> Option<Vec<u32>> {
        linker_path(self.vm_method(method).linker()?)
    }

    fn linker_selector(&self, method: MethodId) -> Option<usize> {
        compiler::linker_selector(self.vm_method(method).linker()?)
    }

    fn downcall(&self, linker: MethodId, entry_point: ObjectId) -> DirectDowncall {
        DirectDowncall::of(self.vm_method(linker), self.vm_object(entry_point)).expect("it was seen to be direct")
    }

    fn sampler(&self, sites: &[Site]) -> usize {
        // The sampler lasts only as long as each of its methods.
        self.dependencies.borrow_mut().methods.extend(sites.iter().map(|site| site.method));
        compiler::Sampler::start(&self.vm_scopes(sites))
    }

    fn scoped_bindings_register(&self, method: MethodId) -> Option<u16> {
        self.vm_method(method).scoped_bindings_register()
    }

    fn has_wide_references(&self) -> bool {
        self.answers.has_wide_references.get((), compiler::has_wide_references)
    }

    fn object(&self, object: ObjectId) -> Location {
        self.embed_object(object).location()
    }

    fn leaf(&self, function: LeafCall) -> Leaf {
        use compiler::LeafCall as Vm;
        let function = match function {
            LeafCall::Method(method) => Vm::Library(self.native_address(method).expect("it was seen to be bound")),
            LeafCall::FloatRem => Vm::FloatRem,
            LeafCall::DoubleRem => Vm::DoubleRem,
            LeafCall::Sin => Vm::Sin,
            LeafCall::Cos => Vm::Cos,
            LeafCall::Tan => Vm::Tan,
            LeafCall::Log => Vm::Log,
            LeafCall::Log10 => Vm::Log10,
            LeafCall::Exp => Vm::Exp,
            LeafCall::Pow => Vm::Pow,
            LeafCall::NanoTime => Vm::NanoTime,
            LeafCall::Scratch => Vm::Scratch,
            LeafCall::CopyArray => Vm::CopyArray,
            LeafCall::Copy8 => Vm::Copy8,
            LeafCall::Copy16 => Vm::Copy16,
            LeafCall::Copy32 => Vm::Copy32,
            LeafCall::Copy64 => Vm::Copy64,
            LeafCall::CopyChars => Vm::CopyChars,
            LeafCall::Clone => Vm::Clone,
            LeafCall::NewArray => Vm::NewArray,
            LeafCall::NewMatrix => Vm::NewMatrix,
            LeafCall::ArrayLength => Vm::ArrayLength,
            LeafCall::Superclass => Vm::Superclass,
            LeafCall::Modifiers => Vm::Modifiers,
            LeafCall::BigMultiply => Vm::BigMultiply,
            LeafCall::MontgomeryMultiply => Vm::MontgomeryMultiply,
        };
        Leaf { address: function.address(), takes_thread: function.takes_thread() }
    }
}
