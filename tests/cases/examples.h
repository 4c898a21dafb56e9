// The golden files, and small systems for constructed cases.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/model/system.h"

namespace pairbench::test {

/// Systems derived from third-party data, which are not part of the repository.
inline const std::filesystem::path kPublicSystemDirectory = "../shared/datasets/public";
inline constexpr const char* kPublicSystemsSkipReason =
    "the systems derived from public data are not installed";

inline constexpr Terms kReciprocalOnly{.shortRange = false, .reciprocal = true};
inline constexpr Terms kShortRangeAndReciprocal{.reciprocal = true};
inline constexpr Terms kOneFourOnly{.shortRange = false, .oneFour = true};
inline constexpr Terms kEveryTerm{.reciprocal = true, .oneFour = true};

/// Returns the system files in `directory`, sorted by name; none if it does not exist.
std::vector<std::string> listSystemFiles(const std::filesystem::path& directory);
/// Returns the repository's system files, which store forces from GROMACS.
std::vector<std::string> listGoldenFiles();
std::string getGoldenFilePath(const std::string& name);

/// Returns charges of alternating sign with one Lennard-Jones type and plain cut-offs at 1 nm, so that the
/// force of any pair in range is far above the rounding error.
System makeIonSystem(std::size_t atomCount);
Box makeCubicBox(double edge);

/// Returns `count` sites of a lattice with `sitesPerEdge` sites along each box vector, each displaced by up
/// to `disorder` lattice spacings.
Frame makeLatticeFrame(const Box& box, int sitesPerEdge, int count, double disorder = 0);
/// Returns Ewald ions with the charges +-`charge` in the rock-salt pattern, in makeLatticeFrame()'s order.
System makeRockSaltSystem(int sitesPerEdge, double charge);
/// Returns `frame` in a cubic box, with `offset` (nm) added to each position.
Frame moveToCubicBox(Frame frame, double edge, const Vec3d& offset);
/// Adds an atom with no charge and no Lennard-Jones terms, `distance` (nm) along x from atom 0.
void addNonInteractingAtom(float distance, System& system, Frame& frame);
/// Sets the terms, and both PME grids to the given spacing (nm) and order.
void selectTerms(const Terms& terms, const Box& box, System& system, double spacing = kDefaultPmeSpacing,
                 int order = 4);

}  // namespace pairbench::test
