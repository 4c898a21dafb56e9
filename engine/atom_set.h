// The public header of AtomSet.
#pragma once

#include "engine/model/atom_set.h"
