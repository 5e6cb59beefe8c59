"""Starts each engine, and loads the tables of a case into it, as text or with types.

Each session has a time zone other than UTC, and PostgreSQL has German dates. No score may depend
on either.
"""

import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import psycopg
from cases import Case, Result, Sheet
from column_types import TYPES
from pyspark.sql import SparkSession

ZONE = "Europe/Berlin"


@dataclass(frozen=True)
class Session:
    """An engine that holds the tables of a case."""

    run: Callable[[str], Result]
    # The engine's processor time so far, in seconds.
    clock: Callable[[], float] = time.process_time


Engine = Callable[[Case, bool], AbstractContextManager[Session]]


def processor_time(process: int) -> float:
    """The seconds that another process has used, as Linux reports them."""
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def fetched(cursor: Any) -> Result:  # noqa: ANN401
    """The result that a cursor of any of the drivers holds."""
    columns = [column[0] for column in cursor.description or []]
    return Result(columns, cursor.fetchall() if columns else [])


def quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def create(sheet: Sheet, header: Sequence[str], types: Sequence[str]) -> str:
    columns = ", ".join(f"{quote(name)} {kind}" for name, kind in zip(header, types, strict=True))
    return f"CREATE TABLE {quote(sheet.name)} ({columns})"


def declared(sheet: Sheet, types: Sequence[str], engine: str) -> tuple[str, str]:
    """The statements that create a table with its declared types, and that insert a row."""
    slots = ", ".join(["%s" if engine == "postgres" else "?"] * len(types))
    names = [getattr(TYPES[kind], engine) for kind in types]
    return create(
        sheet, sheet.read()[0], names
    ), f"INSERT INTO {quote(sheet.name)} VALUES ({slots})"


def read_csv(sheet: Sheet, typed: bool) -> str:
    """DuckDB's table function for a file."""
    path = str(sheet.path).replace("'", "''")
    return (
        f"read_csv('{path}', header = true, delim = ',', quote = '\"', escape = '\"', "
        f"sample_size = -1, all_varchar = {not typed})"
    )


@contextmanager
def start_sqlite() -> Iterator[Engine]:
    @contextmanager
    def load(case: Case, typed: bool) -> Iterator[Session]:
        with closing(sqlite3.connect(":memory:")) as db:
            for sheet in case.sheets():
                if typed and (types := sheet.types()):
                    definition, insert = declared(sheet, types, "sqlite")
                    db.execute(definition).executemany(insert, sheet.values(types))
                    continue
                header, rows = sheet.read()
                db.execute(create(sheet, header, ["NUMERIC" if typed else "TEXT"] * len(header)))
                insert = f"INSERT INTO {quote(sheet.name)} VALUES ({', '.join('?' * len(header))})"
                db.executemany(insert, ([c or None for c in row] if typed else row for row in rows))
            yield Session(lambda statement: fetched(db.execute(statement)))

    yield load


@contextmanager
def start_duckdb() -> Iterator[Engine]:
    @contextmanager
    def load(case: Case, typed: bool) -> Iterator[Session]:
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
            db.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
            # At a checkpoint the tables are then compressed, as those in a file are.
            db.execute("ATTACH ':memory:' AS stored (COMPRESS); USE stored")
            for sheet in case.sheets():
                if typed and (types := sheet.types()):
                    definition, insert = declared(sheet, types, "duckdb")
                    db.execute(definition).executemany(insert, sheet.values(types))
                    continue
                db.execute(f"CREATE TABLE {quote(sheet.name)} AS FROM {read_csv(sheet, typed)}")
            db.execute(f"CHECKPOINT; SET TimeZone = '{ZONE}'")
            yield Session(lambda statement: fetched(db.execute(statement)))

    yield load


@contextmanager
def postgres_server() -> Iterator[int]:
    """A server in a scratch folder that listens on loopback alone. Yields its port."""
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
    pg_ctl = installed[-1] if installed else shutil.which("pg_ctl")
    if pg_ctl is None:
        raise SystemExit("PostgreSQL is not installed: pg_ctl was not found")
    # PostgreSQL refuses to run as root.
    user = "postgres" if os.geteuid() == 0 else None
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port: int = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def control(*args: str) -> None:
            command = [str(pg_ctl), "-D", f"{folder}/data", *args]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        control("init", "-o", "-U relsep -A trust -E UTF8 --no-locale --no-sync")
        settings = f"-h 127.0.0.1 -p {port} -k '' -F"
        # One process does all the work, so that its time is the statement's.
        settings += " -c max_parallel_workers_per_gather=0"
        control("start", "-l", f"{folder}/log", "-o", settings)
        try:
            yield port
        finally:
            control("stop", "-m", "immediate")


def postgres_types(sheet: Sheet) -> list[str]:
    """PostgreSQL guesses no types, so it gets DuckDB's guesses."""
    names = {"DOUBLE": "DOUBLE PRECISION"}
    columns = duckdb.execute(f"DESCRIBE FROM {read_csv(sheet, True)}").fetchall()
    return [names.get(column[1], column[1]) for column in columns]


@contextmanager
def start_postgres() -> Iterator[Engine]:
    @contextmanager
    def load(case: Case, typed: bool) -> Iterator[Session]:
        with db.transaction(force_rollback=True), db.cursor() as cursor:
            cursor.execute("SET LOCAL statement_timeout = '10min'; SET LOCAL TimeZone = 'UTC'")
            for sheet in case.sheets():
                if typed and (types := sheet.types()):
                    definition, insert = declared(sheet, types, "postgres")
                    cursor.execute(definition).executemany(insert, sheet.values(types))
                    continue
                header, _ = sheet.read()
                types = postgres_types(sheet) if typed else ["TEXT"] * len(header)
                cursor.execute(create(sheet, header, types))
                with cursor.copy(f"COPY {quote(sheet.name)} FROM STDIN CSV HEADER") as copy:
                    copy.write(sheet.path.read_bytes())
                cursor.execute(f"ANALYZE {quote(sheet.name)}")
            cursor.execute(f"SET LOCAL TimeZone = '{ZONE}'; SET LOCAL DateStyle = 'German'")
            yield Session(
                lambda statement: fetched(cursor.execute(statement)),
                lambda: processor_time(db.info.backend_pid),
            )

    with (
        postgres_server() as port,
        psycopg.connect(host="127.0.0.1", port=port, user="relsep", dbname="postgres") as db,
    ):
        db.execute("CREATE EXTENSION citext")
        db.commit()
        yield load


def backquote(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def spark_cast(name: str, kind: str) -> str:
    """A column of text as its declared type."""
    cell = backquote(name)
    if kind == "bytes":
        cell = f"unhex({cell})"
    elif kind == "timestamptz":
        # A time with no zone is in UTC, and not in the zone of the session.
        end = f"CASE WHEN length({cell}) = 10 THEN ' 00:00:00Z' WHEN {cell} LIKE '% %' THEN 'Z' END"
        cell = f"{cell} || COALESCE({end}, '')"
    elif kind == "caseless":
        return f"collate({cell}, 'UTF8_LCASE') AS {cell}"
    return f"CAST({cell} AS {TYPES[kind].spark}) AS {backquote(name)}"


@contextmanager
def start_spark() -> Iterator[Engine]:
    @contextmanager
    def load(case: Case, typed: bool) -> Iterator[Session]:
        # The two ways of loading also cover both settings of ANSI mode.
        spark.conf.set("spark.sql.ansi.enabled", typed)
        # On small tables, replanning and compiling take many times longer than the work itself.
        is_large = sum(sheet.path.stat().st_size for sheet in case.sheets()) > 1 << 20
        spark.conf.set("spark.sql.adaptive.enabled", is_large)
        spark.conf.set("spark.sql.codegen.wholeStage", is_large)
        spark.conf.set("spark.sql.autoBroadcastJoinThreshold", "10MB" if is_large else "-1")
        spark.conf.set("spark.sql.shuffle.partitions", 2 if is_large else 1)
        for sheet in case.sheets():
            types = sheet.types() if typed else None
            guess = typed and not types
            reader = spark.read.options(
                header=True, escape='"', multiLine=True, timeZone="UTC", inferSchema=guess
            )
            table = reader.csv(str(sheet.path))
            if types:
                table = table.selectExpr(*map(spark_cast, table.columns, types))
            table.createOrReplaceTempView(backquote(sheet.name))
        process = "SELECT reflect('java.lang.ProcessHandle', 'current')"
        yield Session(run, lambda: processor_time(int(spark.sql(process).collect()[0][0])))

    def run(statement: str) -> Result:
        frame = spark.sql(statement)
        return Result(frame.columns, frame.collect())

    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    with tempfile.TemporaryDirectory() as folder:
        settings: dict[str, bool | float | int | str | None] = {
            "spark.master": "local[2]",
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.memory": "4g",
            # The optimising JIT would take one of two cores for the whole of a short run.
            "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
            "spark.local.dir": folder,
            "spark.log.level": "ERROR",
            # Its CSV reader fails on a pushed filter when no column is read.
            "spark.sql.csv.filterPushdown.enabled": False,
            "spark.ui.enabled": False,
            "spark.ui.showConsoleProgress": False,
            "spark.sql.session.timeZone": ZONE,
            "spark.sql.warehouse.dir": folder,
        }
        with SparkSession.builder.config(map=settings).getOrCreate() as spark:
            yield load


ENGINES = {
    "sqlite": start_sqlite,
    "duckdb": start_duckdb,
    "postgres": start_postgres,
    "spark": start_spark,
}
