//! Stack bytecode to register code: finding the blocks, and laying them out. `translate` fills them.
#![forbid(unsafe_code)]

mod stack;
mod subroutines;
mod translate;

use std::mem;
use std::ops::Range;

use crease_classfile::bytecode::Instruction;
use crease_classfile::{AccessFlags, BasicType, ConstantPool, Member};
use rustc_hash::FxHashMap;
use stack::Stack;
use subroutines::SubroutineCall;

use super::{Code, Handler, Inst, Kind, Pc, Reg};
use crate::base::locks::{Lock, rank};

/// Why bytecode cannot be lowered: it is past a limit, or was not verified.
pub(crate) type Fault = &'static str;

/// Nested subroutines can multiply a method's size.
const MAX_BLOCKS: usize = 1 << 17;

/// A block is copied for each chain of `jsr`s that reaches it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Place {
    /// 0 outside subroutines, or else one more than an index into `Lowering::calls`.
    context: usize,
    offset: u16,
}

struct Block {
    place: Place,
    stack: Vec<Kind>,
    /// Its part of `Lowering::insts`.
    insts: Range<usize>,
}

struct Lowering<'a> {
    method: &'a Source<'a>,
    pool: &'a ConstantPool<'static>,
    bytecode: &'a crease_classfile::Code<'static>,
    instructions: Vec<(u16, Instruction<'static>)>,
    /// By offset.
    starts_block: Vec<bool>,
    /// By local variable slot.
    registers: Vec<u16>,
    /// What a synchronized method has locked.
    lock: Option<Reg>,
    blocks: Vec<Block>,
    /// Of every block that is filled. Their targets are still indices of blocks.
    insts: Vec<Inst>,
    /// The bytecode offset that each of those came from.
    offsets: Vec<u16>,
    block_at: FxHashMap<Place, Pc>,
    calls: Vec<SubroutineCall>,
    stack: Stack,
}

/// The largest tables, empty. They pass from one method to the next, since new ones would each touch new pages.
#[derive(Default)]
struct Scratch {
    instructions: Vec<(u16, Instruction<'static>)>,
    insts: Vec<Inst>,
    block_insts: Vec<Inst>,
}

static SPARE: Lock<rank::Leaf, Option<Scratch>> = Lock::new(None);

/// The method to lower.
pub(crate) struct Source<'a> {
    pub(crate) member: &'a Member<'static>,
    pub(crate) pool: &'static ConstantPool<'static>,
    /// The receiver first.
    pub(crate) parameters: &'a [Kind],
    pub(crate) return_type: BasicType,
    /// Whether it is the boot loader's, which javac has compiled.
    pub(crate) is_boot: bool,
}

pub(crate) fn lower(method: &Source<'_>) -> Result<Code, Fault> {
    let bytecode = method.member.code(method.pool).ok().flatten().ok_or("no readable code")?;
    let Scratch { mut instructions, mut insts, mut block_insts } = SPARE.lock().take().unwrap_or_default();
    instructions.reserve(bytecode.bytes.len());
    for instruction in bytecode.instructions() {
        instructions.push(instruction.map_err(|_| "a malformed instruction")?);
    }
    let expected = instructions.len();
    insts.reserve(expected);
    block_insts.reserve(expected);
    let local_slots = order_locals(method, bytecode.max_locals)?;
    let mut registers = vec![0; local_slots.len()];
    local_slots.iter().zip(0..).for_each(|(slot, register)| registers[usize::from(*slot)] = register);
    // Moving entries aside can take as many temporaries again as the stack is deep.
    if local_slots.len() + 2 * usize::from(bytecode.max_stack) + 4 > usize::from(u16::MAX) {
        return Err("too many locals and operands");
    }
    let lock = method
        .member
        .flags
        .contains(AccessFlags::SYNCHRONIZED)
        .then_some(Reg { index: bytecode.max_locals, kind: Kind::Ref });
    let first_temporary = bytecode.max_locals + u16::from(lock.is_some());
    let mut lowering = Lowering {
        method,
        pool: method.pool,
        starts_block: find_block_starts(&bytecode, &instructions),
        bytecode: &bytecode,
        instructions,
        registers,
        lock,
        blocks: Vec::with_capacity(expected / 4),
        insts,
        offsets: Vec::with_capacity(expected),
        block_at: FxHashMap::default(),
        calls: Vec::new(),
        stack: Stack {
            entries: Vec::with_capacity(bytecode.max_stack.into()),
            insts: block_insts,
            first_temporary,
            register_count: first_temporary,
        },
    };
    lowering.block(Place { context: 0, offset: 0 }, Vec::new())?;
    let mut next = 0;
    while next < lowering.blocks.len() {
        lowering.fill(next)?;
        next += 1;
    }
    let code = lowering.lay_out(local_slots);
    lowering.instructions.clear();
    lowering.insts.clear();
    let Lowering { instructions, insts, stack, .. } = lowering;
    *SPARE.lock() = Some(Scratch { instructions, insts, block_insts: stack.insts });
    Ok(code)
}

/// The local variable slots in register order: each parameter's first, then the rest.
fn order_locals(method: &Source<'_>, max_locals: u16) -> Result<Vec<u16>, Fault> {
    let mut slots = Vec::with_capacity(max_locals.into());
    let mut second_halves = Vec::new();
    let mut next = 0;
    for kind in method.parameters {
        slots.push(next);
        second_halves.extend(kind.is_wide().then_some(next + 1));
        next += 1 + u16::from(kind.is_wide());
    }
    slots.extend(second_halves.into_iter().chain(next..max_locals));
    if next <= max_locals { Ok(slots) } else { Err("more parameters than locals") }
}

fn find_block_starts(bytecode: &crease_classfile::Code<'_>, instructions: &[(u16, Instruction<'_>)]) -> Vec<bool> {
    let mut starts = vec![false; bytecode.bytes.len()];
    let mut mark = |offset: u16| starts[usize::from(offset)] = true;
    for (_, instruction) in instructions {
        instruction.targets().for_each(&mut mark);
    }
    bytecode.handlers.iter().for_each(|handler| mark(handler.handler));
    starts
}

impl Lowering<'_> {
    /// The index of the block at `place`, which is entered with these kinds on the stack.
    fn block(&mut self, place: Place, stack: Vec<Kind>) -> Result<Pc, Fault> {
        if let Some(&known) = self.block_at.get(&place) {
            return if self.blocks[known as usize].stack == stack {
                Ok(known)
            } else {
                Err("paths meet with different stacks")
            };
        }
        if self.blocks.len() == MAX_BLOCKS {
            return Err("subroutines are nested too deeply");
        }
        self.block_at.insert(place, self.blocks.len() as Pc);
        self.blocks.push(Block { place, stack, insts: 0..0 });
        Ok(self.blocks.len() as Pc - 1)
    }

    /// As `block`, for a jump that takes the stack as it is.
    fn successor(&mut self, place: Place) -> Result<Pc, Fault> {
        self.block(place, self.stack.entries.iter().map(|entry| entry.kind()).collect())
    }

    fn jump(&mut self, place: Place) -> Result<(), Fault> {
        self.stack.settle(0)?;
        let target = self.successor(place)?;
        self.stack.insts.push(Inst::Goto { target });
        Ok(())
    }

    fn fill(&mut self, block: usize) -> Result<(), Fault> {
        let Place { context, offset } = self.blocks[block].place;
        self.stack.reset(&self.blocks[block].stack);
        let mut position = self
            .instructions
            .binary_search_by_key(&offset, |(offset, _)| *offset)
            .map_err(|_| "a jump into an instruction")?;
        let first = self.insts.len();
        loop {
            let (offset, instruction) = self.instructions[position];
            position += 1;
            let next = self.instructions.get(position).map(|(offset, _)| Place { context, offset: *offset });
            let next = next.ok_or("control runs off the end of the code");
            let emitted = self.stack.insts.len();
            self.translate(instruction, context, next)?;
            if self.stack.entries.len() > self.bytecode.max_stack.into() {
                return Err("operand stack overflow");
            }
            if !self.bytecode.handlers.is_empty() && self.stack.insts.iter().skip(emitted).any(Inst::can_throw) {
                for handler in
                    self.bytecode.handlers.iter().filter(|handler| (handler.start..handler.end).contains(&offset))
                {
                    self.block(Place { context, offset: handler.handler }, vec![Kind::Ref])?;
                }
            }
            let falls_through = self.stack.insts.last().is_none_or(Inst::falls_through);
            let is_branch = matches!(self.stack.insts.last(), Some(Inst::Branch { .. }));
            let ends_block = falls_through && (is_branch || self.starts_block[usize::from(next?.offset)]);
            if ends_block {
                self.jump(next?)?;
            }
            self.offsets.truncate(first + self.stack.insts.len());
            while self.offsets.len() < first + self.stack.insts.len() {
                self.offsets.push(offset);
            }
            if ends_block || !falls_through {
                break;
            }
        }
        self.insts.append(&mut self.stack.insts);
        self.blocks[block].insts = first..self.insts.len();
        Ok(())
    }

    fn lay_out(&mut self, local_slots: Vec<u16>) -> Code {
        let mut insts = Vec::with_capacity(self.insts.len());
        if let Some(lock) = self.lock {
            let this = Inst::Move { dst: lock, src: Reg { index: 0, kind: Kind::Ref } };
            insts.extend([
                if self.method.member.flags.contains(AccessFlags::STATIC) {
                    Inst::LoadOwnClass { dst: lock }
                } else {
                    this
                },
                Inst::MonitorEnter { object: lock },
            ]);
        }
        let body = insts.len() as Pc;
        let mut places = vec![Place { context: 0, offset: 0 }; insts.len()];
        places.reserve(self.insts.len());
        let mut order: Vec<usize> = (0..self.blocks.len()).collect();
        order.sort_by_key(|block| self.blocks[*block].place);
        let mut starts = vec![0; order.len()];
        for index in order {
            if insts.pop_if(|last| *last == Inst::Goto { target: index as Pc }).is_some() {
                places.pop();
            }
            let block = &self.blocks[index];
            starts[index] = insts.len() as Pc;
            for position in block.insts.clone() {
                insts.push(mem::replace(&mut self.insts[position], Inst::Return { value: None }));
                places.push(Place { offset: self.offsets[position], ..block.place });
            }
        }
        insts.iter_mut().for_each(|inst| retarget(inst, &starts));

        let mut handlers = Vec::new();
        for handler in &self.bytecode.handlers {
            for context in 0..=self.calls.len() {
                let pc_at = |offset| body.max(places.partition_point(|place| *place < Place { context, offset }) as Pc);
                let Some(&block) = self.block_at.get(&Place { context, offset: handler.handler }) else { continue };
                let start = pc_at(handler.start);
                let end = pc_at(handler.end);
                let exception = self.stack.temporary(0, Kind::Ref);
                handlers.push(Handler {
                    start,
                    end,
                    target: starts[block as usize],
                    catch_type: handler.catch_type,
                    exception,
                });
            }
        }
        let mut offsets: Vec<u16> = places.iter().map(|place| place.offset).collect();
        if let Some(lock) = self.lock.filter(|_| insts[body as usize..].iter().any(Inst::can_throw)) {
            let end = insts.len() as Pc;
            let exception = self.stack.temporary(0, Kind::Ref);
            handlers.push(Handler { start: body, end, target: end, catch_type: None, exception });
            insts.extend([Inst::MonitorExit { object: lock }, Inst::Throw { exception }]);
            offsets.resize(insts.len(), 0);
        }
        Code {
            insts: insts.into(),
            handlers: handlers.into(),
            register_count: self.stack.register_count,
            bytecode_size: self.bytecode.bytes.len() as u16,
            offsets: offsets.into(),
            local_slots: local_slots.into(),
            liveness: Default::default(),
            retention: Default::default(),
            locks: Default::default(),
            references: Default::default(),
        }
    }
}

fn retarget(inst: &mut Inst, starts: &[Pc]) {
    let resolve = |target: &mut Pc| *target = starts[*target as usize];
    match inst {
        Inst::Goto { target } | Inst::Branch { target, .. } => resolve(target),
        Inst::Switch { cases, default, .. } => {
            cases.iter_mut().map(|(_, target)| target).chain([default]).for_each(resolve)
        }
        _ => {}
    }
}
