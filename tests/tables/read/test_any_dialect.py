"""Seeded: a random table in a random dialect reads back the same, and a mangled file is read or refused."""

import contextlib
import csv
import gzip
import io
import json
import os
import random
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

from lloydlab.errors import LloydlabError
from lloydlab.settings.clustering import PreparationSettings
from lloydlab.tables import fit_recipe

N_SEEDS = int(os.environ.get("FUZZ_SEEDS", "200"))
SEEDS = sorted((Path(__file__).parent / "intake").glob("[a-z]*.*"))
NAMES = ["height", "Größe", "net sales", "cost (€)", "rate, %", "visits", "score", "año", "x1", "mass; dry"]
LABELS = ["Ash", "New Elm", "O'Hara", "Fir, Scots", 'the "big" one', "two\nlines", "Süd", "Yew"]
SPLINTERS = [*(bytes([byte]) for byte in b',;\t |"\n\r\0\xff.-e(%#'), b"Total", b"sep=", b"\n\n", b"1e999", b"1/2/2024"]


def typed(value, rng, n_decimals, mark, thousands, unit, brackets):
    if np.isnan(value):
        return rng.choice(["", "NA", "#N/A", "?", "-"])
    text = unit.format(f"{abs(value):,.{n_decimals}f}".translate({ord(","): thousands, ord("."): mark}))
    return text if value >= 0 else f"({text})" if brackets else rng.choice("-−") + text


def random_file(rng):
    """The bytes of a file, and its number columns."""
    n_rows, mark = rng.randint(8, 60), rng.choice(".,")
    numbers, columns = {}, {}
    for name in rng.sample(NAMES, rng.randint(2, 6)):
        n_decimals, size = rng.choice([1, 2, 4] if not numbers else [0, 1, 2, 3]), 10 ** rng.randint(1, 7)
        values = [round(rng.gauss(1, 1) * size, n_decimals) if rng.random() > 0.05 else np.nan for _ in range(n_rows)]
        thousands = rng.choice(["", "", "'", " ", "\u00a0", "," if mark == "." else "."])
        style = n_decimals, mark, thousands, rng.choice(["{}", "{}", "{}", "${}", "{} €", "{}%"]), rng.random() < 0.2
        numbers[name], columns[name] = values, [typed(value, rng, *style) for value in values]
    if rng.random() < 0.6:
        columns = {"shop": rng.choices(LABELS, k=n_rows), **columns}
    rows = list(zip(*columns.values(), strict=True))
    filled = [any(row) for row in rows]
    padding = [""] * (len(columns) - 1) * rng.randint(0, 1)
    above = rng.choice([[], [], [["Report", *padding]], [["Report for May", *padding], []]])
    below = rng.choice([[], [], [[]], [[], ["Source: our own count", *padding]]])
    text = io.StringIO()
    dialect = {"delimiter": rng.choice(",;\t|"), "lineterminator": rng.choice(["\n", "\r\n"])}
    csv.writer(text, **dialect, quoting=rng.choice([0, 0, csv.QUOTE_ALL])).writerows([*above, columns, *rows, *below])
    data = text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
    kept = {name: np.compress(filled, values) for name, values in numbers.items()}
    return gzip.compress(data) if rng.random() < 0.1 else data, kept


@pytest.mark.parametrize("seed", range(N_SEEDS))
def test_random_table_reads_back_the_same(read, seed):
    data, numbers = random_file(random.Random(seed))
    table = read(data)
    for name, values in numbers.items():
        np.testing.assert_array_equal(table.numbers(name), values)


def mangled(rng):
    data = bytearray(rng.choice(SEEDS).read_bytes() if rng.random() < 0.7 else random_file(rng)[0])
    for _ in range(rng.choice([1, 2, 5, 30])):
        start = rng.randint(0, len(data))
        end = start + rng.choice([0, 0, 1, 3, 20, 500])
        data[start:end] = rng.choice([b"", rng.choice(SPLINTERS) * rng.choice([1, 1, 3, 40]), data[start:end] * 3])
    return bytes(data)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(N_SEEDS // 10))
def test_mangled_file_is_read_or_refused(read, seed):
    rng, n_read = random.Random(seed), 0
    choices = {"separator": [*",;\t ", ""], "decimal": ".,", "header_row": [0, 1, 3], "transpose": [True]}
    for _ in range(50):
        options = {name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.12}
        with contextlib.suppress(LloydlabError):
            table = read(mangled(rng), **options)
            json.dumps(asdict(table.summary), allow_nan=False)
            features = [column.name for column in table.summary.columns if column.usable]
            matrix, _ = fit_recipe(table, PreparationSettings(features=features, clip=True)).apply(table)
            assert len(matrix) == table.n_rows and np.isfinite(matrix).all()
            n_read += 1
    assert n_read > 10
