// Errors stand over the page and warnings by the bar. Each box can be hidden, and a mark in the bar brings it back.
import { button, counted, element, kept } from "./overlay.js";

const WARN_AFTER = 1000; // ms. A line that an agent has half written is soon whole.

function box(role, noun) {
  const hidden = kept(`hidden-${noun}s`, []);
  const panel = element("div", { role, className: `problems ${noun}`, hidden: true });
  const mark = button("", () => hide(!panel.hidden), { className: noun, hidden: true });
  let lines = [];
  let shown;

  function hide(isHidden) {
    hidden.set(isHidden ? lines : []);
    panel.hidden = isHidden;
    mark.ariaExpanded = !isHidden;
  }

  function show(now, label, ...heading) {
    if (shown === (shown = now.join("\n"))) return;
    lines = now;
    mark.hidden = !lines.length;
    mark.textContent = label;
    panel.replaceChildren(
      button("Hide", () => hide(true)),
      ...heading,
      ...lines.map((line) => element("pre", {}, line)),
    );
    hide(lines.every((line) => hidden.get().includes(line)));
  }

  return { panel, mark, show };
}

export function problems() {
  const [error, warning] = [box("alert", "error"), box("status", "warning")];
  let [latest, lasting] = [[], []];

  function warn() {
    const lines = latest.filter((line) => lasting.includes(line));
    warning.show(lines, counted(lines.length, "warning"));
  }

  return {
    panels: [error.panel, warning.panel],
    marks: [error.mark, warning.mark],
    show({ errors, warnings, isGone }) {
      const gone = isGone ? ["This page is no longer in the site: its log was deleted, emptied or held back."] : [];
      const heading = isGone
        ? element("a", { href: "/" }, "Go to the index")
        : element("strong", {}, "Not up to date. The next good save clears this.");
      error.show([...gone, ...errors], "Not up to date", heading);
      latest = warnings;
      warn();
      setTimeout(() => {
        lasting = warnings;
        warn();
      }, WARN_AFTER);
    },
  };
}
