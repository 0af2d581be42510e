package proc

import "slices"

// Ends keeps the two ends of a child's output, however much it writes.
type Ends struct {
	HeadLimit, TailLimit int

	Kept    []byte // the head, and then the tail
	Dropped int    // the bytes that stood between them
}

func (e *Ends) Write(data []byte) (int, error) {
	e.Kept = append(e.Kept, data...)
	if extra := len(e.Kept) - e.HeadLimit - e.TailLimit; extra > 0 {
		e.Kept, e.Dropped = slices.Delete(e.Kept, e.HeadLimit, e.HeadLimit+extra), e.Dropped+extra
	}
	return len(data), nil
}
