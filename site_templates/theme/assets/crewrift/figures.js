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

  let library;
  function loadLibrary() {
    if (window.crewriftCharts) return Promise.resolve(); // an exported page holds it
    const src = new URL("../../report-assets/charts.js", scriptAddress);
    return (library ??= new Promise((onload, onerror) => document.head.append(element("script", { src, onload, onerror }))));
  }

  /** Beside a map's slider: the time that the chart works out for its tick, and steps between the key moments. */
  function addStepper(view, controls, moments) {
    const time = element("output", { value: view.signal("clock") });
    view.addSignalListener("clock", (_, clock) => (time.value = clock));
    const step = (textContent, choose) =>
      element("button", { type: "button", textContent, onclick: () => view.signal("tick", choose(view.signal("tick"))).run() });
    controls.append(
      time,
      step("‹ Previous moment", (now) => moments.findLast((tick) => tick < now) ?? now),
      step("Next moment ›", (now) => moments.find((tick) => tick > now) ?? now),
    );
  }

  /** A figure's chart with its rows and parameters filled in. `figure.marked` is the moment that the address names. */
  function specOf(figure, { name, params, tables, minWidth = 0, aspect, moments, choices = {} }) {
    const spec = structuredClone(window.crewriftCharts[name]);
    const width = Math.max(figure.clientWidth, minWidth);
    Object.assign(spec, { width, datasets: {} }, aspect && { height: Math.round(width * aspect) });
    for (const [key, [columns, ...rows]] of Object.entries(tables)) {
      spec.datasets[key] = rows.map((row) => Object.fromEntries(columns.map((column, index) => [column, row[index]])));
    }
    const narrow = figure.clientWidth < NARROW;
    const values = { ...params, narrow, ...shortNames(spec.datasets, narrow ? 19 : 38) };
    if (figure.marked) {
      const { tick, seat } = figure.marked;
      Object.assign(values, { marked_tick: tick, marked_seat: seat });
      if (moments) values.tick = Math.min(Math.max(tick, moments[0]), moments.at(-1));
    }
    for (const param of spec.params) {
      if (param.name in values) param.value = values[param.name];
      const labels = choices[param.name]; // of a selector, whose values are their places in this list
      if (labels) Object.assign(param.bind, { labels, options: [...labels.keys()] });
      if (param.name === "tick") Object.assign(param.bind, { min: moments[0], max: moments.at(-1) });
    }
    return spec;
  }

  async function draw(figure) {
    const { chart } = figure.dataset; // the chart's data, or in a built site the place where it is kept
    const drawing = chart.startsWith("{") ? JSON.parse(chart) : await window.crewriftChartData(chart);
    const spec = specOf(figure, drawing);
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
    if (spec.width > figure.clientWidth) canvas.before(element("div", { className: "more-columns", textContent: "Scroll sideways for more →" }));
    if (drawing.moments) addStepper(figure.embedded.view, controls, drawing.moments);
    if (!controls.querySelector("input, select")) controls.remove();
    figure.style.minHeight = "";
  }

  const all = (within = document) => [...within.querySelectorAll("figure[data-chart]")];
  const needsDrawing = (figure) =>
    figure.isConnected && !figure.closest("details:not([open])") && figure.drawnWidth !== figure.clientWidth;

  let queue = Promise.resolve();
  /** Draw each figure that is unfolded and not yet drawn at its width. The page responds between two, unless `atOnce`. */
  function drawShown({ atOnce = false } = {}) {
    async function drawEach() {
      if (all().length) await loadLibrary();
      for (const figure of all()) {
        if (!needsDrawing(figure)) continue;
        await draw(figure).catch(console.error);
        if (!atOnce) await new Promise((resume) => setTimeout(resume));
      }
    }
    return atOnce ? drawEach() : (queue = queue.then(drawEach).catch(console.error));
  }

  /** Have the figures within an element mark a tick and a seat, from their next drawing on. */
  function mark(within, moment) {
    for (const figure of all(within)) Object.assign(figure, { marked: moment, drawnWidth: null });
  }

  return { all, drawShown, mark, hideTooltip };
})();
