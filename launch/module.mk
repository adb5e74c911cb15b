# LAUNCH_OBJECTS: freestanding, for both `cloison run` and the runtime's exec hook.

ANALYZER_ID_SOURCE := $(BUILD)/generated/analyzer_id.c
TRIPWIRE := $(BUILD)/lib/cloison/libcloison-tripwire.so
LAUNCH_OBJECTS := $(call freestanding,$(addprefix launch/,session.c program.c launch.c helper.c log_file.c \
	mailbox.c policy_folder.c tunables.c tripwire_image.S) $(TEXT_SOURCES) launch/$(ARCH)/vfork.S \
	$(filter-out policy/overview.c,$(POLICY_QUERY_SOURCES)))

$(TRIPWIRE): $(call freestanding,launch/tripwire.c)
	@mkdir -p $(@D)
	$(CC) -shared -nostdlib -s -Wl,-z,defs,-z,initfirst,-z,noseparate-code,-z,norelro -o $@ $^

$(call freestanding,launch/tripwire_image.S): $(TRIPWIRE)
$(call freestanding,launch/tripwire_image.S): private PROJECT_FLAGS += -DTRIPWIRE='"$(TRIPWIRE)"'
