"""What a user has said about whom to trust."""

from dataclasses import dataclass

from skillpress.client.catalog import Catalog, open_catalog
from skillpress.formats.trust import SignerPin


@dataclass(frozen=True)
class Access:
    signer: SignerPin | None = None
    trust_root: bytes | None = None

    def open(self, location: str, *, cache: bool = True) -> Catalog:
        return open_catalog(location, signer=self.signer, trust_root=self.trust_root, cache=cache)


ANYONE = Access()
