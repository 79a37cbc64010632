// The review mode's panel: the page's items, what to do about each, and a way back.
import { mark, reveal, unmark } from "./marks.js";
import { addSheet, button, counted, element, kept } from "./overlay.js";
import { picker } from "./picker.js";
import { keepingPlace } from "./place.js";

const HEADINGS = {
  random: "Random-looking strings",
  key: "Secrets that were removed: change them",
  people: "Rows that look like people",
  dump: "Commands whose output may be private",
  file: "Files that may be private",
  image: "Images",
  host: "Hosts and IP addresses",
  name: "Names and handles",
  unshown: "Text that the copy holds and its page does not show",
  removed: "Removed from the text",
};
const HELP = "Point at anything to leave it out. Select text to hide it everywhere.";
const NO_ANSWER = "The server does not answer.";
// The page makes way for the panel, whose sizes are in overlay.css.
const ROOM = `@media screen and (width > 800px) { html { margin-right: 340px !important; } }
  @media screen and (width <= 800px) { html { padding-bottom: 45vh !important; } }
  @media screen and (width < 1700px) { .outline-beside { visibility: hidden; } }`;
const wanted = kept("review", null);
const server = kept("review-server", null);
const visiting = kept("review-visiting", {});
const keyOf = (item) => `${item.kind} ${item.allow || item.words}`;

export function review(root) {
  const toggle = button("Review", () => turn(!wanted.get()), { hidden: true });
  const [heading, list, foot] = [element("h2"), element("div", { className: "items" }), element("footer")];
  const message = element("p", { role: "log" });
  const back = button("Undo", () => act("undo"), { disabled: true });
  const panel = element("section", { className: "review", ariaLabel: "Review", hidden: true });
  panel.append(heading, element("p", {}, HELP), list, element("div", { className: "last" }, back, message), foot);
  const room = (top.ssgRoom ??= addSheet(top.document, top)); // The frame outlives its pages.
  const pick = picker(act);
  const opened = new Set();
  let token;
  let asked = 0;
  let saving = Promise.resolve();
  root.append(panel);
  room.replaceSync("");

  async function ask(change) {
    const url = new URL(`review${location.pathname}`, import.meta.url);
    const headers = { "X-SSG-Token": token };
    // The page's own policy would send no origin.
    const options = change ? { method: "POST", body: JSON.stringify(change), referrerPolicy: "same-origin" } : {};
    try {
      return await (await fetch(url, { headers, ...options })).json();
    } catch {
      return { refusal: NO_ANSWER };
    }
  }

  function say({ words, refusal }) {
    message.textContent = refusal ?? words ?? "";
    message.className = refusal ? "refusal" : "";
  }

  // One at a time, in the order of the clicks. The rebuild that follows brings the new list.
  function act(action, values) {
    saving = saving.then(async () => {
      list.ariaBusy = true;
      say({ words: "Saving…" });
      say(await ask({ action, values }));
      list.ariaBusy = false;
    });
  }

  // Each click goes on to the item's next place, which may be in another part of the transcript.
  function visit(item) {
    const last = visiting.get();
    const at = last.key === keyOf(item) ? (last.at + 1) % item.places.length : 0;
    const [part, id] = item.places[at];
    visiting.set({ key: keyOf(item), at, isOnTheWay: part !== location.pathname });
    if (part === location.pathname) reveal(id, item.quote, { scroll: true });
    else location.assign(part);
    say({ words: `Place ${at + 1} of ${item.places.length}.` });
  }

  function row(item) {
    const number = item.count.toLocaleString("en");
    const words =
      item.kind === "unshown" ? `${number} ${item.words}` : item.words + (item.count > 1 ? ` ×${number}` : "");
    const [action, values] = item.removal ?? [];
    return element(
      "li",
      { className: item.unresolved ? item.seriousness : "" },
      item.places.length
        ? button(words, () => visit(item), { className: "words" })
        : element("span", { className: "words" }, words),
      action &&
        button(action === "cut" ? `Leave out${values.length > 1 ? ` ${values.length}` : ""}` : "Hide", () =>
          act(action, values),
        ),
      item.unresolved && button("Allow", () => act("allow", [item.allow])),
    );
  }

  function draw({ items, file, list: name, isApart, undo }) {
    const left = items.filter((item) => item.unresolved).length;
    heading.textContent = left ? `${counted(left, "thing")} to look at` : "Nothing is left to look at";
    const groups = [...Map.groupBy(items, (item) => item.kind)];
    list.replaceChildren(
      ...groups.flatMap(([kind, group]) => [
        element("h3", {}, HEADINGS[kind] ?? kind),
        element("ul", {}, ...group.map(row)),
      ]),
    );
    if (!left) list.prepend(element("p", {}, "Rules miss things, so read the page too."));
    const where = element("code", {}, name);
    const apart = isApart
      ? ["Hidden strings go to ", where]
      : [button("Keep hidden strings apart", () => act("apart")), " in ", where, ", which Git will ignore."];
    Object.assign(back, { disabled: !undo, title: undo });
    foot.replaceChildren(element("p", {}, "Changes go to ", element("code", {}, file)), element("p", {}, ...apart));
  }

  // The folds to each item open once, so that they stay shut if the reader shuts them.
  function open(items) {
    keepingPlace(() => {
      for (const item of items.filter((item) => item.unresolved && !opened.has(keyOf(item)))) {
        opened.add(keyOf(item));
        reveal(item.places.find(([part]) => part === location.pathname)?.[1], item.quote);
      }
    });
    const { key, at, isOnTheWay } = visiting.get();
    const visited = isOnTheWay && items.find((item) => keyOf(item) === key);
    if (visited) reveal(visited.places[at]?.[1], visited.quote, { scroll: true });
    visiting.set({ key, at });
  }

  async function load() {
    const mine = ++asked;
    const sheet = await ask();
    if (mine !== asked || panel.hidden) return;
    if (message.textContent === NO_ANSWER && sheet.refusal !== NO_ANSWER) say({});
    pick.offer(sheet.things && sheet);
    if (sheet.refusal) {
      heading.textContent = sheet.refusal;
      list.replaceChildren();
      return unmark();
    }
    draw(sheet);
    mark(sheet.items);
    open(sheet.items);
  }

  function turn(isOn) {
    wanted.set(isOn);
    if (panel.hidden === isOn) {
      panel.hidden = !isOn;
      heading.textContent = "Looking…";
      say({});
      keepingPlace(() => room.replaceSync(isOn ? ROOM : ""));
    }
    toggle.ariaPressed = isOn;
    if (isOn) return load();
    pick.offer(null);
    unmark();
  }

  return {
    toggle,
    show(facts) {
      token = facts.token;
      if (facts.review && server.get() !== token) wanted.set(true); // Once for each server that is started so.
      server.set(token ?? null);
      toggle.hidden = !(token && facts.parts);
      if (!toggle.hidden) turn(Boolean(wanted.get()));
    },
  };
}
