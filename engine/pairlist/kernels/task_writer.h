// Divides the j-clusters that a search finds into the tasks of the outer list.
// NOLINTBEGIN(modernize-*): this is also OpenCL C

typedef struct {
  GLOBAL ListState* state;
  GLOBAL OuterTask* tasks;
  GLOBAL Quad* quads;
  ListShape shape;
  uint firstTasks, index;
  uint wordsPerShift;  // at least the number of exclusions of the i-cluster's atoms
  OuterTask task;
} TaskWriter;

FUNCTION void countEntries(TaskWriter* writer, uint entryCount, uint shiftIndex) {
  writer->task.entryCount += entryCount;
  writer->task.shiftBits[0] |= shiftIndex < 32 ? 1U << shiftIndex % 32 : 0;
  writer->task.shiftBits[1] |= shiftIndex < 32 ? 0 : 1U << shiftIndex % 32;
}

FUNCTION OuterTask makeEmptyTask(uint cluster, uint ljCode) {
  const OuterTask empty = {cluster, ljCode, 0, 0, 0, 0, {0, 0}};
  return empty;
}

/// Returns the current task with its memory, which includes its exclusions under every shift, and with the
/// index of its successor. A task that does not fit is returned empty; the counters report the overflow.
FUNCTION OuterTask allocateTask(const TaskWriter* writer, bool hasNextTask) {
  OuterTask task = writer->task;
  const uint shiftCount = countBits(task.shiftBits[0]) + countBits(task.shiftBits[1]);
  const uint quads = (task.entryCount + writer->wordsPerShift * shiftCount + 3) / 4;
  task.firstQuad = allocateEntries(&writer->state->outerQuads, quads);
  if (quads > writer->shape.quadCapacity || task.firstQuad > writer->shape.quadCapacity - quads) {
    task = makeEmptyTask(task.cluster, task.ljCode);
  }
  task.next = hasNextTask ? writer->firstTasks + atomicAddUint(&writer->state->extraTasks, 1U) : 0;
  return task;
}

FUNCTION void storeTask(const TaskWriter* writer, OuterTask task) {
  if (task.next >= writer->shape.taskCapacity) task.next = 0;
  if (writer->index < writer->shape.taskCapacity) writer->tasks[writer->index] = task;
}

FUNCTION void beginNextTask(TaskWriter* writer, uint index) {
  writer->index = index;
  writer->task = makeEmptyTask(writer->task.cluster, writer->task.ljCode);
}

// NOLINTEND(modernize-*)
