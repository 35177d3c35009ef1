"""The Python API. The command is a thin layer over it.

Heavy imports wait inside the functions: a config's mistakes are reported before they load, and the chart
renderer warms up meanwhile.
"""

import os
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from roc_report.errors import InputError, Problem, Problems, quoted, refuse
from roc_report.report.renderer import ChartRenderer
from roc_report.workers import Progress, silent

if TYPE_CHECKING:
    import pandas
    from numpy.typing import ArrayLike

    from roc_report.config.loading import ConfigSource
    from roc_report.notebook.analysis import Analysis
    from roc_report.report.site import Entry
    from roc_report.results.run import Results
    from roc_report.stages.planning import Plan
    from roc_report.stages.preparation import Prepared


class ArrowStream(Protocol):
    """A polars or pyarrow table, a DuckDB relation, and the like."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Frame: TypeAlias = "pandas.DataFrame | ArrowStream"
Folder = str | os.PathLike[str]
INDEX = "index"
OUT_OF_MEMORY = "the data do not fit in memory. Group them first and use `count`, as docs/large-data.md shows."


@dataclass(frozen=True)
class Report:
    """What `build` wrote."""

    results: "Results" = field(repr=False)
    html: Path
    json: Path
    extras: tuple[Path, ...] = ()
    """The folder of tables, the folder of figures and the Word file, as far as they were asked for."""
    removed: tuple[Path, ...] = field(default=(), repr=False)
    """An earlier build's tables, figures and Word file that these results outdated."""


@dataclass(frozen=True)
class Site:
    """What `build_site` wrote."""

    reports: dict[Path, Report | InputError] = field(repr=False)
    """By config. A bad one spares the others."""
    index: Path

    def entries(self) -> "list[Entry]":
        from roc_report.publish.report_files import left_behind
        from roc_report.report.site import Entry

        return [
            Entry(path.stem, made.results) if isinstance(made, Report) else left_behind(self.index.parent, path.stem)
            for path, made in self.reports.items()
        ]

    def summary(self) -> str:
        """Markdown, for a CI job's page."""
        from roc_report.report.site import render_summary

        return render_summary(self.entries())


def _plan(config: "ConfigSource", data: "Frame | None", lacks_history: bool = False) -> "Plan":
    if not isinstance(config, str | os.PathLike | Mapping):
        raise refuse(
            "config",
            f"this is a {type(config).__name__}. Give a YAML file's path or a mapping of its keys, and a table as "
            "`data`. For labels and scores alone, call evaluate(y, scores).",
        )
    if isinstance(data, str | os.PathLike):
        raise refuse("data", "this takes a table in memory. Name a file with the config's key `dataset`.")

    from roc_report.config.loading import load
    from roc_report.models.kinds import Config
    from roc_report.stages import check_plans
    from roc_report.stages.planning import plan

    file, problems = load(config, Config, with_frame=data is not None), Problems()
    with problems.gathering():
        planned = plan(file, data)
    if lacks_history and not file.problems:
        with problems.gathering():
            check_plans.require_history(file)
    problems.raise_any()
    return planned


def _prepare(planned: "Plan") -> "Prepared":
    from roc_report.stages.preparation import prepare

    return prepare(planned)


def check(config: "ConfigSource", data: "Frame | None" = None, *, history: Folder | None = None) -> None:
    """Raise InputError, with every mistake found, unless `build` would give a report with the same arguments."""
    _prepare(_plan(config, data, lacks_history=history is None))


def analyze(config: "ConfigSource", data: "Frame | None" = None) -> "Analysis":
    """Compute every figure, and write nothing.

    Args:
        config: A YAML file's path, or the same keys as a mapping.
        data: A pandas, polars or other Arrow table, in place of the config's `dataset`.

    Raises:
        InputError: With every mistake found in the config or the data.
    """
    prepared = _prepare(_plan(config, data))

    from roc_report.notebook.analysis import Analysis
    from roc_report.stages.checks import with_checks
    from roc_report.stages.run import run_stages

    file, found = prepared.file, run_stages(prepared, silent, with_scores=True)
    return Analysis(**{**vars(found), "results": with_checks(found.results, file.config.checks)}, file=file)


def evaluate(
    y: "ArrayLike",
    scores: "Mapping[str, ArrayLike] | Frame | ArrayLike",
    *,
    positive_class: object = None,
    probabilities: bool = True,
    **config: Any,
) -> "Analysis":
    """Judge and compare the scores of models that were made elsewhere.

        analysis = evaluate(y_test, {"forest": p1, "boosting": p2}, subgroups={"sex": sex})

    Args:
        y: Each case's true class: a list, a numpy array, or a pandas or polars series.
        scores: Such arrays by model name, a frame with a column for each model, or one array. Higher is positive.
        positive_class: The label, or labels, to detect. Not needed for booleans, or for 0 and 1.
        probabilities: Whether scores that all lie within 0 to 1 are probabilities, and so have a calibration.
        **config: Any key of a config. Where a key names a column, as `subgroups`, `cluster`, `weight` and `time`
            do, give the array itself.

    Raises:
        InputError: With what to pass instead.
    """
    from roc_report.notebook.arrays import as_study

    study = as_study(y, scores, positive_class, probabilities, config)
    analysis = analyze(study.config, study.frame)
    return replace(analysis, results=replace(analysis.results, notices=[*analysis.results.notices, *study.notices]))


def predict(results: "Results | Analysis | Report | Folder", table: "Frame | Folder") -> "pandas.DataFrame":
    """Score new cases with a report's models and main cutoffs.

    Args:
        results: A report's JSON file, or what `build` or `analyze` returned.
        table: A frame or a data file with the models' columns. It needs no outcome.

    Returns:
        The table's rows in order, with `NAME_score` and `NAME_call` (1 or 0) for each model. Both are missing for a
        row that cannot be scored, and a warning counts such rows.
    """
    from roc_report.publish.predictions import as_frame

    return as_frame(getattr(results, "results", results), table)


def build(
    config: "ConfigSource",
    output: Folder = "reports",
    *,
    data: "Frame | None" = None,
    name: str | None = None,
    history: Folder | None = None,
    csv: bool = False,
    docx: bool = False,
    figures: bool = False,
    progress: Progress = silent,
    renderer: ChartRenderer | None = None,
    in_site: bool = False,
) -> Report:
    """Write `<name>.html` and `<name>.json`, and whatever else is asked for: all of them, or none.

    Args:
        config: A YAML file's path, or the same keys as a mapping.
        output: The folder to write to.
        data: A pandas, polars or other Arrow table, in place of the config's `dataset`.
        name: Default: the config's stem.
        history: A folder of earlier runs to compare with. This run is added to it.
        csv: Also write the tables to `<name>-tables/`.
        docx: Also write `<name>.docx`. Needs the extra `word`.
        figures: Also write each chart to `<name>-figures/` as SVG, PDF and PNG.
        progress: Called with a stage's name, its steps done and its steps in all.
        renderer: One that several builds share.
        in_site: Link the page to the `index.html` beside it.

    Raises:
        InputError: For a mistake in the config, the data or the folder. For a failed check, read `results.passed`.
    """
    if not isinstance(output, str | os.PathLike):
        message = (
            f"this is a {type(output).__name__}, not a folder. A table belongs in `data`: build(config, data=...)."
        )
        raise refuse("output", message)
    with nullcontext(renderer) if renderer else ChartRenderer() as charts:
        progress("Reading", 0, 1)
        planned = _plan(config, data, lacks_history=history is None)
        charts.expect_page()
        prepared = _prepare(planned)

        from roc_report.publish.report_files import ReportFiles
        from roc_report.stages.run import run_stages

        file = prepared.file
        files = ReportFiles(Path(output), name or file.stem, csv, docx, figures, in_site)
        files.refuse_early()
        analysis = run_stages(prepared, progress, with_scores=csv or history is not None)
        del planned, prepared
        progress("Drawing", 0, 1)
        results, removed = files.write(analysis, file, charts, None if history is None else Path(history))
    return Report(results, files.page, files.results, files.asked_for, tuple(removed))


def find_configs(paths: Iterable[Folder]) -> list[Path]:
    """A folder stands for the YAML files in it. Refuses configs whose reports would collide."""
    found: dict[Path, Path] = {}
    problems = Problems()
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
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
    docx: bool = False,
    figures: bool = False,
    progress: Progress = silent,
) -> Site:
    """Build configs, and folders of them, in one process, and write index.html. The options are those of `build`.

    A bad config raises nothing: its InputError stands in `reports`, and the index marks its earlier page as stale.
    """
    paths, index = find_configs(configs), Path(output) / f"{INDEX}.html"
    options: dict[str, Any] = {"history": history, "csv": csv, "docx": docx, "figures": figures, "in_site": True}
    reports: dict[Path, Report | InputError] = {}
    with ChartRenderer() as renderer:
        from roc_report.publish.files import refuse_foreign, write_all

        refuse_foreign([index])
        for path in paths:

            def tell(stage: str, done: int, total: int, stem: str = path.stem) -> None:
                progress(f"{stem}: {stage}", done, total)

            try:
                reports[path] = build(path, output, progress=tell, renderer=renderer, **options)
            except InputError as error:
                reports[path] = error
            except MemoryError:
                reports[path] = InputError(Problem(str(path), OUT_OF_MEMORY))

    from roc_report.report.site import render_index

    site = Site(reports, index)
    write_all({index: render_index(site.entries()).encode()})
    return site
