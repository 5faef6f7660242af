// The overview of a made-up profile, whose stacks are deeper and more numerous than a test could sample.

import assert from "node:assert/strict";
import { test } from "node:test";
import { shown } from "./panes.js";
import { crease, open, press, rewrite, screenshot, visible } from "./support.js";

const DEPTH = 500;
const SLIVERS = 100_000;
const HOSTILE = "<img src=x onerror=alert(1)>";

const frames = [
  { name: "app.Deep.recurse", kind: "interpreted", link: null },
  { name: "app.Deep.hot", kind: "compiled", link: { dump: 0, method: 0, line: 46 } },
  { name: "app.Deep.scatter", kind: "inlined", link: null },
  { name: HOSTILE, kind: "native", link: null },
  { name: "app.Deep.sliver", kind: "compiled", link: null },
];
const flames = [
  ...Array.from({ length: DEPTH }, (_, depth) => ({ depth, frame: 0, samples: 4 * SLIVERS })),
  { depth: DEPTH, frame: 1, samples: 3 * SLIVERS },
  { depth: DEPTH, frame: 2, samples: SLIVERS },
  ...Array.from({ length: SLIVERS }, () => ({ depth: DEPTH + 1, frame: 4, samples: 1 })),
  { depth: 0, frame: 3, samples: SLIVERS },
];
const overview = {
  command: HOSTILE,
  samples: 5 * SLIVERS,
  activities: [["compiled code", 4 * SLIVERS], ["native code", SLIVERS]],
  frames,
  flames,
  methods: [{ frame: 1, own: 3 * SLIVERS, total: 3 * SLIVERS }],
  allocations: [{ frame: 1, location: "Deep.java:46", class: HOSTILE, percent: 100 }],
  deoptimisations: [{ frame: 0, location: "Deep.java:7", reason: "unreached", count: 3 }],
};
crease("dump", "LShiftNodeIdealize", "testShiftAndInt", "--html", "method.html");
rewrite("method.html", "flames.html", "contents", (contents) => (contents.overview = overview));

test("the hot tip of a deep stack is in view, and one click opens its code", async () => {
  const page = await open("flames.html");
  assert.match(await visible(page, ".box"), /496 more frames/);
  assert.equal(await visible(page, ".box.chosen"), "Deep.hot");
  await page.locator(".box.chosen").hover();
  assert.match(await page.getByRole("tooltip").innerText(), /app\.Deep\.hot\n60\.0%/);
  assert.equal(await page.locator("img").count(), 0);
  await screenshot(page, "flames");

  await page.locator(".box.chosen").click();
  assert.match(await shown(page, "stage"), /& 256/);
  await page.goBack();
  assert.equal(await visible(page, ".box.chosen"), "Deep.hot");
  await page.locator('[data-pane="allocations"] td').last().click();
  assert.match(await shown(page, "source"), /46 .*consume/);
  await page.getByText("← Overview").click();
  await page.locator('.box[data-kind="native"]').click();
  assert.match(await shown(page, "flames", ".note"), /a native method has no bytecode/);
});

test("a zoom is in the address, and has a way back", async () => {
  const page = await open("flames.html");
  await page.locator('.box[data-name="app.Deep.scatter"]').click({ button: "right" });
  await page.reload();
  assert.equal(await visible(page, ".box"), "Deep.scatter");
  await press(page, "Escape");
  assert.match(await visible(page, ".box"), /Deep\.hot/);
  await page.getByText("Running methods on top").click();
  await press(page, "ArrowRight");
  assert.equal(await visible(page, ".box.chosen"), "Deep.sliver");
});

test("a search gives the share of the frames that match, and shows even a sliver", async () => {
  const page = await open("flames.html");
  await page.keyboard.type("/RECURSE");
  assert.equal(await visible(page, "#found"), "1 of 1 · 80.0% of the samples");
  await page.getByRole("searchbox").fill("sliver");
  assert.equal(await visible(page, "#found"), "1 of 1 · 20.0% of the samples");
  assert.equal(await visible(page, ".box.match"), "Deep.sliver");
});
