//! `CRC32`, and the blocks of the SHA digests.

use crease_classfile::BasicType;
use crease_vm::compiler::LeafCall;

use super::Call;
use crate::ir::{Effect, Op, Place, Type};
use crate::passes::walk::{Rewrite, Walk};

pub(super) fn crc32(call: &Call) -> Option<Rewrite> {
    match (call.name, call.method.descriptor()) {
        ("update", "(II)I") => call.becomes(Op::Leaf(LeafCall::Crc32Byte, Effect::None)),
        ("updateBytes0", "(I[BII)I") => call.becomes(Op::Leaf(LeafCall::Crc32, Effect::Reads)),
        _ => None,
    }
}

/// The leaf function takes the digest's state in place of the digest.
pub(super) fn compress(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let state = call.method.class().fields().iter().find(|field| field.name() == "state")?;
    let (function, word) = match (call.method.class().name(), state.descriptor()) {
        ("sun/security/provider/SHA", "[I") => (LeafCall::Sha1, BasicType::Int),
        ("sun/security/provider/SHA2", "[I") => (LeafCall::Sha256, BasicType::Int),
        ("sun/security/provider/SHA5", "[J") => (LeafCall::Sha512, BasicType::Long),
        _ => return None,
    };
    let mut args = call.args.clone();
    args[0] = walk.emit(Op::Load(Place::Field(state)), Type::Ref, &[args[0]]);
    Call { args, ..*call }.tries(walk, function, Effect::Writes(word))
}
