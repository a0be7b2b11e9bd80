/* The worker behind Material's search box, over the index that Material's plugin writes.

Material's own worker adds a wildcard to every word, so `crewborg:v700` outranks `crewborg:v70`, and it spends seconds
indexing a large archive. This one scans the text as it is, and puts whole-word matches first. */

const [SETUP, READY, QUERY, RESULT] = [0, 1, 2, 3];
const MOST_RESULTS = 300;
const WORD = /[\p{L}\p{N}]/u;
const ENTITIES = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#x27;": "'", "&#39;": "'" };
let pages = [];

const plain = (html) => html.replace(/<[^>]*>/g, " ").replace(/&[#\w]+;/g, (name) => ENTITIES[name] ?? name).replace(/\s+/g, " ");
const escaped = (text) => text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);

function setUp(docs) {
  const byAddress = new Map();
  for (const doc of docs) {
    const address = doc.location.split("#")[0];
    const [title, text] = [plain(doc.title), plain(doc.text)];
    if (!byAddress.has(address)) byAddress.set(address, { address, sections: [], size: 0 });
    const page = byAddress.get(address);
    page.sections.push({ location: doc.location, title, text, lower: `${title}\n${text}`.toLowerCase() });
    page.size += text.length;
  }
  pages = [...byAddress.values()];
}

/* 3 for a whole word, 2 for the start of one, 1 for anywhere, 0 for nowhere. */
function quality(text, term) {
  let best = 0;
  for (let at = text.indexOf(term); at >= 0 && best < 3; at = text.indexOf(term, at + 1)) {
    const [starts, ends] = [text[at - 1], text[at + term.length]].map((char) => !WORD.test(char ?? ""));
    best = Math.max(best, starts ? 2 + ends : 1);
  }
  return best;
}

function score(page, terms) {
  const best = (term) => Math.max(...page.sections.map((section) => quality(section.lower, term)));
  const weakest = Math.min(...terms.map(best));
  if (!weakest) return 0;
  const title = page.sections[0].title.toLowerCase();
  const titled = terms.every((term) => quality(title, term) >= weakest);
  const phrase = terms.length > 1 && best(terms.join(" ")) >= weakest;
  // A name in the title means the report before its episodes. Words in the text mean the episode before its report.
  const report = page.sections.length > 1;
  return 100 * weakest + 40 * phrase + 20 * titled + 5 * (titled === report);
}

function marked(text, terms, length) {
  const pattern = new RegExp(`(${terms.map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})`, "gi");
  const start = length ? Math.max(0, text.lastIndexOf(" ", text.search(pattern) - 70)) : 0;
  const shown = length ? `${start ? "…" : ""}${text.slice(start, start + length)}${start + length < text.length ? "…" : ""}` : text;
  return shown.split(pattern).map((part, index) => (index % 2 ? `<mark>${escaped(part)}</mark>` : escaped(part))).join("");
}

function search(query) {
  const terms = query.normalize().toLowerCase().split(/[\s"]+/).filter(Boolean);
  if (!terms.length) return [];
  const found = pages.map((page) => [score(page, terms), page]).filter(([points]) => points);
  // An episode with no page is listed by its folder's name, which has only the start of its id.
  const id = !found.length && query.match(/([0-9a-f]{8})-[0-9a-f]{4}-/i);
  if (id) return search(id[1]);
  // Addresses start with a date, so ties go to the latest report.
  found.sort(([a, first], [b, second]) => b - a || (first.address < second.address ? 1 : -1));
  return found.slice(0, MOST_RESULTS).map(([points, page]) => {
    const fit = (section) => terms.reduce((sum, term) => sum + quality(section.lower, term), 0);
    const best = page.sections.reduce((chosen, section) => (fit(section) > fit(chosen) ? section : chosen));
    return [...new Set([best, page.sections[0]])].map((section) => ({
      location: section.location,
      title: marked(section.title, terms),
      text: `<p>${marked(section.text, terms, 220)}</p>`,
      score: points,
      terms: {},
    }));
  });
}

onmessage = ({ data: message }) => {
  if (message.type === SETUP) {
    setUp(message.data.docs);
    postMessage({ type: READY });
  } else if (message.type === QUERY) {
    postMessage({ type: RESULT, data: { items: search(message.data) } });
  }
};
