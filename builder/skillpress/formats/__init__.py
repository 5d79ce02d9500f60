"""The documents that Skillpress publishes, as typed models. docs/formats.md describes them."""
