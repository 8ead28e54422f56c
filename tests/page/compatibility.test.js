import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const skip = !existsSync(join(ROOT, "node_modules/css-tree")) && "needs `npm ci`";

// Each line, and what the check must say of it. Null is a line that it must let pass.
const SAMPLES = {
  "sample.css": [
    ["a { color: light-dark(#fff, #000); }", /light-dark is not in Safari 16.4/],
    [":root { --ink: light-dark(#fff, #000); }", /light-dark/],
    ["a { color: rgb(from red r g b); }", /relative_syntax/],
    ["a { user-select: none; }", /user-select is not in Safari 16.4/],
    ["a { -webkit-user-select: none; user-select: none; }", null],
    ["a { text-wrap: balance; }", /text-wrap/],
    ["a { & b { color: red; } }", /nesting/],
    ["a:popover-open { color: red; }", /popover-open/],
    ["@starting-style { a { opacity: 0; } }", /starting-style/],
    ["@media (scripting: none) { a { opacity: 0; } }", /scripting/],
    ["a { width: 2rcap; }", /rcap/],
    ["a { width: round(2.5px, 1px); }", /round is not in Chrome 111/],
    ["a:has(b) { height: 100dvh; color: color-mix(in srgb, red, blue); }", null],
  ],
  "sample.js": [
    ['document.createElement("canvas").getContext("2d")?.reset();', /Context2D.reset/],
    ['document.createElement("form").reset();', null],
    ["document.body.checkVisibility();", /Element.checkVisibility/],
    ["document.body.focus({ focusVisible: true });", /focusVisible/],
    ['document.body.addEventListener("scrollend", () => {});', /scrollend/],
    ['document.querySelector(":popover-open");', /popover-open/],
    ['document.fonts.addEventListener("loadingdone", () => {});', /loadingdone/],
    ["requestIdleCallback(() => {});", /requestIdleCallback/],
    ['URL.canParse("a");', /canParse/],
    ["Object.groupBy([], () => 1);", /Object.groupBy/],
    ["new Set().union(new Set());", /Set.union/],
    ["[].values().map(() => 1);", /Iterator.map/],
    ["[2, 1].toSorted().at(-1);", null],
    ["crypto.randomUUID();", /plain http/],
    ['el("div", { popover: true });', /popover/],
    ['el("search");', /elements.search/],
    ["// compatibility: a reason.", null],
    ["document.body.checkVisibility();", null],
    ["/[\\p{L}--a]/v;", /syntax/],
  ],
  "too-old.js": [["const a = 1;", /syntax/]],
};

test("the compatibility check names each line that is too new, and no other", { skip }, (t) => {
  const folder = mkdtempSync(join(tmpdir(), "compatibility-"));
  t.after(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, "static"));
  const compilerOptions = { allowJs: true, noEmit: true, lib: ["esnext", "dom"] };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  for (const [name, lines] of Object.entries(SAMPLES)) {
    writeFileSync(join(folder, "static", name), lines.map(([code]) => code).join("\n"));
  }
  const check = join(ROOT, "scripts/compatibility/check.js");
  const { status, stderr } = spawnSync(process.execPath, [check, folder], { encoding: "utf8" });
  assert.equal(status, 1);
  for (const [name, lines] of Object.entries(SAMPLES)) {
    for (const [k, [code, expected]] of lines.entries()) {
      const said = stderr.split("\n").filter((line) => line.includes(`${name}:${k + 1}:`));
      assert.match(said.join("\n"), expected ?? /^$/, `${code}\n${stderr}`);
    }
  }
});

test("the message to old browsers names the versions that are checked", { skip }, async () => {
  const { OLDEST } = await import("../../scripts/compatibility/support.js");
  const message = readFileSync(join(ROOT, "static/too-old.js"), "utf8");
  const { safari, safari_ios, firefox, chrome } = OLDEST;
  for (const name of [
    `Safari ${safari}`,
    `iOS ${safari_ios}`,
    `Firefox ${firefox}`,
    `Edge ${chrome}`,
  ]) {
    assert.ok(message.includes(name), name);
  }
});
