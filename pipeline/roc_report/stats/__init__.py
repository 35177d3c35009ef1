"""Arrays in, numbers out: no files, tables, YAML or HTML."""
