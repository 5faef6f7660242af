/** In pixels. */
const LEAST_PANE_SIZE = 80;

/** Arranges the panes in two tiers, with dividers to drag, and knows which one has the keys. */
class Workspace {
  /**
   * @param {HTMLElement} root
   * @param {(Listing | Graph)[]} upper
   * @param {(Listing | Graph)[]} lower
   * @param {(pane: Pane) => void} onEnlarge
   */
  constructor(root, upper, lower, onEnlarge) {
    this.root = root;
    this.tiers = [upper, lower];
    this.panes = [...upper, ...lower];
    this.current = this.panes[0];
    /** @type {Pane | null} */
    this.enlarged = null;
    /** @type {(Listing | Graph)[]} */
    this.shown = [];
    this.enlargers = this.panes.map((pane) =>
      button("⤢", `Enlarge ${pane.view.ariaLabel}, or put it back (z)`, () => onEnlarge(pane)));
    this.panes.forEach((pane, index) => {
      pane.bar.append(this.enlargers[index]);
      pane.section.addEventListener("focusin", () => this.makeCurrent(pane));
    });
    this.arrange(null);
  }

  /** @param {Listing | Graph} pane */
  makeCurrent(pane) {
    this.current = pane;
    this.panes.forEach((other) => other.section.classList.toggle("current", other === pane));
  }

  /**
   * An enlarged pane has the window to itself, but the graph keeps the source and the IR beside it.
   * @param {Pane | null} enlarged
   */
  arrange(enlarged) {
    const companions = enlarged?.key === "graph" ? ["source", "stage"] : [];
    const isCompanion = (/** @type {Pane} */ { key }) => companions.includes(key);
    const tiers = enlarged ? [this.panes.filter((pane) => pane === enlarged || isCompanion(pane))] : this.tiers;
    this.enlarged = enlarged;
    this.shown = tiers.flat();
    // An element forgets its scrolling when it is moved.
    const scrolls = this.panes.map(({ view }) => [view.scrollLeft, view.scrollTop]);
    const sections = tiers.filter((tier) => tier.length).map((tier) => tier.map((pane) => pane.section));
    const rows = sections.map((tier) => element("div", "tier", ...divided(tier, "width")));
    this.root.replaceChildren(...divided(rows, "height"));
    this.panes.forEach((pane, index) => {
      pane.section.style.flexGrow = "";
      pane.section.classList.toggle("enlarged", pane === enlarged);
      pane.view.scrollTo(scrolls[index][0], scrolls[index][1]);
      this.enlargers[index].ariaPressed = String(pane === enlarged);
    });
    this.makeCurrent(this.shown.find((pane) => pane === (enlarged ?? this.current)) ?? this.shown[0]);
  }

  /**
   * Gives the keys to the next pane, or the previous.
   * @param {number} direction
   */
  cross(direction) {
    this.shown[this.shown.indexOf(this.current) + direction]?.focus();
  }
}

/**
 * Puts a divider between each two parts.
 * @param {HTMLElement[]} parts
 * @param {"width" | "height"} side What a drag changes.
 */
function divided(parts, side) {
  return parts.flatMap((after, index) => {
    if (!index) {
      return [after];
    }
    const divider = element("div", "divider");
    divider.addEventListener("pointerdown", (press) => {
      press.preventDefault();
      const sizes = parts.map((each) => each.getBoundingClientRect()[side]);
      followDrag(press, (right, down) => {
        const wanted = side === "width" ? right : down;
        const shift = clamp(wanted, LEAST_PANE_SIZE - sizes[index - 1], sizes[index] - LEAST_PANE_SIZE);
        const moved = sizes.with(index - 1, sizes[index - 1] + shift).with(index, sizes[index] - shift);
        parts.forEach((each, position) => (each.style.flexGrow = String(moved[position])));
      });
    });
    return [divider, after];
  });
}
