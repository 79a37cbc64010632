// Keeps a served page up to date. Built pages never have this script.
import { morph } from "./morph.js";
import { keepingPlace, reloadKeepingPlace } from "./place.js";
import { toolbar } from "./toolbar.js";

const stamp = document.getElementById("_ssg").dataset;
const policy = (page) => page.querySelector('meta[http-equiv="Content-Security-Policy" i]')?.content;
const bar = toolbar((theme) => socket.send(theme));
let { version, styles, error } = stamp;
let socket;
let news;
let updating = false;

function restyle() {
  for (const old of document.querySelectorAll('link[rel="stylesheet"]:not([data-leaving])')) {
    const fresh = old.cloneNode();
    const url = new URL(old.href);
    if (url.origin !== location.origin) continue;
    url.searchParams.set("v", styles);
    fresh.href = url;
    old.dataset.leaving = "";
    fresh.onload = fresh.onerror = () => old.remove(); // Only then, so that the page is never bare.
    old.after(fresh);
  }
}

async function refetch() {
  const response = await fetch(location.pathname);
  if (response.status === 404 && document.querySelector("main:not(.not-found)")) {
    error = "This page is no longer in the site: its log was renamed, deleted or emptied.";
    return;
  }
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const sheets = (of) => new Set([...of.querySelectorAll('link[rel="stylesheet"]')].map((link) => link.href.split("?")[0])).size;
  // A browser keeps the policy that a page came with.
  if (response.redirected || policy(page) !== policy(document) || sheets(page) !== sheets(document)) return reloadKeepingPlace();
  error = page.getElementById("_ssg")?.dataset.error;
  document.title = page.title;
  keepingPlace(page, () => morph(document.body, page.body));
}

async function update() {
  if (updating) return;
  updating = true;
  try {
    while (version !== news.version) {
      const next = news;
      await refetch();
      version = next.version;
      if (styles !== next.styles) {
        styles = next.styles;
        restyle();
      }
    }
  } catch (fault) {
    console.warn("ssg: could not update the page", fault); // The next message, or reconnecting, tries again.
  }
  updating = false;
  bar.show({ ...news, errors: [...new Set([...news.errors, error].filter(Boolean))] });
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

connect();
