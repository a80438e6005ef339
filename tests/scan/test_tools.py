import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from debatebot.core.evidence import Evidence
from debatebot_workers.engine.tools import Call, run_call
from debatebot_workers.scan import PinnedCodebase, open_codebase, parse_repository
from tests.support.repos import Repo

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
CART = "class Cart:\n    def total(self):\n        return sum(self.prices)\n"
CHECKOUT = "from shop.cart import Cart\n\n\ndef charge(cart):\n    subtotal = 0\n    return cart.total()\n"
SHOP = {"shop/cart.py": CART, "shop/checkout.py": CHECKOUT, "README.md": "The total is charged.\n"}


def call(codebase, tool, /, **arguments):
    result = run_call(Call(id="1", name=tool, arguments=json.dumps(arguments)), codebase.tools())
    assert len(result.text.encode()) < 8000
    return f"error: {result.text}" if result.is_error else result.text


def pages(codebase, tool, /, **arguments):
    """Follows the results' own directions to the end."""
    found = [call(codebase, tool, **arguments)]
    while more := re.search(r"\[There is more: repeat this call with page=(\d+).*\]$", found[-1]):
        found.append(call(codebase, tool, **arguments, page=int(more[1])))
    return found


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tools")
    repository = parse_repository(str(Repo(folder / "api", SHOP).path))
    with open_codebase([repository], folder / "cache", 1000) as codebase:
        yield codebase


def test_there_are_six_tools_with_plain_schemas_and_none_without_a_repository(shop):
    schemas = {tool.name: tool.parameters.model_json_schema() for tool in shop.tools()}
    assert {name: schema.get("required", []) for name, schema in schemas.items()} == {
        "read_file": ["path"],
        "search": ["pattern"],
        "find_symbol": ["name"],
        "list_files": [],
        "read_diff": [],
        "history": ["path"],
    }
    assert {it["type"] for schema in schemas.values() for it in schema["properties"].values()} == {"string", "integer"}
    assert PinnedCodebase([]).tools() == ()


@pytest.mark.parametrize("path", ["shop/cart.py", "./shop/cart.py", "/shop/cart.py", "b/shop/cart.py", "cart.py"])
def test_a_file_is_read_by_any_usual_spelling_of_its_path(shop, path):
    assert call(shop, "read_file", path=path, start_line=2, end_line=2, page=None) == (
        "=== shop/cart.py (3 lines)\n2 |     def total(self):"
    )


def test_lines_can_be_named_as_a_result_names_them(shop):
    assert call(shop, "read_file", path="shop/cart.py:2-2") == "=== shop/cart.py (3 lines)\n2 |     def total(self):"


def test_search_gives_source_code_first(shop):
    assert call(shop, "search", pattern=r"\btotal\b").split("\n") == [
        "Files that match: 3.",
        "=== shop/cart.py",
        "2 |     def total(self):",
        "=== shop/checkout.py",
        "6 |     return cart.total()",
        "=== README.md",
        "1 | The total is charged.",
    ]
    assert "shop/" not in call(shop, "search", pattern="(?i)TOTAL", path="*.md")
    assert call(shop, "search", pattern="^$", path="shop") == "Files that match: 1.\n=== shop/checkout.py\n2 |\n3 |"
    assert call(shop, "search", pattern=r"Cart:\s+def").startswith("No line matches.")


@pytest.mark.parametrize("name", ["total", "Cart.total", "total()", "def total"])
def test_a_symbol_has_its_definition_and_its_uses(shop, name):
    assert call(shop, "find_symbol", name=name).split("\n") == [
        "Definitions of total: 1. Files that name it: 3.",
        "=== shop/cart.py:2-3 (defines Cart.total)",
        "2 |     def total(self):",
        "=== shop/checkout.py (in charge)",
        "6 |     return cart.total()",
        "=== README.md",
        "1 | The total is charged.",
    ]


def test_a_class_chooses_among_namesakes(codebase_of):
    codebase = codebase_of({"a.py": CART.replace("Cart", "Bill"), "b.py": CART})
    headings = re.findall("=== (.*)", call(codebase, "find_symbol", name="Cart::total"))
    assert headings == ["b.py:2-3 (defines Cart.total)", "a.py (in Bill.total)"]


def test_a_large_folder_is_listed_one_level_deep(codebase_of):
    codebase = codebase_of({**SHOP, ".env": "A=1", **{f"app/[id]/page{n}.tsx": "" for n in range(70)}})
    assert call(codebase, "list_files").split("\n") == [
        "74 files.",
        ".env (can't be read: may hold secrets)",
        "README.md",
        "app/ (70 files)",
        "shop/ (2 files)",
    ]
    assert call(codebase, "list_files", path="shop/") == "2 files.\nshop/cart.py\nshop/checkout.py"
    assert call(codebase, "list_files", path="**/[id]/page6?.tsx").startswith("10 files.\napp/[id]/page60.tsx")


@pytest.mark.parametrize(
    ("tool", "arguments", "advice"),
    [
        ("read_file", {"path": "store/carts.py"}, "The nearest paths: shop/cart.py."),
        ("read_file", {"path": "../../outside.txt"}, "There is no ../../outside.txt at this commit."),
        ("read_file", {"path": "shop"}, "shop is a folder. list_files"),
        ("read_file", {"path": "shop/cart.py", "start_line": 9}, "has only 3 lines"),
        ("read_file", {"path": "shop/cart.py", "start_line": 3, "end_line": 1}, "is before start_line"),
        ("read_file", {"path": "shop/cart.py", "page": 4}, "the last is 1"),
        ("read_file", {"path": "shop/cart.py", "limit": 4}, "start_line, end_line"),
        ("read_file", {"path": "a" * 100_000}, "path is too long"),
        ("search", {"pattern": "total("}, "Bad pattern: missing ): total("),
        ("search", {"pattern": "(?<=a)b"}, "no lookahead"),
        ("search", {"pattern": ".{1000}"}, "too large"),
        ("search", {"pattern": ""}, "is empty"),
        ("search", {"pattern": "a", "path": "*.rb"}, "No file matches *.rb"),
        ("find_symbol", {"name": "()"}, "Give the name"),
        ("list_files", {"path": "shops"}, "The nearest paths: shop."),
        ("read_diff", {}, "There is no diff"),
        ("history", {"path": "--all"}, "There is no --all"),
        ("history", {"path": ":(top)"}, "There is no :(top)"),
    ],
)
def test_a_wrong_call_says_what_to_do(shop, tool, arguments, advice):
    result = call(shop, tool, **arguments)
    assert result.startswith("error: ")
    assert advice in result


def test_a_pattern_that_would_backtrack_for_ever_is_answered(codebase_of):
    assert call(codebase_of({"a.txt": "a" * 100_000 + "!"}), "search", pattern="^(a+)+$").startswith("No line matches")


def test_every_line_can_be_reached_however_long(codebase_of):
    wide = "".join(f"値{n};" for n in range(4000))
    codebase = codebase_of({"big.txt": "".join(f"row {n}\n" for n in range(1, 2001)) + wide})
    read, found = pages(codebase, "read_file", path="big.txt"), pages(codebase, "search", pattern="^row")
    assert re.findall(r"^(\d+) \| row \1$", "\n".join(read), re.M) == [str(n) for n in range(1, 2001)]
    assert "".join(re.findall(r"^2001 \| (?:\.\.\.)?(.*?)(?: \[cut\])?$", "\n".join(read), re.M)) == wide
    assert sum(page.count(" | row") for page in found) == 2000
    assert all("=== big.txt" in page for page in read + found)
    assert "値3000;" in call(codebase, "search", pattern="値3000;")


def test_lines_copied_from_a_result_are_a_checked_quote(shop):
    quote = call(shop, "read_file", path="shop/cart.py", start_line=2).partition("\n")[2]
    checked = shop.check(Evidence(quote=quote, path="shop/cart.py"))
    assert (checked.verified, checked.line) == (True, 2)


def test_no_tool_shows_a_secret_or_confirms_a_guess(repo, opened, tmp_path):
    (tmp_path / "outside.txt").write_text("swordfish\n")
    (repo.path / "link.txt").symlink_to(tmp_path / "outside.txt")
    repo.commit({".env": "WORD=swordfish\n", "app.py": "key = None\n"})
    repo.git("commit", "--allow-empty", "--amend", f"--message=Use {TOKEN}\n\n<!-- swordfish -->\nWhy.")
    change = {".env": "WORD=swordfish2\n", "app.py": f"key = '{TOKEN}'\ndef {TOKEN}():\n    return key\n"}
    codebase = opened(repo.pull_request(change))

    for guess in ("swordfish", TOKEN[:8]):
        assert call(codebase, "search", pattern=guess).startswith("No line matches")
    assert call(codebase, "find_symbol", name=TOKEN).startswith(f"{TOKEN} is nowhere")
    results = [call(codebase, "find_symbol", name="key"), call(codebase, "history", path=".")]
    for path in (".env", "link.txt", "app.py"):
        results += [call(codebase, tool, path=path) for tool in ("read_file", "read_diff", "history", "list_files")]
        results.append(call(codebase, "history", path=path, start_line=1))
    assert not re.search("swordfish|ghp_", "\n".join(results))
    assert "maintainer: Use [redacted]\n    Why." in results[1]


def test_a_diff_is_listed_and_read_page_by_page(repo, opened):
    repo.commit(SHOP)
    long = "".join(f"line_{n} = {n}\n" for n in range(1500))
    codebase = opened(repo.pull_request({"shop/cart.py": CART.replace("sum", "max"), "README.md": None, "n.py": long}))

    assert call(codebase, "read_diff").split("\n")[1:] == [
        "README.md: deleted +0 -1",
        "n.py: added +1500 -0",
        "shop/cart.py: changed +1 -1",
    ]
    assert "  |-        return sum(self.prices)\n3 |+        return max" in call(codebase, "read_diff", path="cart.py")
    assert "|-The total is charged." in call(codebase, "read_diff", path="README.md")
    assert "read_diff shows that" in call(codebase, "read_file", path="README.md")
    assert "doesn't touch shop/checkout.py" in call(codebase, "read_diff", path="shop/checkout.py")
    assert "\n".join(pages(codebase, "read_diff", path="n.py")).count("|+line_") == 1500


def test_history_stops_at_the_pinned_commit(repo, opened):
    commits = [repo.commit({"a.py": "first = 0\n" + f"second = {n}\n"})[:10] for n in range(13)]
    codebase = opened(repo.remote(commit=repo.git("rev-parse", "HEAD~1"), ref="main"))

    assert re.findall(r"^(\w{10}) ", "\n".join(pages(codebase, "history", path="a.py")), re.M) == commits[-2::-1]
    blame = call(codebase, "history", path="a.py", start_line=1).split("\n")[1:]
    assert [line[:10] for line in blame] == [commits[0], "1 | first ", commits[-2], "2 | second"]


def test_history_says_when_a_clone_is_shallow(repo, opened, tmp_path):
    for n in range(2):
        repo.commit({"a.py": f"a = {n}\n"})
    repo.git("clone", "--quiet", "--depth=1", repo.path.as_uri(), tmp_path / "shallow")
    assert call(opened(tmp_path / "shallow"), "history", path="a.py").startswith("This clone is shallow")


def test_a_file_with_an_odd_name_is_reached_by_the_name_that_is_listed(repo, opened):
    repo.commit({"a\tb*.py": "odd = 1\n", "ab.py": "plain = 1\n"})
    codebase = opened(repo.path)
    name = call(codebase, "list_files").split("\n")[1]
    assert call(codebase, "read_file", path=name).endswith("1 | odd = 1")
    assert call(codebase, "history", path=name, start_line=1).endswith("1 | odd = 1")


def test_a_repository_can_neither_run_a_program_nor_hide_a_file(repo, opened, tmp_path):
    repo.commit({"a.py": "needle = 1\n", "-x.py": "y = 1\n", ".gitattributes": "*.py binary diff=x export-ignore\n"})
    for key in ("diff.x.textconv", "diff.external", "gpg.program", "core.pager"):
        repo.git("config", key, f"touch {tmp_path}/ran; cat")
    repo.git("config", "log.showSignature", "true")
    repo.git("config", "blame.ignoreRevsFile", "absent")
    codebase = opened(repo.path)

    assert "1 | needle = 1" in call(codebase, "search", pattern="needle")
    assert "1 | needle = 1" in call(codebase, "history", path="a.py", start_line=1)
    assert "maintainer: Change" in call(codebase, "history", path="-x.py")
    assert not (tmp_path / "ran").exists()


def test_a_subfolder_is_all_that_can_be_seen(repo, opened):
    inside, outside = repo.commit(SHOP), repo.commit({"other.py": "total = 1\n"})
    codebase = opened(repo.path / "shop")

    assert call(codebase, "list_files") == "2 files.\ncart.py\ncheckout.py"
    assert call(codebase, "read_file", path="../other.py").startswith("error: There is no")
    assert outside[:10] not in call(codebase, "history", path=".")
    assert inside[:10] in call(codebase, "history", path="cart.py", start_line=1)


def test_several_repositories_are_told_apart_by_their_names(repo, opened, tmp_path):
    repo.commit(SHOP)
    codebase = opened(repo.remote(), Repo(tmp_path / "web", {"pay.js": "cart.total();\n"}).remote())

    assert re.findall(r"=== (\S+)", call(codebase, "find_symbol", name="total"))[-1] == "acme/web/pay.js"
    assert "acme/api" not in call(codebase, "search", pattern="total", path="acme/web")
    assert "maintainer: Change" in call(codebase, "history", path="acme/web")
    assert call(codebase, "history", path=".") == "error: Begin the path with one of: acme/api/, acme/web/."


def test_a_plain_folder_has_no_history(codebase_of):
    assert "plain folder" in call(codebase_of(SHOP), "history", path="README.md")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp932"])
def test_a_file_is_searched_as_it_is_shown(codebase_of, encoding):
    text = "# 合計金額を計算して、画面に表示します。\r\nprice = 1\r\n# 消費税は含まれていません。\r\n"
    codebase = codebase_of({"a.py": text.encode(encoding)})
    assert call(codebase, "search", pattern="消費税.*。$").endswith("3 | # 消費税は含まれていません。")


def test_each_commit_is_searched_as_itself_whatever_was_searched_since(repo, opened, cache):
    repo.commit(SHOP)
    codebases = []
    for n in range(5):
        repo.commit({"version.py": f"VERSION = {n}\n"})
        codebases.append(opened(repo.path))
        call(codebases[-1], "search", pattern="VERSION")

    assert [call(it, "search", pattern="VERSION")[-1] for it in codebases] == list("01234")
    assert len({call(it, "find_symbol", name="total") for it in codebases}) == 1
    assert len(list(cache.glob("*/*.snapshot"))) == 3


def test_a_search_within_a_file_can_be_tied_to_its_start(repo, opened):
    repo.commit({"a.py": "first = 1\n", "b.py": "second = 2\n", "c.py": "third = 3\n"})
    assert call(opened(repo.path), "search", pattern=r"\Asecond", path="b.py").endswith("1 | second = 2")


def test_a_damaged_cache_is_built_again(repo, opened, cache):
    repo.commit(SHOP)
    before = call(opened(repo.path), "search", pattern="total")
    (snapshot,) = cache.glob("*/*.snapshot")
    snapshot.write_bytes(snapshot.read_bytes()[:-20])
    assert call(opened(repo.path), "search", pattern="total") == before


def test_threads_get_the_same_answer(repo, opened):
    repo.commit(SHOP)
    unsearched = opened(repo.path)
    with ThreadPoolExecutor(8) as pool:
        (answer,) = set(pool.map(lambda _: call(unsearched, "find_symbol", name="total"), range(16)))
    assert "defines Cart.total" in answer


def test_an_asset_that_a_partial_clone_lacks_does_not_stop_a_search(repo, opened):
    repo.commit(SHOP | {"fixtures/orders.db": b"\0" * 100})
    blob = repo.git("rev-parse", "HEAD:fixtures/orders.db")
    (repo.path / ".git" / "objects" / blob[:2] / blob[2:]).unlink()
    shop = opened(repo.path)

    assert "shop/checkout.py" in call(shop, "search", pattern="subtotal")
    assert "missing from the clone" in call(shop, "read_file", path="fixtures/orders.db")
