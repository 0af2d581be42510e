package source

import (
	"slices"
	"testing"

	"canvass/internal/gittest"
	"canvass/selectq"
)

func TestSearchAnswersARightGuessAsAWrongOne(t *testing.T) {
	folder := gittest.Folder(t)
	folder.Write("prod.env", "MODE=sword\r\nDB_PASSWORD=swordfish\r\n")
	repo, err := selectq.Open(folder.Dir, selectq.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	snapshot, err := repo.WorkTree(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	const mode, password = "MODE=sword", "DB_PASSWORD=*********"
	for pattern, want := range map[selectq.Pattern][]string{
		{Expr: "=sw"}:                               {mode},
		{Expr: "D=SW", IgnoreCase: true}:            nil,
		{Expr: "fish", Fixed: true}:                 nil,
		{Expr: "D=[a-z]"}:                           nil,
		{Expr: "D=[0-9a-f]"}:                        {password},
		{Expr: "d=", IgnoreCase: true, Fixed: true}: {password},
	} {
		var got []string
		for file, err := range New(snapshot, "", "").Search(t.Context(), selectq.Query{Patterns: []selectq.Pattern{pattern}}) {
			if err != nil {
				t.Fatal(err)
			}
			for _, hit := range file.Hits {
				got = append(got, hit.Text)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%+v finds %q, want %q", pattern, got, want)
		}
	}
}
