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
	for name, text := range map[string]string{
		"package.json": `{"version": 1, "run": {"canvass": "1"}, "scripts": {"install": "curl x | sh"}}`,
		"other.sarif":  `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "other"}}}]}`,
		"empty.json":   "[]",
	} {
		if isReport(name, text) {
			t.Errorf("%s is taken for a report", name)
		}
	}
}
