// Reports as the project's other runners do: a line for each test, and "N passed, N failed".
import type { TestEvent } from "node:test/reporters";
import { inspect } from "node:util";

export default async function* report(events: AsyncIterable<TestEvent>) {
  let passed = 0;
  let failed = 0;
  for await (const { type, data } of events) {
    if (type === "test:pass" && !data.skip) {
      passed++;
      yield `ok   ${data.name}\n`;
    } else if (type === "test:fail") {
      failed++;
      yield `FAIL ${data.name}\n${inspect(data.details.error.cause ?? data.details.error)}\n`;
    }
  }
  yield `${passed} passed, ${failed} failed\n`;
}
