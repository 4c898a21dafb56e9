#include "tests/cases/examples.h"

#include <algorithm>

#include "engine/model/validate.h"
#include "tests/cases/random_system.h"

namespace pairbench::test {

std::vector<std::string> listSystemFiles(const std::filesystem::path& directory) {
  std::vector<std::string> files;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(directory, error)) {
    if (entry.path().extension() == ".h5") files.push_back(entry.path().string());
  }
  std::ranges::sort(files);
  return files;
}

std::vector<std::string> listGoldenFiles() { return listSystemFiles("datasets/systems"); }

std::string getGoldenFilePath(const std::string& name) { return "datasets/systems/" + name + ".h5"; }

System makeIonSystem(std::size_t atomCount) {
  System system{{.coulomb = CoulombKind::ReactionField,
                 .epsilonRf = 1,
                 .typeCount = 1,
                 .c6 = {2.6e-3},
                 .c12 = {2.6e-6}}};
  for (std::size_t atom = 0; atom < atomCount; ++atom) system.charges.push_back(atom % 2 == 0 ? 1 : -1);
  system.species.resize(atomCount);
  return system;
}

Box makeCubicBox(double edge) { return {{{edge, 0, 0}, {0, edge, 0}, {0, 0, edge}}}; }

Frame makeLatticeFrame(const Box& box, int sitesPerEdge, int count, double disorder) {
  Random random(count);
  Frame frame{box};
  for (int site = 0; site < count; ++site) {
    const auto drawFraction = [&](int index) {
      return (index % sitesPerEdge + random.drawUniform(-disorder, disorder)) / sitesPerEdge;
    };
    frame.positions.push_back(convertToCartesian(box, {drawFraction(site), drawFraction(site / sitesPerEdge),
                                                       drawFraction(site / sitesPerEdge / sitesPerEdge)}));
  }
  return frame;
}

System makeRockSaltSystem(int sitesPerEdge, double charge) {
  System system = makeIonSystem(sitesPerEdge * sitesPerEdge * sitesPerEdge);
  system.interactions.coulomb = CoulombKind::Ewald;
  system.interactions.ewaldBeta = computeEwaldBeta(1, 1e-5);
  for (int atom = 0; atom < std::ssize(system.charges); ++atom) {
    const int indexSum = atom + atom / sitesPerEdge + atom / sitesPerEdge / sitesPerEdge;
    system.charges[atom] = indexSum % 2 == 0 ? charge : -charge;
  }
  return system;
}

Frame moveToCubicBox(Frame frame, double edge, const Vec3d& offset) {
  frame.box = makeCubicBox(edge);
  for (Vec3f& position : frame.positions) {
    for (int axis = 0; axis < 3; ++axis) position[axis] = static_cast<float>(position[axis] + offset[axis]);
  }
  return frame;
}

void addNonInteractingAtom(float distance, System& system, Frame& frame) {
  Interactions& interactions = system.interactions;
  const int typeCount = interactions.typeCount++;
  for (std::vector<double>* table : {&interactions.c6, &interactions.c12}) {
    for (int row = typeCount; row > 0; --row) table->insert(table->begin() + row * typeCount, 0);
    table->resize(table->size() + typeCount + 1);
  }
  system.charges.push_back(0);
  system.species.push_back(typeCount);
  const auto [x, y, z] = frame.positions[0];
  frame.positions.push_back({x + distance, y, z});
}

void selectTerms(const Terms& terms, const Box& box, System& system, double spacing, int order) {
  const PmeGrid grid = choosePmeGrid(box, spacing, order);
  system.interactions.terms = terms;
  system.interactions.pmeGrids = {grid, grid};
}

}  // namespace pairbench::test
