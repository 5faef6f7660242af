"use strict";
// Makes the page's elements. A string given as a child stays text, so no name from a program can become markup.

/** @param {string} id */
function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(string | Node)[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * An element of a drawing.
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(string | Node)[]} children
 */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    made.setAttribute(name, String(value));
  }
  made.append(...children);
  return made;
}

/**
 * @param {string} text
 * @param {string} label What it does.
 * @param {() => void} onClick
 */
function button(text, label, onClick) {
  const made = element("button", "", text);
  made.title = label;
  made.ariaLabel = label;
  made.addEventListener("click", onClick);
  return made;
}

/**
 * Calls `onPick` when a menu changes. The menu then gives up the focus, unless the user is going through it by key.
 * @param {HTMLSelectElement} menu
 * @param {() => void} onPick
 * @param {() => void} moveFocus
 */
function whenPicked(menu, onPick, moveFocus) {
  let isStepping = false;
  menu.addEventListener("keydown", ({ key }) => (isStepping = key !== "Enter" && key !== " "));
  menu.addEventListener("keyup", () => (isStepping = false));
  menu.addEventListener("pointerdown", () => (isStepping = false));
  menu.addEventListener("change", () => {
    onPick();
    if (isStepping) {
      menu.focus();
    } else {
      moveFocus();
    }
  });
}

/** @param {string} text It goes in the footer. */
function say(text) {
  part("status").textContent = text;
  part("status").title = text;
}

/** @param {number} percent */
function percentText(percent) {
  return `${percent.toFixed(1)}%`;
}

/**
 * @param {number} count
 * @param {string} one
 * @param {string} many
 */
function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
function clamp(value, least, most) {
  return Math.max(least, Math.min(most, value));
}

/**
 * The first of the items with the greatest weight.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number} weigh
 * @returns {Item | undefined}
 */
function heaviest(items, weigh) {
  return items.reduce((best, item) => (weigh(item) > weigh(best) ? item : best), items[0]);
}

/**
 * Reports how far the mouse has moved since a press, until it is released.
 * @param {PointerEvent} press
 * @param {(right: number, down: number) => void} onMove
 */
function followDrag(press, onMove) {
  const drag = new AbortController();
  const { signal } = drag;
  const report = (/** @type {PointerEvent} */ { x, y }) => onMove(x - press.x, y - press.y);
  addEventListener("pointermove", report, { signal });
  addEventListener("pointerup", () => drag.abort(), { signal });
  addEventListener("pointercancel", () => drag.abort(), { signal });
}
