/**
 * @typedef {object} Finds What a search found.
 * @property {number} count
 * @property {number} first The match to start at.
 * @property {(index: number) => void} show
 * @property {string} [summary]
 * @property {() => void} [widen] Goes to where there are matches, if there are none here.
 *
 * @typedef {Span & {listing: Listing, row: Row}} Match
 */

/** The search box, which searches whatever the page is showing. */
class Search {
  /** @param {(pattern: RegExp | null) => Finds} find It marks the matches too. */
  constructor(find) {
    this.find = find;
    this.box = /** @type {HTMLInputElement} */ (part("find"));
    /** @type {Finds | null} */
    this.finds = null;
    this.position = -1;
    this.box.addEventListener("input", () => {
      this.refresh();
      if (this.finds?.count) {
        this.step(1);
      }
    });
    part("find-next").addEventListener("click", () => this.step(1));
    part("find-previous").addEventListener("click", () => this.step(-1));
  }

  focus() {
    this.box.focus();
    this.box.select();
  }

  clear() {
    this.box.value = "";
    this.refresh();
  }

  /** Searches again, and scrolls nothing. */
  refresh() {
    const literal = this.box.value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    const finds = this.find(literal ? new RegExp(literal, "giu") : null);
    this.finds = literal ? finds : null;
    this.position = -1;
    this.report();
  }

  /** @param {number} direction */
  step(direction) {
    if (this.finds?.widen) {
      this.finds.widen();
    }
    if (this.finds?.count) {
      const { count, first, show } = this.finds;
      this.position = this.position < 0 ? first : (this.position + direction + count) % count;
      show(this.position);
      this.report();
    }
  }

  report() {
    const { count = 0, summary = "" } = this.finds ?? {};
    const place = `${this.position + 1} of ${count.toLocaleString("en")}`;
    const tally = this.position < 0 ? counted(count, "match", "matches") : place;
    const words = count ? [tally, summary] : [summary || "no matches"];
    part("found").textContent = this.finds ? words.filter(Boolean).join(" · ") : "";
  }
}

/**
 * @param {string} text
 * @param {RegExp | null} pattern
 * @returns {Span[]}
 */
function matchSpans(text, pattern) {
  const found = pattern ? [...text.matchAll(pattern)] : [];
  return found.map(({ 0: match, index }) => ({ start: index, end: index + match.length, style: "match" }));
}

/**
 * @param {string} text
 * @param {RegExp | null} pattern
 */
function hasMatch(text, pattern) {
  return pattern !== null && text.search(pattern) >= 0;
}

/**
 * Marks the matches in a listing, and returns them in order.
 * @param {Listing} listing
 * @param {RegExp | null} pattern
 * @returns {Match[]}
 */
function markMatches(listing, pattern) {
  listing.matches.clear();
  for (const row of listing.rows.filter(({ text }) => hasMatch(text, pattern))) {
    listing.matches.set(row, matchSpans(row.text, pattern).map((span) => ({ ...span, listing, row })));
  }
  listing.draw();
  return [...listing.matches.values()].flat();
}
