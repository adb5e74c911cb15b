# The C++ runtime is there for its demangler.
$(eval $(call tool_rule,$(BUILD)/bin/cheritree,tools/cheritree,-lstdc++))

$(call hosted,tools/cheritree/report/html.c): $(wildcard tools/cheritree/report/page.*)
