"""An episode's player, read as a person sees it: from what is drawn, and where on the screen."""

LEAD_IN = 72
"""A link opens this many ticks before its moment."""

_PLACES = """(figure, selector) => {
    const toGame = figure.querySelector('.ground').getScreenCTM().inverse();
    return [...figure.querySelectorAll(selector)].filter(mark => mark.getClientRects().length).map(mark => {
        const box = mark.getBoundingClientRect();
        const { x, y } = new DOMPoint(box.x + box.width / 2, box.y + box.height / 2).matrixTransform(toGame);
        return [mark.closest('[data-color]').dataset.color, [x, y]];
    });
}"""


class Player:
    def __init__(self, page, within="article"):
        self.page, self.figure = page, page.locator(within).locator("figure.replay")
        self._section = within if within.startswith("#") else ""  # of an exported page
        self.figure.locator(".stage").wait_for()

    @property
    def tick(self):
        return int(self.figure.locator("output").inner_text().rpartition("tick ")[2])

    @property
    def sentence(self):
        return self.figure.locator(".sentence span").inner_text()

    @property
    def chosen(self):
        return int(self.figure.locator(".player.chosen").inner_text())

    def wait_for_tick(self, comparison):
        """Such as `>= 1200`."""
        shown = f"output => Number(output.textContent.split('tick ')[1]) {comparison}"
        self.page.wait_for_function(shown, arg=self.figure.locator("output").element_handle())

    def go_to(self, tick, seat=None):
        """By the page's address, as a link would."""
        moment = f"t={tick + LEAD_IN}" + ("" if seat is None else f"&seat={seat}")
        self.page.evaluate("hash => location.hash = hash", f"{self._section}?{moment}" if self._section else moment)
        self.wait_for_tick(f"== {tick}")

    def button(self, name):
        return self.figure.get_by_role("button", name=name, exact=True)

    def places(self, selector=".map .player"):
        """By colour, where each such mark is drawn, in the game's own pixels."""
        return dict(self.figure.evaluate(_PLACES, selector))


def in_view(locator, frame=None):
    """Whether all of an element is on the screen, and within another element if one is given."""
    size = locator.page.viewport_size
    box, outer = locator.bounding_box(), frame.bounding_box() if frame else {"x": 0, "y": 0, **size}
    return all(
        outer[start] - 1 <= box[start] and box[start] + box[length] <= outer[start] + outer[length] + 1
        for start, length in (("x", "width"), ("y", "height"))
    )
