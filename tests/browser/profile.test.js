// The page of `crease profile`, for a real program that others wrote: the JavaScript engine Rhino.

import assert from "node:assert/strict";
import { test } from "node:test";
import { shown, snapshot } from "./panes.js";
import { crease, open, screenshot, visible, write } from "./support.js";

// Rhino keeps global variables in a hash table, so this spends its time in that table's loop.
write("globals.js", "var a = 1, b = 2; for (var i = 0; i < 1e7; i++) { a = b; b = a; a = b; b = a; } print(i);");
const printed = crease("profile", "-Xbatch", "--html", "rhino.html", "-jar", "/usr/share/java/js.jar", "globals.js");
const LOOKUP = "org.mozilla.javascript.EmbeddedSlotMap.query";

test("two clicks from the flame graph show a hot loop's IR, its instructions and a missed remark", async () => {
  assert.equal(printed, "10000000\n");
  const page = await open("rhino.html");
  assert.match(await visible(page, ".activities"), /% compiled code.*% interpreter/s);
  await screenshot(page, "profile");
  const boxes = page.locator(`.box.linked[data-name="${LOOKUP}"]`);
  const widths = await boxes.evaluateAll((all) => all.map((box) => box.clientWidth));
  await boxes.nth(widths.indexOf(Math.max(...widths))).click();

  assert.match(await visible(page, "#status"), /EmbeddedSlotMap\.java:\d+ · [\d.]+% of the samples/);
  assert.match(await shown(page, "stage", ".exact .percent"), /\d%/);
  assert.match(await shown(page, "asm", ".exact .percent"), /\d%/);
  await page.getByText("missed only").click();
  assert.match(await shown(page, "remarks", ".missed"), /EmbeddedSlotMap\.java:\d+.*not unrolled/);
  await screenshot(page, "profile-method");

  const before = await snapshot(page);
  await page.reload();
  assert.deepEqual(await snapshot(page), before);
});

test("the table of methods and a search lead to code too", async () => {
  const page = await open("rhino.html");
  await page.keyboard.press("/");
  await page.keyboard.type("slotmap.query");
  assert.match(await visible(page, "#found"), /\d%/);
  await page.locator(`[data-pane="methods"] tr.linked[data-name="${LOOKUP}"]`).click();
  assert.match(await shown(page, "asm", ".exact .percent"), /\d%/);
  await page.getByText("← Overview").click();
  assert.match(await visible(page, ".box"), /_c_script_0/);
});
