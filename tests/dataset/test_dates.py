import datetime

import numpy as np
import pandas as pd
import pytest
from table_tools import dataset, study

from roc_report.config.source import Source
from roc_report.errors import InputError

MOMENTS = pd.Series(pd.to_datetime(["2024-12-31 23:30", "2025-01-09 00:10", None, "2025-05-13 12:00"]))
DAYS = ["2024-12-31", "2025-01-09", "NaT", "2025-05-13"]


def days(values, format=None):
    return dataset(pd.DataFrame({"y": 1, "day": values})).dates("day", format).astype(str).tolist()


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%Y年%m月%d日", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S.%fZ"),
        *("%Y-%m-%dT%H:%M:%S-08:00", "%Y-%m-%d %H:%M:%S+01", "%Y-%m-%d %H:%M:%S UTC", "%Y%m%dT%H%M%SZ"),
        *("%d.%m.%Y", "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M:%S %p", "%d-%m-%Y", "%m/%d/%y"),
        *("%d %B %Y", "%b %d, %Y", "%d-%b-%Y", "%d%b%Y:%H:%M:%S", "%A, %B %dth, %Y", "%a %b %d %H:%M:%S %Y"),
    ],
)
@pytest.mark.parametrize("stated", [False, True])
def test_written_forms(form, stated):
    assert days(MOMENTS.dt.strftime(form), form if stated else None) == DAYS


@pytest.mark.parametrize("zone", [None, "Asia/Tokyo", "America/Los_Angeles"])
def test_a_timestamp_belongs_to_its_own_zones_day(tmp_path, zone):
    pd.DataFrame({"y": 1, "day": MOMENTS.dt.tz_localize(zone)}).to_parquet(tmp_path / "d.parquet")
    assert dataset(tmp_path / "d.parquet").dates("day").astype(str).tolist() == DAYS


def test_a_workbooks_dates_beside_typed_ones(tmp_path):
    cells = [datetime.datetime(2024, 12, 31, 23, 30), datetime.date(2025, 1, 9), "NA", "13/05/2025"]
    pd.DataFrame({"y": 1, "day": cells}).to_excel(tmp_path / "d.xlsx", index=False)
    for form in (None, "%d/%m/%Y"):
        assert dataset(tmp_path / "d.xlsx").dates("day", form).astype(str).tolist() == DAYS


def test_months_years_and_numbers():
    assert days(["2025-02", "Mar 2025", "04/2025", "2026"]) == ["2025-02-01", "2025-03-01", "2025-04-01", "2026-01-01"]
    assert days([45657.98, 45666, np.nan, 45790.5], "excel") == DAYS
    assert days([20241231, 20250109, np.nan, 20250513]) == DAYS
    assert days([f"{day}-Jan-25" for day in (13, 20, 28)]) == ["2025-01-13", "2025-01-20", "2025-01-28"]
    assert days([f"{day}/01/25" for day in (13, 20, 28)]) == ["2025-01-13", "2025-01-20", "2025-01-28"]


@pytest.mark.parametrize(
    ("values", "form", "words"),
    [
        (["01/01/2025", "02/03/2025"], None, "either way round"),
        (["13-01-13", "25-01-14"], None, "either way round"),
        (["13/01/2025", "01/13/2025", "14/01/2025"], None, "not written as the others"),
        (["2025-01-01", "2025-02-30"], None, "no date"),
        (["2025-01-01", "45666"], None, "no date"),
        (["02/03/2025", "02/13/2025"], "%d/%m/%Y", "does not fit"),
        (["2025-01-01", "02/03/2025"], "%Q%d%d", "does not fit"),
    ],
)
def test_doubts_name_the_row_and_the_key(values, form, words):
    with pytest.raises(InputError, match=f'row 2: column "day" has "{values[1]}".*{words}.*`format`'):
        days(values, form)


def test_keep_takes_dates_and_includes_the_whole_last_day():
    frame = pd.DataFrame({"y": [0, 1, 0, 1], "day": ["01/02/2025 09:00", "03/02/2025 23:59", "02/03/2025", None]})
    keep = {"day": {"min": "2025-02-01", "max": "2025-02-03", "format": "%d/%m/%Y"}}
    assert study(frame, keep=keep).row.tolist() == [0, 1]
    with pytest.raises(ValueError, match="two numbers, or two dates"):
        Source(keep={"day": {"min": "3", "max": "2025-02-03"}})
