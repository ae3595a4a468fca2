import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { card, goToStep, openView, reachStep, visit } from "./browser";
import { record } from "./record";

async function runningFrame(page: Page) {
  const frame = page.locator(".frame.running").first();
  return {
    pc: await frame.locator(".pc").textContent(),
    instruction: await card(page, "Bytecode").locator("[aria-current=true] b").textContent(),
    locals: (await frame.locator(".locals .value").allTextContents()).slice(1).join(" "),
    stack: (await frame.locator(".operands .value").allTextContents()).reverse().join(" "),
  };
}

const SUM = [
  ["iconst_1", "unset unset unset", ""],
  ["istore_1", "unset unset unset", "1"],
  ["iconst_2", "1 unset unset", ""],
  ["istore_2", "1 unset unset", "2"],
  ["iload_1", "1 2 unset", ""],
  ["iload_2", "1 2 unset", "1"],
  ["iadd", "1 2 unset", "1 2"],
  ["istore_3", "1 2 unset", "3"],
  ["return", "1 2 3", ""],
].map(([instruction, locals, stack], pc) => ({ pc: `pc ${pc}`, instruction, locals, stack }));

test("each step of a + b has the right pc, stack and locals, forward and back", () =>
  visit(record("Sum").file, async page => {
    await page.keyboard.press("2");
    await page.getByText(`Step 1 of ${SUM.length}`).waitFor();
    let current = 0;
    for (const index of [...SUM.keys(), ...[...SUM.keys()].reverse()]) {
      if (index !== current) await page.keyboard.press(index > current ? "ArrowRight" : "ArrowLeft");
      current = index;
      await reachStep(page, index + 1);
      assert.deepEqual(await runningFrame(page), SUM[index]);
    }
    await goToStep(page, 7);
    assert.match(await page.locator(".says").innerText(), /1 and 2.*sum/);
    assert.match(
      await card(page, "Source").locator("[aria-current=true]").innerText(),
      /int a = 1, b = 2, c = a \+ b;/,
    );
  }));

/** Makes moves such as "o 13:8": a key, and the line and pc that it must lead to. */
async function follow(page: Page, moves: string) {
  for (const [, key, line, pc] of moves.matchAll(/(\w+) (\d+):(\d+)/g)) {
    await page.keyboard.press(key);
    await card(page, "Source").locator(`[aria-current=true] .gutter:text-is("${line}")`).waitFor();
    await page.locator(`.frame.running .pc:text-is("pc ${pc}")`).waitFor();
  }
}

async function openMain(page: Page) {
  await openView(page, "Step");
  await goToStep(page, 4); // the first three initialize the class
}

test("steps into, over and out by line, both ways", () =>
  visit(record("Calls").file, async page => {
    await openMain(page);
    await page.keyboard.press("l");
    await follow(page, "o 13:8, i 7:0, o 8:10, u 13:15, o 14:16");
    await follow(page, "O 13:8, i 7:0, U 13:12, O 12:0");
  }));

test("steps over one call by bytecode, and back into it", () =>
  visit(record("Calls").file, async page => {
    await openMain(page);
    await follow(page, "o 12:3, o 12:4, o 12:7, O 12:4, o 12:7, I 2:4");
  }));

test("the keyboard reaches the number of each line and instruction, and goes there", () =>
  visit(record("Calls").file, async page => {
    const press = async (keys: string) => {
      for (const key of keys.split(" ")) await page.keyboard.press(key);
    };
    await openMain(page);
    await press("Tab ArrowDown ArrowDown ArrowUp");
    assert.equal(await page.locator(":focus").getAttribute("aria-label"), "Line 13");
    await follow(page, "Enter 13:8");
    await press("Tab Tab ArrowDown");
    await follow(page, "Enter 13:9");
  }));

test("a native frame shows between the stepped ones", () =>
  visit(record("--step", "*$Plugin", "InitializationOrder").file, async page => {
    await openView(page, "Step");
    await reachStep(page, 1);
    const frames = (await page.locator(".frame > header").allTextContents()).join("\n");
    assert.match(frames, /Plugin.<clinit>.*Class.forName0native code.*InitializationOrder.main/s);
  }));

test("a frame has this in slot 0, a long in two, its return address and its objects", () =>
  visit(record("Calls").file, async page => {
    await openMain(page);
    await page.keyboard.press("l");
    await follow(page, "o 13:8, i 7:0, o 8:10");
    const frame = page.locator(".frame.running");
    const [self, amount] = await frame.locator(".locals li").allTextContents();
    assert.match(self, /^0thisCalls@\d+$/);
    assert.equal(amount, "1, 2amount5L");
    assert.equal(await frame.locator(".return-address").innerText(), "Returns to Calls.main, pc 15");
    assert.match(await card(page, "Objects").innerText(), /Calls@\d+\s+total\s+5L/);
  }));

test("a million steps make a small page, which unpacks only those that it shows", () => {
  const { file } = record("--steps", "1000000", "Million");
  assert.ok(statSync(file).size < 30e6);
  return visit(file, async page => {
    assert.match(await page.getByLabel("Left out").innerText(), /Steps/);
    await openView(page, "Step");
    await goToStep(page, 1_000_000);
    await goToStep(page, 4097);
    await page.keyboard.press("I");
    await reachStep(page, 4096);
    assert.ok(await page.evaluate("performance.memory.usedJSHeapSize < 100e6"));
  });
});

test("what a step did not see is not shown as present", () =>
  visit(record("--steps", "20000", "Waiting").file, async page => {
    await page.getByText("exited with status 130").waitFor();
    await openView(page, "Step");
    await goToStep(page, 1000);
    assert.match(await page.locator(".node:has(.last-seen)").first().innerText(), /Box.*value\s+5/s);
    await goToStep(page, 19000);
    await page.getByRole("button", { name: "Go to its last step" }).click();
    await card(page, "Frames").getByText("thread “main”").waitFor();
  }));
