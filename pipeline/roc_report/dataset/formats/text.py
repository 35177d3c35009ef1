"""A text file's bytes, as UTF-8."""

import codecs
import gzip
from pathlib import Path

import chardet

from roc_report.errors import quoted, refuse

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


def read_utf8(path: Path, encoding: str | None, place: str, limit: int = -1) -> tuple[bytes, str]:
    """The file's text, or only its start, and the name of its encoding."""
    with path.open("rb") as file:
        data = (gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file).read(limit)
    encoding = encoding or chardet.detect(data, max_bytes=len(data) or 1, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise refuse(place, f"{path.name} is not a table in text, or has stray control characters. Save it as CSV.")
    try:
        text = codecs.getincrementaldecoder(encoding)().decode(data, final=len(data) != limit)
    except LookupError:
        raise refuse(place, f"no encoding is called {quoted(encoding)}. Use a name such as cp1251.") from None
    except UnicodeError as error:
        line = data[: getattr(error, "start", 0)].count(b"\n") + 1
        raise refuse(f"{path.name}:{line}", f"this is not {encoding} text. Set dataset.encoding to match.") from None
    del data
    data = text.removeprefix("\ufeff").removesuffix("\x1a").encode()
    if b"\r" in data and data.count(b"\r") != data.count(b"\r\n"):
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data, encoding.upper().removesuffix("-SIG").replace("WINDOWS", "Windows")
