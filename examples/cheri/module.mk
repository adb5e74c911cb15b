define cheri_demo_rules
$(1)_DEMO := $(BUILD)/examples/cheri/$(1)
$(1)_DEMO_NEEDS := $(BUILD)/lib/cloison/$(1)/libc.so.7 $(call purecap_tools,$(1))

$$($(1)_DEMO)/lib%.so: examples/cheri/%.S $$($(1)_DEMO_NEEDS)
	$(PURECAP_LINK) $(1) $$@ $$<

$$($(1)_DEMO)/libtext.so: examples/cheri/text.S examples/cheri/checksum.S $$($(1)_DEMO)/libvault.so
	$(PURECAP_LINK) $(1) $$@ $$< checksum=$$(word 2,$$^) $$(word 3,$$^)

$$($(1)_DEMO)/demo: examples/cheri/demo.S $$(addprefix $$($(1)_DEMO)/lib,text.so vault.so print.so)
	$(PURECAP_LINK) $(1) $$@ $$^

PRODUCTS += $$($(1)_DEMO)/demo
endef

$(foreach target,$(CHERI_TARGETS),$(eval $(call cheri_demo_rules,$(target))))
