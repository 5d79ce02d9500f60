"""What a first search downloads, and whether the browser ranks as the command line does.

    python -m benchmarks.site_search CATALOG QUERIES

CATALOG is a built catalog's folder. QUERIES has a `{"query": "..."}` object on each line.
"""

import argparse
import gzip
import json
from functools import cache
from pathlib import Path
from statistics import median
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import sync_playwright

from skillpress.search.engine import Engine
from tests.support.browser import SUB_PATH, chromium_path, served

TOP_TEN = """async (queries) => {
    const main = document.querySelector("script[type=module]").src;
    const { read } = await import(new URL("catalog.js", main));
    const { Index } = await import(new URL("search/index.js", main));
    const found = [];
    for (const query of queries) {
        const paths = new Set();
        const index = new Index((path) => (paths.add(path), read(path)));
        const { skills } = await index.rank(query);
        const cards = await Promise.all(skills.slice(0, 10).map((it) => index.card(it)));
        found.push({ ids: cards.map((card) => card.id), paths: [...paths] });
    }
    return found;
}"""


@cache
def gzipped_size(path):
    return len(gzip.compress((path / "index.html" if path.is_dir() else path).read_bytes(), 6))


def first_search_paths(browser, home, query):
    """Everything that an empty cache fetches for a page of results."""
    paths = set()
    with browser.new_context() as context:
        context.on("request", lambda request: paths.add(urlsplit(request.url).path))
        page = context.new_page()
        page.goto(f"{home}skills/?{urlencode({'q': query})}")
        page.wait_for_selector("#rows[aria-busy=false]", timeout=120_000)
    return {path.removeprefix(SUB_PATH) for path in paths}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalog", type=Path)
    parser.add_argument("queries", type=Path)
    parser.add_argument("--budget", type=int, default=250, help="in kB, gzipped")
    options = parser.parse_args()

    def kilobytes(paths):
        return sum(gzipped_size(options.catalog / path) for path in paths) / 1000

    lines = options.queries.read_text("utf-8").splitlines()
    queries = [json.loads(line)["query"] for line in lines if line.strip()]
    engine = Engine(lambda path: (options.catalog / path).read_bytes())
    wanted = [[hit.id for hit in engine.search(it, mode="lexical").results] for it in queries]
    with served(options.catalog) as home, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path())
        page = browser.new_page()
        page.goto(home)
        found = page.evaluate(TOP_TEN, queries)
        index_sizes = [kilobytes(it["paths"]) for it in found]
        heaviest = index_sizes.index(max(index_sizes))
        fetched = first_search_paths(browser, home, queries[heaviest])
    same = sum(it["ids"] == ids for it, ids in zip(found, wanted, strict=True))
    print(f"The same top 10 for {same:,} of {len(queries):,} queries")
    frame = kilobytes(fetched - set(found[heaviest]["paths"]))
    sizes = [frame + size for size in index_sizes]
    over = sum(size > options.budget for size in sizes)
    print(f"A first search, of which {frame:.0f} kB is the page, its styles, scripts and filters:")
    print(f"median {median(sizes):.0f} kB; {over} queries over {options.budget} kB")
    print(f"most {kilobytes(fetched):.0f} kB, for {len(queries[heaviest].split())} words")


if __name__ == "__main__":
    main()
