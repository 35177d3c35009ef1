"""The page's charts. Each function takes the outline and the analysis, and returns a Plot or None."""
