package memo

import (
	"encoding/binary"
	"hash/crc32"
	"os"
	"slices"
	"strconv"
	"testing"
)

func key(n int) Key { return KeyOf("file", strconv.Itoa(n)) }

// value is empty for two numbers of three, which gob leaves out of its stream.
func value(n int) []int { return slices.Repeat([]int{n}, n%3/2) }

func saved(t testing.TB, entries int) (dir string) {
	dir = t.TempDir()
	table := Open[[]int](dir, "name", "settings")
	for n := range entries {
		table.Put(key(n), value(n))
	}
	_ = table.Save(entries)
	return dir
}

func TestValuesComeBack(t *testing.T) {
	const entries = 2*batchSize + 7
	table := Open[[]int](saved(t, entries), "name", "settings")
	for n := range entries + 1 {
		if got, ok := table.Get(key(n)); ok != (n < entries) || ok && !slices.Equal(got, value(n)) {
			t.Fatalf("entry %d is %v, %t", n, got, ok)
		}
	}
}

func TestTheOldestUnusedGoFirst(t *testing.T) {
	dir := saved(t, 4)
	table := Open[[]int](dir, "name", "settings")
	table.Get(key(0))
	table.Put(key(4), nil)
	_ = table.Save(3)
	table = Open[[]int](dir, "name", "settings")
	for n, want := range []bool{true, false, false, true, true} {
		if _, kept := table.Get(key(n)); kept != want {
			t.Errorf("entry %d kept: %t", n, kept)
		}
	}
}

func TestAnyDoubtStartsAfresh(t *testing.T) {
	dir := saved(t, 3)
	table := Open[[]int](dir, "name", "other settings")
	if _, ok := table.Get(key(2)); ok {
		t.Error("a value outlived its settings")
	}
	data, err := os.ReadFile(table.path)
	if err != nil {
		t.Fatal(err)
	}
	data[len(data)-2] ^= 2
	if err := os.WriteFile(table.path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	if got, ok := Open[[]int](dir, "name", "settings").Get(key(2)); ok {
		t.Errorf("a damaged table gave %v", got)
	}
}

// Whatever a file holds behind a checksum that fits, the table can be used and saved.
func FuzzOpen(f *testing.F) {
	dir := saved(f, 3)
	path := Open[[]int](dir, "name", "settings").path
	data, err := os.ReadFile(path)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(data[crc32.Size:])
	f.Fuzz(func(t *testing.T, gobs []byte) {
		if err := os.WriteFile(path, append(binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(gobs)), gobs...), 0o600); err != nil {
			t.Fatal(err)
		}
		table := Open[[]int](dir, "name", "settings")
		table.Put(key(5), value(5))
		_ = table.Save(10)
		if got, _ := Open[[]int](dir, "name", "settings").Get(key(5)); !slices.Equal(got, value(5)) {
			t.Errorf("the new value is %v", got)
		}
	})
}
