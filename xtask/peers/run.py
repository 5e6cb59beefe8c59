"""Times one whole fit of a peer on a task, or cross-validates it, and prints JSON. Linux only."""

import argparse
import importlib
import json
import os
import resource
import signal
import sys
import time
import tomllib
import warnings
from pathlib import Path
from statistics import fmean
from types import FrameType

import psutil
import task as tasks
from models import LightGBM, Model, SparseLogistic
from peer import Peer, Settings, has_only_loopback
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

MODELS: dict[str, type[Model]] = {"l1-20": SparseLogistic, "lightgbm": LightGBM}


class OutOfTime(BaseException):
    """Not an Exception, so that no library swallows it."""


def fit(task: tasks.Task, peer: Peer) -> dict[str, object]:
    peer.fit(task.db, task.labels)
    return {}


def cross_validate(task: tasks.Task, peer: Peer) -> dict[str, object]:
    if task.folds is None:
        raise ValueError("a forecast has no folds")
    labels, rows, x = task.labels, task.labels.index, None
    scores: dict[str, list[tuple[float, float, int]]] = {name: [] for name in MODELS}
    for fold in sorted(task.folds.unique()):
        train, test = rows[task.folds != fold], rows[task.folds == fold]
        if x is None or peer.supervised:
            x = peer.features(task.db, labels[train], rows)
        truth = labels[test].to_numpy()
        for name, make in MODELS.items():
            model = make()
            model.fit(x.loc[train], labels[train].to_numpy())
            p = model.predict(x.loc[test])
            auc = fmean(roc_auc_score(truth == k, p[:, k]) for k in range(p.shape[1]))
            scores[name].append((fmean(p.argmax(axis=1) == truth), auc, model.used))
    means = {name: list(map(fmean, zip(*folds, strict=True))) for name, folds in scores.items()}
    return {"models": means}


def family() -> list[psutil.Process]:
    """This process and those under it, such as getML's engine."""
    me = psutil.Process()
    return [me, *me.children(recursive=True)]


def cpu_seconds() -> float:
    return float(sum(sum(process.cpu_times()[:4]) for process in family()))


def peak_bytes(has_ended: bool) -> int:
    """With that of an engine that `has_ended`, if the peer waits for one."""
    lines = "".join(Path(f"/proc/{p.pid}/status").read_text() for p in family()).splitlines()
    running = sum(int(line.split()[1]) for line in lines if line.startswith("VmHWM:"))
    return 1024 * (running + resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * has_ended)


def confine_to_loopback() -> None:
    """Starts again in a private network namespace, unless already in one."""
    if not has_only_loopback():
        as_user = [] if os.geteuid() == 0 else ["--map-root-user"]
        shell = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
        os.execvp("unshare", ["unshare", *as_user, "--net", *shell, sys.executable, *sys.argv])


def out_of_time(signum: int, frame: FrameType | None) -> None:
    raise OutOfTime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["fit", "cv"])
    parser.add_argument("peer", choices=["featuretools", "getml", "khiops"])
    parser.add_argument("task", type=Path, help="a folder with tables/, relsep.toml and folds.csv")
    parser.add_argument("--examples", type=Path, help="the training examples of a forecast")
    parser.add_argument("--depth", type=int, default=2, help="the most joins in a feature")
    parser.add_argument("--limit", type=int, default=300, help="seconds")
    args = parser.parse_args()
    if args.peer != "featuretools":
        confine_to_loopback()

    # The peers print their progress, and standard output is for the result alone.
    out = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    warnings.simplefilter("ignore")
    by_task = tomllib.loads(Path(__file__).with_name("settings.toml").read_text())
    settings = Settings(args.depth, **by_task.get(args.task.name, {}).get(args.peer, {}))
    implementation = importlib.import_module(f"peer_{args.peer}").Implementation
    threadpool_limits(1)
    peer = implementation(settings)

    signal.signal(signal.SIGALRM, out_of_time)
    try:
        cpu, wall = cpu_seconds(), time.perf_counter()
        try:
            signal.alarm(args.limit)
            task = tasks.load(args.task, args.examples)
            result = (fit if args.job == "fit" else cross_validate)(task, peer)
            signal.alarm(0)
        except OutOfTime:
            result = {"stopped": "limit"}
        result |= {"wall": time.perf_counter() - wall, "cpu": cpu_seconds() - cpu}
        print(
            json.dumps(result | {"peak": peak_bytes(args.peer == "khiops")}), file=out, flush=True
        )
    finally:
        peer.close()


if __name__ == "__main__":
    main()
