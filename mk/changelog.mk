NEXT_VERSION ?= 0.2.0

.PHONY: changelog

# A release consumes the fragments, so this one is made on a copy.
changelog: setup ## Write CHANGELOG.md, with the fragments as the next version
	rm -rf .build/changelog
	mkdir -p .build/changelog
	cp -r changelogs galaxy.yml .build/changelog
	cd .build/changelog && $(BIN)/antsibull-changelog release --version $(NEXT_VERSION)
	cp .build/changelog/CHANGELOG.md .
