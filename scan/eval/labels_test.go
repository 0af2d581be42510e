package eval

import (
	"reflect"
	"strings"
	"testing"
)

var tables = []string{
	"repo\tpath\tline\tend_line\na\tsrc/b.py\t3\t4\n",
	"\uFEFFRepo;Path;Line;End line\r\n\r\na;src\\b.py; 3 ;4\r\n;;;\r\n",
	"line,endLine,path,repo,cwe\r3,4,\"./src/b.py\",a,89\r",
	"sep=;\nKnown bugs, by hand\nrepo;path;line;end_line;note\na;src/b.py;3.0;4.0;a\ttab\n",
	"repo,path,line,end_line,note\r\na,src/b.py,3,4,caf\xe9\r\n",
}

func TestLabelsAsPeopleSaveThem(t *testing.T) {
	want := []Tree{{Repo: "a", Labels: []Label{{Path: "src/b.py", Line: 3, EndLine: 4}}}}
	for _, table := range tables {
		if got, err := ReadLabels("labels", strings.NewReader(table)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %v, %v", table, got, err)
		}
	}
}

func TestARefusalNamesItsLine(t *testing.T) {
	for _, row := range []string{"b,1.200", "caf\xe9.py,1"} {
		if _, err := ReadLabels("labels", strings.NewReader("Title\n\npath,line\na,1\n"+row)); err == nil || !strings.HasPrefix(err.Error(), "labels:5: ") {
			t.Errorf("%q gave %v", row, err)
		}
	}
}

func FuzzReadLabels(f *testing.F) {
	for _, table := range tables {
		f.Add(table)
	}
	f.Fuzz(func(t *testing.T, table string) {
		trees, _ := ReadLabels("labels", strings.NewReader(table))
		for _, tree := range trees {
			for _, label := range tree.Labels {
				if label.Path == "" || label.Line < 1 || label.EndLine < label.Line {
					t.Errorf("%+v is no place", label)
				}
			}
		}
	})
}
