//! Samples: one stack as the signal's handler notes it, and the tree of them all.
#![forbid(unsafe_code)]

use arrayvec::ArrayVec;
use rustc_hash::FxHashMap;

use super::Allocation;
use crate::runtime::class::{self, Method};
use crate::runtime::vm;

/// What a thread was running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Activity {
    Compiled,
    /// A function of the VM's that compiled code calls in place of a method, such as `System.arraycopy`.
    Intrinsics,
    Interpreter,
    /// A native method, or a function that is called through a downcall handle.
    Native,
    /// Taking memory for new objects from the heap, and clearing it.
    Allocation,
    Collector,
    Compiler,
    /// Reading, defining and verifying classes, but for what a loader does in Java.
    ClassLoading,
    /// Going to sleep and waking up, for a lock or in `wait`, `park` or `sleep`.
    Blocking,
    /// Whatever else the VM does for compiled code.
    Vm,
}

/// One physical frame. Offsets count from the lowest address of compiled code.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Entry {
    /// An interpreted or native method, by what ought to be its address.
    Method(u32),
    /// Compiled code, by the offset that its callee returns to.
    Call(u32),
}

/// The offset at which compiled code was interrupted, and those that the two top words of the stack hold, if any.
type Interruption = (u32, [Option<u32>; 2]);

pub(super) struct Sample {
    /// How many periods of the timer it stands for.
    periods: u32,
    pub(super) activity: Activity,
    pub(super) interrupted: Option<Interruption>,
    /// Youngest first.
    entries: ArrayVec<Entry, { Sample::CAPACITY }>,
    /// Whether older frames were left out.
    pub(super) is_cut: bool,
}

impl Sample {
    pub(super) const CAPACITY: usize = 1000;

    pub(super) fn new(activity: Activity, periods: u32) -> Sample {
        Sample { periods, activity, interrupted: None, entries: ArrayVec::new(), is_cut: false }
    }

    pub(super) fn push(&mut self, entry: Entry) {
        self.is_cut |= self.entries.try_push(entry).is_err();
    }

    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum RawStep {
    Cut,
    Frame(Entry),
    Interrupted(Interruption),
    Activity(Activity),
}

/// Stacks that start alike share their nodes, so a long run takes little more room than a short one.
#[derive(Default)]
pub(super) struct Tree {
    nodes: Vec<Node<RawStep>>,
    children: FxHashMap<(Option<u32>, RawStep), u32>,
}

impl Tree {
    pub(super) fn add(&mut self, sample: &Sample) {
        let cut = sample.is_cut.then_some(RawStep::Cut);
        let frames = sample.entries.iter().rev().map(|&entry| RawStep::Frame(entry));
        let tip = sample.interrupted.map_or(RawStep::Activity(sample.activity), RawStep::Interrupted);
        let mut parent = None;
        for step in cut.into_iter().chain(frames).chain([tip]) {
            let index = *self.children.entry((parent, step)).or_insert_with(|| {
                self.nodes.push(Node { parent, step, samples: 0 });
                self.nodes.len() as u32 - 1
            });
            self.nodes[index as usize].samples += sample.periods;
            parent = Some(index);
        }
    }

    pub(super) fn instructions(&self) -> Instructions {
        let start = vm().code.extent().start;
        let mut instructions = Instructions::default();
        for node in &self.nodes {
            if node.parent.is_none() {
                instructions.all_samples += node.samples;
            }
            if let RawStep::Interrupted((offset, _)) = node.step {
                *instructions.samples.entry(start + offset as usize).or_default() += node.samples;
            }
        }
        instructions
    }

    /// Leaves it empty.
    pub(super) fn take_nodes(&mut self) -> Vec<Node<RawStep>> {
        std::mem::take(self).nodes
    }
}

/// The samples in compiled code, without their stacks.
#[derive(Clone, Default)]
pub struct Instructions {
    /// By address.
    pub samples: FxHashMap<usize, u32>,
    /// With those outside compiled code.
    pub all_samples: u32,
}

impl Instructions {
    pub fn since(mut self, earlier: &Instructions) -> Instructions {
        self.all_samples -= earlier.all_samples;
        for (address, samples) in &mut self.samples {
            *samples -= earlier.samples.get(address).unwrap_or(&0);
        }
        self.samples.retain(|_, samples| *samples > 0);
        self
    }
}

pub struct Recording {
    /// Each after its parent.
    pub nodes: Vec<Node>,
    pub allocations: Vec<Allocation>,
}

pub struct Node<S = Step> {
    pub parent: Option<u32>,
    pub step: S,
    /// With those of its children.
    pub samples: u32,
}

/// A stack is a path through the tree, from its oldest frame. It ends in one of the last two kinds.
#[derive(Clone, Copy)]
pub enum Step {
    /// The older frames of a very deep stack.
    Cut,
    /// An interpreted or native method. `None` for one that the VM has made up, and that no class declares.
    Method(Option<&'static Method>),
    /// Compiled code that a callee will return to at this address.
    Call(usize),
    /// Compiled code that was about to run the instruction at `address`. Until it has made its frame, its own call is
    /// missing from the path, and is the top word of the stack or the next.
    Interrupted {
        address: usize,
        stack_top: [Option<usize>; 2],
    },
    Activity(Activity),
}

impl Recording {
    pub(super) fn new(nodes: Vec<Node<RawStep>>, allocations: Vec<Allocation>) -> Recording {
        let classes = if nodes.is_empty() { Vec::new() } else { class::all_classes() };
        let all_methods = classes.iter().flat_map(|class| class.methods());
        let methods: FxHashMap<u32, &'static Method> = all_methods.map(|method| (method.address(), method)).collect();
        let start = vm().code.extent().start;
        let address = |offset: u32| start + offset as usize;
        let step = |raw: RawStep| match raw {
            RawStep::Cut => Step::Cut,
            RawStep::Frame(Entry::Method(method)) => Step::Method(methods.get(&method).copied()),
            RawStep::Frame(Entry::Call(offset)) => Step::Call(address(offset)),
            RawStep::Interrupted((offset, stack_top)) => {
                Step::Interrupted { address: address(offset), stack_top: stack_top.map(|word| word.map(address)) }
            }
            RawStep::Activity(activity) => Step::Activity(activity),
        };
        let node = |raw: Node<RawStep>| Node { parent: raw.parent, step: step(raw.step), samples: raw.samples };
        Recording { nodes: nodes.into_iter().map(node).collect(), allocations }
    }
}
