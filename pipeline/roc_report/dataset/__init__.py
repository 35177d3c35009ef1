"""A file, a query or a DataFrame -> typed columns and a yes-or-no outcome."""
