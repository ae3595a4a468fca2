# Installing and packing: see docs/install.md. The shell takes paths from the environment, so they may hold any character.

PREFIX = /usr/local
# Not every shell expands a tilde after an equals sign.
override PREFIX := $(if $(filter ~ ~/%,$(firstword $(PREFIX))),$(subst <~,$(HOME),<$(PREFIX)),$(PREFIX))
DIST = $(BUILD)/dist
export PREFIX DESTDIR DIST
INSTALLED = "$$DESTDIR$$PREFIX"
TARBALL = "$$DIST"/carafe-$(VERSION)-linux-x64.tar.gz
DEBIAN_PACKAGE = "$$DIST"/carafe_$(VERSION)_amd64.deb

.PHONY: install uninstall dist tarball debian-package

all: $(BUILD)/carafe.1

$(BUILD)/carafe.1: $(BUILD)/jdk/bin/carafe packaging/manual.txt
	$Qhelp2man --no-info --version-string=$(VERSION) --source=Carafe --include=packaging/manual.txt --output=$@ $<

install: all
	$Qscripts/install-home $(BUILD) $(INSTALLED)/lib/carafe $(INSTALLED)
	@echo "Installed. Use it with: export JAVA_HOME=\"$$PREFIX/lib/carafe\""

uninstall:
	$Qscripts/remove-home $(INSTALLED)/lib/carafe
	$Qrm -f $(addprefix $(INSTALLED)/,bin/carafe share/man/man1/carafe.1 share/bash-completion/completions/carafe)

dist: tarball debian-package

tarball: all
	$Qscripts/install-home $(BUILD) "$$DIST"/carafe-$(VERSION) "$$DIST"/carafe-$(VERSION) whole
	$Qtar --owner=0 --group=0 --remove-files -czf $(TARBALL) -C "$$DIST" carafe-$(VERSION)
	@echo $(TARBALL)

debian-package: all
	$Qscripts/pack-debian $(BUILD) $(VERSION) $(DEBIAN_PACKAGE)
	@echo $(DEBIAN_PACKAGE)
