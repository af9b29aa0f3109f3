#!/bin/sh
# Runs the boundary tests under valgrind, and fails on a stray access or a leak.
# Arguments go to the test binary, as to choose tests by name.
set -eu
cd "$(dirname "$0")/.."

if ! command -v valgrind >/dev/null; then
  echo "skipped: valgrind is not installed" >&2
  [ "${IRJIT_REQUIRE_TOOLS:-}" != 1 ]
  exit
fi

binary=$(cargo test --workspace --test boundary --no-run --message-format json |
  sed -n 's/.*"executable":"\([^"]*\/boundary-[^"]*\)".*/\1/p')

# valgrind's CPU has no AVX-512. LLVM is slow under it and not ours to check, so a plain run fills
# a cache first, and the checked run is given no LLVM.
if [ "$(uname -m)" = x86_64 ]; then export IRJIT_CPU=x86-64-v2; fi
IRJIT_CACHE=$(mktemp -d)
export IRJIT_CACHE
trap 'rm -rf "$IRJIT_CACHE"' EXIT
"$binary" --quiet "$@"

# valgrind sees no bounds inside scratch memory, so each temporary gets an allocation of its own.
export IRJIT_SCRATCH=off

# Threads that still run at exit, as rayon's do, make their own storage "possibly" lost.
IRJIT_LLVM="$IRJIT_CACHE/none" valgrind --quiet --error-exitcode=1 --fair-sched=yes --leak-check=full \
  --show-leak-kinds=definite,indirect --errors-for-leak-kinds=definite,indirect \
  "$binary" --quiet --skip can_skip_the_cache "$@"
