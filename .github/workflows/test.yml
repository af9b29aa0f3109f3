name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  CARGO_INCREMENTAL: 0
  CARGO_PROFILE_DEV_DEBUG: 0
  IRJIT_DEVICE: cpu

jobs:
  test:
    name: ${{ matrix.os }}, Rust ${{ matrix.rust }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
        # The first is `rust-version` in Cargo.toml.
        rust: ["1.94", stable]
    env:
      RUSTUP_TOOLCHAIN: ${{ matrix.rust }}
    steps:
      - uses: actions/checkout@v5
      - name: Install Rust
        run: rustup toolchain install ${{ matrix.rust }} --profile minimal --no-self-update
      # Linux's toolchain has an LLVM, and the image for Windows has LLVM's own installation.
      - name: Install LLVM
        if: runner.os == 'macOS'
        run: brew install llvm
      - name: Show what irjit finds
        run: cargo run --locked -p cargo-irjit -- doctor
      # Tests that need a tool which is missing, such as MLIR's own, say so and are skipped.
      - name: Test
        run: cargo test --locked --workspace --exclude irjit-bench --no-fail-fast

  musl:
    name: Static musl
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - run: scripts/check-musl --all
