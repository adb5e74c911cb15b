# The reader of the table that cloison-ld embeds. It needs -lelf.
EMBED_READER_SOURCES := formats/embed/reader.c
# The reader of the dynamic section, which needs no library.
DYNAMIC_READER_SOURCES := formats/dynamic.c
# The reader of pure-capability ELF files, which needs no library.
PURECAP_READER_SOURCES := $(wildcard formats/purecap/*.c) $(DYNAMIC_READER_SOURCES)

# The formats as a Python module, for the GDB extension.
PYTHON_FORMATS := $(BUILD)/generated/cloison_formats.py

$(BUILD)/obj/print-python-formats: $(call hosted,formats/python_module.c)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

$(PYTHON_FORMATS): $(BUILD)/obj/print-python-formats
	@mkdir -p $(@D)
	$< >$@
