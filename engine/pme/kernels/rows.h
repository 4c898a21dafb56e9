// Real transforms along z, alone or together with those along y. A work-group packs its rows i and
// i + linesPerGroup into one complex line in shared memory, and separates their spectra after the transform,
// which doubles them. The real grid and the spectrum may be the same buffer.
// The host defines ROW_GROUP_SIZE, ROW_GROUPS_PER_UNIT, ROW_SHARED_BYTES and USES_PLANES.

/// A work-group's part of the real grid, which is fixed-point before the transform and float after the
/// inverse.
typedef struct {
  GLOBAL uint* words;
  GLOBAL uint* carries;  // null if all are zero
  uint count;
} Rows;

/// Returns the index of the first word of this work-group's rows, in the real grid and in the spectrum.
FUNCTION uint getGroupOffset(const FftLayout* layout) {
  return GROUP_ID * 2 * layout->linesPerGroup * 2 * layout->modePitch;
}

FUNCTION Rows getRows(const FftLayout* layout, GLOBAL uint* words, GLOBAL uint* carries, bool hasCarries) {
  const uint maxCount = 2 * layout->linesPerGroup, totalCount = layout->x.size * layout->y.size;
  const uint count = totalCount % maxCount == 0 ? maxCount : min(maxCount, totalCount - GROUP_ID * maxCount);
  const Rows rows = {words + getGroupOffset(layout), hasCarries ? carries + getGroupOffset(layout) : 0,
                     count};
  return rows;
}

/// The two rows of a line. The last work-group may lack either.
typedef struct {
  uint lower, upper;  // indices of their first words
  bool hasLower, hasUpper;
} RowPair;

FUNCTION RowPair getRowPair(const FftLayout* layout, Rows rows, uint line) {
  const bool isFull = rows.count == 2 * layout->linesPerGroup;
  const uint upperRow = line + layout->linesPerGroup;
  const RowPair pair = {line * 2 * layout->modePitch, upperRow * 2 * layout->modePitch,
                        isFull || line < rows.count, isFull || upperRow < rows.count};
  return pair;
}

FUNCTION uint countModes(const FftLayout* layout) { return layout->z.size / 2 + 1; }

FUNCTION void clearRows(const FftLayout* layout, Rows rows) {
  for (uint i = LOCAL_ID; i < rows.count * layout->modePitch / 2; i += ROW_GROUP_SIZE) {
    ((GLOBAL float4*)rows.words)[i] = makeFloat4(0.F, 0.F, 0.F, 0.F);
  }
}

/// Returns a grid point's value with its carry, and clears the carry for the next step.
FUNCTION float takeCarriedValue(Rows rows, uint index) {
  const Int64 value = (int)rows.words[index] + (int)rows.carries[index] * ((Int64)1 << CarryBits);
  rows.carries[index] = 0;
  return value;
}

/// The first stage of the forward transform along z, which reads the real grid.
FUNCTION void loadGridButterfly(const FftLayout* layout, uint task, Rows rows, LOCAL float2* lines,
                                GLOBAL const float2* RESTRICT twiddles) {
  const uint line = task / countButterflies(&layout->z, 0);
  const Butterfly butterfly = getButterfly(&layout->z, 0, task % countButterflies(&layout->z, 0));
  const RowPair pair = getRowPair(layout, rows, line);
  GLOBAL const uint* lower = rows.words + (pair.lower + butterfly.position);
  GLOBAL const uint* upper = lower + (pair.upper - pair.lower);
  lines += line * layout->linePitch + butterfly.slot;
  float2 values[MAX_RADIX];
  FOR_EACH_ELEMENT(i, butterfly.radix) {
    values[i].x = pair.hasLower ? (int)lower[i * butterfly.stride] : 0;
    values[i].y = pair.hasUpper ? (int)upper[i * butterfly.stride] : 0;
  }
  transformButterfly(butterfly, Forward, values, twiddles);
  // Carries are rare. Testing for them last keeps the loads above from waiting for the flag.
  if (rows.carries) {
    ROLLED for (uint i = 0; i < butterfly.radix; ++i) {
      const uint position = butterfly.position + i * butterfly.stride;
      lines[i * butterfly.slotStride] =
          makeFloat2(pair.hasLower ? takeCarriedValue(rows, pair.lower + position) : 0.F,
                     pair.hasUpper ? takeCarriedValue(rows, pair.upper + position) : 0.F);
    }
    FOR_EACH_ELEMENT(i, butterfly.radix) values[i] = lines[i * butterfly.slotStride];
    transformButterfly(butterfly, Forward, values, twiddles);
  }
  FOR_EACH_ELEMENT(i, butterfly.radix) lines[i * butterfly.slotStride] = values[i];
}

/// The last stage of the inverse transform along z, which writes the real grid.
FUNCTION void storeGridButterfly(const FftLayout* layout, uint task, Rows rows, LOCAL const float2* lines,
                                 GLOBAL const float2* RESTRICT twiddles) {
  const uint line = task / countButterflies(&layout->z, 0);
  const Butterfly butterfly = getButterfly(&layout->z, 0, task % countButterflies(&layout->z, 0));
  const RowPair pair = getRowPair(layout, rows, line);
  GLOBAL uint* lower = rows.words + (pair.lower + butterfly.position);
  GLOBAL uint* upper = lower + (pair.upper - pair.lower);
  lines += line * layout->linePitch + butterfly.slot;
  float2 values[MAX_RADIX];
  FOR_EACH_ELEMENT(i, butterfly.radix) values[i] = lines[i * butterfly.slotStride];
  transformButterfly(butterfly, Inverse, values, twiddles);
  FOR_EACH_ELEMENT(i, butterfly.radix) {
    if (pair.hasLower) lower[i * butterfly.stride] = floatAsUint(values[i].x);
    if (pair.hasUpper) upper[i * butterfly.stride] = floatAsUint(values[i].y);
  }
}

/// A later stage along z. Successive lanes take successive lines, whose pitch is odd.
FUNCTION void transformLineButterfly(const FftLayout* layout, Direction direction, uint stage, uint task,
                                     LOCAL float2* lines, GLOBAL const float2* RESTRICT twiddles) {
  const Butterfly butterfly = getButterfly(&layout->z, stage, task / layout->linesPerGroup);
  lines += task % layout->linesPerGroup * layout->linePitch + butterfly.slot;
  float2 values[MAX_RADIX];
  FOR_EACH_ELEMENT(i, butterfly.radix) values[i] = lines[i * butterfly.slotStride];
  transformButterfly(butterfly, direction, values, twiddles);
  FOR_EACH_ELEMENT(i, butterfly.radix) lines[i * butterfly.slotStride] = values[i];
}

/// Runs all stages along z. A forward transform ends with a barrier, and an inverse one begins with one.
FUNCTION void transformAlongZ(const FftLayout* layout, Direction direction, Rows rows, LOCAL float2* lines,
                              GLOBAL const float2* RESTRICT twiddles) {
  FOR_EACH_STAGE(step, layout->z.stageCount) {
    const uint stage = direction == Forward ? step : layout->z.stageCount - 1 - step;
    if (direction == Inverse) syncAllMemory();
    FOR_EACH_TASK(task, layout->linesPerGroup * countButterflies(&layout->z, stage), ROW_GROUP_SIZE) {
      if (stage > 0) {
        transformLineButterfly(layout, direction, stage, task, lines, twiddles);
      } else if (direction == Forward) {
        loadGridButterfly(layout, task, rows, lines, twiddles);
      } else {
        storeGridButterfly(layout, task, rows, lines, twiddles);
      }
    }
    if (direction == Forward) syncAllMemory();
  }
}

/// Converts a line's modes k and -k to twice its two rows' modes k.
FUNCTION void separateRows(float2* lower, float2* upper) {
  const float2 mode = *lower, mirror = *upper;
  *lower = makeFloat2(mode.x + mirror.x, mode.y - mirror.y);
  *upper = makeFloat2(mode.y + mirror.y, mirror.x - mode.x);
}

FUNCTION bool isOwnMirrorMode(const FftLayout* layout, uint mode) {
  return mode == 0 || 2 * mode == layout->z.size;
}

/// Converts two rows' modes k to their line's modes k and -k. A mode that is its own mirror image is real.
/// Its imaginary part is rounding error, amplified at long wavelengths, and would leak into the other row.
FUNCTION void mergeRows(float2* lower, float2* upper, bool isOwnMirror) {
  const float2 a = makeFloat2((*lower).x, isOwnMirror ? 0.F : (*lower).y);
  const float2 b = makeFloat2((*upper).x, isOwnMirror ? 0.F : (*upper).y);
  *lower = makeFloat2(a.x - b.y, a.y + b.x);
  *upper = makeFloat2(a.x + b.y, b.x - a.y);
}

FUNCTION uint getMirrorSlot(const FftAxis* axis, uint frequency) {
  return getFrequencySlot(axis, frequency == 0 ? 0 : axis->size - frequency);
}

#if USES_PLANES

// A work-group has a whole plane, so it transforms along y too, and the first radix along y is even. A row in
// the plane's lower half keeps its mode k in its line's slot of k, and one in the upper half in the slot of
// -k. Where those are the same, at 0 and at the Nyquist frequency, the upper half uses two extra slots.

FUNCTION void transformPlaneButterfly(const FftLayout* layout, Direction direction, uint stage, uint task,
                                      LOCAL float2* lines, GLOBAL float2* spectrum,
                                      GLOBAL const float2* RESTRICT twiddles) {
  // In the last stage, successive lanes must access successive modes of the spectrum. In the first they take
  // successive lines instead, which avoids bank conflicts.
  const uint butterflyCount = countButterflies(&layout->y, stage);
  const bool isAlongLines = stage == 0;
  const uint mode = isAlongLines ? task / butterflyCount : task % countModes(layout);
  const Butterfly butterfly =
      getButterfly(&layout->y, stage, isAlongLines ? task % butterflyCount : task / countModes(layout));
  const bool isOwnMirror = isOwnMirrorMode(layout, mode);
  const uint lowerSlot = getFrequencySlot(&layout->z, mode);
  const uint upperSlot = isOwnMirror ? layout->linePitch - 1 - (mode != 0) : getMirrorSlot(&layout->z, mode);
  const uint sharedStride = butterfly.stride * layout->linePitch;
  const uint globalStride = butterfly.stride * layout->modePitch;
  const bool isLast = stage + 1 == layout->y.stageCount;
  spectrum += butterfly.position * layout->modePitch + mode;
  float2 values[MAX_RADIX];

  if (stage > 0) {
    const bool isUpper = butterfly.position >= layout->linesPerGroup;
    lines += isUpper ? (butterfly.position - layout->linesPerGroup) * layout->linePitch + upperSlot
                     : butterfly.position * layout->linePitch + lowerSlot;
    loadElements(butterfly.radix, values, isLast && direction == Inverse, lines, sharedStride, spectrum,
                 globalStride);
    transformButterfly(butterfly, direction, values, twiddles);
    storeElements(butterfly.radix, values, isLast && direction == Forward, lines, sharedStride, spectrum,
                  globalStride);
    return;
  }

  const uint pairCount = butterfly.radix / 2;
  LOCAL float2* lower = lines + butterfly.position * layout->linePitch + lowerSlot;
  LOCAL float2* upper = lines + butterfly.position * layout->linePitch + upperSlot;
  FOR_EACH_ELEMENT(i, pairCount) {
    values[i] = lower[i * sharedStride];
    values[i + pairCount] = (direction == Forward && isOwnMirror ? lower : upper)[i * sharedStride];
    if (direction == Forward) separateRows(values + i, values + i + pairCount);
  }
  transformButterfly(butterfly, direction, values, twiddles);
  FOR_EACH_ELEMENT(i, pairCount) {
    if (direction == Inverse) mergeRows(values + i, values + i + pairCount, isOwnMirror);
    lower[i * sharedStride] = values[i];
    upper[i * sharedStride] = values[i + pairCount];
  }
}

/// Moves the modes between the lines and the spectrum, through the stages along y. There are at least two.
FUNCTION void transferModes(const FftLayout* layout, Direction direction, Rows rows, LOCAL float2* lines,
                            GLOBAL float2* spectrum, GLOBAL const float2* RESTRICT twiddles) {
  FOR_EACH_STAGE(step, layout->y.stageCount) {
    const uint stage = direction == Forward ? step : layout->y.stageCount - 1 - step;
    if (step > 0) syncSharedMemory();
    FOR_EACH_TASK(task, countModes(layout) * countButterflies(&layout->y, stage), ROW_GROUP_SIZE) {
      transformPlaneButterfly(layout, direction, stage, task, lines, spectrum, twiddles);
    }
  }
}

#else

/// Moves the modes between the lines and the spectrum, in the order of their frequencies. Each lane takes a
/// batch of modes at a time, so that several of its loads are in flight.
FUNCTION void transferModes(const FftLayout* layout, Direction direction, Rows rows, LOCAL float2* lines,
                            GLOBAL float2* spectrum, GLOBAL const float2* RESTRICT twiddles) {
  enum { BatchSize = SPECIALIZED ? 6 : 1 };
  const uint taskCount = layout->linesPerGroup * layout->modePitch;
  STATIC_LOOP for (uint firstTask = 0; firstTask < taskCount; firstTask += BatchSize * ROW_GROUP_SIZE) {
    float2 lower[BatchSize], upper[BatchSize];
    UNROLLED for (int i = 0; i < BatchSize; ++i) {
      const uint task = firstTask + i * ROW_GROUP_SIZE + LOCAL_ID;
      const RowPair pair = getRowPair(layout, rows, task / layout->modePitch);
      const bool loads = direction == Inverse && task < taskCount;
      lower[i] = loads && pair.hasLower ? spectrum[task] : makeFloat2(0.F, 0.F);
      upper[i] = loads && pair.hasUpper ? spectrum[task + taskCount] : makeFloat2(0.F, 0.F);
    }
    UNROLLED for (int i = 0; i < BatchSize; ++i) {
      const uint task = firstTask + i * ROW_GROUP_SIZE + LOCAL_ID;
      const uint line = task / layout->modePitch, mode = task % layout->modePitch;
      if (task >= taskCount || mode >= countModes(layout)) continue;
      LOCAL float2* lowerSlot = lines + line * layout->linePitch + getFrequencySlot(&layout->z, mode);
      LOCAL float2* upperSlot = lines + line * layout->linePitch + getMirrorSlot(&layout->z, mode);
      if (direction == Forward) {
        lower[i] = *lowerSlot;
        upper[i] = *upperSlot;
        separateRows(lower + i, upper + i);
        const RowPair pair = getRowPair(layout, rows, line);
        if (pair.hasLower) spectrum[task] = lower[i];
        if (pair.hasUpper) spectrum[task + taskCount] = upper[i];
      } else {
        mergeRows(lower + i, upper + i, isOwnMirrorMode(layout, mode));
        *lowerSlot = lower[i];
        *upperSlot = upper[i];
      }
    }
  }
}

#endif

KERNEL(ROW_GROUP_SIZE, ROW_GROUPS_PER_UNIT)
transformRowsForward(FftLayout layoutArgument, GLOBAL const float2* RESTRICT twiddles, GLOBAL uint* grid,
                     GLOBAL uint* carries, GLOBAL const uint* hasCarries, GLOBAL float2* spectrum) {
  DECLARE_SHARED_ARRAY(float2, lines, ROW_SHARED_BYTES);
  const FftLayout layout = LAYOUT_INITIALIZER;
  waitForPreviousKernel();
  const Rows rows = getRows(&layout, grid, carries, *hasCarries != 0);
  transformAlongZ(&layout, Forward, rows, lines, twiddles);
  transferModes(&layout, Forward, rows, lines, spectrum + getGroupOffset(&layout) / 2, twiddles);
}

/// Replaces the spectrum by the potential. With FftLayout::clearsGrid it also clears `grid` for the next
/// step, while the previous kernel may still run.
KERNEL(ROW_GROUP_SIZE, ROW_GROUPS_PER_UNIT)
transformRowsInverse(FftLayout layoutArgument, GLOBAL const float2* RESTRICT twiddles, GLOBAL uint* grid,
                     GLOBAL float2* spectrum) {
  DECLARE_SHARED_ARRAY(float2, lines, ROW_SHARED_BYTES);
  const FftLayout layout = LAYOUT_INITIALIZER;
  if (layout.clearsGrid) clearRows(&layout, getRows(&layout, grid, 0, false));
  waitForPreviousKernel();
  const Rows rows = getRows(&layout, (GLOBAL uint*)spectrum, 0, false);
  transferModes(&layout, Inverse, rows, lines, spectrum + getGroupOffset(&layout) / 2, twiddles);
  transformAlongZ(&layout, Inverse, rows, lines, twiddles);
}
