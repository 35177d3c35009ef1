"""Reports on disk: safe writing, stored results, CSV tables and history."""
