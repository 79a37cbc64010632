// The button that floats by what the reader points at, to leave it out, or by what they select, to hide it.
import { button, element, overlay } from "./overlay.js";

export function picker(act) {
  const outline = element("div", { className: "picked", hidden: true });
  const offer = button("", () => choose(), {
    className: "offer",
    hidden: true,
    onmousedown: (event) => event.preventDefault(),
  });
  overlay("ssg-picker", window).append(outline, offer);
  let sheet; // What can be left out. None while the mode is off.
  let choice;

  function choose() {
    act(choice.action, choice.values);
    getSelection().removeAllRanges();
    show(null);
  }

  function show(next) {
    choice = next;
    const box = choice?.target.getBoundingClientRect();
    offer.hidden = !box?.height || box.bottom < 0 || box.top > innerHeight;
    outline.hidden = offer.hidden || choice.action !== "cut";
    if (offer.hidden) return;
    offer.textContent = choice.label;
    Object.assign(outline.style, {
      top: `${box.top}px`,
      left: `${box.left}px`,
      width: `${box.width}px`,
      height: `${box.height}px`,
    });
    // It overlaps a thing's edge, so that the pointer crosses no other thing on its way.
    const top = choice.action === "cut" ? box.top - offer.offsetHeight / 2 : box.bottom + 6;
    offer.style.top = `${Math.max(4, Math.min(top, innerHeight - 36))}px`;
    offer.style.left = `${Math.max(4, Math.min(box.right, innerWidth - 4) - offer.offsetWidth)}px`;
  }

  function thingAt(start) {
    const cut = (target, noun, values) => ({ target, label: `Leave out this ${noun}`, action: "cut", values });
    const image = start.matches("img") && sheet.images[start.src.match(/(\w+)\.\w+$/)?.[1]];
    if (image) return cut(start, "image", image);
    let target = start.closest(".cut") ? null : start.closest("[id]");
    while (target && !Object.hasOwn(sheet.things, target.id)) target = target.parentElement.closest("[id]");
    return target && cut(target, sheet.things[target.id], [target.id]);
  }

  function point({ target }) {
    if (sheet && document.body.contains(target) && getSelection().isCollapsed) show(thingAt(target));
  }

  function select() {
    const text = getSelection().toString().trim();
    if (sheet && text && document.body.contains(getSelection().anchorNode)) {
      const label = `Hide “${text.length > 30 ? `${text.slice(0, 29)}…` : text}” everywhere`;
      show({ target: getSelection().getRangeAt(0), label, action: "strings", values: [text] });
    } else if (choice?.action === "strings") show(null);
  }

  addEventListener("pointerover", point);
  addEventListener("focusin", point);
  addEventListener("keydown", ({ key }) => {
    if (key !== "Delete" && key !== "Backspace") return;
    show(choice); // It may have left the view since it was offered.
    if (!offer.hidden) choose();
  });
  document.addEventListener("selectionchange", select);
  for (const name of ["scroll", "toggle", "transitionend"]) addEventListener(name, () => choice && show(choice), true);

  return {
    offer(next) {
      sheet = next;
      show(sheet && choice);
    },
  };
}
