"""Everything that a run finds. These records are the results JSON, field for field (docs/results.md)."""
