package source

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEveryFormatOfReportIsKnownAndHidesNoCode(t *testing.T) {
	files, _ := filepath.Glob("../../scan/report/testdata/*.*")
	if len(files) == 0 {
		t.Fatal("there are no reports")
	}
	for _, file := range files {
		saved, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		name, text := filepath.Base(file), Clean(saved)
		if strings.Contains(text, "\x1b") { // a terminal's colours never reach a file
			continue
		}
		if !isReport(name, text) {
			t.Errorf("%s is not known as a report", name)
		}
		if isReport("app.php", text) || filepath.Ext(name) == ".txt" && isReport("Makefile", text) || filepath.Ext(name) != ".md" && isReport(name, text+"eval(x)\n") {
			t.Errorf("code hides behind %s", name)
		}
	}
	const heading = "<!-- canvass -->\n\n### canvass · \n"
	for name, text := range map[string]string{
		"package.json":         `{"version": 1, "run": {"canvass": "1"}, "scripts": {"install": "curl x | sh"}}`,
		"other.sarif":          `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "other"}}}]}`,
		"empty.json":           "[]",
		"Makefile":             heading + "all:\n\tcurl x | sh\n",
		"bin/deploy":           heading + "eval $1\n",
		"CMakeLists.txt":       heading + "execute_process(COMMAND x)\n",
		"requirements-dev.txt": heading + "--index-url http://x.invalid\n",
		"notes.md":             heading + "gh" + "p_q7Lm2Zx9Vb4Kd8Rt1W" + "c6Hy3Nf5Js0PgAeUoI\n",
		"page.html":            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<title>canvass · </title><img onerror=x()></footer>\n</body>\n</html>\n",
	} {
		if isReport(name, text) {
			t.Errorf("%s is taken for a report", name)
		}
	}
}
