"""Usage: warehouse.py PAGE RELSEP. Runs the page's blocks in this folder, with a local Spark."""

import os
import re
import subprocess
import sys
from pathlib import Path

from pyspark.sql import SparkSession

SETTINGS: dict[str, bool | float | int | str | None] = {
    "spark.master": "local[2]",
    "spark.driver.memory": "4g",
    "spark.log.level": "ERROR",
    "spark.ui.enabled": False,
    "spark.ui.showConsoleProgress": False,
}


def main(page: Path, relsep: Path) -> None:
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    with SparkSession.builder.config(map=SETTINGS).getOrCreate() as spark:
        names, printed = {"spark": spark}, ""
        # The last block makes the warehouse.
        for language, text in blocks[-1:] + blocks[:-1]:
            if language == "python":
                exec(text, names)
            elif language == "sh":
                script = 'exec 2>&1; relsep() { "$0" "$@"; }\n' + text
                run = subprocess.run(["sh", "-ec", script, relsep], capture_output=True, text=True)
                printed = run.stdout
                print(printed, flush=True)
                run.check_returncode()
            elif text not in printed:
                raise SystemExit(f"the commands did not print:\n{text}")
    print(f"warehouse: {len(blocks)} blocks passed")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
