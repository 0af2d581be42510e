package tools_test

import (
	"maps"
	"strings"
	"testing"

	"canvass/runtime/tools"
)

func TestDefaultImports(t *testing.T) {
	wantAnswers(t, toolset(t, tools.IgnoreLines, map[string]string{
		"guard.ts":  "/*\nexport default check\n*/\nfunction check() { DECOY }\nexport default async function verify() { GUARD }\n",
		"old.js":    "function verify() { OLD }\nmodule.exports = verify;\n",
		"listed.js": "function sign() { LISTED }\nexport { other, sign as default }\n",
		"again.js":  "export { default } from './guard'\n",
		"store.js":  "export default class Store {\n  get() { STORE }\n}\n",
		"use.js":    "import check from './guard'\nimport seal from './listed'\nimport twice from './again'\nimport Box from './store'\nconst legacy = require('./old')\n",
		"call.js":   "import check from './guard'\nfunction enter() {\n  check()\n}\n",
	}), map[string]string{
		`definition {"name":"check","from":"use.js"}`:   "GUARD|-DECOY|-OLD",
		`definition {"name":"legacy","from":"use.js"}`:  "OLD|-GUARD",
		`definition {"name":"seal","from":"use.js"}`:    "LISTED",
		`definition {"name":"twice","from":"use.js"}`:   "GUARD|-OLD",
		`definition {"name":"Box","from":"use.js"}`:     "class Store",
		`definition {"name":"Box.get","from":"use.js"}`: "^Store.get in",
		`callers {"name":"verify"}`:                     "call.js\n in enter\n3\tcheck()",
	})
}

func TestUsings(t *testing.T) {
	util := func(namespace string) string {
		return "namespace Shop." + namespace + ";\nstatic class Util {\n  public static int Trim() { return 1; }\n}\n"
	}
	wantAnswers(t, toolset(t, tools.IgnoreLines, map[string]string{
		"a/Util.cs": util("A"),
		"b/Util.cs": util("B"),
		"Plain.cs":  "using Shop.B;\n",
		"Static.cs": "using static Shop.B.Util;\n",
		"Alias.cs":  "using U = Shop.B.Util;\nusing N = Shop.B;\nusing Util = Acme.Text.Util;\nnamespace Shop.Web {\n  using Near = B.Util;\n}\n",
	}), map[string]string{
		`definition {"name":"Util.Trim","from":"Plain.cs"}`:   "^Util.Trim in b/",
		`definition {"name":"Trim","from":"Static.cs"}`:       "^Util.Trim in b/",
		`definition {"name":"U.Trim","from":"Alias.cs"}`:      "^Util.Trim in b/|-a/",
		`definition {"name":"N.Util.Trim","from":"Alias.cs"}`: "^Util.Trim in b/|-a/",
		`definition {"name":"Near.Trim","from":"Alias.cs"}`:   "^Util.Trim in b/|-dependency",
		`definition {"name":"Util.Trim","from":"Alias.cs"}`:   "from Acme.Text, a dependency",
	})
}

func TestRequiresAndIncludes(t *testing.T) {
	wantAnswers(t, toolset(t, tools.IgnoreLines, map[string]string{
		"a/text.rb": "def clean(s)\n  A\nend\nmodule A\n  class Cart\n    def self.sum\n    end\n  end\nend\n",
		"b/text.rb": "def clean(s)\n  B\nend\nmodule B\n  class Cart\n    def initialize\n    end\n    def self.sum\n    end\n  end\nend\n",
		"use.rb":    "require_relative 'b/text'\n",
		"new.rb":    "def make\n  B::Cart.new(1)\nend\n",

		"a/buf.c":  "static int\ngrow(void) { return A; }\nint fill(void) { return A; }\n#define wipe(x) A\n",
		"b/buf.c":  "int grow(void) { return B; }\nint fill(void) { return B; }\n",
		"b/buf.h":  "int fill(void);\nstatic inline void wipe(int x) { B; }\n",
		"main.c":   "#include \"b/buf.h\"\n",
		"a/bare.c": "int main(void) { grow(); }\n",
		"unity.c":  "#include \"a/buf.c\"\n",
	}), map[string]string{
		`definition {"name":"clean","from":"use.rb"}`:       "^clean in b/",
		`definition {"name":"B::Cart::sum"}`:                "^B.Cart.sum in|-A.Cart",
		`definition {"name":"A::Cart.sum","from":"use.rb"}`: "^A.Cart.sum in",
		`definition {"name":"B::Cart.new","from":"new.rb"}`: "^B.Cart.initialize in",
		`callers {"name":"B::Cart#initialize"}`:             "in make",
		`definition {"name":"fill","from":"main.c"}`:        "^fill in b/|a/buf.c",
		`definition {"name":"wipe","from":"main.c"}`:        "^wipe in b/|-a/buf.c",
		`definition {"name":"grow","from":"a/bare.c"}`:      "^grow in b/|-a/buf.c",
		`definition {"name":"grow","from":"a/buf.c"}`:       "^grow in a/|-b/buf.c",
		`definition {"name":"grow","from":"unity.c"}`:       "^grow in a/",
	})
}

func TestOwnCodeIsNoDependency(t *testing.T) {
	wantAnswers(t, toolset(t, tools.IgnoreLines, map[string]string{
		"Cargo.toml":                 "[workspace.dependencies]\nshop-net = \"1\"\nwire = { package = \"shop-net\", path = \"crates/net\" }\n[dependencies.http]\nversion = \"1\"\n",
		"crates/net/Cargo.toml":      "[package]\nedition = \"2021\"\n\nname = \"shop-net\"\n",
		"crates/net/src/lib.rs":      "pub use self::tcp::dial;\n",
		"crates/net/src/tcp.rs":      "pub fn dial() { NET }\n",
		"crates/app/src/tcp.rs":      "pub fn dial() { APP }\n",
		"crates/app/src/main.rs":     "use shop_net::dial;\nuse wire::tcp::dial as ring;\nuse http::Uri;\nuse inline::help;\nmod inline {\n  pub fn help() { HELP }\n}\n",
		"crates/app/src/http/get.rs": "use crate::tcp::dial;\nuse super::super::tcp::dial as ring;\n",

		"bin/serve":       "#!/usr/bin/env python3\nfrom shop import start\n",
		"shop.py":         "def start():\n    SHOP\n",
		"Cart.php":        "<?php\nnamespace Shop;\nclass Cart {\n  use Traits\\Sums;\n}\n",
		"Traits/Sums.php": "<?php\nnamespace Shop\\Traits;\ntrait Sums {\n  function sum() { SUM; }\n}\n",
	}), map[string]string{
		`definition {"name":"dial","from":"crates/app/src/main.rs"}`:               "NET|-APP|-dependency",
		`definition {"name":"ring","from":"crates/app/src/main.rs"}`:               "NET|-APP|-dependency",
		`definition {"name":"help","from":"crates/app/src/main.rs"}`:               "HELP|-dependency",
		`definition {"name":"Uri","from":"crates/app/src/main.rs"}`:                "from http, a dependency",
		`definition {"name":"dial","from":"crates/app/src/http/get.rs"}`:           "APP|-NET",
		`definition {"name":"ring","from":"crates/app/src/http/get.rs"}`:           "APP|-NET",
		`definition {"name":"start","from":"bin/serve"}`:                           "SHOP|-dependency",
		`definition {"name":"shop_net::tcp::dial","from":"crates/app/src/tcp.rs"}`: "NET|-APP",
		`definition {"name":"std::fs::dial","from":"crates/app/src/tcp.rs"}`:       "from std, a dependency",
		`definition {"name":"$this->sum","from":"Cart.php"}`:                       "^Sums.sum in",
	})
}

func shop() map[string]string {
	class := func(name string) string {
		return "class " + name + " {\n  void save() {\n" + strings.Repeat("    step();\n", 90) + "  }\n}\n"
	}
	return map[string]string{
		"b.php":      "<?php save();\n",
		"a.js":       "function save() {}\n",
		"Apple.java": class("Apple"), "Base.java": class("Base"), "Cart.java": class("Cart"), "Order.java": class("Order"),
		"Middle.java": "class Middle\n    extends Base<Apple> {\n}\n",
		"Page.java":   "class Page extends Middle {\n  Cart c;\n  void show() {\n    c.save();\n  }\n}\n",
		"Other.java":  "class Other {}\n",
	}
}

func TestLikeliestComesFirst(t *testing.T) {
	wantAnswers(t, toolset(t, tools.IgnoreLines, shop()), map[string]string{
		`definition {"name":"super.save","from":"Page.java"}`:  "^Base.save in|-Apple|-qualifier",
		`definition {"name":"this.save","from":"Page.java"}`:   "^Base.save in|-Apple",
		`definition {"name":"save","from":"Page.java"}`:        "^Base.save in|likeliest|Order.save at",
		`definition {"name":"c.save","from":"Page.java"}`:      "these:\nCart.save in|Order.save at",
		`definition {"name":"order.save","from":"Other.java"}`: "these:\nOrder.save in|Cart.save at",
		`definition {"name":"save","from":"b.php"}`:            "may be built in",
		`definition {"name":"save","from":"Other.java"}`:       "^Many|Order.java:2\nsave at a.js",
	})
}

func TestWildcardImportHidesNoCaller(t *testing.T) {
	wantAnswers(t, toolset(t, tools.IgnoreLines, map[string]string{
		"a/Cart.java":  "package a;\nclass Cart {\n  static void all() {}\n}\n",
		"b/Order.java": "package b;\nclass Order {\n  static void all() {}\n}\n",
		"Page.java":    "import a.Cart;\nimport b.*;\nclass Page {\n  void show() {\n    Cart\n      .all();\n  }\n}\n",
	}), map[string]string{`callers {"name":"Cart.all"}`: "in Page.show"})
}

func TestWhatRanksIsReplayed(t *testing.T) {
	files := shop()
	before := toolset(t, tools.IgnoreLines, files)
	for _, test := range []struct {
		name, path, old, new string
		holds                bool
	}{
		{"super.save", "Middle.java", "Base<", "Order<", false},
		{"super.save", "Order.java", "step", "walk", true},
		{"c.save", "Page.java", "Cart c", "Order c", false},
		{"c.save", "Page.java", "show", "draw", true},
	} {
		reply, edited := call(t, before, `definition {"name":"`+test.name+`","from":"Page.java"}`), maps.Clone(files)
		edited[test.path] = strings.Replace(files[test.path], test.old, test.new, 1)
		if holds := toolset(t, tools.IgnoreLines, edited).Holds(t.Context(), *reply.Evidence); holds != test.holds {
			t.Errorf("%s, with %q for %q: holds is %t", test.name, test.new, test.old, holds)
		}
	}
}

func TestVariableHidesWhatHasItsName(t *testing.T) {
	wantAnswers(t, toolset(t, tools.IgnoreLines, map[string]string{
		"go.mod":    "module example.com/m\n",
		"disk.go":   "package m\n\nfunc (d Disk) Open() { DISK() }\n",
		"local.go":  "package m\n\nimport \"os\"\n\nfunc a() {\n\tos, err := pick()\n\tos.Open()\n}\n",
		"param.go":  "package m\n\nimport \"os\"\n\nfunc b(n int, os *Disk) { os.Open() }\n",
		"plain.go":  "package m\n\nimport \"os\"\n\nfunc c() { f := os.Open() }\n",
		"scan.js":   "import { scan } from 'walker'\nfunction all() {\n  function scan() { INNER }\n}\n",
		"Rows.java": "class Rows {\n  void next() { ROWS(); }\n}\n",
		"List.java": "class List {\n  Object iterator() {\n    return new Object() {\n      void next() { LIST(); }\n    };\n  }\n}\n",
		"Page.java": "class Page {\n  Rows iterator = open();\n}\n",
	}), map[string]string{
		`definition {"name":"os.Open","from":"local.go"}`:        "dependency|a variable os|DISK",
		`definition {"name":"os.Open","from":"param.go"}`:        "dependency|DISK",
		`definition {"name":"os.Open","from":"plain.go"}`:        "dependency|-DISK",
		`definition {"name":"scan","from":"scan.js"}`:            "dependency|INNER",
		`definition {"name":"iterator.next","from":"Page.java"}`: "these:\nRows.next in",
	})
}
