// Makes pages with `carafe inspect`, from the JDK home that $CARAFE_HOME names. Run in the top folder.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const home = resolve(process.env.CARAFE_HOME ?? "build/jdk");
const SOURCE_FOLDERS = ["examples", "inspector/tests/programs"];

export const scratch = mkdtempSync(join(tmpdir(), "carafe-inspector-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

export const sources = SOURCE_FOLDERS.flatMap(folder =>
  readdirSync(folder)
    .filter(name => name.endsWith(".java"))
    .map(name => join(folder, name)),
);

// No cache of the user's makes one run differ from the next.
const env = { ...process.env, XDG_CACHE_HOME: "/dev/null" };
execFileSync(join(home, "bin/javac"), ["-g", "-d", scratch, ...sources], { env });

export interface Recorded {
  file: string;
  output: string;
}

const recorded = new Map<string, Recorded>();

export function runCarafe(command: string, ...words: string[]): Recorded {
  const known = recorded.get(words.join(" "));
  if (known) return known;
  const file = join(scratch, `${recorded.size}.html`);
  const { stdout, stderr } = spawnSync(join(home, "bin/carafe"), [command, "-o", file, ...words], {
    env: { ...env, CLASSPATH: scratch },
    encoding: "utf8",
    timeout: 120_000,
  });
  const result = { file, output: stdout + stderr };
  recorded.set(words.join(" "), result);
  return result;
}

/** Takes the options of `carafe inspect` and of `java`, and the main class. */
export const record = (...words: string[]) => runCarafe("inspect", "--source-path", SOURCE_FOLDERS.join(":"), ...words);

/** Runs an example by the command in its first comment. */
export function recordExample(name: string, edit = (command: string) => command): Recorded {
  const command = /carafe inspect (.*)<\/pre>/.exec(readFileSync(`examples/${name}.java`, "utf8"))?.[1] ?? "";
  return record(...edit(command).replace("-cp build/examples ", "").split(" "));
}

export const recordJavac = (...options: string[]) =>
  record(
    "--no-steps",
    ...options,
    "-m",
    "jdk.compiler/com.sun.tools.javac.Main",
    "-d",
    join(scratch, "javac"),
    ...sources,
  );
