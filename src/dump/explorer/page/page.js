// Shows what the address names, keeps the address up to date, and hands each key to what is shown.

/**
 * @typedef {Record<string, () => void>} Keys By the key's name, with `Shift+` before an arrow's.
 * @typedef {"new" | "same"} Entry Whether a change is a new step for Back to undo.
 */

/** A menu that has the focus needs these for itself. */
const MENU_KEYS = ["ArrowUp", "ArrowDown", "PageUp", "PageDown", "Home", "End", "Enter"];

/** @param {string} id */
function readData(id) {
  return JSON.parse(part(id).textContent ?? "");
}

class Page {
  constructor() {
    /** @type {{names: string[], overview: OverviewData | null}} */
    this.contents = readData("contents");
    /** @type {Overview | null} Kept, so that Back finds it as it was left. */
    this.overview = null;
    /** @type {Explorer | Overview | null} */
    this.shown = null;
    this.isKeyHeld = false;
    this.help = /** @type {HTMLDialogElement} */ (part("keys"));
    this.menu = /** @type {HTMLSelectElement} */ (part("method"));
    this.search = new Search((pattern) => this.shown?.find(pattern) ?? { count: 0, first: 0, show: () => {} });

    const { names, overview } = this.contents;
    if (overview) {
      this.menu.append(new Option("Overview of the profile", OVERVIEW));
    }
    this.menu.append(...names.map((name) => new Option(menuLabel(name, names), name)));
    whenPicked(this.menu, () => this.show({ name: this.menu.value, fields: {} }, "new"), () => this.shown?.focus());
    part("show-keys").addEventListener("click", () => this.help.showModal());
    this.help.addEventListener("click", ({ target }) => target === this.help && this.help.close());
    addEventListener("hashchange", () => this.followAddress());
    addEventListener("keydown", (event) => this.press(event));
    addEventListener("keyup", () => this.releaseKey());
    addEventListener("blur", () => this.releaseKey());
    // A click on a button leaves the keys where they were.
    addEventListener("mousedown", (event) => event.target instanceof HTMLButtonElement && event.preventDefault());
  }

  followAddress() {
    this.show(readAddress(), "same");
    this.shown?.focus();
  }

  /**
   * @param {Address} address
   * @param {Entry} entry
   */
  show({ name, fields }, entry) {
    const { names, overview } = this.contents;
    const index = findMethod(names, name);
    const isOverview = overview !== null && (name === OVERVIEW || index < 0);
    part("overview").hidden = !isOverview;
    part("explorer").hidden = isOverview;
    part("to-overview").hidden = isOverview || !overview;
    if (isOverview) {
      this.showOverview(overview, fields);
    } else {
      this.showMethod(Math.max(0, index), index < 0 && name ? {} : fields);
    }
    if (index < 0 && name && name !== OVERVIEW) {
      say(`This page has no method ${name}.`);
    }
    this.menu.value = this.shown?.address().name ?? "";
    this.menu.title = this.menu.value;
    part("hint").textContent = this.shown?.hint ?? "";
    this.search.refresh();
    this.record(entry);
  }

  /**
   * @param {OverviewData} data
   * @param {Record<string, string>} fields
   */
  showOverview(data, fields) {
    this.overview ??= new Overview(data, this.contents.names, this.search, (entry) => this.record(entry));
    this.shown = this.overview;
    this.overview.flames.restore(fields);
    part("origin").textContent = "";
    document.title = `${data.command} · Crease`;
  }

  /**
   * @param {number} index
   * @param {Record<string, string>} fields
   */
  showMethod(index, fields) {
    const name = this.contents.names[index];
    if (this.shown instanceof Explorer && this.shown.method.name === name) {
      this.shown.restore(fields);
      return;
    }
    const method = new Method(name, readData(`method-${index}`));
    // The overview says where the rest of the time went.
    const shares = method.shares.filter(([where]) => !this.contents.overview || where === "this code");
    const origin = [...method.history, ...shares.map(([where, percent]) => `${percentText(percent)} ${where}`)];
    // The lists under a line are left to the tooltip.
    const headings = origin.filter((line) => !line.startsWith(" ")).map((line) => line.replace(/:$/, "…"));
    part("origin").textContent = headings.join(" · ");
    part("origin").title = origin.join("\n");
    document.title = `${name} · Crease`;
    this.shown = new Explorer(method, this.search, (entry) => this.record(entry));
    this.shown.restore(fields);
  }

  /** @param {Entry} entry */
  record(entry) {
    const address = this.shown && fragment(this.shown.address());
    // Browsers limit how often the address may change, and a held key would pass that limit.
    if (!address || address === location.hash || this.isKeyHeld) {
      return;
    }
    if (entry === "new") {
      history.pushState(null, "", address);
    } else {
      history.replaceState(null, "", address);
    }
  }

  releaseKey() {
    if (this.isKeyHeld) {
      this.isKeyHeld = false;
      this.record("same");
    }
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const action = this.help.open ? undefined : this.actionFor(event);
    if (action) {
      event.preventDefault();
      this.isKeyHeld = event.repeat;
      action();
    }
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {(() => void) | undefined}
   */
  actionFor(event) {
    const { key, target, shiftKey, ctrlKey, metaKey, altKey } = event;
    const { search } = this;
    // Many keyboards need AltGr or Option for a bracket.
    const isBracket = altKey && "[]".includes(key);
    if ((ctrlKey || metaKey || altKey) && !isBracket) {
      // The browser's own search would see only the rows in view.
      return key === "f" && !altKey ? () => search.focus() : undefined;
    }
    if (target === search.box) {
      /** @type {Keys} */
      const searchKeys = {
        Enter: () => search.step(shiftKey ? -1 : 1),
        ArrowDown: () => search.step(1),
        ArrowUp: () => search.step(-1),
        Escape: () => this.shown?.focus(),
      };
      return event.isComposing ? undefined : searchKeys[key];
    }
    const isControl = target instanceof HTMLButtonElement || target instanceof HTMLAnchorElement;
    if (target instanceof HTMLSelectElement && key === "Escape") {
      return () => this.shown?.focus();
    }
    if ((target instanceof HTMLSelectElement && MENU_KEYS.includes(key)) || (isControl && key === "Enter")) {
      return undefined;
    }
    const keys = this.keys();
    return (shiftKey ? keys[`Shift+${key}`] : undefined) ?? keys[key];
  }

  /** @returns {Keys} */
  keys() {
    return {
      ...this.shown?.keys(),
      "/": () => this.search.focus(),
      "?": () => this.help.showModal(),
      m: () => this.menu.focus(),
      o: () => this.contents.overview && part("to-overview").click(),
    };
  }
}

/**
 * A method without its package, which would fill the menu, unless another has the same short name.
 * @param {string} name
 * @param {string[]} names
 */
function menuLabel(name, names) {
  const shorten = (/** @type {string} */ full) => shortName(full.split("(")[0]) + full.replace(/^[^(]*/, "");
  return names.some((other) => other !== name && shorten(other) === shorten(name)) ? name : shorten(name);
}

new Page().followAddress();
