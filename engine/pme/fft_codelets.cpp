#include "engine/pme/fft_codelets.h"

#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

namespace pairbench::pme {
namespace {

/// Writes the statements of a DFT. A value is the name of a float2 in the generated code.
class CodeletWriter {
 public:
  using Values = std::vector<std::string>;

  /// Returns the body of the codelet for `size` elements of the array `values`.
  static std::string writeCodelet(int size) {
    CodeletWriter writer;
    Values inputs;
    inputs.reserve(size);
    for (int i = 0; i < size; ++i) inputs.push_back(writer.define("values[{}]", i));
    const Values outputs = writer.transform(inputs);
    for (int i = 0; i < size; ++i) writer.code_ += fmt::format("  values[{}] = {};\n", i, outputs[i]);
    return writer.code_;
  }

 private:
  template <class... Arguments>
  std::string define(fmt::format_string<Arguments...> expression, Arguments&&... arguments) {
    std::string name = fmt::format("t{}", valueCount_++);
    code_ += fmt::format("  const float2 {} = {};\n", name,
                         fmt::format(expression, std::forward<Arguments>(arguments)...));
    return name;
  }

  std::string add(const std::string& a, const std::string& b) { return define("addComplex({}, {})", a, b); }
  std::string subtract(const std::string& a, const std::string& b) {
    return define("subtractComplex({}, {})", a, b);
  }
  std::string addScaled(const std::string& sum, const std::string& a, double factor) {
    if (sum.empty()) return define("scaleComplex({}, {:.9e}F)", a, factor);
    return define("addScaledComplex({}, {}, {:.9e}F)", sum, a, factor);
  }

  static double getAngle(int power, int size) { return 2 * std::numbers::pi * power / size; }

  /// Multiplies by exp(-2 pi i power / size).
  std::string multiplyByRoot(const std::string& value, int power, int size) {
    if (power == 0) return value;
    if (4 * power == size) return define("multiplyByMinusI({})", value);
    const double angle = getAngle(power, size);
    return define("multiplyComplex({}, makeFloat2({:.9e}F, {:.9e}F))", value, std::cos(angle),
                  -std::sin(angle));
  }

  Values transform(const Values& inputs) {
    const int size = static_cast<int>(inputs.size());
    if (size == 2) return {add(inputs[0], inputs[1]), subtract(inputs[0], inputs[1])};
    for (const int factor : {4, 2, 3}) {
      if (size > factor && size % factor == 0) return transformComposite(inputs, factor);
    }
    return transformOddPrime(inputs);
  }

  /// Pairs the inputs j and size - j, which halves the multiplications.
  Values transformOddPrime(const Values& inputs) {
    const int size = static_cast<int>(inputs.size());
    Values sums(size);
    Values differences(size);
    Values outputs = inputs;
    for (int j = 1; 2 * j < size; ++j) {
      sums[j] = add(inputs[j], inputs[size - j]);
      differences[j] = subtract(inputs[j], inputs[size - j]);
      outputs[0] = add(outputs[0], sums[j]);
    }
    for (int k = 1; 2 * k < size; ++k) {
      std::string even = inputs[0];
      std::string odd;
      for (int j = 1; 2 * j < size; ++j) {
        even = addScaled(even, sums[j], std::cos(getAngle(j * k, size)));
        odd = addScaled(odd, differences[j], std::sin(getAngle(j * k, size)));
      }
      odd = multiplyByRoot(odd, 1, 4);
      outputs[k] = add(even, odd);
      outputs[size - k] = subtract(even, odd);
    }
    return outputs;
  }

  /// Cooley-Tukey, or for coprime factors Good-Thomas, whose index maps need no twiddle factors.
  Values transformComposite(const Values& inputs, int outerSize) {
    const int size = static_cast<int>(inputs.size());
    const int innerSize = size / outerSize;
    const bool isCoprime = std::gcd(outerSize, innerSize) == 1;
    std::vector<Values> columns(innerSize, Values(outerSize));
    for (int p = 0; p < outerSize; ++p) {
      Values row(innerSize);
      for (int q = 0; q < innerSize; ++q)
        row[q] = inputs[((isCoprime ? innerSize : 1) * p + outerSize * q) % size];
      row = transform(row);
      for (int q = 0; q < innerSize; ++q) columns[q][p] = multiplyByRoot(row[q], isCoprime ? 0 : p * q, size);
    }
    for (Values& column : columns) column = transform(column);
    Values outputs(size);
    for (int k = 0; k < size; ++k)
      outputs[k] = columns[k % innerSize][isCoprime ? k % outerSize : k / innerSize];
    return outputs;
  }

  std::string code_;
  int valueCount_ = 0;
};

}  // namespace

std::string generateFftCodelets(const std::set<int>& radices) {
  std::string source = "CODELET_FUNCTION void transformRegisters(uint radix, float2* values) {\n";
  for (const int radix : radices) {
    source += fmt::format("if (radix == {}) {{\n{}}}\n", radix, CodeletWriter::writeCodelet(radix));
  }
  return source + "}\n";
}

}  // namespace pairbench::pme
