/** In pixels, as the style sheet has it. */
const ROW_HEIGHT = 18;
/** The part of a pane that is scrolled to lit rows. The rest shows what is round them. */
const LIT_PART = 0.8;

/** A pane of rows. Only the rows in view have elements, so its length costs nothing. */
class Listing extends Pane {
  /**
   * @param {string} key
   * @param {List} list
   * @param {Method} method
   * @param {(row: Row, word?: string) => void} onClick
   */
  constructor(key, list, method, onClick) {
    super(key, list.kind === "asm" ? "assembly" : key);
    this.method = method;
    this.list = list;
    this.rows = list.rows;
    /** The index of the row that the keys move from, or -1. */
    this.cursor = -1;
    /** @type {Choice | null} */
    this.choice = null;
    /** @type {Light[]} */
    this.lights = [];
    /** @type {Map<Row, Match[]>} */
    this.matches = new Map();
    this.greatestPercent = 0;
    /** In characters. */
    this.width = 0;

    this.above = button("", "Previous lit rows", () => this.pageToLit(-1));
    this.below = button("", "Next lit rows", () => this.pageToLit(1));
    this.above.className = "more above";
    this.below.className = "more below";
    this.tools.append(this.above, this.below);
    this.sheet = element("div", "sheet");
    this.view.append(this.sheet);
    this.view.role = "listbox";
    this.drawWith(() => this.draw());
    this.sheet.addEventListener("click", ({ target }) => {
      const row = target instanceof HTMLElement && target.closest(".row");
      // A drag that selects text is no choice of a row.
      if (row instanceof HTMLElement && target instanceof HTMLElement && getSelection()?.isCollapsed) {
        onClick(this.rows[Number(row.dataset.index)], target.dataset.value);
      }
    });
    this.show(list);
  }

  /**
   * @param {List} list
   * @param {Row[]} rows Those of the list to show.
   */
  show(list, rows = list.rows) {
    this.list = list;
    this.rows = rows;
    this.cursor = -1;
    this.lights = [];
    this.greatestPercent = heaviest(rows, (row) => row.percent)?.percent ?? 0;
    const longest = heaviest(rows, (row) => row.text.length)?.text.length ?? 0;
    this.section.dataset.kind = list.kind;
    this.width = longest + this.marginWidth();
    this.sheet.style.width = `${this.width}ch`;
    this.sheet.style.height = `${rows.length * ROW_HEIGHT}px`;
  }

  /** The characters of a row besides its text. */
  marginWidth() {
    return this.greatestPercent ? 10 : 3;
  }

  /** @param {Row} row */
  isCutOff(row) {
    return ((row.text.length + this.marginWidth()) / this.width) * this.sheet.offsetWidth > this.view.clientWidth;
  }

  /** @param {Choice | null} choice */
  light(choice) {
    this.choice = choice;
    this.lights = choice ? this.rows.map((row) => choice.light(row, this.list.kind)) : [];
  }

  hasLitRow() {
    return this.lights.some(Boolean);
  }

  /** Scrolls to the chosen row if it is here, or else to the rows that it lights. */
  follow() {
    const own = this.choice ? this.rows.indexOf(this.choice.row) : -1;
    if (own >= 0) {
      this.moveTo(own);
      return;
    }
    const shown = this.bestScreenful();
    if (shown.length) {
      this.cursor = heaviest(shown, (index) => this.rows[index].percent) ?? -1;
      this.scrollToRange(shown[0], shown[shown.length - 1]);
      this.view.scrollLeft = 0;
    }
    this.draw();
  }

  /** The indices of the brightest rows, as many as fit in the view, from where they are hottest or else thickest. */
  bestScreenful() {
    const lit = this.litIndices();
    const exact = lit.filter((index) => this.lights[index] === "exact");
    const brightest = exact.length ? exact : lit;
    const weights = brightest.map((index) => this.weigh(this.rows[index]));
    const hottest = heaviest([...weights.keys()], (position) => weights[position]) ?? 0;
    // The screenful must have the hottest row, if there is one.
    if (weights.length && this.rows[brightest[hottest]].percent) {
      weights[hottest] += weights.reduce((sum, each) => sum + each, 0);
    }
    const reach = Math.max(1, Math.floor(this.rowsInView() * LIT_PART));
    let best = { weight: 0, start: 0, end: 0 };
    let start = 0;
    let weight = 0;
    brightest.forEach((index, position) => {
      weight += weights[position];
      while (index - brightest[start] >= reach) {
        weight -= weights[start++];
      }
      if (weight > best.weight) {
        best = { weight, start, end: position + 1 };
      }
    });
    return brightest.slice(best.start, best.end);
  }

  /**
   * How much a lit row deserves to be in view, as a whole number.
   * @param {Row} row
   */
  weigh(row) {
    const worth = row.mark === "missed" ? 100 : isKept(row) ? 2 : 1;
    return worth * (1 + Math.round(row.percent * 100));
  }

  litIndices() {
    return [...this.lights.keys()].filter((index) => this.lights[index]);
  }

  /**
   * @param {number} first
   * @param {number} last
   */
  scrollToRange(first, last) {
    const { scrollTop, clientHeight } = this.view;
    const top = first * ROW_HEIGHT;
    const bottom = (last + 1) * ROW_HEIGHT;
    if (top < scrollTop || bottom > scrollTop + clientHeight) {
      const rowsAbove = Math.max(0, Math.floor((this.rowsInView() - (last + 1 - first)) * 0.4));
      this.view.scrollTop = top - rowsAbove * ROW_HEIGHT;
    }
  }

  /**
   * Puts the cursor on a row, in view.
   * @param {number} index
   */
  moveTo(index) {
    if (this.cursor >= 0 && Math.abs(index - this.cursor) === 1) {
      // A step scrolls by one row, and does not jump.
      const top = index * ROW_HEIGHT;
      this.view.scrollTop = clamp(this.view.scrollTop, top + ROW_HEIGHT - this.view.clientHeight, top);
    } else {
      this.scrollToRange(index, index);
    }
    this.cursor = index;
    this.draw();
  }

  /**
   * The row that is `distance` from the cursor. With no cursor, a step reaches the first row of code in view.
   * @param {number} distance
   * @returns {Row | undefined}
   */
  rowAt(distance) {
    if (this.cursor < 0 && Math.abs(distance) <= 1) {
      return this.rows.slice(this.firstInView()).find((row) => row.mark !== "heading");
    }
    return this.rows[clamp(this.cursor + distance, 0, this.rows.length - 1)];
  }

  /**
   * Moves the cursor to the next lit row, or the previous, wrapping round.
   * @param {number} direction
   */
  stepToLit(direction) {
    const lit = direction > 0 ? this.litIndices() : this.litIndices().reverse();
    if (lit.length) {
      this.moveTo(lit.find((index) => (index - this.cursor) * direction > 0) ?? lit[0]);
    }
  }

  /**
   * Moves the cursor to the nearest lit row that is out of view.
   * @param {number} direction
   */
  pageToLit(direction) {
    const { above, below } = this.litOutOfView();
    this.moveTo((direction > 0 ? below[0] : above.at(-1)) ?? this.cursor);
  }

  litOutOfView() {
    const lit = this.litIndices();
    const first = this.firstInView();
    const end = first + this.rowsInView();
    return { above: lit.filter((index) => index < first), below: lit.filter((index) => index >= end) };
  }

  /** Scrolls sideways to the search's current match, whose row is in view. */
  revealMatch() {
    // A match that covers several values is in several pieces.
    const pieces = [...this.sheet.querySelectorAll("mark.current")].map((mark) => mark.getBoundingClientRect());
    if (pieces.length) {
      const { clientWidth } = this.view;
      const left = pieces[0].left - this.sheet.getBoundingClientRect().left;
      const length = pieces[pieces.length - 1].right - pieces[0].left;
      this.view.scrollLeft = left + length <= clientWidth ? 0 : left - Math.max(0, (clientWidth - length) / 2);
    }
  }

  firstInView() {
    return Math.round(this.view.scrollTop / ROW_HEIGHT);
  }

  rowsInView() {
    return Math.floor(this.view.clientHeight / ROW_HEIGHT);
  }

  draw() {
    const first = Math.floor(this.view.scrollTop / ROW_HEIGHT);
    const shown = this.rows.slice(first, first + this.rowsInView() + 2);
    this.sheet.replaceChildren(...shown.map((row, offset) => this.drawRow(row, first + offset)));
    this.view.ariaActiveDescendantElement = this.sheet.children[this.cursor - first] ?? null;
    const { above, below } = this.litOutOfView();
    this.above.textContent = above.length ? `↑ ${above.length}` : "";
    this.below.textContent = below.length ? `↓ ${below.length}` : "";
    if (this.list.kind === "source") {
      // The heading of a long method is out of view.
      const outline = shown.find((row) => row.place)?.place?.outline ?? 0;
      this.detail.textContent = this.method.outlines[outline].name;
    }
  }

  /**
   * @param {Row} row
   * @param {number} index
   */
  drawRow(row, index) {
    const spans = [...cellSpans(row), ...(this.matches.get(row) ?? [])];
    if (this.list.kind === "ir") {
      spans.push(...valueSpans(row, this.method.definitions, this.choice?.value ?? null));
    }
    const percent = this.greatestPercent ? [percentCell(row.percent, this.greatestPercent)] : [];
    const text = styledText(row.text, spans);
    const drawn = element("div", `row ${row.mark} ${this.lights[index] ?? ""}`, ...percent, ...text);
    drawn.role = "option";
    drawn.ariaSelected = String(index === this.cursor);
    drawn.classList.toggle("chosen", row === this.choice?.row);
    drawn.dataset.index = String(index);
    drawn.style.top = `${index * ROW_HEIGHT}px`;
    drawn.title = row.text.trim().replace(/ {2,}/g, "  ");
    return drawn;
  }
}
