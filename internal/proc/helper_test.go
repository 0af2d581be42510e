package proc

import (
	"strings"
	"testing"
)

func TestOnlyAProgramThatServesAHelperStartsOne(t *testing.T) {
	defer helpers.Delete("_helper")
	if _, err := HelperProgram("_helper"); err == nil || !strings.Contains(err.Error(), "canvass.Init") {
		t.Errorf("before ServeHelper: %v", err)
	}
	ServeHelper("_helper", func() error { panic("this process is no helper") })
	if program, err := HelperProgram("_helper"); err != nil || program == "" {
		t.Errorf("after ServeHelper: %q, %v", program, err)
	}
}
