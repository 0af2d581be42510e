package eval

import (
	"slices"
	"strings"
	"testing"

	"canvass/scan/report"
)

func TestAnAdvisoryCountsOnceIfAnyOfItsLabelsDoes(t *testing.T) {
	trees, err := ReadLabels("labels", strings.NewReader("path,line,advisory\na,1,X\nb,1,Y\na,20,X\nb,9,Y\na,21,\na,22,\nc,1,\n"))
	if err != nil {
		t.Fatal(err)
	}
	labels := trees[0].Labels
	score := Selection(labels, &report.DryRun{Sites: []report.Site{{Path: "a", Line: 15, EndLine: 25}}})
	if score.Labels != 5 || score.Selected != 3 || !slices.Equal(score.Unselected, []Label{labels[1], labels[6]}) {
		t.Errorf("got %+v", score)
	}
}
