$(eval $(call tool_rule,$(BUILD)/libexec/cloison/cloison-machine,tools/cloison-machine))
