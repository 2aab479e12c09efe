# Everything is built under $(BUILD). README.md describes the targets and variables.

VERSION := $(shell sed -n 's/^.define ELTOOL_VERSION "\(.*\)"/\1/p' lib/eltool.h)
SONAME := libeltool.so.1

# Not from the environment, where the name is common: `make clean` removes it.
BUILD = build
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
MANDIR ?= $(PREFIX)/share/man
BASHDIR ?= $(PREFIX)/share/bash-completion/completions
ZSHDIR ?= $(PREFIX)/share/zsh/site-functions
CFLAGS ?= -O2 -g
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)
# The release of Zydis 4 whose headers are there, such as 4.0. `make ZYDIS=` builds without Zydis.
ZYDIS := $(shell echo ZYDIS_VERSION | $(CC) $(CPPFLAGS) -E -P -imacros Zydis/Zydis.h - 2>/dev/null | \
	sed -n 's/.*0x0004000\([0-9]\).*/4.\1/p')

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes \
	-Wmissing-prototypes -Wundef -Wvla -Wwrite-strings
SOURCE_FLAGS := -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DLIBBSD_OPENBSD_VIS \
	-Ilib -Icmd -I$(BUILD)/embedded $(if $(ZYDIS),-DZYDIS_RELEASE=\"$(ZYDIS)\")
COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) $(CPPFLAGS) -fstack-protector-strong $(CFLAGS) -MMD -MP
LINK = $(CC) $(CFLAGS) -Wl,-z,relro,-z,now,--as-needed $(LDFLAGS)

LIBRARY_LIBS := -lelf -lbsd -ldl -pthread
ARCHIVE_LIBS = $(shell pkg-config --static --libs-only-l libelf libbsd)
ifeq ($(STATIC),1)
PROGRAM_LIBS = -Wl,-Bstatic $(ARCHIVE_LIBS) -Wl,-Bdynamic -ldl -pthread
else
PROGRAM_LIBS := $(LIBRARY_LIBS)
endif

# lib/exec/ is for x86-64 with glibc. Elsewhere one file stands in for it, and refuses.
TRAITS := $(shell $(CC) $(CPPFLAGS) $(CFLAGS) -dM -E -include features.h -x c /dev/null 2>/dev/null | \
	grep -cE ' (__x86_64__|__LP64__|__GLIBC__) ')
sources_of = $(sort $(wildcard lib/$1/*.c lib/$1/*/*.c))
STAND_IN := lib/exec/unsupported.c
LEFT_OUT := $(if $(filter 3,$(TRAITS)),$(STAND_IN),$(filter-out $(STAND_IN),$(call sources_of,exec)))
ZYDIS_USERS := $(addprefix lib/calls/,footprint.c x86_64.c x86_64_tracker.c) \
	$(addprefix lib/hardware/,code_reader.c decoder.c every_path.c instructions.c vector_share.c)
LEFT_OUT += $(if $(ZYDIS),$(wildcard lib/*/without_zydis.c),$(ZYDIS_USERS))

# From the lowest up, which also puts what every command runs on the fewest pages.
LAYERS := base fs package path installed arch elf system process plan explain file hardware platform artifact survey \
	check requires bundle calls cuda exec
LIBRARY_SOURCES := $(filter-out $(LEFT_OUT),$(foreach layer,$(LAYERS),$(call sources_of,$(layer))))
# The library hides its own copy of the two files that both need.
PROGRAM_SOURCES := $(sort $(wildcard cmd/*.c cmd/*/*.c)) lib/base/suggest.c lib/base/threads.c
LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%.c=$(BUILD)/%.o)
PROGRAM_OBJECTS := $(PROGRAM_SOURCES:%.c=$(BUILD)/%.o)
EMBEDDED := $(patsubst %,$(BUILD)/embedded/%.inc,$(wildcard lib/*/*.tsv cmd/*/*.in))

COMMA := ,

.PHONY: all test test-sanitized fuzz fuzzers bench lint demo deps cuda-builtin profiles cpython glibc \
	install install-program uninstall dist deb portable wheel clean FORCE
.DELETE_ON_ERROR:

all: $(BUILD)/eltool $(BUILD)/libeltool.a $(BUILD)/libeltool.so

$(BUILD)/settings: FORCE
	@mkdir -p $(@D)
	@echo '$(subst ',,$(COMPILE) $(LINK) $(STATIC))' >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else CC='$(CC) $(CPPFLAGS)' tests/deps --headers && mv $@.new $@; fi

# Data files and templates become the bytes of a C array.
$(BUILD)/embedded/%.inc: %
	@mkdir -p $(@D)
	od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

$(BUILD)/lib/%.o: lib/%.c $(BUILD)/settings | $(EMBEDDED)
	@mkdir -p $(@D)
	$(COMPILE) -fPIC -fno-semantic-interposition -fno-lto -c -o $@ $<

$(BUILD)/cmd/%.o: cmd/%.c $(BUILD)/settings | $(EMBEDDED)
	@mkdir -p $(@D)
	$(COMPILE) -fPIE -c -o $@ $<

# One object with only the public names left global: the internal ones cannot clash with a user's,
# and the program cannot reach past eltool.h.
$(BUILD)/libeltool.a: $(LIBRARY_OBJECTS)
	$(CC) -r -nostdlib -o $(BUILD)/libeltool.o $^
	$(OBJCOPY) --wildcard --keep-global-symbol='eltool_*' $(BUILD)/libeltool.o
	rm -f $@
	$(AR) rcsD $@ $(BUILD)/libeltool.o

# Private copies and the ends of threads call into it, so dlclose must leave it mapped.
$(BUILD)/$(SONAME): $(LIBRARY_OBJECTS) lib/eltool.map
	$(LINK) -shared -Wl,-soname,$(SONAME),-z,nodelete,--version-script=lib/eltool.map -o $@ \
		$(LIBRARY_OBJECTS) $(LIBRARY_LIBS) $(LDLIBS)

$(BUILD)/libeltool.so: $(BUILD)/$(SONAME)
	ln -sf $(SONAME) $@

$(BUILD)/eltool: $(PROGRAM_OBJECTS) $(BUILD)/libeltool.a
	$(LINK) -pie -o $@ $^ -liberty $(PROGRAM_LIBS) $(LDLIBS)

test: all
	@BUILD='$(abspath $(BUILD))' LIBRARY_FLAGS='$(CFLAGS) $(LDFLAGS)' LIBRARY_CC='$(CC)' tests/run $(SUITES)

# The whole suite on a sanitized build. SANITIZE=thread is for -j.
SANITIZE ?= address,undefined
SANITIZED := CC=clang STATIC= CPPFLAGS=-DSANITIZED
test-sanitized: all
	@PLAIN_BUILD='$(abspath $(BUILD))' $(MAKE) --no-print-directory test $(SANITIZED) \
		BUILD='$(BUILD)/sanitize-$(firstword $(subst $(COMMA), ,$(SANITIZE)))' \
		CFLAGS='-O1 -g -fsanitize=$(SANITIZE) -fno-sanitize-recover=all'

FUZZ_SECONDS ?= 600
fuzz: all
	@$(MAKE) --no-print-directory fuzzers $(SANITIZED) BUILD='$(BUILD)/fuzz' \
		CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
	@BUILD='$(abspath $(BUILD))' tests/fuzz/run $(FUZZ_SECONDS) $(FUZZERS)

fuzzers: $(patsubst tests/fuzz/%.c,$(BUILD)/%-fuzzer,$(wildcard tests/fuzz/*.c))

$(BUILD)/%-fuzzer: tests/fuzz/%.c $(LIBRARY_OBJECTS) $(filter-out %/main.o,$(PROGRAM_OBJECTS))
	$(COMPILE) -fsanitize=fuzzer -Wno-missing-prototypes -o $@ $(filter %.c %.o,$^) \
		-liberty $(LIBRARY_LIBS)

bench: all $(BUILD)/race $(BUILD)/bare $(BUILD)/floor $(BUILD)/loads
	@BUILD='$(abspath $(BUILD))' tests/bench/run $(TABLES)

$(BUILD)/race $(BUILD)/floor: $(BUILD)/%: tests/bench/%.c $(BUILD)/settings
	$(COMPILE) -o $@ $<

$(BUILD)/bare: tests/bench/bare.c $(BUILD)/settings
	$(COMPILE) -static -nostartfiles -Wl,--entry=leave -o $@ $<

$(BUILD)/loads: tests/bench/loads.c $(BUILD)/libeltool.a
	$(COMPILE) -o $@ $< $(BUILD)/libeltool.a $(PROGRAM_LIBS)

lint: $(EMBEDDED)
	@SOURCE_FLAGS="$(SOURCE_FLAGS)" tests/lint

demo: all
	@tests/demo $(BUILD)/eltool

# Beside goals that only build, such as demo, it leaves out what the tests need.
OTHER_GOALS := $(filter-out deps,$(MAKECMDGOALS))
ONLY_BUILDS := $(if $(filter-out all demo install deb portable wheel,$(OTHER_GOALS)),,$(OTHER_GOALS))
deps:
	@tests/deps $(if $(ONLY_BUILDS),--build $(if $(filter deb,$(ONLY_BUILDS)),dpkg-dev))

# What is compiled depends on what is installed, so `make deps demo` installs and then reads this file again.
ifneq ($(and $(filter deps,$(MAKECMDGOALS)),$(OTHER_GOALS),$(if $(MAKE_RESTARTS),,first)),)
include $(BUILD)/installed
$(BUILD)/installed: deps
	@mkdir -p $(@D) && touch $@
endif

# Rewrites the built-in table from a real driver: make cuda-builtin DRIVER=/path/to/libcuda.so.1
cuda-builtin: $(BUILD)/eltool
	@test -n '$(DRIVER)' || { echo 'name a driver: make cuda-builtin DRIVER=/path/to/libcuda.so.1'; exit 2; }
	$< cuda-table --driver='$(DRIVER)' --format=tsv --label -o lib/cuda/builtin.tsv

# Rewrites the profiles from auditwheel's: make profiles AUDITWHEEL=/path/to/source RELEASE=6.8.1
profiles:
	@test -d '$(AUDITWHEEL)' -a -n '$(RELEASE)' || { echo 'make profiles AUDITWHEEL=FOLDER RELEASE=VERSION'; exit 2; }
	@mkdir -p $(BUILD)
	.package/profiles '$(AUDITWHEEL)' '$(RELEASE)' >$(BUILD)/profiles.tsv
	mv $(BUILD)/profiles.tsv lib/platform/profiles.tsv

# make cpython STABLE_ABI=cpython/Misc/stable_abi.toml PYTHONS='3.12=/path/to/python3.12 3.13t=...'
cpython:
	@test -f '$(STABLE_ABI)' -a -n '$(PYTHONS)' || { echo "make cpython STABLE_ABI=FILE PYTHONS='RELEASE=FILE...'"; exit 2; }
	@mkdir -p $(BUILD)
	.package/cpython '$(STABLE_ABI)' $(PYTHONS) >$(BUILD)/cpython.tsv
	mv $(BUILD)/cpython.tsv lib/platform/cpython.tsv

# make glibc OLD=/sysroot-2.28/lib64 NEW=/usr/lib/x86_64-linux-gnu
glibc:
	@test -d '$(OLD)' -a -d '$(NEW)' || { echo 'make glibc OLD=FOLDER NEW=FOLDER'; exit 2; }
	@mkdir -p $(BUILD)
	.package/glibc '$(OLD)' '$(NEW)' >$(BUILD)/glibc.tsv
	mv $(BUILD)/glibc.tsv lib/platform/glibc.tsv

# Each is SOURCE:VARIABLE:NAME, and is installed as NAME in the folder that the variable holds.
OF_LIBRARY := $(BUILD)/$(SONAME):LIBDIR:$(SONAME) \
	$(BUILD)/libeltool.a:LIBDIR:libeltool.a lib/eltool.pc.in:LIBDIR:pkgconfig/eltool.pc \
	$(foreach file,$(wildcard lib/*.h),$(file):INCLUDEDIR:$(notdir $(file)))
OF_PROGRAM := $(BUILD)/eltool:BINDIR:eltool \
	cmd/completions/eltool.bash:BASHDIR:eltool cmd/completions/_eltool:ZSHDIR:_eltool \
	$(foreach file,$(wildcard man/*.[1-9]),$(file):MANDIR:man$(subst .,,$(suffix $(file)))/$(notdir $(file)))
part = $(word $1,$(subst :, ,$2))
destination = '$(DESTDIR)$($(call part,2,$1))/$(call part,3,$1)'
define install_one
install -D -m $(if $(filter BINDIR,$(call part,2,$1)),755,644) $(call part,1,$1) $(call destination,$1)

endef

install-program: $(BUILD)/eltool
	$(foreach entry,$(OF_PROGRAM),$(call install_one,$(entry)))

install: all install-program
	$(foreach entry,$(OF_LIBRARY),$(call install_one,$(entry)))
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/libeltool.so'
	sed -i -e 's|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|; s|@VERSION@|$(VERSION)|' \
		-e 's|@PRIVATE_LIBS@|$(ARCHIVE_LIBS)|' '$(DESTDIR)$(LIBDIR)/pkgconfig/eltool.pc'

uninstall:
	rm -f $(foreach entry,$(OF_PROGRAM) $(OF_LIBRARY),$(call destination,$(entry))) '$(DESTDIR)$(LIBDIR)/libeltool.so'

dist:
	@.package/tarball eltool-$(VERSION) '$(BUILD)'

deb:
	+@.package/deb $(VERSION) '$(BUILD)'

# The tarball and the wheel hold the same tree.
$(BUILD)/portable/tree: FORCE
	+@.package/portable-tree '$(@D)'

portable wheel: $(BUILD)/portable/tree
	@.package/$@ $(VERSION) '$<' '$(BUILD)'

clean:
	rm -rf $(BUILD)

-include $(LIBRARY_OBJECTS:.o=.d) $(PROGRAM_OBJECTS:.o=.d)
