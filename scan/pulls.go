package scan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"

	"canvass/scan/dismissal"
	"canvass/scan/report"
)

// Pulls is what a CI job has read on pull requests, and vouches for.
type Pulls struct {
	Grants []dismissal.Grant `json:"grants,omitempty"`

	// Merged are the findings that were merged unfixed, which only a changed hunk may have
	// led to. They come this way because no platform shows a pull request's cache to its target.
	Merged []report.Finding `json:"merged,omitempty"`
}

// ReadPulls reads a JSON file, or with "" returns nothing.
func ReadPulls(file string) (pulls Pulls, _ error) {
	if file == "" {
		return pulls, nil
	}
	data, err := os.ReadFile(file)
	if err = cmp.Or(err, json.Unmarshal(data, &pulls)); err != nil {
		return pulls, fmt.Errorf("%s, which tells of pull requests, cannot be read: %w", file, err)
	}
	return pulls, nil
}
