// Marks a review's items in the page. It changes no element, so updates and selections are not disturbed.
import { foldsAround } from "./folds.js";
import { addSheet } from "./overlay.js";

const STYLE = `::highlight(ssg-item) { background: #ffd54a; color: #000; }
  ::highlight(ssg-visited) { background: #ff8a3c; color: #000; }
  ::details-content { transition: none !important; }`; // A place cannot be found while its folds are still opening.
const sheet = addSheet(document, window);

// Each place in an element where `quote` stands, also across the spans of highlighted code.
function rangesOf(element, quote) {
  if (!element || !quote) return [];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  let [index, start] = [0, 0];
  const point = (offset, isEnd) => {
    while (start + nodes[index].length < offset + !isEnd) start += nodes[index++].length;
    return [nodes[index], offset - start];
  };
  const pattern = new RegExp(quote.replace(/[^\w\s]/g, "\\$&"), "gi");
  return [
    ...nodes
      .map((node) => node.data)
      .join("")
      .matchAll(pattern),
  ].map((match) => {
    const range = new Range();
    range.setStart(...point(match.index, false));
    range.setEnd(...point(match.index + match[0].length, true));
    return range;
  });
}

export function mark(items) {
  const highlight = new Highlight();
  const outlined = [];
  for (const { places, quote } of items.filter((item) => item.unresolved || item.quote)) {
    if (!places.length) for (const range of rangesOf(document.body, quote)) highlight.add(range);
    for (const [, id] of places) {
      const ranges = rangesOf(document.getElementById(id), quote);
      for (const range of ranges) highlight.add(range);
      if (!ranges.length) outlined.push(`#${CSS.escape(id)}`);
    }
  }
  CSS.highlights.set("ssg-item", highlight);
  sheet.replaceSync(
    `${STYLE} :is(${outlined}) { outline: 2px solid #e0a800; outline-offset: -2px; border-radius: 4px; }`,
  );
}

export const unmark = () => sheet.replaceSync("");

// Opens the folds to a place, and to the quote within it.
export function reveal(id, quote, { scroll } = {}) {
  const element = document.getElementById(id);
  const ranges = rangesOf(element, quote);
  const target = ranges[0]?.startContainer.parentElement ?? element;
  for (const fold of foldsAround(target)) fold.open = true;
  if (!scroll || !target) return;
  CSS.highlights.set("ssg-visited", new Highlight(...ranges));
  // A long output scrolls within the page.
  const box = () => (ranges[0] ?? target).getBoundingClientRect();
  for (let around = target; around !== document.body; around = around.parentElement) {
    const frame = around.getBoundingClientRect();
    around.scrollBy({
      top: box().top - frame.top - frame.height / 3,
      left: box().right - frame.right + 40,
      behavior: "instant",
    });
  }
  scrollBy({ top: box().top - innerHeight / 4, behavior: "instant" });
}
