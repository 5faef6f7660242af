/** A titled part of the window, with a view that scrolls and room for a note under it. */
class Pane {
  /**
   * @param {string} key
   * @param {string} label
   */
  constructor(key, label) {
    this.key = key;
    this.title = element("h2", "", label);
    this.detail = element("small", "");
    this.tools = element("span", "tools");
    this.bar = element("div", "bar", this.title, this.detail, this.tools);
    this.view = element("div", "view");
    this.view.tabIndex = 0;
    this.view.ariaLabel = label;
    this.note = element("p", "note");
    this.section = element("section", "pane", this.bar, this.view, this.note);
    this.section.dataset.pane = key;
  }

  /**
   * Calls `draw` whenever another part of the view's contents comes into sight.
   * @param {() => void} draw
   */
  drawWith(draw) {
    this.view.addEventListener("scroll", draw);
    new ResizeObserver(draw).observe(this.view);
  }

  focus() {
    this.view.focus({ preventScroll: true });
  }
}
