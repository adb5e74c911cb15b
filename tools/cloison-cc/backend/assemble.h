#ifndef CLOISON_CC_BACKEND_ASSEMBLE_H
#define CLOISON_CC_BACKEND_ASSEMBLE_H

#include <optional>

#include "tools/cloison-cc/backend/processor.h"

/* The bytes of an object file, or nothing after an error has been printed. */
std::optional<std::string> assemble(const Processor &processor, const std::string &assembly,
                                    const std::string &name);

#endif
