"""The site's words for tiers and capabilities."""

from typing import NamedTuple


class Wording(NamedTuple):
    short: str
    long: str


TIERS = {
    4: Wording("First-party", "The catalog's own"),
    3: Wording("Trusted", "Signed by a publisher that this catalog trusts"),
    2: Wording("Verified", "Signed by a publisher that this catalog knows"),
    1: Wording("Community", "Not signed by anyone that this catalog names"),
}

CAPABILITIES = {
    "on-load": Wording("Runs on load", "Runs on load"),
    "host": Wording("Network", "Connects to"),
    "secret": Wording("Secrets", "Reads secrets"),
    "script": Wording("Scripts", "Ships scripts"),
    "tool": Wording("Agent tools", "Uses agent tools"),
    "write": Wording("Writes files", "Writes to"),
    "package": Wording("Installs packages", "Installs packages"),
    "program": Wording("Runs programs", "Runs programs"),
}

ROW_CAPABILITIES = ("on-load", "host", "secret", "script")
"""Those that get a badge in lists."""
