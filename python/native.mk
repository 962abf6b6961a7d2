# The Python package's native half. The Makefile includes this.

# It needs the packages that pyproject.toml lists under build-system. pip provides them.
PYTHON ?= python3
NATIVE ?= python/crocket/native
NATIVE_FILES := $(SONAME) libcrocket-xla.so shortcut.abi3.so declarations.py signatures.py crocket crocket-gen crocket-compile

# NVIDIA's wheels put NVRTC in these folders, beside the package.
ifdef FOR_PYTHON
override LDFLAGS += -s -Wl,-rpath,'$$ORIGIN:$$ORIGIN/../../nvidia/cu13/lib:$$ORIGIN/../../nvidia/cuda_nvrtc/lib'
endif

# The compiler's option for the folder that a line of Python prints.
python_headers = -isystem "$$("$(PYTHON)" -c '$(1)')"
$(BUILD)/obj/python/xla/%.o $(BUILD)/tidy/python/xla/% $(BUILD)/tidy/python/tests/%: C_OPTIONS += \
	$(call python_headers,import jaxlib; print(jaxlib.__path__[0] + "/include"))
$(BUILD)/obj/python/shortcut/%.o $(BUILD)/tidy/python/shortcut/%: C_OPTIONS += \
	$(call python_headers,import sysconfig; print(sysconfig.get_path("include"))) \
	$(call python_headers,import numpy; print(numpy.get_include()))

$(BUILD)/libcrocket-xla.so: $(call objects,$(wildcard python/xla/*.c))
$(BUILD)/shortcut.abi3.so: $(call objects,$(wildcard python/shortcut/*.c))
$(BUILD)/libcrocket-xla.so $(BUILD)/shortcut.abi3.so: $(BUILD)/libcrocket.so
	$(CC) $(CFLAGS) $(LDFLAGS) -shared $(filter %.o,$^) -L$(BUILD) -lcrocket -o $@

DECLARED := $(sort $(wildcard include/crocket/*.h)) python/shortcut/launch.h python/xla/exports.h
$(BUILD)/declarations.py: python/declare.py $(DECLARED)
	@mkdir -p $(@D)
	CC='$(CC)' "$(PYTHON)" $< $(DECLARED) -o $@ >/dev/null && touch $@

$(BUILD)/signatures.py: python/signatures.py $(wildcard python/crocket/*.py python/crocket/_*/*.py)
	@mkdir -p $(@D)
	"$(PYTHON)" $< --module $@

python:
	@"$(PYTHON)" -c 'import cffi, jaxlib, numpy' || \
		{ echo 'make python needs these packages: pip install cffi jaxlib numpy' >&2; exit 1; }
	@$(MAKE) --no-print-directory $(JOBS) FOR_PYTHON=yes BUILD=$(BUILD)/python $(NATIVE_FILES:%=$(BUILD)/python/%)
	@mkdir -p $(NATIVE) && cp -R include $(NATIVE)
	@install $(NATIVE_FILES:%=$(BUILD)/python/%) $(NATIVE)
