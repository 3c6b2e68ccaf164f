// Runs before a page's own scripts, and keeps track of what the page has yet to do.

const later = setTimeout.bind(self);
const stringify = JSON.stringify;
const now = performance.now.bind(performance);
const onFrame = requestAnimationFrame.bind(self);
const onIdle = requestIdleCallback.bind(self);

let openCalls = 0; // counted only where the browser's own events come late
let changes = 0;
new MutationObserver(() => changes++).observe(document, { childList: true, characterData: true, subtree: true });

let leftAt = -Infinity;
self.navigation?.addEventListener("navigate", (event) => {
  if (!event.destination.sameDocument) leftAt = now();
});

// Pending timers, by id. One whose code has already run during this wait is a clock or a poll, and is not waited for.
const timers = new Map();
const fired = new Set();
for (const [set, clear, repeats] of [["setTimeout", "clearTimeout", false], ["setInterval", "clearInterval", true]]) {
  self[set] = new Proxy(self[set], {
    apply(native, _, [code, delay, ...rest]) {
      const id = native(code, delay, ...rest);
      const ms = Number(delay) || 0;
      const name = ms + Function.prototype.toString.call(typeof code === "function" ? code : later).slice(0, 200);
      timers.set(id, { ms, name });
      later(() => {
        if (!timers.has(id)) return;
        if (ms > 100 && fired.size < 1000) fired.add(name);
        if (!repeats) timers.delete(id);
      }, ms);
      return id;
    },
  });
  self[clear] = new Proxy(self[clear], {
    apply(native, _, [id]) {
      timers.delete(id);
      native(id);
    },
  });
}

const visible = (element) =>
  element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) && element.getClientRects().length > 0;

function inView(element) {
  const box = element.getBoundingClientRect();
  return box.width > 1 && box.bottom > 0 && box.top < innerHeight && box.right > 0 && visible(element);
}

// saysLoading reports whether a person would see that more is on its way.
function saysLoading() {
  const signs = '[aria-busy="true"], [role="progressbar"]:not([aria-valuenow]), [class*="spinner" i]';
  if ([...document.querySelectorAll(signs)].some(inView)) return true;
  const words = /^\s*(loading|please wait|fetching|searching|chargement|cargando|carregando|caricamento|wird geladen)([\p{L} ,]{0,30}(…|\.\.\.))?\s*$/iu;
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let seen = 0; seen < 3000 && texts.nextNode(); seen++) {
    const text = texts.currentNode;
    if (text.length < 200 && words.test(text.data) && inView(text.parentElement)) return true;
  }
  return false;
}

// pulse lets the page draw and run out of tasks, and then reports. Timers up to patience ms count as work to come.
async function pulse(patience, newWait) {
  if (newWait) fired.clear();
  const before = changes;
  await new Promise((drawn) => (onFrame(drawn), later(drawn, 200)));
  const idle = await new Promise((idle) => onIdle(idle, { timeout: 200 }));
  const body = document.body;
  const elements = document.getElementsByTagName("*").length;
  const refresh = document.querySelector('meta[http-equiv="refresh" i]')?.content ?? "";
  const text = !body ? 0 : elements < 1000 ? body.innerText.trim().length : elements;
  return {
    arriving: document.readyState === "loading" || now() - leftAt < 1000 || (parseFloat(refresh) <= 10 && text < 1000),
    working: idle.didTimeout,
    busy: changes !== before || document.readyState !== "complete" ||
      [...timers.values()].some((timer) => !fired.has(timer.name) && timer.ms <= patience),
    loading: !body || (text === 0 && shadowHosts(document).length === 0) || saysLoading(),
    calls: openCalls,
    alive: timers.size > 0,
    size: elements + (body?.textContent.length ?? 0),
    text,
  };
}
