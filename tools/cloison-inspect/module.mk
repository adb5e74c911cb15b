$(eval $(call tool_rule,$(BUILD)/libexec/cloison/cloison-inspect,tools/cloison-inspect))
$(BUILD)/libexec/cloison/cloison-inspect: $(call hosted,$(ANALYZER_ID_SOURCE))
