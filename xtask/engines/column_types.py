"""What each engine calls the types that a case declares."""

from typing import NamedTuple


class Names(NamedTuple):
    sqlite: str
    duckdb: str
    postgres: str
    spark: str


TYPES = {
    "text": Names("TEXT", "TEXT", "TEXT", "STRING"),
    "caseless": Names(
        "TEXT COLLATE NOCASE", "TEXT COLLATE NOCASE", "CITEXT", "STRING COLLATE UTF8_LCASE"
    ),
    "integer": Names("INTEGER", "BIGINT", "BIGINT", "BIGINT"),
    "decimal": Names("NUMERIC", "DECIMAL(18, 8)", "NUMERIC(18, 8)", "DECIMAL(18, 8)"),
    "float": Names("REAL", "FLOAT", "REAL", "FLOAT"),
    "double": Names("REAL", "DOUBLE", "DOUBLE PRECISION", "DOUBLE"),
    "boolean": Names("BOOLEAN", "BOOLEAN", "BOOLEAN", "BOOLEAN"),
    "date": Names("DATE", "DATE", "DATE", "DATE"),
    "time": Names("TIME", "TIME", "TIME", "STRING"),
    "timestamp": Names("TIMESTAMP", "TIMESTAMP", "TIMESTAMP", "TIMESTAMP_NTZ"),
    "timestamptz": Names("TIMESTAMP", "TIMESTAMPTZ", "TIMESTAMPTZ", "TIMESTAMP"),
    "bytes": Names("BLOB", "BLOB", "BYTEA", "BINARY"),
    "inet": Names("TEXT", "TEXT", "INET", "STRING"),
}
