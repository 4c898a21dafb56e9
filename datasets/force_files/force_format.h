#pragma once

#include <memory>

#include "datasets/force_files/frame_decoder.h"

namespace pairbench {

enum class ForceFormat { Hdf5, Trr, AmberNetcdf, Npy, LammpsDump, Columns };

/// Detects the format from the content. Throws InputError for a recognised format that cannot be read.
ForceFormat detectForceFormat(const importing::SourceFile& source);
/// Returns null for Hdf5, which is read by path.
std::unique_ptr<FrameDecoder> makeFrameDecoder(ForceFormat format, importing::SourceFile source,
                                               ForceFileOptions options);

}  // namespace pairbench
