// The size of the search grid's columns and cells.
#pragma once

#include <span>

#include "engine/model/system.h"
#include "engine/pairlist/layout.h"

namespace pairbench {

/// Returns the origin for the kernels' coordinates. It is zero, except on a long axis whose atoms are all
/// near the faces of the unit cell, as those of a molecule in the middle of a vacuum box are. Single
/// precision would round their distances across the face at the scale of the box.
Vec3d chooseOrigin(std::span<const Vec3f> positions, const Box& box, kernels::Geometry geometry);

/// Estimates the density (atoms/nm^3) around a typical atom from a fixed sample. For a slab or a droplet,
/// that is the density of the liquid.
double estimateLocalDensity(std::span<const Vec3f> positions, const Box& box,
                            const kernels::Geometry& geometry, double range);

/// Sets the columns, so that clusters are nearly cubic at `density`, and the slot capacity. The atom counts
/// must be set. Throws InputError if a slot index might not fit in a list entry.
void chooseGridShape(kernels::Grid& grid, const Box& box, double density);

}  // namespace pairbench
