"""Labels and scores in, tables and charts out: the API for working at a prompt."""
