/**
 * @typedef {object} Layout
 * @property {number[]} size
 * @property {number[]} origin
 * @property {number[][]} boxes Each block's left, top, width and height.
 * @property {{from: number, to: number, points: number[][]}[]} edges
 */

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(string | Node)[]} children
 */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, String(value)));
  made.append(...children);
  return made;
}

/**
 * A line through the first and last points, with its corners rounded.
 * @param {number[][]} points
 */
function curve(points) {
  const bends = points.slice(1, -1).map(([x, y], index) => {
    const [nextX, nextY] = points[index + 2];
    return `Q${x},${y} ${(x + nextX) / 2},${(y + nextY) / 2}`;
  });
  return `M${points[0]} ${bends.join(" ")} L${points[points.length - 1]}`;
}

/** The control-flow graph of one IR column. */
class Drawing {
  /**
   * @param {HTMLElement} section It has a heading and a pane.
   * @param {Listing} listing
   * @param {Layout | null} layout
   * @param {(row: Row) => number | null} lineOf The compiled method's own line that a row comes from.
   * @param {(index: number) => void} onChoose
   */
  constructor(section, listing, layout, lineOf, onChoose) {
    const [heading, pane] = section.children;
    const { blocks = [], rows, title } = listing.column;
    this.listing = listing;
    this.pane = pane;
    this.layout = layout;
    this.spans = blocks.map(({ start }, index) => [start, blocks[index + 1]?.start ?? rows.length]);
    heading.replaceChildren("control flow", element("small", "", title));
    this.boxes = (layout?.boxes ?? []).map(([x, y, width, height], index) => {
      const { name, start, isCold } = blocks[index];
      const nodes = rows.slice(...this.spans[index]).filter((row) => row.mark !== "removed");
      const lines = [...new Set(nodes.flatMap((row) => lineOf(row) ?? []))].sort((a, b) => a - b);
      const label = lines.length > 1 ? `lines ${lines[0]}–${lines[lines.length - 1]}` : lines.map((line) => `line ${line}`).join();
      const box = shape("g", { class: isCold ? "cold" : "" },
        shape("rect", { x, y, width, height, rx: 5 }),
        shape("text", { x: x + width / 2, y: y + 15 }, name),
        shape("text", { x: x + width / 2, y: y + 29 }, label));
      box.addEventListener("click", () => onChoose(start));
      return box;
    });
    if (!layout) {
      pane.replaceChildren(element("p", "", `${blocks.length} blocks are too many to draw.`));
      return;
    }
    const arrow = { id: "arrow", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 8, markerHeight: 8, orient: "auto" };
    // Blocks are in reverse postorder, so an edge to an earlier one closes a loop.
    const edges = layout.edges.map(({ from, to, points }) =>
      shape("path", { d: curve(points), class: to <= from ? "back" : "", "marker-end": "url(#arrow)" }));
    const [width, height] = layout.size;
    pane.replaceChildren(shape("svg", { width, height, viewBox: [...layout.origin, width, height].join(" ") }, shape("marker", arrow, shape("path", { d: "M0,0 L8,4 L0,8" })), ...edges, ...this.boxes));
    this.reveal(0);
  }

  /** Lights each block as its brightest row is lit. */
  light() {
    const { lights, cursor, column } = this.listing;
    this.boxes.forEach((box, index) => {
      const [start, end] = this.spans[index];
      const own = lights.slice(start, end).filter((_, offset) => column.rows[start + offset].mark !== "removed");
      box.classList.toggle("exact", own.includes("exact"));
      box.classList.toggle("near", own.includes("near"));
    });
    this.reveal(this.spans.findIndex(([start, end]) => cursor >= start && cursor < end));
  }

  /** @param {number} block */
  reveal(block) {
    const [left, y, width, height] = this.layout?.boxes[block] ?? [];
    const x = left - (this.layout?.origin[0] ?? 0);
    const { pane } = this;
    if (x < pane.scrollLeft || x + width > pane.scrollLeft + pane.clientWidth) {
      pane.scrollLeft = x + (width - pane.clientWidth) / 2;
    }
    if (y < pane.scrollTop || y + height > pane.scrollTop + pane.clientHeight) {
      pane.scrollTop = y - pane.clientHeight / 3;
    }
  }
}
