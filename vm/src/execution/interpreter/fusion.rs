//! Fused instructions: a frequent opcode and a frequent successor share one handler, which saves a dispatch.
//!
//! Only the first word's handler changes. The second word stays whole, so it can still be jumped to, profiled or
//! stopped at.
#![forbid(unsafe_code)]

use super::dispatch::{Handler, pair};
use super::op::{self, Op, Operation};

macro_rules! fuse {
    (first: [$($first:ident)*] second: [$($second:ident)*]) => {
        const FIRSTS: &[Op] = &[$(Op::$first),*];
        const SECONDS: &[Op] = &[$(Op::$second),*];

        const fn pairs<const PROFILE: bool>() -> [[Handler; SECONDS.len()]; FIRSTS.len()] {
            const fn row<const PROFILE: bool, First: Operation>() -> [Handler; SECONDS.len()] {
                [$(pair::<PROFILE, First, op::$second>),*]
            }
            [$(row::<PROFILE, op::$first>()),*]
        }
    };
}

fuse! {
    first: [
        Nop Const Move GetInt GetStaticInt LoadInt ArrayLength PutInt PutReference CheckCast InstanceOf
        IntAdd IntAddImm IntAndImm IfIntEqImm IfIntNeImm IfIntGe
    ]
    second: [
        Const Move GetInt LoadInt ArrayLength PutInt PutReference IntAdd IntAddImm
        Goto IfIntEqImm IfIntNeImm IfIntEq IfIntNe IfIntGe Return ReturnVoid InvokeStatic InvokeDirect InvokeVirtual
    ]
}

pub(super) const HANDLER_COUNT: usize = Op::ALL.len() + FIRSTS.len() * SECONDS.len();

/// The handler of each opcode, and then of each pair.
pub(super) const fn handlers<const PROFILE: bool>() -> [Handler; HANDLER_COUNT] {
    let singles = Op::handlers::<PROFILE>();
    let pairs = pairs::<PROFILE>();
    let mut all = [singles[0]; HANDLER_COUNT];
    let (front, back) = all.split_at_mut(singles.len());
    front.copy_from_slice(&singles);
    back.copy_from_slice(pairs.as_flattened());
    all
}

/// By opcode, its position in `among`.
const fn places(among: &[Op]) -> [Option<u8>; Op::ALL.len()] {
    let (mut places, mut place) = ([None; Op::ALL.len()], 0);
    while place < among.len() {
        places[among[place] as usize] = Some(place as u8);
        place += 1;
    }
    places
}

#[inline]
pub(super) fn handler_index(op: Op, next: Option<Op>) -> u16 {
    static ROWS: [Option<u8>; Op::ALL.len()] = places(FIRSTS);
    static COLUMNS: [Option<u8>; Op::ALL.len()] = places(SECONDS);
    match (ROWS[op as usize], next.and_then(|next| COLUMNS[next as usize])) {
        (Some(row), Some(column)) => (Op::ALL.len() + usize::from(row) * SECONDS.len() + usize::from(column)) as u16,
        _ => op as u16,
    }
}

/// The opcode of a word that names this handler.
#[inline]
pub(super) fn first_op(handler_index: u16) -> Op {
    let index = usize::from(handler_index);
    index.checked_sub(Op::ALL.len()).map_or_else(|| Op::ALL[index], |pair| FIRSTS[pair / SECONDS.len()])
}
