/* What a report page does in the browser: sortable tables, filters and charts. Text is only ever set as text. */
(() => {
  const script = document.currentScript;
  const element = (tag, properties = {}) => Object.assign(document.createElement(tag), properties);

  /* Tables */

  const lead = (cell) => (cell.querySelector("em") ? cell.firstChild : cell).textContent.trim();
  const amount = (cell) => parseFloat(lead(cell).replace("−", "-").replaceAll(",", "").replace("under ", ""));

  function tone(heading, cell) {
    const text = lead(cell);
    if (heading.startsWith("Win%")) return amount(cell) >= 50 ? "good" : amount(cell) < 30 ? "bad" : "";
    if (!["Verdict", "Decision", "Matched"].includes(heading)) return "";
    return ["improved", "better"].includes(text) ? "good" : /^(regressed|worse|confounded|no$)/.test(text) ? "bad" : "";
  }

  function sort(table, heading) {
    const numeric = heading.style.textAlign === "right";
    const current = heading.getAttribute("aria-sort");
    const sign = current ? (current === "ascending" ? -1 : 1) : numeric ? -1 : 1;
    for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const words = new Intl.Collator(undefined, { numeric: true }).compare;
    const rows = [...table.tBodies[0].rows].map((row) => [(numeric ? amount : lead)(row.cells[heading.cellIndex]), row]);
    rows.sort(([a], [b]) => (numeric ? isNaN(a) - isNaN(b) || sign * (a - b) : sign * words(a, b)));
    table.tBodies[0].append(...rows.map(([, row]) => row));
    table.dispatchEvent(new Event("sorted"));
  }

  function dress(table) {
    table.className = "figures"; // Material leaves a table with a class alone
    const frame = element("div", { className: "scroll" });
    table.replaceWith(frame);
    frame.append(table);
    const headings = [...(table.tHead?.rows[0].cells ?? [])];
    const names = headings.map((heading) => heading.textContent);
    const rows = [...(table.tBodies[0]?.rows ?? [])];
    for (const cell of rows.flatMap((row) => [...row.cells])) {
      const long = cell.style.textAlign !== "right" && cell.textContent.length > 56;
      cell.className = long ? "long" : tone(names[cell.cellIndex] ?? "", cell);
    }
    for (const heading of rows.length > 1 ? headings : []) {
      const button = element("button", { type: "button" });
      button.append(...heading.childNodes);
      heading.append(button);
      heading.onclick = () => sort(table, heading);
    }
  }

  /* Filters over an index. They live in the address, so a filtered list can be sent. */

  function filter(bar) {
    const table = bar.parentNode.querySelector("table");
    const facts = JSON.parse(bar.dataset.filters);
    const factsOf = new Map([...table.tBodies[0].rows].map((row, index) => [row, facts[index]]));
    const address = new URL(location.href);
    const status = element("span", { role: "status" });
    const more = element("button", { type: "button", textContent: "Show all" });
    let most = 100;

    const selects = Object.entries({ policy: "Policy", flag: "Flag", decision: "Decision" }).flatMap(([name, title]) => {
      const values = [...new Set(facts.flatMap((row) => row[name]))];
      if (!values.length) return [];
      values.sort(new Intl.Collator(undefined, { numeric: true }).compare);
      const select = element("select", { name, onchange: show });
      select.append(new Option("any", ""), ...values.map((value) => new Option(value, value)));
      select.value = values.includes(address.searchParams.get(name)) ? address.searchParams.get(name) : "";
      bar.appendChild(element("label", { textContent: `${title} ` })).append(select);
      return [select];
    });

    function show() {
      let matching = 0;
      for (const row of table.tBodies[0].rows) {
        const matches = selects.every(({ name, value }) => !value || factsOf.get(row)[name].includes(value));
        row.hidden = !matches || ++matching > most;
      }
      status.textContent = `Showing ${Math.min(matching, most)} of ${matching}`;
      more.hidden = matching <= most;
      for (const { name, value } of selects) address.searchParams[value ? "set" : "delete"](name, ...(value ? [value] : []));
      history.replaceState(null, "", address);
    }
    more.onclick = () => ((most = Infinity), show());
    table.addEventListener("sorted", show);
    bar.append(status, more);
    show();
  }

  /* Charts */

  function chartScript() {
    if (window.crewriftCharts) return Promise.resolve();
    const src = new URL("../../report-assets/charts.js", script.src);
    return new Promise((onload, onerror) => document.head.append(element("script", { src, onload, onerror })));
  }

  function stepper(view, controls, moments) {
    const time = element("output");
    const show = (tick) => (time.value = `${Math.floor(tick / 1440)}:${String(Math.floor(tick / 24) % 60).padStart(2, "0")}`);
    const step = (textContent, choose) =>
      element("button", { type: "button", textContent, onclick: () => view.signal("tick", choose(view.signal("tick"))).run() });
    view.addSignalListener("tick", (_, tick) => show(tick));
    show(view.signal("tick"));
    controls.append(
      time,
      step("‹ Previous moment", (now) => moments.findLast((tick) => tick < now) ?? now),
      step("Next moment ›", (now) => moments.find((tick) => tick > now) ?? now),
    );
  }

  async function draw(figure) {
    const { name, params, tables, minWidth = 0, aspect, moments } = JSON.parse(figure.dataset.chart);
    const spec = structuredClone(window.crewriftCharts[name]);
    const width = Math.max(figure.clientWidth, minWidth);
    figure.drawn?.finalize();
    figure.querySelectorAll(":scope > div").forEach((old) => old.remove());
    const canvas = element("div", { className: "canvas" });
    const controls = element("div", { className: "controls" });
    figure.prepend(controls, canvas);

    Object.assign(spec, { width, datasets: {} }, aspect && { height: Math.round(width * aspect) });
    for (const [key, [columns, ...rows]] of Object.entries(tables)) {
      spec.datasets[key] = rows.map((row) => Object.fromEntries(columns.map((column, index) => [column, row[index]])));
    }
    for (const param of spec.params) {
      param.value = { ...params, narrow: width < 560 }[param.name] ?? param.value;
      if (param.name === "tick") Object.assign(param.bind, { min: moments[0], max: moments.at(-1) });
    }
    figure.drawn = await vegaEmbed(canvas, spec, { renderer: "svg", actions: false, bind: controls });
    Object.assign(canvas, { role: "img", ariaLabel: figure.querySelector("figcaption").textContent });
    if (moments) stepper(figure.drawn.view, controls, moments);
    if (!controls.querySelector("input")) controls.remove();
  }

  async function drawAll(figures) {
    await chartScript();
    for (const figure of figures) {
      await draw(figure).catch(console.error);
      await new Promise((resume) => setTimeout(resume)); // let the page respond between charts
    }
  }

  /* Start */

  if (script.dataset.search) {
    // Material reads this when its own script, which comes next, starts the search worker.
    const config = document.getElementById("__config");
    config.textContent = JSON.stringify({ ...JSON.parse(config.textContent), search: script.dataset.search });
  }
  if (document.body.classList.contains("single-file") && matchMedia("(prefers-color-scheme: dark)").matches) {
    document.body.dataset.mdColorScheme = "slate";
  }
  document.querySelectorAll("article table:not([class])").forEach(dress);
  document.querySelectorAll("[data-filters]").forEach(filter);

  const figures = document.querySelectorAll("figure[data-chart]");
  if (figures.length) {
    let drawing = drawAll(figures), width = innerWidth, timer;
    addEventListener("resize", () => {
      clearTimeout(timer);
      timer = setTimeout(() => {
        if (width !== innerWidth) drawing = drawing.then(() => drawAll(figures));
        width = innerWidth;
      }, 200);
    });
  }
})();
