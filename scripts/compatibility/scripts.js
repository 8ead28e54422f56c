/**
 * What a script uses that a supported browser lacks. It asks TypeScript for types, since only they
 * tell a canvas's `reset` from a form's. A linter without them sees globals alone.
 */

import { parse } from "acorn";
import * as ast from "typescript/ast";
import { entryAt, faultsOf } from "./support.js";

/** Safari 16.4 parses all of this edition, and none of what later ones added. */
const EDITION = 2023;

/** From TypeScript's name for an interface to the data's. @param {string} name */
const listedAs = (name) =>
  name
    .replace(/^Readonly|Constructor$/g, "")
    .replace(/^IteratorObject$/, "Iterator")
    .replace(/^(Big)?(Int|Uint|Float)\d+(Clamped)?Array$/, "TypedArray");

/** The names of a type and of all that it extends. @returns {string[]} */
function lineage(checker, type) {
  if (type.isUnionType() || type.isIntersectionType()) {
    return type.getTypes().flatMap((part) => lineage(checker, part));
  }
  const symbol = checker.getApparentType(type).getSymbol();
  if (!symbol) return [];
  const declared = checker.getDeclaredTypeOfSymbol(symbol);
  const bases = declared.isClassOrInterface() ? checker.getBaseTypes(declared) : [];
  return [symbol.name, ...bases.flatMap((base) => lineage(checker, base))];
}

/** @param {string[]} owners @param {string} member */
const memberPath = (owners, member) =>
  owners
    .flatMap((owner) => [
      `api.${owner}.${member}`,
      `api.${owner}.${member}_static`,
      `javascript.builtins.${owner}.${member}`,
      `javascript.builtins.${listedAs(owner)}.${member}`,
      `javascript.builtins.Intl.${listedAs(owner)}.${member}`,
    ])
    .find(entryAt);

/** @param {string} name */
const globalPath = (name) =>
  [`api.Window.${name}`, `api.${name}`, `javascript.builtins.${name}`].find(entryAt);

const keysOf = (node) =>
  node && ast.isObjectLiteralExpression(node)
    ? node.properties.flatMap(({ name }) => (name?.text ? [name] : []))
    : [];

/** Each use of the platform in a file, as a node and its path in the data. */
class Uses {
  found = [];
  needingHttps = [];
  #lineages = new Map();

  constructor(checker, file) {
    this.checker = checker;
    const names = [];
    const visit = (node) => {
      if (ast.isIdentifier(node)) names.push(node);
      else if (ast.isCallExpression(node)) this.#call(node);
      else if (typeof node.text === "string" && node !== file) this.#selectors(node);
      node.forEachChild(visit);
    };
    visit(file);
    for (const [k, symbol] of checker.getSymbolAtLocation(names).entries()) {
      if (ast.isTypeReferenceNode(names[k].parent)) continue;
      if (symbol?.declarations.some(({ path }) => /\/lib\.[\w.]+\.d\.ts$/.test(path))) {
        this.#name(names[k], symbol);
      }
    }
  }

  #owners(node) {
    const type = this.checker.getTypeAtLocation(node);
    if (!this.#lineages.has(type.id)) this.#lineages.set(type.id, lineage(this.checker, type));
    return this.#lineages.get(type.id);
  }

  #name(node, symbol) {
    const { parent, text } = node;
    const member = ast.isPropertyAccessExpression(parent) && parent.name === node;
    const used = member ? parent : node;
    // `URL.canParse` is a member of a type with no name.
    const owners = member && [...this.#owners(parent.expression), parent.expression.text ?? ""];
    const path = owners ? memberPath(owners, text) : globalPath(text);
    if (path) this.found.push([node, path]);
    if (path && used.parent.expression === used) {
      for (const key of (used.parent.arguments ?? []).flatMap(keysOf)) {
        this.found.push([key, `${path}.options_${key.text}_parameter`]);
      }
    }
    if (path && /only in secure contexts/.test(symbol.getDocumentationComment(this.checker))) {
      this.needingHttps.push([node, path]);
    }
  }

  #call({ expression, arguments: [first, second] }) {
    if (!first || !ast.isStringLiteral(first)) return;
    if (expression.name?.text === "addEventListener") {
      const path = memberPath(this.#owners(expression.expression), `${first.text}_event`);
      if (path) this.found.push([first, path]);
    }
    if (expression.text !== "el") return;
    const element = `html.elements.${first.text}`;
    this.found.push([first, element]);
    for (const key of keysOf(second)) {
      const path = key.text.startsWith("on")
        ? memberPath(["HTMLElement", "Element"], `${key.text.slice(2)}_event`)
        : [`${element}.${key.text}`, `html.global_attributes.${key.text}`].find(entryAt);
      if (path) this.found.push([key, path]);
    }
  }

  /** One unknown pseudo-class makes `querySelector` throw. */
  #selectors(node) {
    for (const [, name] of node.text.matchAll(/:([a-z-]+)/g)) {
      this.found.push([node, `css.selectors.${name}`]);
    }
  }
}

/** @param {string} text @param {boolean} forAnyBrowser */
export function syntaxFaults(text, forAnyBrowser) {
  try {
    parse(
      text,
      forAnyBrowser ? { ecmaVersion: 5 } : { ecmaVersion: EDITION, sourceType: "module" },
    );
    return [];
  } catch (error) {
    return [{ line: error.loc.line, message: `the syntax is too new: ${error.message}` }];
  }
}

/** @param {import("typescript/sync").Project} project @param {string} name */
export function platformFaults({ program, checker }, name) {
  const file = program.getSourceFile(name);
  const lineOf = (node) => file.getLineAndCharacterOfPosition(node.getStart()).line + 1;
  const { found, needingHttps } = new Uses(checker, file);
  return [
    ...found.flatMap(([node, path]) => faultsOf(lineOf(node), path)),
    ...needingHttps.map(([node, path]) => ({
      line: lineOf(node),
      message: `${path} is missing over plain http`,
    })),
  ];
}
