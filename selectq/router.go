package selectq

// A router says which groups want a path. Most globs turn on the extension
// alone, so it works each extension out once. It is for one goroutine.
type router struct {
	query  *compiledQuery
	routes map[string]*route
	last   *route
}

type route struct {
	ext       string
	always    groupSet // nil if empty
	undecided []undecidedGroup
}

type undecidedGroup struct {
	number int
	shapes []shape
}

// want returns nil if no group does. Its result is shared: do not change it.
func (r *router) want(path string) groupSet {
	if r.last == nil || r.query.hasGlobs && r.last.ext != extension(path) {
		r.last = r.route(extension(path))
	}
	wanted, shared := r.last.always, true
	for _, g := range r.last.undecided {
		if matchShapes(g.shapes, path) {
			if shared {
				wanted, shared = r.query.newGroupSet(), false
				copy(wanted, r.last.always)
			}
			wanted.add(g.number)
		}
	}
	return wanted
}

func (r *router) route(ext string) *route {
	if known := r.routes[ext]; known != nil {
		return known
	}
	added := &route{ext: ext, always: r.query.newGroupSet()}
	for number, g := range r.query.groups {
		if all, shapes := g.globs.forExtension(ext); all {
			added.always.add(number)
		} else if len(shapes) > 0 {
			added.undecided = append(added.undecided, undecidedGroup{number, shapes})
		}
	}
	if added.always.empty() {
		added.always = nil
	}
	r.routes[ext] = added
	return added
}
