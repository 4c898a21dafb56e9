# Built from the repository root: docker build -f packaging/Dockerfile -t pairbench .
FROM condaforge/miniforge3 AS build
COPY environment.yml /source/
RUN CONDA_OVERRIDE_GLIBC=2.28 conda env create -f /source/environment.yml
COPY . /source
RUN conda run --no-capture-output -n pairbench python /source/packaging/make_tarball.py

FROM debian:12-slim
# PoCL runs where there is no GPU. NVIDIA's container runtime mounts its driver, but not this entry for it.
RUN apt-get update && apt-get install -y --no-install-recommends pocl-opencl-icd && rm -r /var/lib/apt/lists/* \
    && echo libnvidia-opencl.so.1 > /etc/OpenCL/vendors/nvidia.icd
COPY --from=build /source/build-tarball/staging/pairbench /opt/pairbench
ENV PATH=/opt/pairbench/bin:$PATH NVIDIA_DRIVER_CAPABILITIES=compute,utility
ENTRYPOINT ["pairbench"]
