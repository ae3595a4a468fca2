// What holds for the page as a whole.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { card, goToStep, NARROW, openView, reachStep, visit } from "./browser";
import { record, recordJavac, scratch } from "./record";

async function inEverySection(page: Page, look: (name: string) => Promise<unknown>) {
  for (const view of await page.getByLabel("Views").getByRole("button").allTextContents()) {
    await openView(page, view);
    await look(view);
    for (const section of (await page.getByLabel("Sections").getByRole("button").allTextContents()).slice(1)) {
      await page.getByLabel("Sections").getByText(section).click();
      await look(`${view}: ${section}`);
    }
  }
}

async function isSound(page: Page, name: string) {
  const main = page.getByRole("main");
  assert.doesNotMatch(await main.innerText(), /\bundefined\b|NaN|Infinity|cannot be shown/, name);
  const fits = await page
    .locator("main, .table")
    .evaluateAll(all => all.every(box => box.scrollWidth <= box.clientWidth));
  assert.ok(fits, `${name} is too wide`);
}

test("every view of a tiny program opens, in the light and wide", () =>
  visit(record("Sum").file, page => inEverySection(page, name => isSound(page, name))));

test("every view of javac opens, in the dark and narrow", () =>
  visit(recordJavac().file, page => inEverySection(page, name => isSound(page, name)), {
    viewport: NARROW,
    colorScheme: "dark",
  }));

test("the totals agree with the GC log and -verbose:class", () => {
  const { file, output } = recordJavac("-Xmn4m", "-Xlog:gc", "-verbose:class");
  const pauses = [...output.matchAll(/GC\((\d+)\) Pause /g)].map(match => match[1]);
  const classes = output.match(/ source: /g)?.length ?? 0;
  assert.ok(pauses.length > 1 && classes > 1000);
  return visit(file, async page => {
    const figure = (part: string, place: RegExp) =>
      card(page, part).getByRole("button", { name: place }).locator("strong").innerText();
    assert.equal(await figure("Class loaders", /^Classes/), classes.toLocaleString("en-US"));
    assert.equal(await figure("Execution engine", /^Garbage/), `${pauses.length} pauses`);
    await openView(page, "Heap", "Collections");
    await page.keyboard.press("Home");
    await card(page, /^GC\(0\)/).waitFor();
    const listed = (await card(page, "Pauses").getByRole("table").innerText()).match(/(?<=GC\()\d+/g);
    assert.deepEqual(listed, pauses.slice(0, 12));
  });
});

test("markup in names, strings and source stays text", () =>
  visit(record("Markup").file, async page => {
    const showing: string[] = [];
    assert.match(await page.getByRole("heading", { level: 1 }).innerText(), /uncaught IllegalStateException/);
    await inEverySection(page, async name => {
      assert.equal(await page.locator("#injected, img").count(), 0, name);
      if ((await page.getByRole("main").innerText()).includes("<img src=x id=injected>")) showing.push(name);
    });
    for (const name of ["Overview", "Step", "Classes", "Classes: String table"])
      assert.ok(showing.includes(name), name);
  }));

test("a selected object is found in the other views, and Back returns", () =>
  visit(record("Calls").file, async page => {
    await openView(page, "Step");
    await goToStep(page, 12);
    await page
      .locator(".frame.running")
      .getByText(/^Calls@/)
      .first()
      .click();
    await page.getByLabel("Selection", { exact: true }).getByRole("button", { name: "Object" }).click();
    await card(page, /^Calls@/)
      .getByText("long total")
      .waitFor();
    await page.getByLabel("Selection", { exact: true }).getByRole("button", { name: "Classes" }).click();
    await card(page, "Calls").getByText("initialized").waitFor();
    await page.goBack();
    await page.goBack();
    await reachStep(page, 12);
  }));

test("the keyboard alone reaches the views, plays, and opens the help", () =>
  visit(record("Sum").file, async page => {
    for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    await reachStep(page, 1);
    await page.keyboard.press("p");
    await reachStep(page, 2);
    for (const key of ["p", "End"]) await page.keyboard.press(key);
    await reachStep(page, 9);
    await page.keyboard.press("3");
    await card(page, "Loaders").waitFor();
    await page.keyboard.press("/");
    await page.keyboard.type("java.lang.Objec");
    await card(page, "Classes").getByRole("button", { name: "Object", exact: true }).press("Enter");
    await card(page, "java.lang.Object").waitFor();
    await page.keyboard.press("?");
    await page.getByRole("dialog").waitFor();
  }));

test("a run without collections opens on the heap as it ended", () =>
  visit(record("Sum").file, async page => {
    await openView(page, "Heap");
    await card(page, "Regions at the end").getByText("Eden 1 region").waitFor();
  }));

test("a damaged page says so", () => {
  const file = join(scratch, "damaged.html");
  writeFileSync(file, readFileSync(record("Sum").file, "utf8").replace(/(?<=data-part="main">.{40}).{8}/, ""));
  return visit(file, async page => assert.match(await page.getByRole("alert").innerText(), /"main" is damaged/));
});
