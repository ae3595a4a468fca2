// Measures how large two big pages are, or those that are named, and how soon a browser that is running shows them.
import { statSync } from "node:fs";
import { browser, visit } from "./browser";
import { record, recordJavac } from "./record";

const ROUNDS = 5;

const given = process.argv.slice(2).map(file => [file, { file }] as const);
const pages = given.length
  ? given
  : Object.entries({ "a million steps": record("--steps", "1000000", "Million"), javac: recordJavac() });

for (const [name, { file }] of pages) {
  const times: number[] = [];
  for (let round = 0; round < ROUNDS; round++)
    await visit(file, async page => times.push(await page.evaluate(() => performance.now())));
  const median = times.sort((first, second) => first - second)[Math.floor(ROUNDS / 2)];
  console.log(`${name}: ${(statSync(file).size / 1e6).toFixed(1)} MB, opens in ${Math.round(median)} ms`);
}
await browser.close();
