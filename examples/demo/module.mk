.PHONY: demo

demo: ready
	@BUILD=$(abspath $(BUILD)) examples/demo/run
