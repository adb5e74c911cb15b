# An archive, which the tests link too. It needs -lm.
MACHINE_LIBRARY := $(BUILD)/obj/libmachine.a

$(MACHINE_LIBRARY): $(call hosted,$(wildcard machine/*.c machine/*/*.c) base/text.c)
	rm -f $@
	$(AR) rcs $@ $^

PRODUCTS += $(MACHINE_LIBRARY)
