//! `java.lang.StackWalker`, which takes frames in batches while the walk's own native frame stays on the stack.

use std::cell::RefCell;
use std::vec;

use super::convert::exports;
use super::{backtrace, missing};
use crate::class::Hints;
use crate::heap::{Handle, Value};
use crate::jdk::known_natives::{DO_STACK_WALK, FRAME_INFO_MEMBER_NAME, FRAME_INFO_OFFSET, walks_stacks};
use crate::thread::Thread;
use crate::thread::walk::JavaFrame;
use crate::{Error, Result, invoke};

/// The bits of a walk's mode.
const CLASSES_ONLY: i64 = 0x2;
const FINDING_CALLER: i64 = 0x4;
const SHOW_HIDDEN: i64 = 0x20;
const LIVE_FRAMES: i64 = 0x100;

thread_local! {
    /// What is left of each walk in progress. A walk's *anchor* is its position here, counted from 1.
    static WALKS: RefCell<Vec<vec::IntoIter<JavaFrame>>> = const { RefCell::new(Vec::new()) };
}

exports! {
    JVM_CallStackWalk(walker, mode, skip, count, start, buffer) = walk;
    JVM_MoreStackWalk([walker] mode, anchor, count, start, buffer) = next_batch;
    JVM_InitStackTraceElement(element, frame) = describe;
}

fn walk(
    thread: &mut Thread,
    walker: Handle,
    mode: i64,
    skip: i32,
    count: i32,
    start: i32,
    buffer: Handle,
) -> Result<Value> {
    if mode & LIVE_FRAMES != 0 {
        return Err(missing::unsupported(thread, "walking frames' locals and operands"));
    }
    let is_shown = |frame: &JavaFrame| mode & SHOW_HIDDEN != 0 || !frame.method.hints().contains(Hints::HIDDEN);
    let frames = thread.frames().skip_while(|frame| walks_stacks(frame.method.class()));
    let frames: Vec<_> = frames.skip(skip as usize).filter(is_shown).collect();
    if let Some(JavaFrame { method, .. }) = frames.first()
        && mode & FINDING_CALLER != 0
        && method.hints().contains(Hints::CALLER_SENSITIVE)
    {
        let message = format!("StackWalker::getCallerClass called from @CallerSensitive '{method}' method");
        return Err(thread.throw(Error::UnsupportedOperation, message));
    }
    let anchor = WALKS.with_borrow_mut(|walks| {
        walks.push(frames.into_iter());
        walks.len() as i64
    });
    let result = next_batch(thread, mode, anchor, count, start, buffer).and_then(|end| {
        DO_STACK_WALK.call(thread, &[walker.into(), anchor.into(), skip.into(), count.into(), start.into(), end.into()])
    });
    WALKS.with_borrow_mut(Vec::pop);
    result
}

/// Fills the buffer from `start` on, and returns where it stopped.
fn next_batch(thread: &mut Thread, mode: i64, anchor: i64, count: i32, start: i32, buffer: Handle) -> Result<i32> {
    for position in start..start + count {
        let next = WALKS.with_borrow_mut(|walks| walks.get_mut(anchor as usize - 1)?.next());
        let Some(frame) = next else { return Ok(position) };
        if mode & CLASSES_ONLY != 0 {
            buffer.get(thread).set_element(position as u32, Some(frame.method.class().mirror_object()));
            continue;
        }
        let info = buffer.get(thread).element(position as u32).expect("the JDK fills the buffer");
        FRAME_INFO_OFFSET.set(info, backtrace::bytecode_offset(&frame).into());
        let member_name = thread.handle(FRAME_INFO_MEMBER_NAME.get(info).expect("set by the constructor"));
        invoke::init_method_name(thread, member_name, frame.method);
    }
    Ok(start + count)
}

fn describe(thread: &mut Thread, element: Handle, info: Handle) -> Result<()> {
    let offset = FRAME_INFO_OFFSET.get(info.get(thread));
    let method = FRAME_INFO_MEMBER_NAME.get(info.get(thread)).and_then(invoke::method_of);
    let method = method.ok_or_else(|| thread.throw(Error::Internal, "the stack frame has no method"))?;
    backtrace::describe(thread, element, method, offset as u16);
    Ok(())
}
