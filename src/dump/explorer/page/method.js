// Turns a method's data, which `method.rs` writes, into the lists of rows that the panes show.

/**
 * @typedef {[text: string, place: number | null, value: string | null, percent: number | null]} RowData
 * @typedef {{name: string, file: string, lines: number[], source: RowData[], bytecode: RowData[]}} Outline
 *
 * @typedef {object} GraphData
 * @property {string} pass
 * @property {number} step
 * @property {RowData[]} rows
 * @property {number[]} added
 * @property {number[]} removed
 * @property {[name: string, start: number, successors: number[], isCold: boolean][]} blocks
 *
 * @typedef {{kind: string, location: string, pass: string, rule: string, step: number, row: RowData}} RemarkData
 *
 * @typedef {object} MethodData
 * @property {string[]} history
 * @property {[name: string, percent: number][]} shares
 * @property {Outline[]} outlines
 * @property {number} ownOutlines Those after them are only in C2's code.
 * @property {GraphData[]} graphs
 * @property {number} folded
 * @property {RowData[]} clif
 * @property {{compiler: string, rows: RowData[]}[]} assemblies
 * @property {RemarkData[]} remarks
 * @property {[outline: number, offset: number | null, line: number | null, caller: number | null][]} places
 */

/**
 * @typedef {object} Place A point in a method's bytecode, or a whole line of it.
 * @property {number} index
 * @property {number} outline
 * @property {number | null} offset
 * @property {number | null} line
 * @property {string} lineKey The same in every inlined copy of the line.
 * @property {string} offsetKey The same in every inlined copy of the instruction.
 * @property {Place[]} chain Itself and the calls that it was inlined through, innermost first.
 *
 * @typedef {object} Row
 * @property {string} text
 * @property {Place | null} place
 * @property {string | null} value The IR node that the row is, or came from.
 * @property {number} percent
 * @property {string} mark `heading`, `added`, `removed`, or a remark's kind.
 * @property {string[]} [cells] The fields that its text starts with.
 * @property {Row[]} [members] The rows under a method's heading, or a block's.
 * @property {number} [step] The step in which a remark was made.
 *
 * @typedef {object} Block
 * @property {string} name
 * @property {Row} header
 * @property {Row[]} rows
 * @property {number[]} successors
 * @property {boolean} isCold
 *
 * @typedef {object} List
 * @property {string} key Its name in an address.
 * @property {"source" | "bytecode" | "ir" | "clif" | "asm" | "remarks"} kind
 * @property {string} title
 * @property {Row[]} rows
 * @property {Block[]} [blocks]
 * @property {GraphData} [change] What a pass did.
 */

/** A block's parameter has its type after a colon. */
const PARAMETER = /[^\s(]+(?=: [a-z])/g;

/** A remark's kind, location and rule are padded no further, so that one long name leaves the messages in view. */
const WIDEST_CELLS = [6, 26, 24];

/** @param {Row} row */
function isKept(row) {
  return row.mark !== "removed";
}

/**
 * Whether a row is a whole source line.
 * @param {Row} row
 */
function isLine(row) {
  return row.mark === "line" || row.mark === "line without-code";
}

/**
 * In a class file with no line numbers, each instruction stands for a line.
 * @param {Row} row One of the source pane's.
 */
function isLineOrStandIn(row) {
  return isLine(row) || row.place?.line === null;
}

class Method {
  /**
   * @param {string} name
   * @param {MethodData} data
   */
  constructor(name, data) {
    this.name = name;
    this.history = data.history;
    this.shares = data.shares;
    this.outlines = data.outlines;
    this.ownOutlines = data.ownOutlines;
    this.places = Method.readPlaces(data.places);
    this.source = this.byOutline("source", (outline) => this.sourceRows(outline));
    this.bytecode = this.byOutline("bytecode", (outline) => outline.bytecode.map((row) => this.row(row)));
    this.isProfiled = this.source.rows.some((row) => row.percent > 0);
    this.graphs = data.graphs.map((graph) => this.graph(graph, data));
    const last = this.graphs.at(-1) ?? null;
    this.final = last && last.key !== "final" ? Method.withoutMarks(last) : last;

    const clif = this.list("clif", "clif", "CLIF", data.clif);
    const stages = new Set([this.bytecode, ...this.graphs, this.final ?? [], clif].flat());
    this.stages = [...stages].filter(({ rows }) => rows.length);
    const assemblies = data.assemblies.map(({ compiler, rows }, index) =>
      this.list(index ? "c2" : "asm", "asm", compiler, rows));
    this.assemblies = assemblies.filter(({ rows }) => rows.length);
    this.remarks = this.remarkList(data.remarks);
    this.lists = [this.source, ...this.stages, ...this.assemblies, this.remarks];

    /** @type {Map<string, Row>} The row that last defines each IR value. */
    this.definitions = new Map();
    this.graphs.forEach((graph) => this.addDefinitions(graph));
  }

  /** @param {MethodData["places"]} data */
  static readPlaces(data) {
    /** @type {Place[]} */
    const places = [];
    for (const [outline, offset, line, caller] of data) {
      const keys = { lineKey: `${outline}:${line}`, offsetKey: `${outline}@${offset}` };
      /** @type {Place} */
      const place = { index: places.length, outline, offset, line, ...keys, chain: [] };
      // A call is numbered before the code that was inlined there.
      place.chain = caller === null ? [place] : [place, ...places[caller].chain];
      places.push(place);
    }
    return places;
  }

  /**
   * @param {RowData} data
   * @returns {Row}
   */
  row([text, place, value, percent]) {
    return { text, place: place === null ? null : this.places[place], value, percent: percent ?? 0, mark: "" };
  }

  /**
   * @param {string} key
   * @param {List["kind"]} kind
   * @param {string} title
   * @param {RowData[]} rows
   * @returns {List}
   */
  list(key, kind, title, rows) {
    return { key, kind, title, rows: rows.map((row) => this.row(row)) };
  }

  /**
   * A list with a part for the compiled method, and for each inlined one.
   * @param {"source" | "bytecode"} kind
   * @param {(outline: Outline) => Row[]} rowsOf
   * @returns {List}
   */
  byOutline(kind, rowsOf) {
    const rows = this.outlines.flatMap((outline, index) => {
      const members = rowsOf(outline);
      const how = index >= this.ownOutlines ? "only in C2's code, from" : index ? "inlined from" : "in";
      const text = `${outline.name}, ${how} ${outline.file}`;
      const heading = { text, place: null, value: null, percent: 0, mark: "heading", members };
      return members.length ? [heading, ...members] : [];
    });
    return { key: kind, kind, title: kind, rows };
  }

  /** @param {Outline} outline */
  static hasText(outline) {
    return outline.source.some(([text]) => text);
  }

  /**
   * Where there is no source text, each line is followed by its bytecode.
   * @param {Outline} outline
   */
  sourceRows(outline) {
    const hasText = Method.hasText(outline);
    const withCode = new Set(outline.lines);
    const instructions = hasText ? [] : outline.bytecode.map((row) => this.row(row));
    if (!outline.source.length) {
      return instructions;
    }
    return outline.source.flatMap((data) => {
      const row = this.row(data);
      const line = row.place?.line ?? 0;
      row.cells = [hasText ? `${String(line).padStart(4)}  ` : `line ${line} (no source text)`];
      row.text = row.cells.join("") + row.text;
      row.mark = withCode.has(line) ? "line" : "line without-code";
      return [row, ...instructions.filter(({ place }) => place?.line === line)];
    });
  }

  /**
   * @param {GraphData} graph
   * @param {MethodData} data
   */
  graph(graph, data) {
    const { key, title } = Method.stageNames(graph, data);
    const list = this.list(key, "ir", title, graph.rows);
    graph.added.forEach((index) => (list.rows[index].mark = "added"));
    graph.removed.forEach((index) => (list.rows[index].mark = "removed"));
    list.change = graph;
    list.blocks = graph.blocks.map(([name, start, successors, isCold], index) => {
      const header = list.rows[start];
      header.members = list.rows.slice(start + 1, graph.blocks[index + 1]?.[1]).filter(isKept);
      return { name, header, rows: header.members, successors, isCold };
    });
    return list;
  }

  /**
   * A pass may run more than once, so its later runs have a number.
   * @param {GraphData} graph
   * @param {MethodData} data
   */
  static stageNames(graph, data) {
    if (graph.step === 0) {
      return { key: "ir", title: "IR as built" };
    }
    // A profile has no step for each pass, but only these two.
    if (graph.pass === "folded" || graph.pass === "final") {
      return { key: graph.pass, title: `${graph.pass} IR` };
    }
    const run = data.graphs.filter(({ pass, step }) => pass === graph.pass && step <= graph.step).length;
    const key = run > 1 ? `${graph.pass}.${run}` : graph.pass;
    const isFolded = data.graphs.findLast(({ step }) => step <= data.folded) === graph;
    return { key, title: `after ${key}${isFolded ? " (folded)" : ""}` };
  }

  /**
   * @param {List} last The IR after the last pass.
   * @returns {List}
   */
  static withoutMarks(last) {
    const copies = new Map(last.rows.filter(isKept).map((row) => [row, { ...row, mark: "" }]));
    const copy = (/** @type {Row} */ row) => copies.get(row) ?? row;
    const blocks = (last.blocks ?? []).map((block) => {
      const header = copy(block.header);
      header.members = block.rows.map(copy);
      return { ...block, header, rows: header.members };
    });
    return { key: "final", kind: "ir", title: "final IR", rows: [...copies.values()], blocks };
  }

  /** @param {List} graph */
  addDefinitions(graph) {
    for (const row of graph.rows.filter(isKept)) {
      const names = row.value ? [row.value] : (row.text.match(PARAMETER) ?? []);
      names.forEach((name) => this.definitions.set(name, row));
    }
  }

  /**
   * In the order of the source. With a profile, the missed come first, and the hottest line first among them.
   * @param {RemarkData[]} remarks
   * @returns {List}
   */
  remarkList(remarks) {
    const heatKey = (/** @type {Place | null} */ place) => (place?.line === null ? place.offsetKey : place?.lineKey);
    const heat = new Map(this.source.rows.filter(isLineOrStandIn).map((row) => [heatKey(row.place), row.percent]));
    const fields = remarks.map(({ kind, location, pass, rule }) => [kind, location, `${pass}:${rule}`]);
    const widths = [0, 1, 2].map((cell) => fields.reduce((most, cells) => Math.max(most, cells[cell].length), 0));
    const rows = remarks.map((remark, index) => {
      const row = this.row(remark.row);
      const cells = fields[index].map((text, cell) => `${text.padEnd(Math.min(widths[cell], WIDEST_CELLS[cell]))}  `);
      // An inlined copy of a line is no hotter than the calls that led to it.
      const percent = row.place ? Math.min(...row.place.chain.map((place) => heat.get(heatKey(place)) ?? 0)) : 0;
      return { ...row, text: cells.join("") + row.text, cells, percent, mark: remark.kind, step: remark.step };
    });
    const ownLine = (/** @type {Row} */ row) => row.place?.chain.at(-1)?.line ?? 0;
    rows.sort((one, other) => ownLine(one) - ownLine(other));
    if (this.isProfiled) {
      const rank = (/** @type {Row} */ row) => ["missed", "deoptimised", "done"].indexOf(row.mark);
      rows.sort((one, other) => rank(one) - rank(other) || other.percent - one.percent);
    }
    return { key: "remarks", kind: "remarks", title: "remarks", rows };
  }

  /**
   * A method's source line with that number, or else its hottest.
   * @param {number} outline
   * @param {number | null} number
   */
  line(outline, number) {
    const lines = this.source.rows.filter((row) => isLineOrStandIn(row) && row.place?.outline === outline);
    return lines.find((row) => isLine(row) && row.place?.line === number) ?? heaviest(lines, (row) => row.percent);
  }

  /**
   * The IR as it was after a step.
   * @param {number} step
   */
  graphAfter(step) {
    return this.graphs.findLast(({ change }) => change && change.step <= step);
  }

  /**
   * `File.java:line`, and the calls that led there.
   * @param {Place} place
   */
  location(place) {
    const name = (/** @type {Place} */ { outline, line, offset }) =>
      line === null ? `${this.outlines[outline].name}@${offset ?? ""}` : `${this.outlines[outline].file}:${line}`;
    return place.chain.map(name).join(" ← ");
  }
}
