"""Makes random sequences of calls to the C library: `fuzz_c.py PREFIX SEED CALLS`, in a scratch folder.

The functions come from the header. Arguments keep its contract on memory, but may be null, odd or wrong.
No call may crash or panic, and a failure must say why and give nothing. `calls.log` lists the calls.
"""

import ctypes
import random
import re
import sys
from collections import Counter, defaultdict
from ctypes import byref, c_char_p, c_size_t, c_void_p
from pathlib import Path

from support import INCREMENT, SYGUS, write_corpus, write_csv

PANIC = 7
SPEC = "{ version: 1, inputs: u8, output: u8, grammar: { S: [input, 1, S + S, mix(S)] } }"
CELLS = [
    "1",
    "-7",
    "0x1f",
    "2.5",
    "1e308",
    "",
    " ",
    "a b",
    "é日",
    "true",
    "2024-02-29",
    "9" * 40,
    '["a"]',
    "Total",
    "1,5",
]
OPTIONS = {
    "target": ["y", "x", "z"],
    "inputs": ["x", "y"],
    "spec": ["bitsyn", "text", "formula", "tcond", SPEC],
    "generator": ["enumerate", "genetic", "z3"],
    "sampler": ["hard", "full", "fixed", "growing", "representative"],
    "lambda": ["0", "1e308", "cv"],
    "max_errors": ["0", "1", str(2**64 - 1)],
    "programs": ["0", "3", str(2**64 - 1)],
    "threads": ["1", "3"],
    "memory": ["1M", "1e30"],
    "seed": [str(2**64 - 1)],
    "type": ["u1", "i64", "text", "float", "bool", "date", "list"],
    "confirmations": ["0", str(2**64 - 1)],
    "max_questions": ["0", "2"],
    "header": ["0", "3", str(2**64 - 1)],
    "separator": [";", "1"],
    "encoding": ["utf-16", "latin1"],
    "fill": ["true"],
    "noisy": ["true"],
    "queries": ["0", "5"],
}
# The texts for a parameter, by its name or by the function's too.
TEXTS = {
    "table_read path": ["data.csv", "out.csv", "out.xlsx"],
    "program_save path": ["program.json"],
    "program_load path": ["program.json"],
    "model_save path": ["js.model"],
    "model_open path": ["js.model"],
    "program_apply source": ["data.csv"],
    "engine_spec name": ["bitsyn"],
    "destination": ["out.csv", "out.xlsx"],
    "path": ["a.js"],
    "source": [SYGUS],
    "spec": OPTIONS["spec"],
    "signature": ["mix(u8) -> u8", "mix(u8, text) -> date", "mix(u64) -> float"],
    "expression": ["(x ^ y) + 2 * (x & y)", "x / 0", "7"],
    "format": ["text", "json", "html"],
    "language": ["c", "rust", "python", "javascript", "sql", "smtlib"],
    "folder": ["corpus"],
    "project": ["corpus"],
    "grammar": [None, "javascript"],
    "before": ["pump.start(); pump.", "f(((`${", "é.", ""],
}


class Series(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("kind", ctypes.c_uint32), ("values", c_void_p)]


class Value(ctypes.Structure):
    _fields_ = [
        ("bits", ctypes.c_uint64),
        ("number", ctypes.c_double),
        ("text", c_char_p),
        ("undefined", ctypes.c_bool),
    ]


FUNCTION = ctypes.CFUNCTYPE(c_void_p, c_void_p, ctypes.POINTER(Value), c_size_t, ctypes.POINTER(Value))
REFUSAL = ctypes.create_string_buffer(b"refused")


def callback(**members):
    """A function that gives its first operand, with these members changed."""

    def function(_, operands, count, result):
        result[0] = operands[0] if count else Value()
        for name, value in members.items():
            setattr(result[0], name, value)

    return FUNCTION(function)


CALLBACKS = [callback(), callback(undefined=True), FUNCTION(lambda *_: ctypes.addressof(REFUSAL))]
CALLBACKS += [callback(bits=2**64 - 1, number=number, text=None) for number in (-1, float("nan"), float("inf"))]
LISTENER = ctypes.CFUNCTYPE(None)(lambda: None)


class Fuzzer:
    def __init__(self, prefix: Path, seed: int):
        header = re.sub(r"//.*", "", (prefix / "include/noisyn.h").read_text())
        declared = re.findall(r"NoisynError \*noisyn_(\w+)\(([^)]*)\);", header)
        self.functions = {name: [part.strip() for part in parameters.split(",")] for name, parameters in declared}
        del self.functions["install_z3"]
        self.library = ctypes.CDLL(str(prefix / "lib/libnoisyn.so"))
        self.library.noisyn_error_message.restype = c_char_p
        self.random, self.handles, self.passed = random.Random(seed), defaultdict(list), Counter()
        self.saved, self.log = ["{}"], Path("calls.log").open("w")

    def invoke(self, name, *arguments) -> bool:
        function = getattr(self.library, f"noisyn_{name}")
        function.restype = c_void_p
        if error := c_void_p(function(*arguments)):
            message = self.library.noisyn_error_message(error).decode()
            assert message and self.library.noisyn_error_kind(error) != PANIC and "panicked" not in message, message
            self.library.noisyn_error_delete(error)
        return not error

    def text(self, choices) -> bytes | None:
        text = self.random.choice(choices)
        if text is None or self.random.random() < 0.85:
            return None if text is None else text.encode()
        at = self.random.randrange(len(text) + 1)
        spoilt = [text[:at], text[:at] + self.random.choice(CELLS) + text[at + 1 :], "data.csv", "corpus", "js.model"]
        return self.random.choice([*(text.encode() for text in spoilt), b"\xff"])

    def columns(self, count: int, rows: int):
        def series(name):
            kind, ty, values = self.random.choice(
                [
                    (1, c_char_p, [self.text(CELLS + [None]) for _ in range(rows)]),
                    (2, ctypes.c_int64, [row + len(name) for row in range(rows)]),
                    (2, ctypes.c_int64, self.random.choices([0, 1, -(2**63), 2**63 - 1], k=rows)),
                    (self.random.choice([3, 3, 0, 5]), ctypes.c_uint64, [2**64 - 1 - row for row in range(rows)]),
                    (4, ctypes.c_double, self.random.choices([0.1, -0.0, 1e308, 5e-324, 1e999, float("nan")], k=rows)),
                ]
            )
            return Series(self.text([name]), kind, ctypes.cast((ty * rows)(*values), c_void_p))

        return (Series * count)(*map(series, ["x", "y", "other"][:count]))

    def options(self, function: str) -> c_void_p:
        """Options of the sequence's making, or new ones that suit the function. All limit the time."""
        options = self.handle("options") if self.random.random() < 0.2 else None
        if options is None:
            self.invoke("options_new", byref(options := c_void_p()))
            self.handles["options"].append(options)
            pairs = {"engine_train": [(b"language", b"javascript")], "engine_ask": [(b"max_questions", b"4")]}
            pairs = pairs.get(function, [])
            if self.random.random() < 0.5:
                name = self.random.choice(list(OPTIONS))
                pairs.append((name.encode(), self.text(OPTIONS[name])))
            for name, value in pairs:
                self.invoke("options_set", options, name, value)
        self.invoke("options_set", options, b"timeout", b"0.02")
        return options

    def handle(self, kind: str) -> c_void_p | None:
        return self.random.choice(self.handles[kind][-3:] or [None])

    def step(self) -> None:
        function = self.random.choice([*self.functions, *["engine_learn", "table_new", "table_read"] * 3])
        count, rows, option = (
            self.random.randrange(4),
            self.random.choice([0, 1, 5, 30]),
            self.random.choice(list(OPTIONS)),
        )
        texts = TEXTS | {"json": self.saved, "options_set name": [option], "value": OPTIONS[option]}
        out, given, arguments = c_void_p(1), None, []
        for declared in self.functions[function]:
            name, kind = re.findall(r"\w+", declared)[-1], re.search(r"Noisyn(\w+)|$", declared)[1]
            if name == "options" and not function.startswith("options_"):
                argument = self.options(function)
            elif "*" not in declared and kind is None:
                index = self.random.choice([0, 0, 1, 4, 2**64 - 1])
                argument = c_size_t({"count": count, "rows": rows}.get(name, index))
            elif self.random.random() < 0.02 or name in ("payload", "plugin"):
                argument = None
            elif declared.endswith("**out"):
                argument, given = byref(out), (kind or "string").lower()
            elif name in ("out", "is_proved"):
                argument = ctypes.create_string_buffer(64)
            elif kind in ("Function", "Listener"):
                argument = LISTENER if kind == "Listener" else self.random.choice(CALLBACKS)
            elif name == "columns":
                argument = self.columns(count, rows)
            elif name == "cells":
                argument = (c_char_p * count)(*(self.text(CELLS) for _ in range(count)))
            elif kind:
                argument = self.handle(kind.lower()) if (function, name) != ("engine_ask", "table") or count else None
            else:
                argument = self.text(texts.get(f"{function} {name}") or texts.get(name, CELLS))
            arguments.append(argument)
        print(function, *(it for it in arguments if isinstance(it, bytes)), file=self.log, flush=True)
        is_done = self.invoke(function, *arguments)
        self.passed[function] += is_done
        assert not given or out.value != 1 and (is_done or not out)
        if given and out:
            self.handles[given].append(out)
            if function == "program_to_json":
                self.saved.append(ctypes.string_at(out).decode())

    def delete(self, kind: str) -> None:
        handles = self.handles[kind]
        getattr(self.library, f"noisyn_{kind}_delete")(handles.pop(self.random.randrange(len(handles))))

    def run(self, calls: int) -> None:
        for _ in range(calls):
            self.step()
            kinds = [kind for kind, handles in self.handles.items() if handles]
            if kinds and self.random.random() < 0.05:
                self.delete(self.random.choice(kinds))
        for kind, handles in self.handles.items():
            while handles:
                self.delete(kind)


if __name__ == "__main__":
    write_csv("data.csv", INCREMENT)
    write_corpus(Path("corpus"))
    fuzzer = Fuzzer(Path(sys.argv[1]), int(sys.argv[2]))
    fuzzer.run(int(sys.argv[3]))
    print("never succeeded:", *(name for name in fuzzer.functions if not fuzzer.passed[name]))
