"""Users' names, made fit to stand in a chart or on one line."""


def legible(text: str) -> str:
    """On one line, and with nothing that XML forbids."""
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
