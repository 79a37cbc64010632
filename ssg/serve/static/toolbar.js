// The bar in the corner.
import { element, overlay } from "./overlay.js";
import { savePlace } from "./place.js";
import { problems } from "./problems.js";
import { review } from "./review.js";

const GALLERY = new URL("gallery", import.meta.url).pathname;
const FRAME = new URL("frame.html", import.meta.url).pathname;

// Only in a frame do a page's media queries see another width or other colours than the browser's.
function viewMenus() {
  const now = new URLSearchParams(top === window ? "" : top.location.search);
  const menu = (name, label, choices) => {
    const options = Object.entries(choices).map(([value, text]) => new Option(text, value));
    return Object.assign(element("select", { name, ariaLabel: label, onchange }, ...options), {
      value: now.get(name) ?? "",
    });
  };
  const menus = [
    menu("width", "Width", { "": "Wide", phone: "Phone" }),
    menu("scheme", "Light or dark", { "": "System", light: "Light", dark: "Dark" }),
  ];

  function onchange() {
    const view = new URLSearchParams(menus.filter(({ value }) => value).map(({ name, value }) => [name, value]));
    savePlace();
    top.location.replace(view.size ? `${FRAME}?${view}#${location.pathname}` : location.pathname);
  }

  return menus;
}

export function toolbar(chooseTheme) {
  const root = overlay("ssg-preview", top);
  // The bar may stand outside the frame, but its links are for the page.
  root.addEventListener("click", (event) => {
    if (!event.target.matches("a[href]") || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    location.assign(event.target.href);
  });
  const onward = element("a");
  const state = element("span", { hidden: true }, "Server stopped");
  const menu = element("select", { ariaLabel: "Theme", onchange: () => chooseTheme(menu.value) });
  const follow = element("a", { href: `${location.pathname}?end`, hidden: true }, "Latest");
  const boxes = problems();
  const reviewing = review(root);
  const controls = [...boxes.marks, state, menu, ...viewMenus(), reviewing.toggle, follow, onward];
  root.append(
    boxes.panels[0],
    element("div", { className: "corner" }, boxes.panels[1], element("aside", { ariaLabel: "Preview" }, ...controls)),
  );

  return {
    show(news, facts) {
      state.hidden = true;
      menu.disabled = false;
      if ([...menu.options].map((option) => option.value).join() !== news.themes.join()) {
        menu.replaceChildren(...news.themes.map((name) => new Option(name)));
      }
      menu.value = news.theme;
      [onward.href, onward.text] =
        location.pathname === GALLERY || facts.missing ? ["/", "Site"] : [GALLERY, "Gallery"];
      follow.hidden = !facts.growing;
      boxes.show(news);
      reviewing.show(facts);
    },
    offline() {
      state.hidden = false;
      menu.disabled = true;
    },
  };
}
