"""Runs one peer for the benchmark, which talks to it through pipes: `python.py NAME`.

It says its version, and then answers each request with a line:

    has KERNEL             whether the peer has that kernel
    prepare KERNEL COUNT   reads the arguments, each a line "TYPE SIZE..." and its bytes
    solve                  makes one call, and sends the bytes of its result
    time CALLS             the seconds that so many calls take

The peer is the module NAME_kernels, which has a VERSION, and KERNELS by name. Each of those takes
the inputs and the output, and gives a call that returns the result. A module that has a `prepare`
of its own, like the one here, may keep anything in KERNELS.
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


def prepare(kernel, inputs, output):
    """A function that makes some calls, and returns the last one's result."""
    call = kernel(*inputs, output)

    def repeat(calls):
        for _ in range(calls):
            result = call()
        return result

    return repeat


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
                repeat = getattr(peer, "prepare", prepare)(peer.KERNELS[kernel], inputs, output)
                say("ready")
            case ["solve"]:
                answers.write(np.asarray(repeat(1), output.dtype).reshape(output.shape).tobytes())
                say("")
            case ["time", calls]:
                calls = int(calls)
                start = time.perf_counter()
                repeat(calls)
                say(time.perf_counter() - start)


if __name__ == "__main__":
    try:
        module = importlib.import_module(f"{sys.argv[1]}_kernels")
    except ImportError as error:
        sys.exit(str(error))
    serve(module, sys.stdin.buffer, sys.stdout.buffer)
