// screenshots FOLDER: takes the pictures of docs/tour.md and the README.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { browser, card, goToStep, openView, pressUntil, visit } from "./browser";
import { recordExample } from "./record";

const folder = process.argv[2];
mkdirSync(folder, { recursive: true });

function take(name: string, example: string, height: number, pose: (page: Page) => Promise<unknown>) {
  const shoot = async (page: Page) => {
    await pose(page);
    await page.mouse.move(0, 0);
    await page.evaluate("document.activeElement.blur(), document.querySelector('main').scrollTo(0, 0)");
    const input = await page.screenshot();
    writeFileSync(
      join(folder, `${name}.png`),
      execFileSync("pngquant", ["--nofs", "--speed", "1", "128", "-"], { input }),
    );
  };
  return visit(recordExample(example).file, shoot, { viewport: { width: 1320, height } });
}

async function playTo(page: Page, selector: string, text: string | RegExp) {
  await page.keyboard.press("Home");
  await pressUntil(page, "ArrowRight", page.locator(selector).filter({ hasText: text }));
}

await take("inspector", "LostObject", 970, async page => {
  await openView(page, "Step");
  const walking = page.locator(".frame.running").filter({ hasText: /^LostObject.end.*linkLink@2.*topLink@3/ });
  await pressUntil(page, "ArrowRight", walking);
});

await take("step", "OperandStack", 720, async page => {
  await openView(page, "Step");
  await goToStep(page, 7);
});

await take("classes", "InitializationOrder", 860, async page => {
  await openView(page, "Classes");
  await card(page, "Classes").getByText("$Child").click();

  await playTo(page, "tr:has-text('CONSTANT') .now", "42");
});

await take("delegation", "Delegation", 730, page => openView(page, "Classes", "Delegation"));

await take("object", "ObjectHeader", 690, async page => {
  await openView(page, "Object");
  await playTo(page, ".mark-word", "thin");
});

await take("heap", "Ageing", 830, async page => {
  await openView(page, "Object");
  await card(page, "Objects")
    .getByText(/^Keepsake@/)
    .first()
    .click();
  await openView(page, "Heap");
  await pressUntil(page, "ArrowLeft", card(page, /^Regions before/).locator(".holder.dirty"));
});

await take("marking", "LostObject", 610, async page => {
  await openView(page, "Heap", "Marking");
  await playTo(page, ".node > header", /^Treasure.*grey/);
});

await take("compiler", "Tiering", 860, async page => {
  await openView(page, "Compiler");
  await card(page, "Tiers over time").getByText("Tiering.total").click();
  await playTo(page, "tr[aria-current=true]", "Deoptimized");
});

await take("overview", "OutOfMemory", 780, async () => {});

await browser.close();
