/* Starts a page's tables, charts and players, and takes the reader to the right place: a fold, a moment, or where they left off. */
(() => {
  const { tables, figures } = crewrift;
  const every = (selector) => [...document.querySelectorAll(`article ${selector}`)];

  /* Players */

  const PLAYER_SCRIPTS = ["time", "game", "marks", "map", "panel", "lanes", "player"];
  const players = new WeakMap();
  const playerOf = (figure) => players.get(figure);

  /** Start each player, which then waits in `players` as a promise. Only a page that has one loads the scripts. */
  function startPlayers() {
    async function startOne(figure) {
      const scripts = crewrift.replay?.player ? [] : PLAYER_SCRIPTS.map((name) => figures.loadScript(`replay/${name}.js`));
      const [data] = await Promise.all([figures.dataOf(figure), ...scripts]);
      return (figure.player = crewrift.replay.player.start(figure, data));
    }
    for (const figure of every("figure.replay")) players.set(figure, startOne(figure));
  }

  /* Going to what the address names */

  let readerMoved = false;
  for (const type of ["wheel", "pointerdown", "keydown"]) addEventListener(type, () => (readerMoved = true), { passive: true });

  /** Charts change the page's height as they are drawn, so `scroll` runs before them and again after. */
  async function drawAndScroll(scroll) {
    readerMoved = false;
    scroll();
    await Promise.allSettled([figures.drawShown(), ...every("figure.replay").map(playerOf)]);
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
  function momentOf(address) {
    const query = new URLSearchParams(`${address.search}&${address.hash.replace(/[#?]/g, "&")}`);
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
      const figure = episode.querySelector("figure.replay");
      if (figure) playerOf(figure).then((player) => player.open(moment));
      if (!anchor || anchor === episode) return () => (figure ? playerOf(figure).then((player) => player.reveal()) : episode.scrollIntoView());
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
      moments: every("figure.replay").map((figure) => figure.player?.state()),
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
    figures.all().forEach((figure, index) => (figure.style.minHeight = `${heights[index] ?? 0}px`));
    figures.all().forEach((figure, index) => (figure.chosen = choices[index]));
    every("figure.replay").forEach((figure, index) => moments[index] && playerOf(figure).then((player) => player.restore(moments[index])));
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
    startPlayers();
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
    const scrollToTarget = prepareTarget(location);
    if (momentOf(location)) drawAndScroll(scrollToTarget); // the browser itself goes to a plain anchor
  });
  addEventListener("click", (event) => {
    const link = event.target.closest?.("a[href]");
    if (!link) return;
    cameBack = false;
    savePlace();
    if (link.pathname !== location.pathname || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (!link.hash && momentOf(link)) {
      // A moment of this same page needs no new load.
      event.preventDefault();
      event.stopPropagation();
      history.replaceState(history.state, "", link.href);
    } else if (!link.hash) return;
    const scrollToTarget = prepareTarget(link);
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
