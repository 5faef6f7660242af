/** The menu of a method's stages, with a button for the previous and the next. */
class StagePicker {
  /**
   * @param {List[]} stages
   * @param {(stage: List) => void} onPick
   * @param {() => void} moveFocus
   */
  constructor(stages, onPick, moveFocus) {
    this.stages = stages;
    this.onPick = onPick;
    this.menu = element("select", "", ...stages.map((stage) => new Option(stage.title, stage.key)));
    this.menu.id = "stage";
    this.menu.ariaLabel = "Stage";
    this.menu.title = "The stage. A ● marks each pass that changed the selection.";
    whenPicked(this.menu, () => onPick(stages[this.menu.selectedIndex]), moveFocus);
    this.previous = button("‹", "Previous stage ([)", () => this.step(-1));
    this.next = button("›", "Next stage (])", () => this.step(1));
    this.controls = element("span", "picker", this.previous, this.menu, this.next);
  }

  /** @param {number} direction */
  step(direction) {
    const stage = this.stages[this.menu.selectedIndex + direction];
    if (stage) {
      this.onPick(stage);
    }
  }

  /**
   * @param {List} current
   * @param {Choice | null} choice
   */
  show(current, choice) {
    this.menu.value = current.key;
    this.previous.disabled = current === this.stages[0];
    this.next.disabled = current === this.stages.at(-1);
    this.stages.forEach(({ title, rows, change }, index) => {
      const { added = [], removed = [] } = change ?? {};
      const changesChoice = choice && [...added, ...removed].some((row) => choice.light(rows[row], "ir") === "exact");
      const counts = [added.length && `+${added.length}`, removed.length && `−${removed.length}`];
      const words = [title, ...counts, changesChoice && "●"];
      this.menu.options[index].text = words.filter(Boolean).join(" ");
    });
  }
}
