package outline

import "sort"

// InComment reports whether the byte at an offset is one that [Outline.Code] leaves out.
func (o *Outline) InComment(offset int) bool {
	i := sort.Search(len(o.comments), func(i int) bool { return o.comments[i].end > offset })
	return i < len(o.comments) && o.comments[i].start <= offset
}

// InString returns a test of whether the byte at an offset lies in a string.
// It reads the file again, since few callers ask.
func (o *Outline) InString() func(offset int) bool {
	p := parse(o.language, o.text, true)
	defer p.release()
	mask := string(p.mask)
	return func(offset int) bool { return mask[offset] == stringByte }
}
