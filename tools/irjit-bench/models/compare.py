"""Checks and times whole models in irjit and in ONNX Runtime, and prints a Markdown table.

Both get the weights once, ahead of the calls. A ratio above 1 means that irjit is faster.
"""

import argparse
import math
import os
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import onnxruntime
from architectures import MODELS
from layers import Model
from safetensors.numpy import save_file

TURNS = 4
TURN_SECONDS = 0.4
# The largest difference allowed, as a share of the result's largest element.
TOLERANCE = 1e-4
SECONDS = {"ns": 1e-9, "µs": 1e-6, "ms": 1e-3, "s": 1}


class Irjit:
    """The command, with a model's files and a fresh cache in a folder."""

    def __init__(self, command, model, threads, folder):
        self.command, self.result = command, folder / "result.npy"
        text, weights, sample = folder / "model.mlir", folder / "model.safetensors", folder / "input.npy"
        text.write_text(model.stablehlo())
        save_file(model.weights, weights)
        np.save(sample, model.sample)
        self.args = [text, "--weights", weights, "--input", f"@{sample}"]
        self.env = os.environ | {"RAYON_NUM_THREADS": str(threads), "IRJIT_CACHE": str(folder / "cache")}

    def execute(self, action, *flags):
        done = subprocess.run([self.command, action, *self.args, *flags], env=self.env, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"`{self.command} {action}` failed with {done.returncode}:\n{done.stderr}")
        return done.stdout

    def run(self):
        """The result, and the CPU time of the whole process."""
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        self.execute("run", "--output", f"@{self.result}")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return np.load(self.result), after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    def least_time(self):
        number, unit = re.search(r"min ([\d.]+) (\w+)", self.execute("bench", "--time", str(TURN_SECONDS))).groups()
        return float(number) * SECONDS[unit]


class OnnxRuntime:
    def __init__(self, model, threads):
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # Otherwise its threads spin on into irjit's turn.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self.session = onnxruntime.InferenceSession(model.onnx().SerializeToString(), options, ["CPUExecutionProvider"])
        self.feed = {model.input.name: model.sample}

    def run(self):
        return self.session.run(None, self.feed)[0]

    def least_time(self):
        best, end = math.inf, time.perf_counter() + TURN_SECONDS
        while (start := time.perf_counter()) < end:
            self.run()
            best = min(best, time.perf_counter() - start)
        return best


def compare(name, command, threads, folder):
    """Prints a model's row, and gives its ratio."""
    model = Model(*MODELS[name])
    irjit, peer = Irjit(command, model, threads, folder), OnnxRuntime(model, threads)
    # The first run compiles, and the second finds the code in the cache.
    (found, cold), (_, warm), expected = irjit.run(), irjit.run(), peer.run()
    error = np.abs(found - expected).max() / np.abs(expected).max() if found.shape == expected.shape else math.inf
    if not error <= TOLERANCE:
        sys.exit(f"{name}: irjit's result differs from ONNX Runtime's by {error:.1e} of the largest element")
    ours, theirs = np.min([(irjit.least_time(), peer.least_time()) for _ in range(TURNS)], axis=0)
    size = sum(it.nbytes for it in model.weights.values()) / 1e6
    times = f"{ours * 1e3:.2f} ms | {theirs * 1e3:.2f} ms | {theirs / ours:.2f} | {cold - warm:.2f} s"
    print(f"| {name} | {size:.1f} MB | {times} | {error:.0e} |", flush=True)
    return theirs / ours


def main():
    parser = argparse.ArgumentParser("compare-models", description=__doc__)
    parser.add_argument("command", help="the path of an optimised cargo-irjit")
    parser.add_argument("filters", nargs="*", metavar="FILTER", help="only the models whose names contain one")
    parser.add_argument("--threads", type=int, default=1, metavar="N", help="the threads that each may use (1)")
    options = parser.parse_intermixed_args()
    names = [name for name in MODELS if any(it in name for it in options.filters or [""])]
    if not names:
        parser.error(f"the filter picks none of {', '.join(MODELS)}")
    if options.threads < 1:
        parser.error("--threads must be at least 1")
    if not shutil.which(options.command):
        parser.error(f"cannot run {options.command}")

    threads = "one thread" if options.threads == 1 else f"{options.threads} threads"
    print(f"On {threads}, with ONNX Runtime {onnxruntime.__version__}.\n")
    print("| Model | Weights | irjit | ONNX Runtime | ONNX Runtime / irjit | Compiling | Difference |")
    print("| --- | --: | --: | --: | --: | --: | --: |")
    ratios = []
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            ratios.append(compare(name, options.command, options.threads, Path(folder)))
    print(f"\nThe geometric mean is {statistics.geometric_mean(ratios):.2f}, and the lowest is {min(ratios):.2f}.")


if __name__ == "__main__":
    main()
