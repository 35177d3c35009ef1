"""Write a report's files all or not at all, and never over a file that this tool did not write."""

import os
import re
import secrets
import stat
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from roc_report.errors import InputError, Problems, refuse
from roc_report.results.run import GENERATOR

SIGNATURES = {
    ".html": re.compile(f'<meta name="generator" content="{GENERATOR}"'.encode()),
    ".json": re.compile(f'"generator": ?"{GENERATOR}"'.encode()),
}
FOREIGN = "this exists, and run-report did not write it. Move it, or choose a folder with -o."


def refuse_foreign(paths: Iterable[Path]) -> None:
    """A page or results file is known by its signature. `extras` knows the other kinds."""
    problems = Problems()
    for path in paths:
        if signature := SIGNATURES.get(path.suffix):
            try:
                with path.open("rb") as file:
                    ours = signature.search(file.read(1100))
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                ours = None
            if not ours:
                problems.add(str(path), FOREIGN)
    problems.raise_any()


def cannot_write(path: Path, error: OSError) -> InputError:
    remedy = "Free some space, or choose a folder that you may write to."
    return refuse(str(path), f"cannot write this ({error.strerror}). {remedy}")


def write_all(files: Mapping[Path, bytes]) -> None:
    """Every file is complete under a temporary name before the first one is replaced."""
    refuse_foreign(files)
    drafts = {path: path.with_name(f".{secrets.token_hex(8)}.tmp") for path in files}
    try:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            _draft(draft, files[path], path.stat() if path.exists() else None)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise cannot_write(path, error) from None
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def _draft(draft: Path, content: bytes, earlier: os.stat_result | None) -> None:
    """At no moment may more people read it than could read the file that it replaces."""
    draft.touch(0o600 if earlier else 0o666, exist_ok=False)
    with draft.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    if earlier:
        mode = stat.S_IMODE(earlier.st_mode)
        if (own := draft.stat()).st_gid != earlier.st_gid or own.st_uid != earlier.st_uid:
            try:
                os.chown(draft, earlier.st_uid if os.geteuid() == 0 else -1, earlier.st_gid)
            except PermissionError:
                # Our group is not the one that was let in, so it gets what everyone else had.
                mode = mode & ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
        draft.chmod(mode)
