// The search page. Pagefind finds and ranks the transcripts; this script finds the best passages of each.
(() => {
  const [query, count, results, more] = ["_query", "_count", "_results", "_more"].map((id) => document.getElementById(id));
  const [BATCH, HITS, BEFORE, LENGTH, PAUSE] = [10, 3, 60, 200, 120];
  const FILTERS = ["Verdict", "Agent", "Model", "Project", "Author", "Tag"];
  // Scripts without spaces, which the index holds in pairs of characters (ssg/group/searched.py).
  const UNSPACED = /([\u0e00-\u0e7f\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3\u{20000}-\u{3ffff}]+)/u;
  const NO_HTTP = "Search works in a site that is served over HTTP, not from a folder.";
  const NOT_LOADED = "The search index failed to load, in whole or in part. Reload the page to try again.";

  // Everything from the index goes in as text, never as markup.
  const element = (tag, properties, ...children) => {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  };
  const bare = (word) => word.toLowerCase().normalize("NFKD").replace(/[^\p{L}\p{N}_\p{Extended_Pictographic}]/gu, "").normalize();

  // Asking Pagefind.

  let opened;
  let failed = false;
  // Pagefind searches on without a part that it could not load, and tells only the console.
  const logError = console.error;
  console.error = (...said) => {
    failed ||= String(said[0]).startsWith("Failed to load");
    logError(...said);
  };

  async function open() {
    const module = await import(new URL("pagefind/pagefind.js", location.href).href);
    const pagefind = module.createInstance({ noWorker: true });
    showFilters(await pagefind.filters(), (await pagefind.search(null)).results.length);
    return pagefind;
  }

  // A term has `keys` for the index and, if it can stand inside a longer word, a `literal` to look for in the text.
  function termsOf(text) {
    const pieces = text.split(/\s+/).flatMap((word) => word.split(UNSPACED));
    return pieces.filter(bare).map((piece) => {
      const literal = piece.toLowerCase().replace(/^[^\p{L}\p{N}_]+|[^\p{L}\p{N}\p{M}_]+$/gu, "");
      if (!UNSPACED.test(piece)) return { keys: [bare(piece)], literal: bare(piece) === literal ? "" : literal };
      const letters = [...piece];
      return { keys: letters.length > 1 ? letters.slice(1).map((letter, at) => letters[at] + letter) : letters, literal };
    });
  }

  // For a word that it lacks, Pagefind offers the longest that starts it: "a" for "aardvark". Those are no hits.
  async function lookUp(pagefind, key) {
    const found = (await pagefind.search(key)).results;
    if (!found.length || (await pagefind.search(`"${key}"`)).results.length) return found;
    const page = await found[0].data();
    const words = page.content.split(/\s+/);
    const seen = [...found[0].words.map((at) => words[at] ?? ""), ...Object.values(page.meta)];
    return seen.some((word) => bare(word).includes(bare(key))) ? found : [];
  }

  // Transcripts with the words in a row come first. Only those count if the query is quoted, or a command with options.
  async function find(pagefind, text, filters) {
    const terms = termsOf(text);
    if (!terms.length) return { terms, found: text ? [] : (await pagefind.search(null, { filters })).results };
    for (const term of terms) {
      const found = await Promise.all(term.keys.map((key) => lookUp(pagefind, key)));
      if (found.some((each) => !each.length)) return { terms, found: [] };
      term.places = new Map(found[0].map((result) => [result.id, result.words]));
    }
    const keys = terms.flatMap((term) => term.keys).join(" ");
    const loose = (await pagefind.search(keys, { filters })).results;
    if (terms.some((term) => term.keys.length > 1)) return { terms, found: loose };
    const exact = new Set((await pagefind.search(`"${keys}"`, { filters })).results.map((result) => result.id));
    const strict = /^["“].+["”]$/.test(text) || (exact.size && /\s--?\w/.test(text));
    const others = strict ? [] : loose.filter((result) => !exact.has(result.id));
    return { terms, found: [...loose.filter((result) => exact.has(result.id)), ...others] };
  }

  // Finding the passages (ssg/rendering/search.py says how a transcript is laid out).

  const address = (page, part = "1") => `.${page.raw_url}`.replace(/(?=\.html$)/, part === "1" ? "" : `~${part}`);

  function* passagesOf(page) {
    const words = page.content.split(/\s+/);
    let part = "1";
    for (const [index, { element, id, location }] of page.anchors.entries()) {
      if (element === "hr") part = id;
      if (element !== "article" && element !== "header") continue;
      const href = address(page, part) + (element === "article" ? `#${id}` : "");
      yield { href, first: location, words: words.slice(location, page.anchors[index + 1]?.location) };
    }
  }

  // Where the terms stand in a passage, by character. `places` has each term's places in the transcript, by word.
  function marksIn({ first, words }, terms, places) {
    const [marks, lower] = [[], words.join(" ").toLowerCase()];
    for (const [term, { literal }] of terms.entries()) {
      const before = marks.length;
      for (let at = literal ? lower.indexOf(literal) : -1; at >= 0; at = lower.indexOf(literal, at + literal.length)) {
        marks.push({ term, start: at, end: at + literal.length });
      }
      if (marks.length > before || UNSPACED.test(literal)) continue;
      let start = 0;
      for (const [index, word] of words.entries()) {
        if (places[term].has(first + index)) marks.push({ term, start, end: start + word.length });
        start += word.length + 1;
      }
    }
    return marks.sort((a, b) => a.start - b.start);
  }

  // The shortest stretch that has all the terms that the passage has, and how much else stands between them.
  function closest(marks) {
    const [held, latest] = [new Set(marks.map((mark) => mark.term)).size, new Map()];
    let best = { held, gap: Infinity };
    for (const mark of marks) {
      const stretch = [...latest.set(mark.term, mark).values()];
      const start = Math.min(...stretch.map((each) => each.start));
      const gap = mark.end - start - stretch.reduce((sum, each) => sum + each.end - each.start, 0);
      if (latest.size === held && gap < best.gap) best = { held, gap, start };
    }
    return best;
  }

  function excerpt({ href, words, marks, start: at }) {
    const text = words.join(" ");
    const [after, until] = [text.indexOf(" ", at - BEFORE) + 1, text.indexOf(" ", at + LENGTH)];
    const start = at <= BEFORE ? 0 : after > 0 && after <= at ? after : at - BEFORE;
    const end = Math.min(until < 0 ? text.length : until, at + LENGTH + BEFORE);
    const shown = [start ? "… " : ""];
    let done = start;
    for (const mark of marks.filter((mark) => mark.end <= end)) {
      if (mark.start < done) continue;
      shown.push(text.slice(done, mark.start), element("mark", {}, text.slice(mark.start, (done = mark.end))));
    }
    return element("a", { className: "hit", href, dir: "auto" }, ...shown, text.slice(done, end), end < text.length ? " …" : "");
  }

  function hits(page, id, terms) {
    const places = terms.map((term) => new Set(term.places.get(id)));
    const marked = [...passagesOf(page)].map((passage) => ({ ...passage, marks: marksIn(passage, terms, places) }));
    const ranked = marked.filter(({ marks }) => marks.length).map((passage) => ({ ...passage, ...closest(passage.marks) }));
    ranked.sort((a, b) => b.held - a.held || a.gap - b.gap);
    const texts = new Set();
    const isNew = ({ words }) => texts.size < texts.add(words.join(" ")).size;
    return ranked.filter((passage) => passage.held === ranked[0].held && isNew(passage)).slice(0, HITS).map(excerpt);
  }

  // The page.

  const filters = element("div", { className: "filters" });
  const asked = new URLSearchParams(location.search);
  const chosen = () => [...filters.children].filter((select) => select.value);
  let current;

  function showFilters(all, total) {
    if (filters.children.length) return;
    for (const name of FILTERS) {
      const values = Object.keys(all[name] ?? {}).sort((a, b) => a.localeCompare(b));
      if (values.every((value) => all[name][value] === total)) continue;
      const options = values.map((value) => new Option(value, value, false, value === asked.get(name.toLowerCase())));
      filters.append(element("select", { name, ariaLabel: name }, new Option(`${name}: any`, ""), ...options));
    }
  }

  async function entry(result, terms) {
    const page = await result.data();
    const title = element("h2", { dir: "auto" }, element("a", { href: address(page) }, page.meta.title ?? page.url));
    const facts = [...["Verdict", "Agent", "Project"].flatMap((name) => page.filters[name] ?? []), page.meta.date];
    const about = element("ul", { className: "facts" }, ...facts.filter(Boolean).map((fact) => element("li", {}, fact)));
    return element("li", { className: "entry" }, title, about, ...hits(page, result.id, terms));
  }

  const nextEntries = ({ found, terms }) => Promise.all(found.splice(0, BATCH).map((result) => entry(result, terms)));

  async function search(own) {
    const pagefind = await (opened ??= open());
    const [text, narrowed] = [query.value.trim(), chosen().map((select) => [select.name, select.value])];
    const pairs = [["q", text], ...narrowed].filter(([, value]) => value).map(([name, value]) => [name.toLowerCase(), value]);
    Object.assign(own, pairs.length ? await find(pagefind, text, Object.fromEntries(narrowed)) : { found: [] });
    const total = own.found.length;
    const entries = await nextEntries(own);
    if (own !== current) return;
    history.replaceState(null, "", pairs.length ? `?${new URLSearchParams(pairs)}` : location.pathname);
    count.textContent = pairs.length ? `${total || "No"} transcript${total === 1 ? "" : "s"} found` : "";
    results.replaceChildren(...entries);
  }

  async function showMore(own) {
    const entries = await nextEntries(own);
    if (own === current) results.append(...entries);
  }

  // After a failure the index is opened afresh, since the site may have been built again meanwhile.
  async function attempt(step, own) {
    await step(own).catch(() => (failed = true));
    if (own !== current) return;
    more.hidden = failed || !own.found?.length;
    if (!failed) return;
    count.textContent = location.protocol === "file:" ? NO_HTTP : NOT_LOADED;
    results.replaceChildren();
    [opened, failed] = [undefined, false];
  }

  function soon() {
    const own = (current = {});
    setTimeout(() => own === current && attempt(search, own), PAUSE);
  }

  count.before(filters);
  query.addEventListener("input", soon);
  filters.addEventListener("change", soon);
  more.addEventListener("click", () => attempt(showMore, current));
  query.value ||= asked.get("q") ?? "";
  attempt(search, (current = {}));
})();
