// Interpolation of forces from the potential on the grid. The sums over a stencil are symmetric under the
// rotations of computeWindowSpline(), so an atom's force does not depend on its lane or on its tile.

#define FILL_COLUMNS (WINDOW_Y * WINDOW_Z / 2)
#define FILL_SLABS (TILE_GROUP_SIZE > FILL_COLUMNS ? TILE_GROUP_SIZE / FILL_COLUMNS : 1)

// A copy to shared memory is complete after waitForCopies(). An asynchronous one takes no registers.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
FUNCTION void startCopy(float4* to, const float4* from) {
  asm volatile("cp.async.ca.shared.global [%0], [%1], 16;" ::"r"(sharedOffset(to)), "l"(from) : "memory");
}
FUNCTION void waitForCopies() { asm volatile("cp.async.wait_all;" ::: "memory"); }
#else
FUNCTION void startCopy(LOCAL float4* to, GLOBAL const float4* from) { *to = *from; }
FUNCTION void waitForCopies() {}
#endif

/// Returns a * b. The compiler cannot fuse it with a later addition.
FUNCTION float multiplyUnfused(float a, float b) { return fma(a, b, 0.F); }

/// Returns the dot product of ORDER elements, symmetric under the exchange of all even and odd points.
FUNCTION float sumAlongX(const float* a, const float* b) {
  float even = fma(a[2], b[2], a[0] * b[0]);
  float odd = fma(a[3], b[3], a[1] * b[1]);
#if ORDER == 6
  even = fma(a[4], b[4], even);
  odd = fma(a[5], b[5], odd);
#elif ORDER == 5
  return fma(a[4], b[4], even + odd);
#endif
  return even + odd;
}

/// Returns the dot product of ORDER elements, symmetric under rotations of the first four and of the last
/// two.
FUNCTION float sumAlongYOrZ(const float* a, const float* b) {
  const float sum = (multiplyUnfused(a[0], b[0]) + multiplyUnfused(a[2], b[2])) +
                    (multiplyUnfused(a[1], b[1]) + multiplyUnfused(a[3], b[3]));
#if ORDER == 6
  return sum + (multiplyUnfused(a[4], b[4]) + multiplyUnfused(a[5], b[5]));
#elif ORDER == 5
  return fma(a[4], b[4], sum);
#else
  return sum;
#endif
}

/// Returns the potential's gradient in grid coordinates, from `window` if `usesWindow`, or else from `grid`.
FUNCTION Vector interpolateGradient(Spline x, Spline y, Spline z, bool usesWindow, LOCAL float* window,
                                    GLOBAL const float* grid) {
  float planeValues[ORDER], planeSlopesX[ORDER], planeSlopesY[ORDER];
  STATIC_LOOP for (int k = 0; k < ORDER; ++k) {
    float rowValues[ORDER], rowSlopesX[ORDER];
    STATIC_LOOP for (int j = 0; j < ORDER; ++j) {
      float potentials[ORDER];
      UNROLLED for (int i = 0; i < ORDER; ++i) {
        const uint offsetYZ = y.offset[j] + z.offset[k];
        potentials[i] = usesWindow ? *(LOCAL float*)getWindowAddress((LOCAL char*)window, &x, i, offsetYZ)
                                   : grid[x.offset[i] + offsetYZ];
      }
      rowValues[j] = sumAlongX(potentials, x.value);
      rowSlopesX[j] = sumAlongX(potentials, x.derivative);
    }
    planeValues[k] = sumAlongYOrZ(rowValues, y.value);
    planeSlopesX[k] = sumAlongYOrZ(rowSlopesX, y.value);
    planeSlopesY[k] = sumAlongYOrZ(rowValues, y.derivative);
  }
  const Vector gradient = {sumAlongYOrZ(planeSlopesX, z.value), sumAlongYOrZ(planeSlopesY, z.value),
                           sumAlongYOrZ(planeValues, z.derivative)};
  return gradient;
}

FUNCTION void storeForce(TileLayout layout, FloatTriangle matrix, BinnedAtom atom, Vector gradient,
                         GLOBAL Vector* RESTRICT forces) {
  Vector force = {0, 0, 0};
  if (layout.addsForces) force = forces[atom.index];
  force.x = fma(atom.weight, matrix.xx * gradient.x, force.x);
  force.y = fma(atom.weight, fma(matrix.yx, gradient.x, matrix.yy * gradient.y), force.y);
  force.z = fma(atom.weight, fma(matrix.zx, gradient.x, fma(matrix.zy, gradient.y, matrix.zz * gradient.z)),
                force.z);
  forces[atom.index] = force;
}

/// Copies one slab of a window's column along x from the grid, four points along z at a time. Successive
/// lanes write successive vectors of a block, and lanes 8 apart read the two halves of a 32-byte sector.
FUNCTION void fillColumn(TileLayout layout, Tile tile, uint task, GLOBAL const float* grid,
                         LOCAL float* window) {
  const uint column = task % FILL_COLUMNS;
  const uint y = tile.origin[1] + column / (2 * WINDOW_Z) * 4 + column % 4;
  const uint z = tile.origin[2] + column / 8 % (WINDOW_Z / 4) * 4;
  const bool isAligned = layout.gridSize[2] % 4 == 0;
  STATIC_LOOP for (uint firstPair = 0; firstPair < WINDOW_X / 2; firstPair += FILL_SLABS) {
    const uint pair = firstPair + task / FILL_COLUMNS;
    if (WINDOW_X / 2 % FILL_SLABS != 0 && pair >= WINDOW_X / 2) break;
    const uint x = tile.origin[0] + 2 * pair + column / 4 % 2;
    const uint row = getGridOffset(layout, 0, x) + getGridOffset(layout, 1, y);
    LOCAL float4* vector = (LOCAL float4*)window + (firstPair * FILL_COLUMNS + task);
    if (isAligned) {
      startCopy(vector, (GLOBAL const float4*)(grid + (row + getGridOffset(layout, 2, z))));
    } else {
      *vector = makeFloat4(
          grid[row + getGridOffset(layout, 2, z)], grid[row + getGridOffset(layout, 2, z + 1)],
          grid[row + getGridOffset(layout, 2, z + 2)], grid[row + getGridOffset(layout, 2, z + 3)]);
    }
  }
}

/// `forceMatrix` converts a weight times a gradient to a force.
KERNEL(TILE_GROUP_SIZE, TILE_GROUPS_PER_UNIT)
gatherForces(TileLayout layoutArgument, DoubleTriangle inverseBox, FloatTriangle forceMatrix,
             GLOBAL const uint* RESTRICT tileStarts, GLOBAL const BinnedAtom* RESTRICT atoms,
             GLOBAL const Vector* RESTRICT positions, GLOBAL const float* grid,
             GLOBAL Vector* RESTRICT forces) {
  DECLARE_SHARED_ARRAY(float, window, TILE_SHARED_BYTES);
  const TileLayout layout = LAYOUT_INITIALIZER;
  const Tile tile = loadTile(layout, tileStarts);
  if (tile.firstAtom >= tile.endAtom) {
    waitForPreviousKernel();
    return;
  }

  AtomReader reader = startReader(tile, atoms);
  waitForPreviousKernel();
  FOR_EACH_TASK(task, FILL_COLUMNS * FILL_SLABS, TILE_GROUP_SIZE)
  fillColumn(layout, tile, task, grid, window);
  reader.position = positions[reader.atom.index];
  waitForCopies();
  syncSharedMemory();

  bool hasSkippedAtoms = false;
  ROLLED for (uint offset = tile.firstAtom + LOCAL_ID; offset < tile.endAtom; offset += TILE_GROUP_SIZE) {
    const BoxFraction fraction = computeBoxFraction(reader.position, inverseBox);
    const BinnedAtom atom = reader.atom;
    advanceReader(&reader, tile, offset, atoms, positions);
    if (isInWindow(layout, tile, fraction)) {
      const Vector gradient = interpolateGradient(
          computeWindowSpline(layout, tile, fraction, 0), computeWindowSpline(layout, tile, fraction, 1),
          computeWindowSpline(layout, tile, fraction, 2), true, window, grid);
      storeForce(layout, forceMatrix, atom, gradient, forces);
    } else {
      hasSkippedAtoms = true;
    }
  }
  if (!hasSkippedAtoms) return;

  ROLLED for (uint offset = tile.firstAtom + LOCAL_ID; offset < tile.endAtom; offset += TILE_GROUP_SIZE) {
    const BinnedAtom atom = atoms[offset];
    const BoxFraction fraction = computeBoxFraction(positions[atom.index], inverseBox);
    if (isInWindow(layout, tile, fraction)) continue;
    const Vector gradient =
        interpolateGradient(computeGridSpline(layout, fraction, 0), computeGridSpline(layout, fraction, 1),
                            computeGridSpline(layout, fraction, 2), false, window, grid);
    storeForce(layout, forceMatrix, atom, gradient, forces);
  }
}
