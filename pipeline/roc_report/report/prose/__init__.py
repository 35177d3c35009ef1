"""The page's computed sentences, as plain text. Each function takes the outline first."""
