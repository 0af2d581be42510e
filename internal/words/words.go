// Package words writes counts, sizes, times, tokens and dollars for people to read,
// so that every report, page and message words them alike.
package words

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Number groups the digits in threes: "1,204".
func Number[N int | int64](n N) string { return humanize.Comma(int64(n)) }

// Count writes a number with its noun, whose plural must be regular:
// "1 site", "1,204 sites", "2 entries".
func Count[N int | int64](n N, noun string) string {
	stem, endsInY := strings.CutSuffix(noun, "y")
	switch {
	case n == 1:
	case endsInY && strings.TrimRight(stem, "aeiou") == stem:
		noun = stem + "ies"
	case strings.HasSuffix(noun, "s"), strings.HasSuffix(noun, "x"), strings.HasSuffix(noun, "ch"), strings.HasSuffix(noun, "sh"):
		noun += "es"
	default:
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Tokens writes an exact number of tokens: "84,210 tokens", "3M tokens".
func Tokens(n int64) string {
	if n > 0 && n%1e6 == 0 {
		return Number(n/1e6) + "M tokens"
	}
	return Count(n, "token")
}

// Short rounds a number for a narrow column: "950", "84.2k", "1.3M".
func Short(n int64) string {
	switch {
	case n < 1000:
		return Number(n)
	case n < 99_950:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	case n < 999_500:
		return fmt.Sprintf("%.0fk", float64(n)/1e3)
	}
	return fmt.Sprintf("%.1fM", float64(n)/1e6)
}

// Dollars writes an amount of money. One that is not zero never reads as zero.
func Dollars(usd float64) string {
	switch {
	case usd > 0 && usd < 0.0001:
		return "<$0.0001"
	case usd > 0 && usd < 0.01:
		return fmt.Sprintf("$%.4f", usd)
	}
	amount := fmt.Sprintf("%.2f", usd)
	for i := strings.IndexByte(amount, '.') - 3; i > 0 && amount[i-1] != '-'; i -= 3 {
		amount = amount[:i] + "," + amount[i:]
	}
	return "$" + amount
}

// Size writes a number of bytes in decimal units: "512 B", "16 KB", "1.2 MB".
func Size(bytes int64) string {
	switch {
	case bytes < 1000:
		return fmt.Sprintf("%d B", bytes)
	case bytes < 999_500:
		return fmt.Sprintf("%.0f KB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}

// Duration writes a length of time in at most two units: "41.3s", "1m01s", "25h00m".
func Duration(d time.Duration) string {
	if d > 0 && d < 50*time.Millisecond {
		return "<0.1s"
	}
	whole := d%time.Second == 0
	d = max(d, 0).Round(100 * time.Millisecond)
	switch seconds := int(d.Seconds()); {
	case d >= time.Hour:
		return fmt.Sprintf("%dh%02dm", seconds/3600, seconds/60%60)
	case d >= time.Minute:
		return fmt.Sprintf("%dm%02ds", seconds/60, seconds%60)
	case whole:
		return fmt.Sprintf("%ds", seconds)
	}
	return fmt.Sprintf("%.1fs", d.Seconds())
}

// Took is the time between two moments, or "" if one of them has not come.
func Took(from, to time.Time) string {
	if from.IsZero() || to.IsZero() {
		return ""
	}
	return Duration(to.Sub(from))
}
