package history

import "canvass/selectq"

// Branch says whose history a scan belongs to.
type Branch struct {
	Name    string   // "" in a folder without git
	Default string   // the repository's default branch, if that is known
	Bases   []string // it starts from the first of these that has a history

	Commit selectq.ObjectID // that is scanned, or that the work tree stands on

	// ReadOnly compares the scan with the history, and leaves that as it is. So does a
	// scan of a commit that the history has passed, such as an old job's, unless MayRewind.
	ReadOnly, MayRewind bool
}
