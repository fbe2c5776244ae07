// Bundles the editor, and gathers the licence of every package that went into it.
import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const STATIC = "../workbench/ui/static";

const { metafile } = await build({
  entryPoints: ["src/index.js"],
  outfile: `${STATIC}/editor.min.js`,
  banner: { js: "/* Built from editor/. Includes CodeMirror: see editor.LICENSE.txt. */" },
  bundle: true,
  minify: true,
  format: "esm",
  metafile: true,
});

const folders = Object.keys(metafile.inputs).flatMap((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []);
const notices = [...new Set(folders)].sort().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  return `${name} ${version}\n\n${readFileSync(`${folder}/LICENSE`, "utf8").trim()}\n`;
});
writeFileSync(`${STATIC}/editor.LICENSE.txt`, notices.join(`\n${"-".repeat(80)}\n\n`));
