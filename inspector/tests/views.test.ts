// Each view shows what its example is about.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Locator, Page } from "playwright-core";
import { card, openView, pressUntil, visit } from "./browser";
import { record, recordExample, runCarafe, scratch } from "./record";

const withCms = (command: string) => command.replace("UseG1GC", "UseConcMarkSweepGC");
const row = (within: Locator, text: string | RegExp) => within.getByRole("row").filter({ hasText: text });
const shows = (within: Locator, text: string | RegExp) => within.filter({ hasText: text }).first().waitFor();

test("classes are initialized superclass first, statics start at zero, and constants turn direct", () =>
  visit(recordExample("InitializationOrder").file, async page => {
    await openView(page, "Classes", "In order");
    await page.getByRole("searchbox").fill("$");
    const initialized = await row(card(page, "In order"), "initialize").locator(".name.class").allTextContents();
    assert.deepEqual(
      initialized.map(name => name.split("$")[1]),
      ["Parent", "Child", "Plugin"],
    );

    await page.getByRole("button", { name: "InitializationOrder$Child", exact: true }).first().click();
    await openView(page, "Classes");
    const late = row(card(page, "Static fields"), "int late");
    const field = row(card(page, "Constant pool"), "Child.late:I");
    await shows(late.locator(".now"), /^7$/);
    await shows(field, /direct offset \d+/);
    await late.locator(".time").first().click();
    await shows(late.locator(".now"), /^0$/);
    await shows(field, "symbolic");
  }));

test("a request goes up to the parents and back down, and a class goes with its loader", () =>
  visit(recordExample("Delegation").file, async page => {
    await openView(page, "Classes", "Delegation");
    await page.getByRole("searchbox").fill("Impostor");
    const rows = await card(page, "The way of one request").locator("tbody tr").allTextContents();
    assert.equal(rows.length, 3);
    [/^3.*boot4.*cannot/, /^2.*platform5.*cannot/, /^1.*sandbox6.*refuses/].forEach((way, index) =>
      assert.match(rows[index], way),
    );

    await openView(page, "Classes");
    await card(page, "Loaders").getByText("sandbox").click();
    await shows(row(card(page, "Classes"), "Guest"), "unloaded");
  }));

test("the string table gives equal literals one object", () =>
  visit(recordExample("Interning").file, async page => {
    await openView(page, "Classes", "String table");
    const uses = row(card(page, "String table"), '"decanter"');
    await shows(uses.nth(0), /intern\(\)added/);
    await shows(uses.nth(1), /a literalalready there/);
    assert.equal(new Set(await uses.locator(".name.object").allTextContents()).size, 1);
  }));

test("an object's bytes show its fields, its hash and its lock", () =>
  visit(recordExample("ObjectHeader").file, async page => {
    await openView(page, "Object");
    const stretches = page.locator(".stretch");
    await shows(stretches, /^8877665544332211long poured/);
    await shows(stretches, /^00padding$/);
    const mark = card(page, "Its mark word");
    await shows(mark, /Lock10inflated/);
    await row(card(page, "Its changes"), /locked/)
      .first()
      .locator(".time")
      .click();
    await shows(mark, /Lock01thin/);
    const [, bits, hash] = /hash([01]{25})(0x[0-9a-f]+)Forwarded/.exec((await mark.textContent()) ?? "") ?? [];
    assert.equal(parseInt(bits, 2), Number(hash));
    await page.keyboard.press("Home");
    await shows(mark, /hash0{25}none/);
    await shows(card(page, "Its journey"), /ObjectHeader.main line \d+, in the TLAB/);
  }));

test("an object ages and is promoted, and a store into it dirties a card of its region", () =>
  visit(recordExample("Ageing").file, async page => {
    await openView(page, "Object");
    await card(page, "Objects")
      .getByText(/^Keepsake@/)
      .first()
      .click();
    const places = await card(page, "Its journey").locator("li strong").allTextContents();
    assert.deepEqual(places, ["Eden", "Survivor", "Survivor", "Survivor", "Old"]);
    await openView(page, "Heap");
    assert.equal(await page.locator(".region-grid .holder.dirty").innerText(), "O");
    await shows(card(page, /^GC/), /Survivors by age.*Age \d/);
  }));

/** Plays the marking from its start until the treasure is no longer white, and gives the step that did that. */
async function treasureSaver(page: Page): Promise<string> {
  await openView(page, "Heap", "Marking");
  const node = (name: RegExp) => page.locator(".node > header").filter({ hasText: name });
  await shows(node(/^Treasure/), "black");
  await shows(node(/^Litter/), "white");
  await page.keyboard.press("Home");
  await shows(node(/^Treasure/), "white");
  await pressUntil(page, "ArrowRight", node(/^Treasure.*(grey|black)/));
  return page.locator(".instruction").innerText();
}

test("G1's snapshot barrier saves the lost object", () =>
  visit(recordExample("LostObject").file, async page => assert.equal(await treasureSaver(page), "write barrier")));

test("CMS's dirty card saves the lost object, and its free lists show", () =>
  visit(recordExample("LostObject", withCms).file, async page => {
    assert.equal(await treasureSaver(page), "dirty cards");
    await page.getByLabel("Sections").getByText("Regions").click();
    await page.keyboard.press("End");
    await shows(card(page, "Free lists"), "Holes of at least");
  }));

test("a method rises through the tiers, inlines, and is deoptimized at its line", () =>
  visit(recordExample("Tiering").file, async page => {
    await openView(page, "Compiler");
    await card(page, "Tiers over time").getByText("Tiering.total").click();
    const story = card(page, /^Tiering.total/);
    await page.keyboard.press("Home");
    await shows(story.locator("tr[aria-current=true]"), "Quick gear");
    await pressUntil(page, "ArrowRight", story.locator("tr[aria-current=true]").filter({ hasText: "Full gear" }));
    await shows(row(card(page, /^Calls in/), "Square.area"), "inlined");
    await shows(card(page, /^Machine code/), /mulsd/);
    await page.getByLabel("Sections").getByText("Deoptimizations").click();
    await shows(row(card(page, "Deoptimizations"), "unexpected class"), "sum += shape.area()");
  }));

test("the warm cache's hits and misses agree with its log, and a miss has its reason", async () => {
  const edited = join(scratch, "edited");
  const options = [`-XX:WarmCacheDir=${scratch}/cache`, "-XX:-WarmCacheInBackground", "-Xlog:cache", "-Xbatch"];
  const lookAt = (run: string, list: string, text: RegExp) => {
    const { file, output } = record("--no-steps", ...options, "-cp", `${edited}:${scratch}`, "Tiering", run);
    return visit(file, async page => {
      await openView(page, "Compiler", "Warm cache");
      const total = (title: string) => card(page, title).locator("dd").first().innerText();
      const summary = `: ${await total("From the cache")} methods had cached code, ${await total("Missed")} were compiled`;
      assert.ok(output.includes(summary), `${summary} is not in ${output}`);
      await card(page, list).getByRole("searchbox").fill("Tiering.total");
      await shows(card(page, list).locator("tbody tr"), text);
    });
  };
  await lookAt("first", "Missed", /total.*new, or its class has changed/);
  await lookAt("second", "From the cache", /Tiering.total/);
  const square = "Tiering$Square.class";
  mkdirSync(edited);
  writeFileSync(
    join(edited, square),
    readFileSync(join(scratch, square), "latin1").replace(".java", ".Java"),
    "latin1",
  );
  await lookAt("third", "Missed", /total.*relies on has changed: Tiering\$Square/);
});

test("the overview and the findings name the leak behind an OutOfMemoryError", () =>
  visit(recordExample("OutOfMemory").file, async page => {
    await shows(page.locator("h1"), "uncaught OutOfMemoryError");
    await page.getByRole("button", { name: "Largest allocation sites" }).click();
    await shows(card(page, "Largest allocation sites"), "leak");
    await shows(
      card(page, "Largest allocation sites").locator("tbody tr").first(),
      /byte\[\]OutOfMemory.main line \d+/,
    );
  }));

test("the findings find what a troubled program does, and G1 says which regions it chose", () =>
  visit(record("--no-steps", "-Xms512m", "-Xmn8m", "-XX:+ExplicitGCInvokesConcurrent", "Troubles").file, async page => {
    await openView(page, "Findings");
    const culprits = {
      "Slowest class initializers": "Troubles$Sluggish",
      "Contended locks": "Troubles$Turnstile",
      "Humongous churn": "Troubles.churn",
      "Premature promotion": "Troubles.promote",
    };
    for (const [title, culprit] of Object.entries(culprits))
      await shows(card(page, title).locator("tbody tr").first(), culprit);
    for (const title of ["Slowest class initializers", "Humongous churn", "Premature promotion"])
      await shows(card(page, title), "Worth a look");
    await shows(card(page, "Deoptimization loops"), "Nothing unusual");

    await openView(page, "Heap", "Collections");
    await page.getByRole("searchbox").fill("mixed");
    await card(page, "Pauses").locator(".time").first().click();
    await shows(card(page, /^Collection set/), /taken/);
    await page.getByLabel("Sections").getByText("Regions").click();
    await pressUntil(page, "ArrowLeft", card(page, "Remembered sets").locator("tbody tr"));
  }));

test("the flame graph has the samples of the collapsed stacks, and enlarges a method", () => {
  const collapsed = join(scratch, "run.collapsed");
  const { file } = runCarafe("profile", "--stacks", collapsed, "-Xint", "Tiering");
  const samples = [...readFileSync(collapsed, "utf8").matchAll(/ (\d+)$/gm)].reduce(
    (sum, [, count]) => sum + Number(count),
    0,
  );
  return visit(file, async page => {
    await page.getByText("See the flame graph").click();
    const graph = card(page, "Flame graph");
    await graph.getByText(`${samples.toLocaleString("en-US")} samples`).waitFor();
    await graph.getByText("Tiering.repeat").click();
    await shows(graph.locator(".flames button").first(), "Tiering.repeat");
    await shows(card(page, "Hottest methods"), "Tiering.total");
  });
});
