//! Lays out a control-flow graph for the page to draw.

use crease_jit::watch::Step;
use dagre::graph::{Graph, GraphOptions};
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, Ranker};
use serde::Serialize;

const BLOCK_WIDTH: f64 = 104.0;
const BLOCK_HEIGHT: f64 = 36.0;
const GAP: f64 = 22.0;
/// Layout takes more than linear time, and nobody could read the drawing.
const MOST_BLOCKS: usize = 1000;
/// Beyond this, blocks are given their rows by a quicker and cruder method.
const MOST_BLOCKS_RANKED_BEST: usize = 100;

/// Coordinates are whole pixels.
#[derive(Serialize)]
pub struct Layout {
    size: [i32; 2],
    /// The least x and y. An edge may pass to the left of every block.
    origin: [i32; 2],
    /// Each block's left, top, width and height.
    boxes: Vec<[i32; 4]>,
    edges: Vec<Edge>,
}

#[derive(Serialize)]
struct Edge {
    from: usize,
    to: usize,
    points: Vec<[i32; 2]>,
}

/// Each block's successors, which are all that a layout depends on.
pub fn shape(step: &Step) -> Vec<&[usize]> {
    step.blocks.iter().map(|block| &block.successors[..]).collect()
}

pub fn lay_out(shape: &[&[usize]]) -> Option<Layout> {
    if shape.len() > MOST_BLOCKS {
        return None;
    }
    let mut graph = Graph::with_options(GraphOptions { directed: true, multigraph: true, compound: true });
    for block in 0..shape.len() {
        let label = NodeLabel { width: BLOCK_WIDTH, height: BLOCK_HEIGHT, ..NodeLabel::default() };
        graph.set_node(block.to_string(), Some(label));
    }
    let pairs = || shape.iter().enumerate().flat_map(|(from, successors)| successors.iter().map(move |&to| (from, to)));
    for (from, to) in pairs().filter(|(from, to)| from != to) {
        graph.set_edge(from.to_string(), to.to_string(), Some(EdgeLabel::default()), None);
    }
    let ranker = if shape.len() > MOST_BLOCKS_RANKED_BEST { Ranker::LongestPath } else { Ranker::NetworkSimplex };
    let options = LayoutOptions {
        ranker,
        nodesep: GAP * 1.5,
        ranksep: GAP * 1.5,
        marginx: GAP,
        marginy: GAP,
        ..LayoutOptions::default()
    };
    dagre::layout(&mut graph, Some(options));

    let frame = |block: usize| {
        let node = graph.node(&block.to_string())?;
        Some([node.x? - BLOCK_WIDTH / 2.0, node.y? - BLOCK_HEIGHT / 2.0, BLOCK_WIDTH, BLOCK_HEIGHT].map(|it| it as i32))
    };
    let boxes: Vec<[i32; 4]> = (0..shape.len()).map(frame).collect::<Option<_>>()?;
    let edge = |(from, to): (usize, usize)| {
        let points = if from == to {
            let ([left, top, width, height], reach) = (boxes[from], GAP as i32);
            [[0, 3], [reach, 4], [reach, 0], [0, 1]].map(|[x, y]| [left + width + x, top + height * y / 4]).to_vec()
        } else {
            let points = &graph.edge(&from.to_string(), &to.to_string(), None)?.points;
            points.iter().map(|point| [point.x as i32, point.y as i32]).collect()
        };
        Some(Edge { from, to, points })
    };
    let edges: Vec<Edge> = pairs().map(edge).collect::<Option<_>>()?;
    let corners = boxes.iter().map(|[left, top, width, height]| [left + width, top + height]);
    let points = corners.chain(edges.iter().flat_map(|edge| edge.points.iter().copied()));
    let least = points.clone().map(|[x, _]| x - GAP as i32).min()?.min(0);
    let size = points.fold([0, 0], |[width, height], [x, y]| [width.max(x - least), height.max(y)]);
    Some(Layout { size: size.map(|it| it + GAP as i32), origin: [least, 0], boxes, edges })
}
