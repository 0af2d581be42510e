package words

import (
	"testing"
	"time"
)

func TestWords(t *testing.T) {
	start := time.Now()
	for _, c := range [][2]string{
		{Count(1, "site"), "1 site"}, {Count(0, "site"), "0 sites"}, {Count(1234567, "site"), "1,234,567 sites"},
		{Count(2, "entry"), "2 entries"}, {Count(2, "day"), "2 days"}, {Count(2, "miss"), "2 misses"},
		{Tokens(0), "0 tokens"}, {Tokens(84_210), "84,210 tokens"}, {Tokens(3e6), "3M tokens"},
		{Short(999), "999"}, {Short(84_210), "84.2k"}, {Short(99_950), "100k"}, {Short(999_500), "1.0M"},
		{Dollars(0), "$0.00"}, {Dollars(0.00001), "<$0.0001"}, {Dollars(0.0042), "$0.0042"}, {Dollars(999.999), "$1,000.00"},
		{Size(999), "999 B"}, {Size(16_384), "16 KB"}, {Size(999_500), "1.0 MB"},
		{Duration(time.Millisecond), "<0.1s"}, {Duration(41_260 * time.Millisecond), "41.3s"}, {Duration(5 * time.Second), "5s"},
		{Duration(59_990 * time.Millisecond), "1m00s"}, {Duration(25 * time.Hour), "25h00m"}, {Duration(-time.Second), "0s"},
		{Took(start, start.Add(61*time.Second)), "1m01s"}, {Took(start, time.Time{}), ""},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
