// Lays out a control-flow graph on a grid. An edge to the next rank goes straight there. Any other runs in a lane
// between two columns, so it crosses no block. The edges into one block share their lane.

const BLOCK_WIDTH = 112;
const BLOCK_HEIGHT = 34;
const RANK_GAP = 26;
const COLUMN_GAP = 20;
const LANE_WIDTH = 6;
/** A large switch would otherwise be many screens wide. */
const MOST_COLUMNS = 6;

/**
 * @typedef {object} Edge
 * @property {number} from
 * @property {number} to
 * @property {boolean} isBack
 * @property {Lane | null} lane
 *
 * @typedef {object} Lane
 * @property {number} gutter It is to the left of the column of that number.
 * @property {number} top The rank above which it starts.
 * @property {number} bottom The rank above which it ends.
 * @property {number} slot Its place in the gutter.
 * @property {number} x
 *
 * @typedef {{width: number, height: number, corners: {x: number, y: number}[], edges: Edge[]}} Layout
 */

/**
 * @param {Block[]} blocks In reverse postorder, so that only an edge that closes a loop leads to an earlier one.
 * @returns {Layout}
 */
function layOut(blocks) {
  /** @type {Edge[]} */
  const edges = blocks.flatMap(({ successors }, from) =>
    [...new Set(successors)].map((to) => ({ from, to, isBack: to <= from, lane: null })));
  /** @type {number[][]} */
  const predecessors = blocks.map(() => []);
  edges.filter((edge) => !edge.isBack).forEach(({ from, to }) => predecessors[to].push(from));
  const ranks = chooseRanks(predecessors, edges.filter((edge) => edge.isBack));
  const columns = chooseColumns(blocks, predecessors, ranks);
  const gutters = fillGutters(makeLanes(edges, ranks, columns), greatest(columns) + 2);

  /** @type {number[]} */
  const lefts = [];
  let x = COLUMN_GAP / 2;
  for (const { lanes, slots } of gutters) {
    for (const lane of lanes) {
      lane.x = x + COLUMN_GAP / 2 + (lane.slot + 0.5) * LANE_WIDTH;
    }
    x += COLUMN_GAP + slots * LANE_WIDTH;
    lefts.push(x);
    x += BLOCK_WIDTH;
  }
  const top = (/** @type {number} */ rank) => RANK_GAP + rank * (BLOCK_HEIGHT + RANK_GAP);
  const corners = blocks.map((_, block) => ({ x: lefts[columns[block]], y: top(ranks[block]) }));
  return { width: x - BLOCK_WIDTH + COLUMN_GAP / 2, height: top(greatest(ranks) + 1), corners, edges };
}

/** @param {number[]} numbers */
function greatest(numbers) {
  return numbers.reduce((most, number) => Math.max(most, number), 0);
}

/**
 * A block goes in the first rank with room that is below its predecessors, and below any loop that it follows.
 * @param {number[][]} predecessors Each block's, along forward edges.
 * @param {Edge[]} backEdges
 */
function chooseRanks(predecessors, backEdges) {
  /** @type {number[]} */
  const ranks = [];
  /** @type {number[]} */
  const counts = [];
  predecessors.forEach((sources, block) => {
    const endedLoops = backEdges.filter(({ from }) => from < block);
    const loopsLeft = endedLoops.filter(({ from, to }) => sources.some((source) => to <= source && source <= from));
    const above = [...sources, ...loopsLeft.map(({ from }) => from)];
    let rank = greatest(above.map((other) => ranks[other] + 1));
    while (counts[rank] === MOST_COLUMNS) {
      rank++;
    }
    counts[rank] = (counts[rank] ?? 0) + 1;
    ranks.push(rank);
  });
  return ranks;
}

/**
 * A block goes under its leftmost predecessor, or in the next free column. The warm block with most code after it
 * goes first, so that the main path is a straight line.
 * @param {Block[]} blocks
 * @param {number[][]} predecessors
 * @param {number[]} ranks
 */
function chooseColumns(blocks, predecessors, ranks) {
  const lengths = blocks.map(() => 0);
  for (let block = blocks.length - 1; block >= 0; block--) {
    predecessors[block].forEach((from) => (lengths[from] = Math.max(lengths[from], lengths[block] + 1)));
  }
  /** @type {number[][]} */
  const byRank = Array.from({ length: greatest(ranks) + 1 }, () => []);
  ranks.forEach((rank, block) => byRank[rank].push(block));

  const columns = blocks.map(() => 0);
  const coldness = (/** @type {number} */ block) => Number(blocks[block].isCold);
  for (const rank of byRank) {
    for (const block of rank) {
      const above = predecessors[block].map((from) => columns[from]);
      columns[block] = above.reduce((least, column) => Math.min(least, column), above[0] ?? 0);
    }
    rank.sort((one, other) =>
      columns[one] - columns[other] || coldness(one) - coldness(other) || lengths[other] - lengths[one]);
    let free = 0;
    rank.forEach((block, position) => {
      columns[block] = clamp(columns[block], free, MOST_COLUMNS - (rank.length - position));
      free = columns[block] + 1;
    });
  }
  return columns;
}

/**
 * Gives a lane to each edge that needs one: forward edges pass on the left, and back edges on the right.
 * @param {Edge[]} edges
 * @param {number[]} ranks
 * @param {number[]} columns
 */
function makeLanes(edges, ranks, columns) {
  /** @type {Map<string, Lane>} */
  const lanes = new Map();
  for (const edge of edges.filter(({ from, to }) => ranks[to] !== ranks[from] + 1)) {
    const { from, to, isBack } = edge;
    const key = `${to} ${isBack}`;
    const lane = lanes.get(key) ?? { gutter: columns[to], top: ranks[to], bottom: ranks[to], slot: 0, x: 0 };
    lane.gutter = isBack ? Math.max(lane.gutter, columns[to] + 1, columns[from] + 1) : lane.gutter;
    lane.top = Math.min(lane.top, ranks[from] + 1);
    lane.bottom = Math.max(lane.bottom, ranks[from] + 1);
    lanes.set(key, lane);
    edge.lane = lane;
  }
  return [...lanes.values()];
}

/**
 * Gives each lane the first slot of its gutter that is free all along it.
 * @param {Lane[]} lanes
 * @param {number} count
 */
function fillGutters(lanes, count) {
  const gutters = Array.from({ length: count }, () => ({ lanes: /** @type {Lane[]} */ ([]), slots: 0 }));
  lanes.toSorted((one, other) => one.top - other.top).forEach((lane) => gutters[lane.gutter].lanes.push(lane));
  for (const gutter of gutters) {
    /** @type {number[]} */
    const bottoms = [];
    for (const lane of gutter.lanes) {
      const free = bottoms.findIndex((bottom) => bottom < lane.top);
      lane.slot = free < 0 ? bottoms.length : free;
      bottoms[lane.slot] = lane.bottom;
    }
    gutter.slots = bottoms.length;
  }
  return gutters;
}

/**
 * An edge as an SVG path, with its arrowhead.
 * @param {Layout} layout
 * @param {Edge} edge
 * @param {{x: number, y: number}} scale
 */
function edgePath({ corners }, { from, to, isBack, lane }, scale) {
  const at = (/** @type {number} */ x, /** @type {number} */ y) =>
    `${(x * scale.x).toFixed(1)},${(y * scale.y).toFixed(1)}`;
  const start = { x: corners[from].x + BLOCK_WIDTH / 2, y: corners[from].y + BLOCK_HEIGHT };
  // A back edge has its own way in, beside that of the loop's entry.
  const end = { x: corners[to].x + BLOCK_WIDTH * (isBack ? 0.8 : 0.5), y: corners[to].y };
  const head = `M${at(end.x - 4, end.y - 6)} L${at(end.x, end.y)} ${at(end.x + 4, end.y - 6)}`;
  if (lane && isBack) {
    const below = start.y + RANK_GAP / 4;
    const above = end.y - RANK_GAP / 2;
    const turns = [at(start.x, below), at(lane.x, below), at(lane.x, above), at(end.x, above)];
    return `M${at(start.x, start.y)} L${turns.join(" ")} ${at(end.x, end.y)} ${head}`;
  }
  // Curves part where level lines would lie on one another.
  const crossGap = (/** @type {number} */ fromX, /** @type {number} */ toX, /** @type {number} */ top) =>
    `${at(fromX, top)} C${at(fromX, top + RANK_GAP / 2)} ${at(toX, top + RANK_GAP / 8)} ${at(toX, top + RANK_GAP)}`;
  if (lane) {
    return `M${crossGap(start.x, lane.x, start.y)} L${crossGap(lane.x, end.x, end.y - RANK_GAP)} ${head}`;
  }
  return `M${crossGap(start.x, end.x, start.y)} ${head}`;
}
