"""Bad input, warnings, Ctrl-C and other threads."""

import shutil
import signal
import subprocess
import sys
import threading

import pytest
from conftest import FLAGS, SHOP, TASK, command

import relsep
from relsep import _job, _progress


@pytest.mark.parametrize(
    ("keyword", "value", "kind"),
    [
        ("target", "customer.left", relsep.DataError),
        ("max_lines", 0, relsep.OptionError),
        ("flag", 2, relsep.OptionError),
        ("loss", "hinge", relsep.OptionError),
    ],
)
def test_an_error_has_the_commands_message(keyword, value, kind):
    options = {**TASK, keyword: value}
    with pytest.raises(kind) as raised:
        relsep.fit(SHOP, **options)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    assert command("fit", SHOP, *flags, status=2).startswith(f"error: {raised.value}\n")


def test_what_is_no_data_or_no_option(shop, model, tmp_path):
    for data in (shop["customer"], {"customer": [1, 2]}, {}, None, tmp_path / "absent"):
        with pytest.raises(relsep.DataError):
            relsep.fit(data, **TASK)
    with pytest.raises(TypeError, match="'max_line'"):
        relsep.fit(shop, max_line=3)
    with pytest.raises(relsep.OptionError, match="reasons"):
        model.predict(shop, reasons=-1)
    with pytest.raises(relsep.OptionError, match="oracle"):
        model.sql("oracle")
    with pytest.raises(relsep.ModelError, match="cannot read the model"):
        relsep.load(SHOP / "customer.csv")


def test_no_message_repeats_a_password():
    with pytest.raises(relsep.DataError) as raised:
        relsep.inspect("dbname=shop password=secret")
    assert "secret" not in str(raised.value)


def test_no_output_replaces_an_input(tmp_path):
    tables = shutil.copytree(SHOP, tmp_path / "tables")
    model, table = relsep.fit(tables, **TASK), tables / "orders.csv"
    for write in (model.save, model.report, lambda path: model.report(path, data=tables)):
        with pytest.raises(relsep.OutputError):
            write(table)
    assert table.read_bytes() == (SHOP / "orders.csv").read_bytes()


def test_a_warning_points_at_the_call(shop, recwarn):
    shop["customer"]["tags"] = [["a"]] * len(shop["customer"])
    relsep.inspect(shop, quiet=True)
    assert not recwarn
    with pytest.warns(relsep.RelsepWarning, match="customer.tags holds lists") as caught:
        relsep.inspect(shop)
    assert caught[0].filename == __file__


def test_a_time_limit_gives_the_best_so_far(shop):
    with pytest.warns(relsep.RelsepWarning, match="best model so far"):
        assert relsep.fit(shop, time_limit=0, **TASK).card["stopped"] == "time"


def test_progress_is_shown_and_wiped(shop, monkeypatch, capsys):
    monkeypatch.setattr(_progress, "_DELAY", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    relsep.fit(shop, **TASK)
    shown = capsys.readouterr().err
    assert "%  Fitting" in shown
    assert shown.endswith(" \r")


@pytest.fixture
def keyboard():
    # A shell starts its background jobs deaf to Ctrl-C.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("keyboard")
def test_ctrl_c_stops_a_fit_and_the_next_one_works(shop, model, monkeypatch):
    shares = []

    def press(self, kind, text, share):
        shares.append(share)
        signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(_job._Listener, "__call__", press)
        relsep.fit(shop, **TASK)
    assert len(shares) == 1
    assert relsep.fit(shop, **TASK).card == model.card


def test_other_threads_run_while_a_job_waits(tmp_path):
    # The job cannot end until a Python thread has written its input.
    pipe = tmp_path / "facts.pl"
    subprocess.run(["mkfifo", pipe], check=True)
    writer = threading.Timer(0.2, pipe.write_text, ["red(a). pos(t(a)). neg(t(b))."])
    writer.start()
    assert relsep.qbe(pipe, "cq").verdict == "yes"
    writer.join()


def test_it_needs_no_frame_library():
    script = f"""
import sys
sys.modules.update(pandas=None, polars=None, numpy=None, sklearn=None)
import relsep
print(type(relsep.fit({str(SHOP)!r}, **{TASK}).predict({str(SHOP)!r})).__name__)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "Table\n"


def test_the_command_has_its_statuses():
    assert command("--version") == f"relsep {relsep.__version__}\n"
    assert "error:" in command("fit", "absent", *FLAGS, status=2)
