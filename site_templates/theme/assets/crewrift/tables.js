/* Tables in the browser: sorting, scrolling sideways, and the filters over an index. Text is only ever set as text. */
window.crewrift = {
  element(tag, properties = {}, ...children) {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  },
};

crewrift.tables = (() => {
  const { element } = crewrift;
  const compareWords = new Intl.Collator(undefined, { numeric: true }).compare;
  const LONG_CELL = 56; // characters, from which a cell of words may wrap
  const ROWS_AT_FIRST = 100;

  /* Sorting */

  /** A cell's text without the count or interval that follows it in italics. */
  const mainText = (cell) => (cell.querySelector("em") ? cell.firstChild : cell).textContent.trim();

  /** A rounded figure carries its true value in a <data> element. Any other is read from its text. */
  function amount(cell) {
    return parseFloat(cell.querySelector("data")?.value ?? mainText(cell).replace("−", "-").replaceAll(",", ""));
  }

  const isNumeric = (cell) => (cell.style.textAlign || cell.align) === "right";

  /** Sort a table by one of its headings. `order` is "ascending" or "descending"; cells with no figure go last. */
  function sort(heading, order) {
    const table = heading.closest("table");
    const numeric = isNumeric(heading);
    const sign = order === "ascending" ? 1 : -1;
    for (const other of heading.parentNode.cells) other.ariaSort = other === heading ? order : null;
    const rows = [...table.tBodies[0].rows].map((row) => [(numeric ? amount : mainText)(row.cells[heading.cellIndex]), row]);
    rows.sort(([a], [b]) => (numeric ? isNaN(a) - isNaN(b) || sign * (a - b) : sign * compareWords(a, b)));
    table.tBodies[0].append(...rows.map(([, row]) => row));
    table.dispatchEvent(new Event("sorted"));
  }

  function makeSortable(heading) {
    const button = element("button", { type: "button" });
    button.append(...heading.childNodes);
    heading.append(button);
    heading.onclick = () => {
      const descending = heading.ariaSort ? heading.ariaSort === "ascending" : isNumeric(heading);
      sort(heading, descending ? "descending" : "ascending");
    };
  }

  /* Scrolling sideways */

  /** Put a table in a frame that scrolls, under a line that names the columns which are out of view. */
  function makeScrollable(table, headings) {
    const frame = element("div", { className: "scroll" });
    const hint = element("button", { type: "button", className: "more-columns", hidden: true });
    // After an instant navigation, Material has already put the table in a frame of its own.
    (table.closest(".md-typeset__scrollwrap") ?? table).replaceWith(hint, frame);
    frame.append(table);

    const outOfView = () => headings.filter((cell) => cell.getBoundingClientRect().right > frame.getBoundingClientRect().right + 8);
    function update() {
      const names = outOfView().map((cell) => cell.textContent);
      hint.hidden = frame.scrollWidth <= frame.clientWidth + 8;
      hint.textContent = names.length ? `More columns → ${names.join(", ")}` : "← Back to the first columns";
      frame.classList.toggle("wide", !hint.hidden);
    }
    hint.onclick = () => {
      const [next] = outOfView();
      const hidden = next && next.getBoundingClientRect().left - headings[0].getBoundingClientRect().right;
      frame.scrollTo({ left: next ? frame.scrollLeft + Math.max(hidden, 80) : 0, behavior: "smooth" });
    };
    frame.onscroll = update;
    new ResizeObserver(() => requestAnimationFrame(update)).observe(frame);
    return update;
  }

  function prepare(table) {
    table.className = "figures"; // Material leaves a table with a class alone
    const headings = [...(table.tHead?.rows[0].cells ?? [])];
    const rows = [...(table.tBodies[0]?.rows ?? [])];
    for (const cell of [...headings, ...rows.flatMap((row) => [...row.cells])]) {
      if (isNumeric(headings[cell.cellIndex] ?? cell)) cell.classList.add("amount");
      else if (cell.textContent.length > LONG_CELL) cell.classList.add("long");
    }
    // On a narrow screen, one short cell that could not wrap would set the width of a whole column of sentences.
    const ofSentences = new Set([...table.querySelectorAll("td.long")].map((cell) => cell.cellIndex));
    for (const row of rows) for (const column of ofSentences) row.cells[column]?.classList.add("wraps");
    if (rows.length > 1) headings.forEach(makeSortable);
    return makeScrollable(table, headings);
  }

  /* Filters over an index. They live in the address, so a filtered list can be sent. */

  function addFilters(bar) {
    const table = bar.parentNode.querySelector("table");
    const facts = JSON.parse(bar.dataset.filters);
    const factsOf = new Map([...table.tBodies[0].rows].map((row, index) => [row, facts[index]]));
    const address = new URL(location.href);
    const status = element("span", { role: "status" });
    const more = element("button", { type: "button", textContent: "Show all" });

    const selects = Object.entries({ policy: "Policy", flag: "Flag", decision: "Decision" }).flatMap(([name, title]) => {
      const values = [...new Set(facts.flatMap((row) => row[name]))].sort(compareWords);
      if (!values.length) return [];
      const select = element("select", { name, onchange: show });
      select.append(new Option("any", ""), ...values.map((value) => new Option(value, value)));
      select.value = values.includes(address.searchParams.get(name)) ? address.searchParams.get(name) : "";
      bar.appendChild(element("label", { textContent: `${title} ` })).append(select);
      return [select];
    });

    function show() {
      const most = address.searchParams.has("all") ? Infinity : ROWS_AT_FIRST;
      let matching = 0;
      for (const row of table.tBodies[0].rows) {
        const matches = selects.every(({ name, value }) => !value || factsOf.get(row)[name].includes(value));
        row.hidden = !matches || ++matching > most;
      }
      status.textContent = `Showing ${Math.min(matching, most)} of ${matching}`;
      more.hidden = matching <= most;
      for (const { name, value } of selects) {
        if (value) address.searchParams.set(name, value);
        else address.searchParams.delete(name);
      }
      history.replaceState(history.state, "", address);
    }
    more.onclick = () => {
      address.searchParams.set("all", "1");
      show();
    };
    table.addEventListener("sorted", show);
    bar.append(status, more);
    show();
  }

  /** Prepare every table of the page that is still as Markdown made it. */
  function start() {
    const hintUpdates = [...document.querySelectorAll("article table:not([class])")].map(prepare);
    document.querySelectorAll("[data-filters]:empty").forEach(addFilters);
    for (const update of hintUpdates) update();
  }

  return { start, sort };
})();
