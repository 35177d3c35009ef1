import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from html import escape, unescape

import numpy as np
import pandas as pd
import pytest

import roc_report
from roc_report.config.sections import SECTIONS
from roc_report.errors import InputError
from roc_report.report.exhibits.cells import Table
from roc_report.report.page import first_screen, render_page
from roc_report.report.renderer import ChartRenderer
from roc_report.results.monitoring import Change, History, PastModel, PastRun
from roc_report.results.study import Notice
from roc_report.stats.estimate import Estimate
from studies import ROOT, table


def sections_of(page):
    return dict(re.findall(r'<section id="(\w+)">(.*?)</section>', page, re.DOTALL))


def words(html):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", html)).split())


def amended(analysis, **changes):
    return replace(analysis, results=replace(analysis.results, **changes))


def test_every_page_is_marked_and_has_no_stray_values(page_of, any_study):
    page = page_of(any_study)
    assert b'<meta name="generator" content="roc-report">' in page.encode()[:500]
    text = words("".join(sections_of(page).values()))
    assert not re.findall(
        r".{0,30}(?:\b(?:nan|NaN|inf|null\b(?! dev)|Undefined\()\b|\bNone\b(?! of)|p = 0\.000).{0,30}", text
    )
    assert "<!--chart" not in page


def test_sections_come_in_reading_order_and_only_where_they_apply(page_of):
    assert list(sections_of(page_of("breast_cancer"))) == [
        name for name in SECTIONS if name not in ("screen", "subgroups", "bands", "periods", "history")
    ]
    assert list(sections_of(page_of("calls_only"))) == [
        *("summary", "data", "errors", "sensitivity", "discussion", "measures", "methods")
    ]
    assert "calibration" not in sections_of(page_of("unvalidated"))


def folded(page):
    return [name for name, html in sections_of(page).items() if '<details class="appendix">' in html]


def test_reference_matter_is_folded_unless_the_config_asks_for_it(analysis_of, page_of, renderer):
    assert folded(page_of("breast_cancer")) == [
        *("explorer", "cutoffs", "measures", "fit", "calibration", "precision_recall", "methods")
    ]
    assert not {"cutoffs", "measures", "subgroups"} & set(folded(page_of("everything")))
    assert folded(render_page(analysis_of("breast_cancer"), renderer, ["fit", "methods"])) == []


def test_the_first_screen_leads_with_labeled_held_out_figures(analysis_of, page_of):
    radius = analysis_of("breast_cancer").results.model("radius")
    held_out, apparent = (
        each.cutoffs[radius.main_cutoff].metrics["sensitivity"] for each in (radius.lead, radius.apparent)
    )
    text = words(sections_of(page_of("breast_cancer"))["summary"])
    assert "Sensitivity cross-validated 95% CI" in text
    assert (
        f"radius_mean > 14.15 chosen from the data {held_out.value:.1%} {held_out.low:.1%} to {held_out.high:.1%}"
        in text
    )
    assert f"{apparent.value:.1%}" not in text


def test_a_rule_links_to_an_equation_that_gives_its_matrix(analysis_of, page_of):
    page = page_of("breast_cancer")
    target = re.search(r'href="#(equation-\d+)"', sections_of(page)["summary"])[1]
    steps = unescape(re.search(rf'id="{target}".*?<pre>(.*?)</pre>', page, re.DOTALL)[1]).replace("−", "-")
    data = pd.read_csv(ROOT / "data/breast_cancer.csv")
    log_odds = float(re.search(r"log-odds = (\S+)\n", steps)[1]) + sum(
        float(sign + size) * data[column] for sign, size, column in re.findall(r"([+-]) (\S+) × (\w+)\n", steps)
    )
    called = 1 / (1 + np.exp(-log_odds)) > float(steps.rpartition("> ")[2])
    model = analysis_of("breast_cancer").results.model("combined")
    cutoff = model.apparent.cutoffs[model.main_cutoff]
    assert (sum(called & (data.diagnosis == "M")), sum(called & (data.diagnosis == "B"))) == (cutoff.tp, cutoff.fp)


def test_scores_made_elsewhere_are_not_called_validated(page_of):
    text = words(sections_of(page_of("scores"))["summary"])
    assert "only the cutoffs chosen here were validated" in text
    assert "cannot know whether they come from a model trained on these cases" in text
    assert not re.search("cross-validated AUC|AUC cross-validated|Validated by", text)


def test_crossed_cutoffs_are_no_gray_zone(renderer):
    config = {"outcome": "y", "positive_class": 1, "models": [{"predictor": "a"}]}
    aims = {"gray_zone": {"sensitivity": 0.6, "specificity": 0.6}}
    page = render_page(roc_report.analyze(config | aims, table(a=3)), renderer, ["cutoffs"])
    assert "no gray zone" in page
    assert "Left between" not in page


def test_only_a_report_in_a_site_links_to_an_index(analysis_of, page_of, renderer):
    assert 'href="index.html"' in render_page(analysis_of("calls_only"), renderer, index=True)
    assert "index.html" not in page_of("calls_only")


def test_the_first_screen_alone_has_no_script_and_styles_only_itself(analysis_of, renderer):
    fragment = first_screen(analysis_of("breast_cancer"), renderer)
    rules = re.search("<style>(.*?)</style>", fragment, re.DOTALL)[1].strip().splitlines()
    assert all(re.match(r"\.roc-report[^,{]*\{[^{]*$", re.sub(r"\(.*?\)", "", rule)) for rule in rules)
    assert not re.search("<script|<html|href=", fragment)
    assert "radius has the higher AUC" in words(fragment)
    assert 'role="img"' in fragment


def test_no_notice_is_lost_with_its_section(analysis_of, renderer):
    notices = [
        Notice("a", "radius", "Beside radius.", "errors"),
        Notice("b", "radius", "Homeless.", "roc"),
        Notice("c", None, "Grave.", "errors", serious=True),
    ]
    shown = sections_of(render_page(amended(analysis_of("breast_cancer"), notices=notices), renderer, ["errors"]))
    assert list(shown) == ["summary", "errors"]
    assert [text in shown["summary"] for text in ("Beside radius.", "Homeless.", "Grave.")] == [False, True, True]
    assert shown["errors"].index("Beside radius.") < shown["errors"].index("radius_mean")
    assert "Grave." in shown["errors"]


def test_a_failed_check_stands_above_the_headline(analysis_of, page_of):
    failed = next(check for check in analysis_of("everything").results.checks if not check.passed)
    text = words(sections_of(page_of("everything"))["summary"])
    assert text.index(f"Check failed {failed.text}") < text.index("has the higher")


def test_an_undefined_figure_is_a_dash_with_its_reason(page_of):
    measures = sections_of(page_of("everything"))["measures"]
    mark = re.search(r"<sup>(\w)</sup> Undefined, because nobody is called positive", measures)[1]
    assert f"–<sup>{mark}</sup>" in measures


def test_markup_stays_text(analysis_of, page_of):
    page = page_of("awkward")
    assert "<img" not in page
    assert ">1337" not in page
    assert 'href="javascript' not in page
    assert page.count("</script>") == 1
    assert escape(analysis_of("awkward").results.title, quote=False) in page.replace("&#34;", '"')
    assert "<h3>Aim</h3>" in page
    assert "<strong>bold</strong>" in page


def test_history_shows_what_changed(analysis_of, renderer):
    def run(date, auc, changed):
        return PastRun(date, 569, 0.37, [PastModel("radius", Estimate(auc), 0.8, None, 14.0, "x > 14")], False, changed)

    history = History(
        [run("2030-01-01", 0.95, False), run("2030-01-02", 0.9, True)], [Change("radius", "auc", 0.95, 0.9, -0.05)]
    )
    ranking = ["radius", "combined", "compactness"]
    page = render_page(amended(analysis_of("breast_cancer"), history=history, ranking=ranking), renderer, ["history"])
    section = sections_of(page)["history"]
    assert "on 2030-01-01, the AUC of radius has fallen from 0.950 to 0.900" in words(section)
    assert "The data last changed with this run. The config has not changed" in words(section)
    assert "radius AUC 0.950 0.900 −0.050" in words(section)
    assert re.findall(r'role="img" aria-label="(\w+)', section) == ["AUC", "Sensitivity", "Prevalence", "Cutoff"]


def test_same_bytes_from_another_renderer_and_from_two_threads(analysis_of, page_of):
    names = ["held_out", "breast_cancer"]
    analyses = [analysis_of(name) for name in names]
    with ChartRenderer() as fresh, ThreadPoolExecutor(2) as threads:
        pages = list(threads.map(lambda analysis: render_page(analysis, fresh), analyses))
    assert pages == [page_of(name) for name in names]


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "configs").glob("*.yaml")))
def test_every_shipped_page_is_light(page_of, name):
    assert len(page_of(name).encode()) < 600_000


def test_size_does_not_follow_the_rows(page_of, renderer):
    rng = np.random.default_rng(1)
    sick = rng.random(200_000) < 0.37
    data = pd.DataFrame({"y": sick, "a": rng.normal(12 + 5 * sick, 2), "b": rng.lognormal(sick - 3, 0.5)})
    models = [{"predictor": "a", "cutoffs": [15, 11, "closest_topleft"]}, {"predictor": "b"}, {"logistic": ["a", "b"]}]
    large = roc_report.analyze(
        {"dataset": "frame", "outcome": "y", "positive_class": "true", "models": models}, data=data
    )
    small = len(page_of("breast_cancer").encode())
    assert len(render_page(large, renderer).encode()) < 1.5 * small


def test_a_page_that_would_be_too_large_shows_less_and_says_so(analysis_of, renderer, monkeypatch):
    def built():
        return render_page(analysis_of("many"), renderer, ["errors", "measures"])

    limit = len(built().encode())
    monkeypatch.setattr("roc_report.report.page.MOST_BYTES", limit)
    page = built()
    assert len(page.encode()) < limit
    assert page.count('class="matrix"') == 12
    assert "and 12 their own tables. The results file has every model’s figures" in words(page)


def test_a_table_that_is_cut_says_where_the_rest_is():
    whole, cut = (Table(({"Row": str(row)} for row in range(5)), most) for most in (5, 4))
    assert (whole.length, whole.footnotes) == (5, {})
    assert cut.length == 4
    assert "--csv" in "".join(cut.footnotes)


@pytest.fixture
def with_files(analysis_of, renderer, tmp_path):
    def render(files):
        for name, text in files.items():
            (tmp_path / name).write_text(text, encoding="utf-8-sig")
        return render_page(analysis_of("breast_cancer"), renderer, ["data", "roc"], tmp_path)

    return render


def test_a_folder_replaces_a_section_and_adds_css(with_files):
    page = with_files(
        {
            "data.html.j2": "<p>Ours: {{ count(results.rows.used) }}</p>",
            "roc.html.j2": 'Before. {% include "built-in/roc.html.j2" %}',
            "house.css": "h1 { color: teal } /* </style> */",
        }
    )
    assert "Ours: 569" in sections_of(page)["data"]
    assert "Before. <p>Every cutoff" in sections_of(page)["roc"]
    assert "h1 { color: teal }" in page
    assert page.count("</style>") == 1


@pytest.mark.parametrize(
    ("template", "finding"),
    [
        ("{% if %}", "Expected an expression"),
        ("{{ resluts.title }}", "'resluts' is undefined"),
        ("{{ 1 / 0 }}", "division by zero"),
        ('{{ chart("rock") }}', 'Did you mean "roc"'),
        ('{% include "../outside.txt" %}', "no template is called"),
        ("{{ chart.__globals__ }}", "unsafe"),
        ("{{ results.models.clear() }}", "unsafe"),
    ],
)
def test_a_mistake_in_a_template_names_its_file_and_line(with_files, tmp_path, template, finding):
    with pytest.raises(InputError, match=finding) as caught:
        with_files({"data.html.j2": f"<p>\n{template}"})
    assert caught.value.problems[0].place == f"{tmp_path.name}/data.html.j2:2"


def test_a_template_cannot_write_through_a_numpy_number(analysis_of, renderer, tmp_path):
    analysis = analysis_of("calls_only")
    rows = replace(analysis.results.rows, prevalence=np.float64(0.5))
    (tmp_path / "data.html.j2").write_text(f"{{{{ results.rows.prevalence.dump({str(tmp_path / 'out')!r}) }}}}")
    with pytest.raises(InputError, match="unsafe"):
        render_page(amended(analysis, rows=rows), renderer, templates=tmp_path)
    assert not (tmp_path / "out").exists()


def test_a_misnamed_template_is_not_ignored(with_files):
    with pytest.raises(InputError, match=r'Did you mean "discussion\.html\.j2"'):
        with_files({"discusion.html.j2": ""})


def test_the_exercise_is_read_at_a_sitting_and_prints_whole(browser, page_of):
    tab = browser.new_page(viewport={"width": 1280, "height": 800})
    tab.set_content(page_of("breast_cancer"))
    assert tab.evaluate("document.documentElement.scrollHeight") <= 9000
    assert "Nagelkerke" not in tab.inner_text("main")
    tab.emulate_media(media="print")
    tab.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert "Nagelkerke" in tab.inner_text("main")
    tab.close()
