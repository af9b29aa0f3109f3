# What the scripts share. Each is a check too slow for `cargo test`, and installs what it needs.
set -euo pipefail

checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
built=${CARGO_TARGET_DIR:-$checkout/target}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The tests' scratch crates use this folder too, so each dependency is built once.
shared_target=$built/tmp/outside
export IRJIT_CACHE=off

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Installs these Debian packages, unless they are there.
need() {
  dpkg -s "$@" >/dev/null 2>&1 && return
  local sudo=
  [ "$(id -u)" = 0 ] || sudo=sudo
  $sudo apt-get update -qq
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >/dev/null
}

# Sets $irjit to the command: $CARGO_IRJIT, or else a debug build of this checkout's.
need_command() {
  irjit=${CARGO_IRJIT:-$built/debug/cargo-irjit}
  [ -n "${CARGO_IRJIT:-}" ] || cargo build --manifest-path "$checkout/Cargo.toml" -p cargo-irjit
}

# user_crate NAME DEPENDENCY: makes a crate that checks kernels of each kind, and enters it.
user_crate() {
  mkdir -p "$scratch/$1"
  cd "$scratch/$1"
  cp -r "$checkout"/cargo-irjit/tests/version-2/{src,kernels.mlir} .
  printf '[package]\nname = "%s"\nedition = "2024"\n[workspace]\n[dependencies]\nirjit = %s\n' "$1" "$2" >Cargo.toml
}

# fixture_crate NAME: the same without the JIT, and with the artifacts of that fixture.
fixture_crate() {
  user_crate "$1" "{ path = '$checkout', default-features = false }"
  cp -r "$checkout/Cargo.lock" "$checkout/cargo-irjit/tests/$1"/{src,kernels.mlir,irjit-lowered} .
}

# Runs the program of a user_crate.
expect_right() {
  "$@" | grep '^right on' || fail "$*"
}
