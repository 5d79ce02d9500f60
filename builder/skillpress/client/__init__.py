"""Reading, verifying and installing from a published catalog."""

from skillpress.client.catalog import Catalog, open_catalog

__all__ = ["Catalog", "open_catalog"]
