"""A finished page, turned into files for a paper: Word, and each chart as a figure."""
