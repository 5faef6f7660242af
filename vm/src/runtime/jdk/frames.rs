//! How `StackWalker` asks for frames, and the objects that it takes them in. Each JDK does both in its own way.

use std::ops::Range;

use super::known::known;
use super::{KnownClass, KnownField, Reference, Release, release, strings};
use crate::heap::{Handle, Value};
use crate::layout::Obj;
use crate::runtime::class::Method;
use crate::runtime::thread::Thread;
use crate::runtime::{Result, invoke};

static RESOLVED_METHOD: KnownClass = KnownClass::new("java/lang/invoke/ResolvedMethodName");

known! {
    FRAME_MEMBER_NAME: Reference = "java/lang/StackFrameInfo" "memberName";
    FRAME_MONITORS: Reference = "java/lang/LiveStackFrameInfo" "monitors";
    FRAME_OFFSET: i32 = "java/lang/StackFrameInfo" "bci";

    // From JDK 25 on.
    FRAME_CLASS_OR_METHOD: Reference = "java/lang/ClassFrameInfo" "classOrMemberName";
    FRAME_FLAGS: u32 = "java/lang/ClassFrameInfo" "flags";
    FRAME_NAME: Reference = "java/lang/StackFrameInfo" "name";
    FRAME_TYPE: Reference = "java/lang/StackFrameInfo" "type";
    RESOLVED_CLASS: Reference = "java/lang/invoke/ResolvedMethodName" "vmholder";
    RESOLVED_TARGET: u32 = "java/lang/invoke/ResolvedMethodName" "<target>";
}

/// The bits of [`FRAME_FLAGS`] that the JDK keeps for itself.
const WALKER_FLAGS: u32 = 0xff00_0000;

/// Which frames a walk wants.
#[derive(Default)]
pub(crate) struct Extent<'s> {
    /// It ends with the innermost continuation of this scope.
    pub(crate) scope: Option<Handle<'s>>,
    /// Those of this continuation, and not the current thread's.
    pub(crate) continuation: Option<Handle<'s>>,
}

impl<'s> Extent<'s> {
    /// From the arguments of `callStackWalk`. JDK 17 has neither.
    pub(crate) fn requested_by(args: &[Value<'s>]) -> Extent<'s> {
        match *args {
            [_, _, _, Value::Ref(scope), Value::Ref(continuation), ..] => Extent { scope, continuation },
            _ => Extent::default(),
        }
    }
}

/// The part of a buffer that a walk wants filled.
pub(crate) struct Batch<'s> {
    buffer: Handle<'s>,
    pub(crate) positions: Range<i32>,
}

impl<'s> Batch<'s> {
    /// From the arguments of `callStackWalk` or `fetchStackFrames`, which both end alike.
    pub(crate) fn requested_by(args: &[Value<'s>]) -> Batch<'s> {
        let &[.., Value::Int(size), Value::Int(start), Value::Ref(Some(buffer))] = args else {
            unreachable!("wrong arguments for a stack walk")
        };
        Batch { buffer, positions: start..if release() < Release::Java25 { start + size } else { size } }
    }

    /// What `fetchStackFrames` returns once the buffer is filled up to `end`.
    pub(crate) fn outcome(&self, end: i32) -> i32 {
        if release() < Release::Java25 { end } else { end - self.positions.start }
    }

    /// The last three arguments of `doStackWalk`.
    pub(crate) fn first_outcome(&self, end: i32) -> [Value<'static>; 3] {
        let Range { start, end: limit } = self.positions;
        [if release() < Release::Java25 { limit } else { end } - start, start, end].map(Value::Int)
    }

    /// Reports a frame to a walk that wants only classes.
    pub(crate) fn put_class(&self, thread: &Thread, position: i32, method: &'static Method) {
        let mirror = method.class().mirror().get(thread);
        match release() {
            Release::Java25 => set_member(self.frame(thread, position), mirror, method),
            _ => self.buffer.get(thread).set_element(position as u32, Some(mirror)),
        }
    }

    pub(crate) fn put(&self, thread: &mut Thread, position: i32, method: &'static Method, offset: u16) -> Result<()> {
        FRAME_OFFSET.set(self.frame(thread, position), offset.into());
        if release() < Release::Java25 {
            let member_name = FRAME_MEMBER_NAME.get(self.frame(thread, position)).expect("set by the constructor");
            invoke::init_method_name(thread, thread.handle(member_name), method);
            return Ok(());
        }
        let class = RESOLVED_METHOD.load(thread)?;
        let resolved = thread.new_instance(class)?.get(thread);
        RESOLVED_CLASS.set(resolved, Some(method.class().mirror().get(thread)));
        RESOLVED_TARGET.set(resolved, method.address());
        set_member(self.frame(thread, position), resolved, method);
        Ok(())
    }

    /// For a walk of live frames.
    pub(crate) fn put_monitors(&self, thread: &Thread, position: i32, monitors: Handle) {
        FRAME_MONITORS.set(self.frame(thread, position), Some(monitors.get(thread)));
    }

    fn frame<'t>(&self, thread: &'t Thread, position: i32) -> Obj<'t> {
        self.buffer.get(thread).element(position as u32).expect("the JDK fills the buffer")
    }
}

fn set_member(frame: Obj<'_>, member: Obj<'_>, method: &Method) {
    FRAME_CLASS_OR_METHOD.set(frame, Some(member));
    FRAME_FLAGS.set(frame, FRAME_FLAGS.get(frame) & WALKER_FLAGS | invoke::frame_flags(method));
}

/// The method and the bytecode offset of a `StackFrameInfo`.
pub(crate) fn read(frame: Obj<'_>) -> Option<(&'static Method, u16)> {
    let method = match release() {
        // SAFETY: only `Batch::put` makes these objects, with the address of a method.
        Release::Java25 => unsafe { Method::at(RESOLVED_TARGET.get(FRAME_CLASS_OR_METHOD.get(frame)?)) },
        _ => invoke::method_of(FRAME_MEMBER_NAME.get(frame)?)?,
    };
    Some((method, FRAME_OFFSET.get(frame) as u16))
}

/// Gives a `StackFrameInfo` of JDK 25 its method's name and descriptor, where it lacks them.
pub(crate) fn expand(thread: &Thread, frame: Obj<'_>, method: &Method) {
    for (field, text) in [(&FRAME_NAME, method.name()), (&FRAME_TYPE, method.descriptor())] {
        if field.get(frame).is_none() {
            field.set(frame, Some(strings::name(thread, text).get(thread)));
        }
    }
}
