"""A real Chromium, and a static server that gives a catalog a sub-path."""

import contextlib
import os
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support.tools import missing

SUB_PATH = "/team/skills/"


def chromium_path():
    names = (os.environ.get("SKILLPRESS_CHROMIUM"), "chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, (shutil.which(name) for name in names if name)), None)
    return path or missing("Chromium is not on PATH; `make tools` installs it")


def axe_source():
    for folder in filter(None, os.environ.get("NODE_PATH", "").split(os.pathsep)):
        if (script := Path(folder, "axe-core", "axe.min.js")).is_file():
            return script.read_text("utf-8")
    return missing("axe-core is not on NODE_PATH; `make tools` installs it")


@contextlib.contextmanager
def served(folder):
    """Gives the catalog's address. As on GitHub Pages, a missing file gets its 404.html."""

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *args):
            super().__init__(*args, directory=folder)

        def translate_path(self, path):
            inside = path.startswith(SUB_PATH)
            return super().translate_path(path.removeprefix(SUB_PATH) if inside else "absent")

        def send_error(self, code, *_):
            if self.path == "/favicon.ico":  # A browser asks the host for it beside a raw file.
                self.send_response(204)
                self.end_headers()
                return
            self.send_response(code)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(Path(folder, "404.html").read_bytes())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket.listen(128)  # A browser opens more connections at once than the default.
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{SUB_PATH}"
        finally:
            server.shutdown()
