# shellcheck shell=bash
# Variables and functions that the scripts share. Installation and configuration print to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# shellcheck disable=SC2034
build_packages=(g++ cmake ninja-build pkg-config libbenchmark-dev libcli11-dev libeigen3-dev libfmt-dev
  libhdf5-dev libnetcdf-dev libpugixml-dev libxxhash-dev nlohmann-json3-dev ocl-icd-opencl-dev
  opencl-clhpp-headers pocl-opencl-icd)

# Whether the libraries come from environment.yml, and not from the system's packages.
is_conda_environment() { [[ -f ${CONDA_PREFIX:-/nonexistent}/include/CLI/CLI.hpp ]]; }

venv=$root/build/venv
python=$venv/bin/python
if is_conda_environment; then python=$CONDA_PREFIX/bin/python; fi

# Where there is no CUDA Toolkit, scripts/test installs the headers and NVRTC in build/cuda.
if [[ ! -f ${CUDA_HOME:-/usr/local/cuda}/include/nvrtc.h && -d $root/build/cuda ]]; then
  export CUDA_HOME=$root/build/cuda
fi

# install_missing PACKAGE...: installs Debian or Ubuntu packages.
install_missing() {
  if is_conda_environment; then return; fi
  local advice="or use environment.yml, which needs no root: see docs/install.md"
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. If CMake cannot find a library, install it, $advice"
    return
  fi
  local package missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
  for package; do
    dpkg-query -Wf '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
  done
  if ((${#missing[@]} == 0)); then return; fi
  if ((EUID != 0)); then as_root=(sudo "${as_root[@]}"); fi
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq || true # one unreachable source need not stop the install
  if ! "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}"; then
    echo "Could not install these packages. Ask an administrator, $advice"
    exit 3
  fi
} >&2

# install_requirements FILE: installs tests/FILE into the virtual environment, unless it is unchanged.
install_requirements() {
  if cmp -s "$root/tests/$1" "$venv/$1"; then return; fi
  echo "Installing the Python packages in tests/$1"
  python3 -m venv "$venv"
  "$python" -m pip install --quiet --no-compile --disable-pip-version-check -r "$root/tests/$1"
  cp "$root/tests/$1" "$venv"
} >&2

# configure_build DIRECTORY [CMAKE_OPTION...]
configure_build() {
  CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$root/$1" -DCMAKE_UNITY_BUILD=ON "${@:2}"
} >&2

# run_tests DIRECTORY [CTEST_OPTION...]
run_tests() {
  ctest --test-dir "$root/$1" --output-on-failure --no-tests=error --parallel "$(nproc)" "${@:2}"
}
