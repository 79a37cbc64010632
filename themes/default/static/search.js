// The search page. Pagefind finds the transcripts that have a query's words, and ranks them. It knows no punctuation, so
// this script keeps those that have a command, path or name as it was typed, and finds the best passages of each.
(() => {
  const [query, count, results, more] = ["_query", "_count", "_results", "_more"].map((id) => document.getElementById(id));
  const [BATCH, READ_AT_ONCE, HITS, BEFORE, LENGTH, PAUSE] = [10, 200, 3, 60, 200, 120];
  const FILTERS = ["Verdict", "Agent", "Model", "Project", "Author", "Tag"];
  // ssg/rendering/search.py makes the index's keys by the same two patterns, and says how a transcript is laid out.
  const UNSPACED = /([\u0e00-\u0e7f\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3\u{20000}-\u{3ffff}]+)/u;
  const PIECE = /[^ -/:-@[-`{-~\u2010-\u205e\u2190-\u21ff\u3001-\u303f\u30fb\uff01-\uff0f\uff1a-\uff20]+/g;
  const HASH = /^(?=.*\d)(?=.*[a-f])[\da-f]{7,64}$/i;
  const COMMAND = /\s(--?\w|[&|<>]|\d>)/;
  const NO_HTTP = "Search works in a site that is served over HTTP, not from a folder.";
  const NOT_LOADED = "The search index failed to load, in whole or in part. Reload the page to try again.";

  // Everything from the index goes in as text, never as markup.
  const element = (tag, properties, ...children) => {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  };
  const bare = (word) => word.toLowerCase().normalize("NFKD").replace(/[^\p{L}\p{N}\p{Extended_Pictographic}]/gu, "").normalize();
  const pairs = (items) => (items.length > 1 ? items.slice(1).map((item, at) => items[at] + item) : items);

  // Reading the query.

  // The text as typed, in any letter case: `main.h` is not in `domain.h`, nor in `main.html` if it must be `whole`.
  function literal(text, whole) {
    const start = /^[a-z\d]/i.test(text) ? "(?<![a-z\\d])" : "";
    const end = whole && /[a-z\d]$/i.test(text) ? "(?![a-z\\d])" : "";
    return new RegExp(start + text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/['’]/g, "['’]") + end, "gi");
  }

  // A term has `keys` for the index. Unless it is a plain word, it has a `pattern` that the text must match.
  function termOf(typed) {
    const word = typed.replace(/^[,:;!?("'“‘]+|[.,:;!?()"'”’]+$/g, "");
    if (UNSPACED.test(word)) return { keys: pairs([...word]), pattern: literal(word) };
    // A log often shows just the first seven digits of a hash.
    if (HASH.test(word)) return { keys: [word.slice(0, 7)], pattern: new RegExp(`\\b${word.slice(0, 7)}[\\da-f]*`, "gi") };
    const pieces = word.match(PIECE) ?? [];
    const keys = pairs(pieces).filter(bare);
    if (pieces[0] !== word) return { keys, pattern: literal(word, /\.\w+$/.test(word)) };
    return /^\w*[a-z][A-Z]\w*$/.test(word) ? { keys, pattern: new RegExp(word, "gi") } : { keys };
  }

  function parse(typed) {
    const quoted = /^["“].+["”]$/.test(typed);
    const text = (quoted ? typed.slice(1, -1) : typed).trim().replace(/\s+/g, " ");
    const terms = text.split(" ").flatMap((word) => word.split(UNSPACED)).map(termOf).filter(({ keys }) => keys.length);
    return { text, terms, quoted, phrase: literal(text, quoted) };
  }

  // Asking Pagefind.

  let opened;
  let failed = false;
  // Pagefind searches on without a file that it could not load, and tells only the console.
  const logError = console.error;
  console.error = (...said) => {
    failed ||= String(said[0]).startsWith("Failed to load");
    logError(...said);
  };

  // One Pagefind for each part of the index.
  async function open() {
    const folder = new URL("pagefind/", location.href);
    const [module, listed] = await Promise.all([import(`${folder}pagefind.js`), fetch(`${folder}parts.json`, { cache: "no-cache" })]);
    const start = (part) => module.createInstance({ basePath: folder + part, noWorker: true });
    const [first, ...others] = await listed.json();
    const parts = [start(first)];
    await parts[0].filters(); // The others share its WebAssembly, which must be loaded only once.
    parts.push(...others.map(start));
    showFilters(await Promise.all(parts.map((part) => part.filters())), (await candidates(parts, [], {})).length);
    return parts;
  }

  // The places of a key in each transcript that has it.
  async function lookUp(pagefind, key) {
    const search = async (text) => (await pagefind.search(text)).results;
    if (/^([a-z]|\d{1,6})$/i.test(key)) return search(`"${key}"`); // A letter or a number starts too many words.
    const found = await search(key);
    // For a word that it lacks, Pagefind offers the longest that starts it: "a" for "aardvark". Those are no hits.
    const inText = found.filter((result) => result.words.length);
    if (!inText.length || (await search(`"${key}"`)).length) return inText;
    const words = (await inText[0].data()).content.split(/\s+/);
    return inText[0].words.some((at) => bare(words[at] ?? "").includes(bare(key))) ? inText : [];
  }

  // The transcripts that have every key, with the `places` of each term. Those with the words in a row come first.
  async function candidatesIn(pagefind, terms, filters) {
    const search = async (text) => (await pagefind.search(text, { filters })).results;
    if (!terms.length) return search(null);
    const keys = [...new Set(terms.flatMap((term) => term.keys))];
    const found = await Promise.all(keys.map((key) => lookUp(pagefind, key)));
    const places = found.map((each) => new Map(each.map(({ id, words }) => [id, words])));
    const inRow = new Set((await search(`"${keys.join(" ")}"`)).map(({ id }) => id));
    return (await search(keys.join(" ")))
      .filter(({ id }) => places.every((each) => each.has(id)))
      .map((result) => ({
        ...result,
        inRow: keys.length > 1 && inRow.has(result.id),
        places: terms.map((term) => places[keys.indexOf(term.keys[0])].get(result.id)),
      }));
  }

  async function candidates(parts, terms, filters) {
    const found = await Promise.all(parts.map((part) => candidatesIn(part, terms, filters)));
    return found.flat().sort((a, b) => b.inRow - a.inRow || b.score - a.score);
  }

  // Reading transcripts.

  const address = (page, part = "1") => `.${page.raw_url}`.replace(/(?=\.html$)/, part === "1" ? "" : `~${part}`);
  const has = (text, pattern) => text.search(pattern) >= 0;

  // Give a result its `page`, its `blocks` of text, and the files that it `changed` of those that the query names.
  async function read(result, { terms }) {
    const page = await result.data();
    const [words, blocks, files] = [page.content.split(/\s+/), [], []];
    let part = "1";
    for (const [index, { element, id, location }] of page.anchors.entries()) {
      const text = words.slice(location, page.anchors[index + 1]?.location).join(" ");
      if (element === "hr") part = id;
      if (element === "ins") files.push(text);
      if (element === "header") blocks.push({ href: address(page), first: location, text, isEdit: false });
      const isEdit = element === "section";
      if (element === "article" || isEdit) blocks.push({ href: `${address(page, part)}#${id}`, first: location, text, isEdit });
    }
    const changed = files.filter((path) => terms.some(({ pattern }) => pattern && has(path, pattern)));
    const text = [page.meta.title, ...blocks.map((block) => block.text), ...files].join(" ");
    return { ...result, page, blocks, changed, text };
  }

  // Read candidates until `wanted` of them match all the patterns, or none is left.
  async function sift(own, wanted) {
    if (!own.patterns.length) own.found.push(...own.unread.splice(0));
    while (own.found.length < wanted && own.unread.length && own === current) {
      const batch = await Promise.all(own.unread.splice(0, READ_AT_ONCE).map((result) => read(result, own)));
      const kept = batch.filter(({ text }) => own.patterns.every((pattern) => has(text, pattern)));
      const rank = ({ text, changed }) => (has(text, own.phrase) ? 2 : 0) + (changed.length ? 1 : 0);
      own.found.push(...kept.sort((a, b) => rank(b) - rank(a)));
    }
  }

  // A quoted query must be there as typed. So must a command, unless no one ran it.
  async function find(parts, own, filters) {
    const all = own.text && !own.terms.length ? [] : await candidates(parts, own.terms, filters);
    if (own.quoted || COMMAND.test(own.text)) {
      await sift(Object.assign(own, { patterns: [own.phrase], unread: [...all] }), 1);
      if (own.quoted || own.found.length) return;
    }
    Object.assign(own, { patterns: own.terms.flatMap((term) => term.pattern ?? []), unread: all });
  }

  // Finding the passages.

  // Where the terms stand in a block, by character. `places` has each term's places in the transcript, by word.
  function marksIn({ first, text }, terms, places) {
    const marks = [];
    for (const [term, { keys, pattern }] of terms.entries()) {
      if (pattern || UNSPACED.test(text)) {
        for (const match of text.matchAll(pattern ?? literal(keys[0]))) marks.push({ term, start: match.index, end: match.index + match[0].length });
        continue;
      }
      for (const [index, word] of [...text.matchAll(/\S+/g)].entries()) {
        const isHit = places[term].has(first + index) || word[0].toLowerCase().includes(keys[0].toLowerCase()) && keys[0].length > 3;
        if (isHit) marks.push({ term, start: word.index, end: word.index + word[0].length });
      }
    }
    return marks.sort((a, b) => a.start - b.start);
  }

  // The shortest stretch that has all the terms that the block has, and how much else stands between them.
  function closest(marks) {
    const [held, latest] = [new Set(marks.map((mark) => mark.term)).size, new Map()];
    let best = { held, gap: Infinity };
    for (const mark of marks) {
      const stretch = [...latest.set(mark.term, mark).values()];
      const start = Math.min(...stretch.map((each) => each.start));
      const gap = Math.abs(mark.end - start - stretch.reduce((sum, each) => sum + each.end - each.start, 0));
      if (latest.size === held && gap < best.gap) best = { held, gap, start };
    }
    return best;
  }

  // Browsers scroll to the words of a text fragment, and to the anchor before it if they cannot find them.
  function textFragment(text, at, before) {
    const encoded = (words) => encodeURIComponent(words.join(" ")).replaceAll("-", "%2D");
    const start = text.lastIndexOf(" ", at) + 1;
    const prefix = (text.slice(0, start).trim() || before).split(" ").slice(-6);
    return `:~:text=${prefix[0] ? `${encoded(prefix)}-,` : ""}${encoded(text.slice(start).split(" ", 8))}`;
  }

  function excerpt({ href, text, marks, start: at, before }) {
    const [after, until] = [text.indexOf(" ", at - BEFORE) + 1, text.indexOf(" ", at + LENGTH)];
    const start = at <= BEFORE ? 0 : after > 0 && after <= at ? after : at - BEFORE;
    const end = Math.min(until < 0 ? text.length : until, at + LENGTH + BEFORE);
    const shown = [start ? "… " : ""];
    let done = start;
    for (const mark of marks.filter((mark) => mark.end <= end)) {
      if (mark.start < done) continue;
      shown.push(text.slice(done, mark.start), element("mark", {}, text.slice(mark.start, (done = mark.end))));
    }
    const isDeep = href.includes("#") && !href.endsWith("--open") && (before || at > LENGTH);
    if (isDeep) href += textFragment(text, at, before);
    return element("a", { className: "hit", href, dir: "auto" }, ...shown, text.slice(done, end), end < text.length ? " …" : "");
  }

  function hits({ blocks, places }, { terms, phrase }) {
    const [sets, ranked] = [(places ?? []).map((each) => new Set(each)), []];
    for (const [index, block] of blocks.entries()) {
      const marks = marksIn(block, terms, sets);
      const before = blocks[index - 1]?.href === block.href ? blocks[index - 1].text : "";
      if (marks.length) ranked.push({ ...block, ...closest(marks), marks, before, asTyped: has(block.text, phrase) });
    }
    ranked.sort((a, b) => b.held - a.held || b.asTyped - a.asTyped || b.isEdit - a.isEdit || a.gap - b.gap);
    const shown = [];
    for (const block of ranked) {
      const isNew = shown.every(({ href, text }) => href !== block.href && text !== block.text);
      if (isNew && block.held === ranked[0].held && shown.length < HITS) shown.push(block);
    }
    return shown.map(excerpt);
  }

  // The page.

  const filters = element("div", { className: "filters" });
  const asked = new URLSearchParams(location.search);
  const spellings = {}; // Of each filter's values, which are one in any letter case.
  let current;

  function showFilters(parts, total) {
    const isShown = filters.children.length;
    for (const name of FILTERS) {
      const counts = parts.flatMap((part) => Object.entries(part[name] ?? {})).sort(([a], [b]) => a.localeCompare(b));
      spellings[name] = Map.groupBy(counts, ([value]) => value.toLowerCase());
      const groups = [...spellings[name]];
      if (isShown || groups.every(([, same]) => same.reduce((sum, [, size]) => sum + size, 0) >= total)) continue;
      const options = groups.map(([key, [[value]]]) => new Option(value, value, false, key === asked.get(name.toLowerCase())?.toLowerCase()));
      filters.append(element("select", { name, ariaLabel: name }, new Option(`${name}: any`, ""), ...options));
    }
  }

  async function entry(found, own) {
    const result = found.page ? found : await read(found, own);
    const { page, changed } = result;
    const title = element("h2", { dir: "auto" }, element("a", { href: address(page) }, page.meta.title ?? page.url));
    const names = ["Verdict", ...(page.meta.run ? ["Model"] : ["Agent", "Project"])];
    const facts = [page.meta.run, ...names.flatMap((name) => page.filters[name] ?? []), page.meta.date];
    const about = element("ul", { className: "facts" }, ...facts.filter(Boolean).map((fact) => element("li", {}, fact)));
    const files = changed.slice(0, HITS).map((path) => element("p", { className: "changed" }, "Changed ", element("code", {}, path)));
    return element("li", { className: "entry" }, title, about, ...files, ...hits(result, own));
  }

  // Show the first `wanted` results. A new search replaces what was shown.
  async function show(own, wanted) {
    await sift(own, wanted);
    const entries = await Promise.all(own.found.slice(own.shown, wanted).map((result) => entry(result, own)));
    if (own !== current) return;
    if (!own.shown) results.replaceChildren();
    results.append(...entries);
    own.shown += entries.length;
    const total = own.found.length;
    count.textContent = own.isEmpty ? "" : `${own.unread.length ? "At least " : ""}${total || "No"} transcript${total === 1 ? "" : "s"} found`;
    more.hidden = own.shown === total && !own.unread.length;
  }

  async function search(own, place) {
    const parts = await (opened ??= open());
    const [text, chosen] = [query.value.trim(), [...filters.children].filter((select) => select.value)];
    const parameters = [["q", text], ...chosen.map(({ name, value }) => [name.toLowerCase(), value])].filter(([, value]) => value);
    const narrowed = chosen.map(({ name, value }) => [name, { any: spellings[name].get(value.toLowerCase()).map(([spelt]) => spelt) }]);
    Object.assign(own, parse(text), { isEmpty: !parameters.length, patterns: [], unread: [], found: [], shown: 0 });
    if (!own.isEmpty) await find(parts, own, Object.fromEntries(narrowed));
    await show(own, place?.shown || BATCH);
    if (own !== current) return;
    history.replaceState(place, "", own.isEmpty ? location.pathname : `?${new URLSearchParams(parameters)}`);
    if (place) scrollTo(0, place.top);
  }

  // After a failure the index is opened afresh, since the site may have been built again meanwhile.
  async function attempt(own, work) {
    await work.catch(() => (failed = true));
    if (own !== current || !failed) return;
    count.textContent = location.protocol === "file:" ? NO_HTTP : NOT_LOADED;
    results.replaceChildren();
    more.hidden = true;
    [opened, failed] = [undefined, false];
  }

  function soon() {
    const own = (current = {});
    more.hidden = true;
    setTimeout(() => own === current && attempt(own, search(own, null)), PAUSE);
  }

  count.before(filters);
  query.addEventListener("input", soon);
  filters.addEventListener("change", soon);
  more.addEventListener("click", async () => {
    if (current.isGrowing) return;
    const own = Object.assign(current, { isGrowing: true });
    await attempt(own, show(own, own.shown + BATCH));
    own.isGrowing = false;
  });
  // Back leads to the same results, at the same place.
  results.addEventListener("click", () => history.replaceState({ shown: current.shown, top: scrollY }, ""));
  query.value ||= asked.get("q") ?? "";
  if (!query.value) query.focus();
  current = {};
  attempt(current, search(current, history.state));
})();
