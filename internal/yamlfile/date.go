package yamlfile

import (
	"fmt"
	"strings"
	"time"
)

// Date is a day, written as 2027-03-31, or "" for none. Dates sort as text.
type Date string

// Today is the day in UTC, so that all machines agree on it.
func Today() Date { return Date(time.Now().UTC().Format(time.DateOnly)) }

// Passed reports whether the day is over.
func (d Date) Passed() bool { return d != "" && d < Today() }

// UnmarshalText reads a date. The year must come first, since 01/02/2027 is two days.
func (d *Date) UnmarshalText(text []byte) error {
	written := strings.NewReplacer("/", "-", ".", "-").Replace(strings.TrimSpace(string(text)))
	if clock := strings.IndexAny(written, "T "); clock > 0 { // a program that rewrites YAML may add midnight
		written = written[:clock]
	}
	day, err := time.Parse("2006-1-2", written)
	*d = ""
	if err == nil {
		*d = Date(day.Format(time.DateOnly))
	} else if written != "" {
		return fmt.Errorf("%q is no date; write the year, the month and the day, as in 2027-03-31", text)
	}
	return nil
}
