package shard_test

import (
	"strings"
	"testing"

	"canvass/shard"
	"canvass/shard/outline"
)

// In each file, the substantial blocks are those that say "real".
func TestSubstantial(t *testing.T) {
	for path, text := range map[string]string{
		"a.py": "#!/usr/bin/env python\n\"\"\"About\n\nexec.\"\"\"\n\nimport os\nfrom a.b import (\n    c,  # why\n    d,\n)\n\n# A note.\n\nimport os; os.system(real)\n\n" +
			"def test_connection(real):\n    pass\n\nclass T(unittest.TestCase):\n    def test_a(self):\n        run()\n",
		"a.go": "//go:build linux\n\n// Package a.\npackage a\n\nimport (\n\t\"os\"\n\n\tx \"os/exec\"\n)\n\n// F does.\nfunc F() { real() }\n",
		"a.ts": "'use strict';\nimport {\n  a,\n} from 'a';\nconst { exec } = require('child_process');\nexport * from './b';\n\nconst m = require(real);\n\nimport(real);\n\n" +
			"const n = require(`./${real}`);\n\nclass Real { // real\n  m() { real() }\n}\n\nif (import.meta.vitest) {\n  it('a', () => {\n    run()\n  })\n}\n",
		"A.java": "package a;\n\nimport static a.B.*;\n\nclass A { // real\n  /** Doc. */\n  void real() {}\n\n  @Test\n  void t() {}\n}\n",
		"a.cs":   "using System;\nnamespace A.B;\n\nusing var c = Open(real);\n\nclass A { // real\n  [Fact]\n  public void T() {}\n}\n",
		"a.php":  "<?php\n\nnamespace A\\B;\n\nuse A\\C;\n\nrequire \"$real/a.php\";\n",
		"a.rb":   "require 'a'\n\nrequire \"#{real}\"\n\nclass A # real\n  def real\n  end\n\n  private\n\n  def real2\n  end\nend\n",
		"a.c":    "#pragma once\n#include <a.h>\n#include \"b.h\"\n\n#define RUN(x) real(x)\n\nTEST(A, B) {\n  run();\n}\n",
		"a.zig":  "const std = @import(\"std\");\n\nfn real() void {}\n\ntest \"a\" {\n    run();\n}\n",
		"a.html": "<!-- A note. -->\n",
		"b.html": "<!-- {{ real|safe }} -->\n",
		"b.rs":   "#![cfg(test)]\n\nfn helper() {}\n",
		"a.rs": "use std::{fs, io};\npub mod a;\n\n#[cfg(not(test))]\nfn real() {}\n\n#[cfg(any(test, unix))]\nfn real2() {}\n\n#[cfg_attr(test, derive(Debug))]\nstruct S(real);\n\n" +
			"#[cfg(all(unix, not(test)))]\nfn real3() {}\n\n#[cfg(feature = \"test\")]\nfn real4() {}\n\n#[cfg(test)]\nmod more;\n\nfn real5() {}\n\n" +
			"#[ignore]\n#[tokio::test(flavor = \"x\")]\nasync fn t() {}\n\n#[cfg(all(test, unix))]\nfn u() {}\n\n" +
			"#[cfg(test)]\nmod tests {\n    const A: u8 = 1;\n\n    fn helper() {}\n}\n\nfn real6() {}\n",
	} {
		o := outline.Parse(path, text)
		for _, block := range o.Blocks() {
			code := o.Text(block.Start, block.End)
			if got := shard.Substantial(o, block); got != strings.Contains(code, "real") {
				t.Errorf("%s: got %v for %q", path, got, code)
			}
		}
	}
}
