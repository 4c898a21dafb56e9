"""Builds a tarball that runs on any x86-64 Linux with glibc 2.28 and a GPU driver.

Run it inside the environment of environment.yml. It writes to build-tarball/.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

MIN_GLIBC = (2, 28)
ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build-tarball"


def run_command(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def capture_output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def install_program(directory: Path) -> Path:
    options = [
        "-DBUILD_TESTING=OFF",
        "-DPAIRBENCH_REQUIRE_CUDA=ON",
        "-DCMAKE_UNITY_BUILD=ON",
        "-DPAIRBENCH_MPI=OFF",
    ]
    run_command("cmake", "-G", "Ninja", "-S", ROOT, "-B", BUILD, *options)
    run_command("cmake", "--build", BUILD, "--target", "pairbench")
    run_command("cmake", "--install", BUILD, "--component", "program", "--strip", "--prefix", directory)
    return directory / "bin/pairbench"


def list_libraries(program: Path, environment: Path) -> list[Path]:
    """Lists the libraries that `program` links or loads, except glibc and the drivers."""
    libraries = environment / "lib"
    linked = [libraries / name for name in re.findall(r"(\S+) => ", capture_output("ldd", program))]
    nvrtc = [libraries / "libnvrtc.so.12", min(libraries.glob("libnvrtc-builtins.so.12.*"))]
    return [library for library in linked if library.exists()] + nvrtc


def use_system_opencl_drivers(loader: Path, environment: Path) -> None:
    """Removes the conda prefix from the vendor directory that is compiled into `loader`."""
    built_in = bytes(environment / "etc/OpenCL/vendors")
    pattern = re.escape(built_in) + rb"([^\0]*)"
    patched, count = re.subn(
        pattern,
        lambda match: (b"/etc/OpenCL/vendors" + match[1]).ljust(len(match[0]), b"\0"),
        loader.read_bytes(),
    )
    if count == 0:
        sys.exit(f"{loader} does not name {built_in.decode()}, so it may not find a node's drivers")
    loader.write_bytes(patched)


def require_compatible_glibc(binary: Path) -> None:
    required_versions = re.findall(
        r"GLIBC_(\d+)\.(\d+)", capture_output(os.environ["READELF"], "--version-info", binary)
    )
    if any((int(major), int(minor)) > MIN_GLIBC for major, minor in required_versions):
        sys.exit(f"{binary.name} needs a newer glibc: create the environment with CONDA_OVERRIDE_GLIBC=2.28")


def copy_licences(libraries: list[Path], environment: Path, directory: Path) -> None:
    """Copies the licences of the packages that own `libraries`, and of the header-only dependencies."""
    header_only = {"cli11", "clhpp", "cuda-nvtx-dev", "eigen", "nlohmann_json", "xxhash"}
    bundled = {library.resolve() for library in libraries}
    directory.mkdir()
    lines = []
    for record in sorted((environment / "conda-meta").glob("*.json")):
        package = json.loads(record.read_text())
        if package["name"] in header_only or any(environment / file in bundled for file in package["files"]):
            lines.append(f"{package['name']} {package['version']}: {package['license']}\n")
            texts = Path(package["extracted_package_dir"], "info/licenses")
            if texts.is_dir():
                shutil.copytree(texts, directory / package["name"])
            for file in package["files"]:
                if file.startswith("share/licenses/"):
                    (directory / package["name"]).mkdir(exist_ok=True)
                    shutil.copy(environment / file, directory / package["name"])
    heading = "These packages are from conda-forge, which publishes their sources and recipes.\n\n"
    (directory / "README").write_text(heading + "".join(lines))


def main() -> None:
    if "CONDA_PREFIX" not in os.environ:
        sys.exit("Activate the environment of environment.yml first.")
    environment = Path(os.environ["CONDA_PREFIX"]).resolve()
    staging = BUILD / "staging"
    shutil.rmtree(staging, ignore_errors=True)
    directory = staging / "pairbench"
    program = install_program(directory)

    libraries = list_libraries(program, environment)
    (directory / "lib").mkdir()
    copies = [Path(shutil.copy(library, directory / "lib")) for library in libraries]
    run_command(
        os.environ["STRIP"], "--strip-unneeded", *(copy for copy in copies if "nvrtc" not in copy.name)
    )
    # RPATH, unlike RUNPATH, also applies to the libraries' own libraries, and precedes LD_LIBRARY_PATH.
    run_command("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN/../lib", program)
    use_system_opencl_drivers(directory / "lib/libOpenCL.so.1", environment)
    for binary in [program, *copies]:
        require_compatible_glibc(binary)
    copy_licences(libraries, environment, directory / "share/doc/pairbench/licences")

    version = capture_output(program, "--version").split()[-1]
    tarball = BUILD / f"pairbench-{version}-linux-{os.uname().machine}.tar.xz"
    compress = "--use-compress-program=xz -T0 --x86 --lzma2"
    run_command("tar", "--owner=0", "--group=0", compress, "-C", staging, "-cf", tarball, directory.name)
    print(tarball)


if __name__ == "__main__":
    main()
