// Editable copies of the sample inputs, and comparisons of import results.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "datasets/import/import.h"
#include "tests/support/support.h"

namespace pairbench::test {

inline const std::filesystem::path kSampleDirectory = "tests/data/import";
inline const std::filesystem::path kGoldenDirectory = "datasets/systems";

/// The sample that uses each rule of the GROMACS topology format, and its text inputs.
inline constexpr std::string_view kFeatures = "gromacs-features";
inline const std::vector<std::string> kTextFiles = {"topol.top", "conf.gro", "grompp.mdp"};
/// The relative error of a single-precision run input, whose sigma is rounded before its twelfth power.
inline constexpr double kSinglePrecision = 1e-6;

/// Replaces the first `from` in `file` with `to`. An empty `from` appends, and creates a missing file.
struct Edit {
  std::string file, from, to;
};

class SampleCopy {
 public:
  /// Copies a subdirectory of kSampleDirectory and applies `edits`. Throws if one does not match.
  explicit SampleCopy(std::string_view name, const std::vector<Edit>& edits = {});

  [[nodiscard]] std::string operator/(std::string_view file) const { return directory_ / file; }
  void applyEdit(const Edit& edit) const;
  /// The inputs are `files`, or the whole directory if `files` is empty.
  [[nodiscard]] importing::Options makeOptions(const std::vector<std::string>& files = {}) const;
  [[nodiscard]] importing::ImportResult import(const std::vector<std::string>& files = {}) const;

 private:
  TemporaryDirectory directory_;
};

System importFeaturesSystem();

/// Returns the message of the InputError that the import throws, or "imported".
std::string getImportError(const importing::Options& options);

/// An edit, and a substring of the error that it must cause.
struct ErrorCase {
  Edit edit;
  std::string message;
};

void expectImportErrors(std::string_view sample, const std::vector<ErrorCase>& errorCases,
                        const std::vector<std::string>& files = {});

/// Returns C6 and C12 for atoms `i` and `j`.
std::array<double, 2> getPairTerms(const System& system, std::size_t i, std::size_t j);

/// Compares all but the 1-4 pairs, ignoring type indices and the order of exclusions. `tolerance` is
/// relative.
void expectSameSystem(const System& actual, const System& expected, double tolerance = 0);
/// `tolerance` is in nm.
void expectSameFrame(const Frame& actual, const Frame& expected, double tolerance = 0);
/// Compares the systems and their first frames exactly.
void expectSameImport(const importing::ImportResult& actual, const importing::ImportResult& expected);

/// Returns the largest error of a force component, relative to the RMS force of `expected`.
double computeMaxForceError(const Forces& actual, const Forces& expected);

}  // namespace pairbench::test
