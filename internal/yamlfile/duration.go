package yamlfile

import (
	"fmt"
	"time"
)

// Duration is a length of time, written as 90s or 10m, or as a number of seconds.
type Duration time.Duration

// UnmarshalText reads a duration.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil {
		parsed, err = time.ParseDuration(string(text) + "s")
	}
	if err != nil || parsed <= 0 {
		return fmt.Errorf("%q is no length of time; write it as 90s or 10m", text)
	}
	*d = Duration(parsed)
	return nil
}

// MarshalText writes a duration.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }
