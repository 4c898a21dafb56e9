// Complex transforms along y and x, in place in the spectrum. A work-group takes adjacent columns, so that
// each access to global memory is contiguous. The pass along x also applies the influence function and the
// inverse. The host defines GROUP_SIZE, GROUPS_PER_UNIT and SHARED_BYTES with the prefixes Y_ and X_.

/// A butterfly of one column, with its elements' addresses.
typedef struct {
  Butterfly butterfly;
  uint column;  // among all the columns of the pass
  bool exists;  // the spectrum has padding, and the last work-group has extra columns
  LOCAL float2* inShared;
  GLOBAL float2* inGlobal;
  uint sharedStride, globalStride;
} ColumnTask;

FUNCTION uint getColumnsPerGroup(const FftLayout* layout, bool isAlongX) {
  return isAlongX ? layout->xColumnsPerGroup : layout->yColumnsPerGroup;
}

FUNCTION ColumnTask getColumnTask(const FftLayout* layout, bool isAlongX, uint stage, uint index,
                                  LOCAL float2* columns, GLOBAL float2* spectrum) {
  const uint columnsPerGroup = getColumnsPerGroup(layout, isAlongX);
  const uint planePitch = layout->y.size * layout->modePitch;
  const uint elementPitch = isAlongX ? planePitch : layout->modePitch;
  ColumnTask task;
  task.butterfly = getButterfly(isAlongX ? &layout->x : &layout->y, stage, index / columnsPerGroup);
  task.column = GROUP_ID * columnsPerGroup + index % columnsPerGroup;
  const uint row = task.column / layout->modePitch, mode = task.column % layout->modePitch;
  task.exists = row < (isAlongX ? layout->y.size : layout->x.size) && mode < countModes(layout);
  task.inShared = columns + task.butterfly.slot * columnsPerGroup + index % columnsPerGroup;
  task.inGlobal = spectrum + ((isAlongX ? task.column : row * planePitch + mode) +
                              task.butterfly.position * elementPitch);
  task.sharedStride = task.butterfly.slotStride * columnsPerGroup;
  task.globalStride = task.butterfly.stride * elementPitch;
  return task;
}

FUNCTION void loadColumnTask(ColumnTask task, bool usesGlobal, float2* values) {
  loadElements(task.butterfly.radix, values, usesGlobal, task.inShared, task.sharedStride, task.inGlobal,
               task.globalStride);
}

FUNCTION void storeColumnTask(ColumnTask task, bool usesGlobal, const float2* values) {
  storeElements(task.butterfly.radix, values, usesGlobal, task.inShared, task.sharedStride, task.inGlobal,
                task.globalStride);
}

FUNCTION void transformColumnStage(const FftLayout* layout, bool isAlongX, Direction direction, uint stage,
                                   LOCAL float2* columns, GLOBAL float2* spectrum,
                                   GLOBAL const float2* RESTRICT twiddles) {
  const FftAxis* axis = isAlongX ? &layout->x : &layout->y;
  const bool isFirst = stage == 0, isLast = stage + 1 == axis->stageCount;
  FOR_EACH_TASK(index, getColumnsPerGroup(layout, isAlongX) * countButterflies(axis, stage),
                isAlongX ? X_GROUP_SIZE : Y_GROUP_SIZE) {
    const ColumnTask task = getColumnTask(layout, isAlongX, stage, index, columns, spectrum);
    if (!task.exists) continue;
    float2 values[MAX_RADIX];
    loadColumnTask(task, direction == Forward ? isFirst : isLast, values);
    transformButterfly(task.butterfly, direction, values, twiddles);
    storeColumnTask(task, direction == Forward ? isLast : isFirst, values);
  }
}

#if !USES_PLANES

FUNCTION void transformAlongY(const FftLayout* layout, Direction direction, LOCAL float2* columns,
                              GLOBAL float2* spectrum, GLOBAL const float2* RESTRICT twiddles) {
  FOR_EACH_STAGE(step, layout->y.stageCount) {
    if (step > 0) syncSharedMemory();
    const uint stage = direction == Forward ? step : layout->y.stageCount - 1 - step;
    transformColumnStage(layout, false, direction, stage, columns, spectrum, twiddles);
  }
}

KERNEL(Y_GROUP_SIZE, Y_GROUPS_PER_UNIT)
transformColumnsForward(FftLayout layoutArgument, GLOBAL const float2* RESTRICT twiddles,
                        GLOBAL float2* spectrum) {
  DECLARE_SHARED_ARRAY(float2, columns, Y_SHARED_BYTES);
  const FftLayout layout = LAYOUT_INITIALIZER;
  waitForPreviousKernel();
  transformAlongY(&layout, Forward, columns, spectrum, twiddles);
}

KERNEL(Y_GROUP_SIZE, Y_GROUPS_PER_UNIT)
transformColumnsInverse(FftLayout layoutArgument, GLOBAL const float2* RESTRICT twiddles,
                        GLOBAL float2* spectrum) {
  DECLARE_SHARED_ARRAY(float2, columns, Y_SHARED_BYTES);
  const FftLayout layout = LAYOUT_INITIALIZER;
  waitForPreviousKernel();
  transformAlongY(&layout, Inverse, columns, spectrum, twiddles);
}

#endif

FUNCTION void convolveAlongX(const FftLayout* layout, FloatTriangle waveMatrix, LOCAL float2* columns,
                             GLOBAL float2* spectrum, GLOBAL const float2* RESTRICT twiddles,
                             GLOBAL const float* RESTRICT inverseModuli, GLOBAL uint* hasCarries,
                             float* sums) {
  waitForPreviousKernel();
  if (GLOBAL_ID == 0) *hasCarries = 0;  // the forward transform has cleared the carries
  const uint lastStage = layout->x.stageCount - 1;
  FOR_EACH_STAGE(stage, lastStage) {
    transformColumnStage(layout, true, Forward, stage, columns, spectrum, twiddles);
    syncSharedMemory();
  }
  FOR_EACH_TASK(index, layout->xColumnsPerGroup * countButterflies(&layout->x, lastStage), X_GROUP_SIZE) {
    const ColumnTask task = getColumnTask(layout, true, lastStage, index, columns, spectrum);
    if (!task.exists) continue;
    float2 values[MAX_RADIX];
    loadColumnTask(task, lastStage == 0, values);
    transformButterfly(task.butterfly, Forward, values, twiddles);
    const Modes modes = getModes(layout, task.butterfly, task.column, inverseModuli);
    if (sums || layout->isDispersion || hasDistinctMirror(waveMatrix, modes)) {
      storeColumnTask(task, false, values);
      applyInfluence(layout, waveMatrix, modes, task.inShared, task.sharedStride, sums);
      loadColumnTask(task, false, values);
    } else {
      applyCoulombInfluence(layout, waveMatrix, modes, values);
    }
    transformButterfly(task.butterfly, Inverse, values, twiddles);
    storeColumnTask(task, lastStage == 0, values);
  }
  FOR_EACH_STAGE(step, lastStage) {
    syncSharedMemory();
    transformColumnStage(layout, true, Inverse, lastStage - 1 - step, columns, spectrum, twiddles);
  }
}

KERNEL(X_GROUP_SIZE, X_GROUPS_PER_UNIT)
convolveColumns(FftLayout layoutArgument, FloatTriangle waveMatrix, GLOBAL const float2* RESTRICT twiddles,
                GLOBAL const float* RESTRICT inverseModuli, GLOBAL float2* spectrum,
                GLOBAL uint* hasCarries) {
  DECLARE_SHARED_ARRAY(float2, columns, X_SHARED_BYTES);
  const FftLayout layout = LAYOUT_INITIALIZER;
  convolveAlongX(&layout, waveMatrix, columns, spectrum, twiddles, inverseModuli, hasCarries, 0);
}

/// As convolveColumns, and stores each work-group's EnergySumCount sums, which are added in a fixed order.
KERNEL(X_GROUP_SIZE, X_GROUPS_PER_UNIT)
convolveColumnsWithEnergy(FftLayout layoutArgument, FloatTriangle waveMatrix,
                          GLOBAL const float2* RESTRICT twiddles, GLOBAL const float* RESTRICT inverseModuli,
                          GLOBAL float2* spectrum, GLOBAL uint* hasCarries, GLOBAL double* groupSums) {
  DECLARE_SHARED_ARRAY(float2, columns, X_SHARED_BYTES);
  const FftLayout layout = LAYOUT_INITIALIZER;
  float sums[EnergySumCount] = {0};
  convolveAlongX(&layout, waveMatrix, columns, spectrum, twiddles, inverseModuli, hasCarries, sums);

  LOCAL double* partialSums = (LOCAL double*)columns;
  LOCAL float* laneSums = (LOCAL float*)(partialSums + EnergySumCount * EnergyPartCount);
  syncSharedMemory();
  UNROLLED for (int i = 0; i < EnergySumCount; ++i) laneSums[i * X_GROUP_SIZE + LOCAL_ID] = sums[i];
  syncSharedMemory();
  FOR_EACH_TASK(task, EnergySumCount * EnergyPartCount, X_GROUP_SIZE) {
    double sum = 0;
    for (uint lane = task % EnergyPartCount; lane < X_GROUP_SIZE; lane += EnergyPartCount) {
      sum += laneSums[task / EnergyPartCount * X_GROUP_SIZE + lane];
    }
    partialSums[task] = sum;
  }
  syncSharedMemory();
  FOR_EACH_TASK(i, EnergySumCount, X_GROUP_SIZE) {
    double sum = 0;
    for (int part = 0; part < EnergyPartCount; ++part) sum += partialSums[i * EnergyPartCount + part];
    groupSums[GROUP_ID * EnergySumCount + i] = sum;
  }
}
