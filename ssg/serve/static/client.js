// Keeps a served page up to date. Built pages never have this script.
import { morph } from "./morph.js";
import { isFollowing, keepingPlace, leaveFor, partUrl } from "./place.js";
import { toolbar } from "./toolbar.js";

const DESCRIPTIONS = "meta[name], meta[property]";
const factsOf = (page) => ({ ...page.getElementById("_ssg")?.dataset });
const partsOf = ({ parts }) => parts?.split(" ") ?? [];

let facts = factsOf(document); // What the server said of the page that is shown.
let version = facts.missing ? "" : facts.version; // A missing page may have moved.
let isGone = false;
let socket;
let news;
let updating = false;

// A new stylesheet applies only once it has loaded, so that the page is never bare and moves just once.
async function restyle(styles) {
  for (const old of document.querySelectorAll('link[rel="stylesheet"]')) {
    const url = new URL(old.href);
    if (url.origin !== location.origin) continue;
    url.searchParams.set("v", styles);
    const fresh = Object.assign(old.cloneNode(), { href: url, media: "not all" });
    await new Promise((done) => old.after(Object.assign(fresh, { onload: done, onerror: done })));
    keepingPlace(() => {
      fresh.media = old.media;
      old.remove();
    });
  }
}

function takeOver(page) {
  document.title = page.title;
  for (const old of document.head.querySelectorAll(DESCRIPTIONS)) old.remove();
  document.head.append(...page.head.querySelectorAll(DESCRIPTIONS));
  keepingPlace(() => morph(document.body, page.body), page);
}

async function refetch() {
  const response = await fetch(location.pathname);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const fresh = factsOf(page);
  const parts = partsOf(fresh);
  if (fresh.missing && parts.length) return leaveFor(partUrl(parts));
  isGone = fresh.missing && !facts.missing;
  if (isGone) return;
  if (response.redirected || fresh.head !== facts.head) return leaveFor(location.pathname);
  if (parts.length > partsOf(facts).length && location.pathname === partsOf(facts).at(-1) && isFollowing()) {
    return new Promise(() => location.assign(`${parts.at(-1)}?end`));
  }
  if (fresh.page !== facts.page) takeOver(page);
  if (fresh.styles !== facts.styles) await restyle(fresh.styles);
  facts = fresh;
}

async function update() {
  if (updating) return;
  updating = true;
  try {
    while (version !== news.version) {
      const next = news.version;
      await refetch();
      version = next;
    }
  } catch (fault) {
    console.warn("ssg: could not update the page", fault); // The next message, or reconnecting, tries again.
  }
  updating = false;
  bar.show({ ...news, errors: [...new Set([...news.errors, facts.error].filter(Boolean))], isGone }, facts);
}

function connect() {
  socket = new WebSocket(new URL("socket", import.meta.url).href.replace(/^http/, "ws"));
  socket.onmessage = (event) => {
    news = JSON.parse(event.data);
    update();
  };
  socket.onclose = () => {
    bar.offline();
    setTimeout(connect, 1000);
  };
}

const bar = toolbar((theme) => socket.send(theme));
connect();
