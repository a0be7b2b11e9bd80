"""An index of more reports than fit on a screen."""

from tests.support.games import RIVALS, game
from tests.support.serving import static_site


def test_a_long_index_shows_a_hundred_and_filters_them_all(work, visit):
    game(work.root / "many")
    game(work.root / "rare", policies=("crewborg:v1", *RIVALS))
    work.run("batch", "many", "--name", "many")
    work.run("batch", "rare", "--name", "zz-rare")
    records = work.root / "content" / "records"
    for number in range(108):
        (records / f"many-{number}.json").write_bytes((records / "many.json").read_bytes())
    work.spawn("mkdocs", "build", "--strict")
    with static_site(work.root / "site") as address:
        page = visit().open(address + "batches/")
        shown = page.locator("tbody tr:visible")
        assert (shown.count(), page.inner_text(".filters [role=status]")) == (100, "Showing 100 of 110")
        page.select_option("select[name=policy]", "crewborg:v1")
        assert shown.locator("a").all_inner_texts() == ["crewborg:v1 in rare"]
        page.select_option("select[name=policy]", "")
        page.get_by_role("button", name="Show all").click()
        assert shown.count() == 110
