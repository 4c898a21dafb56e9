// The state that the commands of an input script build, and its conversion.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "datasets/import/common/summary.h"
#include "datasets/import/common/topology.h"
#include "datasets/import/lammps/data_file.h"
#include "datasets/import/lammps/kspace.h"
#include "datasets/import/lammps/pair_style.h"
#include "datasets/import/lammps/special_pairs.h"

namespace pairbench::importing::lammps {

struct Units {
  std::string_view name;
  double length;           // nm
  double energy;           // kJ/mol
  double time;             // ps; 0 for reduced units
  double coulombConstant;  // in these units, as LAMMPS rounds it
};

/// The first is LAMMPS's default.
inline constexpr std::array<Units, 3> kUnits{{
    {"lj", 1, 1, 0, 1},
    {"real", 0.1, 4.184, 1e-3, 332.06371},
    {"metal", 0.1, 96.48533212331002, 1, 14.399645},
}};

struct Simulation {
  Units units = kUnits[0];
  std::string atomStyle = "atomic";
  std::optional<double> timeStep;
  double dielectric = 1;
  PairStyle pairStyle;
  SpecialBonds specialBonds;
  DihedralStyle dihedralStyle;
  KspaceSettings kspace;
  DataFile data;  // has no atoms before read_data
  std::set<std::string> fixStyles;
};

/// Throws InputError, without a file name, if the simulation is incomplete or cannot be represented.
Topology convertSimulation(const Simulation& simulation, Summary& summary);

}  // namespace pairbench::importing::lammps
