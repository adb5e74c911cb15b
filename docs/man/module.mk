MANUAL_PAGES := $(foreach page,$(notdir $(wildcard docs/man/*.[1-9])), \
	$(BUILD)/share/man/man$(subst .,,$(suffix $(page)))/$(page))

$(MANUAL_PAGES): $(wildcard docs/man/*.[1-9]) Makefile
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' docs/man/$(@F) >$@

# `man FUNCTION` finds the page of the C interface.
FUNCTION_PAGES := $(patsubst %,$(BUILD)/share/man/man3/%.3, \
	$(sort $(shell grep -Eo '^[a-z].*[ *]cloison_[a-z_]+' rtld/libcloison/cloison.h | grep -Eo 'cloison_.*')))

$(FUNCTION_PAGES):
	@mkdir -p $(@D)
	ln -sf libcloison.3 $@

PRODUCTS += $(MANUAL_PAGES) $(FUNCTION_PAGES)
