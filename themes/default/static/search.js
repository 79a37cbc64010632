// The search page: asks Pagefind, and links each hit to the turn that it is in.
(async () => {
  const [query, count, results, more] = ["_query", "_count", "_results", "_more"].map((id) => document.getElementById(id));
  const BATCH = 10;
  let pagefind;
  let waiting = [];

  try {
    pagefind = await import(new URL("pagefind/pagefind.js", location.href).href);
  } catch {
    count.textContent = "Search works in a built site that is served over HTTP, not in a preview or from a folder.";
    return;
  }

  // Everything from the index goes in as text, never as markup.
  const element = (tag, properties, ...children) => {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  };
  const decoded = (word) => word.replaceAll("&lt;", "<").replaceAll("&gt;", ">");

  function excerpts(page) {
    const raw = page.raw_content ?? page.content;
    const joiner = raw.includes("\u200B") ? "" : " ";
    const words = joiner ? raw.split(/\s+/) : raw.split("\u200B");
    const turns = page.anchors.filter((anchor) => anchor.element === "article");
    const hits = new Set(page.locations);
    const byTurn = new Map();
    for (const at of [...hits].sort((a, b) => a - b)) {
      const place = turns.findLastIndex((turn) => turn.location <= at);
      if (place >= 0 && !byTurn.has(place)) byTurn.set(place, at);
    }
    return [...byTurn].slice(0, 3).map(([place, at]) => {
      const [first, last] = [turns[place].location, turns[place + 1]?.location ?? words.length];
      const [start, end] = [Math.max(first, at - 10), Math.min(last, at + 22)];
      const shown = words
        .slice(start, end)
        .flatMap((word, offset) => [hits.has(start + offset) ? element("mark", {}, decoded(word)) : decoded(word), joiner]);
      const href = `${address(page)}#${turns[place].id}`;
      return element("a", { className: "hit", href }, start > first ? "… " : "", ...shown, end < last ? "…" : "");
    });
  }

  const address = (page) => "./" + page.raw_url.replace(/^\//, "");

  async function showBatch(from) {
    const pages = await Promise.all(from.splice(0, BATCH).map((result) => result.data()));
    if (from !== waiting) return;
    for (const page of pages) {
      const title = element("h2", {}, element("a", { href: address(page) }, page.meta.title ?? page.url));
      results.append(element("li", { className: "entry" }, title, ...excerpts(page)));
    }
    more.hidden = !waiting.length;
  }

  async function search() {
    const text = query.value.trim();
    const found = await pagefind.debouncedSearch(text, {}, 120);
    if (!found) return;
    history.replaceState(null, "", text ? `?q=${encodeURIComponent(text)}` : location.pathname);
    const total = found.results.length;
    count.textContent = text && `${total || "No"} transcript${total === 1 ? "" : "s"} found`;
    results.replaceChildren();
    await showBatch((waiting = found.results));
  }

  query.addEventListener("input", search);
  more.addEventListener("click", () => showBatch(waiting));
  query.value ||= new URLSearchParams(location.search).get("q") ?? "";
  if (query.value) search();
})();
