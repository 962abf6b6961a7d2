# make                the commands and the libraries, in build/; installs no packages
# make demo           run a generated header, and plan a motion, on a GPU if there is one
# make test           the tests, under ASan, UBSan and TSan; they need no GPU
# make gpu-test       the tests that need a GPU
# make nvrtc-test     compile every tier with the oldest and the newest NVRTC, from PyPI
# make compilers-test a build by Clang must write the same headers as one by CC
# make python         the Python package's library and commands, in place; pip runs this
# make wheel          a wheel that carries its libraries, in build/wheel/
# make manylinux      the same for older systems, in build/manylinux/; make manylinux-test tries it
# make python-test    install that wheel, and test it with NumPy, PyTorch and JAX
# make oldest-test    a part of those tests, with the oldest NumPy, PyTorch and JAX
# make install        into PREFIX (/usr/local), under DESTDIR; make uninstall undoes it
# make dist           a tarball of the sources, in build/
# make install-test   install from that and from a clone, and run the examples
# make docs           write the references and the manual's outputs again; make docs-test checks them
# make lint           formatters, linters, type checks, and the order of the layers
# demo, wheel and the test targets first install any Debian packages that they lack.

BUILD ?= build
PREFIX ?= /usr/local
LIBDIR ?= lib
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2
NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))
OBJCOPY ?= objcopy
CLANG ?= clang-14
CLANG_FORMAT ?= clang-format-14
CLANG_TIDY ?= clang-tidy-14
JOBS := $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

# Deferred, so that pkg-config runs only once the packages are there.
includes = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(1)))
libraries = $(shell pkg-config --libs $(1))
# The interpreter must round as the GPU does, so nothing may be contracted into an FMA.
C_OPTIONS = -std=c11 -D_GNU_SOURCE -Wall -Wextra -Wshadow -Wstrict-prototypes -ffp-contract=off \
	-fPIC -fvisibility=hidden -Iinclude -Isrc -I$(BUILD)/embedded $(call includes,libxml-2.0 libcjson libpng assimp)
LIBRARY_LIBS = $(call libraries,libxml-2.0 libcjson) -lm -ldl -pthread

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
LIBRARY_SOURCES := $(sort $(filter-out src/cli/% %_main.c,$(shell find src -name '*.c')))
# The library hides its utilities, so the commands have a copy of them, less the public calls.
CLI_SOURCES := $(sort $(filter-out %_main.c src/util/status.c,$(wildcard src/cli/*.c src/util/*.c)))
HELPER_SOURCES := $(filter-out %_test.c,$(wildcard tests/helpers/*.c tests/solvers/*.c))
EMBEDDED := $(patsubst src/%,$(BUILD)/embedded/%.bytes,src/ir/elementary.h $(wildcard src/backend/cuda/support/*.cuh) \
	src/frontend/world/scene_format.h src/spheres/page.html src/frontend/world/asset_format.h \
	$(addprefix src/camera/,plan.h placing.h marking.h measuring.h kernels.cuh))

.PHONY: all python wheel manylinux manylinux-test installed-wheel python-test oldest-test install uninstall dist demo run-demo docs docs-test \
	test gpu-test nvrtc-test compilers-test install-test run-tests lint lint-python lint-format lint-layers lint-names format clean
.DELETE_ON_ERROR:

VERSION := $(shell sed -n 's/^.define CROCKET_VERSION "\(.*\)"/\1/p' include/crocket/crocket.h)
SONAME := libcrocket.so.0
PROGRAMS := $(addprefix $(BUILD)/,crocket-gen crocket crocket-compile)

all: $(PROGRAMS) $(BUILD)/libcrocket.a $(BUILD)/libcrocket.so

$(BUILD)/obj/%.o: %.c Makefile | $(EMBEDDED)
	@mkdir -p $(@D)
	$(CC) $(C_OPTIONS) $(CFLAGS) -MMD -MP -c $< -o $@

$(EMBEDDED): $(BUILD)/embedded/%.bytes: src/%
	@scripts/require-packages --check build
	@mkdir -p $(@D)
	od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' > $@

# One object in which only the crocket_ symbols are global.
$(BUILD)/libcrocket.a: $(call objects,$(LIBRARY_SOURCES))
	$(LD) -r $^ -o $(BUILD)/obj/crocket.o
	$(OBJCOPY) --localize-hidden $(BUILD)/obj/crocket.o
	$(AR) rcs $@ $(BUILD)/obj/crocket.o

$(BUILD)/$(SONAME): $(call objects,$(LIBRARY_SOURCES))
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME) $^ $(LIBRARY_LIBS) -o $@

$(BUILD)/libcrocket.so: $(BUILD)/$(SONAME)
	ln -sf $(SONAME) $@

$(BUILD)/crocket-compile: $(call objects,$(addprefix src/,backend/driver/compile_main.c backend/driver/nvrtc.c \
		backend/driver/nvrtc_api.c backend/driver/cuda_api.c) \
		$(filter-out %/json.c %/encoding.c,$(wildcard src/util/*.c)))
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lm -ldl -pthread -o $@

# These export the library, so that a plugin registers with the copy that they use.
$(BUILD)/crocket: $(call objects,src/cli/crocket_main.c)
$(BUILD)/crocket-gen: $(call objects,src/cli/gen_main.c)
$(BUILD)/crocket $(BUILD)/crocket-gen: $(call objects,$(CLI_SOURCES)) $(BUILD)/libcrocket.a
	$(CC) $(CFLAGS) $(LDFLAGS) -rdynamic $(filter %.o,$^) $(BUILD)/libcrocket.a $(LIBRARY_LIBS) -o $@

$(BUILD)/bench-startup $(BUILD)/bench-assets $(BUILD)/bench-cpu_calls: $(BUILD)/bench-%: $(call objects,bench/%.c $(LIBRARY_SOURCES))
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARY_LIBS) -o $@

# ---- Installing ----

export BUILD PREFIX LIBDIR DESTDIR VERSION SONAME
TARBALL := $(BUILD)/crocket-$(VERSION).tar.gz
DISTRIBUTED := .ci .clang-format .clang-tidy .gitignore LICENSE Makefile README.md CHANGELOG.md pyproject.toml \
	bench docs examples include packaging python robots scripts src tests

install: all
	@DEPENDENCIES='$(LIBRARY_LIBS)' packaging/install

uninstall:
	@packaging/install --remove

dist:
	@mkdir -p $(BUILD)
	tar -czf $(TARBALL).tmp --sort=name --owner=0 --group=0 --exclude=__pycache__ --exclude=build --exclude=native \
		--transform='s|^|crocket-$(VERSION)/|' $(DISTRIBUTED)
	mv $(TARBALL).tmp $(TARBALL)

# ---- Python ----

include python/native.mk

VENV := $(BUILD)/venv
IN_VENV := PATH='$(abspath $(VENV))/bin':"$$PATH"

# An environment with the packages of any such list. uv installs them several times faster.
$(VENV)/has/%: %
	@scripts/require-packages python
	@test -x $(VENV)/bin/uv || { python3 -m venv $(VENV) && $(VENV)/bin/pip install -q --disable-pip-version-check uv; }
	$(VENV)/bin/uv pip install --quiet --python $(VENV)/bin/python -r $<
	@mkdir -p $(@D) && touch $@

wheel: $(VENV)/has/packaging/requirements.txt
	@scripts/require-packages build
	$(IN_VENV) packaging/wheel $(BUILD)/wheel

# It compiles against glibc 2.28, whatever this system has. cibuildwheel's image needs no such sysroot.
MANYLINUX := $(abspath $(BUILD))/manylinux
SYSROOT := $(MANYLINUX)/others/x86_64-conda-linux-gnu/sysroot
manylinux: $(VENV)/has/packaging/requirements.txt
	@scripts/require-packages build
	packaging/libraries $(MANYLINUX)
	$(IN_VENV) BUILD=$(BUILD)/manylinux MAKEFLAGS= AUDITWHEEL_PLAT=manylinux_2_31_x86_64 \
		PKG_CONFIG_PATH=$(MANYLINUX)/assimp/lib/pkgconfig:$(MANYLINUX)/others/lib/pkgconfig \
		CC='$(CC) --sysroot=$(SYSROOT) -B$(SYSROOT)/usr/lib64 -idirafter /usr/include' \
		LDFLAGS=-Wl,-rpath-link,$(MANYLINUX)/others/lib packaging/wheel $(MANYLINUX)

manylinux-test: manylinux
	$(IN_VENV) tests/manylinux.sh $(MANYLINUX)/*.whl

installed-wheel: wheel $(VENV)/has/python/tests/requirements.txt
	$(IN_VENV) uv pip install --quiet --python $(VENV)/bin/python --reinstall-package crocket $(BUILD)/wheel/*.whl

python-test: installed-wheel
	@scripts/require-packages examples installing
	@$(MAKE) --no-print-directory $(FAKE_CUDA)
	$(IN_VENV) tests/wheel.sh $(BUILD)/wheel/*.whl
	$(IN_VENV) $(TEST_ENVIRONMENT) pytest --quiet -rs $(if $(filter 0,$(HAS_GPU)),-m 'not gpu')

# The oldest NumPy has no wheels for Python 3.12.
OLDEST := $(BUILD)/oldest-venv
oldest-test: wheel
	@$(MAKE) --no-print-directory $(FAKE_CUDA)
	$(IN_VENV) uv venv --quiet --allow-existing --no-project --python '>=3.10,<3.12' $(OLDEST)
	$(IN_VENV) uv pip install --quiet --python $(OLDEST)/bin/python -r python/tests/oldest-requirements.txt \
		--reinstall-package crocket $(BUILD)/wheel/*.whl
	$(TEST_ENVIRONMENT) $(OLDEST)/bin/pytest --quiet -rs -m 'not gpu and not slow' \
		$(addprefix python/tests/test_,jax.py torch.py scenes.py scene_state.py declarations.py)

# ---- Examples ----

$(BUILD)/examples/panda.cuh: robots/panda.urdf $(BUILD)/crocket-gen
	@mkdir -p $(@D)
	$(BUILD)/crocket-gen $< --frame panda_hand_tcp -o $@

$(BUILD)/examples/on_host: examples/on_host.cpp $(BUILD)/examples/panda.cuh
	$(CXX) -std=c++17 -Wall -Wextra -ffp-contract=off $(CXXFLAGS) -I$(@D) $< -o $@

$(BUILD)/examples/in_your_kernel: examples/in_your_kernel.cu $(BUILD)/examples/panda.cuh
	$(NVCC) -std=c++17 -O2 -arch=native -Xcompiler -ffp-contract=off -I$(@D) $< -o $@

$(BUILD)/examples/plan_motion: examples/plan_motion.c $(BUILD)/libcrocket.a
	@mkdir -p $(@D)
	$(CC) -std=c11 -Wall -Wextra -Iinclude $(CFLAGS) $(LDFLAGS) $^ $(LIBRARY_LIBS) -o $@

demo:
	@scripts/require-packages build examples
	@echo "Building crocket in $(BUILD)/ ..."
	@$(MAKE) --silent --no-print-directory $(JOBS) run-demo

HAS_GPU = $(shell nvidia-smi -L 2>/dev/null | grep -c '^GPU')
DEMO := $(if $(and $(filter run-demo,$(MAKECMDGOALS)),$(NVCC),$(filter-out 0,$(HAS_GPU))),in_your_kernel,on_host)
run-demo: all $(BUILD)/examples/$(DEMO) $(BUILD)/examples/plan_motion
	@echo "crocket-gen wrote $(BUILD)/examples/panda.cuh, which $(wildcard examples/$(DEMO).*) uses."
	@test $(DEMO) != on_host || echo "There is no GPU, or no nvcc, so that runs on the CPU."
	$(BUILD)/examples/$(DEMO)
	@echo && echo "examples/plan_motion.c takes a UR5's tool over the divider of examples/cell.json."
	PATH='$(abspath $(BUILD))':"$$PATH" $(BUILD)/examples/plan_motion robots/ur5_spheres.urdf robots/ur5.srdf examples/cell.json

# ---- The manual; its tutorial calls the Python package too ----

docs docs-test: all installed-wheel $(VENV)/has/.ci/requirements.txt

docs:
	scripts/c_reference.py >$(BUILD)/c-api.md && mv $(BUILD)/c-api.md docs/
	$(IN_VENV) scripts/python_reference.py >$(BUILD)/python-api.md && mv $(BUILD)/python-api.md docs/
	$(IN_VENV) tests/manual/transcripts.py --build $(BUILD) --update README.md docs/*.md

docs-test:
	$(IN_VENV) tests/manual/check.sh $(BUILD)

# ---- Tests: they link the library's objects, so that they can reach inside ----

$(BUILD)/obj/tests/%.o $(BUILD)/tidy/tests/%: C_OPTIONS += -iquote tests

# Each NAME_test.c under tests/ is a case. The runner starts with the last, so the slow ones go there.
TEST_SOURCES := $(sort $(filter-out tests/gpu/%,$(shell find tests -name '*_test.c')))
SLOW_CASES := schedule spheres tuning cache header toolkit toolkit_tiers tiers
CASES := $(filter-out $(SLOW_CASES),$(patsubst %_test.c,%,$(notdir $(TEST_SOURCES)))) $(SLOW_CASES)
THREAD_CASES := cores threads
TOOLKIT_CASES := toolkit toolkit_tiers

# These run on a real GPU too.
GPU_CASES := launch threads cache collision edges held scratch camera_launch worlds plan_path timing plan_motion follow_line simulate

# Each program holds only its own cases, so that a build for a few does not compile them all.
case_objects = $(call objects,$(foreach name,$(1),$(filter %/$(name)_test.c,$(TEST_SOURCES))))
TEST_FILES = -D'TEST_FILES(X)=$(foreach name,$(NAMED),X($(name)))'
SUITES := $(addprefix $(BUILD)/,tests thread-tests toolkit-tests gpu-tests)
$(BUILD)/tests: $(call case_objects,$(CASES)) tests/main.c
$(BUILD)/tests $(BUILD)/tidy/tests/main.c: NAMED = $(CASES)
$(BUILD)/thread-tests: $(call case_objects,$(THREAD_CASES)) tests/main.c
$(BUILD)/thread-tests: NAMED = $(THREAD_CASES)
$(BUILD)/toolkit-tests: $(call case_objects,$(TOOLKIT_CASES)) tests/main.c
$(BUILD)/toolkit-tests: NAMED = $(TOOLKIT_CASES)
$(BUILD)/gpu-tests: $(call case_objects,$(GPU_CASES)) $(call objects,$(wildcard tests/gpu/*.c))
$(SUITES): $(call objects,$(HELPER_SOURCES) $(LIBRARY_SOURCES))
	$(CC) $(C_OPTIONS) -iquote tests $(TEST_FILES) $(CFLAGS) $(LDFLAGS) $^ -Wl,--as-needed $(call libraries,check) $(LIBRARY_LIBS) -o $@

# The CPU's back end alone, for AArch64. The case machine_code runs it under QEMU.
NEON_CC ?= $(if $(shell command -v qemu-aarch64),$(shell command -v aarch64-linux-gnu-gcc))
NEON_SOURCES := tests/programs/run_neon.c $(wildcard src/backend/cpu/jit/*.c) src/ir/ops.c \
	$(addprefix src/util/,arena.c cores.c error.c interrupt.c number.c status.c thread_pool.c)
$(BUILD)/tests: | $(if $(NEON_CC),$(BUILD)/run-neon)
$(BUILD)/run-neon: $(NEON_SOURCES) $(wildcard src/backend/cpu/*.h src/backend/cpu/jit/*.h src/ir/*.h tests/programs/*.h)
	@mkdir -p $(@D)
	$(NEON_CC) $(C_OPTIONS) -Werror -static $(NEON_SOURCES) -lm -o $@

# Stand-ins for the driver and NVRTC, which run kernels on the CPU.
FAKE_CUDA := $(BUILD)/fake/libcuda.so.1 $(BUILD)/fake/libnvrtc.so
FAKE_OPTIONS = -Wno-unused-parameter -DSHIM_COMPILER='"$(CURDIR)/tests/programs/compile_on_shim"'
$(BUILD)/fake/libcuda.so.1: tests/fake_cuda/driver.c tests/fake_cuda/driver.h
$(BUILD)/fake/libnvrtc.so: tests/fake_cuda/nvrtc.c
$(FAKE_CUDA):
	@mkdir -p $(@D)
	$(CC) $(C_OPTIONS) $(FAKE_OPTIONS) -fvisibility=default -Werror -g -shared -Wl,-soname,$(@F) $< -ldl -pthread -o $@

# ASan misjudges where a loaded library's thread-local storage lies, and its leak check then crashes.
TEST_ENVIRONMENT = ASAN_OPTIONS=intercept_tls_get_addr=0 CROCKET_BUILD=$(BUILD) CC='$(CC)' CXX='$(CXX)' NVCC='$(NVCC)'

# -g1 gives the sanitizers' reports their files and lines, and compiles faster than -g.
test:
	@scripts/require-packages build examples tests
	@$(MAKE) --no-print-directory $(JOBS) BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g1 -Werror $(SANITIZERS)' run-tests SUITE=tests
	@env -u CK_RUN_CASE TSAN_OPTIONS=die_after_fork=0 \
		$(MAKE) --no-print-directory $(JOBS) BUILD=$(BUILD)/threads CFLAGS='-g1 -fsanitize=thread' run-tests SUITE=thread-tests

nvrtc-test: $(VENV)/has/packaging/requirements.txt
	@scripts/require-packages build examples tests
	@$(MAKE) --no-print-directory $(JOBS) all $(BUILD)/toolkit-tests
	$(IN_VENV) $(TEST_ENVIRONMENT) tests/nvrtc_versions.sh $(BUILD)

compilers-test: $(BUILD)/crocket-gen
	@scripts/require-packages clang
	@$(MAKE) --no-print-directory $(JOBS) BUILD=$(BUILD)/clang CC=$(CLANG) CFLAGS='-O1 -Werror' $(BUILD)/clang/crocket-gen
	tests/same_headers.sh $< $(BUILD)/clang/crocket-gen

gpu-test:
	@scripts/require-packages build examples tests
	@$(MAKE) --no-print-directory $(JOBS) run-tests SUITE=gpu-tests

install-test: dist
	@scripts/require-packages build examples installing
	NVCC='$(NVCC)' tests/install.sh $(TARBALL)

run-tests: all $(FAKE_CUDA) $(BUILD)/$(SUITE)
	$(TEST_ENVIRONMENT) $(BUILD)/$(SUITE)

# ---- Housekeeping ----

C_FILES = $(shell find include src tests examples bench python/shortcut python/tests python/xla -regex '.*\.\([ch]\|cuh?\|cpp\|cc\)')
PYTHON_FILES = $(shell find bench examples packaging python scripts tests -name '*.py' -not -path 'python/crocket/native/*')

$(BUILD)/tidy/%: % $(filter %.h,$(C_FILES)) .clang-tidy | $(EMBEDDED)
	$(CLANG_TIDY) --quiet $< -- $(C_OPTIONS) $(FAKE_OPTIONS) $(TEST_FILES) -Xclang -analyzer-config -Xclang max-nodes=20000
	@mkdir -p $(@D) && touch $@

lint: lint-python lint-format lint-layers lint-names \
	$(addprefix $(BUILD)/tidy/,$(filter-out tests/programs/% examples/graph_capture.c,$(filter %.c,$(C_FILES))))

lint-format:
	$(CLANG_FORMAT) --dry-run --Werror $(C_FILES)

lint-layers: $(call objects,$(shell find src -name '*.c'))
	tests/layers.sh
	scripts/check-layers $(BUILD)/obj

lint-names:
	scripts/check-names

lint-python:
	ruff check $(PYTHON_FILES)
	ruff format --check $(PYTHON_FILES)
	mypy $(filter-out python/tests/%,$(PYTHON_FILES))
	PYTHONPATH=python lint-imports --no-cache --no-logo

format:
	$(CLANG_FORMAT) -i $(C_FILES)
	ruff format $(PYTHON_FILES)

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
