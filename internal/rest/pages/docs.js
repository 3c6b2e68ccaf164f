// Shows the OpenAPI document, with a form to try each operation. Replies go into the page as text alone.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function typeOf(schema) {
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" or ");
  const type = [schema.type ?? "any"].flat().filter((name) => name !== "null").join(" or ");
  return type === "array" && schema.items ? `list of ${typeOf(schema.items)}` : type;
}

function rowsOf(schema, prefix = "") {
  return Object.entries(schema.properties ?? {}).flatMap(([name, property]) => [
    element("tr", {},
      element("td", {}, element("code", {}, prefix + name), schema.required?.includes(name) ? " (required)" : ""),
      element("td", {}, element("small", {}, typeOf(property))),
      element("td", {}, property.description ?? "", property.enum?.join(", ") ?? "")),
    ...(prefix ? [] : rowsOf(property.items ?? property, `${name}.`)),
  ]);
}

function keysOf(title, schema) {
  if (!schema?.properties) return schema?.description ?? "";
  return element("details", {}, element("summary", {}, title), element("table", {}, ...rowsOf(schema)));
}

const shellWord = (text) => `'${text.replaceAll("'", "'\\''")}'`;

async function send(method, path, operation, form, output) {
  const query = new URLSearchParams();
  for (const { name, in: place } of operation.parameters ?? []) {
    const value = form.elements[name].value;
    if (place === "path") path = path.replace(`{${name}}`, encodeURIComponent(value));
    else if (value) query.set(name, value);
  }
  const address = location.origin + path + (query.size ? `?${query}` : "");
  const body = form.querySelector("textarea")?.value;
  const key = document.getElementById("key").value.trim();
  const command = `curl -X ${method} ${shellWord(address)} -H "X-API-Key: $ENDPOINT_API_KEY"` + (body ? ` -d ${shellWord(body)}` : "");
  output.replaceChildren(element("pre", {}, command));

  const start = performance.now();
  const reply = await fetch(address, { method, body, headers: { "Content-Type": "application/json", ...(key && { "X-API-Key": key }) } });
  const type = reply.headers.get("Content-Type") ?? "";
  let shown;
  if (type.startsWith("application/json")) {
    shown = element("pre", {}, JSON.stringify(await reply.json(), null, 2));
  } else {
    const file = URL.createObjectURL(await reply.blob());
    shown = type.startsWith("image/") ? element("img", { src: file, alt: "The screenshot" }) : element("a", { href: file, download: "" }, "Save the file");
  }
  output.append(element("h3", {}, `${reply.status} in ${Math.round(performance.now() - start)} ms`), shown);
}

function formOf(method, path, operation) {
  const request = operation.requestBody?.content["application/json"];
  const output = element("output");
  const button = element("button", {}, "Send");
  const form = element("form", {},
    ...(operation.parameters ?? []).map(({ name, required, schema }) =>
      element("label", {}, element("code", {}, name), element("input", { name, required }), " ", element("small", {}, schema.description ?? ""))),
    request ? element("textarea", { rows: 8, ariaLabel: "Request body", spellcheck: false, value: JSON.stringify(request.example ?? {}, null, 2) }) : "",
    button, output);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    button.disabled = true;
    await send(method, path, operation, form, output).catch((error) => output.append(element("pre", {}, String(error))));
    button.disabled = false;
  });
  return form;
}

function sectionOf({ method, path, operation }) {
  const success = operation.responses[200] ?? operation.responses[202];
  return element("details", { className: "operation", id: operation.operationId, open: location.hash === `#${operation.operationId}` },
    element("summary", {}, element("b", {}, method), element("code", {}, path), element("span", {}, operation.operationId)),
    element("p", {}, operation.description),
    keysOf("Keys of the request", operation.requestBody?.content["application/json"].schema),
    keysOf("Keys of the reply", success.content["application/json"]?.schema),
    formOf(method, path, operation));
}

const { paths } = await (await fetch("/openapi.json")).json();
const all = Object.entries(paths)
  .flatMap(([path, methods]) => Object.entries(methods).map(([method, operation]) => ({ method: method.toUpperCase(), path, operation })))
  .sort((a, b) => a.operation["x-order"] - b.operation["x-order"]);
for (const [tag, group] of Map.groupBy(all, ({ operation }) => operation.tags[0])) {
  document.querySelector("main").append(element("h2", {}, tag), ...group.map(sectionOf));
}
