// The first view of a profile's page. Its data is declared in `overview.rs`.

/**
 * @typedef {{dump: number, method: number, line: number | null}} Link
 * @typedef {{name: string, kind: string, link: Link | null}} Frame
 * @typedef {{depth: number, frame: number, samples: number}} Flame
 *
 * @typedef {object} OverviewData
 * @property {string} command
 * @property {number} samples
 * @property {[name: string, samples: number][]} activities
 * @property {Frame[]} frames
 * @property {Flame[]} flames
 * @property {{frame: number, own: number, total: number}[]} methods
 * @property {{frame: number, location: string, class: string, percent: number}[]} allocations
 * @property {{frame: number, location: string, reason: string, count: number}[]} deoptimisations
 */

const FRAME_KINDS = ["compiled", "inlined", "interpreted", "native", "collector", "compiler", "vm"];

/**
 * A class or a method without its package.
 * @param {string} name
 * @param {number} words How many to keep: two for a method.
 */
function shortName(name, words = 2) {
  return name.split(".").slice(-words).join(".");
}

/** @param {Frame} frame It has no link. */
function whyNoCode({ kind }) {
  if (kind === "native") {
    return "Nothing to open: a native method has no bytecode.";
  }
  if (["collector", "compiler", "vm"].includes(kind)) {
    return "Nothing to open: this is the VM's own work, not a Java method.";
  }
  return "Nothing to open: the page has the code of the hottest methods only. `crease dump` shows any other.";
}

class Overview {
  /**
   * @param {OverviewData} data
   * @param {string[]} names Those of the page's methods.
   * @param {Search} search
   * @param {(entry: Entry) => void} onChange Called when the address has changed.
   */
  constructor(data, names, search, onChange) {
    this.data = data;
    this.names = names;
    this.search = search;
    this.hint = "arrows move · Enter open · z zoom · Esc zoom out · ? all keys";
    /** @type {Map<HTMLElement, number>} The frame of each table row. */
    this.rowFrames = new Map();
    this.flames = new FlameGraph(data, (frame) => this.open(frame), onChange);
    const kinds = FRAME_KINDS.filter((kind) => data.frames.some((frame) => frame.kind === kind));
    const legend = kinds.map((kind) => element("span", "", swatch(kind), kind));
    this.flames.section.append(element("div", "legend", ...legend));
    const tables = [this.methods(), this.allocations(), this.deoptimisations()];
    const tier = element("div", "tier", ...divided(tables, "width"));
    part("overview").append(this.summary(), ...divided([this.flames.section, tier], "height"));
  }

  /** @param {number} samples */
  share(samples) {
    return (100 * samples) / Math.max(1, this.data.samples);
  }

  summary() {
    const { command, samples, activities } = this.data;
    const shares = activities.filter(([, count]) => count > 0).map(([name, count]) => {
      const share = element("span", "", element("b", "", percentText(this.share(count))), ` ${name}`);
      share.style.setProperty("--share", `${this.share(count)}%`);
      return share;
    });
    const heading = element("h1", "", element("code", "", command), element("small", "", counted(samples, "sample")));
    heading.title = command;
    return element("div", "summary", heading, element("div", "activities", ...shares));
  }

  methods() {
    const { methods, frames } = this.data;
    const most = this.share(methods[0]?.own ?? 0);
    const rows = methods.map(({ frame, own, total }) => {
      const name = element("span", "", swatch(frames[frame].kind), shortName(frames[frame].name));
      return this.row(frame, [percentCell(this.share(own), most), percentText(this.share(total))], name);
    });
    return this.table("methods", "hottest methods", ["self", "total", "method"], rows, "No method was sampled.");
  }

  allocations() {
    const { allocations } = this.data;
    const rows = allocations.map((site) => {
      const share = percentCell(site.percent, allocations[0].percent);
      return this.row(site.frame, [share], site.location, shortName(site.class, 1));
    });
    const whenEmpty = "No allocation was sampled.";
    return this.table("allocations", "allocation sites", ["bytes", "site", "class"], rows, whenEmpty);
  }

  deoptimisations() {
    const rows = this.data.deoptimisations.map((it) => this.row(it.frame, [String(it.count)], it.location, it.reason));
    const whenEmpty = "No code was deoptimised repeatedly.";
    return this.table("deoptimisations", "repeated deoptimisations", ["times", "site", "reason"], rows, whenEmpty);
  }

  /**
   * @param {number} index The frame that a click opens.
   * @param {(string | Node)[]} numbers
   * @param {string | Node} name
   * @param {string[]} details
   */
  row(index, numbers, name, ...details) {
    const frame = this.data.frames[index];
    const label = element("a", "", name);
    if (frame.link) {
      label.href = this.target(frame.link);
    }
    const cells = [label, ...details].map((content) => element("td", "", content));
    const numberCells = numbers.map((content) => element("td", "number", content));
    const row = element("tr", frame.link ? "linked" : "", ...numberCells, ...cells);
    const texts = [...cells.map((cell) => cell.textContent), `in ${frame.name}`, frame.link ? [] : whyNoCode(frame)];
    row.title = texts.flat().join("\n");
    row.dataset.name = frame.name;
    row.addEventListener("click", ({ target }) => {
      // A link follows itself, in a new tab if the user asks for one.
      if (!(target instanceof Element && target.closest("a[href]"))) {
        this.open(frame);
      }
    });
    this.rowFrames.set(row, index);
    return row;
  }

  /**
   * @param {string} key
   * @param {string} title
   * @param {string[]} headings
   * @param {HTMLElement[]} rows
   * @param {string} whenEmpty
   */
  table(key, title, headings, rows, whenEmpty) {
    const { section, view } = new Pane(key, title);
    const cells = headings.map((heading, column) => element("th", rows[0]?.children[column].className ?? "", heading));
    const head = element("thead", "", element("tr", "", ...cells));
    const table = element("table", "", head, element("tbody", "", ...rows));
    view.append(rows.length ? table : element("p", "empty", whenEmpty));
    section.classList.toggle("empty", !rows.length);
    view.tabIndex = -1;
    return section;
  }

  /** @param {Link} link */
  target({ dump, method, line }) {
    return fragment({ name: this.names[dump], fields: { line: String(line ?? "hottest"), in: String(method) } });
  }

  /** @param {Frame} frame */
  open(frame) {
    this.flames.tooltip.replaceChildren();
    this.flames.note.textContent = frame.link ? "" : `${frame.name} · ${whyNoCode(frame)}`;
    if (frame.link) {
      location.hash = this.target(frame.link);
    }
  }

  /** @returns {Address} */
  address() {
    return { name: OVERVIEW, fields: this.flames.fields() };
  }

  focus() {
    this.flames.focus();
  }

  /**
   * The matches are methods, those with most samples first.
   * @param {RegExp | null} pattern
   * @returns {Finds}
   */
  find(pattern) {
    const { flames, data } = this;
    const isMatch = data.frames.map(({ name }) => hasMatch(name, pattern));
    flames.isMatch = isMatch;
    flames.draw();
    this.rowFrames.forEach((frame, row) => row.classList.toggle("match", isMatch[frame]));
    const calls = flames.calls.filter(({ frame }) => isMatch[frame]).sort((one, other) => other.samples - one.samples);
    const frames = [...new Set(calls.map(({ frame }) => frame))];
    const share = this.share(samplesUnder(flames.calls[0], (frame) => isMatch[frame]));
    const summary = frames.length ? `${percentText(share)} of the samples` : "";
    return { count: frames.length, first: 0, summary, show: (index) => flames.reveal(frames[index]) };
  }

  escape() {
    const { flames } = this;
    if (!flames.isZoomed()) {
      this.search.clear();
    }
    flames.reset("new");
  }

  /** @returns {Keys} */
  keys() {
    return {
      ...this.flames.keys(),
      n: () => this.search.step(1),
      N: () => this.search.step(-1),
      Escape: () => this.escape(),
    };
  }
}

/** @param {string} kind */
function swatch(kind) {
  const made = element("i", "swatch");
  made.dataset.kind = kind;
  made.title = kind;
  return made;
}
