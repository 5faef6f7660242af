import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { crease, open, screenshot, write } from "./support.js";

write("Hostile.java", readFileSync(new URL("../cli/programs/Hostile.java", import.meta.url), "utf8"));
const bench = "bench Hostile.java --engines jit,hotspot-int -wi 3 -w 5ms -i 3 -r 5ms --html out.html";
// One of its benchmarks throws.
assert.throws(() => crease(...bench.split(" ")), { status: 1 });

/** @type {[number, "light" | "dark", string][]} */
const screens = [[1280, "light", "rgb(255, 255, 255)"], [1280, "dark", "rgb(17, 21, 27)"], [360, "light", "rgb(255, 255, 255)"]];

for (const [width, colorScheme, background] of screens) {
  test(`the benchmark report reads ${width} pixels wide, in ${colorScheme} mode`, async () => {
    const page = await open("out.html", { viewport: { width, height: 800 }, colorScheme });
    assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), background);

    // Users' text is shown, and makes no element.
    assert.equal(await page.title(), "Benchmark results");
    assert.equal(await page.locator("script, img").count(), 0);
    assert.match(await page.locator("tbody").first().innerText(), /<script>/);

    // Three rows ran on two engines, and the fourth shows its exception.
    const widths = await page.locator(".intervals rect").evaluateAll((bars) => bars.map((bar) => bar.getBoundingClientRect().width));
    assert.equal(widths.filter(Boolean).length, 6);
    assert.equal(await page.locator(".measured").count(), 6);
    assert.match(await page.locator("#row-3 pre").first().innerText(), /Hostile\.length\(Hostile\.java:/);

    assert.ok(await page.evaluate(() => Array.from(document.links).every((link) => document.querySelector(link.hash))));
    await page.locator("#row-1 a").first().click();
    assert.notEqual(await page.locator("details").nth(1).getAttribute("open"), null);
    assert.match(await page.locator(":target").innerText(), /shifts/);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    await screenshot(page, `report-${width}-${colorScheme}`);
  });
}
