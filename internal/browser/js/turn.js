// The rows that a "next" control swaps for others.

let beforePress;
// The way to the list from the body, by child positions, and the rows of each page that it has shown, by their text.
const turned = { path: null, pages: new Map() };

const follow = (root, path) => path.reduce((element, i) => element?.children[i], root);

// swapped finds the element that has lost the most text to a press, not counting its largest child: that is the
// list, rather than a row of it or something around it.
function swapped(was, is, path) {
  if (was.textContent === is?.textContent) return { score: 0 };
  const held = new Set([...(is?.children ?? [])].map((row) => row.textContent));
  const gone = [...was.children].filter((row) => !held.has(row.textContent));
  const sizes = gone.map((row) => row.textContent.trim().length).sort((a, b) => b - a).slice(1);
  const alike = gone.filter((row) => row.localName === gone[0].localName).length > was.childElementCount / 2;
  let best = { path, score: alike ? sizes.reduce((sum, size) => sum + size, 0) : 0 };
  [...was.children].forEach((child, i) => {
    const inner = gone.includes(child) ? swapped(child, is?.children[i], [...path, i]) : best;
    if (inner.score > best.score) best = inner;
  });
  return best;
}

// keepTurnedPage keeps the rows that the last press took away. It reports false if they have no place to go back to.
function keepTurnedPage() {
  if (!beforePress) return true;
  if (!turned.path) {
    const texts = (root) => [...root.querySelectorAll("body *:not(:has(*), script, style)")].map((leaf) => leaf.textContent);
    const before = new Set(texts(beforePress)), after = new Set(texts(document.body));
    const lost = before.difference(after).size, gained = after.difference(before).size;
    const drops = [...remembered.keys()].some((list) => droppedRows(list).length > 0);
    if (drops || lost < 4 || lost < gained / 2 || gained < 2) return true;
    turned.path = swapped(beforePress, document.body, []).path;
  }
  const was = turned.path && follow(beforePress, turned.path), is = turned.path && follow(document.body, turned.path);
  if (!was || was.localName !== is?.localName) return false;
  if (was.textContent !== is.textContent) turned.pages.set(was.textContent, [...was.children]);
  return true;
}

// turnedRows returns the rows of the pages that a list showed before this one, without the headers that each repeats.
function turnedRows(list) {
  if (!turned.path || list !== follow(document.body, turned.path)) return null;
  const earlier = [...turned.pages].filter(([text]) => text !== list.textContent).map(([, rows]) => rows);
  const onEvery = (row, i) => earlier.every((rows) => rows[i]?.textContent === row.textContent);
  const headers = [...list.children].findIndex((row, i) => !onEvery(row, i));
  return { headers: Math.max(headers, 0), rows: earlier.flatMap((rows) => rows.slice(Math.max(headers, 0))) };
}
