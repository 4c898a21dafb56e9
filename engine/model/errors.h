// The exceptions that the library throws: InputError and DeviceError.
#pragma once

#include "support/errors.h"
