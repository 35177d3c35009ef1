"""(Config, Dataset) -> Analysis, one stage to a module."""
