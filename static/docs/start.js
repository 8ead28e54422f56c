/** Starts Swagger UI on the API's schema. */

/** @type {(options: object) => void} */
const showDocs = Reflect.get(window, "SwaggerUIBundle");

const schema = await (await fetch("openapi.json")).json();
// Only the browser knows the path prefix that a proxy put in front of the server.
const servers = [{ url: new URL(".", location.href).href }];

showDocs({
  spec: { ...schema, servers },
  dom_id: "#docs",
  deepLinking: true,
  tryItOutEnabled: true,
  defaultModelsExpandDepth: 0,
  validatorUrl: null,
});
