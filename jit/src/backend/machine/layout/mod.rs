//! Lays the blocks out as bytes, with the shortest jumps and with small loops in the fewest cache lines.
//!
//! | file | job |
//! |---|---|
//! | `order` | chooses the order of the blocks |
//! | `items` | turns them into one list of labels, instructions and jumps |
//! | `placement` | gives each item its offset, and each jump its size |
//! | `encode` | writes the bytes |

mod encode;
mod items;
mod order;
mod placement;

use anyhow::Result;

use super::{Function, Input, Steps};
pub(super) use order::arrange;

const CACHE_LINE: u32 = 64;

/// Code that expects to start on a cache line.
#[derive(Default)]
pub(in crate::backend) struct Assembled {
    pub bytes: Vec<u8>,
    /// Each instruction's offset, and Cranelift's offset of what it came from.
    pub instructions: Vec<(u32, u32)>,
    /// The same for each call, by its return address.
    pub calls: Vec<(u32, u32)>,
    /// Each instruction that may fault on null, and where to go on then.
    pub faults: Vec<(u32, u32)>,
    /// How many bytes the frame has beyond Cranelift's.
    pub frame_growth: u32,
    pub has_aligned_loop: bool,
    pub has_padded_jump: bool,
}

pub(super) fn assemble(function: &Function, input: &Input, enabled: Steps) -> Result<Assembled> {
    let mut items = items::list(function, enabled.layout)?;
    let placement = placement::place(&mut items, function.blocks.len(), enabled.jump_padding);
    encode::encode(&items, &placement, function, input)
}
