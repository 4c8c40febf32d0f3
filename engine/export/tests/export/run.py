"""Runs exported Python, SQL or SMT-LIB on the rows of a file of jobs, and prints one line of JSON for each row."""

import functools
import json
import sys
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

Job = dict[str, Any]
Decoder = Callable[[Any], Any]

DECODERS: dict[str, Decoder] = {"bool": bool, "text": str, "list": list, "decimal": str, "float": float}
SQL_TYPES = {"bool": "BOOLEAN", "text": "VARCHAR", "list": "VARCHAR[]", "decimal": "VARCHAR", "float": "DOUBLE"}


def encode(value: Any) -> Any:
    if isinstance(value, datetime):
        value = (value - datetime.fromisoformat("1970-01-01")) // timedelta(milliseconds=1)
    if value is None or isinstance(value, (bool, str, list, dict)):
        return value
    return repr(value) if isinstance(value, (int, float)) else f"{value:f}"


def python(job: Job) -> list[Any]:
    scope: dict[str, Any] = {}
    exec(job["code"], scope)
    decoders = [DECODERS.get(kind, int) for _, kind in job["inputs"]]
    rows = [[cell if cell is None else decoders[at](cell) for at, cell in enumerate(row)] for row in job["rows"]]
    return [scope[job["name"]](*row) for row in rows]


@functools.cache
def database() -> Any:
    import duckdb

    return duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})


def sql(job: Job) -> list[Any]:
    columns = ["0 AS padding"]
    for at, (name, kind) in enumerate(job["inputs"]):
        cell = f"(line->{at})::VARCHAR[]" if kind == "list" else f"(line->>{at})::{SQL_TYPES.get(kind, 'HUGEINT')}"
        quoted = name.replace('"', '""')
        columns.append((f"epoch_ms({cell}::BIGINT)" if kind == "date" else cell) + f' AS "{quoted}"')
    table = f"CREATE OR REPLACE TABLE data AS SELECT {', '.join(columns)} FROM unnest(?::JSON::JSON[]) AS _(line)"
    database().execute(table, [json.dumps(job["rows"])])
    return [row[-1] for row in database().execute(job["code"]).fetchall()]


def smtlib(job: Job) -> list[Any]:
    import z3

    calls = [f"({job['name']} {' '.join(row)})" if row else job["name"] for row in job["rows"]]
    script = job["code"] + "".join(f"(simplify {call})" for call in calls)
    context = z3.Context()
    results: list[Any] = []
    for line in z3.Z3_eval_smtlib2_string(context.ref(), script).splitlines():
        if not line.startswith("#"):
            results.append(json.loads(line))
            continue
        word, sign = int("0" + line[1:], 0), 1 << (int(job["output"][1:]) - 1)
        results.append((word ^ sign) - sign if job["output"][0] == "i" else word)
    return results


def main() -> None:
    run = {"python": python, "sql": sql, "smtlib": smtlib}[sys.argv[2]]
    for job in json.loads(Path(sys.argv[1]).read_bytes()):
        try:
            results = run(job)
        except Exception as error:  # noqa: BLE001  The test reports it beside the program.
            results = [{"error": repr(error)[:300]}] * len(job["rows"])
        for result in results:
            print(json.dumps(encode(result)))


if __name__ == "__main__":
    main()
