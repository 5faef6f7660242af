const ZOOM_STEP = 1.4;
const GREATEST_ZOOM = 2;
/** Below this, a block's label could not be read. */
const LEAST_ZOOM_WITH_TEXT = 0.6;
/** In pixels, between the line numbers beside a graph that is smaller than that. */
const SIGNPOST_GAP = 40;
/** In pixels. A press that moves less is a click. */
const LEAST_DRAG = 4;

/** The control-flow graph of a stage. Only what is in view has elements, so any number of blocks can be drawn. */
class Graph extends Pane {
  /** @param {(header: Row) => void} onClick */
  constructor(onClick) {
    super("graph", "control flow");
    /** @type {List | null} */
    this.list = null;
    /** @type {Block[]} */
    this.blocks = [];
    this.layout = layOut([]);
    /** @type {number[]} Each block's share of the samples. */
    this.percents = [];
    /** @type {Light[]} */
    this.lights = [];
    this.cursor = -1;
    this.zoom = 1;
    /** Whether the zoom follows the size of the graph and of the pane. */
    this.isFitted = false;
    this.scale = { x: 1, y: 1 };
    this.hasDragged = false;

    this.drawing = shape("svg", {});
    this.view.append(this.drawing);
    this.tools.append(
      button("−", "Zoom out (−)", () => this.zoomBy(1 / ZOOM_STEP)),
      button("+", "Zoom in (+)", () => this.zoomBy(ZOOM_STEP)),
      button("fit", "Fit the whole graph (0)", () => this.fit()),
      button("1:1", "Full size (1)", () => this.showFullSize()),
    );
    this.drawWith(() => this.draw());
    this.view.addEventListener("wheel", (event) => this.turnWheel(event), { passive: false });
    this.drawing.addEventListener("pointerdown", (event) => this.pan(event));
    this.drawing.addEventListener("click", ({ target }) => {
      const box = target instanceof Element && target.closest("g");
      if (box && !this.hasDragged) {
        onClick(this.blocks[Number(box.dataset.index)].header);
      }
    });
  }

  /** @param {List} list */
  show(list) {
    if (list !== this.list) {
      this.read(list);
    }
    this.setZoom(this.isFitted ? 0 : this.zoom);
  }

  /** @param {List} list */
  read(list) {
    this.list = list;
    this.blocks = list.blocks ?? [];
    this.layout = layOut(this.blocks);
    this.percents = this.blocks.map(({ rows }) => rows.reduce((sum, row) => sum + row.percent, 0));
    this.cursor = -1;
    this.detail.textContent = `${counted(this.blocks.length, "block")} · ${list.title}`;
  }

  /**
   * Lights each block as its brightest row is lit.
   * @param {Choice | null} choice
   */
  light(choice) {
    this.lights = this.blocks.map(({ header, rows }) => {
      const own = choice ? [header, ...rows].map((row) => choice.light(row, "ir")) : [];
      return own.includes("exact") ? "exact" : own.includes("near") ? "near" : "";
    });
  }

  /**
   * Scrolls to the block that has a row, or else to the hottest that is lit.
   * @param {Row | undefined} row
   */
  follow(row) {
    const own = this.blocks.findIndex(({ header, rows }) => row && (header === row || rows.includes(row)));
    const lit = [...this.lights.keys()].filter((index) => this.lights[index]);
    const weigh = (/** @type {number} */ index) => this.percents[index] + (this.lights[index] === "exact" ? 100 : 0);
    this.cursor = this.lights[own] ? own : (heaviest(lit, weigh) ?? -1);
    if (this.cursor >= 0 && !this.isInView(this.cursor)) {
      this.centreOn(this.cursor);
    }
    this.draw();
  }

  /**
   * The header of the block that is `distance` from the selected one.
   * @param {number} distance
   * @returns {Row | undefined}
   */
  rowAt(distance) {
    return this.blocks[clamp(this.cursor + distance, 0, this.blocks.length - 1)]?.header;
  }

  rowsInView() {
    return Math.ceil(this.view.clientHeight / this.scale.y / (BLOCK_HEIGHT + RANK_GAP));
  }

  /** @param {number} block */
  box(block) {
    const { x, y } = this.layout.corners[block];
    const { scale } = this;
    const height = Math.max(1, BLOCK_HEIGHT * scale.y);
    return { x: x * scale.x, y: y * scale.y, width: BLOCK_WIDTH * scale.x, height };
  }

  /** @param {number} block */
  isInView(block) {
    const { x, y, width, height } = this.box(block);
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.view;
    const isAcross = x >= scrollLeft && x + width <= scrollLeft + clientWidth;
    return isAcross && y >= scrollTop && y + height <= scrollTop + clientHeight;
  }

  /** @param {number} block */
  centreOn(block) {
    const { x, y, width, height } = this.box(block);
    this.view.scrollTo(x + (width - this.view.clientWidth) / 2, y + (height - this.view.clientHeight) / 2);
  }

  /** @param {number} zoom */
  setZoom(zoom) {
    // A pane that is not shown has no size to fit.
    if (!this.view.offsetWidth || !this.view.offsetHeight) {
      return;
    }
    const { width, height } = this.layout;
    this.zoom = clamp(zoom, this.fittingZoom(), GREATEST_ZOOM);
    // A large graph is far taller than wide. Shrunk evenly it would be a thread, so its width shrinks less.
    const leastWidth = Math.min(LEAST_ZOOM_WITH_TEXT, this.view.clientWidth / width);
    this.scale = { x: Math.max(this.zoom, leastWidth), y: this.zoom };
    this.drawing.setAttribute("width", String(Math.floor(width * this.scale.x)));
    this.drawing.setAttribute("height", String(Math.floor(height * this.scale.y)));
    this.drawing.style.fontSize = `${12 * this.zoom}px`;
  }

  fittingZoom() {
    const { offsetWidth, offsetHeight } = this.view;
    return Math.min(1, offsetWidth / this.layout.width, offsetHeight / this.layout.height);
  }

  fit() {
    this.isFitted = true;
    this.setZoom(0);
    this.draw();
  }

  showFullSize() {
    this.zoomBy(1 / this.zoom);
  }

  /**
   * Keeps one point still: the given one, or else the selected block, or else the middle of the view.
   * @param {number} factor
   * @param {{clientX: number, clientY: number}} [point]
   */
  zoomBy(factor, point) {
    const keepsBlock = !point && this.cursor >= 0 && this.isInView(this.cursor);
    const view = this.view.getBoundingClientRect();
    const { clientX, clientY } = point ?? { clientX: view.x + view.width / 2, clientY: view.y + view.height / 2 };
    const before = this.drawing.getBoundingClientRect();
    this.isFitted = false;
    this.setZoom(this.zoom * factor);
    const after = this.drawing.getBoundingClientRect();
    if (keepsBlock) {
      this.centreOn(this.cursor);
    } else {
      const x = after.x + ((clientX - before.x) * after.width) / before.width;
      const y = after.y + ((clientY - before.y) * after.height) / before.height;
      this.view.scrollBy(x - clientX, y - clientY);
    }
    this.draw();
  }

  /** @param {WheelEvent} event A pinch arrives as the wheel with Ctrl. */
  turnWheel(event) {
    if (event.ctrlKey || event.metaKey) {
      event.preventDefault();
      this.zoomBy(ZOOM_STEP ** clamp(-event.deltaY / 50, -1, 1), event);
    }
  }

  /** @param {PointerEvent} press */
  pan(press) {
    const { scrollLeft, scrollTop } = this.view;
    this.hasDragged = false;
    followDrag(press, (right, down) => {
      this.hasDragged ||= Math.hypot(right, down) >= LEAST_DRAG;
      if (this.hasDragged) {
        this.view.scrollTo(scrollLeft - right, scrollTop - down);
      }
    });
  }

  draw() {
    const { corners, edges } = this.layout;
    const margin = BLOCK_HEIGHT + RANK_GAP;
    const top = this.view.scrollTop / this.scale.y - margin;
    const bottom = (this.view.scrollTop + this.view.clientHeight) / this.scale.y + margin;
    const crossesView = (/** @type {number} */ one, /** @type {number} */ other) =>
      Math.max(corners[one].y, corners[other].y) >= top && Math.min(corners[one].y, corners[other].y) <= bottom;
    const shown = edges.filter(({ from, to }) => crossesView(from, to));
    const path = (/** @type {string} */ style, /** @type {Edge[]} */ some) =>
      shape("path", { class: style, d: some.map((edge) => edgePath(this.layout, edge, this.scale)).join(" ") });
    this.drawing.replaceChildren(
      path("forward", shown.filter((edge) => !edge.isBack)),
      path("back", shown.filter((edge) => edge.isBack)),
      path("chosen", shown.filter(({ from, to }) => from === this.cursor || to === this.cursor)),
    );
    // The lit blocks go on top, since in a shrunken graph the blocks overlap.
    const blocks = [...corners.keys()].filter((block) => crossesView(block, block));
    blocks.sort((one, other) => Number(Boolean(this.lights[one])) - Number(Boolean(this.lights[other])));
    blocks.forEach((block) => this.drawing.append(this.drawBlock(block)));
    this.drawing.classList.toggle("small", this.zoom < LEAST_ZOOM_WITH_TEXT);
    if (this.zoom < LEAST_ZOOM_WITH_TEXT) {
      this.drawSignposts(blocks);
    }
  }

  /**
   * Names the source lines of a few blocks, at the pane's edge.
   * @param {number[]} blocks
   */
  drawSignposts(blocks) {
    const x = this.view.getBoundingClientRect().x - this.drawing.getBoundingClientRect().x + 6;
    let free = SIGNPOST_GAP / 4;
    for (const block of blocks.toSorted((one, other) => this.box(one).y - this.box(other).y)) {
      const { y, height } = this.box(block);
      const lines = y >= free && linesOf(this.blocks[block]);
      if (lines) {
        this.drawing.append(shape("text", { class: "signpost", x, y: y + height / 2 }, lines));
        free = y + SIGNPOST_GAP;
      }
    }
  }

  /** @param {number} index */
  drawBlock(index) {
    const block = this.blocks[index];
    const box = this.box(index);
    const percent = this.percents[index];
    const name = percent ? `${block.name} · ${percentText(percent)}` : block.name;
    const lines = linesOf(block);
    const rect = shape("rect", { ...box, rx: 4 * this.zoom });
    const drawn = shape("g", { class: this.lights[index] ?? "", "data-index": index }, rect);
    drawn.classList.toggle("cold", block.isCold);
    drawn.classList.toggle("hot", percent >= 1);
    drawn.classList.toggle("chosen", index === this.cursor);
    if (this.zoom < LEAST_ZOOM_WITH_TEXT) {
      drawn.append(shape("title", {}, `${name} ${lines}`));
    } else {
      const x = box.x + box.width / 2;
      drawn.append(shape("text", { x, y: box.y + box.height * 0.42 }, name));
      drawn.append(shape("text", { x, y: box.y + box.height * 0.83 }, lines));
    }
    return drawn;
  }
}

/**
 * The compiled method's own lines that a block comes from.
 * @param {Block} block
 */
function linesOf(block) {
  const lines = block.rows.flatMap((row) => row.place?.chain.at(-1)?.line ?? []).sort((one, other) => one - other);
  if (!lines.length) {
    return "";
  }
  return lines[0] === lines.at(-1) ? `line ${lines[0]}` : `lines ${lines[0]}–${lines.at(-1)}`;
}
