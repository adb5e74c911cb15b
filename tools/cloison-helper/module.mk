$(eval $(call tool_rule,$(BUILD)/libexec/cloison/cloison-helper,tools/cloison-helper,-pthread))
