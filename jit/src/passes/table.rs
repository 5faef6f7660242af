//! Every pass, in the order they run, and the reasons for that order.

use crease_classfile::ops::BinaryOp;

use super::walk::Fold;
use super::{
    Context, booleans, boxes, class_queries, coarsen, constants, dead_code, devirtualise, division, escape, hot_cases,
    inline, intrinsics, leaves, linkers, loops, range_tests, redundancy, rules, samples, select, simplify, stable,
    stores, threading, type_checks, vector_api, widen_checks,
};
use crate::ir::{Graph, Op, Value};
use Action::*;
use PassId as P;

/// One optimisation. Each can be switched off, and the code is still correct.
pub struct Pass {
    pub id: PassId,
    pub name: &'static str,
    pub description: &'static str,
    pub(super) action: Action,
}

pub(super) enum Action {
    /// One walk of the graph with this fold. The passes `with` it fold in the same walk, since each opens the way for
    /// the others. They go ahead of it, unless it is among them.
    Walk {
        fold: Fold,
        with: &'static [PassId],
    },
    Once(fn(&mut Graph, &mut Context)),
    /// Moves or copies code, and says whether it did. If so, the passes in `then` run again.
    Reshape {
        run: fn(&mut Graph, &mut Context) -> bool,
        then: &'static [PassId],
    },
    /// Says whether it changed the graph. If so, the passes in `then` run again, and then it does, `most`
    /// times. Dead code is removed before and after each round, so switching that off switches this off too.
    Rounds {
        round: fn(&mut Graph, &mut Context) -> bool,
        most: usize,
        then: &'static [PassId],
    },
    /// A choice that this other pass makes. It asks whether the step is enabled, and says when it has fired.
    StepOf(PassId),
    /// The same, in the back end.
    Machine,
}

/// What folds in one walk with inlining, in this order.
const WITH_INLINING: &[PassId] = &[
    P::Stable,
    P::Constants,
    P::ClassQueries,
    P::Intrinsics,
    P::VectorApi,
    P::Linkers,
    P::Unboxing,
    P::TypeChecks,
    P::Simplify,
    P::Devirtualise,
    P::Inline,
    P::Gvn,
    P::Loads,
];

/// What folds in one walk with `loads`, in this order.
const WITH_LOADS: &[PassId] = &[P::ClassQueries, P::TypeChecks, P::Simplify, P::Shifts, P::Gvn];

/// What may fold once an object's fields are plain values.
const AFTER_ESCAPE: &[PassId] = &[P::Inline, P::Booleans, P::Lookups, P::SmallArrays, P::Threading];

/// What tidies up after a loop pass.
const REFOLD: &[PassId] = &[P::Loads, P::DeadCode, P::DeadStores];

macro_rules! passes {
    ($($id:ident $name:literal $action:expr, $description:literal;)*) => {
        /// Names a row of [`PASSES`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum PassId {
            $($id,)*
        }

        /// In the order they run.
        pub static PASSES: &[Pass] = &[
            $(Pass { id: PassId::$id, name: $name, description: $description, action: $action },)*
        ];
    };
}

passes! {
    Constants "constants" Walk { fold: constants::fold, with: &[] },
        "embeds class and string literals, and the static finals of initialised classes";
    Stable "stable" Walk { fold: stable::fold, with: &[] },
        "embeds the trusted final fields and the @Stable fields and elements of constant objects";
    ClassQueries "class-queries" Walk { fold: class_queries::fold, with: &[] },
        "folds or inlines getClass, and Class.isPrimitive, isArray, isInterface, isInstance, isAssignableFrom and cast";
    Intrinsics "intrinsics" Walk { fold: intrinsics::fold, with: &[] },
        "replaces calls into Unsafe, Math, String, arraycopy, clone and their kin with instructions or leaf calls";
    VectorApi "vector-api" Walk { fold: vector_api::fold, with: &[] },
        "turns the Vector API's operations into operations on vectors, if vector-boxes is on too";
    Linkers "linkers" Walk { fold: linkers::fold, with: &[] },
        "calls the target of a constant method handle directly";
    Unboxing "unboxing" Walk { fold: boxes::unbox, with: &[] },
        "reads a value that has just been boxed from before the box";
    Inline "inline" Walk { fold: inline::fold, with: WITH_INLINING },
        "copies small and hot callees into their callers, folding as it goes";
    Devirtualise "devirtualise" Walk { fold: devirtualise::fold, with: &[] },
        "makes calls direct by the receiver's known class, the loaded classes or the profile";
    Booleans "booleans" Once(booleans::run),
        "turns a branch that only chooses 1 or 0 into the value of its condition";
    Lookups "lookups" Rounds { round: loops::lookups::peel, most: 12, then: &[P::Inline, P::Booleans] },
        "runs the first turns of a search in a constant table or a new list on their own, so that they fold";
    SmallArrays "small-arrays" Rounds { round: loops::flatten::over_new_arrays, most: 3, then: &[P::Inline, P::Booleans] },
        "replaces a loop over a small new array by its turns, so that the array may go";
    Threading "threading" Rounds { round: threading::round, most: 6, then: &[P::Inline, P::Booleans, P::Lookups] },
        "sends an edge past a merge, when what it brings decides the test there";
    Escape "escape" Rounds { round: escape::round, most: 6, then: AFTER_ESCAPE },
        "replaces an object, small array or box that does not escape with its fields, and drops its locks";
    SplitMerges "split-merges" StepOf(P::Escape),
        "copies the code after a merge, or a loop's first turn, for a new object that meets another there";
    PartialEscape "partial-escape" StepOf(P::Escape),
        "makes an object only on the rare paths on which it escapes";
    VectorClasses "vector-classes" Rounds { round: vector_api::classes::round, most: 3, then: &[P::Inline, P::Booleans] },
        "finds the class of each Vector API object that a loop carries, and guards it where it comes in";
    Boxes "boxes" Walk { fold: boxes::expand, with: WITH_INLINING },
        "inlines the boxing that escape analysis has left";
    VectorBoxes "vector-boxes" Reshape { run: vector_api::boxes::run, then: &[] },
        "keeps the Vector API's objects as vectors, and makes one only where it escapes";
    TypeChecks "type-checks" Walk { fold: type_checks::fold, with: &[] },
        "folds casts, instanceof and array-store checks from known types, and picks the cheapest test for the rest";
    Simplify "simplify" Walk { fold: simplify::fold, with: &[] },
        "folds constants, integer identities, and the checks and branches that ranges or earlier tests decide";
    Shifts "shifts" Walk { fold: rules::shifts, with: &[P::Simplify] },
        "idealizes shifts of shifts and of masks";
    Gvn "gvn" Walk { fold: redundancy::number_values, with: &[P::Simplify] },
        "reuses a value that has been computed already";
    Loads "loads" Walk { fold: redundancy::forward_loads, with: WITH_LOADS },
        "reuses a field or array element that has been loaded or stored already";
    DeadCode "dead-code" Once(dead_code::run),
        "removes unused values, and joins blocks";
    DeadStores "dead-stores" Once(stores::dead::run),
        "drops a store that is overwritten before anything could read it";
    HotCases "hot-cases" Once(hot_cases::run),
        "tests for a switch's usual cases before it jumps through a table";
    Select "select" Once(select::run),
        "chooses between integers without a jump, where the profile says that a branch is hard to predict";
    Flatten "flatten" Reshape { run: loops::flatten::run, then: REFOLD },
        "replaces a loop of a few known turns by those turns";
    Hoist "hoist" Reshape { run: loops::hoist::run, then: REFOLD },
        "moves loads, checks and arithmetic that do not change out of their loops";
    Peel "peel" Reshape { run: loops::peel::first_turn, then: REFOLD },
        "runs a loop's first turn on its own, so that its checks serve all later turns";
    Unswitch "unswitch" Reshape { run: loops::peel::unswitch, then: REFOLD },
        "copies a loop for each outcome of a branch that does not change";
    UnrollAndJam "unroll-and-jam" Reshape { run: loops::jam::run, then: REFOLD },
        "runs several turns of an outer loop in one pass of its inner loop";
    CountedLoops "counted-loops" Reshape { run: loops::split::run, then: REFOLD },
        "puts a fast copy before each counted inner loop, which polls only between strips of turns";
    RangeChecks "range-checks" StepOf(P::CountedLoops),
        "makes the range checks of a fast copy once, before it starts";
    SkipTurns "skip-turns" StepOf(P::CountedLoops),
        "goes straight to the last turn of a loop that only counts and sums";
    ShortLoops "short-loops" StepOf(P::CountedLoops),
        "makes the range checks of a loop of a few turns before it starts, and drops its poll";
    Vectorise "vectorise" StepOf(P::CountedLoops),
        "does several turns of a loop at once, on vectors";
    Unroll "unroll" StepOf(P::CountedLoops),
        "repeats the body of a fast copy";
    Division "division" Walk { fold: division::fold, with: &[P::Gvn] },
        "divides by a constant with a multiplication and shifts, and divides once for a quotient and its remainder";
    RangeTests "range-tests" Once(range_tests::run),
        "tests that a value is between two constants with one branch";
    WidenChecks "widen-checks" Once(widen_checks::run),
        "checks the lowest and highest of several neighbouring indices at once";
    ReloadLengths "reload-lengths" Once(loops::lengths::run),
        "loads an array's length for each range check, in a loop that is short of registers";
    Polls "polls" Once(loops::polls::run),
        "drops the poll of a short loop, and moves the others to the end of the turn";
    CoarsenLocks "coarsen-locks" Once(coarsen::run),
        "keeps a lock that is taken again straight after it is left";
    PackStores "pack-stores" Once(stores::pack::run),
        "computes and stores neighbouring elements as one vector, outside the loops that are vectorised";
    MergeStores "merge-stores" Once(stores::merge::run),
        "writes neighbouring bytes, chars or ints with one wide store";
    Fences "fences" Once(stores::fences::run),
        "drops the fence of a volatile store that another follows";
    SampleReceivers "sample-receivers" Once(samples::run),
        "watches the receivers of a dispatched call, to compile the method again if one class dominates there";
    FreshStores "fresh-stores" Once(stores::fresh::run),
        "drops the card marks, the fences and the stores of zero in an object that has just been made";
    ShareCards "share-cards" Once(stores::cards::run),
        "marks cards only for the outermost of several neighbouring stores of references";
    Leaves "leaves" Once(leaves::run),
        "drops the stack check of a small method that has no call and no loop";
    DirectCalls "direct-calls" Machine,
        "calls a compiled method at its address, which is patched when the method is compiled again";
    Peephole "peephole" Machine,
        "folds copies and loads into the machine instructions that use them";
    ImplicitNulls "implicit-nulls" Machine,
        "lets a page fault do the work of a guard against null";
    Frames "frames" Machine,
        "makes a stack frame only on the paths that use it";
    Layout "layout" Machine,
        "moves cold code out of line, tests loops at the bottom, and keeps small loops within cache lines";
    JumpPadding "jump-padding" Machine,
        "keeps jumps off 32-byte boundaries, on the processors that are slow there";
}

/// The nodes that a fold's own walk is for, unless that is any. A graph that has none is spared the walk.
pub(super) fn subject(pass: PassId, context: &Context) -> Option<fn(&Graph, Value) -> bool> {
    use BinaryOp::{Div, Mul, Rem, Shl, Shr, Ushr};
    let has_company = context.is_enabled(P::Inline) && context.is_enabled(P::Loads);
    Some(match pass {
        // These have folded with `inline`, and the last two will again with `loads`.
        P::Devirtualise | P::TypeChecks | P::Gvn if has_company => |_, _| false,
        // Each walk learns more about the values that a loop carries.
        P::Simplify if has_company => |graph, node| graph[node].op == Op::Poll,
        P::VectorApi => vector_api::is_operation,
        P::Boxes => |graph, node| graph.boxing(node).is_some(),
        P::Shifts => |graph, node| matches!(graph[node].op, Op::Binary(Shl | Shr | Ushr)),
        P::Division => |graph, node| graph[node].op.divides() || matches!(graph[node].op, Op::Binary(Mul | Div | Rem)),
        _ => return None,
    })
}

/// The first pass of each row must come before the second. A table that breaks a row does not compile.
#[rustfmt::skip]
const MUST_PRECEDE: &[(PassId, PassId, &str)] = &[
    (P::Intrinsics,   P::Inline,       "a call whose body has been inlined is no longer recognised"),
    (P::ClassQueries, P::Inline,       "a query whose body has been inlined is no longer recognised"),
    (P::Inline,       P::Escape,       "an object that is passed to a call escapes, even to its constructor"),
    (P::SmallArrays,  P::Escape,       "an array escapes where its index is not a constant"),
    (P::Threading,    P::Escape,       "a merge of null and a new object keeps the object"),
    (P::Escape,       P::Boxes,        "an inlined valueOf hides the box behind a choice of the cache or a new object"),
    (P::Boxes,        P::VectorBoxes,  "inlining may bring more vector objects, of which none may be left unmade"),
    (P::WidenChecks,  P::PackStores,   "a check between two stores keeps them apart"),
    (P::PackStores,   P::MergeStores,  "a wide store of a few bytes is no longer a neighbour of the others"),
    (P::Booleans,     P::Select,       "a test's own value is cheaper than a choice between 1 and 0"),
    (P::DeadCode,     P::Select,       "an arm must be one block that holds only what it needs"),
    (P::Select,       P::CountedLoops, "a choice is cheaper to vectorise than a branch"),
    (P::Flatten,      P::CountedLoops, "the loop around a flattened one becomes an inner loop"),
    (P::Hoist,        P::Peel,         "peeling is for the guards that could not be hoisted"),
    (P::Hoist,        P::Unswitch,     "a branch is seen to be fixed once its operands are outside the loop"),
    (P::Hoist,        P::CountedLoops, "a bound such as an array's length must be outside the loop"),
    (P::UnrollAndJam, P::CountedLoops, "it needs an outer loop with just one loop inside"),
    (P::CountedLoops, P::Division,     "an index is linear in the counter only while its product is a multiplication"),
    (P::Division,     P::RangeTests,   "the folds learn a value's range from its two tests, and not from the joined one"),
    (P::CountedLoops, P::Polls,        "loop passes find a loop, and its frame state, by the poll in its header"),
    (P::CountedLoops, P::WidenChecks,  "a widened check is no longer made at its own turn, which a fast copy needs"),
    (P::WidenChecks,  P::ReloadLengths, "checks are neighbours only while they share one length"),
    (P::ReloadLengths, P::Polls,       "it finds loops by their polls"),
    (P::WidenChecks,  P::MergeStores,  "a check between two stores keeps them apart"),
    (P::CountedLoops, P::MergeStores,  "a wide store no longer has the value of one turn"),
    (P::Division,     P::FreshStores,  "no node may be made, moved or copied once a store has lost its card mark"),
    (P::Polls,        P::FreshStores,  "a poll that moves could come between an allocation and its unmarked store"),
    (P::FreshStores,  P::ShareCards,   "a store must keep its card mark once its neighbours rely on it"),
    (P::Polls,        P::Leaves,       "a method whose loops need no poll can be a leaf"),
];

const _: () = {
    let mut row = 0;
    while row < MUST_PRECEDE.len() {
        let (first, second, reason) = MUST_PRECEDE[row];
        assert!((first as usize) < second as usize, "{}", reason);
        row += 1;
    }
};

impl PassId {
    pub(crate) fn pass(self) -> &'static Pass {
        &PASSES[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.pass().name
    }

    /// The pass that this is a step of, or else itself.
    pub(crate) fn host(self) -> PassId {
        if let StepOf(host) = self.pass().action { host } else { self }
    }
}

impl Pass {
    /// Not so for a step of another pass, or of the back end.
    pub fn has_own_ir(&self) -> bool {
        !matches!(self.action, StepOf(_) | Machine)
    }

    #[cfg(test)]
    pub(crate) fn is_in_back_end(&self) -> bool {
        matches!(self.action, Machine)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_folds_share_a_walk_and_only_earlier_passes_are_repeated() {
        for pass in PASSES {
            match pass.action {
                Walk { with, .. } => {
                    assert!(with.iter().all(|other| matches!(other.pass().action, Walk { .. })), "{}", pass.name)
                }
                Reshape { then, .. } | Rounds { then, .. } => {
                    assert!(then.iter().all(|&other| (other as usize) < pass.id as usize), "{}", pass.name)
                }
                _ => {}
            }
        }
    }
}
