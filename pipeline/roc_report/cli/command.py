"""`run-report` and its options."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from roc_report import api
from roc_report.cli import BAD_INPUT, FAILED_CHECK, INTERRUPTED
from roc_report.cli.terminal import progress_display, say, show_results, write_out
from roc_report.errors import InputError, Problems, refuse
from roc_report.version import VERSION

EXAMPLES = """\b
Examples:
  run-report --init patients.csv
  run-report --init patients.csv --outcome status --positive-class sick
  run-report patients.yaml --open
  run-report patients.yaml --docx --figures
  run-report configs/ -o site --history history
  run-report --predict reports/patients.json new.csv > scored.csv

Exit status: 0 done, 2 bad input, 3 a declared check failed.
"""

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.command(epilog=EXAMPLES, no_args_is_help=True, context_settings={"help_option_names": ["-h", "--help"]})
def run_report(
    configs: Annotated[
        list[Path] | None, typer.Argument(metavar="CONFIG...", help="YAML files, or folders of them.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="Where to write.  [default: reports]")
    ] = None,
    open_page: Annotated[bool, typer.Option("--open", help="Open the report in a browser.")] = False,
    csv: Annotated[bool, typer.Option("--csv", help="Also write every threshold, and the tables, as CSV.")] = False,
    docx: Annotated[bool, typer.Option("--docx", help="Also write the report as a Word file.")] = False,
    figures: Annotated[bool, typer.Option("--figures", help="Also write each chart as SVG, PDF and PNG.")] = False,
    history: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Compare with the runs kept here, and add this one.")
    ] = None,
    summary: Annotated[Path | None, typer.Option(metavar="FILE", help="Append a Markdown summary to a file.")] = None,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Print only errors and failed checks.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Check the config and its data; build nothing.")] = False,
    predict: Annotated[
        tuple[Path, Path] | None,
        typer.Option(metavar="RESULTS DATA", help="Score new cases with a report's .json file, and print them as CSV."),
    ] = None,
    init: Annotated[Path | None, typer.Option(metavar="DATA", help="Write a first config for a data file.")] = None,
    outcome: Annotated[str | None, typer.Option(metavar="COLUMN", help="With --init: the true class.")] = None,
    positive_class: Annotated[
        str | None, typer.Option(metavar="LABEL", help="With --init: the class to detect.")
    ] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="With --init: the workbook's sheet.")] = None,
    schema: Annotated[bool, typer.Option("--schema", help="Print the config's JSON Schema.")] = False,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Turn a short YAML config into one HTML report, and its figures as JSON: confusion matrices, ROC curves, best
    cutoffs and AUC comparisons. Several configs, or a folder, also give an index.html."""
    try:
        if version:
            say(f"roc-report {VERSION}")
        elif schema:
            from roc_report.config.schema import json_schema
            from roc_report.models.kinds import Config

            say(json_schema(Config))
        elif init:
            _init(init, sheet, outcome, positive_class, configs or [], output or Path())
        elif outcome or positive_class or sheet:
            raise refuse("run-report", "--outcome, --positive-class and --sheet go with --init. Remove them.")
        elif predict:
            if configs or output or csv or docx or figures or history or summary or check or open_page:
                raise refuse(
                    "run-report", "--predict takes a results file and a data file alone. To keep the CSV, add > FILE."
                )
            _predict(*predict)
        elif not configs:
            raise refuse("run-report", "no config is given. Name a YAML file, or start one with --init DATA.")
        elif check:
            _check(configs, history, quiet)
        else:
            options = {"history": history, "csv": csv, "docx": docx, "figures": figures}
            raise typer.Exit(_build(configs, output or Path("reports"), options, summary, quiet, open_page))
    except (InputError, MemoryError) as error:
        say(str(error) if isinstance(error, InputError) else f"run-report: {api.OUT_OF_MEMORY}", error=True)
        raise typer.Exit(BAD_INPUT) from None
    except KeyboardInterrupt:
        say("Interrupted. Earlier reports are as they were.", error=True)
        raise typer.Exit(INTERRUPTED) from None


def _init(
    data: Path, sheet: str | None, outcome: str | None, positive_class: str | None, configs: list[Path], folder: Path
) -> None:
    from roc_report.config.source import Source
    from roc_report.starter import likely_outcomes, write_starter

    source = Source(path=str(data), sheet=sheet or None)
    if outcome is None or positive_class is None:
        say("Choose the outcome and its positive label, and run again with --outcome and --positive-class:")
        for column, labels in likely_outcomes(source, outcome).items():
            say(f"  {column}: {', '.join(f'{label} ({rows:,})' for label, rows in labels.items())}")
        return
    target = configs[0] if configs else folder / f"{data.name.partition('.')[0] or 'study'}.yaml"
    write_starter(source, outcome, positive_class, target)
    say(f"Wrote {target}. Next: run-report {shlex.quote(str(target))}")


def _predict(results: Path, data: Path) -> None:
    from roc_report.publish.predictions import as_csv

    content, remarks = as_csv(results, data)
    write_out(content)
    for remark in remarks:
        say(remark, error=True)


def _check(configs: list[Path], history: Path | None, quiet: bool) -> None:
    problems = Problems()
    for path in api.find_configs(configs):
        with problems.gathering():
            api.check(path, history=history)
            if not quiet:
                say(f"{path}: the config and its data are in order.")
    problems.raise_any()


def _build(
    configs: list[Path], output: Path, options: dict[str, Any], summary: Path | None, quiet: bool, open_page: bool
) -> int:
    if summary and summary.suffix.lower() not in ("", ".md", ".markdown"):
        raise refuse(str(summary), "the summary is Markdown, and would be added to this file. Name a .md file.")
    paths = api.find_configs(configs)
    with progress_display(quiet) as progress:
        if len(paths) == 1 and not any(path.is_dir() for path in configs):
            report = api.build(paths[0], output, progress=progress, **options)
            site = api.Site({paths[0]: report}, report.html)
        else:
            site = api.build_site(paths, output, progress=progress, **options)
    for path, made in site.reports.items():
        _tell_of(path, made, quiet)
    if site.index.stem == api.INDEX and not quiet:
        say(f"Site: {site.index}")
    if summary:
        try:
            with summary.open("a", encoding="utf-8") as file:
                file.write(site.summary())
        except OSError as error:
            raise refuse(str(summary), f"cannot write the summary ({error.strerror}). Choose another file.") from None
    if open_page:
        import webbrowser

        webbrowser.open(site.index.resolve().as_uri())
    reports = [made for made in site.reports.values() if isinstance(made, api.Report)]
    if len(reports) < len(site.reports):
        return BAD_INPUT
    return 0 if all(report.results.passed for report in reports) else FAILED_CHECK


def _tell_of(path: Path, made: api.Report | InputError, quiet: bool) -> None:
    if isinstance(made, InputError):
        say(str(made), error=True)
        return
    if not quiet:
        show_results(made.results)
        if outdated := dict.fromkeys(file if file.parent == made.html.parent else file.parent for file in made.removed):
            say(f"Removed what an earlier build wrote to {', '.join(map(str, outdated))}: these results outdate it.")
        say(f"Report: {', '.join(map(str, [made.html, *made.extras]))}\n")
    for failed in (check for check in made.results.checks if check.passed is False):
        say(f"{path}: check failed. {failed.text}", error=True)
