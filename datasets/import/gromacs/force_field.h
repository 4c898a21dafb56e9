// The sections of a .top file that define nonbonded parameters.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "datasets/import/common/topology.h"
#include "datasets/import/gromacs/top_line.h"

namespace pairbench::importing {

class ForceField {
 public:
  enum class CombinationRule : std::uint8_t { GeometricC6C12, ArithmeticSigma, GeometricSigma };
  /// C6 and C12, or sigma and epsilon, depending on the combination rule.
  using Parameters = std::array<double, 2>;

  struct AtomType {
    Parameters parameters{};
    double charge = 0;
    bool isShell = false;
    double mass = 0;  // 0 if it is not a number
  };

  void readDefaults(const TopLine& line);
  void readAtomType(const TopLine& line);
  void readNonbondParams(const TopLine& line);
  /// An error in the line is deferred to getOneFourTerms().
  void readPairType(const TopLine& line);

  /// Returns the index of the type whose name is in `column`.
  [[nodiscard]] std::int32_t findType(const TopLine& line, std::size_t column) const;
  [[nodiscard]] const AtomType& getType(std::int32_t index) const { return types_[index]; }
  [[nodiscard]] std::size_t typeCount() const { return types_.size(); }
  [[nodiscard]] double fudgeQq() const { return fudgeQq_; }

  /// Converts the two parameters that start at `column`.
  [[nodiscard]] LennardJonesTerms readTerms(const TopLine& line, std::size_t column) const;
  /// Returns the terms from [ pairtypes ] or gen-pairs. Throws at `location` if there are none.
  [[nodiscard]] LennardJonesTerms getOneFourTerms(std::int32_t i, std::int32_t j,
                                                  const FileLocation& location) const;

  /// Fills the tables for the types with `isUsed`, and returns each such type's row. Types with equal
  /// parameters and equal [ nonbond_params ] share a row. Throws at `location` beyond kMaxTypes rows.
  std::vector<std::int32_t> buildTables(const std::vector<bool>& isUsed, const FileLocation& location,
                                        Interactions& interactions) const;

 private:
  /// The keys are (i, j) with i <= j.
  using ParametersByTypePair = std::map<std::pair<std::int32_t, std::int32_t>, Parameters>;

  void readTypePair(const TopLine& line, ParametersByTypePair& destination) const;
  [[nodiscard]] LennardJonesTerms convertParameters(const Parameters& parameters) const;
  [[nodiscard]] LennardJonesTerms getNonbondedTerms(std::int32_t i, std::int32_t j) const;

  std::optional<CombinationRule> rule_;
  bool generatesPairs_ = false;
  double fudgeLj_ = 1, fudgeQq_ = 1;
  std::vector<AtomType> types_;
  std::map<std::string, std::int32_t, std::less<>> typeIndices_;
  ParametersByTypePair nonbondParams_, pairTypes_;
  std::string pairTypeError_;
};

}  // namespace pairbench::importing
