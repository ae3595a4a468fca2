// Opens pages in headless Chromium: the one on the PATH, or the one that $CHROMIUM names.
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium, type BrowserContextOptions, type Locator, type Page } from "playwright-core";

export const browser = await chromium.launch({
  executablePath:
    process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ],
});

export const WIDE = { width: 1360, height: 860 };
export const NARROW = { width: 390, height: 800 };

/** Fails if the page logs an error, breaks its security policy or asks for any other file. */
export async function visit(file: string, use: (page: Page) => Promise<unknown>, options: BrowserContextOptions = {}) {
  const page = await browser.newPage({ viewport: WIDE, offline: true, ...options });
  const address = pathToFileURL(file).href;
  const complaints: string[] = [];

  page.on("console", message => complaints.push(message.text()));
  page.on("pageerror", error => complaints.push(error.message));
  page.on("request", request => request.url().startsWith(address) || complaints.push(`fetches ${request.url()}`));
  try {
    await page.goto(address);
    await page.locator("h1, [role=alert]").waitFor();
    await use(page);
  } finally {
    await page.close();
    if (complaints.length > 0) console.error(complaints.join("\n"));
  }
  if (complaints.length > 0) throw new Error(`The page complained: ${complaints[0]}`);
}

export async function openView(page: Page, view: string, section?: string) {
  await page.getByLabel("Views").getByText(view).click();
  if (section) await page.getByLabel("Sections").getByText(section).click();
  await page.locator("main :is(.card, .empty)").first().waitFor();
}

export const card = (page: Page, title: string | RegExp) => page.getByRole("region", { name: title, exact: true });

/** Waits for the Step view to show that step, counted from 1. */
export const reachStep = (page: Page, number: number) =>
  page.getByText(`Step ${number.toLocaleString("en-US")} of `).waitFor();

export async function goToStep(page: Page, number: number) {
  await page.getByRole("slider", { name: "Step" }).fill(String(number));
  await reachStep(page, number);
}

export async function pressUntil(page: Page, key: string, goal: Locator) {
  for (let presses = 0; (await goal.count()) === 0; presses++) {
    if (presses > 100) throw new Error(`${key} never leads to ${goal}`);
    await page.keyboard.press(key);
    await page.evaluate(() => new Promise(requestAnimationFrame));
  }
}
