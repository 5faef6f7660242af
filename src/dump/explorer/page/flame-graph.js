/** In pixels. A narrower box is left out until a zoom widens it. */
const LEAST_BOX_WIDTH = 2;
const LEAST_LABELLED_WIDTH = 24;
const LETTER_WIDTH = 6.7;

/** A profile's stacks, with callers above their callees. Only the rows in view have elements. */
class FlameGraph extends Pane {
  /**
   * @param {OverviewData} data
   * @param {(frame: Frame) => void} onOpen
   * @param {(entry: Entry) => void} onChange Called when the address has changed.
   */
  constructor(data, onOpen, onChange) {
    super("flames", "flame graph");
    this.data = data;
    this.onOpen = onOpen;
    this.onChange = onChange;
    this.calls = readCalls(data.flames);
    /** @type {Call[] | null} Made when it is first shown. */
    this.tips = null;
    /** The calls of the tree that is shown. */
    this.tree = this.calls;
    /** The call that has the whole width. */
    this.top = this.tree[0];
    /** @type {Set<Call>} The first call of each folded chain that the user has opened. */
    this.unfolded = new Set();
    /** @type {Box[]} */
    this.boxes = [];
    /** @type {Box | undefined} */
    this.cursor = undefined;
    /** @type {boolean[]} For each frame, whether the search matches it. */
    this.isMatch = [];
    this.placedWidth = 0;

    this.zoomOut = button("Zoom out", "Zoom out (Esc)", () => this.reset("new"));
    this.tipsSwitch = button("Running methods on top", "Running methods on top", () => this.toggleTips());
    this.tools.append(this.zoomOut, this.tipsSwitch);
    this.detail.textContent = "Click a box to open its code. Right-click or Shift+click to zoom.";
    this.sheet = element("div", "sheet");
    this.tooltip = element("div", "tooltip");
    this.tooltip.role = "tooltip";
    this.view.append(this.sheet);
    this.section.append(this.tooltip);
    this.drawWith(() => this.redraw());
    this.sheet.addEventListener("click", (event) => this.click(event, event.shiftKey));
    this.sheet.addEventListener("contextmenu", (event) => this.click(event, true));
    this.sheet.addEventListener("mousemove", (event) => this.hover(event));
    this.sheet.addEventListener("mouseleave", () => this.tooltip.replaceChildren());
  }

  /** @returns {Record<string, string>} Those of an address. */
  fields() {
    const zoom = this.tree.indexOf(this.top);
    return { ...(this.isUpsideDown() && { top: "running" }), ...(zoom > 0 && { zoom: String(zoom) }) };
  }

  /** @param {Record<string, string>} fields */
  restore(fields) {
    const tree = fields.top === "running" ? this.treeOfTips() : this.calls;
    const top = tree[Number(fields.zoom)] ?? tree[0];
    if (top === this.top && this.boxes.length) {
      this.moveTo(this.cursor);
    } else {
      this.show(tree, top);
    }
  }

  treeOfTips() {
    return (this.tips ??= treeOfTips(this.calls));
  }

  isUpsideDown() {
    return this.tree === this.tips;
  }

  isZoomed() {
    return this.top !== this.tree[0];
  }

  /**
   * Places the boxes, and scrolls to the one that ran most itself, among those that have code to open.
   * @param {Call[]} tree
   * @param {Call} top
   */
  show(tree, top) {
    this.tree = tree;
    this.top = top;
    this.unfolded.clear();
    this.zoomOut.hidden = !this.isZoomed();
    this.tipsSwitch.ariaPressed = String(this.isUpsideDown());
    this.tooltip.replaceChildren();
    this.place();
    this.view.scrollTop = 0;
    const running = this.boxes.find(({ call }) => call === tree[0].children[0]) ?? this.boxes[0];
    const linked = this.boxes.filter((box) => box.call.own && this.frameOf(box)?.link);
    this.moveTo(this.isUpsideDown() ? running : heaviest(linked.length ? linked : this.boxes, ({ call }) => call.own));
  }

  place() {
    const leastWidth = LEAST_BOX_WIDTH / this.view.clientWidth;
    const rowCount = () => greatest(this.boxes.map(({ row }) => row)) + 1;
    this.placedWidth = this.view.offsetWidth;
    this.boxes = this.top.samples ? placeBoxes(this.top, leastWidth, () => false) : [];
    if (rowCount() * ROW_HEIGHT > this.view.clientHeight && this.top.samples) {
      this.boxes = placeBoxes(this.top, leastWidth, (call) => !this.unfolded.has(call));
    }
    this.cursor = this.boxes.find(({ call }) => call === this.cursor?.call);
    this.sheet.style.height = `${rowCount() * ROW_HEIGHT}px`;
    this.note.textContent = this.calls[0].samples ? "" : "The program ended before a sample was taken.";
  }

  redraw() {
    const width = this.view.offsetWidth;
    if (width && width !== this.placedWidth) {
      this.place();
    }
    this.draw();
  }

  /**
   * @param {Call} call
   * @param {Entry} entry
   */
  zoomTo(call, entry) {
    this.show(this.tree, call);
    this.onChange(entry);
  }

  /**
   * Zooms out, and folds what was unfolded.
   * @param {Entry} entry
   */
  reset(entry) {
    this.zoomTo(this.tree[0], entry);
  }

  toggleTips() {
    this.tree = this.isUpsideDown() ? this.calls : this.treeOfTips();
    this.reset("new");
  }

  /** @param {Box | undefined} box */
  moveTo(box) {
    if (box) {
      const top = box.row * ROW_HEIGHT;
      const margin = 2 * ROW_HEIGHT;
      this.cursor = box;
      const least = top + ROW_HEIGHT + margin - this.view.clientHeight;
      this.view.scrollTop = clamp(this.view.scrollTop, least, top - margin);
      say(this.describe(box).slice(0, 2).join(" · "));
    }
    this.draw();
  }

  /**
   * Goes to the widest box of a frame, unfolding and zooming as that needs.
   * @param {number} frame
   */
  reveal(frame) {
    const widestBox = () => widest(this.boxes.filter((box) => this.frameOf(box) === this.data.frames[frame]));
    const call = heaviest(this.calls.filter((it) => it.frame === frame), ({ samples }) => samples);
    if (call && !widestBox()) {
      this.show(this.calls, this.calls[0]);
      const fold = this.boxes.find(({ folded }) => folded.includes(call));
      if (fold) {
        this.activate(fold);
      } else if (!widestBox()) {
        this.show(this.calls, call);
      }
      this.onChange("same");
    }
    this.moveTo(widestBox());
  }

  /** @param {Box} box */
  activate(box) {
    this.cursor = box;
    if (box.folded.length) {
      this.unfolded.add(box.call);
      this.place();
    } else if (box.call.parent) {
      this.onOpen(this.data.frames[box.call.frame]);
    }
    this.draw();
  }

  /**
   * The root has none, and nor has a box that stands for several.
   * @param {Box} box
   * @returns {Frame | undefined}
   */
  frameOf({ call, folded }) {
    return folded.length ? undefined : this.data.frames[call.frame];
  }

  /** @param {MouseEvent} event */
  boxAt({ target }) {
    return target instanceof HTMLElement && target.dataset.index ? this.boxes[Number(target.dataset.index)] : undefined;
  }

  /**
   * @param {MouseEvent} event
   * @param {boolean} isZoom
   */
  click(event, isZoom) {
    const box = this.boxAt(event);
    if (box && isZoom) {
      event.preventDefault();
      this.zoomTo(box.call, "new");
    } else if (box) {
      this.activate(box);
    }
  }

  /** @param {MouseEvent} event */
  hover(event) {
    const box = this.boxAt(event);
    const { tooltip } = this;
    tooltip.replaceChildren(...(box ? this.describe(box) : []).map((line) => element("div", "", line)));
    tooltip.style.left = `${clamp(event.clientX + 12, 0, innerWidth - tooltip.offsetWidth - 4)}px`;
    tooltip.style.top = `${event.clientY + 18}px`;
  }

  /**
   * A box's name, its share, and what a click does.
   * @param {Box} box
   */
  describe({ call, folded }) {
    const share = (/** @type {number} */ samples) => percentText((100 * samples) / this.data.samples);
    const total = `${share(call.samples)}, ${counted(call.samples, "sample")}`;
    if (folded.length) {
      return [`${folded.length} frames that have nearly the same samples`, total, "Click to show them."];
    }
    if (!call.parent) {
      return ["all stacks", total];
    }
    const frame = this.data.frames[call.frame];
    const own = this.isUpsideDown() ? "" : ` · ${share(call.own)} in itself`;
    return [frame.name, `${total}${own} · ${frame.kind}`, frame.link ? "Click to open its code." : whyNoCode(frame)];
  }

  /**
   * The box beside the cursor's in its row.
   * @param {number} direction
   */
  neighbour(direction) {
    const { row = 0, left = 0 } = this.cursor ?? {};
    const beyond = this.boxes.filter((box) => box.row === row && (box.left - left) * direction > 0);
    return heaviest(beyond, (box) => -box.left * direction);
  }

  /** @returns {Keys} */
  keys() {
    const { cursor } = this;
    return {
      ArrowUp: () => this.moveTo(cursor ? (cursor.parent ?? cursor) : this.boxes[0]),
      ArrowDown: () => this.moveTo(widest(this.boxes.filter(({ parent }) => parent === (cursor ?? null)))),
      ArrowLeft: () => this.moveTo(this.neighbour(-1)),
      ArrowRight: () => this.moveTo(this.neighbour(1)),
      Home: () => this.moveTo(this.boxes[0]),
      Enter: () => cursor && this.activate(cursor),
      z: () => cursor && this.zoomTo(cursor.call, "new"),
    };
  }

  draw() {
    const first = Math.floor(this.view.scrollTop / ROW_HEIGHT);
    const last = first + Math.ceil(this.view.clientHeight / ROW_HEIGHT);
    const drawn = document.createDocumentFragment();
    this.boxes.forEach((box, index) => {
      if (box.row >= first && box.row <= last) {
        drawn.append(this.drawBox(box, index));
      }
    });
    this.sheet.replaceChildren(drawn);
    this.sheet.classList.toggle("searched", this.isMatch.includes(true));
  }

  /**
   * @param {Box} box
   * @param {number} index
   */
  drawBox(box, index) {
    const { call, folded, row, left, width } = box;
    const frame = this.frameOf(box);
    const pixels = width * this.placedWidth;
    const otherLabel = folded.length ? `⋯ ${folded.length} more frames` : "all";
    const label = frame ? fittingName(frame.name, pixels) : otherLabel;
    const drawn = element("div", "box", pixels < LEAST_LABELLED_WIDTH ? "" : label);
    drawn.classList.toggle("match", [call, ...folded].some((it) => this.isMatch[it.frame]));
    drawn.classList.toggle("linked", Boolean(frame?.link));
    drawn.classList.toggle("chosen", box === this.cursor);
    drawn.dataset.index = String(index);
    if (frame) {
      drawn.dataset.name = frame.name;
      drawn.dataset.kind = frame.kind;
    }
    Object.assign(drawn.style, { top: `${row * ROW_HEIGHT}px`, left: `${100 * left}%`, width: `${100 * width}%` });
    return drawn;
  }
}

/** @param {Box[]} boxes */
function widest(boxes) {
  return heaviest(boxes, ({ width }) => width);
}

/**
 * A method's class and name, or in a narrow box its name alone.
 * @param {string} name
 * @param {number} width In pixels.
 */
function fittingName(name, width) {
  return shortName(name, shortName(name).length * LETTER_WIDTH < width ? 2 : 1);
}
