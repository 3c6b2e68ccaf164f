// Links and forms work without this script. It adds pointing at a page's copy, and updates without a reload.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// ---- Updating in place

const parse = async reply => new DOMParser().parseFromString(await reply.text(), "text/html");

// swap replaces the parts of the page that differ in a newer copy of it, and keeps the focus.
function swap(fresh, keep) {
  const focused = document.activeElement, home = focused.closest("[data-swap]");
  for (const part of all("[data-swap]")) {
    const next = fresh.getElementById(part.id);
    if (!next || part.id === keep || next.isEqualNode(part)) continue;
    const {scrollLeft, scrollTop} = part.querySelector(".scroll") ?? {};
    part.replaceWith(next);
    next.querySelector(".scroll")?.scrollTo(scrollLeft, scrollTop);
  }
  if (home && !focused.isConnected) {
    (document.getElementById(focused.id) ?? document.getElementById(home.id).querySelector("input, button:not(.unseen), a") ??
      document.querySelector("#fields input"))?.focus({preventScroll: true});
  }
  all(".copy").forEach(tint);
}

function complain(text) {
  const notice = Object.assign(document.createElement("p"), {className: "notice toast bad", textContent: text});
  document.getElementById("alert").replaceChildren(notice);
}

// Steps go out one at a time, since each names fields by their place in the form that the last one left.
let steps = Promise.resolve();

function send(formID, step, part = "") {
  steps = steps.then(async () => {
    const form = document.getElementById(formID), body = new URLSearchParams(new FormData(form));
    body.set("step", step);
    body.set("part", part);
    document.body.ariaBusy = "true";
    try {
      const reply = await fetch(form.action, {method: "POST", body});
      if (reply.redirected && reply.url !== form.action) return location.assign(reply.url);
      const fresh = await parse(reply);
      if (!fresh.getElementById("picks")) return complain(fresh.querySelector("main p")?.textContent ?? "That did not work. Reload the page.");
      // An edit leaves the form alone: the person may be typing in its next box.
      swap(fresh, step === "edit" ? "picks" : "");
      if (reply.ok && formID === "typed") form.reset();
    } catch {
      complain("reweave did not answer. Is it still running?");
    } finally {
      document.body.ariaBusy = "false";
    }
  });
}

document.addEventListener("submit", event => {
  const form = event.target, question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) return event.preventDefault();
  if (!("live" in form.dataset)) return void (document.body.ariaBusy = "true");
  event.preventDefault();
  send(form.id, event.submitter.value);
});
document.addEventListener("change", ({target}) => {
  if (target.form?.id === "fields") send("fields", "edit");
});
addEventListener("pageshow", () => { document.body.ariaBusy = "false"; });

// A page that shows polls keeps itself up to date, and looks more often while one is due.
async function refresh() {
  const seconds = Number(document.querySelector("[data-refresh]")?.dataset.refresh);
  if (!seconds) return;
  await new Promise(resolve => setTimeout(resolve, seconds * 1000));
  const inUse = document.hidden || document.querySelector("details.menu[open]") || !getSelection().isCollapsed;
  const reply = inUse ? null : await fetch(location.href).catch(() => null);
  if (reply?.ok) swap(await parse(reply));
  refresh();
}
refresh();

document.addEventListener("click", ({target}) => {
  all("details.menu[open]").forEach(menu => { menu.open = menu.contains(target) && !target.closest("a"); });
});
document.addEventListener("keydown", event => {
  const menu = document.querySelector("details.menu[open]"), search = document.querySelector("input[type=search]");
  if (event.key === "Escape" && menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  } else if (event.key === "/" && search && !event.target.closest("input, select")) {
    event.preventDefault();
    search.focus();
  }
});

// ---- A page's copy beside its records

const pageOf = copy => copy.querySelector("iframe")?.contentDocument;
const cellsOf = copy => all("td[data-mark]", copy.closest("[data-pair]"));
const elementsOf = new WeakMap();

function elementAt(copy, mark) { return elementsOf.get(copy)?.get(mark); }

// tint gives each value in the copy the colour of its field.
function tint(copy) {
  if (!elementsOf.has(copy)) return;
  all("[data-field]", pageOf(copy)).forEach(element => delete element.dataset.field);
  for (const cell of cellsOf(copy)) elementAt(copy, cell.dataset.mark)?.setAttribute("data-field", cell.dataset.colour);
}

let pointed = [];

function point(...elements) {
  pointed.forEach(element => element.toggleAttribute("data-pointed", elements.includes(element)));
  pointed = elements.filter(Boolean);
  pointed.forEach(element => element.toggleAttribute("data-pointed", true));
}

// reveal scrolls the copy, and not the page around it, to an element.
function reveal(element) {
  const view = element.ownerDocument.defaultView, box = element.getBoundingClientRect();
  const left = box.left < 0 || box.right > view.innerWidth ? box.left - 40 : 0;
  const top = box.top < 0 || box.bottom > view.innerHeight ? box.top - view.innerHeight / 3 : 0;
  view.scrollBy({left, top, behavior: "instant"});
}

function showPlace(cell) {
  const element = elementAt(cell.closest("[data-pair]").querySelector(".copy"), cell.dataset.mark);
  point(cell, element);
  if (element) reveal(element);
}

document.addEventListener("mouseover", ({target}) => {
  const value = target.closest?.("[data-pair] :is(td, .chip)");
  value ? showPlace(value) : point();
});
document.addEventListener("focusin", ({target}) => {
  if (target.matches(".chip")) showPlace(target);
});

const arrows = {ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0]};

document.addEventListener("keydown", event => {
  const rows = event.target.matches("[data-pair] .scroll") && event.target.querySelector("tbody").rows;
  if (!rows || !arrows[event.key]) return;
  event.preventDefault();
  const [down, right] = arrows[event.key], at = event.target.querySelector("[data-pointed]");
  const cell = at ? rows[at.parentElement.sectionRowIndex + down]?.cells[at.cellIndex + right] : rows[0].cells[0];
  if (!cell) return;
  showPlace(cell);
  cell.scrollIntoView({block: "nearest", inline: "nearest"});
});

// valuesIn lists what can be picked with the keys: the elements that show text of their own.
function valuesIn(doc) {
  const hasText = element => [...element.childNodes].some(node => node.nodeType === Node.TEXT_NODE && node.data.trim());
  return all("body [data-n]", doc).filter(element => hasText(element) && element.getClientRects().length);
}

// hearing returns a function that listens in a copy. Its listeners get the element in question, and the event.
function hearing(frame) {
  const doc = frame.contentDocument;
  let hears = false;
  doc.addEventListener("probe", () => { hears = true; });
  doc.dispatchEvent(new Event("probe"));
  if (hears) {
    for (const change of ["focus", "blur", "mouseup"]) doc.defaultView.addEventListener(change, () => frame.classList.toggle("focused", change === "focus"));
    return (type, listener) => doc.addEventListener(type, event => listener(event.target, event));
  }
  // Safari runs no listener in a frame without scripts, not even ours. The frame's holder takes the events instead.
  const holder = Object.assign(frame.parentElement, {tabIndex: 0, role: "group", ariaLabel: frame.title});
  frame.inert = true;
  const scroll = (left, top) => doc.defaultView.scrollBy({left, top, behavior: "instant"});
  holder.addEventListener("wheel", event => {
    event.preventDefault();
    scroll(event.deltaX, event.deltaY);
  });
  holder.addEventListener("pointermove", event => event.buttons && scroll(-event.movementX, -event.movementY));
  holder.classList.add("covering");
  return (type, listener) => holder.addEventListener(type, event => listener(doc.elementFromPoint(event.offsetX ?? 0, event.offsetY ?? 0) ?? doc.body, event));
}

function listenForPicks(doc, on) {
  doc.documentElement.setAttribute("data-pickable", "");
  on("click", target => {
    const selection = doc.getSelection(), part = selection.toString().trim();
    const holder = part ? selection.getRangeAt(0).commonAncestorContainer : target;
    const element = (holder.closest ? holder : holder.parentElement).closest("body [data-n]");
    selection.removeAllRanges();
    if (element) send("fields", "point:" + element.dataset.n, part);
  });
  let values, at;
  on("keydown", (_, event) => {
    if (event.key === "Enter" && at) return send("fields", "point:" + at.dataset.n);
    if (!arrows[event.key]) return;
    event.preventDefault();
    values ??= valuesIn(doc);
    const [down, right] = arrows[event.key], first = values.find(value => value.closest("[data-field]")) ?? values[0];
    at = at ? values[values.indexOf(at) + down + right] ?? at : first;
    if (!at) return;
    point(at);
    reveal(at);
    document.getElementById("pointed").textContent = at.textContent.slice(0, 200);
  });
}

function attach(copy) {
  const doc = pageOf(copy);
  if (!doc || doc.URL === "about:blank" || doc.readyState !== "complete" || elementsOf.has(copy)) return;
  elementsOf.set(copy, new Map(all("[data-n]", doc).map(element => [element.dataset.n, element])));
  tint(copy);
  const first = doc.querySelector("[data-field]"), pickable = "pickable" in copy.dataset, on = hearing(copy.querySelector("iframe"));
  if (first) reveal(first);
  on("mousemove", target => {
    const value = target.closest("[data-field]");
    const cell = value && copy.closest("[data-pair]").querySelector(`td[data-mark="${value.dataset.n}"]`);
    point(pickable ? target.closest("body [data-n]") : value, cell);
  });
  if (pickable) listenForPicks(doc, on);
  copy.dataset.ready = "";
}

for (const copy of all(".copy")) {
  copy.querySelector("iframe")?.addEventListener("load", () => attach(copy));
  attach(copy);
}
