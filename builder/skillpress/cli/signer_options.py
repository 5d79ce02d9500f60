"""The options of every command that signs. `trust.signers` turns them into a signer."""

from pathlib import Path
from typing import Annotated

import typer

Key = Annotated[
    Path | None,
    typer.Option(
        "--key",
        metavar="FILE",
        help="A private key. Without it, the key's text is read from $SKILLPRESS_SIGNING_KEY.",
    ),
]
Keyless = Annotated[
    bool,
    typer.Option(
        "--keyless", help="Sign with Sigstore. This writes your identity to a public log."
    ),
]
TrustConfig = Annotated[
    Path | None,
    typer.Option(
        "--trust-config",
        metavar="FILE",
        help="Sign keyless with the private Sigstore instance that this file describes.",
    ),
]
