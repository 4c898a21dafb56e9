#include "tests/import/fixtures.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "datasets/model/contacts.h"
#include "datasets/model/physics.h"
#include "support/errors.h"

namespace pairbench::test {

SampleCopy::SampleCopy(std::string_view name, const std::vector<Edit>& edits) {
  std::filesystem::copy(kSampleDirectory / name, directory_.path());
  for (const Edit& edit : edits) applyEdit(edit);
}

void SampleCopy::applyEdit(const Edit& edit) const {
  const std::string path = *this / edit.file;
  std::string text = std::filesystem::exists(path) ? readFile(path) : "";
  const std::size_t offset = edit.from.empty() ? text.size() : text.find(edit.from);
  if (offset == std::string::npos) throw std::logic_error(edit.file + " lacks " + edit.from);
  std::filesystem::create_directories(std::filesystem::path(path).parent_path());
  writeFile(path, text.replace(offset, edit.from.size(), edit.to));
}

importing::Options SampleCopy::makeOptions(const std::vector<std::string>& files) const {
  importing::Options options;
  for (const std::string& file : files) options.inputs.emplace_back(*this / file);
  if (files.empty()) options.inputs = {directory_.path()};
  return options;
}

importing::ImportResult SampleCopy::import(const std::vector<std::string>& files) const {
  return importing::importSystem(makeOptions(files));
}

std::string getImportError(const importing::Options& options) {
  try {
    importing::importSystem(options);
  } catch (const InputError& error) {
    return error.what();
  }
  return "imported";
}

void expectImportErrors(std::string_view sample, const std::vector<ErrorCase>& errorCases,
                        const std::vector<std::string>& files) {
  for (const auto& [edit, message] : errorCases) {
    EXPECT_THAT(getImportError(SampleCopy(sample, {edit}).makeOptions(files)), testing::HasSubstr(message))
        << edit.to.substr(0, 200);
  }
}

std::array<double, 2> getPairTerms(const System& system, std::size_t i, std::size_t j) {
  const auto& physics = system.interactions;
  const std::size_t offset = system.species.at(i) * physics.typeCount + system.species.at(j);
  return {physics.c6.at(offset), physics.c12.at(offset)};
}

void expectSameSystem(const System& actual, const System& expected, double tolerance) {
  const auto expectClose = [&](double a, double b, std::string_view description, std::size_t index) {
    if (!(std::abs(a - b) <= tolerance * std::abs(b)))
      ADD_FAILURE() << description << index << ": " << a << " is off by " << a - b;
  };
  ASSERT_EQ(actual.atomCount(), expected.atomCount());
  const auto parameters = getActiveParameters(actual.interactions);
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    expectClose(parameters[i], getActiveParameters(expected.interactions)[i], "parameter ", i);
  }
  std::set<AtomPair> seen;
  std::vector<std::size_t> representatives;
  for (std::size_t atom = 0; atom < actual.atomCount() && !testing::Test::HasFailure(); ++atom) {
    expectClose(actual.charges[atom], expected.charges[atom], "charge ", atom);
    if (seen.insert({actual.species[atom], expected.species[atom]}).second) representatives.push_back(atom);
  }
  for (const std::size_t i : representatives) {
    for (const std::size_t j : representatives) {
      expectClose(getPairTerms(actual, i, j)[0], getPairTerms(expected, i, j)[0], "c6 of atom ", i);
      expectClose(getPairTerms(actual, i, j)[1], getPairTerms(expected, i, j)[1], "c12 of atom ", i);
    }
  }
  EXPECT_EQ(getUniqueExclusions(actual), getUniqueExclusions(expected));
}

void expectSameFrame(const Frame& actual, const Frame& expected, double tolerance) {
  ASSERT_EQ(actual.positions.size(), expected.positions.size());
  for (std::size_t i = 0; i < 9; ++i)
    EXPECT_NEAR(actual.box[i / 3][i % 3], expected.box[i / 3][i % 3], tolerance);
  for (std::size_t i = 0; i < 3 * actual.positions.size(); ++i) {
    ASSERT_NEAR(actual.positions[i / 3][i % 3], expected.positions[i / 3][i % 3], tolerance)
        << "atom " << i / 3;
  }
}

void expectSameImport(const importing::ImportResult& actual, const importing::ImportResult& expected) {
  expectSameSystem(actual.dataset.system, expected.dataset.system);
  expectSameFrame(actual.dataset.trajectory.frames.at(0), expected.dataset.trajectory.frames.at(0));
}

System importFeaturesSystem() { return SampleCopy(kFeatures).import(kTextFiles).dataset.system; }

double computeMaxForceError(const Forces& actual, const Forces& expected) {
  double maxError = 0;
  double sumOfSquares = 0;
  for (std::size_t i = 0; i < 3 * expected.force.size(); ++i) {
    const double error = std::abs(actual.force.at(i / 3)[i % 3] - expected.force[i / 3][i % 3]);
    if (std::isnan(error)) return error;
    maxError = std::max(maxError, error);
    sumOfSquares += std::pow(expected.force[i / 3][i % 3], 2);
  }
  return maxError / std::sqrt(sumOfSquares / static_cast<double>(expected.force.size()));
}

}  // namespace pairbench::test
