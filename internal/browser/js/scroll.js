// Scrolling, "load more", and the rows that a list drops when they leave the window.

const scrolls = (element) =>
  element.scrollHeight > element.clientHeight + 20 && /auto|scroll/.test(getComputedStyle(element).overflowY);

// scrollers returns the page, and the largest box within it that scrolls by itself.
let pane;
function scrollers() {
  if (!pane?.isConnected) {
    const area = (element) => element.clientWidth * element.clientHeight;
    pane = [...document.querySelectorAll("body, div, main, section, article, ul, ol, tbody")]
      .filter((element) => element.clientHeight >= 150 && element !== document.scrollingElement && scrolls(element))
      .sort((a, b) => area(b) - area(a))[0];
  }
  return [document.scrollingElement, pane].filter(Boolean);
}

function move(element, distance) {
  const from = element.scrollTop;
  element.scrollBy({ top: distance, behavior: "instant" });
  return Math.abs(element.scrollTop - from) >= 1;
}

function scrollPage(percent) {
  scrollers().some((element) => move(element, (innerHeight * percent) / 100));
  return {};
}

// scrollOn goes down by most of a window, so that nothing is passed over unseen. It reports false at the end.
function scrollOn() {
  rememberRows();
  return scrollers().filter((element) => move(element, Math.min(element.clientHeight, innerHeight) * 0.9)).length > 0;
}

// Rows by list, and then by their distance from the top of what scrolls: a row that changes in place is one row.
const remembered = new Map();
const touched = new Set();
let touches;

function offset(row) {
  const inPane = pane?.contains(row) ? pane.scrollTop - pane.getBoundingClientRect().top - scrollY : 0;
  return Math.round(row.getBoundingClientRect().top + scrollY + inPane);
}

function rememberRows() {
  if (!touches) {
    document.querySelectorAll("body *").forEach((element) => touched.add(element));
    touches = new MutationObserver((records) => {
      for (const record of records) {
        for (let node = record.target; node && !touched.has(node); node = node.parentNode) touched.add(node);
      }
    });
    touches.observe(document.body, { childList: true, characterData: true, subtree: true });
  }
  scrollers();
  for (const list of touched) {
    // A list that keeps hundreds of rows is not one that drops them.
    if (!(list.childElementCount >= 3 && list.childElementCount <= 300) || !list.isConnected) continue;
    const rows = remembered.get(list) ?? remembered.set(list, new Map()).get(list);
    const shown = [...list.children].filter((row) => row.offsetHeight > 0 && row.offsetHeight < innerHeight && row.textContent.trim());
    const byOffset = Map.groupBy(shown, offset);
    const top = Math.min(...byOffset.keys());
    for (const at of rows.keys()) if (at >= top - 2) rows.delete(at);
    for (const [at, line] of byOffset) rows.set(at, line.map((row) => inert().importNode(row, true)));
  }
  touched.clear();
}

// droppedRows returns the rows that stood above the first that a list still holds.
function droppedRows(list) {
  const rows = remembered.get(list);
  if (!rows) return [];
  const live = [...list.children].filter((row) => row.textContent.trim());
  const top = Math.min(...live.map(offset));
  const held = new Set(live.map((row) => row.textContent));
  const dropped = [...rows].filter(([at]) => at < top - 2).sort(([a], [b]) => a - b).flatMap(([, line]) => line);
  return live.length > 0 ? dropped.filter((row) => !held.has(row.textContent)) : [];
}

const moreWords = /^\W*((load|show|see|view) (\d+ )?more( [\p{L}]+)?|more results|mehr (laden|anzeigen)|(voir|afficher|charger) plus|(ver|cargar|mostrar) más|(ver|carregar) mais|carica altri|meer laden)[\W\d]*$/iu;

// aimAtMore aims at the control with this text or selector. Given none, it takes the page's one "load more" button.
function aimAtMore(name) {
  const label = (control) => plain(control.innerText || control.value || control.ariaLabel || "");
  const ready = (control) => enabled(control) && visible(control) && !control.closest(".disabled");
  const controls = matches('button, a, [role="button"], input[type="button"], input[type="submit"]').filter(ready);
  let found;
  if (name) {
    found = controls.filter((control) => [label(control), plain(control.ariaLabel ?? control.title)].includes(plain(name)));
    try {
      if (found.length === 0) found = matches(name).filter(ready);
    } catch {} // the name is a text, and no selector
    if (found.length === 0) found = controls.filter((control) => label(control).includes(plain(name)));
  } else {
    const leaves = (control) => control.matches('a[href]:not([href^="#"], [href^="javascript:"])');
    found = controls.filter((control) => moreWords.test(label(control)) && !leaves(control));
    if (found.length > 1) return null; // one for each row
  }
  if (found.length === 0) return null;
  beforePress = inert().importNode(document.body, true);
  return aimAt(found.at(-1));
}

// extent is how much the page holds, and how far it goes.
function extent() {
  const lost = !keepTurnedPage();
  const height = scrollers().reduce((sum, element) => sum + element.scrollHeight, 0);
  return { elements: document.getElementsByTagName("*").length, height, pages: turned.pages.size, born: performance.timeOrigin, lost };
}
