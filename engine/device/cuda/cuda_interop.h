// Memory, streams and events that a CUDA device shares with its caller, with peers and with other processes.
#pragma once

#include "engine/device/cuda/cuda_context.h"

namespace pairbench::cuda {

std::unique_ptr<Buffer> borrowBuffer(Context& context, CUdevice device, NativeHandle memory,
                                     std::size_t bytes);
std::unique_ptr<Stream> borrowStream(Context& context, NativeHandle stream);
/// Enables access in both directions.
bool enablePeerAccess(CUcontext context, CUcontext peer);
std::unique_ptr<Ipc> createIpc(Context& context);

}  // namespace pairbench::cuda
