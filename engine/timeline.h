// The public header of Timeline, Phase and PhaseRecord.
#pragma once

#include "engine/runtime/timeline.h"
