// Validates the arrays that a C caller passes, and converts them to the library's types.
#pragma once

#include <fmt/format.h>

#include <optional>
#include <string_view>
#include <vector>

#include "capi/pairbench.h"
#include "engine/vector_layout.h"
#include "support/errors.h"

namespace pairbench::capi {

/// Zero selects the default.
template <class T>
std::optional<T> convertNonzero(T value) {
  return value != T{} ? std::optional(value) : std::nullopt;
}

/// Returns the result of `function`, and starts the message of its InputError with the argument's `name`.
template <class Function>
auto prefixErrors(std::string_view name, const Function& function) {
  try {
    return function();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name, error.what()));
  }
}

/// Applies the defaults, and validates the array.
VectorLayout convertLayout(std::string_view name, const void* array, const pairbench_layout& layout,
                           std::size_t atomCount);
/// The same for an array that must be in host memory.
VectorLayout convertHostLayout(std::string_view name, const void* array, const pairbench_layout& layout,
                               std::size_t atomCount);
/// Throws InputError for a value that is not finite.
std::vector<Vec3d> readHostVectors(std::string_view name, const void* array, const pairbench_layout& layout,
                                   std::size_t atomCount);

Matrix3d readMatrix(const double* elements);
void writeMatrix(const Matrix3d& matrix, double* elements);
/// Returns the reduced box of the same lattice, which is valid for the cut-off `range`.
Box reduceBoxArgument(const Box& box, double range);
/// `box` must be reduced.
Frame readFrame(const Box& box, const void* positions, const pairbench_layout& layout, std::size_t atomCount);

}  // namespace pairbench::capi
