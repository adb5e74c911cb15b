# Builds a tree laid out like an installation in $(BUILD). Each folder's
# module.mk lists its own sources and adds what it makes to PRODUCTS.

VERSION := 0.1.0
BUILD ?= build
PREFIX ?= /usr/local
IS_SYSTEM_PREFIX = $(filter /usr /usr/local,$(abspath $(PREFIX)))
ARCH := x86_64

CFLAGS ?= -O2 -g
# CI sets WERROR=-Werror; a newer compiler's warnings should not stop a user.
WERROR ?=
PROJECT_FLAGS := -std=gnu11 -D_GNU_SOURCE -Wall -Wextra $(WERROR) -I. -Irtld/libcloison \
	$(addprefix -I,base/$(ARCH) formats/$(ARCH) rtld/arch/$(ARCH)) -DCLOISON_VERSION='"$(VERSION)"'

# $(call hosted,SOURCES): objects for the tools, which link the C library.
hosted = $(patsubst %,$(BUILD)/obj/hosted/%.o,$(basename $(1)))
# $(call freestanding,SOURCES): objects for the runtime, which has no library at all.
freestanding = $(patsubst %,$(BUILD)/obj/freestanding/%.o,$(basename $(1)))

include rtld/arch/$(ARCH)/arch.mk
FREESTANDING_FLAGS := -fPIC -fvisibility=hidden -ffreestanding -fno-stack-protector \
	-U_FORTIFY_SOURCE -fasynchronous-unwind-tables -fdata-sections $(ARCH_FREESTANDING_FLAGS)

PRODUCTS :=

.PHONY: all clean
.DELETE_ON_ERROR:
all:

# Libraries come first: the others name their objects.
LIBRARY_MODULES := $(addsuffix /module.mk,base formats policy launch tools/lib purecap)
include $(LIBRARY_MODULES)
include $(filter-out $(LIBRARY_MODULES),$(sort $(wildcard */module.mk */*/module.mk tests/fuzz/*/module.mk)))

all: $(PRODUCTS)

$(BUILD)/obj/hosted/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/obj/freestanding/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS) $(FREESTANDING_FLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/obj/freestanding/%.o: %.S
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS) $(FREESTANDING_FLAGS) -MMD -MP -c -o $@ $<

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
