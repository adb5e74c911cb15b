$(eval $(call tool_rule,$(BUILD)/libexec/cloison/cloison-inspect,tools/cloison-inspect))
