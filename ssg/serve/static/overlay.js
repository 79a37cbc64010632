// Where the preview draws its own controls: outside the body and in a shadow tree, out of any theme's reach.
// For a page in the frame, that is in the document around it.

const css = await (await fetch(new URL("overlay.css", import.meta.url))).text();

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const button = (label, onclick, properties) => element("button", { onclick, ...properties }, label);
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

// A page's policy allows no <style> of ours, but it allows this.
export function addSheet(target, view, text = "") {
  const sheet = new view.CSSStyleSheet();
  sheet.replaceSync(text);
  target.adoptedStyleSheets = [...target.adoptedStyleSheets, sheet];
  return sheet;
}

export function overlay(name, view) {
  view.document.querySelector(name)?.remove();
  const root = view.document.documentElement
    .appendChild(view.document.createElement(name))
    .attachShadow({ mode: "open" });
  addSheet(root, view, css);
  return root;
}

// A value that this tab keeps from page to page.
export function kept(name, fallback) {
  return {
    get: () => JSON.parse(sessionStorage.getItem(`ssg:${name}`)) ?? fallback,
    set: (value) => sessionStorage.setItem(`ssg:${name}`, JSON.stringify(value)),
  };
}
