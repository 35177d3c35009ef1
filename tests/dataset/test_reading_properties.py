"""Tables rewritten at random: harmless changes alter nothing, and damage is read or located."""

import gzip
import json
import random
import re

import pytest
from table_tools import labels, numbers, read_text

from roc_report.errors import InputError

NAMED = ["résultat", "level", "grade"]
NOTES = ["", "seen; well", "a, b", 'said "no"', "two\nlines", "x|y", "Total", "naïve"]


def clean_rows(rng):
    rows = [
        [rng.choice(["décédé", "None"]), rng.choice([None, *[round(rng.uniform(-9, 9) ** 5, 2)] * 5]), rng.randrange(3)]
        for _ in range(rng.randint(0, 30))
    ]
    return [["décédé", 0.5, 1], ["None", 1234.25, 0], *rows, ["décédé", 7, 2], ["None", 2.75, 1]]


def rewritten(rows, rng):
    def sometimes():
        return rng.random() < 0.3

    separator, mark = rng.choice(",;\t|"), rng.choice(".,")
    grouping = rng.choice(["", "", " ", "\xa0", "'", "," if mark == "." else "."])
    marker, quote_all, pad = rng.choice(["", "NA", "NaN", ".", "#N/A", "NULL"]), sometimes(), " " * sometimes()

    def number(value):
        return marker if value is None else f"{value:,}".translate({ord(","): grouping, ord("."): mark})

    def word(text):
        return rng.choice([text, text, text.upper(), f" {text} "])

    def line(cells):
        needs = [quote_all or separator in cell or '"' in cell or "\n" in cell for cell in cells]
        quoted = [
            '"' + cell.replace('"', '""') + '"' if need else cell for cell, need in zip(cells, needs, strict=True)
        ]
        return (separator + pad).join(quoted)

    table = [list(map(word, NAMED))]
    table += [[word(outcome), number(level), number(rng.choice([int, float])(grade))] for outcome, level, grade in rows]
    extras = [["", *map(str, range(len(rows)))], [""] * len(table), ["note", *rng.choices(NOTES, k=len(rows))]]
    columns = [*zip(*table, strict=True), *(extra for extra in extras[1:] if sometimes())]
    rng.shuffle(columns)
    stray = rng.choice([[0], [0], [1], [0, 1, 2]])
    lines = [line(row) + separator * rng.choice(stray) for row in zip(*extras[: sometimes()], *columns, strict=True)]
    for _ in range(rng.choice([0, 0, 3])):
        lines.insert(rng.randint(0, len(lines)), rng.choice(["", "  ", separator * (len(columns) - 1)]))
    titles = ["Clinic export, 2024; final", line(["Outcome:", "résultat"]), line(["Rows", "12"]), "", "# v1.2"]
    lines = rng.sample(titles, rng.choice([0, 0, 1, 4])) + lines
    ends = rng.choice([["\n"], ["\r\n"], ["\r"], ["\n", "\r\n"]])
    text = "".join(text + rng.choice(ends) for text in lines)
    data = (text.rstrip("\r\n") if sometimes() else text).encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return gzip.compress(data) if sometimes() else data


@pytest.mark.parametrize("seed", range(10))
def test_harmless_rewriting_changes_nothing(tmp_path, seed):
    rng = random.Random(seed)
    for _ in range(30):
        rows = clean_rows(rng)
        data = rewritten(rows, rng)
        table = read_text(tmp_path, data, NAMED)
        outcomes, levels, grades = map(list, zip(*rows, strict=True))
        assert [label.lower() for label in labels(table, "résultat")] == [label.lower() for label in outcomes], data
        assert (numbers(table, "level"), numbers(table, "grade")) == (levels, grades), data
        assert labels(table, "grade") == list(map(str, grades)), data


JUNK = [
    b'"',
    b",",
    b";",
    b"\n",
    b"\r",
    b"\0",
    b"\xff",
    b"\x81",
    b"inf",
    b"1e999",
    b"<",
    b"Total",
    b"9" * 400,
    b"{",
    b"[",
]


@pytest.mark.parametrize("seed", range(10))
def test_damage_ends_in_columns_or_a_located_error(tmp_path, seed):
    rng = random.Random(seed)
    refusals = []
    for _ in range(50):
        rows, name = clean_rows(rng), rng.choice(["d.csv", "d.csv", "d.jsonl"])
        as_json = "\n".join(json.dumps(dict(zip(NAMED, row, strict=True))) for row in rows)
        data = bytearray(rewritten(rows, rng) if name == "d.csv" else as_json.encode())
        for _ in range(rng.randint(1, 3)):
            at = rng.randint(0, len(data))
            data[at : at + rng.choice([0, 0, 1, 5, 10_000])] = rng.choice([b"", rng.choice(JUNK)])
        try:
            table = read_text(tmp_path, bytes(data), NAMED, name)
            for column in (table.find(typed, "") for typed in NAMED):
                assert len(table[column].labels.codes) == table.size
                assert table[column].is_text or len(numbers(table, column)) == table.size
        except InputError as error:
            refusals.append(error)
            assert re.fullmatch(rf"({name}|study.yaml):\d+", error.problems[0].place), data
            assert error.__cause__ is None or data.startswith(b"\x1f\x8b"), data
    assert 0 < len(refusals) < 50
