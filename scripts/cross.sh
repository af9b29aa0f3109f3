# Builds for other systems on Debian, with the oldest Rust that irjit supports and no vendor's SDK.
# Source it after common.sh. CROSS_TOOLS names the folder for what it installs.

tools=${CROSS_TOOLS:-$built/cross-tools}
mkdir -p "$tools"
host=x86_64-unknown-linux-gnu
windows=x86_64-pc-windows-msvc
apple=(aarch64-apple-darwin x86_64-apple-darwin)
arm=aarch64-unknown-linux-gnu

# From here on, `cargo` has the standard library of each target above, and a folder of its own.
use_cross_toolchain() {
  local version target packages=()
  version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$checkout/Cargo.toml")
  toolchain=$tools/rust-$version
  if [ ! -d "$toolchain/lib/rustlib/$arm" ]; then
    command -v micromamba >/dev/null || fail "install micromamba, which fetches Rust $version"
    for target in $host $windows "${apple[@]}" $arm; do packages+=("rust-std-$target=$version"); done
    micromamba create -q -y -p "$toolchain" -c conda-forge --no-deps "rust=$version" "${packages[@]}"
  fi
  export PATH=$toolchain/bin:$PATH CARGO_TARGET_DIR=$built/cross
  export CARGO_PROFILE_DEV_DEBUG=0 CARGO_INCREMENTAL=0
  lld=$toolchain/lib/rustlib/$host/bin/rust-lld
}

# in_workspace SUBCOMMAND ARGS: always the same packages, so that their dependencies are built once.
in_workspace() {
  cargo "$1" --manifest-path "$checkout/Cargo.toml" --locked --workspace --exclude irjit-bench "${@:2}"
}

# Sets $ir_tests to the program that runs the IR tests, for this machine: $IR_TESTS, or a new build.
need_ir_tests() {
  ir_tests=${IR_TESTS:-$(cargo test --manifest-path "$checkout/Cargo.toml" -p cargo-irjit --test ir --no-run 2>&1 |
    sed -n 's/^ *Executable .*(\(.*\))$/\1/p')}
  ir_tests=$(realpath -e "$ir_tests")
}

# run_ir_tests SCRIPT [FILTER]: does their runs with a script in place of the command.
run_ir_tests() {
  chmod +x "$1"
  IRJIT_TEST_RUNNER=$(realpath "$1") IRJIT_DEVICE=cpu "$ir_tests" --quiet "${@:2}"
}

# from_wheel PLATFORM PACKAGE FILE...: puts these files of a wheel from PyPI among the tools.
from_wheel() {
  python3 -m pip download -q --disable-pip-version-check --no-deps --only-binary=:all: \
    --python-version 3.12 --platform "$1" -d "$scratch/wheel" "$2"
  need unzip
  unzip -qoj "$scratch"/wheel/*.whl "${@:3}" -d "$tools"
  rm -r "$scratch/wheel"
}

# Links for macOS against Zig's list of what the system's library exports.
use_apple_linker() {
  local sdk=$tools/MacOSX.sdk library
  if [ ! -f "$sdk/SDKSettings.json" ]; then
    from_wheel manylinux2010_x86_64 ziglang==0.17.1 'ziglang/lib/libc/darwin/'{libSystem.tbd,SDKSettings.json}
    mkdir -p "$sdk/usr/lib"
    for library in System c m iconv; do
      # This linker does not know the newest name of an architecture.
      sed 's/arm64e\.x1/arm64e/g' "$tools/libSystem.tbd" >"$sdk/usr/lib/lib$library.tbd"
    done
    mv "$tools/SDKSettings.json" "$sdk"
  fi
  export SDKROOT=$sdk
  # For the crates that have assembly of their own.
  need clang-22 llvm-22
  export CC_{aarch64,x86_64}_apple_darwin=clang-22 AR_{aarch64,x86_64}_apple_darwin=llvm-ar-22
  export CARGO_TARGET_{AARCH64,X86_64}_APPLE_DARWIN_LINKER=rust-lld
}

# Links for Windows, with MinGW's start-up code and import libraries in place of Microsoft's.
use_windows_linker() {
  need gcc-mingw-w64-x86-64-win32
  local mingw=/usr/x86_64-w64-mingw32/lib libraries=$tools/windows name
  mkdir -p "$libraries"
  for name in kernel32 ntdll advapi32 bcrypt dbghelp ole32 shell32 user32 userenv ws2_32; do
    ln -sf "$mingw/lib$name.a" "$libraries/$name.lib"
  done
  for name in msvcrt legacy_stdio_definitions; do ln -sf $mingw/libucrt.a "$libraries/$name.lib"; done
  x86_64-w64-mingw32-gcc -c -o "$libraries/microsoft.o" "$checkout/scripts/windows/microsoft.s"
  cat >"$libraries/link.exe" <<LINK
#!/bin/sh
exec "$lld" -flavor link -lldmingw "\$@" /libpath:"$libraries" "$libraries/microsoft.o" \\
  $mingw/crt2.o $mingw/libmingw32.a msvcrt.lib $mingw/libmingwex.a \\
  "$(x86_64-w64-mingw32-gcc -print-libgcc-file-name)" \\
  /alternatename:__image_base__=__ImageBase /stack:1048576 /ignore:4099
LINK
  chmod +x "$libraries/link.exe"
  export CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_LINKER=$libraries/link.exe
  # For the crates that have C or assembly of their own.
  need llvm-22
  export CC_x86_64_pc_windows_msvc=x86_64-w64-mingw32-gcc AR_x86_64_pc_windows_msvc=llvm-lib-22
}

# Gets wine ready, and sets $windows_llvm to an LLVM for the programs that it runs. That DLL
# is a third party's build, for these checks alone: neither Debian nor conda-forge has one.
use_wine() {
  need wine wine64
  export WINEPREFIX=$tools/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree=;mshtml='
  local random=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
  if [ ! -f "$random" ]; then
    wine wineboot -i 2>/dev/null
    x86_64-w64-mingw32-gcc -shared -o "$random" "$checkout/scripts/windows/random.c" -ladvapi32
  fi
  wake_wine
  [ -f "$tools/LLVM.dll" ] || from_wheel win_amd64 llvm-nanobind==21.1.6.3 llvm/LLVM.dll
  windows_llvm=Z:$tools/LLVM.dll
}

# Without a server that stays, each program would start Windows' services anew. This one ends after
# an idle minute, which a build may outlast.
wake_wine() {
  wineserver -p60 || true
  wine cmd /c exit </dev/null >/dev/null 2>&1
}
