# POLICY_QUERY_SOURCES  freestanding: the queries and the built-in table
# POLICY_OBJECTS        hosted: those and the reader; link them with POLICY_LIBS

POLICY_LOOKUP_SOURCES := $(addprefix policy/,glob.c search.c validate.c query.c shares.c decide.c)
POLICY_READER_SOURCES := $(addprefix policy/,reader.c builder.c memory.c text_reader.c \
	json_syntax.c json_format.c json_reader.c json_writer.c)
POLICY_BUILTIN_SOURCE := $(BUILD)/generated/policy_builtin.c
POLICY_COMPILER := $(BUILD)/obj/compile-builtin-policy

POLICY_QUERY_SOURCES := $(POLICY_LOOKUP_SOURCES) $(POLICY_BUILTIN_SOURCE)
POLICY_OBJECTS := $(call hosted,$(POLICY_QUERY_SOURCES) $(POLICY_READER_SOURCES) policy/exposure.c)
POLICY_LIBS := -lcjson

$(POLICY_COMPILER): $(call hosted,policy/compile_builtin.c policy/glob.c $(POLICY_READER_SOURCES))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(POLICY_LIBS)

$(POLICY_BUILTIN_SOURCE): policy/builtin.json $(POLICY_COMPILER)
	@mkdir -p $(@D)
	$(POLICY_COMPILER) $< >$@

# For the tests, which link small drivers against it.
$(BUILD)/obj/libpolicy.a: $(POLICY_OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/share/cloison/policy.schema.json $(BUILD)/share/cloison/builtin.json: \
		$(BUILD)/share/cloison/%: policy/%
	install -D -m 644 $< $@

PRODUCTS += $(BUILD)/obj/libpolicy.a $(addprefix $(BUILD)/share/cloison/,policy.schema.json builtin.json)
