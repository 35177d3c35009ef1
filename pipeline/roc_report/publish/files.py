"""Write a report's files all or not at all, and never over a file that this tool did not write."""

import os
import secrets
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from roc_report.errors import Problems, refuse
from roc_report.stages.results import GENERATOR

SIGNATURES = {".html": f'<meta name="generator" content="{GENERATOR}"', ".json": f'"generator": "{GENERATOR}"'}


def refuse_foreign(paths: Mapping[Path, bytes]) -> None:
    """A page or results file is known by its signature, a table by its header line."""
    problems = Problems()
    for path, content in paths.items():
        signature = SIGNATURES[path.suffix].encode() if path.suffix in SIGNATURES else content.partition(b"\n")[0]
        try:
            with path.open("rb") as file:
                ours = signature in file.read(len(signature) + 1000)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            ours = False
        if not ours:
            problems.add(
                str(path), "this exists, and run-report did not write it. Move it, or choose a folder with -o."
            )
    problems.raise_any()


def write_all(files: Mapping[Path, bytes]) -> None:
    """Every file is complete under a temporary name before the first one is replaced."""
    refuse_foreign(files)
    drafts = {path: path.with_name(f".{secrets.token_hex(8)}.tmp") for path in files}
    try:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("xb") as file:
                file.write(files[path])
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise refuse(
            str(path),
            f"cannot write this ({error.strerror}). Free some space, or choose a folder that you may write to.",
        ) from None
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
