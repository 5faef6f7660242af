// The selection that the panes share, and how brightly it lights each row.

/** @typedef {"" | "near" | "exact"} Light */

/** A string constant, or a word with the dot that may be before it. */
const TOKEN = /"(?:\\.|[^"\\])*"|\.?[\p{L}\p{N}_$#]+/gu;

class Choice {
  /**
   * @param {Method} method
   * @param {List} list
   * @param {Row} row
   * @param {string} [word] A value in the row, if that is what was chosen.
   */
  constructor(method, list, row, word) {
    this.method = method;
    this.list = list;
    this.row = row;
    this.word = word;
    this.value = word ?? row.value;
    const definition = word && word !== row.value ? method.definitions.get(word) : row;
    const subjects = word ? [definition ?? []].flat() : (row.members ?? [row]);
    this.place = definition?.place ?? null;
    this.values = new Set(word ? [word] : subjects.flatMap(({ value }) => value ?? []));
    this.placeLights = this.lightPlaces(subjects.flatMap(({ place }) => place ?? []));
  }

  /**
   * The choice that an address holds, if it names something that the method has.
   * @param {Method} method
   * @param {Record<string, string>} fields
   */
  static read(method, fields) {
    if (fields.line) {
      const row = method.line(Number(fields.in ?? 0), Number(fields.line));
      const isAsked = fields.line === "hottest" || row?.place?.line === Number(fields.line);
      return row && isAsked ? new Choice(method, method.source, row) : null;
    }
    const [key, index] = (fields.row ?? "").split(":");
    const list = method.lists.find((it) => it.key === key);
    const row = list?.rows[Number(index)];
    const word = method.definitions.has(fields.value) ? fields.value : undefined;
    return list && row ? new Choice(method, list, row, word) : null;
  }

  /** @returns {Record<string, string>} */
  fields() {
    const { list, row, word } = this;
    if (isLine(row) && row.place) {
      return { line: String(row.place.line), ...(row.place.outline ? { in: String(row.place.outline) } : {}) };
    }
    return { row: `${list.key}:${list.rows.indexOf(row)}`, ...(word ? { value: word } : {}) };
  }

  /**
   * For each of the method's places, its light as code and as a source line. A choice of a call lights the code that
   * was inlined there, and a choice of that code faintly lights the line of the call.
   * @param {Place[]} chosen
   * @returns {{code: Light, line: Light}[]}
   */
  lightPlaces(chosen) {
    const { places } = this.method;
    const numbered = chosen.filter(({ line }) => line !== null);
    const lines = new Set(numbered.map(({ lineKey }) => lineKey));
    const wholeLines = new Set(numbered.filter(({ offset }) => offset === null).map(({ lineKey }) => lineKey));
    const offsets = new Set(chosen.filter(({ offset }) => offset !== null).map(({ offsetKey }) => offsetKey));
    const copies = [...chosen, ...places.filter(({ lineKey }) => wholeLines.has(lineKey))];
    const calls = new Set(copies.flatMap(({ chain }) => chain.map(({ lineKey }) => lineKey)));
    return places.map(({ chain, lineKey }) => {
      const isChosen = chain.some((place) => wholeLines.has(place.lineKey) || offsets.has(place.offsetKey));
      const isOnLine = chain.some((place) => lines.has(place.lineKey));
      return {
        code: isChosen ? "exact" : isOnLine ? "near" : "",
        line: lines.has(lineKey) ? "exact" : calls.has(lineKey) ? "near" : "",
      };
    });
  }

  /**
   * @param {Row} row
   * @param {List["kind"]} kind Its list's.
   * @returns {Light}
   */
  light(row, kind) {
    if (row === this.row || (row.value && this.values.has(row.value))) {
      return "exact";
    }
    if (kind === "ir" && this.isNamedIn(row)) {
      return row.value ? "near" : "exact";
    }
    if (!row.place) {
      return kind === "ir" && this.isHeaderOfSameBlock(row) ? "exact" : "";
    }
    const { code, line } = this.placeLights[row.place.index];
    if (isLine(row)) {
      return line;
    }
    // Another node of the same instruction is only a neighbour.
    return code && row.value && this.values.size ? "near" : code;
  }

  /**
   * Whether the row uses the chosen value, or has it as a parameter.
   * @param {Row} row
   */
  isNamedIn({ text }) {
    return this.value !== null && text.includes(this.value) && text.match(TOKEN)?.some((word) => word === this.value);
  }

  /** @param {Row} row */
  isHeaderOfSameBlock(row) {
    return this.isBlock() && blockName(row) === blockName(this.row);
  }

  isBlock() {
    return this.list.kind === "ir" && !this.row.value && !this.word;
  }

  /** What was chosen, for a sentence: `line 12`, `v25`, `block b3`. */
  noun() {
    if (this.isBlock()) {
      return `block ${blockName(this.row)}`;
    }
    if (this.row.mark === "heading") {
      return this.row.text.split(", ")[0];
    }
    if (isLine(this.row)) {
      return `line ${this.place?.line}`;
    }
    if (this.value || !this.place) {
      return this.value ?? "this row";
    }
    return this.place.line === null ? `the bytecode at ${this.place.offset}` : `this part of line ${this.place.line}`;
  }

  describe() {
    const location = this.place && this.method.location(this.place);
    const what = this.value && location ? `${this.value} at ${location}` : (location ?? this.noun());
    return this.row.percent ? `${what} · ${percentText(this.row.percent)} of the samples` : what;
  }
}

/** @param {Row} header */
function blockName(header) {
  return header.text.split(/[(:]/)[0];
}
