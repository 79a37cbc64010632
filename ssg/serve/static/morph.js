// Makes one element like another with as few changes as it can, so that scroll, focus and selection stay.

export function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  morphChildren(old, fresh);
}

function morphChildren(parent, fresh) {
  const wanted = new Set([...fresh.children].map((child) => child.id));
  const byId = new Map();
  for (const child of [...parent.children]) {
    if (child.id && wanted.has(child.id)) byId.set(child.id, child);
    else if (child.id) child.remove();
  }
  let next = parent.firstChild;
  for (const child of [...fresh.childNodes]) {
    const match = child.id ? byId.get(child.id) : next && !next.id ? next : null;
    if (match?.nodeName !== child.nodeName) {
      parent.insertBefore(child, next);
      continue;
    }
    // What lies before the match goes, rather than the match moving, which would reset its scroll.
    while (next && next !== match) next = drop(next, byId);
    byId.delete(child.id);
    next = match.nextSibling;
    morph(match, child);
  }
  while (next) next = drop(next, byId);
}

function drop(node, byId) {
  const next = node.nextSibling;
  byId.delete(node.id);
  node.remove();
  return next;
}
