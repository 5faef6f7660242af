// Runs the binary that `cargo build` made, and opens the pages that it writes in Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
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

/** @param {string[]} args */
export function crease(...args) {
  const env = { ...process.env, XDG_CACHE_HOME: join(target, "tmp/browser") };
  return execFileSync(join(target, "debug/crease"), args, { cwd: folder, env, encoding: "utf8", stdio: "pipe" });
}

/**
 * Opens a page. An error in it, a dialog, or a request for anything else fails the tests.
 * @param {string} name It may end in a `#fragment`.
 * @param {import("playwright-core").BrowserContextOptions} options
 */
export async function open(name, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1500, height: 850 }, ...options });
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("dialog", (dialog) => faults.push(`a dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on("request", (request) => request.isNavigationRequest() || faults.push(`a request: ${request.url()}`));
  await page.goto(new URL(name, pathToFileURL(`${folder}/`)).href);
  return page;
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
