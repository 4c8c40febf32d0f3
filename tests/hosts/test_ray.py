"""A Ray cluster on this machine's loopback, in which workers die."""

import os
import signal
import tempfile
from pathlib import Path

import noisyn
import pandas
import pytest
from support import INCREMENT, follow, write_corpus, write_csv


@pytest.fixture(scope="module")
def cluster():
    # The names of Ray's sockets must be short, so pytest's folders will not do.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home, pytest.MonkeyPatch.context() as patch:
        # Without this file, Ray asks the clouds' metadata services where it runs, even if it reports no usage.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: { type: local }\n")
        patch.setenv("HOME", home)
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        # With this, Ray keeps to loopback, and does not probe for the machine's outer address.
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        patch.setenv("RAY_memory_monitor_refresh_ms", "0")
        import noisyn.ray
        import ray

        options = {"num_cpus": 2, "num_gpus": 0, "resources": {"TPU": 0}, "object_store_memory": 100 << 20}
        context = ray.init("local", include_dashboard=False, _temp_dir=home, **options)
        try:
            assert context.address_info["node_ip_address"] == "127.0.0.1"
            patch.setenv("RAY_ADDRESS", context.address_info["gcs_address"])
            yield noisyn.ray
        finally:
            ray.shutdown()


def dying_once(mark: Path):
    """A function that kills the first worker that calls it."""
    driver = os.getpid()

    def die(*_):
        if os.getpid() != driver:
            try:
                mark.touch(exist_ok=False)
            except FileExistsError:
                return
            os.kill(os.getpid(), signal.SIGKILL)

    return die


def test_many_tables_survive_a_worker_killed_in_its_search(cluster, tmp_path):
    tables = [{"x": list(range(40)), "y": [0 if x == step else x * step for x in range(40)]} for step in range(3, 9)]
    reports = cluster.learn_each(tables, progress=dying_once(tmp_path / "killed"))
    assert (tmp_path / "killed").exists()
    assert [report.to_json() for report in reports] == [noisyn.learn(table).to_json() for table in tables]
    assert [report.outliers[0].position for report in reports] == list(range(3, 9))


def test_one_bad_task_loses_no_other(cluster):
    loaded = dict(INCREMENT)
    file, missing, empty, lazy = cluster.learn_each([write_csv("data.csv", INCREMENT), "none.csv", [], lambda: loaded])
    assert str(file.program) == str(lazy.program) == "x + 1"
    assert isinstance(missing, FileNotFoundError) and isinstance(empty, noisyn.DataError)
    simplified, malformed = cluster.simplify_each(["(x | y) - (x & y)", "x +"])
    assert simplified.program(x=12, y=10) == 6 and isinstance(malformed, noisyn.Error)


def test_every_column_with_an_operator_in_python(cluster):
    engine = noisyn.Engine({"flip(u8) -> u8": lambda x: x ^ 0x5A})
    table = pandas.DataFrame({"a": range(30), "b": [x ^ 0x5A for x in range(30)]})
    spec = "{ version: 1, inputs: u8, output: u8, grammar: { S: [input, flip(S)] } }"
    reports = cluster.learn_columns(table, spec=spec, engine=engine)
    assert {name: str(report.program) for name, report in reports.items()} == {"a": "flip(b)", "b": "flip(a)"}


def test_sharded_training_gives_the_same_model_though_a_worker_dies(cluster, tmp_path, monkeypatch):
    corpus, die, count = write_corpus(tmp_path / "corpus"), dying_once(tmp_path / "killed"), cluster._count
    whole = bytes(noisyn.train(corpus, "javascript"))
    assert bytes(cluster.train("corpus", "javascript", shards=1)) == whole
    monkeypatch.setattr(cluster, "_count", lambda *arguments: (count(*arguments), die())[0])
    assert bytes(cluster.train(corpus, "javascript", shards=11)) == whole
    assert (tmp_path / "killed").exists()


def test_the_manual(cluster):
    write_corpus(Path("src"))
    follow("docs/ray.md", Path.cwd())
