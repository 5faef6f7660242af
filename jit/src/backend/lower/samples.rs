//! Counts a sampler down, and gives it a receiver's class when it reaches 0.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I32;

use super::{Lowering, MEMORY, Site};
use crate::backend::abi::Sampler;
use crate::backend::stubs::Stub;
use crate::ir::Value;

impl Lowering<'_> {
    pub(super) fn sample(&mut self, node: Value) {
        let pos = self.graph[node].pos;
        let sampler = self.addresses.sampler(&self.graph.sites(pos)) as u64;
        let counting = self.cold_block();
        let done = self.hot_block();
        let address = self.address(sampler, || "a sampler".to_owned());
        let countdown = self.builder.ins().load(I32, MEMORY, address, Sampler::COUNTDOWN as i32);
        let is_on = self.compare_with(IntCC::NotEqual, countdown, 0);
        self.choose(is_on, counting, done);

        self.enter(counting);
        let left = self.builder.ins().iadd_imm_s(countdown, -1);
        self.builder.ins().store(MEMORY, left, address, Sampler::COUNTDOWN as i32);
        let due = self.cold_block();
        let is_due = self.compare_with(IntCC::Equal, left, 0);
        self.choose(is_due, due, done);

        self.enter(due);
        let receiver = self.get(self.graph[node].args[0]);
        let class = self.class_of(receiver);
        // Nothing moves, but the VM finds the code by its list of safepoints.
        self.set_site(Site { pos: Some(pos), references: Some(Vec::new()), ..Site::default() });
        self.call_stub(Stub::SAMPLE, &[address, class]);
        self.set_site(Site { pos: Some(pos), ..Site::default() });
        self.rejoin(done, &[]);
    }
}
