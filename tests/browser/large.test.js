// The explorer on a method of several thousand nodes and over a thousand blocks.

import assert from "node:assert/strict";
import { test } from "node:test";
import { clickRow, pane, shown, snapshot } from "./panes.js";
import { crease, open, press, screenshot, visible, write } from "./support.js";

/** Statement `n` is on line `n + 4`, and is known in every pane by its constant, 70000 + n. */
const statement = (/** @type {number} */ n) =>
  `s = s * 31 + (a[${n % 7}] >> 4 << 8) ^ ${70000 + n}; if ((s & ${1 << (8 + (n % 20))}) == 0) { x = s; } else { y = s; }`;

write("Big.java", `public class Big {
static int x, y;
static int f(int[] a, int s) {
${Array.from({ length: 400 }, (_, n) => statement(n)).join("\n")}
return s;
}
public static void main(String[] x) { for (int i = 0; i < 200; i++) { f(new int[] {1, 2, 3, 4, 5, 6, i}, i * 77777); } }
}`);
crease("dump", "Big.java", "f", "--html", "big.html");

/**
 * @param {import("playwright-core").Page} page
 * @param {number} n
 */
async function assertStatementInView(page, n) {
  assert.match(await shown(page, "source"), new RegExp(`${70000 + n}`));
  assert.match(await shown(page, "stage"), new RegExp(`${70000 + n}`));
  assert.match(await shown(page, "asm"), new RegExp(`0x${(70000 + n).toString(16)}`));
  assert.match(await shown(page, "remarks", ":is(.exact, .near)"), new RegExp(`Big.java:${n + 4} `));
  assert.match(await shown(page, "graph", "g.exact"), new RegExp(`${n + 4}`));
}

test("a click on a distant line brings its code into view in every pane", async () => {
  const page = await open("big.html");
  await pane(page, "source").hover();
  await page.mouse.wheel(0, 300 * 18);
  await clickRow(page, "source", "70310");
  await assertStatementInView(page, 310);
  assert.ok(await page.locator(".row, svg g").count() < 200, "only what is in view has elements");
  await screenshot(page, "large-click");
});

test("the keys take every pane along", async () => {
  const page = await open("big.html");
  await press(page, "End", "ArrowUp", "ArrowUp");
  await assertStatementInView(page, 398);
  await press(page, "ArrowRight", "End");
  assert.ok(Number(await page.locator(".row.chosen").getAttribute("data-index")) > 4000);
  assert.match(await shown(page, "source"), /return s/);
  assert.match(await shown(page, "asm"), /ret/);
  await press(page, "ArrowLeft", "Home", "ArrowDown");
  await assertStatementInView(page, 0);
});

test("a search goes to each match", async () => {
  const page = await open("big.html");
  await page.keyboard.type("/70250");
  assert.match(await visible(page, "#found"), /^1 of \d$/);
  assert.equal(await shown(page, "source", "mark.current"), "70250");
  await press(page, "Enter");
  assert.equal(await shown(page, "stage", "mark.current"), "70250");
  await assertStatementInView(page, 250);
});

test("a link restores the stage and the selection, in view", async () => {
  const page = await open("big.html#Big.f&line=204");
  await assertStatementInView(page, 200);
  await page.getByLabel("Stage", { exact: true }).selectOption("division");
  await pane(page, "stage").locator(".exact.added .value").first().click();
  const before = await snapshot(page);
  assert.match(before.chosen, /int =/);
  assert.deepEqual(await snapshot(await open(page.url())), before);
  await page.reload();
  assert.deepEqual(await snapshot(page), before);
});

test("the graph can be enlarged, fitted, zoomed and dragged", async () => {
  const page = await open("big.html#Big.f&line=204");
  const blocks = pane(page, "graph").locator("g");
  await press(page, "g");
  assert.match(await shown(page, "graph", "small"), /^1,\d{3} blocks/);
  assert.match(await shown(page, "graph", "g.exact"), /line 204/);
  await screenshot(page, "large-graph");

  await press(page, "0");
  assert.ok(await blocks.count() > 1000);
  assert.ok(await pane(page, "graph").locator(".view").evaluate((view) => view.scrollHeight <= view.clientHeight));
  await screenshot(page, "large-graph-fitted");
  await press(page, "+", "1");
  const before = await shown(page, "graph", "g");
  assert.match(before, /line 204/);

  await page.mouse.move(1030, 600);
  await page.mouse.down();
  await page.mouse.move(1030, 100, { steps: 4 });
  await page.mouse.up();
  assert.doesNotMatch(await shown(page, "graph", "g"), /line 203/);
  assert.match(await shown(page, "source"), /70200/, "a drag selects nothing");
  await blocks.filter({ hasText: "line 208" }).first().click();
  assert.match(await shown(page, "source"), /70204/);
  assert.match(await shown(page, "stage"), /70204/);
  await press(page, "Escape");
  assert.match(await shown(page, "asm"), /0x1123c/);
});
