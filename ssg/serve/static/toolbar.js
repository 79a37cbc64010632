// The theme menu and the error panel. They stand outside the body and in a shadow tree, out of any theme's reach.

const STYLE = `
  :host { all: initial; color-scheme: dark; font: 13px/1.5 system-ui, sans-serif; }
  aside { position: fixed; z-index: 2147483647; right: 12px; bottom: 12px; display: flex; align-items: center; gap: 10px;
    padding: 5px 12px; border-radius: 20px; background: #23262f; color: #e8eaf0; box-shadow: 0 2px 10px #0005; }
  select { min-height: 24px; border: 0; background: #23262f; color: inherit; font: inherit; }
  a { color: #b4c3ff; }
  [role=alert] { position: fixed; z-index: 2147483647; inset: 12px 12px auto; max-width: 860px; max-height: 50vh; margin: auto;
    padding: 14px 18px; overflow: auto; border-left: 4px solid #ff7b76; border-radius: 8px; background: #2b1a1d; color: #ffe9e8;
    box-shadow: 0 6px 30px #0007; }
  pre { margin: 8px 0 0; font: 13px/1.5 ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere; }
  button { float: right; padding: 2px 10px; border: 1px solid #ff7b76; border-radius: 6px; background: none; color: inherit; font: inherit; cursor: pointer; }
  :focus-visible { outline: 3px solid #b4c3ff; }
  @media print { aside, [role=alert] { display: none; } }
`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function toolbar(chooseTheme) {
  const host = document.documentElement.appendChild(document.createElement("ssg-preview"));
  const root = host.attachShadow({ mode: "open" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLE);
  root.adoptedStyleSheets = [sheet];

  const gallery = new URL("gallery", import.meta.url).pathname;
  const [href, label] = location.pathname === gallery ? ["/", "Site"] : [gallery, "Gallery"];
  const state = element("span", {}, "Preview");
  const menu = element("select", { ariaLabel: "Theme", onchange: () => chooseTheme(menu.value) });
  const panel = element("div", { role: "alert", hidden: true });
  root.append(panel, element("aside", { ariaLabel: "Preview" }, state, menu, element("a", { href }, label)));
  let shown = "";

  return {
    show({ errors, theme, themes }) {
      state.textContent = "Preview";
      menu.disabled = false;
      if ([...menu.options].map((option) => option.value).join() !== themes.join()) {
        menu.replaceChildren(...themes.map((name) => new Option(name)));
      }
      menu.value = theme;
      if (shown === (shown = errors.join("\n"))) return;
      panel.hidden = !errors.length;
      panel.replaceChildren(
        element("button", { onclick: () => (panel.hidden = true) }, "Hide"),
        element("strong", {}, "Not up to date. The next good save clears this."),
        ...errors.map((error) => element("pre", {}, error)),
      );
    },
    offline() {
      state.textContent = "Server stopped";
      menu.disabled = true;
    },
  };
}
