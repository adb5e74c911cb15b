.PHONY: tcpdump-example tcpdump-study

tcpdump-example: ready
	@BUILD=$(abspath $(BUILD)) examples/tcpdump/run $(CAPTURES)

tcpdump-study: ready
	@BUILD=$(abspath $(BUILD)) examples/tcpdump/study
