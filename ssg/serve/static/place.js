// The reader's place: the folds that they opened or closed, and where they have scrolled to.

const FOLLOW_WITHIN = 32; // px from the end of a live window
const SAVED = `ssg:${location.pathname}`;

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
let served = states(document);
const chosen = new Map();

// A fold is the reader's once it differs from what was served, whether by a click, a link or find-in-page.
function noteChoices() {
  for (const [key, fold] of folds(document)) {
    if (chosen.has(key) || fold.open !== served.get(key) || touched.has(fold)) chosen.set(key, fold.open);
  }
}

const touched = new WeakSet();
addEventListener("click", ({ target }) => target.closest?.("summary") && touched.add(target.closest("details")));

function applyChoices(page, known) {
  const fresh = folds(page);
  for (const [key, open] of chosen) {
    if (fresh.has(key)) fresh.get(key).open = open;
    // A call that the reader opened may since have been gathered into a run or a group, which then opens too.
    let fold = open && (fresh.get(key) ?? page.getElementById(key))?.parentElement.closest("details");
    for (; fold && !known.has(fold.id) && fold.id; fold = fold.parentElement.closest("details")) {
      fold.open = true;
      chosen.set(fold.id, true);
    }
  }
}

// Runs `change`, which makes the document like `page`.
export function keepingPlace(page, change) {
  noteChoices();
  const known = served;
  served = states(page);
  applyChoices(page, known);
  // A live window's scrollTop is 0 at its end, and negative above it.
  const windows = [...document.querySelectorAll(".live-window")].map((box) => [box, box.scrollTop, box.scrollHeight]);
  change();
  for (const [box, top, height] of windows) box.scrollTop = top >= -FOLLOW_WITHIN ? 0 : top - (box.scrollHeight - height);
}

export function reloadKeepingPlace() {
  noteChoices();
  sessionStorage.setItem(SAVED, JSON.stringify({ chosen: [...chosen], top: scrollY }));
  location.reload();
}

const saved = JSON.parse(sessionStorage.getItem(SAVED));
if (saved) {
  sessionStorage.removeItem(SAVED);
  for (const [key, open] of saved.chosen) chosen.set(key, open);
  applyChoices(document, served);
  scrollTo(0, saved.top);
}
