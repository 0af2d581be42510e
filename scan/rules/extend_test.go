package rules

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestExtendByPathAndAcrossSources(t *testing.T) {
	filesOf := func(files map[string]string) Files {
		disk := fstest.MapFS{}
		for name, text := range files {
			disk[name] = &fstest.MapFile{Data: []byte(text)}
		}
		return disk.ReadFile
	}
	sources := Sources{InRepo(filesOf(map[string]string{
		Folder + "/near.yaml":    `extend: ..\..\ci\team.yaml` + "\ncontext: near",
		"ci/team.yaml":           "extend: house\ncontext: team",
		Folder + "/house.yaml":   "extend: house\ncontext: own",
		Folder + "/part.yaml":    "changes: true\ncontext: planted",
		Folder + "/loop.yaml":    "extend: ./again.yaml",
		Folder + "/again.yaml":   "extend: loop",
		Folder + "/missing.yaml": "extend: nowhere.yaml",
	})), {Dir: "scans", Confined: true, Read: filesOf(map[string]string{
		"scans/house.yaml": "extend: part\ncontext: house",
		"scans/part.yaml":  "changes: true\ncontext: part",
	})}}
	if s, err := sources.Load("near"); err != nil || strings.Join(strings.Fields(s.Context), " ") != "part house own team near" {
		t.Errorf("got %+v, %v", s, err)
	}
	for name, want := range map[string]string{"loop": "loop extends again extends loop", "missing": "missing.yaml:1: read .canvass/scans/nowhere.yaml"} {
		if _, err := sources.Load(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}
