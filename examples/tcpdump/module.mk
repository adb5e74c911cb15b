.PHONY: tcpdump-example

tcpdump-example: ready
	@BUILD=$(abspath $(BUILD)) examples/tcpdump/run $(CAPTURES)
