"""What every layer needs: errors, limits, digests, safe text and safe writes."""
