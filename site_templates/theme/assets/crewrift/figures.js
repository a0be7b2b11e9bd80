/* Charts in the browser: drawing each figure with Vega, its tooltips and its controls. Text is only ever set as text. */
crewrift.figures = (() => {
  const { element } = crewrift;
  const scriptAddress = document.currentScript.src;
  const NARROW = 560; // pixels of a chart's width
  const FINGER = 24; // pixels from a tap, within which a mark answers it

  /* Long names */

  /** A label's name and version: "crewborg" and ":v7" for "crewborg:v7", and for a seat's "crewborg:v7 (red)". */
  const nameAndVersion = (label) => label.match(/^(.*?)(?:(:[^:\s]{1,8})(?: \(.*\))?)?$/s).slice(1);

  /** A label within `limit` characters that keeps its version, and enough of its name to tell it from all the `labels`. */
  function shorten(label, labels, limit) {
    const [name, version = ""] = nameAndVersion(label);
    const others = labels.map((other) => nameAndVersion(other)[0]).filter((other) => other !== name);
    function cut(text, from) {
      const opening = from ? `${text.slice(0, 4)}…` : "";
      const room = limit - opening.length - version.length;
      const rest = text.slice(from);
      return opening + (rest.length > room ? `${rest.slice(0, room - 1)}…` : rest);
    }
    // Keep the name's beginning if that is enough. Otherwise show the word, or the letters, in which it differs.
    const places = Array.from(name, (_, index) => index).slice(1).reverse();
    const wordStarts = places.filter((index) => /[\s_.-]/.test(name[index - 1]));
    const from = [0, ...wordStarts, ...places].find((at) => others.every((other) => cut(other, at) !== cut(name, at)));
    return from === undefined ? label : cut(name, from) + version;
  }

  /** The long texts in a chart's tables, and the short form that its axes and legends show for each. */
  function shortNames(datasets, limit) {
    const texts = Object.values(datasets).flat().flatMap(({ tip, ...row }) => Object.values(row));
    const long = [...new Set(texts.filter((text) => typeof text === "string" && text.length > limit))];
    return { long_names: long, short_names: long.map((label) => shorten(label, long, limit)) };
  }

  /* Tooltips. Vega's own need a mouse, and can fall off the screen. */

  const tooltip = element("div", { id: "vg-tooltip-element", role: "tooltip", hidden: true });
  const tipOf = (mark) => mark?.__data__?.tooltip;

  function showTooltip(mark, { clientX, clientY }) {
    const tip = tipOf(mark);
    tooltip.hidden = !tip;
    if (!tip) return;
    tooltip.textContent = typeof tip === "object" ? Object.entries(tip).map((pair) => pair.join(": ")).join("\n") : tip;
    document.body.append(tooltip);
    const { offsetWidth: width, offsetHeight: height } = tooltip;
    const left = Math.min(clientX - width / 2, document.documentElement.clientWidth - width - 8);
    const top = clientY - height - 16 >= 8 ? clientY - height - 16 : clientY + FINGER;
    tooltip.style.translate = `${Math.max(left, 8)}px ${top}px`;
  }

  /** The mark that a tap most likely meant: a near one, and a small one before the large one that it lies on. */
  function nearestMark(canvas, { clientX: x, clientY: y }) {
    const candidates = [...canvas.querySelectorAll(".role-mark > *")].filter(tipOf).map((mark) => {
      const { left, right, top, bottom, width, height } = mark.getBoundingClientRect();
      const distance = Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));
      const fromCentre = Math.hypot(left + width / 2 - x, top + height / 2 - y);
      return { mark, distance, rank: 4 * distance + Math.min(fromCentre, FINGER) };
    });
    return candidates.filter(({ distance }) => distance <= FINGER).sort((a, b) => a.rank - b.rank)[0]?.mark;
  }

  function addTooltips(canvas) {
    canvas.onpointermove = (event) => event.pointerType === "mouse" && showTooltip(event.target, event);
    canvas.onpointerleave = (event) => event.pointerType === "mouse" && hideTooltip();
    canvas.onpointerup = (event) => showTooltip(nearestMark(canvas, event), event);
  }

  const hideTooltip = () => (tooltip.hidden = true);
  for (const type of ["pointerdown", "scroll"]) addEventListener(type, hideTooltip, { capture: true, passive: true });

  /* Drawing */

  const scripts = new Map();
  /** Load a script once, by its path from this one. Scripts run in the order in which they are asked for. */
  function loadScript(path) {
    const src = new URL(path, scriptAddress);
    const load = (onload, onerror) => document.head.append(element("script", { src, async: false, onload, onerror }));
    if (!scripts.has(path)) scripts.set(path, new Promise(load));
    return scripts.get(path);
  }

  /** A figure's data. It holds that itself, or in a built site the place where it is kept. */
  const dataOf = async ({ dataset: { chart } }) => (chart.startsWith("{") ? JSON.parse(chart) : window.crewriftChartData(chart));

  /** Tables come as the names of their columns and then their rows. This gives an object for each row. */
  function rowsOf(tables) {
    const asObjects = ([columns, ...rows]) => rows.map((row) => Object.fromEntries(columns.map((column, index) => [column, row[index]])));
    return Object.fromEntries(Object.entries(tables).map(([name, table]) => [name, asObjects(table)]));
  }

  /** A figure's chart with its rows and parameters filled in. `figure.chosen` holds what the reader set its controls to. */
  function specOf(figure, { name, params, tables, minWidth = 0, aspect, choices = {} }) {
    const spec = structuredClone(window.crewriftCharts[name]);
    const width = Math.max(figure.clientWidth, minWidth);
    Object.assign(spec, { width, datasets: rowsOf(tables) }, aspect && { height: Math.round(width * aspect) });
    const narrow = figure.clientWidth < NARROW;
    const values = { ...params, narrow, ...shortNames(spec.datasets, narrow ? 19 : 38), ...figure.chosen };
    for (const param of spec.params) {
      if (param.name in values) param.value = values[param.name];
      const labels = choices[param.name]; // of a selector, whose values are their places in this list
      if (labels) Object.assign(param.bind, { labels, options: [...labels.keys()] });
    }
    return spec;
  }

  /** A copy of a wide chart's row names, which stays in view while the rest scrolls under it. */
  function pinRowNames(canvas, view) {
    const copy = canvas.querySelector("svg").cloneNode(true);
    const names = element("div", { className: "row-names", ariaHidden: true });
    const [left, top] = view.origin().map((offset) => offset + view.padding().left);
    for (const marks of copy.querySelectorAll(".role-mark")) marks.remove();
    names.style.cssText = `width: ${left}px; clip-path: inset(${top}px 0 0); margin-top: -${copy.getAttribute("height")}px`;
    names.append(copy);
    canvas.append(names);
  }

  async function draw(figure) {
    const spec = specOf(figure, await dataOf(figure));
    const canvas = element("div", { className: "canvas" });
    const controls = element("div", { className: "controls" });
    figure.style.minHeight = `${figure.offsetHeight}px`; // so that the page does not jump meanwhile
    figure.drawnWidth = figure.clientWidth;
    figure.embedded?.finalize();
    figure.querySelectorAll(":scope > div").forEach((old) => old.remove());
    figure.prepend(controls, canvas);

    // Vega-Lite warns of "fit-x" on a chart whose height follows its rows, so Vega is told of it directly.
    const patch = (compiled) => ({ ...compiled, autosize: { type: "fit-x", contains: "padding" } });
    figure.embedded = await vegaEmbed(canvas, spec, { renderer: "svg", actions: false, tooltip() {}, bind: controls, patch });
    Object.assign(canvas, { role: "img", ariaLabel: figure.querySelector("figcaption").textContent });
    addTooltips(canvas);
    const { view } = figure.embedded;
    for (const { name } of spec.params.filter((param) => param.bind)) {
      view.addSignalListener(name, (_, value) => (figure.chosen = { ...figure.chosen, [name]: value }));
    }
    if (spec.width > figure.clientWidth) {
      canvas.before(element("div", { className: "more-columns", textContent: "Scroll sideways for more →" }));
      pinRowNames(canvas, view);
    }
    if (!controls.querySelector("input, select")) controls.remove();
    figure.style.minHeight = "";
    figure.dispatchEvent(new Event("drawn"));
  }

  const all = () => [...document.querySelectorAll("figure.chart")];
  const needsDrawing = (figure) =>
    figure.isConnected && !figure.closest("details:not([open])") && figure.drawnWidth !== figure.clientWidth;

  let queue = Promise.resolve();
  /** Draw each figure that is unfolded and not yet drawn at its width. The page responds between two, unless `atOnce`. */
  function drawShown({ atOnce = false } = {}) {
    async function drawEach() {
      if (all().length && !window.crewriftCharts) await loadScript("../../report-assets/charts.js"); // an exported page holds it
      for (const figure of all()) {
        if (!needsDrawing(figure)) continue;
        await draw(figure).catch(console.error);
        if (!atOnce) await new Promise((resume) => setTimeout(resume));
      }
    }
    return atOnce ? drawEach() : (queue = queue.then(drawEach).catch(console.error));
  }

  return { all, drawShown, hideTooltip, loadScript, dataOf, rowsOf };
})();
