package runreport

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"
)

// Took is the time between two moments, or "" if one of them has not come.
func Took(from, to time.Time) string {
	if from.IsZero() || to.IsZero() {
		return ""
	}
	return Duration(to.Sub(from))
}

// Duration is a length of time in at most two units.
func Duration(d time.Duration) string {
	switch seconds := int(d.Seconds()); {
	case d > 0 && d < 50*time.Millisecond:
		return "<0.1s"
	case d < 10*time.Second && d%time.Second != 0:
		return fmt.Sprintf("%.1fs", max(d, 0).Seconds())
	case d < time.Minute:
		return fmt.Sprintf("%ds", seconds)
	case d < time.Hour:
		return fmt.Sprintf("%dm%02ds", seconds/60, seconds%60)
	default:
		return fmt.Sprintf("%dh%02dm", seconds/3600, seconds/60%60)
	}
}

// Readable is a value as people read it: text without its quotes, other JSON indented, and the rest as it is.
func Readable(value json.RawMessage) string {
	if text, ok := asText(value); ok {
		return text
	}
	return Indented(value)
}

// Indented lays JSON out on lines, and leaves anything else as it is.
func Indented(value json.RawMessage) string {
	var out bytes.Buffer
	if json.Indent(&out, value, "", "  ") != nil {
		return string(value)
	}
	return out.String()
}
