/* Starts a page's tables, charts and players, and takes the reader to the right place: a fold, a moment, or where they left off. */
(() => {
  const { tables, figures } = crewrift;
  const every = (selector) => [...document.querySelectorAll(`article ${selector}`)];

  const PLAYER_SCRIPTS = ["time", "game", "marks", "map", "panel", "lanes", "player"];

  /** Only a page with a player loads its scripts. A figure's `started` is the promise of its `player`. */
  async function startPlayer(figure) {
    const scripts = crewrift.replay?.player ? [] : PLAYER_SCRIPTS.map((name) => figures.loadScript(`replay/${name}.js`));
    const [data] = await Promise.all([figures.dataOf(figure), ...scripts]);
    return (figure.player = crewrift.replay.player.start(figure, data));
  }
  const replays = () => every("figure.replay");

  /* Going to what the address names */

  let readerMoved = false;
  for (const type of ["wheel", "pointerdown", "keydown"]) addEventListener(type, () => (readerMoved = true), { passive: true });

  /** Charts change the page's height as they are drawn, so `scroll` runs before them and again after. */
  async function drawAndScroll(scroll) {
    readerMoved = false;
    scroll();
    await Promise.allSettled([figures.drawShown(), ...replays().map((figure) => figure.started)]);
    if (!readerMoved) scroll();
  }

  function unfold(target) {
    for (let fold = target.closest("details"); fold; fold = fold.parentNode.closest("details")) fold.open = true;
  }

  function anchorOf(address) {
    const [id] = address.hash.slice(1).split("?");
    return id && (document.getElementById(id) ?? every("[id]").find((target) => encodeURI(target.id) === id));
  }

  /** The tick and seat of `?t=TICK&seat=N`. They may follow the `#` too, as they must in an exported page. */
  function momentOf({ search = "", hash }) {
    const query = new URLSearchParams(`${search}&${hash.replace(/[#?]/g, "&")}`);
    const [tick, seat] = ["t", "seat"].map((name) => parseInt(query.get(name)));
    return tick >= 0 ? { tick, seat: seat >= 0 ? seat : -1 } : null;
  }

  /** Open and mark what the address names. Returns a function that scrolls to it. */
  function prepareTarget(address) {
    const anchor = anchorOf(address);
    const moment = momentOf(address);
    if (anchor) unfold(anchor);
    if (moment) {
      const episode = anchor?.closest?.("section") ?? document.querySelector("article");
      const started = episode.querySelector("figure.replay")?.started;
      started?.then((player) => player.open(moment));
      if (!anchor || anchor === episode) return () => started?.then((player) => player.reveal()) ?? episode.scrollIntoView();
    }
    return () => anchor && anchor.scrollIntoView();
  }

  /* Keeping the reader's place, for Back and for a reload */

  let placeKey;

  function savePlace() {
    const place = {
      top: scrollY,
      folds: every("details").map((fold) => fold.open),
      heights: figures.all().map((figure) => figure.offsetHeight),
      choices: figures.all().map((figure) => figure.chosen),
      moments: replays().map((figure) => figure.player?.state()),
      orders: every("th").map((heading) => heading.ariaSort),
    };
    try {
      sessionStorage.setItem(placeKey, JSON.stringify(place));
    } catch {} // a browser may refuse storage
  }

  function savedPlace() {
    try {
      return JSON.parse(sessionStorage.getItem(placeKey));
    } catch {}
  }

  /** Put folds, charts, players and sorted tables back as they were. Returns a function that scrolls to the place. */
  function restorePlace({ top, folds, heights, choices = [], moments = [], orders }) {
    every("details").forEach((fold, index) => (fold.open = folds[index]));
    figures.all().forEach((figure, index) => {
      figure.style.minHeight = `${heights[index] ?? 0}px`;
      figure.chosen = choices[index];
    });
    replays().forEach((figure, index) => moments[index] && figure.started.then((player) => player.restore(moments[index])));
    every("th").forEach((heading, index) => orders[index] && tables.sort(heading, orders[index]));
    return () => scrollTo(0, top);
  }

  /* Start */

  let article;
  let cameBack = ["back_forward", "reload"].includes(performance.getEntriesByType("navigation")[0]?.type);

  function start() {
    if (article === document.querySelector("article")) return;
    article = document.querySelector("article");
    placeKey = `crewrift:${location.pathname}`;
    figures.hideTooltip();
    tables.start();
    for (const figure of replays()) figure.started = startPlayer(figure);
    const scrollToTarget = prepareTarget(location);
    const place = cameBack && savedPlace();
    cameBack = false;
    drawAndScroll(place ? restorePlace(place) : scrollToTarget);
  }

  if (document.body.classList.contains("single-file") && matchMedia("(prefers-color-scheme: dark)").matches) {
    document.body.dataset.mdColorScheme = "slate";
  }
  start();
  // With `navigation.instant`, Material swaps the article in place of loading a page, and says so through `document$`.
  addEventListener("DOMContentLoaded", () => window.document$?.subscribe(start));
  addEventListener("popstate", () => (cameBack = true));
  addEventListener("pagehide", savePlace);
  addEventListener("hashchange", () => {
    const address = { hash: location.hash }; // the moment before the `#` has been opened already
    const scrollToTarget = prepareTarget(address);
    if (momentOf(address)) drawAndScroll(scrollToTarget); // the browser itself goes to a plain anchor
  });
  addEventListener("click", (event) => {
    const link = event.target.closest?.("a[href]");
    if (!link) return;
    cameBack = false;
    savePlace();
    if (link.pathname !== location.pathname || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (!link.hash) {
      if (!momentOf(link)) return;
      event.preventDefault(); // a moment of this same page needs no new load
      event.stopPropagation();
      history.replaceState(history.state, "", link.href);
    }
    const scrollToTarget = prepareTarget(link.hash ? { hash: link.hash } : link);
    setTimeout(() => drawAndScroll(scrollToTarget)); // after the browser has noted where Back returns to
  }, { capture: true });

  addEventListener("toggle", () => figures.drawShown(), { capture: true });
  let resizing;
  addEventListener("resize", () => {
    clearTimeout(resizing);
    resizing = setTimeout(figures.drawShown, 200);
  });
  addEventListener("beforeprint", () => {
    const closed = every("details:not([open])");
    for (const fold of closed) fold.open = true;
    figures.drawShown({ atOnce: true });
    addEventListener("afterprint", () => closed.forEach((fold) => (fold.open = false)), { once: true });
  });
})();
