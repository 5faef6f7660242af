import assert from "node:assert/strict";
import { test } from "node:test";
import { clickRow, pane, shown, snapshot } from "./panes.js";
import { crease, javac, open, press, rewrite, screenshot, visible, write } from "./support.js";

/** @typedef {import("playwright-core").Page} Page */

const HOSTILE = "</script><img src=x onerror=alert(1)><!-- &amp;";

write("Pixels.java", `public class Pixels {
    static int coarse(int x) {
        return (x >> 4) << 8;
    }

    static int sum(int count) {
        int total = 0;
        int unused = count * 77;
        // A line with no code.
        for (int i = 0; i < count; i++) {
            total = total * 31 + coarse(i); // A comment so long that its last word is beyond the pane: Needle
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

/** @param {Page} page */
const stageMenu = (page) => page.getByLabel("Stage", { exact: true });

for (const viewport of [{ width: 1366, height: 768 }, { width: 1280, height: 720 }]) {
  test(`a source line brings its IR, assembly and remarks into a window ${viewport.width} wide`, async () => {
    const page = await open("sum.html", { viewport });
    await clickRow(page, "source", "(x >> 4) << 8");
    assert.match(await shown(page, "stage"), /& -256/);
    assert.doesNotMatch(await shown(page, "stage"), /return/);
    assert.match(await shown(page, "asm"), /and/);
    assert.match(await shown(page, "remarks"), /right-left/);
    assert.match(await shown(page, "graph", "g.exact"), /line/);
    assert.deepEqual(await page.evaluate(() => [document.body.scrollWidth, document.body.scrollHeight]), Object.values(viewport));

    await clickRow(page, "source", "total * 31");
    assert.match(await shown(page, "stage"), /& -256/, "a call lights what was inlined there");
    await screenshot(page, `explorer-${viewport.width}`);
  });
}

test("each stage shows the selection, and a pass shows what it changed", async () => {
  const page = await open("sum.html");
  await clickRow(page, "source", "(x >> 4) << 8");
  await stageMenu(page).selectOption("shifts");
  assert.match(await shown(page, "stage", ".exact.removed"), /<< 8/);
  assert.match(await shown(page, "stage", ".exact.added"), /& -256/);
  assert.match(await stageMenu(page).innerText(), /after shifts \+\d+ −\d+ ●/);
  assert.doesNotMatch(await stageMenu(page).innerText(), /gvn/, "a pass that changed nothing is no stage");
  await stageMenu(page).selectOption("bytecode");
  assert.match(await shown(page, "stage"), /ishr/);
  await stageMenu(page).selectOption("clif");
  assert.match(await shown(page, "stage"), /ishl/);
  await stageMenu(page).selectOption("ir");
  assert.match(await shown(page, "stage", ".note"), /No IR for line 3 yet: it appears in the stage “after inline”/);
});

test("a pane says why it has nothing for a line", async () => {
  const page = await open("sum.html");
  await clickRow(page, "source", "count * 77");
  assert.match(await shown(page, "stage", ".note"), /No IR for line 8: it was optimised away/);
  assert.match(await shown(page, "asm", ".note"), /No instructions for line 8: it was optimised away/);
  await screenshot(page, "explorer-absent");
  await pane(page, "stage").getByText("Show").click();
  assert.match(await shown(page, "stage", ".exact.removed"), /count \* 77/);
  await clickRow(page, "source", "no code");
  assert.equal(await shown(page, "stage", ".note"), "There is no code on line 9.");
  assert.equal(await shown(page, "remarks", ".note"), "No remarks on line 9.");
});

test("a value lights its definition, its uses, its line and its bytecode", async () => {
  const page = await open("sum.html#Pixels.sum&stage=ir");
  await pane(page, "stage").locator('[data-value="i#2"]').last().click();
  assert.match(await shown(page, "stage"), /i#2: int = i \+ 1/);
  assert.equal(await shown(page, "stage", ".lit"), "i#2\ni#2");
  assert.match(await shown(page, "source"), /i\+\+/);
  assert.equal(await visible(page, "#status"), "i#2 at Pixels.java:10");
  await press(page, "[");
  assert.match(await shown(page, "stage"), /iinc/);
});

test("a remark leads to its pass, and a block to its IR", async () => {
  const page = await open("sum.html");
  await clickRow(page, "remarks", "shifts:right-left");
  assert.equal(await stageMenu(page).inputValue(), "shifts");
  assert.match(await shown(page, "stage", ".exact.added"), /& -256/);
  await page.getByRole("button", { name: "Enlarge control flow" }).click();
  await pane(page, "graph").locator("g", { hasText: "line 13" }).click();
  assert.match(await shown(page, "stage"), /^b\d+:\n +return total$/);
  assert.match(await shown(page, "source"), /return total/);
});

test("a divider can be dragged", async () => {
  const page = await open("sum.html");
  const width = () => pane(page, "source").evaluate((section) => section.clientWidth);
  const before = await width();
  await page.mouse.move(before + 2, 300);
  await page.mouse.down();
  await page.mouse.move(before + 152, 300);
  await page.mouse.up();
  assert.ok(Math.abs((await width()) - before - 150) <= 2);
});

test("the keys work from the start, and wherever the focus is", async () => {
  const page = await open("sum.html#Pixels.sum&stage=bytecode");
  const after = async (/** @type {string[]} */ ...keys) => {
    await press(page, ...keys);
    return visible(page, '.current [aria-selected="true"]');
  };
  assert.match(await after("ArrowDown"), /int total = 0/);
  assert.match(await after("ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown"), /total \* 31/);
  assert.match(await after("ArrowRight"), /iload/);
  assert.match(await after("n"), /bipush/);
  assert.match(await after("N"), /iload/);
  assert.match(await after("]"), /total \* 31/);
  assert.match(await after("End"), /return total/);
  assert.match(await after("/", "p", "o", "l", "l", "Escape"), /poll/);
  await after("Escape");
  assert.equal(await visible(page, ".exact, .near, mark"), "");

  await page.locator("footer").click();
  assert.match(await after("Home"), /b0/);
  await page.getByRole("button", { name: "Next stage" }).click();
  assert.match(await after("End"), /return total/);
  await stageMenu(page).focus();
  await press(page, "ArrowUp", "ArrowUp");
  assert.equal(await stageMenu(page).inputValue(), "bytecode", "a menu keeps its arrows");
  await press(page, "?");
  assert.match(await visible(page, "dialog dd"), /previous or next stage/);
  await screenshot(page, "explorer-keys");
  await press(page, "Escape");
  assert.equal(await visible(page, "dialog dd"), "");
});

test("a search looks through every pane as it is typed", async () => {
  const page = await open("sum.html");
  await page.keyboard.type("/nEEdle");
  assert.equal(await visible(page, "#found"), "1 of 1");
  assert.equal(await shown(page, "source", "mark.current"), "Needle", "the pane has scrolled sideways");

  await page.getByRole("searchbox").fill("RET");
  const panes = new Set();
  const count = Number((await visible(page, "#found")).split(" of ")[1]);
  for (let match = 0; match < count; match++) {
    assert.equal(await visible(page, "mark.current"), "ret");
    panes.add(await page.locator(".pane:has(mark.current)").getAttribute("data-pane"));
    await press(page, "Enter");
  }
  assert.deepEqual([...panes], ["source", "stage", "asm"]);
  await press(page, "Shift+Enter");
  assert.equal(await visible(page, "#found"), `${count} of ${count}`);

  await page.getByRole("searchbox").fill("iinc");
  assert.match(await visible(page, "#found"), /not here; Enter goes to “bytecode”/);
  await press(page, "Enter");
  assert.equal(await shown(page, "stage", "mark.current"), "iinc");
  await page.getByRole("searchbox").fill("[(*\\");
  assert.equal(await visible(page, "#found"), "no matches");
});

test("Back and Forward go through the stages and the selections", async () => {
  const page = await open("sum.html");
  await clickRow(page, "source", "total * 31");
  const first = await snapshot(page);
  assert.ok(page.url().endsWith("#Pixels.sum(I)I&stage=final&line=11"));
  await clickRow(page, "remarks", "shifts:right-left");
  const second = await snapshot(page);
  await page.goBack();
  assert.deepEqual(await snapshot(page), first);
  await page.goForward();
  assert.deepEqual(await snapshot(page), second);
});

test("a link survives odd names, and a broken link still opens the page", async () => {
  const name = "été.100% a#b&c=d.f(I)I";
  rewrite("sum.html", "odd.html", "contents", (contents) => (contents.names[0] = name));
  const page = await open("odd.html");
  await clickRow(page, "source", "(x >> 4) << 8");
  const before = await snapshot(page);
  await page.reload();
  assert.deepEqual(await snapshot(page), before);
  assert.equal(await page.getByLabel("Method").inputValue(), name);

  assert.match(await visible(await open("sum.html#%E0%A4%A&%=%"), "#status"), /This page has no method/);
  for (const fields of ["stage=none&line=999", "row=final:-1", "row=asm:length", "line=3&in=x&large=x"]) {
    const broken = await open(`sum.html#Pixels.sum&${fields}`);
    assert.match(await shown(broken, "stage", ".row"), /b0/);
    assert.match(await visible(broken, "#status"), /does not have/);
  }
});

test("dark mode is dark, and a phone has no page wider than itself", async () => {
  const brightness = (/** @type {Page} */ page) => page.evaluate(() => {
    const { color, backgroundColor } = getComputedStyle(document.body);
    return [color, backgroundColor].map((text) => Number(text.match(/\d+/)));
  });
  const [light, dark] = [await open("sum.html"), await open("sum.html", { colorScheme: "dark" })];
  const [[darkText, lightPage], [lightText, darkPage]] = [await brightness(light), await brightness(dark)];
  assert.ok(darkText < 60 && darkPage < 60 && lightPage > 200 && lightText > 200);
  await clickRow(dark, "remarks", "shifts:right-left");
  await screenshot(dark, "explorer-dark");

  const phone = await open("sum.html", { viewport: { width: 390, height: 780 } });
  assert.equal(await phone.evaluate(() => document.documentElement.scrollWidth), 390);
  await screenshot(phone, "explorer-phone");
});

test("source text and string constants stay text", async () => {
  crease("dump", "Pixels.java", "label", "--html", "label.html");
  const page = await open("label.html");
  await page.keyboard.type("/<img");
  for (const key of ["source", "stage", "remarks"]) {
    assert.ok((await pane(page, key).innerText()).includes(HOSTILE), key);
  }
  assert.equal(await page.locator("img, b").count(), 0);
});

test("a page holds every benchmark, and its address chooses one", async () => {
  crease("dump", "IsPrimitive", "--html", "all.html");
  const page = await open("all.html#IsPrimitive.byte_instance");
  await page.getByText("missed only").click();
  assert.match(await shown(page, "remarks", ".row"), /field byteClass is not final/);
  assert.equal(await shown(page, "remarks", ".done"), "");
  await page.getByLabel("Method").selectOption("IsPrimitive.byte_inline()Z");
  await press(page, "ArrowDown");
  await page.reload();
  assert.match(await shown(page, "source"), /byte\.class\.isPrimitive\(\)/);
  await page.goBack();
  assert.match(await shown(page, "source", ".row"), /byteClass/);
});

test("a profiled method opens at its hottest line, with shares beside lines, IR and instructions", async () => {
  crease("dump", "LShiftNodeIdealize", "testRgbaToAbgr", "--profile", "--html", "profile.html");
  const page = await open("profile.html");
  for (const key of ["source", "stage", "asm"]) {
    assert.match(await shown(page, key, ".exact .percent"), /\d%/, key);
  }
  assert.match(await visible(page, "#origin"), /% this code/);
  await screenshot(page, "explorer-profile");
});

test("bytecode stands in for source that is missing", async () => {
  write("Lengths.java", `public class Lengths {
    static int of(String text) { return text.length(); }
    public static void main(String[] args) { for (int i = 0; i < 200; i++) { of("abc"); } }
  }`);
  crease("dump", "Lengths.java", "of", "--html", "lengths.html");
  rewrite("lengths.html", "bare.html", "method-0", ({ outlines }) => (outlines[0].source[0][0] = ""));
  const page = await open("bare.html");
  assert.match(await shown(page, "source", ".note"), /Lengths\.java was not found/);
  await clickRow(page, "source", "String.length");
  assert.match(await shown(page, "stage"), /text\.value/);
});

test("in a class with no line numbers, a profile opens at the hottest bytecode", async () => {
  write("Spin.java", `public class Spin {
    static long spin(long x) { for (int i = 1; i < 100000; i++) { x += 1000003L * i / (x | 1); } return x; }
    public static void main(String[] args) { for (long end = System.nanoTime() + 1500000000L; System.nanoTime() < end;) { spin(end); } }
  }`);
  javac("-g:none", "Spin.java");
  crease("dump", "Spin.class", "spin", "--main", "Spin", "--profile", "--html", "spin.html");
  const page = await open("spin.html");
  assert.match(await shown(page, "source", ".note"), /no line numbers/);
  for (const key of ["source", "stage", "asm"]) {
    assert.match(await shown(page, key, ".exact .percent"), /\d%/, key);
  }
});

test("C2's code is lit beside ours, and a pane with nothing to show is left out", async () => {
  const panes = (/** @type {Page} */ page) => visible(page, ".pane h2:not(:has(select))");
  crease("dump", "LShiftNodeIdealize", "testShiftInt", "--engines", "jit,hotspot", "--html", "both.html");
  const both = await open("both.html", { viewport: { width: 1280, height: 720 } });
  await clickRow(both, "source", ">> 4) << 8");
  assert.match(await panes(both), /^source\nCrease assembly\nC2 \d+ assembly\nremarks\ncontrol flow$/);
  assert.match(await shown(both, "asm"), /shl/);
  assert.match(await shown(both, "c2"), /shl/);

  const nothing = { graphs: [], clif: [], remarks: [], assemblies: [] };
  rewrite("sum.html", "interpreted.html", "method-0", (method) => Object.assign(method, nothing));
  const interpreted = await open("interpreted.html");
  await press(interpreted, "g", "x", "0", "+", "1", "]", "ArrowDown");
  assert.equal(await panes(interpreted), "source");
  assert.match(await shown(interpreted, "stage"), /iconst_0/);
});
