"""Reports on disk: safe writing, history and the site."""
