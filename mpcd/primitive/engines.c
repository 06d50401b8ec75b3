#include "mpcd/primitive/engines.h"

#include "mpcd/binary/engine.h"

engine_set ENGINES = {[SHARING_BINARY] = &BINARY_ENGINE};
