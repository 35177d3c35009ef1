"""The page's tables. Each function takes the outline first and returns rows, which `cells.Table` lays out."""
