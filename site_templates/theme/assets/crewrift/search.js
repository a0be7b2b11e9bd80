/* The search box. It loads only the parts of the index that a query needs; generator/site/search.py describes them. */
(() => {
  const root = new URL("../../", document.currentScript.src);
  const element = (tag, properties = {}, ...children) => {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  };

  /* Splitting a query into words, as search.py splits a page */

  const UNSPACED = "\\u0e00-\\u0e7f\\u3040-\\u30ff\\u3400-\\u9fff";
  const LETTERS = `(?:(?![${UNSPACED}])[\\p{L}\\p{N}])+`;
  const TERM = new RegExp(`${LETTERS}(?:[_:.'-]${LETTERS})*|[${UNSPACED}]`, "gu");
  const WORD = new RegExp(`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|${LETTERS}`, "gu");
  const folded = (text) => text.replace(/[\u2018\u2019\u02bc]/g, "'").normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

  /* Looking words up */

  const WHOLE_WORD = 8; // more than any weight, so that `crewborg:v70` always outranks `crewborg:v700`
  const MOST_WORD_FILES = 4; // for the start of a word: `2026` starts a word for every episode
  const visit = Date.now(); // the other files are named by their content, but this one must not come from an old cache
  const contents = () => crewriftData(`report-assets/search/contents.js?${visit}`);
  const indexFile = (kind, hash) => crewriftData(`report-assets/search/${kind}-${hash}.js`);

  /* The score of each result that has a word starting with `start`, by the result's number. */
  async function scoresOfWord(start) {
    const { words } = await contents();
    const first = Math.max(0, words.findLastIndex(([word]) => word <= start));
    const files = words.slice(first, first + MOST_WORD_FILES).filter(([word], index) => !index || word.startsWith(start));
    const scores = new Map();
    for (const [word, gaps] of (await Promise.all(files.map(([, hash]) => indexFile("words", hash)))).flat()) {
      let hit = 0;
      for (const gap of word.startsWith(start) ? gaps : []) {
        hit += gap;
        const [number, score] = [hit >> 3, (hit & 7) + (word === start ? WHOLE_WORD : 0)];
        scores.set(number, Math.max(score, scores.get(number) ?? 0));
      }
    }
    return scores;
  }

  /* A term such as `self-report` is looked for as it stands, and word by word only if no page has it. */
  async function scoresOfTerm(term) {
    const scores = await scoresOfWord(term);
    const words = term.match(WORD) ?? [];
    return scores.size || words.length < 2 ? scores : inAll(await Promise.all(words.map(scoresOfWord)));
  }

  function inAll([first = new Map(), ...others]) {
    const shared = [...first].filter(([number]) => others.every((scores) => scores.has(number)));
    return new Map(shared.map(([number, score]) => [number, others.reduce((sum, scores) => sum + scores.get(number), score)]));
  }

  /* The numbers of the results that have every term, best first. Ties go to the latest report. */
  async function find(terms) {
    const scores = inAll(await Promise.all(terms.map(scoresOfTerm)));
    return [...scores.keys()].sort((a, b) => scores.get(b) - scores.get(a) || a - b);
  }

  async function result(number) {
    const [first, hash] = (await contents()).results.findLast(([first]) => first <= number);
    const [url, title, sections, replay] = (await indexFile("results", hash))[number - first];
    return { url, title, sections, replay };
  }

  /* The list of results */

  const AT_A_TIME = 10;
  const box = document.querySelector(".search");
  const input = box.querySelector("input");
  const status = element("p", { role: "status" });
  const list = element("ol");
  const more = element("button", { type: "button", textContent: "Show more", hidden: true });
  const panel = box.appendChild(element("div", { className: "search-results", hidden: true }, status, list, more));

  /* The text with the query's words marked. With a `length`, only that much of it, from near the first mark. */
  function marked(text, words, length = Infinity) {
    const pattern = new RegExp(`(?<![\\p{L}\\p{N}])(${words.join("|")})`, "giu");
    const start = text.length > length ? text.lastIndexOf(" ", text.search(pattern) - 60) + 1 : 0;
    const shown = `${start ? "…" : ""}${text.slice(start, start + length)}${start + length < text.length ? "…" : ""}`;
    return shown.split(pattern).map((part, index) => (index % 2 ? element("mark", {}, part) : part));
  }

  function item({ url, title, sections }, terms) {
    const matches = (section) => terms.filter((term) => folded(section.join(" ")).includes(term)).length;
    const isNamed = ([anchor, label]) => anchor.startsWith("version-") && terms.some((term) => `:${folded(label)}`.endsWith(`:${term}`));
    const best = sections.find(isNamed) ?? sections.reduce((chosen, section) => (matches(section) > matches(chosen) ? section : chosen), sections[0]);
    const [anchor, , text] = best ?? ["", "", ""];
    const href = crewriftAddress(new URL(best === sections[0] ? url : `${url}#${anchor}`, root));
    const shown = folded(`${title} ${text}`);
    const words = terms.flatMap((term) => (shown.includes(term) ? term.replaceAll("'", ".") : (term.match(WORD) ?? term)));
    const link = element("a", { href }, element("strong", {}, ...marked(title, words)), ...marked(text, words, 200));
    return element("li", {}, link);
  }

  /* Show the first `count` results of what the box holds, and return the link of the first. */
  async function search(count) {
    const query = input.value;
    const terms = folded(query).match(TERM) ?? [];
    try {
      const numbers = await find(terms);
      const results = await Promise.all(numbers.slice(0, count).map(result));
      if (query !== input.value) return; // the reader has typed on
      list.replaceChildren(...results.map((found) => item(found, terms)));
      status.textContent = `${numbers.length.toLocaleString("en")} ${numbers.length === 1 ? "result" : "results"}`;
      more.hidden = numbers.length <= count;
      return list.querySelector("a");
    } catch {
      status.textContent = "The search index did not load. If the site was just updated, reload this page.";
    }
  }

  let typing;
  input.addEventListener("input", () => {
    clearTimeout(typing);
    if (!input.value.trim()) list.replaceChildren();
    panel.hidden = !input.value.trim();
    status.textContent = "Searching…";
    if (!panel.hidden) typing = setTimeout(() => search(AT_A_TIME), 200);
  });
  input.addEventListener("focus", () => (panel.hidden = !input.value.trim()));
  more.addEventListener("click", () => search(list.children.length + AT_A_TIME));
  document.addEventListener("click", ({ target }) => (panel.hidden ||= !box.contains(target) || list.contains(target)), true);

  /* The list may still be that of an earlier query, so this waits for the present one's. */
  async function openFirstResult() {
    clearTimeout(typing);
    (await search(AT_A_TIME))?.click();
  }

  box.addEventListener("keydown", (event) => {
    const stops = [input, ...list.querySelectorAll("a"), more];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) stops[stops.indexOf(event.target) + step]?.focus();
    else if (event.key === "Escape") input.focus(), (panel.hidden = true);
    else if (event.key === "Enter" && event.target === input) openFirstResult();
    else return;
    event.preventDefault();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.closest("input, textarea, select")) return;
    event.preventDefault();
    input.select();
    input.focus();
  });

  /* Opening a report at an episode that has no page: at its row if it is listed, or else at a line about it. */

  async function showEpisode() {
    document.querySelector(".found-line")?.remove();
    document.querySelector(".found")?.classList.remove("found");
    const name = location.hash.match(/^#episode-(.+)/)?.[1];
    if (!name || document.getElementById(location.hash.slice(1))) return;
    const here = location.pathname.replace(/index\.html$/, "") + location.hash;
    for (const number of await find(folded(name).match(TERM) ?? [])) {
      const { url, title, replay } = await result(number);
      if (!here.endsWith(`/${url.replace("index.html#", "#")}`)) continue;
      const names = (row) => [...(row.cells ?? [row])].some((cell) => ` ${cell.textContent} `.replace(/\s/g, " ").includes(` ${title} `));
      const place = [...document.querySelectorAll("article :is(tr, li)")].find(names) ?? addLine(title, replay);
      for (let fold = place; (fold = fold.parentNode.closest("details")); ) fold.open = true;
      place.hidden = false;
      place.classList.add("found");
      await crewrift.figures.drawShown(); // they change the page's height
      return place.scrollIntoView({ block: "center" });
    }
  }

  function addLine(title, replay) {
    const line = element("aside", { className: "found-line" }, "Episode ", element("strong", {}, title), " is in this report, and has no page of its own. ");
    if (replay) line.append(element("a", { href: replay }, "Watch the replay"));
    document.querySelector("article").prepend(line);
    return line;
  }

  if (!window.document$) return; // the page for a missing address has only the box
  document$.subscribe(showEpisode); // Material's event for each page shown, with or without instant navigation
  location$.subscribe(showEpisode);
  addEventListener("hashchange", showEpisode);
})();
