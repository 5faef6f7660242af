/**
 * @typedef {object} Place A point in a method's bytecode, or a whole line of it.
 * @property {number} method
 * @property {number | null} offset
 * @property {number | null} line
 * @property {number | null} caller The place of the call that this code was inlined at.
 * @property {string} label
 *
 * @typedef {object} Method
 * @property {string} name
 * @property {string} origin
 * @property {[string, number][] | null} profile
 * @property {Column[]} columns
 * @property {Row[]} remarks
 * @property {Place[]} places
 * @property {(Layout | null)[]} layouts
 */

/** @param {string} id */
function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** One method's columns, and the selection that they share. */
class Explorer {
  /** @param {Method} method */
  constructor(method) {
    this.method = method;
    const graphs = method.columns.filter((column) => column.kind === "ir");
    // A value is defined with its type after a colon.
    const definitions = graphs.flatMap(({ rows }) => rows.flatMap((row) => row.text.match(/[^\s(]+(?=: [a-z])/g) ?? []));
    const values = new Set(definitions);
    const columns = [...method.columns, { kind: "remarks", title: "remarks", rows: method.remarks }];
    this.listings = columns.map((column) => new Listing(column, values, (...choice) => this.choose(...choice)));
    const sections = this.listings.map((listing) => listing.section);
    part("source").replaceChildren(sections[0]);
    part("columns").replaceChildren(...sections.slice(1, -1));
    part("remarks").replaceChildren(...sections.slice(-1));

    const switches = this.listings.slice(0, -1).map(({ column, section }) => this.makeSwitch(column.title, section));
    part("switches").replaceChildren(...switches, this.makeSwitch("control flow", part("graph")));
    const shares = (method.profile ?? []).map(([name, percent]) => `${percent.toFixed(1)}% ${name}`);
    part("origin").textContent = [method.origin, ...shares].join(" · ");
    part("status").textContent = "Choose a line or a value to see it in every column.";
    document.title = `${method.name} · Crease`;

    this.current = this.listings[0];
    this.drawing = this.drawGraph(this.listings[method.columns.indexOf(graphs[graphs.length - 1])]);
    for (const listing of this.listings) {
      listing.view.addEventListener("focus", () => (this.current = listing));
      listing.view.addEventListener("keydown", (event) => this.press(listing, event));
    }
  }

  /**
   * @param {string} title
   * @param {HTMLElement} section
   */
  makeSwitch(title, section) {
    const button = element("button", "", title);
    button.ariaPressed = String(!section.hidden);
    button.addEventListener("click", () => {
      section.hidden = !section.hidden;
      button.ariaPressed = String(!section.hidden);
    });
    return button;
  }

  /** @param {Listing} listing */
  drawGraph(listing) {
    const lineOf = (/** @type {Row} */ row) => this.chain(row.at).pop()?.line ?? null;
    const layout = this.method.layouts[listing.column.layout ?? 0];
    return new Drawing(part("graph"), listing, layout, lineOf, (index) => this.choose(listing, index));
  }

  /**
   * A place and the calls that it was inlined through, innermost first.
   * @param {number | null | undefined} at
   * @returns {Place[]}
   */
  chain(at) {
    const place = this.method.places[at ?? -1];
    return place ? [place, ...this.chain(place.caller)] : [];
  }

  /**
   * How to light a row, given the chosen place or value. A choice of code lights the source lines that it was inlined
   * through, and a choice of a call lights the code that was inlined there.
   * @param {Place[]} chosen
   * @param {string | undefined} value
   * @returns {(row: Row) => Light}
   */
  lighting(chosen, value) {
    const [own] = chosen;
    const lights = this.method.places.map((place, at) => {
      const onLine = (/** @type {Place} */ other) => other.method === place.method && other.line === place.line;
      const same = own ? this.chain(at).filter(({ method, line }) => method === own.method && line === own.line) : [];
      const isWithin = same.some(({ offset }) => own.offset === null || offset === own.offset);
      if (place.offset === null) {
        return own && onLine(own) ? "exact" : chosen.some(onLine) ? "near" : "";
      }
      return isWithin ? "exact" : same.length ? "near" : "";
    });
    return (row) => {
      const light = lights[row.at ?? -1] ?? "";
      if (value === undefined || !row.value) {
        return light;
      }
      return row.value === value ? "exact" : light && "near";
    };
  }

  /**
   * @param {Listing} listing
   * @param {number} index
   * @param {string} [word] A value in the row, if that is what was chosen.
   */
  choose(listing, index, word) {
    const row = listing.column.rows[index];
    if (!row) {
      return;
    }
    const value = word ?? row.value ?? undefined;
    const definition = word ? this.method.columns.flatMap(({ rows }) => rows).find((it) => it.value === word) : row;
    const chosen = this.chain(definition?.at);
    const lightOf = this.lighting(chosen, value);
    for (const other of this.listings) {
      other.light(lightOf, value);
      other.cursor = other === listing ? index : other.firstLit();
    }
    listing.lights[index] ||= "exact";
    this.listings.forEach((other) => other.reveal(other.cursor));

    // A remark's place is in the column of the pass that made it.
    const place = this.listings.find(({ column }) => column.step !== undefined && column.step === row.step) ?? listing;
    if (place.column.kind === "ir" && place !== this.drawing.listing) {
      this.drawing = this.drawGraph(place);
    }
    this.drawing.light();
    place.section.scrollIntoView({ inline: "nearest", block: "nearest" });
    listing.view.focus({ preventScroll: true });
    part("status").textContent = [value ?? [], chosen.map(({ label }) => label).join(" ← ") || []].flat().join(" at ");
  }

  clear() {
    for (const listing of this.listings) {
      listing.light(() => "", undefined);
      listing.draw();
    }
    this.drawing.light();
    part("status").textContent = "";
  }

  /**
   * Chooses the nearest row after the cursor, or before it, that passes the test. The search wraps round.
   * @param {Listing} listing
   * @param {number} direction
   * @param {(index: number) => unknown} test
   */
  seek(listing, direction, test) {
    const { length } = listing.column.rows;
    const start = Math.max(listing.cursor, direction > 0 ? -1 : 0);
    return Array.from({ length }, (_, step) => (start + direction * (step + 1) + length) % length).find(test) ?? -1;
  }

  /**
   * @param {string} text
   * @param {number} direction
   */
  find(text, direction) {
    const { rows } = this.current.column;
    const index = this.seek(this.current, direction, (at) => [rows[at].text, rows[at].cells].join(" ").includes(text));
    this.choose(this.current, index);
    if (index < 0) {
      part("status").textContent = `Not found in ${this.current.column.title}.`;
    }
  }

  /**
   * @param {Listing} listing
   * @param {KeyboardEvent} event
   */
  press(listing, event) {
    const last = listing.column.rows.length - 1;
    const go = (/** @type {number} */ index) => this.choose(listing, Math.max(0, Math.min(last, index)));
    const cross = (/** @type {number} */ direction) => {
      const shown = this.listings.filter(({ section }) => !section.hidden);
      const next = shown[shown.indexOf(listing) + direction];
      next?.view.focus();
      next?.section.scrollIntoView({ inline: "nearest", block: "nearest" });
    };
    const skip = (/** @type {number} */ direction) => {
      listing.cursor = this.seek(listing, direction, (index) => listing.lights[index]);
      listing.reveal(listing.cursor);
    };
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowDown: () => go(listing.cursor + 1),
      ArrowUp: () => go(listing.cursor - 1),
      PageDown: () => go(listing.cursor + listing.rowsInView()),
      PageUp: () => go(listing.cursor - listing.rowsInView()),
      Home: () => go(0),
      End: () => go(last),
      Enter: () => go(listing.cursor),
      ArrowRight: () => cross(1),
      ArrowLeft: () => cross(-1),
      n: () => skip(1),
      N: () => skip(-1),
      Escape: () => this.clear(),
      "/": () => part("find").focus(),
    };
    if (event.key in actions && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      actions[event.key]();
    }
  }
}

/** Shows the method that the address names after its `#`, or else the first. */
function start() {
  /** @type {Method[]} */
  const methods = JSON.parse(part("data").textContent ?? "");
  const menu = /** @type {HTMLSelectElement} */ (part("method"));
  const find = /** @type {HTMLInputElement} */ (part("find"));
  menu.append(...methods.map(({ name }) => new Option(name)));
  menu.selectedIndex = Math.max(0, methods.findIndex(({ name }) => name.startsWith(`${decodeURIComponent(location.hash.slice(1))}(`)));

  let explorer = new Explorer(methods[menu.selectedIndex]);
  explorer.current.view.focus();
  menu.addEventListener("change", () => (explorer = new Explorer(methods[menu.selectedIndex])));
  find.addEventListener("keydown", ({ key, shiftKey }) => {
    if (key === "Enter") {
      explorer.find(find.value, shiftKey ? -1 : 1);
      find.focus();
    } else if (key === "Escape") {
      explorer.current.view.focus();
    }
  });
}

start();
