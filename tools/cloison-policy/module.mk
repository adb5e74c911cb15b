$(eval $(call tool_rule,$(BUILD)/libexec/cloison/cloison-policy,tools/cloison-policy))
