// The kernels of every step. One thread per home atom, unless stated. A link's buffer is the importing
// domain's own array if that is on this device, and otherwise the buffer of a message.

#define FOR_EACH_LINK(apply) apply(0) apply(1) apply(2) apply(3) apply(4) apply(5) apply(6) apply(7)
#define LINK_PARAMETER(link) , GLOBAL float* RESTRICT buffer##link

/// Returns the offset of the atom's vector in the link's buffer, or -1 if the link does not have the atom.
FUNCTION int findLinkOffset(const LinkTable* links, int link, GLOBAL const uint* RESTRICT masks,
                            GLOBAL const uint* RESTRICT offsets, int atom) {
  if (link >= links->count) return -1;
  const uint firstMask = links->firstMask[link];
  const int index = findSelectedIndex(masks, offsets, firstMask, atom);
  return index < 0 ? -1 : (int)links->firstFloat[link] + 3 * (index - (int)offsets[firstMask]);
}

FUNCTION void copyVector(GLOBAL float* RESTRICT to, int toOffset, GLOBAL const float* RESTRICT from,
                         int fromOffset) {
  if (toOffset < 0) return;
  UNROLLED for (int axis = 0; axis < 3; ++axis) to[toOffset + axis] = from[fromOffset + axis];
}

FUNCTION void addVector(GLOBAL float* RESTRICT to, int toOffset, GLOBAL const float* RESTRICT from,
                        int fromOffset) {
  if (fromOffset < 0) return;
  UNROLLED for (int axis = 0; axis < 3; ++axis) to[toOffset + axis] += from[fromOffset + axis];
}

KERNEL(GroupSize, 4)
sendHaloPositions(int atomCount, const LinkTable links, GLOBAL const uint* RESTRICT masks,
                  GLOBAL const uint* RESTRICT offsets,
                  GLOBAL const float* RESTRICT positions FOR_EACH_LINK(LINK_PARAMETER)) {
  const int atom = GLOBAL_ID;
  if (atom >= atomCount) return;
#define SEND(link) \
  copyVector(buffer##link, findLinkOffset(&links, link, masks, offsets, atom), positions, 3 * atom);
  FOR_EACH_LINK(SEND)
}

/// Adds the links' forces in a fixed order.
KERNEL(GroupSize, 4)
addHaloForces(int atomCount, const LinkTable links, GLOBAL const uint* RESTRICT masks,
              GLOBAL const uint* RESTRICT offsets,
              GLOBAL float* RESTRICT forces FOR_EACH_LINK(LINK_PARAMETER)) {
  const int atom = GLOBAL_ID;
  if (atom >= atomCount) return;
#define ADD(link) \
  addVector(forces, 3 * atom, buffer##link, findLinkOffset(&links, link, masks, offsets, atom));
  FOR_EACH_LINK(ADD)
}

KERNEL(GroupSize, 4)
addMeshForces(int atomCount, int firstFloat, GLOBAL const float* RESTRICT meshForces,
              GLOBAL float* RESTRICT forces) {
  if (GLOBAL_ID < atomCount) addVector(forces, 3 * GLOBAL_ID, meshForces, firstFloat + 3 * GLOBAL_ID);
}

/// One thread per atom of the system. Permutes the domains' positions into the system's order.
KERNEL(GroupSize, 4)
scatterMeshPositions(int atomCount, GLOBAL const int* RESTRICT ids, GLOBAL const float* RESTRICT received,
                     GLOBAL float* RESTRICT positions) {
  if (GLOBAL_ID < atomCount) copyVector(positions, 3 * ids[GLOBAL_ID], received, 3 * GLOBAL_ID);
}

#define SOURCE_PARAMETERS(source) \
  GLOBAL const float *RESTRICT forces##source, GLOBAL const uint *validFlag##source
#define ADD_SOURCE(source)                                          \
  if (forces##source && (!validFlag##source || *validFlag##source)) \
  addVector(sums, 3 * GLOBAL_ID, forces##source, 3 * ids[GLOBAL_ID])

/// One thread per atom of the system. Sums up to three of ForceSource into the domains' order.
KERNEL(GroupSize, 4)
gatherMeshForces(int atomCount, GLOBAL const int* RESTRICT ids, GLOBAL float* RESTRICT sums,
                 SOURCE_PARAMETERS(0), SOURCE_PARAMETERS(1), SOURCE_PARAMETERS(2)) {
  if (GLOBAL_ID >= atomCount) return;
  UNROLLED for (int axis = 0; axis < 3; ++axis) sums[3 * GLOBAL_ID + axis] = 0;
  ADD_SOURCE(0);
  ADD_SOURCE(1);
  ADD_SOURCE(2);
}
