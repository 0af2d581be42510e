package tools_test

import (
	"testing"

	"canvass/runtime/tools"
)

func TestCallersThroughBarrels(t *testing.T) {
	wantAnswers(t, toolset(t, tools.IgnoreLines, map[string]string{
		"package.json":     `{"dependencies":{"other":"1"}}`,
		"lib/html.ts":      "export function escape(s) { return HTML }\n",
		"lib/sql.ts":       "export function quote(s) { return SQL }\n",
		"lib/page.ts":      "export default function render(s) { return PAGE }\n",
		"lib/index.ts":     "export * from './html'\nexport { quote, quote as bind } from './sql'\nexport { default as draw, default } from './page'\nexport * as text from './html'\n",
		"index.ts":         "export * from './lib'\nexport { bind as tie } from \"./lib/\"\n",
		"csv.ts":           "export function escape(s) { return CSV }\nexport function bind(s) {}\n",
		"lib/dot.ts":       "import { escape, bind } from \".\"\nfunction dot() {\n  escape(1)\n  bind(1)\n}\n",
		"lib/deep/up.ts":   "import paint, { escape as esc } from '..'\nfunction up() {\n  esc(2)\n  paint(2)\n}\n",
		"root.ts":          "import { escape, tie, draw as show } from '.'\nfunction root() {\n  escape(3)\n  tie(3)\n  show(3)\n}\n",
		"app/whole.ts":     "import * as lib from '../lib'\nfunction whole() {\n  lib.escape(4)\n  lib.bind(4)\n  lib.draw(4)\n  lib.text.escape(5)\n  lib.quote(4)\n}\n",
		"app/unrelated.ts": "import { escape, bind } from '../csv'\nimport { draw } from 'other'\nfunction no() {\n  escape(9)\n  bind(9)\n  draw(9)\n  this.tie(9)\n}\n",
	}), map[string]string{
		`callers {"name":"escape"}`:                           "escape(1)|esc(2)|escape(3)|escape(4)|escape(5)",
		`callers {"name":"html.escape"}`:                      "escape(1)|esc(2)|escape(3)|escape(4)|escape(5)|-(9)",
		`callers {"name":"lib.escape"}`:                       "escape(1)|esc(2)|escape(3)|escape(4)",
		`callers {"name":"quote"}`:                            "bind(1)|tie(3)|bind(4)|quote(4)|-(9)",
		`callers {"name":"sql.quote"}`:                        "bind(1)|tie(3)|bind(4)|quote(4)|-(9)",
		`callers {"name":"render"}`:                           "paint(2)|show(3)|draw(4)|-(9)",
		`callers {"name":"quote","glob":"app/**"}`:            "bind(4)|-(1)",
		`definition {"name":"escape","from":"root.ts"}`:       "HTML|-CSV",
		`definition {"name":"paint","from":"lib/deep/up.ts"}`: "PAGE",
		`definition {"name":"show","from":"root.ts"}`:         "PAGE",
	})
}
