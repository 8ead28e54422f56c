/** Checks a value, which may come from a damaged link, by the JSON Schema keywords that we use. */

/** @typedef {Record<string, any>} Schema */

/** @param {unknown} value */
export const isObject = (value) =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** @type {Record<string, (value: any) => boolean>} */
const TYPES = {
  array: Array.isArray,
  boolean: (value) => typeof value === "boolean",
  integer: Number.isInteger,
  null: (value) => value === null,
  number: Number.isFinite,
  object: isObject,
  string: (value) => typeof value === "string",
};

/** @type {Record<string, (value: any[]) => boolean>} */
const FORMATS = {
  increasing: ([low, high]) => low < high,
  "equal-lengths": (columns) =>
    columns.every(({ values }) => values.length === columns[0].values.length),
};

/** @param {any} value @param {Schema} schema @param {Schema} root */
function hasProperties(value, { properties = {}, additionalProperties = {} }, root) {
  return Object.entries(value).every(([name, inner]) => {
    const schema = Object.hasOwn(properties, name) ? properties[name] : additionalProperties;
    return schema && conforms(inner, schema, root);
  });
}

/** @param {string} reference Such as "#/$defs/point". @param {Schema} root */
const resolve = (reference, root) =>
  reference
    .split("/")
    .slice(1)
    .reduce((schema, key) => schema[key], root);

/** @param {any} value @param {Schema} schema @param {Schema} root @returns {boolean} */
export function conforms(value, schema, root = schema) {
  if (value === null && schema.default === null) return true;
  const { $ref, type, anyOf, items, required, format } = schema;
  const isA = (/** @type {string} */ name) => TYPES[name](value);
  if ($ref && !conforms(value, resolve($ref, root), root)) return false;
  if (type && !(Array.isArray(type) ? type.some(isA) : isA(type))) return false;
  if (schema.enum && !schema.enum.includes(value)) return false;
  if (anyOf && !anyOf.some((/** @type {Schema} */ one) => conforms(value, one, root))) return false;
  if (typeof value === "number") return !(value < schema.minimum || value > schema.maximum);
  if (Array.isArray(value)) {
    if (value.length < schema.minItems || value.length > schema.maxItems) return false;
    if (items && !value.every((item) => conforms(item, items, root))) return false;
    return !format || FORMATS[format](value);
  }
  if (!isObject(value)) return true;
  if (required?.some((/** @type {string} */ name) => value[name] == null)) return false;
  return !("additionalProperties" in schema) || hasProperties(value, schema, root);
}
