// What the tests ask of the explorer's panes: `source`, `stage`, `asm`, `c2`, `remarks` and `graph`.

import { visible } from "./support.js";

/** @typedef {import("playwright-core").Page} Page */

/**
 * @param {Page} page
 * @param {string} key
 */
export function pane(page, key) {
  return page.locator(`[data-pane="${key}"]`);
}

/**
 * The text that a user can see in a pane: by default, that of the rows that the selection lights brightly.
 * @param {Page} page
 * @param {string} key
 */
export function shown(page, key, selector = ".exact") {
  return visible(page, `[data-pane="${key}"] ${selector}`);
}

/**
 * Clicks the first row of a pane that has some text, at its left end, where no value is.
 * @param {Page} page
 * @param {string} key
 * @param {string | RegExp} text
 */
export function clickRow(page, key, text) {
  return pane(page, key).locator(".row", { hasText: text }).first().click({ position: { x: 8, y: 9 } });
}

/**
 * The stage, and the lit rows in view in each pane.
 * @param {Page} page
 */
export async function snapshot(page) {
  return {
    stage: await page.getByLabel("Stage", { exact: true }).inputValue(),
    chosen: await visible(page, ".row.chosen"),
    source: await shown(page, "source"),
    ir: await shown(page, "stage"),
    asm: await shown(page, "asm"),
  };
}
