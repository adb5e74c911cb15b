ALLOCATORS := $(BUILD)/lib/cloison/allocators

$(ALLOCATORS)/libjemalloc.so.2: rtld/allocators/jemalloc.c
$(ALLOCATORS)/libtcmalloc_minimal.so.4: rtld/allocators/tcmalloc.c
$(ALLOCATORS)/libmimalloc.so.2: rtld/allocators/mimalloc.c
STAND_INS := $(addprefix $(ALLOCATORS)/,libjemalloc.so.2 libtcmalloc_minimal.so.4 libmimalloc.so.2)

# A program may count on the original for new and delete, and so not name the C++ runtime itself.
$(STAND_INS): rtld/allocators/common.h
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -fPIC -fexceptions -fno-builtin -shared \
		-Wl,-soname,$(@F),-z,defs -o $@ $(filter %.c,$^) -Wl,--no-as-needed -l:libstdc++.so.6

PRODUCTS += $(STAND_INS)
