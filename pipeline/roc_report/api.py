"""The Python API. The command is a thin layer over it.

Heavy imports wait inside the functions: a config's mistakes are reported before they load, and the chart
renderer warms up in its own process meanwhile.
"""

import os
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from roc_report.errors import InputError, Problem, Problems, quoted
from roc_report.report.renderer import ChartRenderer

if TYPE_CHECKING:
    import pandas

    from roc_report.config.loading import ConfigSource
    from roc_report.report.site import Entry
    from roc_report.stages.analysis import Analysis
    from roc_report.stages.preparation import Prepared
    from roc_report.stages.results import Results

Folder = str | os.PathLike[str]
Progress = Callable[[str, int, int], None]
INDEX = "index"
OUT_OF_MEMORY = "the data do not fit in memory. Group them first and use `count`, as docs/large-data.md shows."


@dataclass(frozen=True)
class Report:
    results: "Results"
    html: Path
    json: Path


@dataclass(frozen=True)
class Site:
    reports: dict[Path, Report | InputError]
    """By config. A bad one spares the others."""
    index: Path

    def entries(self) -> "list[Entry]":
        from roc_report.report.site import Entry

        return [Entry(path.stem, getattr(made, "results", None)) for path, made in self.reports.items()]

    def summary(self) -> str:
        """Markdown, for a CI job's page."""
        from roc_report.report.site import render_summary

        return render_summary(self.entries())


def _silent(stage: str, done: int, total: int) -> None:
    """The default for `progress`."""


def _prepare(config: "ConfigSource", data: "pandas.DataFrame | None") -> "Prepared":
    from roc_report.config.loading import load
    from roc_report.stages.planning import plan

    planned = plan(load(config, with_frame=data is not None), data)

    from roc_report.stages.preparation import prepare

    return prepare(planned)


def check(config: "ConfigSource", data: "pandas.DataFrame | None" = None) -> None:
    """Raise InputError, with every mistake found, unless the config and its data would give a report."""
    _prepare(config, data)


def analyze(config: "ConfigSource", data: "pandas.DataFrame | None" = None) -> "Analysis":
    """Compute every figure, and write nothing. `config` is a YAML file's path, or the same keys as a mapping."""
    prepared = _prepare(config, data)

    from roc_report.stages.run import run_stages

    return run_stages(prepared, _silent)


def build(
    config: "ConfigSource",
    output: Folder = "reports",
    *,
    data: "pandas.DataFrame | None" = None,
    name: str | None = None,
    history: Folder | None = None,
    csv: bool = False,
    progress: Progress = _silent,
    renderer: ChartRenderer | None = None,
) -> Report:
    """Write `<name>.html` and `<name>.json` to `output`. The name is the config's stem unless given."""
    with nullcontext(renderer) if renderer else ChartRenderer() as charts:
        progress("Reading", 0, 1)
        prepared = _prepare(config, data)

        from roc_report.publish import stored
        from roc_report.publish.files import refuse_foreign, write_all
        from roc_report.publish.history import Archive, record_of, with_history
        from roc_report.stages.checks import with_checks
        from roc_report.stages.run import run_stages

        file, folder, files = prepared.file, Path(output), {}
        name = name or file.stem
        page, results_file = folder / f"{name}.html", folder / f"{name}.json"
        refuse_foreign({page: b"", results_file: b""})
        analysis = run_stages(prepared, progress, with_thresholds=csv)
        del prepared
        results = replace(analysis.results, provenance=replace(analysis.results.provenance, name=name))
        if history is not None:
            archive = Archive.read(Path(history), results)
            results = with_checks(results, file.config.checks, archive.earlier[-1] if archive.earlier else None)
            files[archive.path] = record_of(results)
            results = with_history(results, archive)
        analysis = replace(analysis, results=results)
        progress("Drawing", 0, 1)

        from roc_report.report.page import render_page

        templates = file.folder / file.config.templates if file.config.templates else None
        files[page] = render_page(analysis, charts, file.config.sections, templates).encode()
    files[results_file] = stored.dumps(results)
    if csv:
        from roc_report.report.tables import csv_tables

        files |= {folder / f"{name}-tables" / table: text.encode() for table, text in csv_tables(analysis).items()}
    write_all(files)
    return Report(results, page, results_file)


def find_configs(paths: Iterable[Folder]) -> list[Path]:
    """A folder stands for the YAML files in it. Refuses configs whose reports would collide."""
    found: dict[Path, Path] = {}
    problems = Problems()
    for path in map(Path, paths):
        inside = [path]
        if path.is_dir():
            visible = (file for file in path.glob("[!.]*") if file.is_file())
            inside = sorted(file for file in visible if file.suffix.lower() in (".yaml", ".yml"))
            if not inside:
                problems.add(str(path), "this folder has no .yaml file. Start one with --init.")
        for file in inside:
            found.setdefault(file.resolve(), file)
    stems: dict[str, Path] = {}
    for file in found.values():
        # Letter case does not tell files apart on every disk.
        if (earlier := stems.setdefault(file.stem.casefold(), file)) is not file:
            problems.add(str(file), f"its report would replace that of {quoted(earlier)}. Rename one of them.")
        elif file.stem.casefold() == INDEX:
            problems.add(str(file), f"the name {INDEX} is kept for a site's front page. Rename this config.")
    problems.raise_any()
    return list(found.values())


def build_site(
    configs: Iterable[Folder],
    output: Folder = "reports",
    *,
    history: Folder | None = None,
    csv: bool = False,
    progress: Progress = _silent,
) -> Site:
    """Build configs, and folders of them, in one process, and write index.html."""
    paths, index = find_configs(configs), Path(output) / f"{INDEX}.html"
    reports: dict[Path, Report | InputError] = {}
    with ChartRenderer() as renderer:
        from roc_report.publish.files import refuse_foreign, write_all

        refuse_foreign({index: b""})
        for path in paths:

            def tell(stage: str, done: int, total: int, stem: str = path.stem) -> None:
                progress(f"{stem}: {stage}", done, total)

            try:
                reports[path] = build(path, output, history=history, csv=csv, progress=tell, renderer=renderer)
            except InputError as error:
                reports[path] = error
            except MemoryError:
                reports[path] = InputError(Problem(str(path), OUT_OF_MEMORY))

    from roc_report.report.site import render_index

    site = Site(reports, index)
    write_all({index: render_index(site.entries()).encode()})
    return site
