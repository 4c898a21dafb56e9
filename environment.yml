# Everything that builds, tests and packs pairbench, with no root. See docs/install.md.
name: pairbench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=14
  - sysroot_linux-64=2.28
  - cmake
  - ninja
  - benchmark
  - chemfiles-lib
  - cli11
  - eigen
  - fmt
  - hdf5=1.14.*=nompi*
  - libnetcdf=*=nompi*
  - nlohmann_json
  - pugixml
  - xxhash
  # CUDA 12 runs on every driver from 525 on.
  - cuda-version=12
  - cuda-cudart-dev
  - cuda-cupti-dev
  - cuda-driver-dev
  - cuda-nvrtc-dev
  - cuda-nvtx-dev
  # OpenCL: the loader, the system's drivers, and a driver for the CPU.
  - clhpp
  - ocl-icd
  - ocl-icd-system
  - pocl-cpu
  # The Python package.
  - nanobind
  - numpy
  - pip
  # Tests and the tarball.
  - gmock
  - gtest
  - h5py
  - jsonschema
  - mdanalysis
  - patchelf
  - python
