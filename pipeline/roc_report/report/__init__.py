"""Analysis -> charts, page and tables. No statistics."""
