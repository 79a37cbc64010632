// Which folds are open: as the page is served, unless the reader chose otherwise or is reading in one.

// Each fold by its id, or else by its place under the nearest element that has one.
function folds(page) {
  const found = new Map();
  const counts = new Map();
  for (const fold of page.querySelectorAll("details")) {
    const owner = fold.closest("[id]")?.id ?? "";
    if (!fold.id) counts.set(owner, (counts.get(owner) ?? 0) + 1);
    found.set(fold.id || `${owner} ${counts.get(owner)}`, fold);
  }
  return found;
}

const states = (page) => new Map([...folds(page)].map(([key, fold]) => [key, fold.open]));
const chosen = new Map();
const held = new Set(); // Folds that stay open only while the reader is away from a live turn's end.
const touched = new WeakSet();
let served = states(document);

addEventListener("click", ({ target }) => target.closest?.("summary") && touched.add(target.closest("details")));

export function* foldsAround(element) {
  for (let fold = element?.closest("details"); fold; fold = fold.parentElement.closest("details")) yield fold;
}

// A fold is the reader's once it differs from what was served, whether by a click, a link or find-in-page.
export function choices() {
  for (const [key, fold] of folds(document)) {
    const differs = fold.open !== served.get(key) && !held.has(key);
    if (chosen.has(key) || differs || touched.has(fold)) chosen.set(key, fold.open);
  }
  return [...chosen];
}

export function choose(earlier, page = document, known = served) {
  const fresh = folds(page);
  for (const [key, open] of earlier) {
    chosen.set(key, open);
    if (fresh.has(key)) fresh.get(key).open = open;
    // A call that the reader opened may since have been gathered into a run or a group, which then opens too.
    for (const fold of foldsAround(open ? (fresh.get(key) ?? page.getElementById(key))?.parentElement : null)) {
      if (known.has(fold.id) || !fold.id) break;
      fold.open = true;
      chosen.set(fold.id, true);
    }
  }
}

// Sets the folds of `page`, which is about to replace this one. What has one of the ids in `reading` stays in sight.
export function carryOver(page, reading) {
  const [earlier, known] = [choices(), served];
  served = states(page);
  choose(earlier, page, known);
  held.clear();
  for (const id of reading) {
    for (const fold of foldsAround(page.getElementById(id))) {
      if (fold.open || chosen.has(fold.id)) continue;
      fold.open = true;
      // Once the turn is over there is no end to return to.
      if (fold.closest("[data-live]")) held.add(fold.id);
      else chosen.set(fold.id, true);
    }
  }
}

export function letGo() {
  if (!held.size) return;
  choices();
  for (const id of held) if (!chosen.has(id)) document.getElementById(id)?.removeAttribute("open");
  held.clear();
}
