# POLICY_QUERY_SOURCES  freestanding: the queries and the built-in table
# POLICY_FILE_SOURCES   hosted: reading and writing policy files; link them with POLICY_LIBS

POLICY_LOOKUP_SOURCES := $(addprefix policy/,glob.c search.c query.c shares.c decide.c \
	membership.c overview.c)
POLICY_FILE_SOURCES := $(filter-out %/compile_builtin.c,$(wildcard policy/files/*.c)) \
	$(SYSCALL_NAMES_SOURCE)
POLICY_BUILTIN_SOURCE := $(BUILD)/generated/policy_builtin.c
POLICY_COMPILER := $(BUILD)/obj/compile-builtin-policy

POLICY_QUERY_SOURCES := $(POLICY_LOOKUP_SOURCES) $(POLICY_BUILTIN_SOURCE)
POLICY_LIBS := -lcjson

$(POLICY_COMPILER): $(call hosted,policy/files/compile_builtin.c $(POLICY_LOOKUP_SOURCES) \
		$(POLICY_FILE_SOURCES))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(POLICY_LIBS)

$(call hosted,policy/files/functions.c): policy/functions.txt

$(POLICY_BUILTIN_SOURCE): policy/builtin.json $(POLICY_COMPILER)
	@mkdir -p $(@D)
	$(POLICY_COMPILER) $< >$@

$(BUILD)/share/cloison/policy.schema.json $(BUILD)/share/cloison/builtin.json: \
		$(BUILD)/share/cloison/%: policy/%
	install -D -m 644 $< $@

PRODUCTS += $(addprefix $(BUILD)/share/cloison/,policy.schema.json builtin.json)
