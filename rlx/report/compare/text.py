"""Wording that the terminal, the page and the CSV share."""


def printable(text: str) -> str:
    """Spells out control characters, so that a name can neither steer a terminal nor hide."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
