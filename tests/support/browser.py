"""A real browser, which fails a test on any script error or any request that leaves loopback."""

from urllib.parse import urlsplit

CHARTS_DRAWN = """[...document.querySelectorAll('figure.chart')]
    .every(figure => figure.closest('details:not([open])') || figure.querySelector('.canvas[role=img] svg'))"""
# Material adds results a few at a time, whenever the list is scrolled to its end.
_ALL_RESULTS_SHOWN = """() => {
    const list = document.querySelector('.md-search__scrollwrap');
    list.scrollTop = list.scrollTop ? 0 : list.scrollHeight;
    const total = parseInt(document.querySelector('.md-search-result__meta').textContent) || 0;
    return document.querySelectorAll('.md-search-result__item').length >= total;
}"""


class Visitor:
    def __init__(self, chromium, **options):
        self.context = chromium.new_context(**{"viewport": {"width": 1280, "height": 900}, **options})
        self.context.set_default_timeout(30_000)
        self.page = self.context.new_page()
        self.faults = []
        self.context.route(lambda url: urlsplit(url).hostname not in (None, "127.0.0.1"), self._refuse)
        self.page.on("pageerror", lambda error: self.faults.append(f"script error: {error}"))
        self.page.on("console", lambda said: said.type == "error" and self.faults.append(f"console: {said.text}"))
        self.page.on("dialog", lambda dialog: (self.faults.append(f"dialog: {dialog.message}"), dialog.dismiss()))

    def _refuse(self, route):
        self.faults.append(f"request to {route.request.url}")
        route.abort()

    def open(self, address):
        """The page, once all its charts are drawn."""
        self.page.goto(address)
        self.page.wait_for_function(CHARTS_DRAWN)
        return self.page

    def search(self, address, query):
        """Type into the site's search box; the results' addresses relative to the site, best first."""
        page = self.open(address)
        page.wait_for_function("document.querySelector('.md-search-result__meta').textContent.includes('Type to')")
        page.click(".md-search__input")
        page.keyboard.insert_text(query)
        page.keyboard.press("End")
        page.wait_for_function("/matching/.test(document.querySelector('.md-search-result__meta').textContent)")
        page.wait_for_function(_ALL_RESULTS_SHOWN, polling=60)
        links = page.eval_on_selector_all(".md-search-result__item > a:first-child", "all => all.map(a => a.href)")
        return [link.removeprefix(address) for link in links]
