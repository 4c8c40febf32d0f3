#!/usr/bin/env python3
"""Gives `learn` a business table with one computed column, and no options.

Every table has the same columns of names, places, dates and amounts, so most are irrelevant to its rule. Some targets
are spoilt and some blank. A rule is recovered if exactly the spoilt rows are flagged and every blank is filled rightly.
"""

import argparse
import csv
import json
import random
import statistics
import subprocess
import tempfile
import time
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

FIRST = "Ada Bartek Chloé Dmitri Elif Farouk Greta Hiro Inès Jamal Katya Luis Mei Nils Olga Priya Ravi Søren".split()
LAST = "Abbott Brandt Costa Dubois Eriksen Fischer García Huang Ito Jansen Kowalski Lopez Müller Novak Okafor".split()
PLACES = {"Berlin": "DE", "Hamburg": "DE", "Lyon": "FR", "Paris": "FR", "Austin": "US", "Boston": "US", "Osaka": "JP"}

RULES = [
    "f'{last}, {first[0]}.'",
    "f'{first}.{last}@{company}.com'.lower()",
    "(first[0] + last[0]).upper() + '-' + code[-4:]",
    "f'{city} ({country})'",
    "'+1 ' + phone[1:4] + '-' + phone[6:]",
    "code.split('-')[1]",
    "f'INV-{ordered.year}-{qty:04}'",
    "ordered.strftime('%d.%m.%Y')",
    "f'Q{(ordered.month + 2) // 3} {ordered.year}'",
    "(ordered + timedelta(30)).isoformat()",
    "(shipped - ordered).days",
    "'late' if (shipped - ordered).days > 10 else 'on time'",
    "'bulk' if qty >= 20 else 'single'",
    "'high' if price * qty > 1500 else 'low'",
    "'A' if score >= 90 else 'B' if score >= 75 else 'C' if score >= 60 else 'F'",
    "{'DE': 'EUR', 'FR': 'EUR', 'US': 'USD', 'JP': 'JPY'}[country]",
    "'yes' if tier == 'gold' and qty > 10 else 'no'",
    "f'{qty} x {price} = {money(qty * price)}'",
    "f'${money(price * qty):,}'",
    "money(price * qty * (1 - discount))",
    "money(price * qty * (Decimal('0.9') if tier == 'gold' else 1))",
    "money(price * {'DE': Decimal('1.19'), 'FR': Decimal('1.2'), 'US': 1, 'JP': Decimal('1.1')}[country])",
    "money(price * qty + (0 if member == 'yes' else Decimal('4.95')))",
    "money(price * (shipped - ordered).days)",
    "money(Decimal(weight.split()[0]) * Decimal('2.5'))",
    "qty * 12 + score",
    "(qty + 5) // 6",
]


def money(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


def record(rng: random.Random) -> dict[str, object]:
    city, ordered = rng.choice(list(PLACES)), date(2022, 1, 1) + timedelta(rng.randrange(1200))
    return {
        "code": f"{rng.choice('ABKX')}{rng.choice('LMT')}-{rng.randrange(100, 999)}-{rng.randrange(10_000):04}",
        "first": rng.choice(FIRST),
        "last": rng.choice(LAST),
        "company": rng.choice(["Acme", "Globex", "Initech", "Umbra", "Hooli"]),
        "phone": f"({rng.randrange(200, 999)}) 555-{rng.randrange(10_000):04}",
        "city": city,
        "country": PLACES[city],
        "tier": rng.choice(["gold", "silver", "basic"]),
        "member": rng.choice(["yes", "no"]),
        "ordered": ordered,
        "shipped": ordered + timedelta(rng.randint(1, 20)),
        "price": Decimal(rng.randrange(100, 20_000)).scaleb(-2),
        "qty": rng.randint(1, 40),
        "discount": Decimal(rng.choice([0, 5, 10, 15, 25])).scaleb(-2),
        "weight": f"{rng.randrange(1, 400) / 10} kg",
        "score": rng.randint(40, 100),
    }


def spoil(cell: str, others: list[str], rng: random.Random) -> str:
    """Another row's value, or a slip of the hand."""
    while True:
        at = rng.randrange(len(cell))
        slip = cell[:at] + rng.choice("0123456789" if cell[at].isdigit() else "aeinrst") + cell[at + 1 :]
        wrong = rng.choice([rng.choice(others), slip])
        if wrong.lstrip("0") != cell.lstrip("0"):
            return wrong


def attempt(noisyn: str, rule: str, rows: int, seed: int, timeout: float) -> tuple[bool, float, str]:
    rng = random.Random(f"{rule} {seed}")
    records = [record(rng) for _ in range(rows)]
    truth = [str(eval(rule, globals() | row)) for row in records]
    chosen = rng.sample(range(rows), rows // 20 + rows // 10)
    spoilt, blank = sorted(chosen[: rows // 20]), sorted(chosen[rows // 20 :])
    cells = dict(enumerate(truth)) | {row: spoil(truth[row], truth, rng) for row in spoilt} | dict.fromkeys(blank, "")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([[*records[0], "result"], *([*records[at].values(), cells[at]] for at in cells)])
        start = time.perf_counter()
        command = [noisyn, "learn", str(path), "--json", "--timeout", str(timeout)]
        report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        seconds = time.perf_counter() - start
    found = [(row["row"] - 1, row["predicted"]) for row in report["outliers"] + report["filled"]]
    return found == [(row, truth[row]) for row in spoilt + blank], seconds, f"{report['status']}: {report['program']}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("noisyn", help="the binary")
    parser.add_argument("--rows", type=int, default=200)
    parser.add_argument("--timeout", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="run the rules that hold this text")
    options = parser.parse_args()
    results = []
    for rule in (rule for rule in RULES if options.only in rule):
        is_right, seconds, program = attempt(options.noisyn, rule, options.rows, options.seed, options.timeout)
        results.append((is_right, seconds))
        print(f"{'right' if is_right else 'wrong'} {seconds:6.3f} s  {rule:50.50}  {program!r:.200}", flush=True)
    median = statistics.median(seconds for _, seconds in results)
    print(f"{sum(is_right for is_right, _ in results)} of {len(results)}; median {median:.3f} s")


if __name__ == "__main__":
    main()
