/** What a style sheet uses that a supported browser lacks. */

import { parse, property, walk } from "css-tree";
import { data, faultsOf } from "./support.js";

/** The data files a function under its type, as in css.types.color.light-dark. The shallowest wins. */
const functionPaths = new Map();
const queue = [["css.types", data.css.types]];
for (const [path, node] of queue) {
  for (const name of Object.keys(node).filter((name) => name !== "__compat")) {
    if (!functionPaths.has(name)) functionPaths.set(name, `${path}.${name}`);
    queue.push([`${path}.${name}`, node[name]]);
  }
}

/** The prefixes under which a block also declares a property. */
const prefixesIn = (block, name) =>
  (block?.children.toArray() ?? [])
    .filter((node) => node.type === "Declaration" && property(node.property).basename === name)
    .map((node) => property(node.property).vendor);

/** @returns {string[]} The paths in the data of what one node uses. */
function featuresOf(node, { atrule, rule, declaration }) {
  const owner = rule ? "css.properties" : `css.at-rules.${atrule?.name}`;
  switch (node.type) {
    case "Atrule":
      return [`css.at-rules.${node.name}`, ...(rule ? ["css.selectors.nesting"] : [])];
    case "Rule":
      return rule ? ["css.selectors.nesting"] : [];
    case "Feature":
      return [`css.at-rules.${node.kind}.${node.name}`];
    case "FeatureFunction":
      return [`css.at-rules.${node.kind}.${node.feature}_queries_for_custom_properties`];
    case "PseudoClassSelector":
    case "PseudoElementSelector":
      return [`css.selectors.${node.name}`];
    case "Declaration":
      return [`${owner}.${node.property}`];
    case "Identifier":
      return declaration ? [`${owner}.${declaration.property}.${node.name}`] : [];
    case "Function": {
      const path = functionPaths.get(node.name) ?? `${owner}.${declaration?.property}.${node.name}`;
      return node.children.first?.name === "from" ? [`${path}.relative_syntax`] : [path];
    }
    case "Dimension":
      return [`css.types.length.${node.unit}`];
    default:
      return [];
  }
}

/** @param {string} text */
export function styleFaults(text) {
  const faults = [];
  const onParseError = ({ line, message }) => faults.push({ line, message });
  walk(parse(text, { positions: true, parseCustomProperty: true, onParseError }), function (node) {
    const prefixes = node.type === "Declaration" ? prefixesIn(this.block, node.property) : [];
    for (const path of featuresOf(node, this)) {
      faults.push(...faultsOf(node.loc.start.line, path, prefixes));
    }
  });
  return faults;
}
