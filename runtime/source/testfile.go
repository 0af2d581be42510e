package source

import (
	"strings"
	"sync"

	"canvass/internal/lazy"
	"canvass/selectq"
)

var (
	testFolders = globs("**/{test,tests,Tests,*.Test,*.*Tests,androidTest,integrationTest,testFixtures,selftests,__tests__,__mocks__,__fixtures__,testdata,cypress}/**",
		"**/spec/**/*.{rb,js}", "**/mocks/*.go")
	testNames = globs("*_{test,spec}.*", "*.{test,spec}.*", "**/{test_*.py,tests.py,conftest.py,tests.rs,mock_*.go,*_mock.go}")
	testCode  = lazy.Regexp(`(?m)^\s*((async )?(def|func|fn|void|(public )?function) (?i:test)|(describe|context|it|test|RSpec\.describe)(\.\w+)?[ (]+['"\x60A-Z]|` +
		`(import|from|using|use|require|#include)\b.*(?i:pytest|unittest|django\.test|junit|nunit|xunit|phpunit|gtest|xctest|vitest|jest|mocha|chai|_helper)|` +
		`@Test\b|#\[test\]|\[(Test|Fact|Theory|TestMethod)\b|TEST(_F)?\(|assert|expect\()`)
)

func globs(patterns ...string) func() *selectq.Globs {
	return sync.OnceValue(func() *selectq.Globs {
		compiled, _ := selectq.CompileGlobs(patterns...) // they are constants
		return compiled
	})
}

// IsTestPath reports whether a file's folder or its name says that it is a test.
func IsTestPath(file string) bool { return testFolders().Match(file) || testNames().Match(file) }

// IsTest reports whether more than one sign says that a file, which may be nil, is a test:
// any two of its folder, its name and its code, or Go's rule for what it builds.
func (d *Doc) IsTest() bool {
	return d != nil && (strings.HasSuffix(d.Path, "_test.go") || strings.Contains("/"+d.Path, "/testdata/") ||
		testFolders().Match(d.Path) && testNames().Match(d.Path) || IsTestPath(d.Path) && testCode().MatchString(d.Source()))
}
