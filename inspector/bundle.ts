// bundle OUTPUT: makes the one file that `carafe inspect` fills with a recording. Run it in this folder.
import { buildSync } from "esbuild";
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";

function bundle(entry: string) {
  const built = buildSync({
    entryPoints: [entry],
    bundle: true,
    format: "esm",
    minify: true,
    write: false,
    metafile: true,
  });
  return { text: built.outputFiles.map(file => file.text).join(""), inputs: Object.keys(built.metafile.inputs) };
}

const { text: script, inputs } = bundle("src/main.tsx");
const { text: style } = bundle("src/styles/index.css");

// Each page that a user hands on is a copy of the libraries, whose licences ask for their notices.
const libraries = new Set(inputs.flatMap(path => /(?<=^node_modules\/)(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
const licences = [...libraries].map(name => `${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}`);

const digest = (text: string) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

// Only this script and this style may run, nothing may be fetched, and no string may be parsed as markup.
const policy = [
  "default-src 'none'",
  `script-src ${digest(script)}`,
  `style-src ${digest(style)}`,
  "base-uri 'none'",
  "form-action 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join("; ");

writeFileSync(
  process.argv[2] ?? "inspector.html",
  `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Carafe inspector</title>
<style>${style}</style>
<body>
<div id="page"><p class="opening">Opening the recording…</p><noscript>This page needs JavaScript.</noscript></div>
<!--RECORDING-->
<script type="module">${script}</script>
<script type="text/plain" id="licences">
${licences.join("\n")}</script>
</body>
</html>
`,
);
