"""The figures in docs/games.md.

Usage: separate.py RELSEP DATA WORK [verdicts] [nauty] [accuracy]

DATA holds the tasks nci1 and mutagenesis, and WORK is a folder for cut-down copies of them.
"""

import csv
import io
import json
import shutil
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

from measure import best_of, run

Rows = list[dict[str, str]]

STRUCTURE_ONLY = """target = "molecule.mutagenic"
positive = "yes"
"""


def read(path: Path) -> Rows:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write(folder: Path, tables: dict[str, Rows]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
    return folder


def tables_of(task: Path) -> dict[str, Rows]:
    return {path.stem: read(path) for path in (task / "tables").glob("*.csv")}


def cut_down(task: Path, to: Path) -> Path:
    """Mutagenesis with nothing but atoms, their elements and bonds."""
    kept = {
        "molecule": ["molecule_id", "mutagenic"],
        "atom": ["atom_id", "molecule_id", "element"],
        "bond": ["atom1_id", "atom2_id"],
    }
    tables = tables_of(task)
    cut = {name: [{c: row[c] for c in kept[name]} for row in tables[name]] for name in kept}
    write(to / "tables", cut)
    (to / "relsep.toml").write_text(STRUCTURE_ONLY)
    for name in ["task.json", "folds.csv"]:
        shutil.copyfile(task / name, to / name)
    return to


def arguments(task: Path, language: str) -> list[str | Path]:
    return ["--schema", task / "relsep.toml", "--language", language]


def verdicts(relsep: str, questions: list[tuple[Path, str]]) -> None:
    print("| Task | Language | Fewest errors | Wall (s) | CPU (s) | Peak (MiB) |")
    for task, language in questions:
        options = [*arguments(task, language), "--min-errors", "--json"]
        done = run(relsep, "separate", task / "tables", *options)
        figures = f"{done.wall:.2f} | {done.cpu:.2f} | {done.peak_mib:.0f}"
        print(f"| {task.name} | `{language}` | {json.loads(done.output)['errors']} | {figures} |")


def nauty(relsep: str, task: Path) -> None:
    """Labels each compound canonically, as an undirected graph coloured by element."""
    import pynauty  # type: ignore[import-not-found, import-untyped, unused-ignore]

    start = time.process_time()
    tables = tables_of(task)
    elements: dict[str, list[str]] = defaultdict(list)
    place: dict[str, tuple[str, int]] = {}
    for atom in tables["atom"]:
        place[atom["atom_id"]] = atom["compound_id"], len(elements[atom["compound_id"]])
        elements[atom["compound_id"]].append(atom["element"])
    bonds: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for bond in tables["bond"]:
        compound, first = place[bond["atom1_id"]]
        bonds[compound][first].append(place[bond["atom2_id"]][1])
    built = time.process_time()
    forms = set()
    for compound, own in elements.items():
        cells = [{at for at, it in enumerate(own) if it == kind} for kind in sorted(set(own))]
        graph = pynauty.Graph(len(own), False, bonds[compound], cells)
        forms.add((tuple(sorted(own)), pynauty.certificate(graph)))
    end = time.process_time()
    command = [relsep, "separate", task / "tables", *arguments(task, "fo"), "--min-errors"]
    done = best_of(3, *command, "--threads", "1")
    print(f"pynauty: {len(forms)} classes; labelling {end - built:.2f} s, all {end - start:.2f} s")
    print(f"relsep, the whole process on one thread: {done.cpu:.2f} s")


def accuracy(relsep: str, task: Path, work: Path) -> None:
    """Each side of a fold gets only its own rows, so that no test row moves a quantile."""
    about = json.loads((task / "task.json").read_text())
    entities, label = about["target"].split(".")
    key = about["primary_keys"][entities]
    tables, fold_of = tables_of(task), {r["id"]: r["fold"] for r in read(task / "folds.csv")}
    truth = {row[key]: row[label] for row in tables[entities]}
    right, seconds = 0, []
    for fold in sorted(set(fold_of.values())):
        sides = []
        for is_test in [False, True]:
            side = dict(tables)
            side[entities] = [r for r in tables[entities] if (fold_of[r[key]] == fold) == is_test]
            for child, parent in about["foreign_keys"] * 2:
                (table, column), (above, its_key) = child.split("."), parent.split(".")
                if table in side:
                    known = {row[its_key] for row in side[above]}
                    side[table] = [row for row in side[table] if row[column] in known]
            sides.append(write(work / f"{task.name}-{'test' if is_test else 'train'}", side))
        done = run(relsep, "classify", *sides, *arguments(task, "ghw:1"), "--error", "0.5")
        predictions = csv.DictReader(io.StringIO(done.output))
        right += sum(truth[row["id"]] == row["prediction"] for row in predictions)
        seconds.append(done.cpu)
    majority = max(Counter(truth.values()).values()) / len(truth)
    mean = sum(seconds) / len(seconds)
    print(f"| {task.name} | {right / len(truth):.3f} | {majority:.3f} | {mean:.1f} |")


def main() -> None:
    relsep, data, work = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    parts = sys.argv[4:] or ["verdicts", "nauty", "accuracy"]
    nci1, mutagenesis = data / "nci1", data / "mutagenesis"
    cut = cut_down(mutagenesis, work / "mutagenesis-cut")
    if "verdicts" in parts:
        verdicts(relsep, [(nci1, "ghw:1"), (nci1, "fo"), (cut, "ghw:2"), (cut, "cq")])
    if "nauty" in parts:
        nauty(relsep, nci1)
    if "accuracy" in parts:
        print("| Task | Held-out accuracy | Majority rate | CPU per fold (s) |")
        for task in [mutagenesis, cut, nci1]:
            accuracy(relsep, task, work)


if __name__ == "__main__":
    main()
