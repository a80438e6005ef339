from urllib.parse import quote

from tests.support.pages import words
from tests.support.pushes import Pushing, finding, saying


def test_a_page_shows_what_a_push_fixed_and_raised(github, get):
    work, mend, fault = Pushing(github, debate=False), "page_limit = min(asked, 100)", "drop_table(orders_table)"
    answer = saying(finding("important", "It drops the table", fault), mended={"C1": mend, "I1": mend})
    head = work.push({5: mend, 30: fault}, answer)[:7]

    page = words(get(f"/debates/github/{quote('acme/shop#1')}"))
    assert f"To confirm looks fixed by {head}" in page
    assert f"Resolved fixed by {head}" in page
    assert f"What is new in {head} was reviewed. New: I2 · Fixed: C1, I1" in page
