// What the steps do inside the page.

const shadowHosts = (root) => [...root.querySelectorAll("*")].filter((element) => element.shadowRoot);

// matches looks in the document, and failing that in its shadow trees and the frames of its own origin.
function matches(selector, root = document) {
  const found = [...root.querySelectorAll(selector)];
  if (found.length > 0) return found;
  const frames = [...root.querySelectorAll("iframe, frame")].map((frame) => frame.contentDocument);
  const inner = [...shadowHosts(root).map((host) => host.shadowRoot), ...frames];
  return inner.flatMap((tree) => (tree ? matches(selector, tree) : []));
}

const enabled = (element) => !element.matches(':disabled, [aria-disabled="true"]');

// usable returns the first match that a person could use. Sites hide the native control behind a styled one.
function usable(selector) {
  const found = matches(selector).filter(enabled);
  return found.find(visible) ?? found.find((element) => element.matches("select, [type=checkbox], [type=radio]"));
}

const exists = (selector) => (matches(selector).length > 0 ? {} : null);

function reveal(selector) {
  const found = matches(selector);
  (found.find(visible) ?? found[0])?.scrollIntoView({ block: "center", behavior: "instant" });
  return found.length > 0 ? {} : null;
}

// aimAt returns the point at which the mouse hits an element. One that no mouse can reach is clicked from here.
function aimAt(element) {
  const opener = element.closest("a[target]") ?? element.form;
  if (opener?.getAttribute("target") === "_blank") opener.removeAttribute("target");
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const box = element.getClientRects()[0];
  if (box && element.ownerDocument === document) {
    const x = Math.floor(box.left + box.width / 2), y = Math.floor(box.top + box.height / 2);
    if (element.contains(element.getRootNode().elementFromPoint(x, y))) return { x, y, mouse: true };
  }
  if (element.click) element.click();
  else element.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  return {};
}

function aim(selector) {
  const element = usable(selector);
  return element ? aimAt(element) : null;
}

const plain = (text) => text.replace(/\s+/g, " ").trim().toLowerCase();

function fill(selector, value) {
  const control = usable(selector);
  if (!control) return null;
  const send = (type) => control.dispatchEvent(new Event(type, { bubbles: true }));
  const press = (type, key) =>
    control.dispatchEvent(new KeyboardEvent(type, { key, keyCode: key === "Enter" ? 13 : 65, bubbles: true, cancelable: true }));
  control.focus();
  if (control.matches("select")) {
    const options = [...control.options];
    const option = options.find((o) => o.value === value) ?? options.find((o) => plain(o.text) === plain(value));
    if (!option) throw new Error(`no option "${value}"; there are: ${options.slice(0, 20).map((o) => o.text).join(", ")}`);
    control.selectedIndex = option.index;
    send("input");
    send("change");
    return {};
  }
  if (control.matches("[type=checkbox], [type=radio]")) {
    if (control.checked === /^(|false|no|off|0)$/i.test(value)) control.click();
    return {};
  }
  if (!control.matches("input, textarea") && !control.isContentEditable) {
    throw new Error(`<${control.localName}> takes no text`);
  }
  const submits = control.matches("input") && value.endsWith("\n");
  const text = submits ? value.slice(0, -1) : value;
  const key = text.at(-1) ?? "Backspace";
  press("keydown", key);
  if (control.select) control.select();
  else control.ownerDocument.getSelection().selectAllChildren(control);
  if (!control.ownerDocument.execCommand(text ? "insertText" : "delete", false, text)) {
    // Dates and the like take no typing. The prototype's setter gets past a framework's own.
    Reflect.set(Object.getPrototypeOf(control), "value", text, control);
    if (text && !control.value) throw new Error(`an input of type ${control.type} does not take "${text}"`);
    send("input");
  }
  press("keyup", key);
  send("change");
  if (submits) {
    if (press("keydown", "Enter") && press("keypress", "Enter")) control.form?.requestSubmit();
    press("keyup", "Enter");
  }
  return {};
}

// evaluate takes an expression, statements, a function to call, or a function's body.
async function evaluate(code) {
  const compiles = (text) => {
    try {
      return (async () => {}).constructor(text);
    } catch (error) {
      if (error.name !== "SyntaxError") throw error;
    }
  };
  const run = compiles(`return (${code.replace(/[;\s]+$/, "")}\n)`) ?? (/\breturn\b|\bawait\b/.test(code) && compiles(code));
  const result = await (run ? run() : (0, eval)(code));
  return typeof result === "function" ? result() : result;
}

function observe(globals, selectors) {
  const present = (selector) => {
    try {
      return document.querySelector(selector) !== null;
    } catch {
      return false;
    }
  };
  const unseen = (element) => {
    const box = element.getBoundingClientRect();
    return !visible(element) || box.right + scrollX < 0 || box.bottom + scrollY < 0;
  };
  return {
    // An element with an id is a property of window too, but an inherited one.
    Globals: globals.filter((name) => Object.hasOwn(self, name)),
    Selectors: selectors.filter(present),
    Scripts: [...document.scripts].map((script) => script.src).filter(Boolean),
    HiddenLinks: [...document.links].filter((link) => link.localName === "a" && unseen(link)).map((link) => link.href),
    VisiblePasswords: [...document.querySelectorAll("input[type=password i]")].flatMap((input, i) => (unseen(input) ? [] : [i])),
    Text: document.body?.innerText ?? "",
  };
}
