import assert from "node:assert/strict";
import { test } from "node:test";
import { crease, open, screenshot, write } from "./support.js";

/** @typedef {import("playwright-core").Page} Page */

const HOSTILE = "</script><img src=x onerror=alert(1)><!-- &amp;";

write("Pixels.java", `public class Pixels {
    static int coarse(int x) {
        return (x >> 4) << 8;
    }

    static int sum(int count) {
        int total = 0;
        for (int i = 0; i < count; i++) {
            total = total * 31 + coarse(i);
        }
        return total;
    }

    static String label() {
        return "${HOSTILE}"; // <b>bold</b>
    }

    public static void main(String[] args) {
        for (int i = 0; i < 200; i++) {
            sum(100);
            label();
        }
    }
}`);
crease("dump", "Pixels.java", "sum", "--html", "sum.html");

/**
 * @param {Page} page
 * @param {string} title
 */
const column = (page, title) => page.locator(`section[data-title="${title}"]`).first();

/**
 * The rows in view that match a selector.
 * @param {Page} page
 * @param {string} title
 * @param {string} selector
 */
const rows = async (page, title, selector) => (await column(page, title).locator(selector).allTextContents()).join("\n");

test("a source line lights its code in every column", async () => {
  const page = await open("sum.html");
  await column(page, "source").getByText("(x >> 4) << 8").click();
  assert.match(await rows(page, "bytecode", ".exact"), /ishr/);
  assert.doesNotMatch(await rows(page, "bytecode", ".exact"), /imul/);
  assert.match(await rows(page, "inline", ".exact.added"), /i >> 4/);
  assert.match(await rows(page, "shifts", ".exact.removed"), /<< 8/);
  assert.match(await rows(page, "shifts", ".exact.added"), /& -256/);
  assert.match(await rows(page, "clif", ".exact"), /ishl/);
  assert.match(await rows(page, "asm", ".exact"), /and/);
  assert.match(await rows(page, "remarks", ".exact"), /right-left/);
  assert.ok(await page.locator("svg .exact").count());
  assert.equal(await column(page, "gvn").count(), 0, "a pass that changed nothing has no column");

  await column(page, "source").getByText("total * 31").click();
  assert.match(await rows(page, "shifts", ".exact"), /& -256/, "a call lights what was inlined there");
  await screenshot(page, "explorer-light");
});

test("a value lights its definition, its uses and its instructions", async () => {
  const page = await open("sum.html");
  await column(page, "ir").locator('[data-value="i#2"]').last().click();
  assert.match(await rows(page, "ir", ".exact"), /i#2: int = i \+ 1/);
  assert.equal(await column(page, "dead-code").locator(".lit").count(), 2);
  assert.match(await rows(page, "source", ".exact"), /i\+\+/);
  assert.match(await rows(page, "bytecode", ".exact"), /iinc/);
  assert.match(await rows(page, "clif", ".exact"), /iadd/);
  assert.equal(await page.locator("#status").textContent(), "i#2 at Pixels.java:8");
});

test("a remark and a block lead to their places", async () => {
  const page = await open("sum.html");
  await column(page, "remarks").getByText("shifts:right-left").first().click();
  const box = await column(page, "shifts").locator(".exact.added").boundingBox();
  assert.ok(box && box.x >= 0 && box.x + box.width <= 1500, "the pass's column is in view");
  assert.equal(await page.locator("#graph h2 small").textContent(), "shifts");
  const [edge, drawing] = [await page.locator("svg path.back").boundingBox(), await page.locator("svg").boundingBox()];
  assert.ok(edge && drawing && edge.x >= drawing.x, "the loop's edge is within the drawing");
  await screenshot(page, "explorer-remark");
  await page.locator("svg g", { hasText: "line 11" }).click();
  assert.match(await rows(page, "shifts", '[aria-selected="true"]'), /^b\d+:/);
});

test("the keyboard does everything", async () => {
  const page = await open("sum.html");
  const chosen = () => page.locator('.listing:focus [aria-selected="true"]').textContent();
  const press = async (/** @type {string[]} */ ...keys) => {
    for (const key of keys) {
      await page.keyboard.press(key);
    }
    return String(await chosen());
  };
  assert.match(await press("ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown"), /total \* 31/);
  assert.match(await press("ArrowRight"), /iload/);
  assert.match(await press("n"), /bipush/);
  assert.match(await press("ArrowRight"), /total \* 31/);
  assert.match(await press("End"), /return total/);
  assert.match(await press("/", "p", "o", "l", "l", "Enter", "Escape"), /poll/);
  await press("Escape");
  assert.equal(await page.locator(".exact, .near").count(), 0);

  await page.getByRole("button", { name: "bytecode" }).press("Enter");
  await column(page, "source").locator(".listing").focus();
  await page.keyboard.press("ArrowRight");
  assert.equal(await page.locator(".listing:focus").getAttribute("aria-label"), "ir", "a hidden column is passed over");
});

test("dark mode is dark, and a phone has no page wider than itself", async () => {
  const brightness = (/** @type {Page} */ page) => page.evaluate(() => {
    const { color, backgroundColor } = getComputedStyle(document.body);
    return [color, backgroundColor].map((text) => Number(text.match(/\d+/)));
  });
  const [light, dark] = [await open("sum.html"), await open("sum.html", { colorScheme: "dark" })];
  const [[darkText, lightPage], [lightText, darkPage]] = [await brightness(light), await brightness(dark)];
  assert.ok(darkText < 60 && darkPage < 60 && lightPage > 200 && lightText > 200);
  await column(dark, "remarks").getByText("shifts:right-left").first().click();
  await screenshot(dark, "explorer-dark");

  const phone = await open("sum.html", { viewport: { width: 390, height: 780 } });
  assert.equal(await phone.evaluate(() => document.documentElement.scrollWidth), 390);
  await screenshot(phone, "explorer-phone");
});

test("source text and string constants stay text", async () => {
  crease("dump", "Pixels.java", "label", "--html", "label.html");
  const page = await open("label.html");
  for (const title of ["source", "bytecode", "ir", "constants", "remarks"]) {
    await column(page, title).getByText(HOSTILE).first().waitFor();
  }
  assert.equal(await page.locator("img, b").count(), 0);
});

test("a page holds every benchmark, and its address chooses one", async () => {
  crease("dump", "IsPrimitive", "--html", "all.html");
  const page = await open("all.html#IsPrimitive.byte_instance");
  await column(page, "remarks").getByText("field byteClass is not final").waitFor();
  await page.getByLabel("Method").selectOption("IsPrimitive.byte_inline()Z");
  await column(page, "source").getByText("byte.class.isPrimitive()").waitFor();
});

test("a profile is beside the lines and the instructions", async () => {
  crease("dump", "LShiftNodeIdealize", "testRgbaToAbgr", "--profile", "--html", "profile.html");
  const page = await open("profile.html");
  assert.match(await rows(page, "source", ".percent"), /\d%/);
  await column(page, "source").getByText("blackhole.consume(").click();
  await column(page, "asm").locator(".percent").first().click();
  assert.match(String(await page.locator("#origin").textContent()), /% this code/);
  await screenshot(page, "explorer-profile");
});

test("a method of 5,000 nodes is drawn, and only the rows in view have elements", async () => {
  const statement = (/** @type {number} */ n) => `s = s * 31 + (a[${n % 7}] >> ${(n % 5) + 1} << 8);` +
    (n % 4 ? "" : `\nif ((s & ${1 << (n % 20)}) == 0) { t += s; } else { t ^= ${n}; }`);
  write("Big.java", `public class Big {
static int f(int[] a, int s) {
int t = 0;
${Array.from({ length: 520 }, (_, n) => statement(n)).join("\n")}
return s + t;
}
public static void main(String[] x) { for (int i = 0; i < 200; i++) { f(new int[] {1, 2, 3, 4, 5, 6, i}, i * 77777); } }
}`);
  crease("dump", "Big.java", "f", "--html", "big.html");
  const page = await open("big.html");
  await column(page, "ir").locator(".listing").press("End");
  const last = column(page, "ir").locator('[aria-selected="true"]');
  assert.ok(Number(await last.getAttribute("data-index")) > 5000);
  assert.match(await rows(page, "source", ".exact"), /return s \+ t/);
  assert.match(await rows(page, "asm", ".exact"), /ret/);
  assert.ok(await page.locator("svg g").count() > 300);
  assert.ok(await page.locator(".row").count() < 2000);
  await screenshot(page, "explorer-large");
});
