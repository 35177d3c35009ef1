"""Charts by their data and encodings. How they look in a browser is in test_page_browser.py."""

import re
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import altair as alt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_curve, roc_curve

import roc_report
from roc_report.report import charts
from roc_report.report.charts import named_chart
from roc_report.report.charts.scores import bars_below
from roc_report.report.labels import labels, legible, wrapped
from roc_report.report.page import render_page
from roc_report.results.monitoring import EarlierCutoff, History, PastModel, PastRun
from roc_report.stats.estimate import Estimate

SVG = "{http://www.w3.org/2000/svg}"


def analyse(data, *models, **settings):
    config = {"outcome": "y", "positive_class": 1, "models": list(models), "resamples": 0, **settings}
    return roc_report.analyze(config, pd.DataFrame(data))


def skewed(rows=140, seed=3, digits=1):
    rng = np.random.default_rng(seed)
    y = (np.arange(rows) % 5 == 0).astype(int)
    return pd.DataFrame({"y": y, "a": rng.lognormal(y).round(digits), "b": rng.normal(y / 2).round(3)})


def layers(chart, mark):
    """Each layer of that mark as a frame, whose columns are named for the channels that read them."""
    found = []
    for layer in chart.layer:
        spec = layer.to_dict()
        if spec["mark"]["type"] == mark:
            data = pd.DataFrame(layer.data.values)
            channels = {name: data.get(each["field"]) for name, each in spec["encoding"].items() if "field" in each}
            found.append(pd.DataFrame(channels) if channels else {k: v["datum"] for k, v in spec["encoding"].items()})
    return found


def mark_of(layer):
    return getattr(layer.mark, "type", layer.mark)


def axis_titles(chart):
    [line] = (layer.to_dict()["encoding"] for layer in chart.layer if mark_of(layer) == "line")
    return [" ".join(line[channel]["title"]) for channel in "xy"]


def svgs(page):
    return re.findall(r'<svg role="img".*?</svg>', page, re.DOTALL)


@pytest.mark.parametrize("name", [["roc", "a"], ["overlay"]])
@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_the_roc_curve_is_scikit_learns(name, direction):
    data = skewed()
    chart = named_chart(analyse(data, {"predictor": "a", "direction": direction, "cutoffs": [1.25]}), *name)
    sign = 1 if direction == "higher" else -1
    false_positive_rate, sensitivity, _ = roc_curve(data.y, sign * data.a, drop_intermediate=False)
    [line], [point] = layers(chart, "line"), layers(chart, "point")
    assert line[["x", "y"]].to_numpy() == pytest.approx(np.c_[false_positive_rate, sensitivity])
    assert axis_titles(chart) == ["False positive rate (1 − specificity)", "Sensitivity (true positive rate)"]
    called = sign * data.a > sign * 1.25
    assert [*point.x, *point.y] == pytest.approx([called[data.y == 0].mean(), called[data.y == 1].mean()])


def test_the_band_is_as_wide_as_scikit_learns_curves_vary_in_resamples():
    data, rng = skewed(1000, digits=4), np.random.default_rng(0)
    [band] = layers(named_chart(analyse(data, {"predictor": "a"}), "roc"), "area")
    band, y, a = band[band.x.between(0.1, 0.7)], data.y.to_numpy(), data.a.to_numpy()
    height = np.interp(band.x, *roc_curve(y, a)[:2])
    assert (band.y < height).all()
    assert (height < band.y2).all()
    resamples = [
        np.interp(band.x, *roc_curve(y[drawn], a[drawn])[:2]) for drawn in rng.integers(1000, size=(300, 1000))
    ]
    low, high = np.quantile(resamples, [0.025, 0.975], axis=0)
    assert np.mean(abs(band.y - low)) < 0.012
    assert np.mean(abs(band.y2 - high)) < 0.012
    assert np.mean(high - low) > 0.12


def test_the_precision_recall_curve_is_scikit_learns():
    data = skewed()
    chart = named_chart(analyse(data, {"predictor": "a"}), "precision_recall")
    precision, recall, _ = precision_recall_curve(data.y, data.a)
    [line] = layers(chart, "line")
    assert line.y.tolist() == pytest.approx([precision[recall >= max(x - 1e-9, 1e-9)][-1] for x in line.x])
    assert line.x.iloc[[0, -1]].tolist() == [0, 1]
    assert axis_titles(chart) == ["Recall (sensitivity)", "Precision"]
    assert layers(chart, "rule") == [{"y": pytest.approx(data.y.mean())}]


def test_the_sweep_gives_each_rate_at_each_cutoff():
    data = skewed()
    [line] = layers(named_chart(analyse(data, {"predictor": "a"}), "sweep"), "line")
    sick, well = data.a[data.y == 1], data.a[data.y == 0]
    rates = {
        "Sensitivity": lambda cutoff: (sick > cutoff).mean(),
        "False negative rate": lambda cutoff: (sick <= cutoff).mean(),
        "Specificity": lambda cutoff: (well <= cutoff).mean(),
        "False positive rate": lambda cutoff: (well > cutoff).mean(),
        "Accuracy": lambda cutoff: ((data.a > cutoff) == data.y).mean(),
    }
    assert set(line.stroke) == set(rates)
    assert line.y.tolist() == pytest.approx([rates[name](x) for name, x in zip(line.stroke, line.x, strict=True)])


@pytest.mark.parametrize("study", ["breast_cancer", "everything", "many"])
def test_a_difference_is_filled_only_if_its_interval_excludes_zero(analysis_of, study):
    chart = named_chart(analysis_of(study), "differences")
    [points], [_, intervals] = layers(chart, "point"), layers(chart, "rule")
    filled, crosses = points.fill != "white", (intervals.x <= 0) & (intervals.x2 >= 0)
    assert filled.any()
    assert not (filled & crosses).any()
    assert points.x.between(intervals.x, intervals.x2).all()


def test_a_pair_of_names_parts_at_its_minus_sign():
    assert labels(["sepal length − petal width", "a − b"], 21) == ["sepal length\n− petal width", "a − b"]


def test_forests_show_the_results_estimates(analysis_of):
    analysis = analysis_of("everything")
    chart, model = named_chart(analysis, "subgroups", "a"), analysis.results.model("a")
    expected = [model.lead.auc, *(group.auc for group in model.lead.subgroups)]
    assert layers(chart, "point")[0].x.tolist() == [auc.value for auc in expected]
    assert layers(chart, "rule")[1][["x", "x2"]].values.tolist() == [[auc.low, auc.high] for auc in expected]


def test_the_flow_accounts_for_every_case():
    data = skewed().astype({"y": float})
    data.loc[1:3, "y"], data.loc[10:14, "b"] = np.nan, np.nan
    analysis = analyse(data, {"predictor": "a"}, {"predictor": "b"}, validation={"holdout": 0.3})
    text = " | ".join(layers(named_chart(analysis, "flow"), "text")[0].text)
    assert re.match(
        r"140 cases read \| 3 left out \| .*missing: 3 \| 137 cases analysed \| y = 1: 28 \| y = 0: 109", text
    )
    assert sum(map(int, re.findall(r"(\d+) (?:training|test) cases", text))) == 137
    assert re.search(r"5 also left out of b \| b is missing: 5", text)


def test_every_chart_of_a_page_is_valid_and_whole(analysis_of, renderer, any_study, monkeypatch, caplog):
    built, build = [], charts.build
    monkeypatch.setattr(charts, "build", lambda *arguments: built.append(build(*arguments)) or built[-1])
    drawn = [ElementTree.fromstring(svg) for svg in dict.fromkeys(svgs(render_page(analysis_of(any_study), renderer)))]
    # Validation is slow, so it is done once for each arrangement of layers.
    for chart in {str([mark_of(layer) for layer in each.layer]): each for each in built if each is not None}.values():
        chart.to_dict(validate=True)
    assert len({svg.get("data-name") for svg in drawn}) == len(drawn) > 0
    for svg in drawn:
        [title] = (text for text in svg.iter(f"{SVG}text") if text.get("font-size") == "13px")
        assert svg.get("aria-label").startswith(" ".join(title.itertext()))
        assert not re.search(r"NaN|undefined|Infinity|null", ElementTree.tostring(svg, "unicode"))
    assert caplog.messages == []


@pytest.mark.parametrize("name", ['<b class="x"> 0.123456 &', "a.b[0]", "')+datum.x+('", 'a\\"b', "__proto__", "{x}"])
def test_users_words_stay_words(renderer, name):
    data = skewed().rename(columns={"a": name}).assign(group=np.resize([name, "other"], 140))
    models = {"predictor": name}, {"predictor": "group", "levels": ["other", name]}
    page = render_page(analyse(data, *models, class_names={1: name, 0: "well"}), renderer)
    words = {svg.get("data-name"): [*svg.itertext()] for svg in map(ElementTree.fromstring, svgs(page))}
    assert any(text.startswith(f"{name} (AUC") for text in words["overlay"]), words["overlay"]
    assert sum(text.startswith(wrapped(name, 21)[0]) for text in words["predictor-group"]) >= 1
    assert any({name, f"y = {name}"} & set(text) and f"{name} by class" in text for text in words.values())


def test_charts_combine_and_restyle_as_any_altair_chart(analysis_of):
    analysis = analysis_of("breast_cancer")
    both = named_chart(analysis, "overlay") | named_chart(analysis, "roc", "radius").properties(width=500)
    assert isinstance(both, alt.HConcatChart)
    assert both.configure_axis(grid=False).to_dict()["hconcat"][1]["width"] == 500


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        (["rock"], 'Did you mean "roc".*overlay.*prevalence_trend'),
        (["roc"], "name a model.*radius, compactness, combined"),
        (["sweep", "area"], '"area".*radius, compactness, combined'),
        (["predictor", "radius"], "radius_mean, compactness_mean"),
        (["trend", "auc"], "AUC, Sensitivity"),
        (["path", "combined"], "nothing for a path chart"),
    ],
)
def test_a_wrong_name_lists_the_right_ones(analysis_of, asked, message):
    with pytest.raises(LookupError, match=message):
        named_chart(analysis_of("breast_cancer"), *asked)


def test_a_page_draws_twelve_of_a_kind_and_says_so(analysis_of, renderer, tmp_path):
    (tmp_path / "roc.html.j2").write_text('{% call figure(charts("roc", outline.scored)) %}{% endcall %}')
    page = render_page(analysis_of("many"), renderer, ["roc"], tmp_path)
    assert (page.count('data-name="roc-'), page.count("further charts of this kind are left out")) == (12, 1)


@settings(max_examples=60)
@given(st.lists(st.text(max_size=150), min_size=1, max_size=4), st.integers(15, 45))
def test_labels_stay_apart_and_are_whole_unless_marked(names, width):
    assert len(set(labels(names * 2, width))) == 2 * len(names)
    lines = wrapped(names[0], width)
    assert len(lines) <= 3
    assert all(len(line) <= width for line in lines)
    assert "…" in lines[-1] or "".join(lines).replace(" ", "") == legible(names[0]).replace(" ", "")


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("inclusive", [False, True])
def test_among_bars_a_cutoff_stands_between_the_calls(direction, inclusive):
    data = {"y": [1, 0, 1, 1, 0] * 24, "x": [1, 2, 2, 3, 5, 5] * 20}
    analysis = analyse(data, {"predictor": "x", "direction": direction, "inclusive": inclusive, "cutoffs": [2]})
    [model], bars = analysis.results.models, analysis.models["x"].distribution
    assert bars.bars
    assert model.grid
    for point in model.grid:
        above = np.arange(len(bars.x)) >= bars_below(model, bars, point.threshold)
        called = above if direction == "higher" else ~above
        assert bars.positive[called].sum() == pytest.approx(point.metrics["sensitivity"])


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_the_explorers_steps_are_fine_near_high_rates(direction):
    data = skewed(5000, digits=4)
    data["b"] = (data.b + data.y) * (1 if direction == "higher" else -1)
    [model] = analyse(data, {"predictor": "b", "direction": direction}).results.models
    assert len(model.grid) < 200
    for name in ("sensitivity", "specificity"):
        rates = np.array([point.metrics[name] for point in model.grid])
        for wanted in (0.9, 0.95, 0.99):
            assert rates[rates >= wanted].min() < wanted + 0.011


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_the_explorers_steps_single_out_no_case(direction):
    rng = np.random.default_rng(2)
    data = pd.DataFrame({"y": np.arange(90) % 2, "age": rng.normal(50, 7, 90).round()})
    [model] = analyse(data, {"predictor": "age", "direction": direction, "cutoffs": [50]}).results.models
    flagged = [point.tp + point.fp for point in model.grid if not point.named]
    assert len(flagged) > 10
    assert abs(np.diff(sorted([0, *flagged, 90]))).min() >= 3


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this limit")
def test_too_little_address_space_is_refused_by_name():
    script = """
import resource
from roc_report.report.renderer import ChartRenderer
resource.setrlimit(resource.RLIMIT_AS, (2**32, 2**32))
ChartRenderer()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert re.search("InputError.*ulimit -v", done.stderr)


def test_a_chart_that_cannot_be_drawn_says_why(renderer):
    with pytest.raises(ValueError, match="Invalid specification"):
        renderer.draw({"data": {"values": []}}).result()


def test_a_splines_effect_and_a_lassos_path_are_the_fits_own(analysis_of):
    analysis = analysis_of("model_study")
    [curve] = (term.curve for term in analysis.results.model("curved").fit.terms if term.curve)
    chart = named_chart(analysis, "effect", "curved")
    assert layers(chart, "line")[0].to_dict("list") == {"x": curve.x, "y": curve.log_odds}
    assert layers(chart, "area")[0].to_dict("list") == {"x": curve.x, "y": curve.low, "y2": curve.high}
    assert layers(named_chart(analysis, "odds_ratios", "curved"), "point")[0].y.tolist() == ["b, per SD"]
    fit, chart = analysis.results.model("lasso").fit, named_chart(analysis, "path", "lasso")
    assert {name: rows.y.tolist() for name, rows in layers(chart, "line")[0].groupby("stroke")} == fit.path.coefficients
    assert layers(chart, "rule") == [{"x": fit.lambda_}]


def test_gains_and_lift_count_the_riskiest_cases():
    data = skewed(digits=6)
    analysis, found = analyse(data, {"predictor": "a"}, bands=4), np.r_[0, data.sort_values("a").y[::-1].cumsum()]
    [gains], [lift] = (layers(named_chart(analysis, name), "line") for name in ("gains", "lift"))
    assert gains.y.tolist() == pytest.approx(found[(gains.x * 140).round().astype(int)] / 28)
    flagged = (lift.x * 140).round().astype(int).to_numpy()
    assert lift.y.tolist() == pytest.approx(found[flagged] / flagged / 0.2)


@pytest.mark.parametrize("at_prevalence", [False, True])
def test_all_decision_curves_share_one_plot(analysis_of, at_prevalence):
    analysis = analysis_of("model_study")
    chart, prevalence = named_chart(analysis, "decisions", at_prevalence), 0.05 if at_prevalence else 1 / 3
    lines = dict(list(layers(chart, "line")[0].dropna().groupby("stroke")))
    assert set(lines) == {"curved", "lasso", "Treat all", "Treat none"}
    x = lines["Treat all"].x
    assert lines["Treat all"].y.tolist() == pytest.approx(prevalence - (1 - prevalence) * x / (1 - x), abs=0.005)
    assert ("prevalence of 5.0%" in " ".join(chart.title.subtitle)) == at_prevalence


def test_calibration_has_its_band_and_moves_with_the_prevalence(analysis_of):
    sample, stated = (named_chart(analysis_of("model_study"), "calibration", "curved", each) for each in (False, True))
    [band], [line] = layers(sample, "area"), layers(sample, "line")
    smooth = np.interp(band.x, line.x, line.y)
    assert ((band.y <= smooth) & (smooth <= band.y2) & (band.y2 - band.y > 0.05)).all()
    assert layers(stated, "point")[0].y.mean() < layers(sample, "point")[0].y.mean() / 2


def test_periods_are_drawn_with_intervals_and_incomplete_ones_marked(analysis_of):
    analysis = analysis_of("monitored")
    chart, periods = named_chart(analysis, "period_trend", "AUC"), analysis.results.model("a").lead.periods
    line, band = (layers(chart, mark)[0] for mark in ("line", "area"))
    assert line[line.stroke == "a"][["x", "y"]].values.tolist() == [[each.name, each.auc.value] for each in periods]
    assert band[band.fill == "a"].y2.tolist() == [each.auc.high for each in periods]
    assert {row["time"] for row in chart.layer[-1].data.values if row["open"]} == {"2025-08"}
    assert layers(chart, "rule")[0].x.tolist() == ["2025-05"]
    assert layers(named_chart(analysis, "period_trend", "Cases"), "line")[0].y.tolist()[:2] == [93, 84]


def test_history_has_intervals_the_earlier_cutoff_and_the_change_of_method(analysis_of):
    def run(day, sensitivity, **more):
        earlier = EarlierCutoff("a > 1", 1, sensitivity - 0.2, 0.9, 0.3) if day > 1 else None
        past = PastModel("a", Estimate(0.8), sensitivity, 0.7, 1, "a > 1", 0.5, 0.95, at_earlier_cutoff=earlier)
        return PastRun(f"2025-01-0{day}", 100, 0.4, [past], False, False, **more)

    analysis, runs = analysis_of("held_out"), [run(1, 0.6), run(2, 0.7, method_changed=True), run(2, 0.8)]
    analysis = replace(analysis, results=replace(analysis.results, history=History(runs, [])))
    chart = named_chart(analysis, "trend", "Sensitivity")
    assert layers(chart, "line")[0].y.tolist() == pytest.approx([0.6, 0.7, 0.8, 0.5, 0.6])
    assert layers(chart, "line")[0].x.tolist()[:3] == ["2025-01-01", "2025-01-02", "2025-01-02 (2)"]
    assert layers(chart, "area")[0].dropna()[["y", "y2"]].values.tolist() == [[0.5, 0.95]] * 3
    assert layers(chart, "rule")[0].x.tolist() == ["2025-01-02"]
    chart.to_dict(validate=True)
