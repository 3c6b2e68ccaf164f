// The page as HTML, with what outerHTML leaves out: shadow trees, frames of its own origin, and dropped rows.

// Copies live in a document that loads nothing and runs nothing.
let inertDocument;
const inert = () => (inertDocument ??= document.implementation.createHTMLDocument(""));

function copyInto(parent, node) {
  if (node.localName === "slot" && node.getRootNode().host) {
    node.assignedNodes({ flatten: true }).forEach((assigned) => copyInto(parent, assigned));
    return;
  }
  const copy = parent.appendChild(inert().importNode(node, node.localName === "template"));
  if (node.ownerDocument !== document) {
    for (const link of ["href", "src"]) {
      if (typeof node[link] === "string" && node.hasAttribute(link)) copy.setAttribute(link, node[link]);
    }
  }
  if (node.localName === "iframe" && node.contentDocument?.body?.textContent.trim()) {
    const frame = parent.appendChild(inert().createElement("div"));
    node.contentDocument.body.childNodes.forEach((child) => copyInto(frame, child));
  }
  let children = [...(node.shadowRoot ?? node).childNodes];
  const dropped = droppedRows(node);
  if (dropped.length > 0) {
    copy.append(...dropped.map((row) => row.cloneNode(true)));
    children = [...node.children].sort((a, b) => offset(a) - offset(b)); // recycled rows stand in any order
  }
  children.forEach((child) => copyInto(copy, child));
  const earlier = turnedRows(node), first = earlier && copy.children[earlier.headers];
  earlier?.rows.forEach((row) => copy.insertBefore(row.cloneNode(true), first ?? null));
}

function snapshot(limit) {
  let root = document.documentElement;
  if (remembered.size > 0 || turned.path || self.length > 0 || shadowHosts(document).length > 0) {
    const holder = inert().createElement("div");
    copyInto(holder, root);
    root = holder.firstChild;
  }
  const html = (document.doctype ? "<!DOCTYPE html>" : "") + root.outerHTML;
  return {
    url: location.href,
    html: html.length <= limit ? html : "",
    length: html.length,
    width: Math.max(innerWidth, document.documentElement.scrollWidth),
    height: Math.max(innerHeight, document.documentElement.scrollHeight),
  };
}
