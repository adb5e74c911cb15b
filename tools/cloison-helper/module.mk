# libsupc++ has the demangler, and spares each start the whole C++ runtime.
$(eval $(call tool_rule,$(BUILD)/libexec/cloison/cloison-helper,tools/cloison-helper,-pthread -lsupc++))

# Plans are keyed by this, so that none outlives the analysis that made it.
$(ANALYZER_ID_SOURCE): $(BUILD)/libexec/cloison/cloison-helper
	@mkdir -p $(@D)
	{ echo '#include "launch/prepared.h"'; \
	  echo "const uint64_t analyzer_id = 0x$$(sha256sum <$< | cut -c 1-16);"; } >$@
