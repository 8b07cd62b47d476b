# shellcheck shell=bash
# Shared by scripts/run, scripts/test and .ci/run. Everything here prints to standard error, which
# leaves standard output to clprec.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# shellcheck disable=SC2034  # Used by the scripts that source this one.
build_packages=(g++ ninja-build cmake pkg-config ocl-icd-opencl-dev opencl-clhpp-headers libmpfr-dev
  libboost-dev libsleef-dev libcli11-dev libfmt-dev nlohmann-json3-dev libminizip-dev zlib1g-dev libxxhash-dev catch2
  libprotozero-dev libdtl-dev spirv-tools pocl-opencl-icd clang)

# shellcheck disable=SC2034
test_packages=(python3-pytest python3-jsonschema python3-junitparser python3-selenium chromium
  chromium-driver python3-mpmath python3-numpy cmark-gfm parallel man-db dpkg-dev file git patch
  python3-pyopencl jq)

# Installs those of the given Debian packages that are missing. Where it cannot, it names them and
# goes on, since they may be there under other names.
install_packages() {
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    [[ -e $root/build/clprec ]] ||
      echo "This system has no apt. Install its equivalents of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}\n' "$package" 2>/dev/null | sort | head -n 1) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "There is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      return
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2 || true # One stale source need not stop the rest.
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null </dev/null ||
    echo "Could not install: ${missing[*]}" >&2
}

# is_at_least VERSION PROGRAM
is_at_least() {
  local found
  found=$($2 --version 2>/dev/null | grep -Eo '[0-9]+(\.[0-9]+)+' | head -n 1) &&
    printf '%s\n' "$1" "$found" | sort --check=quiet --version-sort
}

# install_tool TITLE PACKAGE PROGRAM
# Installs a package of conda-forge into build/tools, unless its program is there, and prints the
# program's path. Without micromamba, it says what is missing and fails with status 3.
install_tool() {
  local prefix=$root/build/tools/${2%%[=>]*}
  if [[ ! -e $prefix/bin/$3 ]]; then
    if ! command -v micromamba >/dev/null; then
      echo "clprec needs $1. Put that on the PATH, or micromamba, which can then install it." >&2
      return 3
    fi
    echo "Installing $1 into $prefix" >&2
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$2" >&2 || return 3
  fi
  echo "$prefix/bin/$3"
}

# use_tool TITLE VERSION PACKAGE PROGRAM
# Puts that version of the program on the PATH, if the one there is older.
use_tool() {
  ! is_at_least "$2" "$4" || return 0
  local program
  program=$(install_tool "$1 $2" "$3>=$2" "$4") || exit 3
  PATH=${program%/*}:$PATH
}

use_cmake() { use_tool CMake 4.4 cmake cmake; }

# Sets CXX to GCC 16, unless it names a compiler already.
use_gcc() {
  [[ -z ${CXX:-} ]] || return 0
  export CXX=g++
  ! is_at_least 16 g++ || return 0
  local machine
  machine=$(uname -m)
  CXX=$(install_tool "GCC 16" "gxx_impl_linux-${machine#x86_}=16" "$machine-conda-linux-gnu-g++") || exit 3
  # With this file, each program and the .deb would look for libraries in the compiler's folder.
  rm -f "${CXX%/bin/*}"/lib/gcc/*/*/specs
  CXX+=" --sysroot=/" # It would otherwise see none of the system's libraries.
}

# build DIRECTORY TARGET [CMAKE OPTION]...
# Shows the log only on failure, and then exits with 3: clprec's status for "incomplete".
build() {
  local directory=$root/$1 target=$2
  shift 2
  mkdir -p "$directory" || exit 3
  use_cmake
  use_gcc
  # A directory that is already configured keeps its generator.
  if command -v ninja >/dev/null; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
  [[ -e $directory/clprec ]] || echo "Building in $directory; this takes a few minutes" >&2
  if ! (
    flock 9 &&
      { [[ $# == 0 && -e $directory/clprec ]] || cmake -S "$root" -B "$directory" "$@"; } &&
      cmake --build "$directory" --target "$target" --parallel "$(nproc)"
  ) 9>"$directory/lock" >"$directory/build.log" 2>&1 </dev/null; then
    cat "$directory/build.log" >&2
    exit 3
  fi
}
