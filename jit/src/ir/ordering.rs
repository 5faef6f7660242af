//! Memory ordering, as the Java memory model asks for it on any processor.
//!
//! Each access says how it is ordered, and [`Op::fences`] spells that out as the fences around it. The back end
//! emits only those that its processor needs.

use super::{LeafCall, Op};

/// How a load or store is ordered. The names are those of `VarHandle`'s access modes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Order {
    Plain,
    /// A store to a final instance field. It is visible before any later store that publishes the object (JLS 17.5).
    Final,
    /// It really happens, in program order, but promises nothing of other addresses.
    Opaque,
    Acquire,
    Release,
    Volatile,
}

impl Order {
    /// Whether the optimiser may treat the access as if there were one thread. That holds of [`Order::Final`], since
    /// no pass moves a store to a field past another store.
    pub fn is_plain(self) -> bool {
        matches!(self, Order::Plain | Order::Final)
    }
}

/// What the processor may not reorder across a point. The optimiser moves no access across any of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fence {
    /// Earlier loads with later loads and stores.
    Acquire,
    /// Earlier loads and stores with later stores.
    Release,
    /// Earlier stores with later stores.
    StoreStore,
    /// Any earlier access with any later one.
    Full,
}

#[derive(Default)]
pub(crate) struct Fences {
    pub before: Option<Fence>,
    pub after: Option<Fence>,
}

impl Op {
    /// The fences that belong around this operation. Atomic updates and the lock operations have none here: each is
    /// ordered in itself, as a volatile access is.
    pub fn fences(self) -> Fences {
        let after = |fence| Fences { before: None, after: Some(fence) };
        match self {
            Op::Fence(fence) => after(fence),
            Op::Load(_, Order::Acquire | Order::Volatile) => after(Fence::Acquire),
            Op::Store(_, Order::Final) => after(Fence::StoreStore),
            Op::Store(_, Order::Release) => Fences { before: Some(Fence::Release), after: None },
            Op::Store(_, Order::Volatile) => Fences { before: Some(Fence::Release), after: Some(Fence::Full) },
            // A thread that gets a new object through a race must still find its class and length.
            Op::New(_) | Op::NewArray(_) => after(Fence::StoreStore),
            Op::Leaf(LeafCall::Clone | LeafCall::NewArray | LeafCall::NewMatrix | LeafCall::BigMultiply, _) => {
                after(Fence::StoreStore)
            }
            _ => Fences::default(),
        }
    }
}
