"""A text file's bytes, as UTF-8."""

import codecs
import gzip
from pathlib import Path

from charset_normalizer import from_bytes

from roc_report.errors import quoted, refuse

_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
_REMEDY = "Save it as CSV in UTF-8, or set dataset.encoding."


def read_utf8(path: Path, given: str | None, place: str, limit: int = -1) -> tuple[bytes, str]:
    """The file's text, or only its start, and the name of its encoding."""
    with path.open("rb") as file:
        data = (gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file).read(limit)
    if len(data) == limit:
        # A cut must not fall inside a character.
        data = data[: next((end for end in range(limit, 0, -2) if data[end - 2 : end].isascii()), 0)]
    encoding = given or _encoding_of(data)
    if encoding is None or (not given and encoding != "utf_16" and data[:100].count(0) > len(data[:100]) / 4):
        raise refuse(place, f"{path.name} is not text in {', '.join(_ENCODINGS.values())}. {_REMEDY}")
    try:
        if given or encoding != "utf_8":
            data = data.decode(encoding).encode()
    except LookupError:
        raise refuse(place, f"no encoding is called {quoted(encoding)}. Use a name such as cp1251.") from None
    except UnicodeError as error:
        line = data[: getattr(error, "start", 0)].count(b"\n") + 1
        raise refuse(f"{path.name}:{line}", f"this is not {encoding} text. {_REMEDY}") from None
    data = data.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")
    if b"\r" in data and data.count(b"\r") != data.count(b"\r\n"):
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data, _ENCODINGS.get(encoding, encoding)


def _encoding_of(data: bytes) -> str | None:
    # Its tests for natural language misjudge tables, so they get one character. All the bytes must still decode.
    found = from_bytes(
        data, steps=1, chunk_size=1, threshold=10, cp_isolation=[*_ENCODINGS], preemptive_behaviour=False
    )
    return best.encoding if (best := found.best()) else None
