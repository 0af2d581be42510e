package canvass_test

import (
	"context"
	"fmt"
	"log"

	"canvass"
)

// With no agent, only the rules that need no model run, and the other sites are listed as unreviewed.
func Example() {
	report, err := canvass.Scan(context.Background(), canvass.ScanOptions{
		Path:     "examples/shop",
		Settings: canvass.Settings{Agent: "none"},
		OnEvent: func(event canvass.Event) error {
			if event.Kind == canvass.Opened {
				fmt.Println(event.Terms)
			}
			return nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range report.Findings {
		fmt.Println(finding.Severity, finding.Rule)
	}
	fmt.Println("complete:", report.Complete)
	// Output:
	// agent none
	// high workflow-injection
	// high debug-server
	// high secret
	// complete: false
}
