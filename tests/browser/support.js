// Runs the binary that `cargo build` made, and opens the pages that it writes in Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const target = process.env.CARGO_TARGET_DIR ?? fileURLToPath(new URL("../../target", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "dossier d'été "));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
/** @type {string[]} */
const faults = [];

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
  assert.deepEqual(faults, []);
});

/**
 * Writes a file in the folder where `crease` runs.
 * @param {string} name
 * @param {string} text
 */
export function write(name, text) {
  writeFileSync(join(folder, name), text);
}

/**
 * Copies a page, with a change to one of its pieces of data.
 * @param {string} from
 * @param {string} to
 * @param {string} id `contents`, or `method-0`.
 * @param {(data: any) => void} change
 */
export function rewrite(from, to, id, change) {
  const piece = new RegExp(`(?<=<script id="${id}" type="application/json">).*(?=</script>)`);
  write(to, readFileSync(join(folder, from), "utf8").replace(piece, (json) => {
    const data = JSON.parse(json);
    change(data);
    return JSON.stringify(data).replaceAll("<", "\\u003c");
  }));
}

/** @param {string[]} args */
export function crease(...args) {
  const env = { ...process.env, XDG_CACHE_HOME: join(target, "tmp/browser") };
  return execFileSync(join(target, "debug/crease"), args, { cwd: folder, env, encoding: "utf8", stdio: "pipe" });
}

/** @param {string[]} args */
export function javac(...args) {
  execFileSync("javac", args, { cwd: folder });
}

/**
 * Opens a page. An error in it, a dialog, or a request for anything else fails the tests.
 * @param {string} name It may end in a `#fragment`.
 * @param {import("playwright-core").BrowserContextOptions} options
 */
export async function open(name, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 }, ...options });
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("dialog", (dialog) => faults.push(`a dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on("request", (request) => request.isNavigationRequest() || faults.push(`a request: ${request.url()}`));
  await page.goto(new URL(name, pathToFileURL(`${folder}/`)).href);
  return page;
}

/**
 * The text of the elements that match a selector and that a user can see, a line for each. An element is seen if it is
 * what a click near its left end would hit.
 * @param {import("playwright-core").Page} page
 * @param {string} selector
 */
export function visible(page, selector) {
  return page.evaluate(async (wanted) => {
    // A pane draws its rows in the frame after it scrolls.
    await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    const seen = [...document.querySelectorAll(wanted)].filter((element) => {
      const { left, top, width, height } = element.getBoundingClientRect();
      return element.contains(document.elementFromPoint(left + Math.min(width / 2, 12), top + height / 2));
    });
    return seen.map((element) => element.textContent).join("\n");
  }, selector);
}

/**
 * @param {import("playwright-core").Page} page
 * @param {string[]} keys
 */
export async function press(page, ...keys) {
  for (const key of keys) {
    await page.keyboard.press(key);
  }
}

/**
 * Leaves a picture in `target/screenshots`, for a person to look at.
 * @param {import("playwright-core").Page} page
 * @param {string} name
 */
export async function screenshot(page, name) {
  mkdirSync(join(target, "screenshots"), { recursive: true });
  await page.screenshot({ path: join(target, "screenshots", `${name}.png`), fullPage: true });
}
