"""A real browser, which fails a test on any script error or any request that leaves loopback."""

import re
from urllib.parse import urlsplit

CHARTS_DRAWN = """[...document.querySelectorAll('figure.chart')]
    .every(figure => figure.closest('details:not([open])') || figure.querySelector('.canvas[role=img] svg'))
    && !document.querySelector('figure.replay:not(:has(.stage))')"""

_open_pages = set()


def close_pages_at(address):
    """Call this before a server stops. A page goes on asking after it has loaded, as for its icon or for a reload."""
    for page in [page for page in _open_pages if urlsplit(page.url).netloc == urlsplit(address).netloc]:
        page.close()


class Visitor:
    def __init__(self, chromium, **options):
        self.context = chromium.new_context(**{"viewport": {"width": 1280, "height": 900}, **options})
        self.context.set_default_timeout(30_000)
        self.page = self.context.new_page()
        _open_pages.add(self.page)
        self.page.on("close", _open_pages.discard)
        self.faults = []
        self.context.route(lambda url: urlsplit(url).hostname not in (None, "127.0.0.1"), self._refuse)
        self.page.on("pageerror", lambda error: self.faults.append(f"script error: {error}"))
        self.page.on("console", lambda said: said.type == "error" and self.faults.append(f"console: {said.text}"))
        self.page.on("dialog", lambda dialog: (self.faults.append(f"dialog: {dialog.message}"), dialog.dismiss()))

    def _refuse(self, route):
        self.faults.append(f"request to {route.request.url}")
        route.abort()

    def open(self, address):
        """The page, once all its charts and players are drawn."""
        self.page.goto(address)
        self.page.wait_for_function(CHARTS_DRAWN)
        return self.page

    def unfold(self, title):
        """Open the fold with this title, and give it once its charts are drawn."""
        summary = self.page.locator("summary", has_text=title)
        summary.click()
        self.page.wait_for_function(CHARTS_DRAWN)
        return summary.locator("..")

    def search(self, address, query, *, whole_list=True):
        """Type into the search box of the page at `address`; the results' addresses relative to it, best first."""
        page = self.open(address)
        page.get_by_role("searchbox").fill(query)
        page.locator(".search-results [role=status]", has_text=re.compile(r"\d results?")).wait_for()
        results, more = page.locator(".search-results li a"), page.get_by_role("button", name="Show more")
        while whole_list and more.is_visible():
            shown = results.count()
            more.click()
            results.nth(shown).wait_for()
        return [link.removeprefix(address) for link in results.evaluate_all("all => all.map(a => a.href)")]
