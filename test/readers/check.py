"""Run by check.ts, in a folder that holds the datasets and the live sessions they were made from."""

import json
import math
import re
import sys
from collections import Counter
from pathlib import Path

import pandas
import polars
import pyarrow
import pyarrow.dataset
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
spark.sparkContext.setLogLevel("ERROR")

READERS = {
    f"pyarrow {pyarrow.__version__}": lambda path: pyarrow.dataset.dataset(path, partitioning="hive").to_table().to_pylist(),
    f"pandas {pandas.__version__}": lambda path: pandas.read_parquet(path, dtype_backend="pyarrow").to_dict("records"),
    f"Polars {polars.__version__}": lambda path: polars.read_parquet(path).to_dicts(),
    f"Spark {spark.version}": lambda path: [row.asDict() for row in spark.read.parquet(path).toLocalIterator()],
}


def unpack(value):
    """A leaf of exact JSON."""
    if not isinstance(value, str) or not value.startswith("$"):
        return value
    return int(value[3:]) if value.startswith("$n:") else float(value[1:])


def cells(fields):
    for name, value in fields.items():
        if name == "data":
            yield name, json.dumps(value, separators=(",", ":"))
        elif isinstance(value, dict):
            yield from ((f"{name}_{axis}", unpack(part)) for axis, part in value.items())
        else:
            yield name, unpack(value)


def exact(cell):
    """Tells -0 from 0 and true from 1, and makes NaN equal itself. JSON writes a whole double as an integer."""
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() and repr(cell) != "-0.0" else repr(cell)
    return ("boolean", cell) if isinstance(cell, bool) else cell


def tally(rows):
    ignored = ("game_slug", "played_on")
    return Counter(
        frozenset((name, exact(cell)) for name, cell in row.items() if cell is not None and name not in ignored)
        for row in rows
    )


def live_rows(table, states, segments, samples):
    if table == "state":
        for state in states:
            for entity in [{"def": "globals", "id": 0, **state["globals"]}, *state["entities"]]:
                yield {"tick": state["tick"], **dict(cells(entity))}
    elif table == "inputs":
        for cue in (cue for segment in segments for cue in segment["cues"] if "input" in cue):
            yield {"tick": cue["tick"], "player": cue["player"], "bot": True, **dict(cells(cue["input"]))}
    elif table == "events":
        for entry in (entry for segment in segments for entry in segment["log"]):
            yield {**entry, "by": None, "t": entry["tick"] / 60}
    else:
        yield from ({**sample, "producer": "ann"} for sample in samples)


def check_tables():
    live = json.loads(Path("everything.json").read_text())
    for table in ("state", "inputs", "events", "perf"):
        expected = tally({"session": name, **row} for name, session in live.items() for row in live_rows(table, **session))
        assert expected, f"the live sessions have no {table}"
        for reader, read in READERS.items():
            found = tally(read(f"everything/{table}"))
            assert found == expected, f"{reader}, {table}: {list(found - expected)[:1]} but {list(expected - found)[:1]}"
            print(f"{reader}: {found.total()} rows of {table}, each exact")
    for reader, read in READERS.items():
        listed = {row["id"]: (row["endTick"], row["faithful"]) for row in read("everything/sessions.parquet")}
        assert listed == {name: (session["states"][-1]["tick"], True) for name, session in live.items()}, reader


def check_recipes():
    expected = {
        name: min(
            state["tick"]
            for state in session["states"]
            for entity in state["entities"]
            if "vel" in entity and math.hypot(*map(unpack, entity["vel"].values())) > 12
        )
        for name, session in json.loads(Path("sumo.json").read_text()).items()
    }
    samples = re.findall(r"```python\n(.*?)```", Path(sys.argv[1]).read_text(), re.DOTALL)
    assert samples, "the page has no Python"
    for sample in samples:
        scope = {}
        exec(sample, scope)
        first = scope["first"]
        if not isinstance(first, pandas.Series):
            first = first.rows() if isinstance(first, polars.DataFrame) else first.collect()
        assert dict(first) == expected
    print(f"{len(samples)} recipes give the live answer")


def check_pandas_rounds():
    """The reason for the recipe's dtype_backend."""
    assert {int(cell) for cell in pandas.read_parquet("everything/state")["steamId"].dropna()} == {76561198000000000}
    print("pandas rounds a bigint by default")


check_pandas_rounds()
check_tables()
check_recipes()
