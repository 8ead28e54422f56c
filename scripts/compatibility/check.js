/**
 * Fails if the page uses what a supported browser lacks. It checks static/ in the folder given, or
 * in this one. A comment with "compatibility:" and a reason excuses the next line.
 */

import { readdirSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { API } from "typescript/sync";
import { platformFaults, syntaxFaults } from "./scripts.js";
import { styleFaults } from "./styles.js";

const root = resolve(process.argv[2] ?? ".");
const config = join(root, "tsconfig.json");
const api = new API({ cwd: root });
const project = api.createSnapshot({ openProjects: [config] }).getConfiguredProject(config);

const names = readdirSync(join(root, "static"), { recursive: true });
for (const name of names.filter((name) => /\.(js|css)$/.test(name)).sort()) {
  const path = join(root, "static", name);
  const text = readFileSync(path, "utf8");
  const faults = name.endsWith(".css")
    ? styleFaults(text)
    : [...syntaxFaults(text, basename(name) === "too-old.js"), ...platformFaults(project, path)];
  const lines = text.split("\n");
  for (const { line, message } of faults) {
    if (/compatibility: \S/.test(lines[line - 2] ?? "")) continue;
    console.error(`${join("static", name)}:${line}: ${message}`);
    process.exitCode = 1;
  }
}
api.close();
