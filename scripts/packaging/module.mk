.PHONY: install uninstall deb

COMPLETIONS := $(BUILD)/share/bash-completion/completions
DOCUMENTS := $(addprefix $(BUILD)/share/doc/cloison/,README.md CHANGELOG.md LICENSE \
	$(wildcard docs/*.md docs/*.svg))

$(COMPLETIONS)/cloison: scripts/packaging/completion.bash
	install -D -m 644 $< $@

$(COMPLETIONS)/cheritree: | $(COMPLETIONS)/cloison
	ln -sf cloison $@

$(BUILD)/lib/pkgconfig/cloison.pc: scripts/packaging/cloison.pc Makefile
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< >$@

$(DOCUMENTS): $(BUILD)/share/doc/cloison/%: %
	install -D -m 644 $< $@

PRODUCTS += $(addprefix $(COMPLETIONS)/,cloison cheritree) $(BUILD)/lib/pkgconfig/cloison.pc \
	$(DOCUMENTS)

# The loader finds a library in /usr/local/lib only through its cache.
REFRESH_LOADER = $(if $(DESTDIR),,$(if $(IS_SYSTEM_PREFIX),-/sbin/ldconfig))

install: all
	scripts/packaging/install '$(DESTDIR)$(PREFIX)' $(BUILD)
	$(REFRESH_LOADER)

uninstall:
	scripts/packaging/install '$(DESTDIR)$(PREFIX)'
	$(REFRESH_LOADER)

DEB_FOLDER ?= $(BUILD)
DEB_STAGE = $(abspath $(DEB_FOLDER))/deb-stage

deb: all
	rm -rf '$(DEB_STAGE)'
	@$(MAKE) --no-print-directory -o all install PREFIX=/usr DESTDIR='$(DEB_STAGE)'
	@scripts/packaging/deb '$(DEB_STAGE)' $(VERSION) '$(DEB_FOLDER)'
	@rm -rf '$(DEB_STAGE)'
