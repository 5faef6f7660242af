/** In pixels. */
const SIDEWAYS_STEP = 120;

/** One method's panes, and the stage and the selection that they share. */
class Explorer {
  /**
   * @param {Method} method
   * @param {Search} search
   * @param {(entry: Entry) => void} onChange Called when the address has changed.
   */
  constructor(method, search, onChange) {
    this.method = method;
    this.search = search;
    this.onChange = onChange;
    this.hint = "↑ ↓ row · ← → pane · [ ] stage · n next lit row · g graph · ? all keys";
    /** @type {Choice | null} */
    this.choice = null;
    /** Whether the selection is a match of the search. */
    this.isAtMatch = false;
    this.isMissedOnly = false;

    this.source = this.makeListing("source", method.source);
    this.stage = this.makeListing("stage", this.defaultStage());
    this.remarks = this.makeListing("remarks", method.remarks);
    this.graph = new Graph((header) => this.pick(this.graph, header, "new"));
    const assemblies = method.assemblies.map((list) => this.makeListing(list.key, list));
    assemblies.forEach(({ title, list }) => (title.textContent = `${list.title} assembly`));
    this.picker = new StagePicker(method.stages, (stage) => this.pickStage(stage), () => this.focus());
    this.stage.title.replaceChildren(this.picker.controls);
    this.missedSwitch = button("missed only", "Keep only the missed remarks (x)", () => this.toggleMissed());
    this.describeRemarks();

    // With no source text, the source pane has the bytecode already.
    const hasStage = method.final || (this.stage.rows.length && method.outlines.some(Method.hasText));
    const upper = [this.source, ...(hasStage ? [this.stage] : []), ...assemblies];
    const lower = method.final ? [this.remarks, this.graph] : [this.remarks].filter(({ rows }) => rows.length);
    this.listings = [...upper, ...lower].filter((pane) => pane instanceof Listing);
    this.workspace = new Workspace(part("explorer"), upper, lower, (pane) => this.toggleEnlarged(pane));
    /** A search starts in the pane that the user last selected in. */
    this.searchStart = this.source;
  }

  /**
   * @param {string} key
   * @param {List} list
   */
  makeListing(key, list) {
    /** @type {Listing} */
    const listing = new Listing(key, list, this.method, (row, word) => this.pick(listing, row, "new", word));
    return listing;
  }

  defaultStage() {
    return this.method.final ?? this.method.bytecode;
  }

  describeRemarks() {
    const count = (/** @type {string} */ kind) => this.method.remarks.rows.filter((row) => row.mark === kind).length;
    const tallies = ["missed", "deoptimised", "done"].filter(count).map((kind) => `${count(kind)} ${kind}`);
    this.remarks.detail.textContent = tallies.join(" · ") || "none";
    this.remarks.tools.append(this.missedSwitch);
  }

  /** @returns {Address} */
  address() {
    /** @type {Record<string, string>} */
    const fields = { stage: this.stage.list.key, ...this.choice?.fields() };
    if (this.isMissedOnly) {
      fields.only = "missed";
    }
    if (this.workspace.enlarged) {
      fields.large = this.workspace.enlarged.key;
    }
    return { name: this.method.name, fields };
  }

  /** @param {Record<string, string>} fields Those of an address. */
  restore(fields) {
    const { method, workspace } = this;
    // A link that names only a profiled method leads to where the time went.
    const isBare = !fields.stage && !fields.row && method.isProfiled;
    this.choice = Choice.read(method, isBare ? { line: "hottest", ...fields } : fields);
    this.isAtMatch = false;
    workspace.arrange(workspace.panes.find(({ key }) => key === fields.large) ?? null);
    this.filterRemarks(fields.only === "missed");
    this.setStage(method.stages.find(({ key }) => key === fields.stage) ?? this.defaultStage());
    const owner = workspace.shown.find((pane) => pane instanceof Listing && pane.list === this.choice?.list);
    workspace.makeCurrent(owner ?? workspace.current);
    this.update();
    if (!this.choice && (fields.line || fields.row)) {
      say("The link selects something that this method does not have.");
    }
  }

  focus() {
    this.workspace.current.focus();
  }

  /** Lights the selection in every pane, and scrolls there. */
  update() {
    const { choice, method } = this;
    this.picker.show(this.stage.list, choice);
    for (const listing of this.listings) {
      listing.light(choice);
      listing.note.replaceChildren(...this.noteFor(listing));
      listing.follow();
    }
    if (method.final) {
      this.graph.show(this.stage.list.blocks ? this.stage.list : method.final);
      this.graph.light(choice);
      this.graph.follow(choice?.list === this.graph.list ? choice.row : this.stage.rows[this.stage.cursor]);
    }
    say(choice?.describe() ?? "Click a source line to see its code in every pane.");
  }

  /**
   * @param {Listing} listing
   * @returns {(string | Node)[]}
   */
  noteFor(listing) {
    const { choice, method } = this;
    if (listing === this.remarks && this.isMissedOnly && !listing.hasLitRow()) {
      return choice || !listing.rows.length ? [`No missed remarks${choice ? ` on ${choice.noun()}` : ""}.`] : [];
    }
    if (listing === this.remarks && choice?.list === listing.list && !this.isAtMatch && listing.isCutOff(choice.row)) {
      return [choice.row.text.slice(choice.row.cells?.join("").length)];
    }
    if (choice && !listing.hasLitRow()) {
      const { text, stage } = explainAbsence(choice, listing.list);
      return stage ? [`${text} `, button("Show", `Show the IR ${stage.title}`, () => this.pickStage(stage))] : [text];
    }
    if (listing === this.source && !Method.hasText(method.outlines[0])) {
      const { file, lines } = method.outlines[0];
      const reason = lines.length ? `${file} was not found` : "The class file has no line numbers";
      return [`${reason}, so bytecode stands in for the source.`];
    }
    return [];
  }

  /**
   * Selects a row for the user.
   * @param {Listing | Graph} pane
   * @param {Row | undefined} row
   * @param {Entry} entry
   * @param {string} [word]
   */
  pick(pane, row, entry, word) {
    if (!row || !pane.list) {
      return;
    }
    this.choice = new Choice(this.method, pane.list, row, word);
    this.isAtMatch = false;
    this.searchStart = pane instanceof Listing ? pane : this.source;
    if (pane === this.remarks) {
      this.setStage(this.stageOfRemark(this.choice));
    }
    this.update();
    pane.focus();
    this.onChange(entry);
  }

  /**
   * What was done shows in its pass's changes. What was not done shows in any stage that has the code.
   * @param {Choice} choice
   */
  stageOfRemark(choice) {
    const { mark, step = 0 } = choice.row;
    const { list } = this.stage;
    const staysHere = mark !== "done" && list.rows.some((row) => isKept(row) && choice.light(row, list.kind));
    return staysHere || mark === "deoptimised" ? list : (this.method.graphAfter(step) ?? list);
  }

  /** @param {List} stage */
  setStage(stage) {
    if (stage !== this.stage.list) {
      this.stage.show(stage);
      this.search.refresh();
    }
  }

  /** @param {List} stage */
  pickStage(stage) {
    this.setStage(stage);
    this.update();
    const firstChange = stage.rows.findIndex((row) => row.mark === "added" || row.mark === "removed");
    if (!this.stage.hasLitRow() && firstChange >= 0) {
      this.stage.moveTo(firstChange);
    }
    this.onChange("new");
  }

  /** @param {boolean} isMissedOnly */
  filterRemarks(isMissedOnly) {
    const { remarks } = this.method;
    this.isMissedOnly = isMissedOnly;
    this.missedSwitch.ariaPressed = String(isMissedOnly);
    this.remarks.show(remarks, remarks.rows.filter((row) => !isMissedOnly || row.mark === "missed"));
  }

  toggleMissed() {
    this.filterRemarks(!this.isMissedOnly);
    this.remarks.view.scrollTop = 0;
    this.search.refresh();
    this.update();
    this.onChange("same");
  }

  /** @param {Pane} pane */
  toggleEnlarged(pane) {
    const { workspace } = this;
    if (workspace.panes.some((other) => other === pane)) {
      workspace.arrange(pane === workspace.enlarged ? null : pane);
      this.update();
      this.focus();
      this.onChange("same");
    }
  }

  escape() {
    if (this.workspace.enlarged) {
      this.toggleEnlarged(this.workspace.enlarged);
      return;
    }
    this.choice = null;
    this.isAtMatch = false;
    this.search.clear();
    this.update();
    this.onChange("same");
  }

  /**
   * @param {RegExp | null} pattern
   * @returns {Finds}
   */
  find(pattern) {
    const matches = this.listings.flatMap((listing) => markMatches(listing, pattern));
    const show = (/** @type {number} */ index) => {
      matches.forEach((match, position) => (match.style = position === index ? "match current" : "match"));
      this.showMatch(matches[index]);
    };
    const first = Math.max(0, matches.findIndex(({ listing }) => listing === this.searchStart));
    const hasAny = (/** @type {List} */ { rows }) => rows.some((row) => hasMatch(row.text, pattern));
    const looksElsewhere = pattern && !matches.length && this.listings.includes(this.stage);
    const elsewhere = looksElsewhere && this.method.stages.find(hasAny);
    if (elsewhere) {
      const summary = `not here; Enter goes to “${elsewhere.title}”`;
      return { count: 0, first, show, summary, widen: () => this.pickStage(elsewhere) };
    }
    return { count: matches.length, first, show };
  }

  /** @param {Match} match */
  showMatch({ listing, row }) {
    const { workspace } = this;
    const hadKeys = workspace.root.contains(document.activeElement);
    if (!workspace.shown.includes(listing)) {
      workspace.arrange(null);
    }
    workspace.makeCurrent(listing);
    this.choice = new Choice(this.method, listing.list, row);
    this.isAtMatch = true;
    this.update();
    listing.revealMatch();
    if (hadKeys) {
      this.focus();
    }
    this.onChange("same");
  }

  /** @returns {Keys} */
  keys() {
    const { workspace, graph } = this;
    const pane = workspace.current;
    const move = (/** @type {number} */ distance) => this.pick(pane, pane.rowAt(distance), "same");
    const skip = (/** @type {number} */ direction) => {
      if (this.isAtMatch && this.search.finds?.count) {
        this.search.step(direction);
      } else {
        (pane instanceof Listing ? pane : this.stage).stepToLit(direction);
      }
    };
    return {
      ArrowDown: () => move(1),
      ArrowUp: () => move(-1),
      PageDown: () => move(pane.rowsInView()),
      PageUp: () => move(-pane.rowsInView()),
      Home: () => move(-Infinity),
      End: () => move(Infinity),
      Enter: () => move(0),
      ArrowRight: () => workspace.cross(1),
      ArrowLeft: () => workspace.cross(-1),
      "Shift+ArrowRight": () => pane.view.scrollBy(SIDEWAYS_STEP, 0),
      "Shift+ArrowLeft": () => pane.view.scrollBy(-SIDEWAYS_STEP, 0),
      n: () => skip(1),
      N: () => skip(-1),
      "[": () => this.picker.step(-1),
      "]": () => this.picker.step(1),
      z: () => this.toggleEnlarged(pane),
      g: () => this.toggleEnlarged(graph),
      x: () => this.toggleMissed(),
      h: () => this.pick(this.source, this.method.isProfiled ? this.method.line(0, null) : undefined, "new"),
      "+": () => graph.zoomBy(ZOOM_STEP),
      "=": () => graph.zoomBy(ZOOM_STEP),
      "-": () => graph.zoomBy(1 / ZOOM_STEP),
      0: () => graph.fit(),
      1: () => graph.showFullSize(),
      Escape: () => this.escape(),
    };
  }
}
