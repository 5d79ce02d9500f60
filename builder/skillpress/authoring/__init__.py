"""Commands that write to an author's working tree."""
