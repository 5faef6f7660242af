//! `java.lang.StackWalker`, which takes frames in batches while the walk's own native frame stays on the stack.

use std::cell::RefCell;
use std::vec;

use super::convert::exports;
use super::{arrays, missing, stack_traces};
use crate::heap::{Handle, OwnedRoot, Value};
use crate::runtime::class::{Hints, Method, RustNative};
use crate::runtime::jdk::core;
use crate::runtime::jdk::frames::{self, Batch, Extent};
use crate::runtime::jdk::known_natives::{DO_STACK_WALK, reports_pinning, walks_stacks};
use crate::runtime::thread::survey::survey;
use crate::runtime::thread::walk::{JavaFrame, Link};
use crate::runtime::thread::{Thread, held_monitors};
use crate::runtime::{Error, Result, vm};

/// The bits of a walk's mode.
const CLASSES_ONLY: i64 = 0x2;
const FINDING_CALLER: i64 = 0x4;
const SHOW_HIDDEN: i64 = 0x20;
const LIVE_FRAMES: i64 = 0x100;

thread_local! {
    /// The walks in progress. A walk's *anchor* is its position here, counted from 1.
    static WALKS: RefCell<Vec<Walk>> = const { RefCell::new(Vec::new()) };
}

/// Most walks end after a few frames. So it reads few at first, and several times more when those run out.
struct Walk {
    /// The native method in whose frame each walk starts.
    start: &'static Method,
    /// The frame at which it ends, which has mounted a continuation; or null.
    end: Link,
    skipped: usize,
    shows_hidden: bool,
    /// How many frames it has tried to read.
    reach: usize,
    /// How many it has been asked for.
    given: usize,
    is_at_end: bool,
    unread: vec::IntoIter<JavaFrame>,
    /// They keep the classes of frozen frames loaded, since their continuation may end during the walk.
    tokens: Vec<OwnedRoot>,
}

impl Walk {
    const FIRST_REACH: usize = 16;

    /// The frames that it shows, each with its depth. `newer` is the number of walks that have started inside this one.
    fn frames(&self, thread: &Thread, newer: usize) -> impl Iterator<Item = (usize, JavaFrame)> {
        let mut frames = thread.frames_above(self.end).flat_map(|frame| frame.java_frames()).enumerate();
        frames.by_ref().filter(|(_, frame)| frame.method == self.start).nth(newer);
        let frames = frames.skip_while(|(_, frame)| walks_stacks(frame.method.class())).skip(self.skipped);
        frames.filter(|(_, frame)| self.shows(frame))
    }

    fn read_on(&mut self, thread: &Thread, newer: usize) {
        let frames = self.frames(thread, newer).map(|(_, frame)| frame);
        let wanted = Self::FIRST_REACH.max(3 * self.reach);
        self.unread = frames.skip(self.reach).take(wanted).collect::<Vec<_>>().into_iter();
        self.is_at_end = self.unread.len() < wanted;
        self.reach += wanted;
    }

    /// Goes on with the frames of a continuation that has yielded.
    fn read_frozen(&mut self, mut frames: Vec<JavaFrame>) {
        frames.retain(|frame| self.shows(frame));
        let tokens = frames.iter().filter_map(|frame| frame.method.class().unit().token());
        self.tokens.extend(tokens.map(|token| vm().heap.keep(token)));
        self.unread = frames.into_iter();
        self.is_at_end = true;
    }

    fn end(self, thread: &Thread) {
        self.tokens.into_iter().for_each(|token| vm().heap.release(thread, token));
    }

    fn shows(&self, frame: &JavaFrame) -> bool {
        self.shows_hidden || !frame.method.hints().contains(Hints::HIDDEN)
    }
}

exports! {
    JVM_InitStackTraceElement(element, frame) = describe;
    JVM_ExpandStackFrameInfo(frame) = expand;
}

/// The arguments of the first and the last begin with the walker and the mode. Their number and widths depend on the JDK.
pub(super) fn bound(class: &str, method: &str) -> Option<RustNative> {
    match (class, method) {
        ("java/lang/StackStreamFactory$AbstractStackWalker", "callStackWalk") => Some(|thread, args| {
            walk(
                thread,
                args[0],
                args[1].bits(thread) as i64,
                args[2].int(),
                Extent::requested_by(args),
                &Batch::requested_by(args),
            )
        }),
        ("java/lang/StackStreamFactory$AbstractStackWalker", "setContinuation") => Some(|thread, args| {
            let &[_, Value::Long(anchor), _, Value::Ref(Some(continuation))] = args else {
                unreachable!("wrong arguments for a stack walk")
            };
            let frames = survey(thread, |survey| survey.frozen_frames(continuation));
            WALKS.with_borrow_mut(|walks| walks[anchor as usize - 1].read_frozen(frames));
            Ok(Value::Void)
        }),
        ("java/lang/StackStreamFactory$AbstractStackWalker", "fetchStackFrames") => Some(|thread, args| {
            let ([mode, anchor], batch) =
                ([1, 2].map(|index| args[index].bits(thread) as i64), Batch::requested_by(args));
            fill(thread, mode, anchor, &batch).map(|end| batch.outcome(end).into())
        }),
        _ => None,
    }
}

fn walk<'s>(
    thread: &mut Thread<'s>,
    walker: Value,
    mode: i64,
    skip: i32,
    extent: Extent,
    batch: &Batch,
) -> Result<Value<'s>> {
    let shows_hidden = mode & SHOW_HIDDEN != 0 || (vm().options.traces.hidden_frames && mode & FINDING_CALLER == 0);
    let mut walk = Walk {
        start: thread.frames().next().expect("this native's own frame").method,
        end: thread.entry_of(extent.scope.map(|scope| scope.get(thread))),
        skipped: skip as usize,
        shows_hidden,
        reach: 0,
        given: 0,
        is_at_end: false,
        unread: vec::IntoIter::default(),
        tokens: Vec::new(),
    };
    match extent.continuation {
        Some(continuation) => walk.read_frozen(survey(thread, |survey| survey.frozen_frames(continuation))),
        None => walk.read_on(thread, 0),
    }
    let is_for_pinning =
        |walk: &Walk| walk.unread.as_slice().first().is_some_and(|frame| reports_pinning(frame.method));
    if mode & LIVE_FRAMES != 0 && !is_for_pinning(&walk) {
        return Err(missing::unsupported(thread, "walking frames' locals and operands"));
    }
    if let Some(JavaFrame { method, .. }) = walk.unread.as_slice().first()
        && mode & FINDING_CALLER != 0
        && method.hints().contains(Hints::CALLER_SENSITIVE)
    {
        let message = format!("StackWalker::getCallerClass called from @CallerSensitive '{method}' method");
        walk.end(thread);
        return Err(thread.throw(Error::UnsupportedOperation, message));
    }
    let anchor = WALKS.with_borrow_mut(|walks| {
        walks.push(walk);
        walks.len() as i64
    });
    let result = fill(thread, mode, anchor, batch).and_then(|end| {
        DO_STACK_WALK.call(thread, &[[walker, anchor.into(), skip.into()], batch.first_outcome(end)].concat())
    });
    WALKS.with_borrow_mut(Vec::pop).expect("it was pushed").end(thread);
    result
}

/// Returns the position at which it stopped.
fn fill(thread: &mut Thread, mode: i64, anchor: i64, batch: &Batch) -> Result<i32> {
    for position in batch.positions.clone() {
        match next_frame(thread, anchor as usize) {
            None => return Ok(position),
            Some(frame) if mode & CLASSES_ONLY != 0 => batch.put_class(thread, position, frame.method),
            Some(frame) => batch.put(thread, position, frame.method, stack_traces::bytecode_offset(&frame))?,
        }
        if mode & LIVE_FRAMES != 0 {
            let monitors = last_frames_monitors(thread, anchor as usize);
            let monitors = arrays::of_handles(thread, core().object, &monitors)?;
            batch.put_monitors(thread, position, monitors);
        }
    }
    Ok(batch.positions.end)
}

/// The objects that have been locked by the frame which the walk has just given.
fn last_frames_monitors<'s>(thread: &Thread<'s>, anchor: usize) -> Vec<Handle<'s>> {
    let depth = WALKS.with_borrow(|walks| {
        let walk = &walks[anchor - 1];
        walk.frames(thread, walks.len() - anchor).nth(walk.given - 1).map(|(depth, _)| depth)
    });
    let locks = held_monitors::in_frames(thread, thread.own_frames());
    locks.into_iter().filter(|(_, locker)| *locker == depth).map(|(object, _)| thread.handle(object)).collect()
}

fn next_frame(thread: &Thread, anchor: usize) -> Option<JavaFrame> {
    WALKS.with_borrow_mut(|walks| {
        let (walk, newer) = walks.get_mut(anchor - 1..)?.split_first_mut()?;
        if walk.unread.len() == 0 && !walk.is_at_end {
            walk.read_on(thread, newer.len());
        }
        walk.given += 1;
        walk.unread.next()
    })
}

fn read(thread: &mut Thread, frame: Handle) -> Result<(&'static Method, u16)> {
    frames::read(frame.get(thread)).ok_or_else(|| thread.throw(Error::Internal, "the stack frame has no method"))
}

fn describe(thread: &mut Thread, element: Handle, frame: Handle) -> Result<()> {
    read(thread, frame).map(|(method, offset)| stack_traces::describe(thread, element, method, offset))
}

fn expand(thread: &mut Thread, frame: Handle) -> Result<()> {
    read(thread, frame).map(|(method, _)| frames::expand(thread, frame.get(thread), method))
}
