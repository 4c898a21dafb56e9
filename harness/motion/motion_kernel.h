// Motion::write() on the device. It follows the kernel prelude and jitter.h. Offsets count floats.
KERNEL(128, 1)
motion(GLOBAL float* RESTRICT positions, GLOBAL const float* RESTRICT frames,
       GLOBAL const float* RESTRICT shifts, GLOBAL const uint* RESTRICT wavePhases,
       GLOBAL const uint* RESTRICT atoms, ulong positionOffset, ulong frameOffset, ulong shiftOffset,
       uint count, uint cellAtomCount, uint step, uint hasJitter, uint hasAtomList) {
  const uint index = (uint)GLOBAL_ID;
  if (index >= count) return;
  const uint atom = hasAtomList ? atoms[index] : index;
  const uint copy = atom / cellAtomCount;
  const uint cellAtom = atom - copy * cellAtomCount;
  for (uint axis = 0; axis < 3; ++axis) {
    float x = frames[frameOffset + 3 * cellAtom + axis];
    if (hasJitter)
      x += JITTER_UNIT * (float)computeJitter(cellAtom, axis, wavePhases[3 * cellAtom + axis], step);
    positions[positionOffset + 3 * index + axis] = x + shifts[shiftOffset + 3 * copy + axis];
  }
}
