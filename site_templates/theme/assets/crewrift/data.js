/* Loads the compressed files that hold charts' data and the search index. generator/site/data_files.py writes them. */
(() => {
  const root = new URL("../../", document.currentScript.src);
  const loaded = new Map();

  async function load(path) {
    const script = Object.assign(document.createElement("script"), { src: new URL(path, root) });
    await new Promise((resolve, reject) => {
      script.onload = resolve;
      script.onerror = () => reject(new Error(`${path} did not load`));
      document.head.append(script);
    });
    script.remove();
    const bytes = Uint8Array.from(atob(script.packed), (char) => char.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
  }

  /* The value in the file at this path within the site. A file that has loaded is not asked for again. */
  window.crewriftData = (path) => {
    if (!loaded.has(path)) loaded.set(path, load(path).catch((error) => (loaded.delete(path), Promise.reject(error))));
    return loaded.get(path);
  };

  /* The address as it must be written here. From disk, a folder's address gives a listing, and not its index.html. */
  window.crewriftAddress = (address) => {
    const url = new URL(address);
    if (url.protocol === "file:" && url.pathname.endsWith("/")) url.pathname += "index.html";
    return url.href;
  };
  if (location.protocol === "file:") {
    const mend = ({ target }) => {
      const link = target.closest?.("a[href]");
      if (link?.protocol === "file:") link.href = crewriftAddress(link.href);
    };
    for (const type of ["click", "auxclick", "contextmenu"]) addEventListener(type, mend, { capture: true });
  }

  /* A chart's data, from the `FILE#NUMBER` that a built page has in its place. */
  window.crewriftChartData = async (place) => {
    const [path, number] = place.split("#");
    return JSON.parse((await crewriftData(path))[number]);
  };
})();
