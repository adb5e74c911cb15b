GDB_FOLDER := share/cloison/gdb

$(BUILD)/$(GDB_FOLDER)/%.py: tools/gdb-ext/%.py
	install -D -m 644 $< $@

$(BUILD)/$(GDB_FOLDER)/cloison_formats.py: $(PYTHON_FORMATS)
	install -D -m 644 $< $@

PRODUCTS += $(BUILD)/$(GDB_FOLDER)/cloison_formats.py
PRODUCTS += $(patsubst tools/gdb-ext/%,$(BUILD)/$(GDB_FOLDER)/%, \
	$(wildcard tools/gdb-ext/*.py tools/gdb-ext/cloison_gdb/*.py))

# GDB runs scripts from this folder unasked. Only an installation for the whole system writes there.
GDB_AUTO_LOAD ?= $(if $(IS_SYSTEM_PREFIX),/usr/share/gdb/auto-load)
GDB_LINK_ROOT = $(DESTDIR)$(GDB_AUTO_LOAD)$(abspath $(PREFIX))
# With protection keys the runtime takes signals before GDB meets it, so `cloison` has a link too.
GDB_LINKS := lib/cloison/auditing/libcloison-rtld.so-gdb.py lib/cloison/libcloison-rtld.so-gdb.py \
	bin/cloison-gdb.py

ifneq ($(GDB_AUTO_LOAD),)
.PHONY: install-gdb-auto-load uninstall-gdb-auto-load
install: install-gdb-auto-load
install-gdb-auto-load:
	umask 022 && for link in $(GDB_LINKS); do mkdir -p '$(GDB_LINK_ROOT)'/$${link%/*} && \
		ln -sf '$(abspath $(PREFIX))/$(GDB_FOLDER)/load.py' '$(GDB_LINK_ROOT)'/$$link || exit; done

uninstall: uninstall-gdb-auto-load
uninstall-gdb-auto-load:
	for link in $(GDB_LINKS); do rm -f '$(GDB_LINK_ROOT)'/$$link; \
		rmdir '$(GDB_LINK_ROOT)'/$${link%/*} 2>/dev/null || true; done
endif
