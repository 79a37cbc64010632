// The reader's place: what they have in view, through updates and reloads, or else the end that they follow.
import { carryOver, choices, choose, letGo } from "./folds.js";

const FOLLOW_WITHIN = 32; // px from the end of the page or of a live window
const SAVED = "ssg:place";
const root = document.documentElement;

const liveWindow = () => document.querySelector(".live-window");
const topOf = (element) => element.getBoundingClientRect().top;
const isAtEnd = () => root.scrollHeight - innerHeight - scrollY <= FOLLOW_WITHIN;
const toEnd = () => scrollTo({ top: root.scrollHeight, behavior: "instant" });
// A live window's scrollTop is 0 at its end, and negative above it.
const isScrolledBack = () => liveWindow()?.scrollTop < -FOLLOW_WITHIN;
const isAtLiveEnd = () => (liveWindow() ? !isScrolledBack() : isAtEnd());

export const isFollowing = () => Boolean(document.querySelector(".transcript")) && isAtEnd() && !isScrolledBack();

function isInView(element, top = 0, bottom = innerHeight) {
  const box = element.getBoundingClientRect();
  return box.height > 0 && box.bottom > top && box.top < bottom && element.checkVisibility();
}

// The first element that starts in view, or else the innermost one that fills it.
function firstInView(parent, top, bottom) {
  let around = parent;
  for (const child of parent.children) {
    if (!isInView(child, top, bottom) || /fixed|sticky/.test(getComputedStyle(child).position)) continue;
    const found = topOf(child) >= top - 1 || child.matches(".live-window") ? child : firstInView(child, top, bottom);
    if (topOf(found) >= top - 1) return found;
    around = found;
  }
  return around;
}

// Ways to find an element again, the most exact first: its path from an id, then each id around it.
function marksOf(element) {
  const path = [];
  const top = topOf(element);
  for (; !element.id && element !== document.body; element = element.parentElement) {
    path.unshift([...element.parentElement.children].indexOf(element));
  }
  const marks = [{ id: element.id, path, top }];
  for (; element?.id; element = element.parentElement.closest("[id]")) {
    marks.push({ id: element.id, path: [], top: topOf(element) });
  }
  return marks;
}

function returnTo(marks) {
  for (const { id, path, top } of marks) {
    const element = path.reduce(
      (parent, index) => parent?.children[index],
      id ? document.getElementById(id) : document.body,
    );
    if (!element?.checkVisibility()) continue;
    const scroller = element.parentElement.closest(".live-window") ?? window;
    return scroller.scrollBy({ top: topOf(element) - top, behavior: "instant" });
  }
}

const pageMarks = () => (scrollY ? marksOf(firstInView(document.body, 0, innerHeight)) : []);

// The ids of what must stay open in `page`, as the reader has left the live turn's end to read it.
function stepsBeingRead(page) {
  const box = liveWindow();
  if (isAtLiveEnd()) return [];
  // A turn that is over folds, unless the reader is still at its window.
  if (box && !page.getElementById(box.id) && !box.matches(":hover, :focus-within")) return [];
  const steps = [...(box ?? document).querySelectorAll("[data-live] [id]:not(details:not([open]))")];
  // In a window, one that folded out of view would leave too little to scroll.
  return steps.filter((step) => (box ? step.checkVisibility() : isInView(step))).map((step) => step.id);
}

// Runs `change`, which restyles the document or makes it like `page`.
export function keepingPlace(change, page) {
  const follows = isFollowing() && (page || scrollY > 0);
  const outer = pageMarks();
  const { top, bottom } = liveWindow()?.getBoundingClientRect() ?? {};
  const inner = isScrolledBack() ? marksOf(firstInView(liveWindow(), top, bottom)) : null;
  const isWindowInView = inner && isInView(liveWindow());
  if (page) carryOver(page, stepsBeingRead(page));
  change();
  if (follows) toEnd();
  else returnTo(outer);
  if (!inner) liveWindow()?.scrollTo(0, 0);
  else if (liveWindow() || isWindowInView) returnTo(inner);
}

addEventListener("scroll", () => isAtLiveEnd() && letGo(), true);

// Of the parts of a transcript that has moved or shrunk, the one nearest to this one.
export const partUrl = (parts) => parts[(location.pathname.match(/~(\d+)\.html$/)?.[1] ?? 1) - 1] ?? parts.at(-1);

// For the next page that this tab loads.
export function savePlace() {
  const switches = [...document.querySelectorAll("input[id]:checked")].map((input) => input.id);
  const place = { chosen: choices(), switches, marks: pageMarks(), follows: scrollY > 0 && isFollowing() };
  sessionStorage.setItem(SAVED, JSON.stringify(place));
}

// Never resolves, since nothing more should happen on this page.
export function leaveFor(path) {
  savePlace();
  history.scrollRestoration = "manual";
  return new Promise(() => (path === location.pathname ? location.reload() : location.replace(path)));
}

function arrive() {
  const saved = JSON.parse(sessionStorage.getItem(SAVED));
  const follows = saved?.follows || location.search === "?end";
  if (!saved && !follows) return;
  sessionStorage.removeItem(SAVED);
  if (location.search === "?end") history.replaceState(null, "", location.pathname);
  choose(saved?.chosen ?? []);
  for (const id of saved?.switches ?? []) Object.assign(document.getElementById(id) ?? {}, { checked: true });
  const go = () => (follows ? toEnd() : returnTo(saved.marks));
  go();
  // Images and fonts may still move it.
  addEventListener("load", () => {
    go();
    history.scrollRestoration = "auto";
  });
}

arrive();
