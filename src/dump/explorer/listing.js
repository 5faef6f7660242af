"use strict";

/**
 * @typedef {object} Row
 * @property {string} text
 * @property {number | null} [at] An index of the method's places.
 * @property {string | null} [value] The IR node that the row is, or came from.
 * @property {string} [mark]
 * @property {number} [percent]
 * @property {string[]} [cells] Fields that go before the text.
 * @property {number} [step] The step in which a remark was made.
 *
 * @typedef {object} Column
 * @property {string} kind
 * @property {string} title
 * @property {Row[]} rows
 * @property {number} [step]
 * @property {{name: string, start: number, isCold: boolean}[]} [blocks]
 * @property {number} [layout] An index of the method's layouts.
 *
 * @typedef {"" | "near" | "exact"} Light
 */

/** In pixels, as the style sheet has it. */
const ROW_HEIGHT = 18;
/** A string constant, or a word with the dot that may be before it. */
const TOKEN = /("(?:\\.|[^"\\])*"|\.?[\p{L}\p{N}_$#]+)/u;

/**
 * @param {string} tag
 * @param {string} className
 * @param {(string | Node)[]} children Strings stay text.
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** One column. Only the rows in view have elements, so its length costs nothing. */
class Listing {
  /**
   * @param {Column} column
   * @param {Set<string>} values The words that name IR values.
   * @param {(listing: Listing, index: number, value?: string) => void} onChoose
   */
  constructor(column, values, onChoose) {
    const { rows, kind, title } = column;
    this.column = column;
    this.values = kind === "ir" || kind === "remarks" ? values : new Set();
    this.cursor = -1;
    /** @type {Light[]} */
    this.lights = [];
    /** @type {string | undefined} */
    this.litValue = undefined;
    this.hasPercents = rows.some((row) => row.percent);
    /** @param {(row: Row) => number} width */
    const widest = (width) => rows.reduce((most, row) => Math.max(most, width(row)), 0);
    this.cellWidths = (rows[0]?.cells ?? []).map((_, cell) => widest((row) => row.cells?.[cell].length ?? 0) + 2);

    this.sheet = element("div", "");
    const margin = this.cellWidths.reduce((sum, width) => sum + width, this.hasPercents ? 11 : 4);
    this.sheet.style.width = `${margin + widest((row) => row.text.length)}ch`;
    this.sheet.style.height = `${rows.length * ROW_HEIGHT}px`;
    this.view = element("div", "listing", this.sheet);
    Object.assign(this.view, { tabIndex: 0, role: "listbox", ariaLabel: title });
    this.section = element("section", "", element("h2", "", title, element("small", "", this.tally())), this.view);
    this.section.dataset.title = title;

    this.view.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.view);
    this.sheet.addEventListener("click", ({ target }) => {
      const row = target instanceof HTMLElement && target.closest(".row");
      // A drag that selects text is no choice of a row.
      if (row instanceof HTMLElement && target instanceof HTMLElement && getSelection()?.isCollapsed) {
        onChoose(this, Number(row.dataset.index), target.dataset.value);
      }
    });
  }

  tally() {
    const marks = [["added", "+#"], ["removed", "−#"], ["done", "# done"], ["missed", "# not done"], ["deoptimised", "# deoptimised"]];
    return marks.map(([mark, label]) => {
      const count = this.column.rows.filter((row) => row.mark === mark).length;
      return count ? label.replace("#", String(count)) : "";
    }).filter(Boolean).join(" · ");
  }

  /** @param {Row} row */
  words(row) {
    return this.values.size ? row.text.split(TOKEN) : [row.text];
  }

  /**
   * @param {(row: Row) => Light} lightOf
   * @param {string | undefined} value Its uses are lit too.
   */
  light(lightOf, value) {
    const uses = (/** @type {Row} */ row) => value && row.text.includes(value) && this.words(row).includes(value);
    this.lights = this.column.rows.map((row) => lightOf(row) || (uses(row) ? "near" : ""));
    this.litValue = value;
  }

  /** The row that the selection is best seen at, or -1. */
  firstLit() {
    const { rows } = this.column;
    const choices = [
      (/** @type {Light} */ light, /** @type {number} */ index) => light === "exact" && rows[index].mark !== "removed",
      (/** @type {Light} */ light) => light === "exact",
      (/** @type {Light} */ light) => light === "near",
    ];
    return choices.map((choice) => this.lights.findIndex(choice)).find((index) => index >= 0) ?? -1;
  }

  /** @param {number} index */
  reveal(index) {
    const { scrollTop, clientHeight } = this.view;
    const top = index * ROW_HEIGHT;
    if (index >= 0 && (top < scrollTop || top + ROW_HEIGHT > scrollTop + clientHeight)) {
      this.view.scrollTop = top - clientHeight / 3;
    }
    this.draw();
  }

  rowsInView() {
    return Math.ceil(this.view.clientHeight / ROW_HEIGHT);
  }

  draw() {
    const first = Math.floor(this.view.scrollTop / ROW_HEIGHT);
    const shown = this.column.rows.slice(first, first + this.rowsInView() + 1);
    this.sheet.replaceChildren(...shown.map((row, offset) => this.drawRow(row, first + offset)));
    this.view.ariaActiveDescendantElement = this.sheet.children[this.cursor - first] ?? null;
  }

  /**
   * @param {Row} row
   * @param {number} index
   */
  drawRow(row, index) {
    const drawn = element("div", `row ${row.mark ?? ""} ${this.lights[index] ?? ""}`);
    Object.assign(drawn, { role: "option", ariaSelected: String(index === this.cursor) });
    drawn.dataset.index = String(index);
    drawn.style.top = `${index * ROW_HEIGHT}px`;
    if (this.hasPercents) {
      const share = element("span", "percent", (row.percent ? `${row.percent.toFixed(1)}%` : "").padStart(6));
      share.style.setProperty("--share", `${row.percent ?? 0}%`);
      drawn.append(share);
    }
    drawn.append(...(row.cells ?? []).map((cell, at) => element("span", "cell", cell.padEnd(this.cellWidths[at]))));
    for (const word of this.words(row)) {
      if (this.values.has(word)) {
        const value = element("span", word === this.litValue ? "value lit" : "value", word);
        value.dataset.value = word;
        drawn.append(value);
      } else {
        drawn.append(word);
      }
    }
    return drawn;
  }
}
