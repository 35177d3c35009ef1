"""One report's files: which there are, and what goes in each."""

from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from roc_report.config.loading import ConfigFile
from roc_report.errors import refuse
from roc_report.publish import stored
from roc_report.publish.extras import Extras
from roc_report.publish.files import refuse_foreign, write_all
from roc_report.report.page import render_page
from roc_report.report.renderer import ChartRenderer
from roc_report.report.site import Entry
from roc_report.results.run import Results
from roc_report.stages.analysis import Analysis
from roc_report.stages.checks import with_checks


def page_of(analysis: Analysis, file: ConfigFile, renderer: ChartRenderer, **options: Any) -> str:
    templates = file.folder / file.config.templates if file.config.templates else None
    return render_page(analysis, renderer, file.config.sections, templates, **options)


def left_behind(folder: Path, name: str) -> Entry:
    """For a config that could not be built: the page of its last good build, if there is one."""
    with suppress(OSError, ValueError):
        if (folder / f"{name}.html").is_file():
            return Entry(name, None, stored.loads((folder / f"{name}.json").read_bytes()))
    return Entry(name, None)


class ReportFiles:
    def __init__(self, folder: Path, name: str, csv: bool, docx: bool, figures: bool, in_site: bool) -> None:
        self._name, self._in_site, self._extras = name, in_site, Extras(folder, name)
        self.page, self.results = folder / f"{name}.html", folder / f"{name}.json"
        wishes = {self._extras.tables: csv, self._extras.figures: figures, self._extras.word: docx}
        self.asked_for = tuple(path for path, wanted in wishes.items() if wanted)

    def refuse_early(self) -> None:
        """What can be known before the work is done."""
        refuse_foreign([self.page, self.results])
        if (word := self._extras.word) in self.asked_for:
            self._extras.refuse_foreign([word])
            if not find_spec("docx"):
                raise refuse(str(word), 'a Word file needs an extra. In the clone, run: pip install ".[word]"')

    def write(
        self, analysis: Analysis, file: ConfigFile, renderer: ChartRenderer, history: Path | None
    ) -> tuple[Results, list[Path]]:
        """The results with their checks and history, and the outdated files that were removed."""
        results, checks = analysis.results, file.config.checks
        results = replace(results, provenance=replace(results.provenance, name=self._name))
        with ExitStack() as turn:
            if history is None:
                results, files = with_checks(results, checks), {}
            else:
                from roc_report.publish.history import opened

                archive = turn.enter_context(opened(history, results))
                earlier = archive.latest(max((check.over for check in checks), default=1))
                results = archive.with_history(replace(analysis, results=results), earlier[-1] if earlier else None)
                results = with_checks(results, checks, earlier)
                files = archive.files(results)
            analysis = replace(analysis, results=results)
            as_json = cache(partial(stored.dumps, results))
            page = page_of(analysis, file, renderer, index=self._in_site, meanwhile=as_json)
            files |= {self.page: page.encode(), self.results: as_json()}
            extras = self._extra_files(analysis, page)
            outdated = self._extras.others(extras)
            if outdated and all(
                path.is_file() and path.read_bytes() == files[path] for path in (self.page, self.results)
            ):
                outdated = []
            write_all(files | self._extras.with_ledger(extras))
            return results, self._extras.remove(outdated)

    def _extra_files(self, analysis: Analysis, page: str) -> dict[Path, bytes]:
        extras, files = self._extras, dict[Path, bytes]()
        if extras.tables in self.asked_for:
            from roc_report.publish.tables import csv_tables

            files |= {extras.tables / name: content for name, content in csv_tables(analysis).items()}
        if extras.figures in self.asked_for:
            from roc_report.manuscript.figures import figure_files

            files |= {extras.figures / name: content for name, content in figure_files(page).items()}
        if extras.word in self.asked_for:
            from roc_report.manuscript.word import word_document

            files[extras.word] = word_document(page)
        return files
