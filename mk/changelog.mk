NEXT_VERSION ?= 0.3.0

.PHONY: changelog

# A release consumes the fragments, so this one is made on a copy. antsibull-changelog escapes all punctuation, which
# makes the file hard to read as text.
changelog: setup ## Write CHANGELOG.md, with any fragments as the next version
	rm -rf .build/changelog
	mkdir -p .build/changelog
	cp -r changelogs galaxy.yml .build/changelog
	cd .build/changelog && $(BIN)/antsibull-changelog \
		$(if $(wildcard changelogs/fragments/*.yml),release --version $(NEXT_VERSION),generate)
	sed -E '/^<a id=/d; s#</?code>#`#g; s/\\(.)/\1/g' .build/changelog/CHANGELOG.md >CHANGELOG.md
