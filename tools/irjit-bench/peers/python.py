"""Runs one peer for the benchmark, which talks to it through pipes: `python.py NAME`.

It says its version, and then answers each request with a line:

    has KERNEL             whether the peer has that kernel
    prepare KERNEL COUNT   reads the arguments, each a line "TYPE SIZE..." and its bytes
    solve                  makes one call, and sends the bytes of its result
    time CALLS             the seconds that so many calls take
"""

import importlib
import sys
import time

import numpy as np


def aligned(shape, dtype):
    """An array that starts a page, as the benchmark's own do."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 4096, np.uint8)
    start = -memory.ctypes.data % 4096
    return memory[start : start + size].view(dtype).reshape(shape)


def read_array(stream):
    dtype, *shape = stream.readline().decode().split()
    array = aligned([int(size) for size in shape], dtype)
    array.reshape(-1)[:] = np.frombuffer(stream.read(array.nbytes), dtype)
    return array


def serve(peer, requests, answers):
    def say(answer):
        answers.write(f"{answer}\n".encode())
        answers.flush()

    say(peer.VERSION)
    for line in requests:
        match line.decode().split():
            case ["has", kernel]:
                say(kernel in peer.KERNELS)
            case ["prepare", kernel, count]:
                *inputs, output = [read_array(requests) for _ in range(int(count))]
                repeat, result = peer.prepare(kernel, inputs, output)
                say("ready")
            case ["solve"]:
                repeat(1)
                answers.write(result.tobytes())
                say("")
            case ["time", calls]:
                calls = int(calls)
                start = time.perf_counter()
                repeat(calls)
                say(time.perf_counter() - start)


if __name__ == "__main__":
    serve(importlib.import_module(f"{sys.argv[1]}_kernels"), sys.stdin.buffer, sys.stdout.buffer)
