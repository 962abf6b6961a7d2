# The Python package's native half. The Makefile includes this.

NATIVE ?= python/crocket/native
NATIVE_FILES := $(SONAME) libcrocket-xla.so libcrocket-shortcut.so crocket crocket-gen crocket-compile

# NVIDIA's wheels put NVRTC in these folders, beside the package.
ifdef FOR_PYTHON
override LDFLAGS += -s -Wl,-rpath,'$$ORIGIN:$$ORIGIN/../../nvidia/cu13/lib:$$ORIGIN/../../nvidia/cuda_nvrtc/lib'
endif

$(BUILD)/libcrocket-xla.so: $(call objects,$(wildcard python/xla/*.c))
$(BUILD)/libcrocket-shortcut.so: $(call objects,$(wildcard python/shortcut/*.c))
$(BUILD)/libcrocket-xla.so $(BUILD)/libcrocket-shortcut.so: $(BUILD)/libcrocket.so
	$(CC) $(CFLAGS) $(LDFLAGS) -shared $(filter %.o,$^) -L$(BUILD) -lcrocket -o $@

python:
	@$(MAKE) --no-print-directory $(JOBS) FOR_PYTHON=yes BUILD=$(BUILD)/python $(NATIVE_FILES:%=$(BUILD)/python/%)
	@mkdir -p $(NATIVE) && cp -R include $(NATIVE)
	@install $(NATIVE_FILES:%=$(BUILD)/python/%) $(NATIVE)
