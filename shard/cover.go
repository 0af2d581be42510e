package shard

import (
	"strings"

	"canvass/shard/outline"
)

// Cover returns signals whose sites hold every non-blank byte of the file.
// A function has sites of its own; other adjacent blocks may share one.
func Cover(o *outline.Outline, rule string) []Signal {
	var signals []Signal
	for blocks := o.Blocks(); len(blocks) > 0; {
		n := 1
		for n < len(blocks) && canShare(o, blocks[n-1]) && canShare(o, blocks[n]) {
			n++
		}
		signals = append(signals, coverBlocks(o, blocks[:n], rule)...)
		blocks = blocks[n:]
	}
	for _, cell := range o.Cells() {
		for i := 0; cell.Packed && i < len(cell.Lines); i++ {
			signals = append(signals, OnCellLine(o, cell, i, rule))
		}
	}
	return signals
}

// OnCellLine returns a signal whose sites hold all of one line of a notebook's cell, counted from 0.
func OnCellLine(o *outline.Outline, cell outline.Cell, i int, rule string) Signal {
	start, end := cell.Lines[i][0], cell.Lines[i][1]
	signal := Signal{Line: o.LineAt(start), Rule: rule}
	if offset := o.Offset(signal.Line); cell.Packed || len(o.Text(signal.Line, signal.Line)) > LongLine {
		for at := start; at < end; at += columnContext {
			signal.Columns = append(signal.Columns, at-offset)
		}
	}
	return signal
}

func canShare(o *outline.Outline, block outline.Block) bool {
	return !block.Function && !o.Aside(block.Start) && len(o.Text(block.Start, block.End)) <= MaxWindowBytes
}

// coverBlocks covers small blocks, or a single large one. Like Split, it cuts by
// hash and not by filling, so that an edit leaves the other pieces as they were.
func coverBlocks(o *outline.Outline, blocks []outline.Block, rule string) []Signal {
	var parts []outline.Block
	if first := blocks[0]; len(o.Text(first.Start, first.End)) <= MaxWindowBytes {
		parts = blocks
	} else {
		for line := first.Start; line <= first.End; line++ {
			if strings.TrimSpace(o.Text(line, line)) != "" {
				parts = append(parts, outline.Block{Start: line, End: line})
			}
		}
	}
	items := make([]item, len(parts))
	for i, part := range parts {
		last := part.End
		if i+1 < len(parts) {
			last = parts[i+1].Start - 1
		}
		items[i] = item{size: len(o.Text(part.Start, last)) + 1, rank: lineRank(o, part.Start)}
	}
	var signals []Signal
	for start, end := range partition(items, MaxWindowBytes+1) {
		signal := Signal{Line: parts[start].Start, EndLine: parts[end-1].End, Rule: rule}
		if size := len(o.Text(signal.Line, signal.EndLine)); size > MaxWindowBytes {
			signal.Columns = CoverColumns(nil, 0, size)
		}
		signals = append(signals, signal)
	}
	return signals
}

// CoverColumns appends the columns whose sites hold all of a long line from a column to its size.
func CoverColumns(columns []int, from, size int) []int {
	for column := from; column < size+columnContext/2; column += columnContext {
		columns = append(columns, min(column, size-1))
	}
	return columns
}

// lineRank prefers a cut before a line that starts a statement. Lines too short
// to tell apart come last: cutting at each of many equal lines leaves crumbs.
func lineRank(o *outline.Outline, line int) uint64 {
	text := strings.TrimSpace(o.Text(line, line))
	level := 0
	if o.Continues(line) || len(text) < 8 {
		level = 1
	}
	return rankOf(level, o.Text(line, line+2))
}
