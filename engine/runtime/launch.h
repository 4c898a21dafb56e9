// Kernel launches from typed arguments: values, and slices that declare how the kernel accesses them.
#pragma once

#include <cstddef>

#include "engine/device/device.h"
#include "engine/runtime/array.h"

namespace pairbench {

template <class T>
struct SliceArgument {
  Slice<T> slice;
  Access access;
};

template <class T>
SliceArgument<T> reads(Slice<T> slice) {
  return {slice, Access::Read};
}
template <class T>
SliceArgument<T> writes(Slice<T> slice) {
  return {slice, Access::Write};
}
template <class T>
SliceArgument<T> accumulates(Slice<T> slice) {
  return {slice, Access::Accumulate};
}

inline Argument toArgument(const Argument& argument) { return argument; }
template <class T>
Argument toArgument(const T& value) {
  return byValue(value);
}
template <class T>
Argument toArgument(const SliceArgument<T>& argument) {
  return {argument.slice.region, argument.access, {}};
}

inline LaunchShape makeLaunchShape(std::size_t itemCount, int groupSize) {
  return {(itemCount + groupSize - 1) / groupSize, groupSize};
}

template <class... Arguments>
void launch(Stream& stream, Kernel& kernel, LaunchShape shape, const Arguments&... arguments) {
  stream.launch(kernel, shape, {toArgument(arguments)...});
}

}  // namespace pairbench
