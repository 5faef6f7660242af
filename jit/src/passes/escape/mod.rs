//! Replaces an object that does not escape with variables for its fields, and drops its locks.
//!
//! ```text
//! v1 = new Point                 v3 = v0 + 1
//! store v1.x = v0
//! v2 = load v1.x
//! v3 = v2 + 1
//! ```
//!
//! [`replace`] takes an object away on all paths or on none. So two steps go first, each of which rewrites the graph
//! until fewer objects escape: [`merges`] and [`partial`]. An object that is stored in another escapes, until a round
//! has removed that other, or can remove both: see [`nests`].

mod analysis;
mod merges;
mod nests;
mod partial;
mod replace;

use super::{Context, PassId, dead_code};
use crate::ir::{Block, Flow, Graph};
use analysis::Survey;
pub(super) use merges::Splits;

/// Says whether it changed the graph.
type Step = fn(&mut Graph, &mut Context, &Flow<Block>, &Survey) -> bool;

/// Each with the number of times that one round may take it.
const STEPS: [(PassId, Step, usize); 2] =
    [(PassId::SplitMerges, merges::split, 4), (PassId::PartialEscape, partial::sink, 1)];

pub(super) fn round(graph: &mut Graph, context: &mut Context) -> bool {
    let mut flow = graph.flow();
    let Some(mut survey) = Survey::of(graph, &flow) else { return false };
    let mut changed = false;
    for (pass, step, times) in STEPS {
        for _ in 0..times {
            if !context.is_enabled(pass) || !step(graph, context, &flow, &survey) {
                break;
            }
            context.note_fired(pass);
            dead_code::run(graph, context);
            flow = graph.flow();
            let Some(fresh) = Survey::of(graph, &flow) else { return true };
            survey = fresh;
            changed = true;
        }
    }
    let analysis = analysis::analyse(graph, &flow, &survey);
    if analysis.removable.values().any(Option::is_some) {
        replace::run(graph, context, &flow, &analysis);
        return true;
    }
    for &(object, user) in analysis.escapes.iter().filter(|_| !changed) {
        context.missed(PassId::Escape, "scalars", graph[object].pos, || {
            format!("`{}` not removed: it escapes by `{}`", graph.describe(object), graph.describe(user))
        });
    }
    changed
}
