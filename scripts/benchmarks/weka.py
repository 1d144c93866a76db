#!/usr/bin/env python3
"""J48 beside real Weka in one run, on simulated tables shaped like the thesis's.

Needs a JDK and the reference material in ../shared, whose weka/oracle.py fetches and drives Weka.
Weka is warm and does the least that it can: split, fit and predict. Our times start from a
DataFrame, and include encoding it and every measure of the result.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

from mandorvol_ml.data import read_table  # noqa: E402
from mandorvol_ml.experiments import cross_validate_many  # noqa: E402
from tests.ml.learners.generated import thesis_shaped, write_arff  # noqa: E402
from tests.ml.learners.weka import load_oracle  # noqa: E402

TARGETS = {360: 5, 2_000: 10, 20_000: 15}
THREADS_TARGET, SWEEP_TARGET, MEMORY_TARGET_GB = 1.7, 30, 1.5
CONFIDENCES = (0.05, 0.1, 0.15, 0.2, 0.25, 0.3)
COMMAND = [sys.executable, "-m", "mandorvol"]

WEKA_READER = """
import java.nio.file.*;
public class Read {
  public static void main(String[] arguments) throws Exception {
    for (int i = 0; i < 3; i++) {
      long start = System.nanoTime();
      new weka.core.Instances(Files.newBufferedReader(Path.of(arguments[0])));
      System.out.println((System.nanoTime() - start) / 1e9);
    }
  }
}
"""
# A small parent, because a child's peak memory starts from its parent's.
PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def fastest(work: Callable[[], object], repeats: int) -> float:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def output_of(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, capture_output=True, encoding="utf-8").stdout


def line(task: str, rows: int, ours: float, theirs: float, target: float) -> str:
    ratio, verdict = theirs / ours, "met" if theirs / ours >= target else "**missed**"
    times = f"{ours:.3f} s | {theirs:.3f} s"
    return f"| {task} | {rows:,} | {times} | {ratio:.1f}x | {target:g}x | {verdict} |"


class Benchmark:
    def __init__(self, oracle: Any, folder: Path, options: argparse.Namespace) -> None:
        self.oracle, self.folder, self.options = oracle, folder, options

    def table(self, rows: int) -> tuple[Any, Any, Path]:
        X, y = thesis_shaped(rows, self.options.seed, self.options.missing)
        path = self.folder / f"{rows}.arff"
        return X, y, path if path.exists() else write_arff(path, X, y)

    def cross_validation(self, rows: int) -> Iterator[str]:
        X, y, path = self.table(rows)
        large = rows > 2_000
        runs, repeats = 10 if self.options.full or not large else 1, 3 if large else 15
        weka_repeats = max(1, 2_000 // rows)
        swept = CONFIDENCES if self.options.full or not large else (0.25,)
        job = {"cmd": "time", "file": path, "runs": runs, "fits": 0, "repeats": weka_repeats}
        jobs = [
            job | {"options": f"-C {confidence}", "warmup": 0 if place else 3}
            for place, confidence in enumerate(swept)
        ]
        answers = dict(zip(swept, self.oracle.batch(jobs), strict=True))
        weka = {confidence: min(answer["cv"]["wall"]) for confidence, answer in answers.items()}

        def ours(confidences: tuple[float, ...], threads: int) -> list[Any]:
            specs = [f"J48 -C {confidence}" for confidence in confidences]
            return cross_validate_many(specs, X, y, runs=runs, n_jobs=threads)

        for result, threaded, answer in zip(
            ours(swept, 1), ours(swept, 2), answers.values(), strict=True
        ):
            if result.to_data() != threaded.to_data():
                sys.exit(f"{result.learner}: two threads changed the result")
            if abs(result.accuracy - answer["percent_correct"]) > 0.1:  # ties may fall either way
                sys.exit(f"{result.learner}: {result.accuracy}%, Weka {answer['percent_correct']}%")
        one, two = (fastest(lambda n=n: ours((0.25,), n), repeats) for n in (1, 2))
        task = f"{runs}x10 cross-validation"
        yield line(f"{task}, one thread", rows, one, weka[0.25], TARGETS[rows])
        yield line(f"{task}, two threads (peer: our one)", rows, two, one, THREADS_TARGET)
        if swept == CONFIDENCES:
            sweep = fastest(lambda: ours(CONFIDENCES, 1), repeats)
            yield line(f"{task}, six confidences", rows, sweep, sum(weka.values()), SWEEP_TARGET)

    def whole_process(self, rows: int) -> Iterator[str]:
        path, repeats = self.table(rows)[2], 3 if rows <= 2_000 else 1
        command = [*COMMAND, "evaluate", path, "--learner", "J48", "--folds-by", "row", "--json"]
        assert len(json.loads(output_of(*command))["results"][0]["scores"]) == 100
        ours = fastest(lambda: output_of(*command, "--jobs", "1"), repeats)
        weka = fastest(lambda: self.oracle.time(path, warmup=0, fits=0), repeats)
        yield line("`mandorvol evaluate` as a process, one thread", rows, ours, weka, 1)

    def reading(self, rows: int) -> Iterator[str]:
        path, source = self.table(rows)[2], self.folder / "Read.java"
        source.write_text(WEKA_READER, encoding="utf-8")
        weka = min(map(float, output_of("java", "-cp", self.oracle.jar(), source, path).split()))
        yield line("Reading ARFF", rows, fastest(lambda: read_table(path), 3), weka, 1)

    def memory(self, rows: int, spec: str) -> Iterator[str]:
        command = [*COMMAND, "train", self.table(rows)[2], "--learner", spec]
        start = time.perf_counter()
        peak = int(output_of(sys.executable, "-c", PEAK_MEMORY, *command))
        seconds = time.perf_counter() - start
        gigabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e9
        verdict = "met" if gigabytes < MEMORY_TARGET_GB else "**missed**"
        yield (
            f"| `mandorvol train --learner {spec}` | {rows:,} | {seconds:.0f} s, "
            f"{gigabytes:.2f} GB | | | {MEMORY_TARGET_GB} GB | {verdict} |"
        )

    def compiling(self, rows: int) -> Iterator[str]:
        command = [*COMMAND, "evaluate", str(self.table(rows)[2]), "--learner", "J48"]
        environment = os.environ | {"NUMBA_CACHE_DIR": str(self.folder / "compiled")}
        for turn, expected in ("first", True), ("second", False):
            start = time.perf_counter()
            done = subprocess.run(command, env=environment, check=True, capture_output=True)
            seconds, compiled = time.perf_counter() - start, b"Compiling" in done.stderr
            yield (
                f"| `mandorvol evaluate`, {turn} run of an installation | {rows:,} | "
                f"{seconds:.1f} s | | | {'says it compiles' if expected else 'no compiling'} | "
                f"{'met' if compiled == expected else '**missed**'} |"
            )

    def parts(self) -> Iterator[Iterator[str]]:
        yield from map(self.cross_validation, TARGETS)
        yield self.whole_process(2_000)
        yield self.reading(1_000_000)
        yield self.memory(1_000_000, "J48")
        if self.options.full:
            yield self.whole_process(20_000)
            yield self.memory(1_000_000, "Tree")
            yield self.compiling(360)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="all of 20,000 rows; about 10 minutes")
    parser.add_argument("--seed", type=int, default=1, help="of the simulated tables")
    parser.add_argument("--missing", type=float, default=0.1, help="share, in three columns")
    options = parser.parse_args()
    shared = ROOT.parent / "shared"
    if not (shared / "weka").is_dir():
        sys.exit("Weka is run through ../shared/weka/oracle.py, which is absent.")
    print("| Task | Rows | Mandorvol | Peer (Weka) | Ratio | Target | |")
    print("|---|--:|--:|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory() as folder:
        for part in Benchmark(load_oracle(shared), Path(folder), options).parts():
            for row in part:
                print(row, flush=True)


if __name__ == "__main__":
    main()
