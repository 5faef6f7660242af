// A profile's stacks as a tree, and where its boxes go in a flame graph.

/**
 * @typedef {object} Call
 * @property {number} frame An index of the frames, or -1 for the root.
 * @property {number} samples
 * @property {number} own Those in none of its children.
 * @property {Call | null} parent
 * @property {Call[]} children
 *
 * @typedef {object} Box
 * @property {Call} call The first of those that it stands for.
 * @property {Call[]} folded The calls that it stands for, if they are more than one.
 * @property {Box | null} parent
 * @property {number} row
 * @property {number} left As a fraction of the graph's width.
 * @property {number} width
 */

/** How many callers the tree of tips shows for each. */
const MOST_CALLERS = 40;
/** The callers of slivers would be most of that tree, and nobody would look at them. */
const LEAST_SHARE_WITH_CALLERS = 0.0005;
/** A child with this part of a call's samples continues its chain. */
const CHAIN_SHARE = 0.95;
/** The frames that are shown at each end of a folded chain. */
const CHAIN_END = 2;
const LEAST_FOLDED = 3;

/**
 * @param {number} frame
 * @param {number} samples
 * @param {Call | null} parent
 */
function addCall(frame, samples, parent) {
  /** @type {Call} */
  const call = { frame, samples, own: samples, parent, children: [] };
  if (parent) {
    parent.children.push(call);
    parent.own -= samples;
  }
  return call;
}

/**
 * Every call, each before its callees, and so the root first.
 * @param {Flame[]} flames
 */
function readCalls(flames) {
  const total = flames.reduce((sum, { depth, samples }) => sum + (depth ? 0 : samples), 0);
  const calls = [addCall(-1, total, null)];
  const stack = [calls[0]];
  for (const { depth, frame, samples } of flames) {
    stack[depth + 1] = addCall(frame, samples, stack[depth]);
    calls.push(stack[depth + 1]);
  }
  return calls;
}

/**
 * Every call of the tree upside down: the root's children are the frames that were running, and theirs are
 * their callers.
 * @param {Call[]} calls
 */
function treeOfTips(calls) {
  const root = addCall(-1, calls[0].samples, null);
  const turned = [root];
  const tips = calls.filter((call) => call.own > 0 && call.parent).map((call) => ({ call, samples: call.own }));
  const pending = [{ parent: root, stacks: tips, depth: 0 }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    /** @type {Map<number, typeof tips>} */
    const byFrame = new Map();
    for (const stack of next.stacks) {
      const group = byFrame.get(stack.call.frame) ?? [];
      group.push(stack);
      byFrame.set(stack.call.frame, group);
    }
    for (const [frame, group] of byFrame) {
      const parent = addCall(frame, group.reduce((sum, { samples }) => sum + samples, 0), next.parent);
      turned.push(parent);
      const stacks = group.flatMap(({ call, samples }) => (call.parent?.parent ? { call: call.parent, samples } : []));
      if (next.depth < MOST_CALLERS && parent.samples >= root.samples * LEAST_SHARE_WITH_CALLERS) {
        pending.push({ parent, stacks, depth: next.depth + 1 });
      }
    }
    next.parent.children.sort((one, other) => other.samples - one.samples);
  }
  return turned;
}

/**
 * The samples that have one of some frames on their stack.
 * @param {Call} root
 * @param {(frame: number) => boolean} isWanted
 */
function samplesUnder(root, isWanted) {
  let samples = 0;
  const pending = [root];
  for (let call = pending.pop(); call; call = pending.pop()) {
    if (isWanted(call.frame)) {
      samples += call.samples;
    } else {
      call.children.forEach((child) => pending.push(child));
    }
  }
  return samples;
}

/**
 * A call, and those under it that have nearly all of its samples.
 * @param {Call} first
 */
function chainFrom(first) {
  const chain = [];
  /** @type {Call | undefined} */
  let call = first;
  while (call) {
    chain.push(call);
    call = call.children.find((child) => child.samples >= first.samples * CHAIN_SHARE);
  }
  return chain;
}

/**
 * The boxes of a call and of all under it, each before its callees.
 * @param {Call} top
 * @param {number} leastWidth As a fraction. Narrower boxes are left out.
 * @param {(call: Call) => boolean} mayFold Whether one box may stand for the middle of the chain that starts there.
 */
function placeBoxes(top, leastWidth, mayFold) {
  /** @type {Box[]} */
  const boxes = [];
  /** @type {Map<Call, Call[]>} By their first. */
  const folds = new Map();
  /** @type {Set<Call>} */
  const inChains = new Set();
  /** @type {{call: Call, parent: Box | null, left: number}[]} */
  const pending = [{ call: top, parent: null, left: 0 }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { call, parent, left } = next;
    if (!inChains.has(call)) {
      const chain = chainFrom(call);
      const middle = chain.slice(CHAIN_END, -CHAIN_END);
      chain.forEach((member) => inChains.add(member));
      if (middle.length >= LEAST_FOLDED && mayFold(middle[0])) {
        folds.set(middle[0], middle);
      }
    }
    const folded = folds.get(call) ?? [];
    const box = { call, folded, parent, row: parent ? parent.row + 1 : 0, left, width: call.samples / top.samples };
    boxes.push(box);
    let childLeft = left;
    for (const child of (folded.at(-1) ?? call).children) {
      const width = child.samples / top.samples;
      if (width >= leastWidth) {
        pending.push({ call: child, parent: box, left: childLeft });
      }
      childLeft += width;
    }
  }
  return boxes;
}
