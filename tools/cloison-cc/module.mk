# `make cc` builds cloison-cc and its C library. Only they need LLVM's libraries.

LLVM_DIR ?= /usr/lib/llvm-22
COMPILER := $(BUILD)/libexec/cloison/cloison-compile
COMPILER_OBJECTS := $(patsubst %.cc,$(BUILD)/obj/compiler/%.o,$(wildcard tools/cloison-cc/*.cc tools/cloison-cc/*/*.cc))
COMPILER_HEADER := $(BUILD)/obj/compiler/ir.pch
# Most of an optimizing compilation is spent inside LLVM, so this is built for a short build.
COMPILER_OPTIMIZATION ?= -O0
COMPILER_CXX = $(LLVM_DIR)/bin/clang++ -std=gnu++17 -fno-rtti -fno-exceptions -DNDEBUG -Wall -Wextra $(WERROR) \
	$(COMPILER_OPTIMIZATION) -I. -isystem $(LLVM_DIR)/include -MMD -MP \
	-DCLANG_RESOURCES='"$(lastword $(wildcard $(LLVM_DIR)/lib/clang/*))"'

LLVM_FILES := $(addprefix $(LLVM_DIR)/,bin/clang++ include/llvm/IR include/clang/AST lib/libclang-cpp.so)

$(LLVM_FILES):
	@echo 'make: cloison-cc needs $@; scripts/install-deps installs LLVM 22' >&2; false

$(COMPILER_HEADER): tools/cloison-cc/ir.h | $(LLVM_FILES)
	@mkdir -p $(@D)
	$(COMPILER_CXX) -fpch-instantiate-templates -x c++-header -o $@ $<

$(BUILD)/obj/compiler/%.o: %.cc $(COMPILER_HEADER)
	@mkdir -p $(@D)
	$(COMPILER_CXX) -include-pch $(COMPILER_HEADER) -c -o $@ $<

$(COMPILER): $(COMPILER_OBJECTS)
	@mkdir -p $(@D)
	$(LLVM_DIR)/bin/clang++ -fuse-ld=$(shell command -v $(LLD)) $(LDFLAGS) -o $@ $^ -L$(LLVM_DIR)/lib -lclang-cpp -lLLVM

DRIVER := $(BUILD)/bin/cloison-cc
CONVERTER := $(BUILD)/libexec/cloison/cloison-convert

$(DRIVER): $(call hosted,$(wildcard tools/cloison-cc/*.c)) $(TOOLS_LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TOOLS_LIBS)

$(CONVERTER): $(PURECAP_CONVERT)
	install -D $< $@

include purecap/musl/library.mk

.PHONY: cc
cc: all $(DRIVER) $(COMPILER) $(CONVERTER) $(MUSL_PRODUCTS)
