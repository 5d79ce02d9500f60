"""What a first search downloads, and whether the browser ranks as the command line does.

    python -m benchmarks.site_search CATALOG QUERIES

CATALOG is a built catalog's folder. QUERIES has a `{"query": "..."}` object on each line.
"""

import argparse
import gzip
import json
from pathlib import Path
from statistics import median
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import sync_playwright

from skillpress.search.engine import Engine
from tests.support.browser import SUB_PATH, chromium_path, served

TOP_TEN = """async (queries) => {
    const main = document.querySelector("script[type=module]").src;
    const { index } = await import(new URL("catalog.js", main));
    const found = [];
    for (const query of queries) {
        const { skills } = await index.rank(query);
        const cards = await Promise.all(skills.slice(0, 10).map((it) => index.card(it)));
        found.push(cards.map((card) => card.id));
    }
    return found;
}"""


def first_search_bytes(browser, home, folder, query):
    """Everything that an empty cache fetches for a page of results, each file gzipped."""
    paths = set()
    with browser.new_context() as context:
        context.on("request", lambda request: paths.add(urlsplit(request.url).path))
        page = context.new_page()
        page.goto(f"{home}skills/?{urlencode({'q': query})}")
        page.wait_for_selector("#rows[aria-busy=false]", timeout=120_000)
    files = (folder / path.removeprefix(SUB_PATH) for path in paths)
    return sum(
        len(gzip.compress((it / "index.html" if it.is_dir() else it).read_bytes(), 6))
        for it in files
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalog", type=Path)
    parser.add_argument("queries", type=Path)
    parser.add_argument("--weighed", type=int, default=12, help="how many first searches to weigh")
    options = parser.parse_args()
    lines = options.queries.read_text("utf-8").splitlines()
    queries = [json.loads(line)["query"] for line in lines if line.strip()]
    engine = Engine(lambda path: (options.catalog / path).read_bytes())
    wanted = [[hit.id for hit in engine.search(it, mode="lexical").results] for it in queries]
    by_length = sorted(queries, key=len)
    weighed = by_length[:: max(1, len(queries) // options.weighed)]
    with served(options.catalog) as home, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path())
        page = browser.new_page()
        page.goto(home)
        found = page.evaluate(TOP_TEN, queries)
        same = sum(one == other for one, other in zip(found, wanted, strict=True))
        print(f"The same top 10 for {same:,} of {len(queries):,} queries")
        sizes = [first_search_bytes(browser, home, options.catalog, it) for it in weighed]
    for query, size in zip(weighed, sizes, strict=True):
        print(f"{len(query.split()):4} words {size / 1000:6.0f} kB")
    print(f"A first search: median {median(sizes) / 1000:.0f} kB, most {max(sizes) / 1000:.0f} kB")


if __name__ == "__main__":
    main()
